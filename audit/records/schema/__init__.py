"""The stored result: everything that a report shows, unrounded, and no row of the data.

The JSON Schema in the docs is generated from these classes. A key that is added later needs a
default, so that stored results keep opening. A class called `Counted…` holds what takes the data to
find; its subclass adds what follows from that, which `audit verify` can work out again.
"""

from audit.records.schema.alternatives import *  # noqa: F403
from audit.records.schema.amount_gaps import *  # noqa: F403
from audit.records.schema.amounts import *  # noqa: F403
from audit.records.schema.base import *  # noqa: F403
from audit.records.schema.checks import *  # noqa: F403
from audit.records.schema.conclusion import *  # noqa: F403
from audit.records.schema.controls import *  # noqa: F403
from audit.records.schema.estimated import *  # noqa: F403
from audit.records.schema.figures import *  # noqa: F403
from audit.records.schema.impact import *  # noqa: F403
from audit.records.schema.periods import *  # noqa: F403
from audit.records.schema.provenance import *  # noqa: F403
from audit.records.schema.record import *  # noqa: F403
from audit.records.schema.remedies import *  # noqa: F403
from audit.records.schema.structure import *  # noqa: F403
