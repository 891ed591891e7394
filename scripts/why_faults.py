"""Plants one fault in each of many healthy runs, and counts how often /why finds and mends it.

A fault does plain harm if it costs a quarter of the healthy run's lead over a blind guess.
Prints a Markdown table. Tune on one `--draw`, and report another.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bot.work.process import prepare_to_compute
from lessons.catalog import built_in
from lessons.kit.lab import Host
from lessons.kit.script.walk import Walker
from lessons.mlp_lab.recipe import TOYS

LESSONS = ("activation", "overfitting", "dropout", "project")
TABLES = ("penguins", "breast-cancer", "digits")
# The lines that plant each kind of fault, and the causes that name it.
FAULTS: dict[str, tuple[Sequence[str], Sequence[str]]] = {
    "Rate too high": (("/lr 0.7", "/lr 2", "/lr 15"), ("rate-too-high",)),
    "Rate too low": (("/lr 0.000002", "/lr 0.00004"), ("rate-too-low",)),
    "Too few epochs": (("/train 1", "/train 2"), ("too-short",)),
    "Too few neurons": (("/layers 1", "/layers 16,1,16", "/layers none"), ("too-small",)),
    "No bend": (("/activation linear",), ("activation",)),
    "Zero weights": (("/tune init:zero",), ("zero-start",)),
    "Heavy penalty": (("/tune l2:2", "/tune l1:0.3", "/tune max_norm:0.05"), ("held-back",)),
    "Heavy dropout": (("/dropout 0.95", "/tune input_dropout:0.95"), ("held-back",)),
}
HARM, LEAST_LEAD = 0.25, 0.4


class Planted(NamedTuple):
    kind: str
    lines: list[str]
    cause: str
    advice: list[str]
    won_back: float  # the share of the lost score


def lead(results: Mapping[str, Any]) -> float:
    """Gives the share of a blind guess's errors that a run avoids."""
    if "val_mae" in results:
        return float(1 - results["val_mae"] / results["baseline_mae"])
    blind = results.get("baseline_accuracy", 0)
    return float((results.get("val_accuracy", 0) - blind) / (1 - blind))


def plant(rng: np.random.Generator) -> Planted | None:
    """Makes a healthy run and breaks it. Gives None unless it was healthy, and is now harmed."""

    def pick(choices: Sequence[Any]) -> Any:
        return choices[rng.integers(len(choices))]

    lesson = built_in().lessons[name := pick(LESSONS)].with_defaults(seed=int(rng.integers(1000)))
    data = f"/dataset {pick(TABLES)} sample:{rng.integers(1000)}"
    if name != "project" and rng.random() < 0.8:
        points, noise = pick((30, 60, 150, 600)), pick((0.05, 0.15, 0.3))
        data = f"/dataset {pick(TOYS)} points:{points} noise:{noise} sample:{rng.integers(1000)}"
    train, kind = f"/train {pick((30, 60, 100))}", pick(list(FAULTS))
    fault = pick(FAULTS[kind][0])
    lines = [data, fault] if fault.startswith("/train") else [data, fault, train]

    # Two learners, so that /why has no healthy run to go back to.
    healthy, learner = Walker(lesson, Host(Path())), Walker(lesson, Host(Path()))
    before = lead([healthy.run(line) for line in (data, train)][-1].results)
    after = max(lead([learner.run(line) for line in lines][-1].results), 0)
    if before < LEAST_LEAD or after > (1 - HARM) * before:
        return None
    found: Mapping[str, Any] = learner.run("/why").results
    mended = [lead(learner.run(line).results) for line in found["advice"]][-1:] or [after]
    won_back = (mended[0] - after) / (before - after)
    return Planted(kind, [f"#{name}", *lines], found["cause"], found["advice"], won_back)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200, help="how many harmed runs to judge")
    parser.add_argument("--draw", type=int, default=2)
    options = parser.parse_args()
    prepare_to_compute()
    rng, counts = np.random.default_rng(options.draw), defaultdict[str, Counter[str]](Counter)
    while counts["All"]["runs"] < options.runs:
        if each := plant(rng):
            is_named, is_mended = each.cause in FAULTS[each.kind][1], each.won_back > 0.5
            for kind in (each.kind, "All"):
                blames = each.cause == "data-limit"
                counts[kind].update(runs=1, named=is_named, mended=is_mended, blamed=blames)
            if not (is_named and is_mended):
                print("Missed:", *each, flush=True)
    print("| Fault | Runs | Named | Over half won back | Blamed the data |\n|---|---|---|---|---|")
    for kind in (*FAULTS, "All"):
        cells = (int(counts[kind][name]) for name in ("runs", "named", "mended", "blamed"))
        print(f"| {kind} | {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main()
