"""The `audit` command with no checks of the data, only to time them. Its results don't verify."""

from audit.cli import main
from audit.tasks.method import CURRENT

if __name__ == "__main__":
    object.__setattr__(CURRENT, "checks_data", False)
    main()
