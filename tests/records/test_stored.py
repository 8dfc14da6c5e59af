import contextlib
import json
import math

import jsonschema
import pandas as pd
import pytest

import audit
from audit.records import identity, stored
from tests.records.pdfs import resaved, sealed
from tests.samples import FORMAT_1
from tests.support import EXAMPLE, ROOT

SCHEMA = ROOT / "docs" / "result.schema.json"


@pytest.fixture(scope="module")
def example():
    return audit.run(cost=(1, 4))


@pytest.fixture(params=["format 1", "format 2"])
def document(request, example):
    if request.param == "format 2":
        return example.to_dict()
    return json.loads((FORMAT_1 / "holdout.json").read_bytes())


@pytest.fixture
def load(tmp_path):
    def written_and_loaded(document, seal=False):
        if seal:
            sealed(document)
        (tmp_path / "result.json").write_text(json.dumps(document))
        return audit.load(tmp_path / "result.json")

    return written_and_loaded


def test_the_published_schema_is_current():
    assert SCHEMA.read_text("utf-8") == stored.json_schema() + "\n", "run: make schema"


def test_new_and_stored_results_fit_the_published_schema():
    schema = json.loads(SCHEMA.read_bytes())
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    two_models = pd.read_csv(EXAMPLE).assign(blunt=lambda frame: frame.score.round())
    documents = [
        audit.run(cost=["1,4", "2,1"], policy={"max_below_baseline": 0}).to_dict(),
        audit.run(cost=(1, 4), threshold=2, min_n=1000).to_dict(),
        audit.compare(two_models, score=["score", "blunt"], cost=(1, 4)).to_dict(),
        *(json.loads(path.read_bytes()) for path in FORMAT_1.glob("*.json")),
    ]
    assert [error.message for each in documents for error in validator.iter_errors(each)] == []
    del documents[0]["structures"][0]["overall"]["gain"]
    assert not validator.is_valid(documents[0])


def test_figures_that_are_not_available_are_null_in_strict_json(tmp_path):
    saved = audit.run(cost=(1, 4), threshold=2, min_n=1000).save(tmp_path / "empty.json")
    document = json.loads(saved.read_bytes(), parse_constant=pytest.fail)
    assert document["structures"][0]["summary"]["gap"] is None


def test_the_id_follows_figures_settings_and_inputs_but_not_the_time(document):
    issued, provenance = document["provenance"]["report_id"], document["provenance"]
    provenance["created"] = "2001-01-01T00:00:00Z"
    assert identity.report_id(document) == issued
    seen = {issued}
    for part, key, value in [
        (document["structures"][0]["overall"], "tp", 0),
        (provenance["settings"], "min_n", 3),
        (provenance["inputs"][0], "sha256", "0" * 64),
    ]:
        part[key] = value
        seen.add(identity.report_id(document))
    assert len(seen) == 4


def with_floats(value, change, key=""):
    if isinstance(value, dict):
        return {name: with_floats(item, change, name) for name, item in value.items()}
    if isinstance(value, list):
        return [with_floats(item, change, key) for item in value]
    return change(key, value) if isinstance(value, float) else value


@pytest.mark.parametrize("direction", [-math.inf, math.inf])
def test_the_id_does_not_turn_on_last_digits(direction, example):
    document = example.to_dict()
    # Each of these lies where rounding to some number of digits would tip.
    document["ties"] = [float(f"1.{'2' * digits}5") for digits in range(12)] + [1 / 128, 0.0, 7.0]
    nudged = with_floats(document, lambda key, number: math.nextafter(number, direction))
    assert nudged != document
    assert identity.report_id(nudged) == identity.report_id(document)


def test_the_id_holds_no_digit_of_a_range_or_a_p_value(example):
    ranges = {"low", "high", "gain_low", "gain_high", "p_below", "p_adjusted"}
    moved = with_floats(example.to_dict(), lambda key, number: number + 1e-3 * (key in ranges))
    assert identity.report_id(moved) == moved["provenance"]["report_id"]
    assert not identity.is_sealed(moved)


def test_the_id_and_the_checksum_are_those_that_format_2_began_with():
    figures = {"n": 123456789012, "gain": 0.1, "gain_low": -0.3, "rows": [1.0, None, True, "é"]}
    document = {"schema": 2, "provenance": {"created": "", "method": 2}, **figures}
    assert (identity.report_id(document), identity.checksum(document)) == (
        "cd561aaf511a192e",
        "2760acb3f5c47c97",
    )


def test_a_result_that_another_program_saved_is_the_same_result(document, load):
    assert load(resaved(document)).to_dict() == document


def test_a_later_format_is_refused(document, load):
    with pytest.raises(audit.AuditError, match=r"later release.* format 4, .* format 3\. Upgrade"):
        load(document | {"schema": 4, "structures": "of another shape"})


def test_a_later_method_is_refused(example, load):
    document = example.to_dict()
    document["provenance"]["method"] = 99
    document["assessment"]["status"] = "of another kind"
    with pytest.raises(audit.AuditError, match=r"later release.* method 99, .*\. Upgrade"):
        load(document, seal=True)


def keys_in(value):
    """Each key, with the table that holds it. One entry stands for a list."""
    if isinstance(value, list) and value:
        yield from keys_in(value[0])
    elif isinstance(value, dict):
        for key in list(value):
            yield value, key
            if key != "settings":
                yield from keys_in(value[key])


@pytest.mark.parametrize("name", ["audit", "comparison"])
def test_no_key_of_format_1_can_be_left_out(name):
    document, opened = json.loads((FORMAT_1 / f"{name}.json").read_bytes()), []
    for table, key in keys_in(document):
        value = table.pop(key)
        with contextlib.suppress(audit.AuditError):
            stored.from_bytes(json.dumps(document).encode(), name)
            opened.append(key)
        table[key] = value
    assert opened == []


def test_keys_that_a_later_release_added_are_kept(document, load):
    assert load(document | {"added": [1]}, seal=True).to_dict()["added"] == [1]


def test_a_setting_from_a_later_release_asks_for_that_release(document, load):
    document["provenance"]["settings"]["added"] = True
    document["provenance"]["tool_version"] = "1.7.0"
    with pytest.raises(audit.AuditError, match=r'"1\.7\.0": upgrade'):
        load(document, seal=True)


@pytest.mark.parametrize("figure", ["gain", "gain_low", "p_below"])
def test_an_edited_result_is_refused(figure, document, load):
    document["structures"][0]["overall"][figure] += 1e-7
    with pytest.raises(audit.AuditError, match="does not match its report id"):
        load(document)


def test_a_damaged_result_says_where(document, load):
    del document["structures"][0]["overall"]["gain"]
    with pytest.raises(audit.AuditError, match=r"damaged at structures\.0\.overall\.gain"):
        load(document)


@pytest.mark.parametrize(
    "content",
    [b"", b"label,score\n", b"\xff\xfe\x00", b"[1]", b"{}", b'{"schema": 1}', b"%PDF-1.7 cut"],
)
def test_another_kind_of_file_is_refused_by_name(content, tmp_path):
    (tmp_path / "other.json").write_bytes(content)
    with pytest.raises(audit.AuditError, match=r"^other\.json "):
        audit.load(tmp_path / "other.json")


@pytest.mark.parametrize("key", ["low", "high", "p"])
def test_unlike_names_give_unlike_ids_from_format_3_on(key):
    def report_id(schema, name):
        provenance = {"settings": {"names": {"risk": {key: name}}}}
        return identity.report_id({"schema": schema, "provenance": provenance})

    assert report_id(3, "Safe") != report_id(3, "Risky")
    assert report_id(2, "Safe") == report_id(2, "Risky")
