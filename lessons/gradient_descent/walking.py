"""The commands that move: /step, /animate and /race."""

from dataclasses import replace
from typing import Annotated

from engine.gradients.descent import Descent
from lessons.gradient_descent import captions
from lessons.gradient_descent.charts import layouts
from lessons.gradient_descent.state import MAX_STEPS, NAMES, DescentState
from lessons.gradient_descent.views import alt_text, results_of_walk, title_of, view
from lessons.kit.command_line import write_line
from lessons.kit.common_commands import SHARED_SUMMARIES
from lessons.kit.declaration import Options, option
from lessons.kit.lab import Outcome, Picture, Suggestion, Turn, command
from lessons.kit.reply import Button, Refusal
from lessons.kit.sums import figure
from lessons.kit.text import counted
from lessons.kit.values import Whole, YesNo

TRIAL_RATES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)
GIF_SECONDS = 1.5
PREVIEW_STEPS = 50


class StepOptions(Options):
    count: Annotated[int, Whole(1, MAX_STEPS)] = option("How many steps")


@command(
    "step",
    SHARED_SUMMARIES["step"],
    estimate=lambda state, options: (
        0.1 + state.seconds(min(state.steps + options.count, MAX_STEPS))
    ),
)
def step(turn: Turn[DescentState], options: StepOptions) -> Outcome:
    if (steps := turn.state.steps + options.count) > MAX_STEPS:
        raise Refusal(
            f"A walk can have {MAX_STEPS:,} steps, and yours has {turn.state.steps:,}. "
            "Setting `/lr` starts a new one."
        )
    state = turn.state.changed(steps=steps)
    return replace(view(state), state=state, buttons=[Button(label="Animate", line="/animate")])


@command(
    "animate",
    SHARED_SUMMARIES["animate"],
    estimate=lambda state, options: GIF_SECONDS + state.seconds(state.steps),
)
def animate(turn: Turn[DescentState], options: Options) -> Outcome:
    state = turn.state.changed(steps=turn.state.steps or PREVIEW_STEPS)
    run = state.descend()
    meaning, suggestion = captions.diagnose(state, run)
    lead = "Your walk so far." if turn.state.steps else "A preview: you are still at the start."
    picture = Picture(
        f"An animation. {alt_text(state, run)}",
        lambda: layouts.walk_film(title_of(state), state.terrain, run),
        "walk.gif",
    )
    return Outcome(
        text=f"{lead} **{captions.headline(run)}** {meaning}",
        results=results_of_walk(state, run),
        pictures=[picture],
        try_next=suggestion,
    )


class RaceOptions(Options):
    count: Annotated[int, Whole(1, 1000)] = option("How many steps each one gets", 100)
    gif: Annotated[bool, YesNo()] = option("Watch it as a GIF", False)
    tuned: Annotated[bool, YesNo()] = option("Give each the learning rate that suits it", False)


def _race_seconds(state: DescentState, options: RaceOptions) -> float:
    walks = len(NAMES) * (len(TRIAL_RATES) if options.tuned else 1)
    return walks * state.seconds(options.count) + (GIF_SECONDS if options.gif else 0.1)


def _standing(run: Descent) -> tuple[bool, float]:
    return run.diverged, run.losses[-1]


@command("race", "Race five optimizers down the same surface", estimate=_race_seconds)
def race(turn: Turn[DescentState], options: RaceOptions) -> Outcome:
    state, runs = turn.state, {}
    for done, name in enumerate(NAMES):
        turn.report(done / len(NAMES))
        rates = TRIAL_RATES if options.tuned else [state.lr]
        entries = (state.changed(optimizer=name, lr=rate, steps=options.count) for rate in rates)
        runs[name] = min((entry.descend() for entry in entries), key=_standing)
    ranking = sorted(runs, key=lambda name: _standing(runs[name]))
    lines = [
        f"{place}. {NAMES[name]}: "
        + ("diverges" if runs[name].diverged else figure(runs[name].losses[-1], 3))
        + (f" (rate {runs[name].optimizer.rate:g})" if options.tuned else "")
        for place, name in enumerate(ranking, 1)
    ]
    rates_used = (
        f"the best of {len(TRIAL_RATES)} rates each" if options.tuned else f"rate {state.lr:g}"
    )
    title = f"{state.terrain.title}: {rates_used}"
    lead = f"The loss after {counted(options.count, 'step')} from one start, with {rates_used}"
    alt = f"Five paths on a contour map. {lead}: {'; '.join(lines)}."
    named = {NAMES[name]: run for name, run in runs.items()}
    picture = Picture(alt, lambda: layouts.race(title, state.terrain, named).png())
    if options.gif:
        picture = Picture(alt, lambda: layouts.race_film(title, state.terrain, named), "race.gif")
    fairer = write_line("race", options.count, tuned="yes")
    film = write_line("race", options.count, gif="yes", tuned="yes" if options.tuned else "no")
    return Outcome(
        text="\n".join([f"**{lead}:**", *lines, "The order depends on the surface and the rate."]),
        results=state.settings()
        | {"steps": options.count, "winner": ranking[0], "ranking": ranking}
        | {f"{name}_loss": run.losses[-1] for name, run in runs.items()}
        | {f"{name}_lr": run.optimizer.rate for name, run in runs.items()}
        | {f"{name}_diverged": run.diverged for name, run in runs.items()},
        pictures=[picture],
        buttons=[] if options.gif else [Button(label="Watch the race", line=film)],
        try_next=Suggestion("Walk with the winner.", f"/optimizer {ranking[0]}")
        if options.tuned
        else Suggestion("One rate doesn't suit them all. Give each its best.", fairer),
    )
