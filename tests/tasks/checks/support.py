import json

import audit
from audit.records import stored
from benchmarks import data_faults as faults
from tests.support import rederived


def audited(cases, settings=None, command=audit.run, **more):
    """The result of an audit at the planted threshold, which `verify` must derive again."""
    usual = {"cost": "1,4", "threshold": faults.THRESHOLD}
    result = command(cases, **usual | (settings or {}) | more)
    assert json.loads(stored.to_bytes(rederived(result._record))) == result.to_dict()
    return result


def fired(result):
    """Each check's figures, by its code."""
    return {check["code"]: check["figures"] for check in result.to_dict()["checks"]["fired"]}


def subgroup(result, group):
    return next(s for s in result._record.lead.subgroups if s.group == group)
