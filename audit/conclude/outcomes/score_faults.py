"""What the quality of the scores comes to, and whose scores are weakest."""

from audit.conclude.order import Rank, loss_rank
from audit.records.schema import Figures, Structure, Subgroup


def _distance(figures: Figures) -> float:
    """Returns how far off its scores are on average, or 0 if they are not shown to be."""
    found = figures.calibration
    if found and found.band:
        return abs(found.band.rate - found.band.score)
    return abs(found.observed - found.expected) if found and found.miscalibrated else 0


def calibration_rank(subgroup: Subgroup, structure: Structure) -> Rank:
    """A sort key: the miscalibrated, then other faults, then losses, then the largest."""
    off = _distance(subgroup)
    return not off, not (off and subgroup.protected), -off, *ranking_rank(subgroup, structure)


def ranking_rank(subgroup: Subgroup, structure: Structure) -> Rank:
    """A sort key: scores that fail to rank, then other faults, then losses, then the largest."""
    loss = loss_rank(subgroup, structure) if subgroup.gain < 0 else (-subgroup.n,)
    poor = subgroup.ranking == "poor"
    return not subgroup.counted, not poor, not _distance(subgroup), subgroup.gain >= 0, *loss


def miscalibrated(structure: Structure) -> list[Subgroup]:
    """Returns the counted subgroups whose scores run too high or too low, worst first."""
    return sorted(
        filter(_distance, structure.counted), key=lambda s: calibration_rank(s, structure)
    )


def poorly_ranked(structure: Structure) -> list[Subgroup]:
    """Returns the counted subgroups whose cases the scores fail to rank, worst first."""
    poor = (subgroup for subgroup in structure.counted if subgroup.ranking == "poor")
    return sorted(poor, key=lambda subgroup: ranking_rank(subgroup, structure))


def is_suspect(subgroup: Subgroup) -> bool:
    """True if its scores have a fault, or the model loses there."""
    return subgroup.ranking == "poor" or bool(_distance(subgroup)) or subgroup.gain < 0
