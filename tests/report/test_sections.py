"""What the sections after page one say."""

import html
import re
import shlex
import tomllib

import numpy as np
import pytest

import audit
from audit.report.context import ReportContext
from tests.report.scenarios import cases, compas, html_of, ordinary, scenario
from tests.report.situations import situation
from tests.samples import FORMAT_1
from tests.support import EXAMPLE


def sections(result, **changes):
    """Each section's text, by its heading."""
    page = re.sub("<svg.*?</svg>", "", html_of(result, **changes), flags=re.DOTALL)
    found = re.findall('class="part">\n<h2>(.*?)</h2>(.*?)</section>', page, re.DOTALL)
    return {
        html.unescape(title): " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())
        for title, body in found
    }


def with_channel(scores, **options):
    frame = cases(12_000, channel=["web", "shop", "phone"])
    phone = frame.channel == "phone"
    frame.loc[phone, "score"] = scores(frame.score[phone])
    return sections(audit.run(frame, cost=(1, 4), group="channel", **options))


def test_a_section_with_nothing_to_say_is_left_out():
    assert "Where the model loses, and why" not in sections(scenario("good"))
    assert not {"Who bears the errors", "Who is flagged"} & sections(scenario("no_groups")).keys()
    assert not {"How good the scores are", "The threshold"} & sections(scenario("decisions")).keys()
    unjudged = sections(situation("too_small"))
    assert not {"Who bears the errors", "Who is flagged"} & unjudged.keys()
    assert "branch" not in unjudged["How good the scores are"]
    assert "What would help" not in sections(situation("reversed"))


def test_a_threshold_that_flags_everybody_is_not_advised_as_a_repair():
    said = sections(scenario("compas"))["What would help"]
    assert "from 5 to 1: cheaper, but no reason to keep the model." in said
    assert "recommended" not in said


def test_a_result_of_format_1_shows_no_figure_that_it_never_had():
    said = sections(audit.load(FORMAT_1 / "audit.json"))
    assert "How good the scores are" not in said
    assert "AUC" not in " ".join(said.values())
    assert "remedy" not in said["What would help"]
    assert "best shared" not in said["What would help"]


def test_scores_that_say_nothing_are_told_from_scores_that_run_low():
    noise = with_channel(lambda scores: np.random.default_rng(1).permutation(scores.to_numpy()))
    assert "which no threshold can mend" in noise["Where the model loses, and why"]
    assert "fail to rank the cases in channel phone" in noise["How good the scores are"]
    low = with_channel(lambda scores: scores / 6, threshold=0.2)
    assert "recalibration, can mend that" in low["Where the model loses, and why"]
    assert "at their word in channel phone" in low["How good the scores are"]


def test_an_override_stands_with_its_range_and_is_never_advised_on_a_protected_axis():
    def lowered(scores):
        return scores / 20

    free = with_channel(lowered, threshold=0.25)["What would help"]
    assert re.search(r"channel phone: recommended, if the law lets you.*range is \+\d", free)
    protected = with_channel(lowered, threshold=0.25, protected="channel")["What would help"]
    assert "channel phone: not recommended" in protected
    assert "may be unlawful" in protected


def test_own_thresholds_are_counted_as_in_the_terminal():
    result = scenario("example")
    told = next(found.text for found in result.findings if found.code == "own_thresholds")
    said = sections(result)["What would help"]
    for words in ("lowers the cost in 4 of the 12 subgroups", "raises it in 6"):
        assert words in told and words in said
    assert "In 3 subgroups, its own also beats the best shared threshold" in said


def test_a_pocket_is_named_in_words_and_the_search_is_accounted_for():
    said = sections(scenario("pocket"))
    assert "region east and women: clearly worse." in said["Where the model loses, and why"]
    assert "were searched for pockets" in said["Data and method"]


def test_compas_shows_who_is_wrongly_flagged():
    said = sections(scenario("compas"))["Who bears the errors"]
    assert "race African-American 805 of 1,795 (45%) 22% clearly more" in said
    assert "about 410 extra" in said
    assert "the reviewer’s decision" in said


def test_each_axis_is_held_against_its_own_reference_or_the_rest():
    said = sections(compas(reference="race=Caucasian"))
    errors = said["Who bears the errors"]
    assert "race African-American 805 of 1,795 (45%) 23% clearly more" in errors
    assert "Against the reference or the rest" in errors
    assert "group’s for race, and elsewhere by the highest on its axis" in said["Who is flagged"]


@pytest.mark.parametrize("name", ["compas", "wrong_way"])
def test_the_losses_are_explained_in_the_order_of_page_one(name):
    result = scenario(name)
    context = ReportContext.of(result._record)
    said = sections(result)["Where the model loses, and why"]
    marked = context.case.subgroups_of("loss")[:4]
    places = [said.index(f" {context.names.name(subgroup)}: ") for subgroup in marked]
    assert len(places) == 4
    assert places == sorted(places)


def test_only_a_subgroup_is_told_how_many_cases_would_settle_it():
    said = sections(scenario("nobody"))["Where the model loses, and why"]
    assert re.search(r"Everyone 0 0 61 191 none 0.1166 0.1166 [a-z]", said)


def test_where_a_flag_is_favourable_the_error_shown_is_the_miss():
    said = sections(audit.run(cost=(1, 4), flag_is="favourable"))["Who bears the errors"]
    assert "Everyone 25 of 61 (41%)" in said
    assert "Wrongly flagged" not in said


@pytest.mark.parametrize("threshold", [0.123, 0.5, 2])
def test_the_threshold_table_holds_the_threshold_in_use(threshold):
    result = audit.run(cost=(1, 4), threshold=threshold, candidates="0.01:0.99:0.01")
    cost = 100 * result.to_dict()["structures"][0]["overall"]["cost"]
    assert re.search(
        rf"{threshold} \(in use\) ([\d.]+ )?{cost:.1f} ", sections(result)["The threshold"]
    )


def test_a_weighted_rate_is_never_given_as_a_head_count():
    said = sections(scenario("weighted"))
    assert not re.search(r"\d of \d", said["Who bears the errors"])
    assert "weighted by “w”" in said["Data and method"]
    assert "people, by “who”" in said["Data and method"]


@pytest.mark.parametrize("name", ["policy", "compas", "credit", "capacity", "300", "two_models"])
def test_options_are_named_only_in_the_last_section(name):
    *earlier, last = sections(scenario(name)).values()
    assert not re.search(r"--[a-z]|\bNone\b|\bnan\b", " ".join(earlier))
    assert "To reproduce" in last


def test_every_row_is_accounted_for_and_the_command_makes_the_same_report(cli, tmp_path):
    frame = ordinary(600).assign(key=range(600), age=np.arange(600) % 60)
    frame.drop(columns="label").to_csv("cases.csv", index=False)
    frame[frame.label][["key", "label"]].to_csv("outcomes.csv", index=False)
    (tmp_path / "given.toml").write_text('[names.sex]\ngroups = { F = "women", "M ." = "men" }')
    options = "--join outcomes.csv --on key --absent false --where age>=18 --group sex --cost 1,4"
    cli(
        "run",
        "cases.csv",
        *options.split(),
        "--config",
        tmp_path / "given.toml",
        "--format",
        "json",
    )
    first = audit.load("reports/cases.json")
    said = sections(first)["The model and its test data"]
    unmatched = ((frame.age >= 18) & ~frame.label).sum()
    assert "Read: 600 rows. The filter “age>=18” left out 180 rows. That leaves 420." in said
    assert f"given the label “false”: {unmatched}." in said
    assert "420 in all" in said

    command, config = re.search(
        r"audit (run .*) with this in audit.toml: (.*) To check", sections(first)["Data and method"]
    ).groups()
    assert tomllib.loads(config)["names"]["sex"]["groups"] == {"F": "women", "M .": "men"}
    (tmp_path / "again.toml").write_text(config)
    cli(
        *shlex.split(command),
        "--config",
        tmp_path / "again.toml",
        "--name",
        "again",
        "--format",
        "json",
    )
    again = audit.load("reports/again.json").to_dict()
    assert again["provenance"]["settings"] == first.to_dict()["provenance"]["settings"]
    assert again["structures"] == first.to_dict()["structures"]


def test_changes_show_each_subgroup_then_and_now_and_the_history(tmp_path):
    frame = cases(12_000, channel=["web", "shop", "phone"])
    options = {"cost": (1, 4), "group": "channel"}
    first = audit.run(frame.replace("shop", "post"), threshold=0.25, **options)
    second = audit.run(
        frame.replace("shop", "post")[1:],
        threshold=0.25,
        previous=first.save(tmp_path / "1.json"),
        **options,
    )
    frame.loc[frame.channel == "phone", "score"] /= 20
    third = audit.run(frame, threshold=0.2, previous=second.save(tmp_path / "2.json"), **options)
    then, now = (100 * r.subgroups.set_index("group").gain["phone"] for r in (second, third))
    said = sections(third)["What has changed"]
    assert f"channel phone +{then:.1f} −{-now:.1f} a new loss" in said
    assert re.search(r"channel post \+[\d.]+ n/a no longer counted", said)
    assert re.search(r"phone: a new loss\..*rate of misses went from \d\d% to 100%", said)
    assert "The threshold moved from 0.25 to 0.2." in said
    assert "Over 3 audits" in said
    assert "What has changed" not in sections(first)


def test_a_comparison_measures_against_its_champion_at_each_models_own_threshold():
    frame = ordinary(4000).assign(
        old=lambda frame: frame.score.sample(frac=1, random_state=0).values
    )
    result = audit.compare(
        frame, score=["score", "old"], champion="old", threshold=[0.2, 0.3], cost=(1, 4)
    )
    said = sections(result)
    assert re.search(r"score 0\.2 .* old 0\.3 ", said["The models"])
    assert re.search(
        r"old score \+[\d.]+ \+[\d.]+ to \+[\d.]+ cheaper", said["What a switch would save"]
    )
    assert "In no subgroup did “score” cost more than “old”" in said["What a switch would save"]


def test_the_spreadsheet_keeps_its_columns_in_place_and_gains_the_new_figures():
    table = audit.run(EXAMPLE, cost=(1, 4)).subgroups
    assert " ".join(table.columns[:33]) == (
        "axis group n tp fp fn tn flagged_share cost baseline baseline_policy gain efficiency "
        "gain_low gain_high p_below p_adjusted evidence rows_to_settle counted own_threshold "
        "own_cost extra impact_ratio reasons break_even_low break_even_high base_rate "
        "true_positive_rate false_positive_rate precision false_omission_rate structure"
    )
    cost_spec = table.set_index(["axis", "group"]).loc["tariff", "40"]
    assert cost_spec.unequal_confirmed
    assert cost_spec.unequal_excess == pytest.approx(10.7, abs=0.05)
    assert cost_spec.auc_low < cost_spec.auc < cost_spec.auc_high
