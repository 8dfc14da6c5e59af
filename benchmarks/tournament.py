"""Audits worlds whose truth is known, and counts the wrong verdicts.

python -m benchmarks.tournament --worlds 2000 --jobs 2 --out worlds.jsonl
python -m benchmarks.tournament --world 17
python -m benchmarks.tournament --amounts --worlds 2000 --jobs 2
python -m benchmarks.tournament --lending --worlds 5400 --jobs 2
"""

import argparse
import json
import multiprocessing
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import audit
from benchmarks import lending_worlds
from benchmarks.amount_worlds import AmountWorld
from benchmarks.truth import find_truth
from benchmarks.worlds import World

Played = dict[str, Any]
FEWEST_TO_RANK = 20  # an option with fewer worlds is not named the worst, unless all have fewer


class Rate(NamedTuple):
    title: str
    among: str  # the key of the truth that picks the worlds
    is_wrong: Callable[[Played], bool]
    limit: float | None

    def count(self, played: list[Played]) -> tuple[list[Played], list[Played]]:
        """The worlds with a wrong verdict, and all that this rate is about."""
        worlds = [each for each in played if "error" not in each and each["truth"].get(self.among)]
        return [each for each in worlds if self.is_wrong(each)], worlds


RATES = [
    Rate("material harm, called ready", "material", lambda w: w["advice"] == "ready", 0.01),
    Rate(
        "sound, called problems or check_setup",
        "sound",
        lambda w: w["status"] in ("problems", "check_setup"),
        0.05,
    ),
    Rate("sound and ample, not called ready", "ample", lambda w: w["advice"] != "ready", 0.1),
    Rate("smaller harm, called ready", "smaller", lambda w: w["advice"] == "ready", None),
    Rate("right on amounts that are mostly 0, blamed", "zeros", lambda w: _is_blamed(w), 0.01),
]


def _is_blamed(world: Played) -> bool:
    return world["status"] in ("problems", "closer_look")


def play(seed: int, amounts: bool = False) -> Played:
    """One world's options, truth and verdict, or the error that its audit ended in."""
    world = AmountWorld.draw(seed) if amounts else World.draw(seed)
    frame, settings = world.frame, world.settings
    played = {"seed": seed, "options": world.options, "settings": settings}
    try:
        stored = audit.run(frame, **settings).to_dict()
    except audit.AuditError as error:
        return played | {"error": f"AuditError: {error}"}
    except Exception:
        return played | {"error": traceback.format_exc()}
    structure, assessment = stored["structures"][0], stored["assessment"]
    verdict = ("status", "answers", "grounds", "advice", "advice_ground", "cautions", "headline")
    grave = {f["code"] for f in stored["findings"] if f["severity"] in ("warning", "critical")}
    played |= {key: assessment[key] for key in verdict} | {"findings": sorted(grave)}
    if isinstance(world, AmountWorld):
        return played | {"truth": world.truth()}
    return played | {
        "truth": find_truth(world, structure["threshold"]),
        "threshold": structure["threshold"],
        "flagged_share": structure["overall"]["flagged_share"],
        "has_remedy": any(remedy["recommended"] for remedy in structure["remedies"]),
    }


def play_all(seeds: range, jobs: int = 1, amounts: bool = False) -> Iterator[Played]:
    one = partial(play, amounts=amounts)
    if jobs == 1:
        yield from map(one, seeds)
        return
    with multiprocessing.get_context("spawn").Pool(jobs) as pool:
        yield from pool.imap(one, seeds, chunksize=5)


def fraction(count: int, total: int) -> str:
    return f"{count}/{total}" + (f" = {count / total:.1%}" if total else "")


def describe_rate(rate: Rate, played: list[Played]) -> Iterator[str]:
    """A rate, its worst option, its value under each option, and the seeds that it got wrong."""
    wrong, worlds = rate.count(played)
    if not worlds:
        return
    limit = f" (at most {rate.limit:.0%})" if rate.limit else ""
    yield f"\n{rate.title}: {fraction(len(wrong), len(worlds))}{limit}"
    if not wrong:
        return
    verdicts = defaultdict(list)
    for world in worlds:
        for option in world["options"].items():
            verdicts[option].append(rate.is_wrong(world))
    tally = {option: (sum(each), len(each)) for option, each in verdicts.items()}
    ranked = [option for option in tally if tally[option][1] >= FEWEST_TO_RANK] or list(tally)
    worst = max(ranked, key=lambda option: tally[option][0] / tally[option][1])
    yield f"  worst option: {worst[0]} = {worst[1]}, {fraction(*tally[worst])}"
    for name in worlds[0]["options"]:
        values = sorted((value for option, value in tally if option == name), key=str)
        cells = [f"{value} {fraction(*tally[name, value])}" for value in values]
        yield f"    {name:12} {' | '.join(cells)}"
    if rate.among in ("material", "smaller"):
        causes = Counter(" and ".join(world["truth"][rate.among]) for world in wrong)
    else:
        causes = Counter(
            " ".join([world["advice_ground"], *world["grounds"].values()]) for world in wrong
        )
    yield from (f"  {count} of them: {cause}" for cause, count in causes.most_common())
    yield f"  seeds: {' '.join(str(world['seed']) for world in wrong[:40])}"


def describe(played: list[Played]) -> Iterator[str]:
    """The lines of the tournament's report."""
    failed = [each for each in played if "error" in each]
    judged = [each for each in played if "error" not in each]
    sound = [each for each in judged if each["truth"]["sound"]]
    neither = sum(not (each["truth"]["sound"] or each["truth"]["material"]) for each in judged)
    yield f"{len(played)} worlds, of which {len(failed)} ended in an error"
    yield f"neither sound nor materially harmful: {neither}"
    for rate in RATES:
        yield from describe_rate(rate, played)
    yield "\nraised on sound worlds:"
    concerns = sum(each["answers"].get("data") == "concern" for each in sound)
    yield f"  a concern about the data: {fraction(concerns, len(sound))}"
    for code, count in Counter(code for each in sound for code in each["findings"]).most_common():
        yield f"  {code}: {fraction(count, len(sound))}"
    for each in failed:
        yield f"error in world {each['seed']}: {each['error'].strip().splitlines()[-1]}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--worlds", type=int, default=2000, help="how many worlds to draw")
    parser.add_argument("--first", type=int, default=0, help="the first world's seed")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes to use")
    parser.add_argument("--out", type=Path, help="a JSON-lines file for each world's result")
    parser.add_argument("--world", type=int, nargs="+", metavar="SEED", help="show only these")
    parser.add_argument("--amounts", action="store_true", help="models that estimate amounts")
    parser.add_argument("--lending", action="store_true", help="the claims of a lending review")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.worlds)
    if arguments.lending:
        with multiprocessing.get_context("spawn").Pool(arguments.jobs) as pool:
            played = pool.map(lending_worlds.play, arguments.world or seeds, chunksize=9)
        print(*(played if arguments.world else lending_worlds.describe(played)), sep="\n")
        return
    if arguments.world:
        for seed in arguments.world:
            print(
                *(f"{key}: {value}" for key, value in play(seed, arguments.amounts).items()),
                "",
                sep="\n",
            )
        return
    played = list(play_all(seeds, arguments.jobs, arguments.amounts))
    if arguments.out:
        arguments.out.write_text("".join(json.dumps(each) + "\n" for each in played))
    print(*describe(played), sep="\n")


if __name__ == "__main__":
    main()
