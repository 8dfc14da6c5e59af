from pathlib import Path

import pytest

FORMAT_1 = Path(__file__).parent / "format-1"
FORMAT_2 = Path(__file__).parent / "format-2"
FORMAT_3 = Path(__file__).parent / "format-3"


def held_in(old, new):
    """Whether all of `old` is in `new`, which may have further keys."""
    if isinstance(old, dict):
        return all(key in new and held_in(item, new[key]) for key, item in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(held_in, old, new))
    return new == (pytest.approx(old, rel=1e-9) if isinstance(old, float) else old)
