"""/inspect: closer looks that leave the walk as it is."""

from itertools import islice
from typing import Annotated

import numpy as np

from engine.gradients.descent import mini_batches
from engine.parts.dropout import penalty, plain_loss, sampled_losses
from lessons.gradient_descent.charts import layouts, studies
from lessons.gradient_descent.settings import no_examples
from lessons.gradient_descent.state import DescentState
from lessons.gradient_descent.terrains import EXAMPLES
from lessons.gradient_descent.views import alt_text, results_of_walk, title_of
from lessons.kit.common_commands import SHARED_SUMMARIES
from lessons.kit.declaration import Options, option
from lessons.kit.lab import Outcome, Picture, Suggestion, Turn, command
from lessons.kit.reply import Button, Refusal
from lessons.kit.sums import figure
from lessons.kit.text import percent
from lessons.kit.values import Choice

GUESSES = 30
PASSES = 2000


def in_three_dimensions(state: DescentState) -> Outcome:
    run = state.descend()
    alt = f"The surface in 3D. {alt_text(state, run)}"
    return Outcome(
        text="**The loss as a landscape.** Each spot on the floor is one choice of x and y, and "
        "the height above it is the loss. Descent feels only the slope under its feet.",
        results=results_of_walk(state, run),
        pictures=[Picture(alt, lambda: layouts.relief(title_of(state), state.terrain, run))],
        try_next=Suggestion("Watch the walk.", "/animate"),
    )


def batch_noise(state: DescentState) -> Outcome:
    surface = state.terrain.surface
    if not surface.examples:
        raise no_examples(state)
    if not state.uses_batches:
        raise Refusal(
            f"Each step uses all {EXAMPLES} examples, so there is no noise. Try a smaller batch.",
            Button.typing("/set batch:4", primary=True),
        )
    batches = islice(mini_batches(state.rng("guesses"), EXAMPLES, state.batch), GUESSES)
    guesses = np.array([surface.gradient(*state.start, batch) for batch in batches])
    true = surface.gradient(*state.start)
    miss = float(np.linalg.norm(guesses - true, axis=1).mean())
    mean_miss = float(np.linalg.norm(guesses.mean(axis=0) - true))
    finding = (
        f"One batch misses the true gradient by {figure(miss, 3)} on average. The mean of all "
        f"{GUESSES} misses it by {figure(mean_miss, 3)}."
    )
    picture = Picture(
        f"A fan of arrows round the true downhill direction. {finding}",
        lambda: studies.guesses(state.batch, guesses, true),
    )
    other = 4 * state.batch if 4 * state.batch < EXAMPLES else state.batch // 4
    return Outcome(
        text=f"**{GUESSES} batches of {state.batch}, each asked for the way down from the start.** "
        f"{finding} Their errors tend to cancel, so many cheap steps still get there.",
        results=state.settings() | {"miss": miss, "mean_miss": mean_miss},
        pictures=[picture],
        try_next=Suggestion("Try another batch size.", f"/set batch:{other}"),
    )


def dropout_mathematics(state: DescentState) -> Outcome:
    rng, p = state.rng("regression"), state.dropout
    x = rng.standard_normal((40, 3)) * (1, 0.5, 1.5)
    y = x @ (1, -2, 0.5) + rng.standard_normal(len(x))
    weights = np.linalg.lstsq(x, y)[0]
    plain, extra = plain_loss(x, y, weights), penalty(x, weights, p)
    losses = sampled_losses(state.rng("masks"), x, y, weights, p, PASSES)
    sampled, formula = float(losses.mean()), plain + extra
    apart = abs(sampled / formula - 1)
    finding = (
        f"Sampling gives {figure(sampled)} and the formula {figure(formula)}: "
        f"{percent(apart)} apart."
    )
    lines = [
        f"**Dropout {p:g} on the {len(weights)} inputs of a linear regression.** I measured its "
        f"squared error {PASSES:,} times, with new masks each time, and took the mean.",
        "```",
        "penalty = p/(1−p) × Σ w² × mean(x²)",
        f"        = {figure(p / (1 - p))} × {figure(penalty(x, weights, 0.5))} = {figure(extra)}",
        "formula = plain loss + penalty",
        f"        = {figure(plain)} + {figure(extra)} = {figure(formula)}",
        "```",
        f"Σ adds over the inputs x, each with its weight w. **{finding}**",
    ]
    alt = f"The mean loss over masks, beside the plain loss of {figure(plain)}. {finding}"
    return Outcome(
        text="\n".join(lines),
        results=state.settings()
        | {"plain_loss": plain, "penalty": extra, "formula": formula, "sampled": sampled},
        pictures=[Picture(alt, lambda: studies.dropout_average(p, losses, plain, formula))],
        try_next=Suggestion("Try another rate.", f"/set dropout:{0.2 if p == 0.5 else 0.5}"),
    )


PARTS = {"3d": in_three_dimensions, "noise": batch_noise, "dropout": dropout_mathematics}


class InspectOptions(Options):
    part: Annotated[str, Choice(*PARTS)] = option("What to look at")


@command(
    "inspect",
    SHARED_SUMMARIES["inspect"],
    estimate=lambda state, options: 0.2 + state.seconds(state.steps),
)
def inspect(turn: Turn[DescentState], options: InspectOptions) -> Outcome:
    return PARTS[options.part](turn.state)
