"""/inspect: compares backpropagation's gradients with finite differences."""

import math
from typing import Annotated, NamedTuple

from engine.gradients.graph import NodeFailed, finite_difference, forward
from lessons.backpropagation.charts.tables import draw_check
from lessons.backpropagation.state import GraphState
from lessons.backpropagation.views import UPDATE, results_of_graph
from lessons.backpropagation.worked import Worked
from lessons.kit.common_commands import SHARED_SUMMARIES
from lessons.kit.declaration import Options, option
from lessons.kit.lab import Outcome, Picture, Turn, command
from lessons.kit.reply import Button, Refusal
from lessons.kit.sums import figure
from lessons.kit.text import listed, quoted
from lessons.kit.values import Choice

NUDGE = 1e-4


class Measured(NamedTuple):
    nudge: float
    slope: float | None  # None where the nudge leads to values that don't work
    agrees: bool


def _measure(worked: Worked, name: str, nudge: float) -> Measured:
    try:
        slope = finite_difference(worked.graph, worked.variables, name, nudge)
    except NodeFailed:
        return Measured(nudge, None, False)
    agrees = math.isclose(slope, worked.gradients[name], rel_tol=1e-4, abs_tol=1e-8)
    return Measured(nudge, slope if math.isfinite(slope) else None, agrees)


def measure(worked: Worked, name: str) -> Measured:
    """No one nudge suits all: a large one misses sharp bends, and rounding hides a small one."""
    size = 10.0 ** math.floor(math.log10(max(abs(worked.variables[name]) or 1, 1e-200)))
    tries = [_measure(worked, name, nudge) for nudge in (NUDGE, NUDGE / 100, NUDGE * size)]
    return min(tries, key=lambda each: (not each.agrees, each.slope is None))


def _example(worked: Worked, name: str, nudge: float, slope: float) -> str:
    value = worked.variables[name]
    above, below = (
        forward(worked.graph, worked.variables | {name: value + shift})[-1]
        for shift in (nudge, -nudge)
    )
    lines = [
        f"{name} + {figure(nudge)} gives {figure(above, 9)}",
        f"{name} − {figure(nudge)} gives {figure(below, 9)}",
        f"difference ÷ {figure(2 * nudge)} = {figure(slope)}",
    ]
    return "\n".join(["```", *lines, "```"])


def _excuse(worked: Worked, slopes: list[float | None]) -> str:
    if None in slopes:
        return "A nudge leads to values where the formula has no answer."
    bends = [node.inputs[0] for node in worked.graph if node.kind in ("relu", "leaky_relu")]
    if any(abs(worked.values[each]) < 10 * NUDGE for each in bends):
        return "A ReLU is at its corner, where the slope differs on the two sides."
    return "Nudging is only an estimate. It fails on very sharp bends, and when rounding hides it."


class InspectOptions(Options):
    part: Annotated[str, Choice("check")] = option("What to look at")


@command("inspect", SHARED_SUMMARIES["inspect"])
def inspect(turn: Turn[GraphState], options: InspectOptions) -> Outcome:
    worked = turn.state.work()
    if not worked.variables:
        raise Refusal("This graph has no variables to check.", Button.typing("/graph simple"))
    measured = {name: measure(worked, name) for name in worked.variables}
    slopes = {name: each.slope for name, each in measured.items()}
    differing = [name for name, each in measured.items() if not each.agrees]
    finding, excuse = "Nudging and backpropagation agree on every gradient.", ""
    if differing:
        finding = f"Nudging doesn't confirm {listed(list(map(quoted, differing)))}."
        excuse = _excuse(worked, list(slopes.values()))
    name = (differing or list(slopes))[0]
    nudge, slope, _ = measured[name]
    example = "" if slope is None else _example(worked, name, nudge, slope)
    rows = [(n, worked.gradients[n], slopes[n], n not in differing) for n in slopes]
    pairs = [f"{n}: {figure(g)} and {'none' if s is None else figure(s)}" for n, g, s, _ in rows]
    method = "I nudged each variable up and down, and divided the result's change by the distance."
    return Outcome(
        text=f"**{finding}** {excuse}".strip() + f"\n{method}\n{example}".rstrip(),
        results=results_of_graph(turn.state, worked)
        | {"finite_differences": slopes, "agree": not differing},
        pictures=[Picture(f"A table. {finding} {'; '.join(pairs)}.", lambda: draw_check(rows))],
        try_next=UPDATE,
    )
