"""The button "Set it up": gives an experiment what a step needs, and keeps the learner's work."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from lessons.kit.commands.shared import KEEPING, SETUP, SetupOptions
from lessons.kit.commands.typed import as_typed
from lessons.kit.cost import expect
from lessons.kit.lab import LabState, Outcome, Turn, quick
from lessons.kit.reply import Button, Refusal
from lessons.kit.script.format import Step
from lessons.kit.script.goals import Goal, written
from lessons.kit.script.lesson import Lesson
from lessons.kit.script.settings import settings_of
from lessons.kit.text import listed, plain, quoted

RUN_EPOCHS, LONG_ENOUGH = "run_epochs", 10**6  # the fact that says how long their present run is


def setup_line(step: Step, keeping: str = KEEPING[0]) -> str:
    return f"/{SETUP} {step.id} {keeping}"


def skip_line(step: Step) -> str:
    return f"/after-step {step.id}"


def set_up(lesson: Lesson, turn: Turn[Any], options: SetupOptions) -> Outcome:
    if options.step_id not in lesson.goals:
        raise Refusal("This lesson no longer has that step.", Button.typing("/start"))
    step = lesson.goals[options.step_id].step
    state, lines = _prepared(lesson, turn, step, options.keeping)
    lead = set_up_text(lesson, step, [turn.state, state], lines)
    shown = lesson.lab.show(replace(turn, state=state))
    results = {**shown.results, "set_up_with": lines}
    return replace(shown, state=state, text=f"{lead}\n{shown.text}", results=results)


def set_up_text(
    lesson: Lesson, step: Step, states: Sequence[LabState], lines: Sequence[object]
) -> str:
    """Says what a set-up changed in the second state, with the values that the last one has."""
    before, after = states[0], states[-1]
    touched = {each.partition(" →")[0] for each in _changes(lesson, before, states[1])}
    lead = f"**Step {lesson.script.steps.index(step) + 1} is set up.**"
    if changes := [e for e in _changes(lesson, before, after) if e.partition(" →")[0] in touched]:
        lead += f" Changed: {' · '.join(changes)}."
    if lines:
        lead += f" I ran {listed([quoted(line, 300) for line in lines], 'then')}."
    lead += " Nothing had to change." if after == before else " `/undo` takes this back."
    if before.way_to_own and not after.way_to_own:
        lead += f" Your own work is kept: {quoted(before.way_to_own)} returns to it."
    return lead


def _changes(lesson: Lesson, before: LabState, after: LabState) -> list[str]:
    """Lists the settings that differ, and the other facts that the script has a name for."""
    settings, old, new = settings_of(lesson), before.facts(), after.facts()
    in_view = settings.values(before).keys() & settings.values(after).keys()
    aside = [
        f"{each.label} {as_typed(getattr(before, name))} → {as_typed(getattr(after, name))}"
        for name, each in settings.by_name.items()
        if name not in in_view and getattr(before, name, None) != getattr(after, name, None)
    ]
    changes = [plain(each, 80) for each in (*settings.changes(before, after), *aside)] + [
        f"{label} {written(old[name])} → {written(new[name])}"
        for name, label in lesson.script.names.items()
        if name not in settings.by_name and old.get(name) != new.get(name)
    ]
    return list(dict.fromkeys(changes))


def _prepared(
    lesson: Lesson, turn: Turn[Any], step: Step, keeping: str
) -> tuple[LabState, list[str]]:
    """Gives the state that is set up, and the lines that had to be run for it."""
    goal, own = lesson.goals[step.id], turn.state
    facts = own.facts()
    if keeping == "fitting" and not goal.to_set_up(facts):
        return own, []
    replayed, training = _replay(lesson, turn, step)
    if keeping == "fitting" and not goal.to_set_up(facts | {RUN_EPOCHS: LONG_ENOUGH}):
        with suppress(Refusal):  # only a run is missing, so their own settings may do
            return _having_run(lesson, turn, step, own, step.setup or training)
    state = own.reset(replayed)
    if keeping != "nothing":
        state = state.changed(seed=own.seed)
    if keeping == "fitting":
        fitting = {
            name: getattr(own, name)
            for name, need in (goal.needs | goal.usual).items()
            if name in lesson.settings and need.holds(facts[name], facts)
        }
        settings = settings_of(lesson)
        # What means nothing in this step, such as another view's numbers, isn't in its way.
        aside = (
            settings.by_name.keys() - settings.values(state) - goal.needs.keys() - goal.usual.keys()
        )
        fitting |= {name: getattr(own, name) for name in aside if name in lesson.settings}
        with suppress(ValidationError):
            state = state.changed(**fitting)
        for name in lesson.settings:
            state = _with_own(goal, state, own, name)
    is_ready = keeping == "fitting" and not goal.to_set_up(state.facts())
    return _having_run(lesson, turn, step, state, [] if is_ready else step.setup or training)


def _with_own(goal: Goal, state: LabState, own: LabState, name: str) -> LabState:
    """Keeps a setting that the step judges by other facts, as layers by their depth, if it fits."""
    named = goal.needs | goal.usual
    if name in named or getattr(own, name) == getattr(state, name):
        return state
    with suppress(ValidationError):
        kept = state.changed(**{name: getattr(own, name)})
        old, new = state.facts(), kept.facts()
        moved = [each for each in named if old[each] != new[each]]
        if moved and all(named[each].holds(new[each], new) for each in moved):
            return kept
    return state


def _having_run(
    lesson: Lesson, turn: Turn[Any], step: Step, state: LabState, lines: list[str]
) -> tuple[LabState, list[str]]:
    """Runs the lines from that state. Refuses unless the step is then set up."""
    goal, skip = lesson.goals[step.id], Button(label="Skip", line=skip_line(step), primary=True)
    try:
        for line in lines:
            state = _after(lesson, replace(turn, state=state), line)
    except Refusal as refusal:
        raise Refusal(f"I can't set this step up. {refusal.text}", skip) from None
    # A lock may keep the usual settings away, and those refuse nobody.
    if unmet := (goal.unmet_needs if lesson.held else goal.to_set_up)(state.facts()):
        text = f"I can't set this step up. {unmet[0]}"
        if locked := listed([f"`{name}`" for name in lesson.script.locked]):
            text += f" Your teacher has locked {locked} here."
        raise Refusal(text, skip)
    return state, lines


def _replay(lesson: Lesson, turn: Turn[Any], step: Step) -> tuple[LabState, list[str]]:
    """Replays the earlier steps' quick commands from the first settings.

    Also returns the /train that they end with, where this step doesn't train for itself.
    """
    state, training = lesson.fresh, []
    steps = lesson.script.steps
    for line in (line for each in steps[: steps.index(step)] for line in each.do):
        declared, options = lesson.read(line)
        if declared.name == "train":
            training = [line]
            continue
        with suppress(Refusal):  # it may need a run, or be locked
            if declared.estimate(state, options).seconds <= quick(state, options).seconds:
                before, state = state, _after(lesson, replace(turn, state=state), line)
                training = training if state == before else []
    trains = any(lesson.read(line).command.name == "train" for line in step.do)
    return state, [] if trains else training


def _after(lesson: Lesson, turn: Turn[Any], line: str) -> LabState:
    declared, options = lesson.read(line)
    if declared.download and not declared.download.is_ready(turn.host):
        raise Refusal(f"It needs {declared.download.title}, which {quoted(line)} fetches.")
    # The estimate also refuses what can't be run.
    expect(declared.estimate(turn.state, options) + lesson.lab.overhead(turn.state))
    state: LabState = declared.run(turn, options).state or turn.state
    lesson.check_change(turn.state, state)
    return state
