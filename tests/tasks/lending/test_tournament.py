"""A few worlds of the lending tournament, so that it stays runnable and no claim goes wild."""

import pytest

from benchmarks import lending_worlds

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("claim", range(3), ids=[each.__name__ for each in lending_worlds.CLAIMS])
def test_a_claim_is_rare_with_no_gap_and_made_with_one(claim):
    played = [lending_worlds.play(seed) for seed in range(claim, 54, 3)]
    assert [world for world in played if "error" in world] == []
    assert sum(world["claimed"] for world in played if not world["planted"]) <= 2
    assert sum(world["claimed"] for world in played if world["planted"]) >= 2
