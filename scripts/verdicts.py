"""Checks the network labs' verdicts on random states, and prints a Markdown table.

Each is set against something that it didn't see: the test examples, a longer run, or new seeds.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from engine.data.datasets import decode_classes
from lessons.catalog import built_in
from lessons.dropout.probes import disagreement, thinned_predictions
from lessons.kit.lab import Host
from lessons.kit.script.walk import Walker
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import Model, baseline_loss
from lessons.mlp_lab.state import MlpState
from scripts.why_advice import random_cases

Checks = Iterator[tuple[str, bool]]


class Learner(Walker):
    state: MlpState

    def __init__(self, lesson: str, **settings: object) -> None:
        super().__init__(built_in().lessons[lesson].with_defaults(**settings), Host(Path()))

    def results(self, *lines: str) -> dict[str, Any]:
        return dict([self.run(line) for line in lines][-1].results)

    @property
    def model(self) -> Model:
        return Model.saved(self.state.runs[-1], load_data(self.state, self.arrays), self.arrays)


def curves(draw: int, count: int) -> Checks:
    for case in random_cases(draw, count, points=(20, 40, 100)):
        learner = Learner("overfitting", **case.settings)
        run = learner.results(f"/train {case.epochs}")
        shape, last = run.get("curves"), learner.model
        if shape == "parted":
            learner.run(f"/train {max(1, run['best_epoch'])}")
            rose = last.loss(last.data.test) > learner.model.loss(last.data.test)
            yield "Overfitting: test loss is also higher than at the best epoch", rose
        elif shape in ("falling", "level"):
            later = learner.results(f"/train {case.epochs + case.epochs // 4}")["val_loss"]
            change = later / run["val_loss"] - 1
            if shape == "falling":
                yield "Still falling: a quarter more epochs end lower", change < 0
            else:
                yield "Changed little: a quarter more epochs move it under 10%", abs(change) < 0.1


def deep_networks(draw: int, count: int) -> Iterator[Learner]:
    rng = np.random.default_rng(draw)

    def pick(choices: Sequence[Any]) -> Any:
        return choices[rng.integers(len(choices))]

    for seed in range(count):
        yield Learner(
            "activation",
            seed=seed,
            layers=[pick((4, 8, 16))] * pick((2, 3, 5, 8, 12, 20)),
            activation=pick(("relu", "sigmoid", "tanh", "leaky-relu", "gelu")),
            init=pick(("he", "xavier", "small", "large")),
        )


def gradients(draw: int, count: int) -> Checks:
    for learner in deep_networks(draw, count):
        verdict, before = learner.results("/gradients")["verdict"], learner.state
        if verdict == "healthy":
            continue
        if verdict != "blocked" and (cure := learner.outcome.try_next):
            cured = learner.results(cure.line, "/gradients")["verdict"] == "healthy"
            yield "The cure that `/gradients` suggests makes them workable", cured
        learner.state = before.changed(optimizer="sgd", lr=0.1)
        run = learner.results("/train 100")
        stuck = run["diverged"] or run["train_loss"] > 0.9 * baseline_loss(learner.model.data)
        yield f"Gradient {verdict}: 100 plain steps of 0.1 learn next to nothing", stuck


def dropout(draw: int, count: int) -> Checks:
    for case in random_cases(draw, count, points=(40, 100)):
        settings = case.settings | {"dropout": 0.3, "lr": 0.03, "layers": (8, 8)}
        learner = Learner("dropout", **settings)
        if learner.results("/train 30", "/inspect uncertainty")["warns"]:
            yield "Disagreement warns of mistakes: on the test examples too", _warns(learner.model)
        if learner.results("/inspect co-adaptation")["leans_less"]:
            again = learner.results("/seed 987654", "/inspect co-adaptation")
            less = again["mean_cost_with"] < again["mean_cost_without"]
            yield "With dropout it leans less on single neurons: on a new seed too", less


def _warns(model: Model) -> bool:
    x, y = model.data.test
    thinned = thinned_predictions(model, x)
    average, order = thinned.mean(axis=0), disagreement(thinned, model.data).argsort()
    errors = np.abs(average - y)[:, 0]
    if model.data.class_names:
        errors = decode_classes(average) != decode_classes(y)
    sure, unsure = np.split(errors[order], [len(x) * 4 // 5])
    return bool(unsure.mean() > sure.mean())


AUDITS: dict[str, Callable[[int, int], Checks]] = {
    each.__name__: each for each in (curves, gradients, dropout)
}


def tally(checks: Checks) -> dict[str, list[bool]]:
    found = defaultdict(list)
    for verdict, held in checks:
        found[verdict].append(held)
    return dict(sorted(found.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--states", type=int, default=200)
    parser.add_argument("--draw", type=int, default=2)
    parser.add_argument("--only", choices=AUDITS)
    options = parser.parse_args()
    threadpool_limits(1)
    print("| Verdict, and its check | Held |\n|---|---|")
    for name in [options.only] if options.only else AUDITS:
        for verdict, held in tally(AUDITS[name](options.draw, options.states)).items():
            print(f"| {verdict} | {sum(held)} of {len(held)} |", flush=True)


if __name__ == "__main__":
    main()
