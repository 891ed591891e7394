"""Measures advice on random runs: /why's, and the button after a run that diverged.

Each piece of advice is followed on a seed that /why didn't try, and set against the same run
without it. Prints a Markdown table. Tune on one `--draw`, and report another.
"""

import argparse
import math
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bot.work.process import prepare_to_compute
from lessons.catalog import built_in
from lessons.kit.lab import Host, Outcome
from lessons.kit.script.perform import render
from lessons.kit.script.walk import Walker
from lessons.mlp_lab.recipe import TOYS

LAYERS = ((2,), (4,), (8,), (8, 8), (16, 16), (32, 32), (8, 8, 8, 8))
SENSIBLE_RATES, OTHER_RATES = (0.003, 0.01, 0.03), (0.00001, 0.0001, 0.0003, 0.3, 1, 10, 100)
FRESH_SEED = 987_654
CLEARLY = 0.02


class Case(NamedTuple):
    settings: dict[str, Any]
    epochs: int

    def learner(self, **changes: object) -> Walker:
        lesson = built_in().lessons["overfitting"].with_defaults(**self.settings | changes)
        return Walker(lesson, Host(Path()))

    def results_after(self, lines: Sequence[str]) -> Mapping[str, object]:
        """Returns the last line's results on a fresh seed."""
        learner = self.learner(seed=FRESH_SEED + self.settings["seed"])
        return [learner.run(line) for line in lines][-1].results

    def loss_after(self, lines: Sequence[str]) -> float:
        loss = self.results_after(lines)["val_loss"]
        return loss if isinstance(loss, float) else math.inf

    def change_by(self, advice: Sequence[str]) -> float:
        """Returns how following the advice moves validation loss: −0.1 is a tenth lower."""
        return self.loss_after(advice) / max(self.loss_after([f"/train {self.epochs}"]), 1e-12) - 1


def random_cases(
    draw: int, count: int, points: Sequence[int] = (20, 40, 100, 200, 500)
) -> list[Case]:
    rng = np.random.default_rng(draw)

    def pick(choices: Sequence[Any]) -> Any:
        return choices[rng.integers(len(choices))]

    return [
        Case(
            {
                "dataset": pick(TOYS),
                "sample": int(rng.integers(1, 1000)),
                "seed": int(rng.integers(1000)),
                "points": pick(points),
                "noise": pick((0, 0.1, 0.2, 0.3, 0.5, 1)),
                "layers": pick(LAYERS),
                "dropout": pick((0, 0, 0, 0.2, 0.5, 0.8)),
                "lr": pick(OTHER_RATES if number % 2 else SENSIBLE_RATES),
            },
            pick((10, 30, 60, 100)),
        )
        for number in range(count)
    ]


def timed(learner: Walker, line: str) -> tuple[Outcome, float]:
    """Runs a command and draws its chart. Returns its seconds of computing too."""
    start = time.process_time()
    render(learner.lesson, outcome := learner.run(line))
    return outcome, time.process_time() - start


def row(name: str, runs: int, changes: Sequence[float]) -> str:
    helped, hurt = sum(c <= -CLEARLY for c in changes), sum(c >= CLEARLY for c in changes)
    shares = [f"{count} ({count / max(1, len(changes)):.1%})" for count in (helped, hurt)]
    return f"| {name} | {runs} | {len(changes)} | {' | '.join(shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--draw", type=int, default=2)
    parser.add_argument("--each", action="store_true", help="print a line for each run")
    options = parser.parse_args()
    prepare_to_compute()
    by_why, by_train, steadied, ratios, causes = [], [], [], [], Counter[object]()
    for case in random_cases(options.draw, options.runs):
        learner, train = case.learner(), f"/train {case.epochs}"
        (run, training), (why, asking) = timed(learner, train), timed(learner, "/why")
        ratios.append(asking / training)
        causes[why.results["cause"]] += 1
        if isinstance(advice := why.results["advice"], list) and advice:
            by_why.append(case.change_by(advice))
        if run.try_next and run.try_next.line != "/why":
            by_train.append(case.change_by([run.try_next.line, train]))
            steadied.append(not case.results_after([run.try_next.line, train])["diverged"])
        if options.each:
            change = f"{by_why[-1]:+.0%}" if advice else ""
            print(*case, why.results["cause"], advice, change, f"{ratios[-1]:.1f}×", flush=True)
    print("| Advice from | Runs | Advised | Helped | Hurt |\n|---|---|---|---|---|")
    print(row("`/why`", options.runs, by_why), row("`/train`", options.runs, by_train), sep="\n")
    median, most, highest = np.percentile(ratios, [50, 95, 100])
    print(f"\nCost over /train's: median {median:.1f}, 95% under {most:.1f}, most {highest:.1f}")
    print(f"Causes: {dict(causes.most_common())}")
    print(f"After a divergence, smaller steps stopped it in {sum(steadied)} of {len(steadied)}")


if __name__ == "__main__":
    main()
