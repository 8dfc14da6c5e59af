"""What became of the cases, in counts that add up."""

from typing import NamedTuple

from audit.records.schema import AnyRecord


class CaseFlow(NamedTuple):
    """`filtered` is None where filters left out rows, and a row is not one case."""

    filtered: int | None
    incomplete: int
    aside: int
    young: int
    tested: int

    @property
    def received(self) -> int:
        return (self.filtered or 0) + self.incomplete + self.aside + self.young + self.tested


def case_flow(record: AnyRecord) -> CaseFlow:
    data, plan = record.data, record.provenance.plan
    steps = data.shaping.filtered if data.shaping else ()
    rows = sum(step.rows for step in steps if step.table == "data")
    is_row_a_case = not (plan and (plan.count or (plan.id and record.kind == "impact")))
    return CaseFlow(
        filtered=rows if is_row_a_case or not rows else None,
        incomplete=data.dropped_rows,
        aside=data.validation_rows + data.train_rows,
        young=data.young_rows,
        tested=data.test_rows,
    )
