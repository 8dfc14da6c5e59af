"""Charts: in the pages, and as figures in `Result.charts`."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy.stats import binomtest

import audit
from audit.report.charts.scale import Scale
from audit.report.formats.html import _drawing
from audit.stats.reliability import band_ranges
from tests.report.scenarios import cases, html_of, scenario

SAMPLES = Path(__file__).parents[1] / "samples"
REPORT_MODULES = """import atexit, sys
atexit.register(lambda: print([m for m in ("matplotlib", "matplotlib.pyplot") if m in sys.modules]))
from audit.cli import main
main()"""


def texts(figure):
    return [" ".join(text.get_text().split()) for text in figure.findobj(Text)]


def drawings(page):
    return re.findall("<svg viewBox.*?</svg>", page, re.DOTALL)


def ranges(figure):
    """Each row's low end, value and high end, by its name."""
    (axes,) = figure.axes
    names = [label.get_text() for label in axes.get_yticklabels()]
    marks = (line for line in axes.lines if len(line.get_xdata()) == 3)
    return {names[line.get_ydata()[0]]: list(line.get_xdata()) for line in marks}


def command(folder, *arguments, prelude="", **environment):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("MPL")}
    return subprocess.run(
        [sys.executable, "-c", f"{prelude}\n{REPORT_MODULES}", *arguments],
        cwd=folder,
        env=inherited | environment,
        capture_output=True,
        text=True,
        check=True,
    )


def test_every_chart_has_a_title_and_axis_titles():
    charts = scenario("example").charts
    assert list(charts) == ["gain", "calibration", "threshold", "trade_off"]
    for figure in charts.values():
        assert isinstance(figure, Figure)
        assert figure.get_suptitle()
        assert all(axes.get_xlabel() and axes.get_ylabel() for axes in figure.axes)
    assert "below baseline in 4 of the 12 counted" in charts["gain"].get_suptitle()
    assert {"Everyone off in some bands", "tariff 40"} <= set(texts(charts["calibration"]))
    assert {"test", "validation", "baseline", "in use"} <= set(texts(charts["threshold"]))
    assert {"tariff 40", "the rest"} <= set(texts(charts["trade_off"]))
    assert charts["threshold"]._repr_png_().startswith(b"\x89PNG")


def test_the_gain_chart_holds_the_stored_figures():
    result = scenario("example")
    drawn = ranges(result.charts["gain"])
    assert len(drawn) == len(result.subgroups) + 1
    for row in result.subgroups.itertuples():
        stored = [100 * row.gain_low, 100 * row.gain, 100 * row.gain_high]
        assert drawn[f"{row.axis} {row.group}"] == pytest.approx(stored)


def test_an_impact_report_gives_its_ratios():
    frame = cases(2000, team=["a", "b"])
    frame["hired"] = frame.score > np.where(frame.team == "a", 0.1, 0.5)
    result = audit.impact(frame, decision="hired", group="team", flag_is="favourable")
    stored = result.to_dict()["subgroups"][1]
    figure = result.charts["impact_ratio"]
    assert ranges(figure)["team b"] == [
        stored[k] for k in ("ratio_low", "impact_ratio", "ratio_high")
    ]
    assert "under four fifths in 1 of the 2 subgroups" in figure.get_suptitle()
    assert {"reference", "clearly lower", "four fifths"} <= set(texts(figure))


def test_a_comparison_names_the_model_that_it_draws():
    result = scenario("two_models")
    for figure in result.charts.values():
        assert f"This is “{result.to_dict()['cheapest']}”" in " ".join(texts(figure))


@pytest.mark.parametrize("sample", ["format-1", "format-2"])
def test_an_old_result_gives_its_main_chart(sample):
    main = next(iter(audit.load(SAMPLES / sample / "audit.json").charts.values()))
    assert len(ranges(main)) > 1


def test_a_name_is_never_read_as_mathematics():
    name = r"$\nonsense{$ to $5"
    frame = cases(600, band=[name, "b"])
    charts = audit.run(frame, cost=(1, 4), words={"unit": "$", "positive": name}).charts
    for chart in ("gain", "calibration"):
        charts[chart].savefig(io.BytesIO(), format="png")  # it would fail to parse
        assert f"band {name}" in texts(charts[chart])


def test_a_hosts_settings_neither_change_a_page_nor_are_changed():
    result = scenario("example")
    usual = html_of(result)
    _drawing.cache_clear()
    theirs = {"font.size": 30, "svg.fonttype": "path", "axes.grid": True, "text.usetex": True}
    with matplotlib.rc_context(theirs):
        before = dict(matplotlib.rcParams.copy())
        assert html_of(result) == usual
        assert result.charts
        assert dict(matplotlib.rcParams.copy()) == before


def test_drawings_hold_real_text_and_do_not_clash():
    found = drawings(html_of(scenario("example")))
    assert sum(">Cost per 100 cases</text>" in drawing for drawing in found) == 1
    assert sum(">Mean score</text>" in drawing for drawing in found) >= 4
    ids = re.findall(' id="(.*?)"', "".join(found))
    assert len(ids) == len(set(ids))
    for drawing in found:
        assert set(re.findall("font-family: '(.*?)'", drawing)) == {"Source Sans Pro"}
        assert all(f' id="{target}"' in drawing for target in re.findall('href="#(.*?)"', drawing))
        assert re.search("<title>.+</title>", drawing)
        assert not re.search("<style|http|<metadata|</?g\\b", drawing)


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--cost", "1,4", "--format", "json,md"]])
def test_a_run_that_draws_nothing_does_not_load_matplotlib(arguments, tmp_path):
    assert command(tmp_path, *arguments).stdout.endswith("[]\n")


@pytest.mark.parametrize("alone", [True, False])
def test_drawing_is_quiet_with_no_home_and_a_notebooks_backend(alone, tmp_path):
    (nowhere := tmp_path / "a file").touch()
    done = command(
        tmp_path,
        *["run", "--cost", "1,4", "--format", "html"],
        prelude="import numpy" * alone,  # which rules out a second process
        **dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"], str(nowhere)),
        MPLBACKEND="module://matplotlib_inline.backend_inline",
    )
    assert done.stderr == ""
    assert drawings((tmp_path / "reports/inspections.html").read_text("utf-8"))
    if alone:
        assert done.stdout.endswith("['matplotlib']\n")
    page = (tmp_path / "reports" / "inspections.html").read_text(encoding="utf-8")
    assert drawings(page) == drawings(html_of(scenario("example")))


def test_a_bands_range_is_the_exact_binomial_one():
    overall = scenario("example")._record.lead.overall
    assert overall.reliability
    for point, found in zip(overall.reliability, band_ranges(overall), strict=True):
        exact = binomtest(round(point.n * point.rate), point.n).proportion_ci()
        assert found == pytest.approx(tuple(exact), abs=1e-5)


def test_repeating_people_or_weighting_them_never_narrows_a_bands_range():
    def widths(frame, **options):
        overall = audit.run(frame, cost=(1, 4), threshold=0.2, **options)._record.lead.overall
        return np.diff(band_ranges(overall)).ravel()

    frame = cases(2000).assign(who=range(2000), w=lambda f: 1 + 9 * (f.index % 5 == 0))
    once = widths(frame)
    assert widths(frame.loc[frame.index.repeat(4)], id="who") == pytest.approx(once, rel=0.02)
    assert widths(frame, weight="w").mean() > 1.4 * once.mean()


def test_a_rounded_scale_holds_its_values_and_its_ticks():
    random = np.random.default_rng(0)
    for low, high in np.sort(random.normal(size=(200, 2)) * 10 ** random.uniform(-4, 6, (200, 1))):
        scale = Scale(low, high).rounded()
        assert scale.low <= low < high <= scale.high
        assert 2 <= len(scale.ticks(5)) <= 6
