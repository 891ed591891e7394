"""The replies of /animate, /race and /inspect. None changes the walk."""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np

from engine.gradients.descent import Descent, mini_batches
from engine.parts.dropout import penalty, plain_loss, sampled_losses
from lessons.gradient_descent.charts import maps, noise
from lessons.gradient_descent.state import NAMES, DescentState
from lessons.gradient_descent.terrains import EXAMPLES
from lessons.gradient_descent.views import alt_text, figures, headline, results_of_walk, title_of
from lessons.gradient_descent.views.diagnosis import diagnose
from lessons.kit.commands.line import write_line
from lessons.kit.explained import Figure
from lessons.kit.lab import Outcome, Picture, Suggestion, Turn
from lessons.kit.reply import Button, Refusal
from lessons.kit.text import counted, equals, figure, percent

PREVIEW_STEPS = 50
GUESSES = 30
PASSES = 2000
NUDGES = (1, 0.1, 0.01)
ONE_MISS = f"The distance from a batch's arrow tip to that of all examples, as a mean of {GUESSES}."
MEAN_MISS = f"The distance from the mean of the {GUESSES} arrow tips to the tip for all examples."


def film(now: DescentState) -> Outcome:
    state = now.changed(steps=now.steps or PREVIEW_STEPS)
    run = state.descend()
    meaning, suggestion = diagnose(state, run)
    lead = "Your walk so far." if now.steps else "A preview: you are still at the start."
    alt, title = f"An animation. {alt_text(state, run)}", title_of(state)
    return Outcome(
        text=f"{lead} **{headline(run)}** {meaning}",
        results=results_of_walk(state, run),
        figures=figures.losses(state, run),
        pictures=[Picture(alt, lambda: maps.walk_film(title, state.terrain, run), "walk.gif")],
        try_next=suggestion,
    )


def race(
    state: DescentState,
    runs: Mapping[str, Descent],
    ranking: Sequence[str],
    steps: int,
    *,
    rates_tried: int,
    gif: bool,
) -> Outcome:
    tuned = rates_tried > 1
    losses = {name: _end_of_race(NAMES[name], runs[name]) for name in ranking}
    lines = [
        f"{place}. {NAMES[name]}: {losses[name].shown}"
        + (f" (rate {runs[name].optimizer.first_rate:g})" if tuned else "")
        for place, name in enumerate(ranking, 1)
    ]
    rates_used = f"the best of {rates_tried} rates each" if tuned else f"rate {state.lr:g}"
    if state.decay:
        rates_used += f" and decay {state.decay:g}"
    title = f"{state.terrain.title}: {rates_used}"
    lead = f"The loss after {counted(steps, 'step')} from one start, with {rates_used}"
    alt = f"Five paths on a contour map. {lead}: {'; '.join(lines)}."
    named = {NAMES[name]: run for name, run in runs.items()}
    picture = Picture(alt, lambda: maps.race(title, state.terrain, named).png())
    if gif:
        picture = Picture(alt, lambda: maps.race_film(title, state.terrain, named), "race.gif")
    ends = [run.losses[-1] for run in runs.values()]
    onward = (
        f"Walk with the winner, and give it its rate, {runs[ranking[0]].optimizer.first_rate:g}."
    )
    fairer = write_line("race", steps, tuned="yes")
    watch = write_line("race", steps, gif="yes", tuned="yes" if tuned else "no")
    return Outcome(
        text="\n".join([f"**{lead}:**", *lines, "The order depends on the surface and the rate."]),
        results=state.settings()
        | {"steps": steps, "tuned": tuned, "winner": ranking[0], "ranking": ranking}
        | {"winner_name": NAMES[ranking[0]], "best_loss": min(ends), "worst_loss": max(ends)}
        | {f"{name}_loss": run.losses[-1] for name, run in runs.items()}
        | {f"{name}_lr": run.optimizer.first_rate for name, run in runs.items()}
        | {f"{name}_diverged": run.diverged for name, run in runs.items()},
        figures=list(losses.values()),
        pictures=[picture],
        buttons=[] if gif else [Button(label="Watch the race", line=watch)],
        try_next=Suggestion(onward, f"/optimizer {ranking[0]}")
        if tuned
        else Suggestion("One rate may not suit them all. Give each its best.", fairer),
    )


def _end_of_race(name: str, run: Descent) -> Figure:
    rate, label = f"{run.optimizer.first_rate:g}", f"Loss with {name}"
    if run.optimizer.schedule:
        if run.diverged:
            how = f"From {rate}, the rate shrinks too slowly to keep the weights within a million."
            return Figure(label, "diverges", how)
        rate += ", shrinking from there"
    if run.diverged:
        return Figure(label, "diverges", f"At the rate {rate}, its loss grows without bound.")
    how = f"The loss where it stood after {counted(run.steps, 'step')} at the rate {rate}."
    return Figure(label, figure(run.losses[-1], 3), f"{how} Lower is better.")


def no_examples(state: DescentState) -> Refusal:
    return Refusal(
        f"The `{state.surface}` surface is a formula, with no examples to make a batch of. "
        "`line` and `network` have some.",
        Button.typing("/surface line", primary=True),
    )


def slope_by_nudging(turn: Turn[DescentState]) -> Outcome:
    state = turn.state
    surface, start = state.terrain.surface, np.array(state.start)
    loss, slopes = surface.loss(*start[:, None])[0], surface.gradient(*start)
    moves = [surface.loss(*(start + np.outer(NUDGES, way)).T) - loss for way in np.eye(2)]
    rows = [
        f"{nudge:<6g}{figure(move):>10}{figure(move / nudge):>10}"
        for nudge, move in zip(NUDGES, moves[0], strict=True)
    ]
    for_x, for_y = map(figure, slopes)
    finding = f"Ever smaller nudges close in on the slope: {for_x} for x, and {for_y} for y."
    lead = f"At the start, x is {figure(start[0])} and the loss is {figure(loss)}. I nudged x up:"
    tiny = NUDGES[-1]
    found = [
        Figure(
            f"Gradient of {name}",
            figure(slope),
            f"A nudge of {tiny} to {name} moved the loss by {figure(move)}. Divide the two: "
            f"{figure(move)} ÷ {tiny} {equals(move / tiny, move)}. Ever smaller nudges close in on "
            f"{figure(slope)}.",
        )
        for name, slope, (*_, move) in zip("xy", slopes, moves, strict=True)
    ]
    alt = f"The loss as x alone changes, and as y alone does. {finding}"
    return Outcome(
        text="\n".join([lead, "```", "nudge loss moves   ÷ nudge", *rows, "```", f"**{finding}**"]),
        results=state.settings()
        | {"slope_x": slopes[0], "slope_y": slopes[1]}
        | {"loss_move": moves[0][-1], "nudged_slope": moves[0][-1] / tiny},
        figures=[*found, figures.loss_at(state, start, loss)],
        pictures=[Picture(alt, lambda: maps.slopes(state.terrain, state.start, NUDGES[0]))],
        try_next=Suggestion("Step against the slope.", "/step 1"),
    )


def in_three_dimensions(turn: Turn[DescentState]) -> Outcome:
    state = turn.state
    run = state.descend()
    alt = f"The surface in 3D. {alt_text(state, run)}"
    return Outcome(
        text="**The loss as a landscape.** Each spot on the floor is one choice of x and y, and "
        f"the height above it is the loss, now {figure(run.losses[-1])}. Descent feels only the "
        "slope under its feet.",
        results=results_of_walk(state, run),
        figures=figures.losses(state, run)[:1],
        pictures=[Picture(alt, lambda: maps.relief(title_of(state), state.terrain, run))],
        try_next=Suggestion("Watch the walk.", "/animate"),
    )


def batch_noise(turn: Turn[DescentState]) -> Outcome:
    state = turn.state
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
    alt = f"A fan of arrows round the true downhill direction. {finding}"
    other = 4 * state.batch if 4 * state.batch < EXAMPLES else state.batch // 4
    return Outcome(
        text=f"**{GUESSES} batches of {state.batch}, each asked for the way down from the start.** "
        f"{finding} Their errors tend to cancel, so many cheap steps still get there.",
        results=state.settings() | {"miss": miss, "mean_miss": mean_miss},
        figures=[
            Figure("Miss of one batch", figure(miss, 3), ONE_MISS),
            Figure("Miss of the batches' mean", figure(mean_miss, 3), MEAN_MISS),
        ],
        pictures=[Picture(alt, lambda: noise.guesses(state.batch, guesses, true))],
        try_next=Suggestion("Try another batch size.", f"/set batch:{other}"),
    )


def dropout_mathematics(turn: Turn[DescentState]) -> Outcome:
    state = turn.state
    rng, p = state.rng("regression"), state.dropout
    x = rng.standard_normal((40, 3)) * (1, 0.5, 1.5)
    y = x @ (1, -2, 0.5) + rng.standard_normal(len(x))
    weights = np.linalg.lstsq(x, y)[0]
    plain, extra = plain_loss(x, y, weights), penalty(x, weights, p)
    losses = sampled_losses(state.rng("masks"), x, y, weights, p, PASSES)
    sampled, formula = float(losses.mean()), plain + extra
    odds, weighted = p / (1 - p), penalty(x, weights, 0.5)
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
        f"        = {figure(odds)} × {figure(weighted)} {equals(extra, odds, weighted)}",
        "formula = plain loss + penalty",
        f"        = {figure(plain)} + {figure(extra)} {equals(formula, plain, extra)}",
        "```",
        f"p is the dropout rate. Σ adds over the inputs x, each with its weight w. **{finding}**",
    ]
    penalty_how = (
        "What dropout adds to the loss on average. Each weight's square, times the mean square of "
        f"its input, adds up to {figure(weighted)}. That is multiplied by {p:g} ÷ (1 − {p:g})."
    )
    alt = f"The mean loss over masks, beside the plain loss of {figure(plain)}. {finding}"
    return Outcome(
        text="\n".join(lines),
        results=state.settings()
        | {"plain_loss": plain, "penalty": extra, "formula": formula, "sampled": sampled},
        figures=[
            Figure("Penalty", figure(extra), penalty_how),
            Figure("Sampled loss", figure(sampled), f"The mean loss of {PASSES:,} passes."),
            Figure("Plain loss", figure(plain), "The squared error with no dropout."),
            Figure("Formula", figure(formula), "The plain loss plus the penalty."),
        ],
        pictures=[Picture(alt, lambda: noise.dropout_average(p, losses, plain, formula))],
        try_next=Suggestion("Try another rate.", f"/set dropout:{0.2 if p == 0.5 else 0.5}"),
    )
