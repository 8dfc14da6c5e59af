"""The parsers of --cost, --group and --candidates give a value or an AuditError."""

import math
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit import AuditError
from audit.settings.option_syntax import parse_candidates, parse_cost, parse_group, parse_reference

ODD = ["", " ", "nan", "sNaN", "-inf", "1e999999999999999999999", "1e-18", "9e18", "-0", "−1", "٣"]
NUMBERS = st.one_of(
    st.integers(-3, 100).map(str),
    st.floats().map(repr),
    st.decimals().map(str),
    st.sampled_from(ODD),
)


def typed(starts, separators):
    """Text that is close to the syntax, and text that is not."""
    parts = st.lists(NUMBERS, min_size=1, max_size=4)
    close = st.builds(
        lambda start, separator, parts: start + separator.join(parts),
        st.sampled_from(starts),
        st.sampled_from(separators),
        parts,
    )
    return close | st.text("0123456789.,:=-e tpfn") | st.text()


@settings(max_examples=400)
@given(typed(["", "a:", "fp=", ":tp="], [",", ",fn=", ",tn=", ";"]))
def test_any_cost(text):
    try:
        cost = parse_cost(text)
    except AuditError as error:
        assert str(error).startswith("--cost")
    else:
        assert cost.name
        assert 0 < float(cost.false_alarm) < math.inf
        assert 0 < float(cost.miss) < math.inf


@settings(max_examples=400)
@given(typed(["age:", "a:b:", ":", ""], [",", ":"]))
def test_any_group(text):
    try:
        group = parse_group(text)
    except AuditError as error:
        assert str(error).startswith("--group")
    else:
        assert text.startswith(group.column)
        assert list(group.edges) == sorted(group.edges)
        assert not group.edges or len(set(group.bands)) == len(group.edges) + 1


@settings(max_examples=400)
@given(typed([""], [",", ":"]))
def test_any_candidates(text):
    try:
        candidates = parse_candidates(text)
    except AuditError as error:
        assert str(error).startswith("--candidates")
    else:
        assert 1 <= len(candidates) <= 1000
        assert all(map(math.isfinite, candidates))


@given(st.integers(-500, 500), st.integers(1, 50), st.integers(0, 999))
def test_a_range_holds_exact_decimals_and_both_ends(first, step, steps):
    last = first + step * steps
    expected = tuple(hundredths / 100 for hundredths in range(first, last + 1, step))
    assert parse_candidates(f"{first / 100}:{last / 100}:{step / 100}") == expected


@pytest.mark.parametrize(
    ("text", "name", "prices"),
    [
        ("1,4", "1,4", (0, 1, 4, 0)),
        (" 0.1 , 4e-1 ", "0.1,4e-1", (0, Fraction(1, 10), Fraction(2, 5), 0)),
        ("Q1: fraud :2,1", "Q1: fraud", (0, 2, 1, 0)),
        ("a:TP=15, fn = 40,fp=5", "a", (15, 5, 40, 0)),
        ("a:tp=−3,tn=-1", "a", (-3, 0, 0, -1)),
    ],
)
def test_costs(text, name, prices):
    cost = parse_cost(text)
    assert (cost.name, (cost.tp, cost.fp, cost.fn, cost.tn)) == (name, prices)


def test_bands():
    group = parse_group("net: income:-5, 2.50,1e3")
    assert (group.column, group.edges) == ("net: income", (-5, Decimal("2.5"), 1000))
    assert group.bands == ["<-5", "-5 to <2.50", "2.50 to <1000", "1000+"]


@pytest.mark.parametrize(
    ("parse", "text", "cause"),
    [
        (parse_cost, "1,nan", '"nan" is not a finite number'),
        (parse_cost, "inf,1", '"inf" is not a finite number'),
        (parse_cost, "$1,$4", '"$1" is not a finite number'),
        (parse_cost, "0,4", "a false alarm (fp) must cost more than the right decision"),
        (parse_cost, "tp=5,fn=5,fp=1", "a miss (fn) must cost more than the right decision"),
        (parse_cost, "1,000,4,000", "no thousands separators"),
        (parse_cost, "fp=1,500,fn=9", "is not a cost structure"),
        (parse_cost, "fp=1,fp=2,fn=3", "is not a cost structure"),
        (parse_cost, "1,1e10", "at most 1,000,000,000 times"),
        (parse_cost, "1e30,1e30", "too large"),
        (parse_group, "age:45,25", "rising edges"),
        (parse_group, "income:25,000", "no thousands separators"),
        (parse_group, "age:young", '"young" is not a finite number'),
        (parse_candidates, "0:1", "not a rising range"),
        (parse_candidates, "1:0:0.1", "not a rising range"),
        (parse_candidates, "0:1:0", "not a rising range"),
        (parse_candidates, "0:1:0.001", "1,001 candidates; the limit is 1,000"),
        (parse_reference, "north", "must be AXIS=GROUP"),
    ],
)
def test_refused(parse, text, cause):
    with pytest.raises(AuditError) as raised:
        parse(text)
    assert f'"{text}"' in str(raised.value)
    assert cause in str(raised.value)
