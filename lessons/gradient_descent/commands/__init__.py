"""The commands of the #gradient-descent lab.

Each change of a setting goes back to the start, so that walks can be compared.
"""

from dataclasses import replace
from typing import Annotated

from engine.gradients.descent import Descent
from lessons.gradient_descent import views
from lessons.gradient_descent.state import (
    BATCH,
    DECAY,
    LEARNING_RATE,
    MAX_STEPS,
    MOMENTUM,
    NAMES,
    OPTIMIZER,
    SURFACE,
    DescentState,
)
from lessons.gradient_descent.terrains import EXAMPLES
from lessons.gradient_descent.views import studies
from lessons.gradient_descent.views.advice import TRIAL_STEPS
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import (
    SET_VALUES,
    Part,
    SetByName,
    SetValues,
    check_unlocked,
    inspect_command,
    setting_command,
    shared_command,
)
from lessons.kit.commands.values import Number, Rate, Whole, YesNo
from lessons.kit.cost import Cost
from lessons.kit.lab import Outcome, Turn, command
from lessons.kit.reply import Button, Refusal
from lessons.kit.text import listed

TRIAL_RATES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)
GIF_SECONDS = 1.5


class SurfaceOptions(Options):
    name: Annotated[str, SURFACE] = option("Which landscape")


@command("surface", "Choose the landscape of losses to walk down")
def set_surface(turn: Turn[DescentState], options: SurfaceOptions) -> Outcome:
    state = turn.state.changed(
        steps=0, surface=options.name, start_x=None, start_y=None, valley=None
    )
    return views.surface_set(state)


@setting_command("lr", LEARNING_RATE)
def set_learning_rate(turn: Turn[DescentState], rate: float) -> Outcome:
    return views.rate_set(turn.state.changed(steps=0, lr=rate))


@setting_command("optimizer", OPTIMIZER)
def set_optimizer(turn: Turn[DescentState], name: str) -> Outcome:
    return views.optimizer_set(turn.state.changed(steps=0, optimizer=name))


class SetOptions(SetByName):
    start_x: Annotated[float | None, Number(-100, 100)] = option(
        "Where the walk starts, across", None
    )
    start_y: Annotated[float | None, Number(-100, 100)] = option(
        "Where the walk starts, upwards", None
    )
    momentum: Annotated[float | None, MOMENTUM] = option(
        "The share of its speed that momentum keeps", None
    )
    batch: Annotated[int | None, BATCH] = option(
        f"Examples for each step, on the line and network surfaces. {EXAMPLES} is all", None
    )
    dropout: Annotated[float | None, Rate()] = option("The rate for /inspect dropout", None)
    decay: Annotated[float | None, DECAY] = option(
        "How fast the learning rate shrinks. 0 keeps it constant", None
    )
    values: SetValues = option(SET_VALUES, None)


@shared_command("set")
def set_numbers(turn: Turn[DescentState], options: SetOptions) -> Outcome:
    state, settings = turn.state, options.given()
    if not settings:
        names = listed([f"`{name}`" for name in SetOptions.model_fields if name != "values"], "or")
        raise Refusal(f"Name a number, as in `/set start_x:1 start_y:-1`. You can set {names}.")
    for name, (low, high) in (("start_x", state.terrain.x), ("start_y", state.terrain.y)):
        if name in settings and not low <= settings[name] <= high:
            raise Refusal(f"That is off the map. Here `{name}` runs from {low:g} to {high:g}.")
    if options.batch not in (None, EXAMPLES) and not state.terrain.surface.examples:
        raise studies.no_examples(state)
    return views.numbers_set(state.changed(steps=0, **settings), settings)


class StepOptions(Options):
    count: Annotated[int, Whole(1, MAX_STEPS)] = option("How many steps")


def _step_cost(state: DescentState, options: StepOptions) -> Cost:
    return Cost(0.1 + state.seconds(min(state.steps + options.count, MAX_STEPS) + TRIAL_STEPS))


@shared_command("step", estimate=_step_cost)
def step(turn: Turn[DescentState], options: StepOptions) -> Outcome:
    if (steps := turn.state.steps + options.count) > MAX_STEPS:
        raise Refusal(
            f"A walk can have {MAX_STEPS:,} steps, and yours has {turn.state.steps:,}. "
            "Setting `/lr` starts a new one."
        )
    state = turn.state.changed(steps=steps)
    return replace(
        views.view(state), state=state, buttons=[Button(label="Animate", line="/animate")]
    )


@shared_command(
    "animate", estimate=lambda state, options: Cost(GIF_SECONDS + state.seconds(state.steps))
)
def animate(turn: Turn[DescentState], options: Options) -> Outcome:
    return studies.film(turn.state)


class RaceOptions(Options):
    count: Annotated[int, Whole(1, 1000)] = option("How many steps each one gets", 100)
    gif: Annotated[bool, YesNo()] = option("Watch it as a GIF", False)
    tuned: Annotated[bool, YesNo()] = option("Give each the learning rate that suits it", False)


def _race_cost(state: DescentState, options: RaceOptions) -> Cost:
    walks = len(NAMES) * (len(TRIAL_RATES) if options.tuned else 1)
    return Cost(walks * state.seconds(options.count) + (GIF_SECONDS if options.gif else 0.1))


@command("race", "Race five optimizers down the same surface", estimate=_race_cost)
def race(turn: Turn[DescentState], options: RaceOptions) -> Outcome:
    check_unlocked(turn, "optimizer")
    if options.tuned:
        check_unlocked(turn, "lr")

    def rank(run: Descent) -> tuple[bool, float]:
        return run.diverged, run.losses[-1]

    state, runs = turn.state, {}
    rates = TRIAL_RATES if options.tuned else [state.lr]
    for done, name in enumerate(NAMES):
        turn.report(done / len(NAMES))
        entries = (state.changed(optimizer=name, lr=rate, steps=options.count) for rate in rates)
        runs[name] = min((entry.descend() for entry in entries), key=rank)
    order = sorted(runs, key=lambda name: rank(runs[name]))
    return studies.race(state, runs, order, options.count, rates_tried=len(rates), gif=options.gif)


def _inspecting_cost(state: DescentState, options: Options) -> Cost:
    return Cost(0.2 + state.seconds(state.steps))


PARTS = {
    "slope": Part(studies.slope_by_nudging),
    "3d": Part(studies.in_three_dimensions, _inspecting_cost),
    "noise": Part(studies.batch_noise, _inspecting_cost),
    "dropout": Part(studies.dropout_mathematics, _inspecting_cost),
}
inspect = inspect_command(PARTS)

COMMANDS = (
    set_surface,
    step,
    set_learning_rate,
    set_optimizer,
    set_numbers,
    race,
    animate,
    inspect,
)
