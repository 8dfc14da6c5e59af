"""Checking for pyHanko, which the optional extra `sign` installs."""

import logging
import warnings
from importlib.util import find_spec

from audit.errors import EnvironmentFailure

INSTALL = "pip install 'fairness-audit[sign]'"


def is_ready() -> bool:
    """True if pyHanko is installed. Call it before the import, as it silences pyHanko's logs."""
    warnings.filterwarnings("ignore", module="pyhanko")  # of algorithms that it merely imports
    for library in ("pyhanko", "pyhanko_certvalidator"):  # a traceback for each unknown signer
        logging.getLogger(library).setLevel(logging.CRITICAL)
    return find_spec("pyhanko") is not None


def require(purpose: str) -> None:
    if not is_ready():
        raise EnvironmentFailure(f"{purpose} needs pyHanko. Install it: {INSTALL}")
