"""The commands of the #backpropagation lab: choose a graph, step through it, and update it."""

from typing import Annotated

from lessons.backpropagation import views
from lessons.backpropagation.charts.diagram import MOST_FRAMES
from lessons.backpropagation.reading import (
    Assignments,
    Names,
    in_one_line,
    matched,
    read_names,
    read_values,
    require_known,
)
from lessons.backpropagation.state import (
    EXPRESSION,
    LEARNING_RATE,
    MINE,
    PRESETS,
    GraphState,
    Preset,
    data_among,
)
from lessons.backpropagation.views import gradients
from lessons.backpropagation.worked import Worked, updated
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import (
    SET_VALUES,
    Part,
    inspect_command,
    setting_command,
    shared_command,
)
from lessons.kit.commands.typed import tidy
from lessons.kit.commands.values import Choice, Whole
from lessons.kit.cost import Cost
from lessons.kit.lab import Outcome, Turn, command
from lessons.kit.reply import Button, Refusal
from lessons.kit.text import listed, nearest, quoted

VALUES = Assignments(1000, ("a=2 b=-3 c=1",))
SECONDS_AN_UPDATE = 0.003
SECONDS_A_FRAME = 0.06


def _overridden(values: dict[str, float], typed: str | None) -> dict[str, float]:
    changes = matched(read_values(typed), values) if typed else {}
    require_known(changes, values)
    return values | changes


class GraphOptions(Options):
    expression: Annotated[str, EXPRESSION] = option(
        f"A formula such as a*b + c, a preset ({listed(list(PRESETS), 'or')}), or {MINE}",
        label="Formula",
    )
    values: Annotated[str | None, VALUES] = option("A number for each letter: a=2 b=-3 c=1", None)


@command("graph", "Turn a formula into a graph to step through")
def graph(turn: Turn[GraphState], options: GraphOptions) -> Outcome:
    # Discord passes on the quotation marks that a typed line needs.
    source = in_one_line(options.expression.strip('"“” '), EXPRESSION.limit)
    own = turn.state.own_formula
    preset = PRESETS.get(tidy(source))
    if tidy(source) == MINE:
        if own is None:
            raise Refusal("You have no formula of your own yet. Try `/graph tanh(a*b) + a`.")
        preset = Preset("This is your own formula.", own.expression, own.values, own.fixed)
    if preset:
        worked = Worked(preset.expression, _overridden(preset.values, options.values))
    elif not options.values and (meant := nearest(source, PRESETS)) and source.isalpha():
        mend = Button.typing(f"/graph {meant}", primary=True)
        raise Refusal(f"There is no preset {quoted(source)}. Did you mean **{meant}**?", mend)
    else:
        worked = Worked(source, read_values(options.values) if options.values else {})
        # Only the values that the result uses are saved, so it must be readable with those alone.
        Worked(source, worked.variables)
    state = turn.state.changed(
        expression=worked.source,
        values=worked.variables,
        fixed=preset.fixed if preset else data_among(worked.variables),
        step=0,
        set_aside=own,
    )
    return views.graph_set(state, preset, worked)


class SetOptions(Options):
    values: Annotated[str | None, VALUES] = option(SET_VALUES, None)
    fixed: Annotated[str | None, Names(500)] = option(
        "Variables that updates leave alone, such as x y, or none", None
    )


@shared_command("set")
def set_numbers(turn: Turn[GraphState], options: SetOptions) -> Outcome:
    state = turn.state
    if not options.values and not options.fixed:
        raise Refusal("Say what to set, as in `/set values:a=3` or `/set fixed:a`.")
    if options.values:
        worked = Worked(state.expression, _overridden(state.values, options.values))
        state = state.changed(values=worked.variables, step=0)
    if options.fixed:
        state = state.changed(fixed=read_names(options.fixed, state.values))
    return views.numbers_set(state, values=bool(options.values), fixed=bool(options.fixed))


@setting_command("lr", LEARNING_RATE)
def set_learning_rate(turn: Turn[GraphState], rate: float) -> Outcome:
    return views.rate_set(turn.state.changed(lr=rate))


class StepOptions(Options):
    count: Annotated[int, Whole(1, 1000)] = option("How many steps")
    phase: Annotated[str | None, Choice("forward", "backward", "update")] = option(
        "Stay in one pass of a graph, or update its variables", None
    )


def _step_cost(state: GraphState, options: StepOptions) -> Cost:
    updates = options.count if options.phase == "update" else 0
    return Cost(0.1 + SECONDS_AN_UPDATE * updates)


@shared_command("step", estimate=_step_cost)
def step(turn: Turn[GraphState], options: StepOptions) -> Outcome:
    if options.phase == "update":
        return _update(turn, options.count)
    worked, start = turn.state.work(), turn.state.step
    middle, end = len(worked.forward_order), worked.last_step
    if options.phase:
        first, end = (0, middle) if options.phase == "forward" else (middle, end)
        start = start if first <= start < end else first
    state = turn.state.changed(step=min(start + options.count, end))
    return views.stepped(state, state.step - start)


def _update(turn: Turn[GraphState], count: int) -> Outcome:
    state, history, obstacle = turn.state, [turn.state.work()], ""
    names = [name for name in history[0].variables if name not in state.fixed]
    if not names:
        raise Refusal("There is no variable to update. `/set fixed:none` frees any fixed ones.")
    for done in range(count):
        turn.report(done / count)
        try:
            history.append(updated(history[-1], names, state.lr))
        except Refusal as refusal:
            obstacle = f"Update {done + 1} leads to values that don't work. {refusal.text}"
            break
    if len(history) == 1:
        mend = gradients.what_helps(state, history[0], names).button
        raise Refusal(f"{obstacle}\nNothing changed.", mend)
    state = state.changed(values=history[-1].variables, step=history[-1].last_step)
    return gradients.updates_made(state, history, names, obstacle)


def _film_cost(state: GraphState, options: Options) -> Cost:
    return Cost(SECONDS_A_FRAME * min(state.work().last_step + 1, MOST_FRAMES))


@shared_command("animate", estimate=_film_cost)
def animate(turn: Turn[GraphState], options: Options) -> Outcome:
    return views.film(turn.state)


inspect = inspect_command({"check": Part(gradients.check)})

COMMANDS = (graph, step, inspect, set_learning_rate, set_numbers, animate)
