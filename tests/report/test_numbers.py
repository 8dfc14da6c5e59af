import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.report import numbers
from audit.report.messages import Messages

PHRASES = Messages("outcomes", {}).phrases
sizes = st.floats(1e-15, 1e12)
shares = st.floats(1e-15, 1 - 1e-15)


def read(text):
    return float(text.replace("−", "-").replace(",", "").rstrip("%"))


@given(sizes, st.sampled_from([1, -1]), st.integers(0, 4))
def test_rounding_keeps_the_sign_and_stays_near(size, sign, places):
    shown = read(numbers.fixed(size * sign, places))
    assert shown * sign > 0
    assert shown == pytest.approx(size * sign, abs=0.5001 * 10**-places, rel=1e-15)


def test_a_share_under_one_percent_keeps_a_digit():
    assert list(map(numbers.percent, (0.004, 0.0056, 0.0099))) == ["0.4%", "0.6%", "1%"]


@given(shares)
def test_a_share_between_the_ends_never_reads_as_an_end(share):
    assert 0 < read(numbers.percent(share)) < 100
    assert numbers.rate(share) not in ("0", "0.0", "100", "100.0")


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (numbers.fixed(0.79996, 2, apart_from=0.8), "0.79996"),
        (numbers.fixed(0.8, 2, apart_from=0.8), "0.80"),
        (numbers.fixed(None, 2), "n/a"),
        (numbers.p_value(0.049999), "0.049999"),
        (PHRASES.odds(0.2), "1 in 5"),
        (PHRASES.odds(1 / 201), "1 in 201"),
        (numbers.roughly(3201), "3,300"),
        (PHRASES.audits_in_100(0.011), "fewer than 5 audits in 100"),
        (PHRASES.audits_in_100(0.06), "about 6 audits in 100"),
        (PHRASES.audits_in_100(0), "fewer than 1 audit in 100"),
        (numbers.tick(-2.5e7), "−25m"),
        (numbers.tick(0.1 + 0.2), "0.3"),
        (numbers.rate(1), "100"),
        (numbers.about(31_449), "31,000"),
        (numbers.about(0.00346), "0.0035"),
        (PHRASES.times(2.04), "twice"),
        (PHRASES.times(2.8), "about 2.8 times"),
        (PHRASES.times(1.002), "about 1.002 times"),
        (numbers.brief(9_999_999), "9,999,999"),
        (numbers.brief(12_345_678), "12.3m"),
    ],
)
def test_formats(shown, expected):
    assert shown == expected
