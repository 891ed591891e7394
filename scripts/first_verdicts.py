"""Checks what #neuron, #gradient-descent and #backpropagation say, on random states.

Each verdict is set against a longer run or exact arithmetic, and each piece of advice is followed.
It prints a Markdown table.
"""

import argparse
import math
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from lessons.backpropagation.state import PRESETS
from lessons.catalog import built_in
from lessons.gradient_descent.state import NAMES
from lessons.gradient_descent.terrains import TERRAINS
from lessons.kit.lab import Host, Outcome
from lessons.kit.reply import Refusal
from lessons.kit.script.walk import Walker
from lessons.neuron.arithmetic import BENDS
from lessons.neuron.state import PUZZLES

Checks = Iterator[tuple[str, bool]]
LONGER = 2000
SUM = re.compile(r"`([^`=≈]+) [=≈] ([^`]+)` → (yes|no)")


class Learner(Walker):
    state: Any

    def __init__(self, lesson: str, **settings: object) -> None:
        super().__init__(built_in().lessons[lesson].with_defaults(**settings), Host(Path()))

    def do(self, *lines: str) -> Outcome:
        return [self.run(line) for line in lines][-1]

    def after(self, *lines: str) -> dict[str, Any]:
        """Gives the results of these lines, and stays as it is."""
        return dict(copy(self).do(*lines).results)


def _rate(rng: random.Random, low: float, high: float) -> float:
    return float(f"{10 ** rng.uniform(low, high):.2g}")


def _on_paper(written: str) -> Fraction:
    terms = re.sub(r"[()]", "", written).replace(" − ", " + −").replace("−", "-").split(" + ")
    return Fraction(sum(math.prod(map(Fraction, term.split(" × "))) for term in terms))


def neuron(rng: random.Random) -> Checks:
    learner = Learner("neuron", seed=rng.randrange(10**6), lr=_rate(rng, -2.5, 1))
    epochs, tries = rng.choice([1, 5, 30, 200, 400]), rng.choice([1, 1, 1, 12])
    outcome = learner.do(
        f"/dataset {rng.choice([*PUZZLES, 'xor', 'xor'])}",
        f"/layers {rng.choice([0, 1, 2, 2, 3, 8])}",
        f"/activation {rng.choice(list(BENDS))}",
        train := f"/train {epochs} tries:{tries}",
    )
    sums = SUM.findall(learner.do("/inspect cases").text)
    agree = [(_on_paper(a) > 0) == (_on_paper(b) > 0) == (says == "yes") for a, b, says in sums]
    yield "The four sums, as written, give the answers", agree == [True] * 4
    run: dict[str, Any] = dict(outcome.results)
    advice = outcome.try_next
    if "overshoot" in outcome.text and tries == 1:
        calm = learner.after(f"/lr {max(learner.state.lr / 100, 0.001):.2g}", train)
        yield "It overshoots: a far smaller rate ends lower", calm["val_loss"] < run["val_loss"]
    elif advice and run["solved"] < tries and advice.line != "/layers 2":
        again = f"/train {max(epochs, 200)} tries:{tries}"
        lines = [again] if advice.line.startswith("/train") else [advice.line, again]
        if advice.line.startswith(("/train", "/lr", "/layers", "/seed", "/activation")):
            solved = learner.after(*lines)["solved"]
            yield "Advice after a failed training: more tries solve it", solved > run["solved"]


def descent(rng: random.Random) -> Checks:
    name = rng.choice(list(TERRAINS))
    terrain, rule = TERRAINS[name], rng.choice(["sgd", "momentum", *NAMES])
    rate = min(100, float(f"{terrain.rate * 10 ** rng.uniform(-2, 1.5):.2g}"))
    learner = Learner("gradient-descent", seed=rng.randrange(10**6), lr=rate, optimizer=rule)

    def late(*lines: str, steps: int = LONGER) -> float:
        """The typical loss near the end of a longer walk."""
        other = copy(learner)
        for line in lines:
            other.run(line)
        run = other.state.changed(steps=steps).descend()
        return np.inf if run.diverged else float(np.median(run.losses[-20:]))

    advice = learner.do(f"/surface {name}").try_next
    if advice and advice.line.startswith("/lr"):
        yield (
            "Another rate suits it: 50 steps end lower",
            late(advice.line, steps=50) < late(steps=50),
        )
    if rng.random() < 0.6:
        learner.do(f"/set start_x:{rng.uniform(*terrain.x)} start_y:{rng.uniform(*terrain.y)}")
    if terrain.surface.examples and rng.random() < 0.3:
        learner.do(f"/set batch:{rng.choice([1, 4, 16])}")
    steps = rng.choice([1, 3, 10, 30, 100, 400])
    outcome = learner.do(f"/step {steps}")
    text, advice = outcome.text, outcome.try_next
    longer = learner.state.changed(steps=steps + LONGER).descend()
    loss, later = longer.losses[: steps + 1][-1], longer.losses[steps:]
    if outcome.results["diverged"]:
        yield "It diverges: the loss grows", longer.escaped or later[-1] > 10 * loss
    else:
        yield "It doesn't diverge: the walk stays bounded", not longer.escaped
    if "reached the bottom" in text or "has settled" in text:
        yield "It has arrived: the loss stays within 0.01", np.median(abs(later - loss)) < 0.01
    if re.search("way downhill|zigzags|die out\\.|no minimum|slow", text):
        yield "It is getting there: the loss ends lower", np.median(later[-20:]) < loss
    if advice and advice.line.startswith("/step"):
        yield "Walk on: the button lowers the loss", learner.after(advice.line)["loss"] < loss
    if advice and advice.line.startswith("/lr"):
        both = (500, LONGER) if outcome.results["diverged"] else (steps + 500,)
        helps = all(late(advice.line, steps=each) < late(steps=steps + each) for each in both)
        yield "Change the rate: a longer walk ends lower", helps


def _formula(rng: random.Random, depth: int) -> str:
    if not depth:
        return rng.choice("aabbc2")
    inner = _formula(rng, depth - 1)
    if rng.random() < 0.4:
        functions = ["tanh", "relu", "sigmoid", "exp", "sin", "abs"]
        return rng.choice(["({})^2", "max({}, b)", *(f"{f}({{}})" for f in functions)]).format(
            inner
        )
    return f"({inner} {rng.choice('+-**/')} {_formula(rng, rng.randrange(depth))})"


def backpropagation(rng: random.Random) -> Checks:
    learner = Learner("backpropagation", lr=_rate(rng, -2, 1))
    values = " ".join(f"{name}={rng.randint(-6, 6) / 2}" for name in "abc")
    own = f'"({_formula(rng, 3)} - 1)^2" "{values}"'
    with suppress(Refusal):
        learner.do(f"/graph {rng.choice([own, own, rng.choice(list(PRESETS))])}")
        check = learner.do("/inspect check")
        if "corner" in check.text:
            moved = {n: v + rng.uniform(0.01, 0.02) for n, v in learner.state.values.items()}
            beside = Learner("backpropagation", expression=learner.state.expression, values=moved)
            yield "A corner: the check passes beside it", beside.after("/inspect check")["agree"]
        else:
            yield "Elsewhere, nudging confirms the gradients", bool(check.results["agree"])
        before = copy(learner)
        outcome = learner.do(update := f"/step {rng.choice([1, 1, 5, 30, 200])} update")
        if "too long" in outcome.text:
            calm = before.after("/lr 0.000001", update)
            yield "The step was too long: tiny ones go down", calm["value"] < calm["value_before"]
        if (advice := outcome.try_next) and advice.line.startswith(("/lr", "/step")):
            run = learner.after(advice.line, *["/step 1 update"] * advice.line.startswith("/lr"))
            yield "Advice after an update: the loss falls", run["value"] < run["value_before"]


LABS: dict[str, Callable[[random.Random], Checks]] = {
    "neuron": neuron,
    "gradient-descent": descent,
    "backpropagation": backpropagation,
}


def audit(lab: str, count: int, draw: int = 0) -> dict[str, list[bool]]:
    """Lists, for each verdict, whether it held each time that it was given."""
    held = defaultdict(list)
    for case in range(count):
        for verdict, true in LABS[lab](random.Random(f"{draw}/{case}")):
            held[verdict].append(bool(true))
    return held


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labs", nargs="*", default=list(LABS))
    parser.add_argument("--count", type=int, default=300, help="random states for each lab")
    parser.add_argument("--draw", type=int, default=0, help="which random states")
    given = parser.parse_args()
    print("| Lesson | Verdict, and its test | Held |\n|---|---|---|")
    for lab in given.labs:
        for verdict, held in sorted(audit(lab, given.count, given.draw).items()):
            print(f"| #{lab} | {verdict} | {sum(held)} of {len(held)} |", flush=True)


if __name__ == "__main__":
    main()
