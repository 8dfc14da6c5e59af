"""An option that takes one value, given twice."""

import json
from pathlib import Path


def test_the_last_of_two_unlike_values_is_kept_with_a_warning(cli):
    twice = ["--min-n", "5", "--min-n=7", "--threshold", "0.2", "--threshold", "0.3"]
    alike = ["--format", "json", "--format", "json", "--group", "region", "--group", "tariff"]
    ran = cli("run", "--cost", "1,4", "--name", "a", *twice, *alike)
    assert ran.err.splitlines() == [
        'Warning: --min-n takes one value, so only the last is used: "7".',
        'Warning: --threshold takes one value, so only the last is used: "0.3".',
    ]
    settings = json.loads(Path("reports/a.json").read_bytes())["provenance"]["settings"]
    assert (settings["min_n"], settings["threshold"]) == (7, 0.3)
