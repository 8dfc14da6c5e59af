import tomllib

import pytest

from audit.init_file import write_starter


@pytest.fixture
def guessed(tmp_path, monkeypatch):
    """The keys that `init` sets for a frame or a file, and what it says to check for each.

    The trial run changes no key. It adds only the check of `data`, so it is made only on request.
    """

    def init(data, trial=False):
        if hasattr(data, "to_csv"):
            data.to_csv(tmp_path / "cases.csv", index=False)
            data = tmp_path / "cases.csv"
        target = tmp_path / "audit.toml"
        target.unlink(missing_ok=True)
        with monkeypatch.context() as patch:
            if not trial:
                patch.setattr("audit.init_file._try_run", lambda *_: "")
            starter = write_starter(data, target, {"cost": ["1,1"]})
        checks = {guess.key: guess.check for guess in starter.guesses if guess.check}
        return tomllib.loads(target.read_text("utf-8")), checks

    return init
