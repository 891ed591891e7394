"""What a run says about a finished step: its explanation, or why that doesn't hold of the run."""

from typing import NamedTuple

from lessons.kit.lab import LabState
from lessons.kit.reply import Results
from lessons.kit.script.conditions import fill, names_in
from lessons.kit.script.format import Step
from lessons.kit.script.goals import ALL, DATASET
from lessons.kit.script.lesson import Lesson
from lessons.kit.script.settings import settings_of
from lessons.kit.text import listed, quoted, shorten

EXPLANATION_LIMIT = 1500  # once its placeholders are filled
SAMPLE = "sample"  # the setting that says which draw of a dataset is in use
SETTINGS = "settings"  # among a finished step's results: all of them, as they are typed
EPOCHS, LAST_EPOCH = "epochs", "last_epoch"


class Finding(NamedTuple):
    text: str
    is_usual: bool = False  # all of the step's claims hold
    went_against: bool = False  # and it has no text for a run on which they don't
    to_redo: int | None = None  # the number of the earlier step that it can't be compared with


def to_keep(lesson: Lesson, step: Step, known: Results, state: LabState) -> Results:
    """Picks the results that later steps compare with, and what makes that comparison fair."""
    wanted = {name for each in lesson.script.steps for name in each.references}
    wanted |= {name for each in lesson.script.steps for name in names_in(each.worked or "")}
    if not (kept := {name: each for name, each in known.items() if f"{step.id}.{name}" in wanted}):
        return {}
    kept |= {name: known[name] for name in (DATASET, SAMPLE, EPOCHS) if name in known}
    return kept | {SETTINGS: dict(settings_of(lesson).values(state))}


def _compared_with(lesson: Lesson, step: Step) -> dict[int, Step]:
    earlier = step.compared_with
    return {at: each for at, each in enumerate(lesson.script.steps, 1) if each.id in earlier}


def why_not_comparable(lesson: Lesson, step: Step, known: Results) -> Finding | None:
    for number, earlier in _compared_with(lesson, step).items():
        before, now = known.get(f"{earlier.id}.{DATASET}"), known.get(DATASET)
        sample = known.get(f"{earlier.id}.{SAMPLE}", known.get(SAMPLE))
        if any(name not in known for name in step.references if name.startswith(f"{earlier.id}.")):
            text = f"Its lesson comes from comparing with step {number}, which isn't done."
        elif before and now and (before != now or sample != known.get(SAMPLE)):
            text = (
                f"Its lesson comes from comparing with step {number}, which you did on "
                f"{quoted(before) if before != now else 'other examples'}. A fair comparison "
                "needs the same data in both."
            )
        else:
            continue
        return Finding(text, to_redo=number)
    return None


def finding_of(lesson: Lesson, step: Step, known: Results, state: LabState) -> Finding:
    if obstacle := why_not_comparable(lesson, step, known):
        return obstacle
    failed = [claim for claim in step.claims if not claim.is_true(known)]
    unseen = lesson.goals[step.id].unseen(known)
    if unseen or (failed and not step.otherwise):
        usual = next(iter([each for each in failed if each.missed] or failed or step.effect))
        cause = unseen[0] if unseen else "Luck or other settings can do that."
        text = f"Your run went against the usual result, which is: *{usual.says}* {cause}"
        return Finding(text, went_against=True)
    wording = step.otherwise if failed and step.otherwise else step.explain
    text = shorten(fill(wording, known), EXPLANATION_LIMIT)
    for number, earlier in _compared_with(lesson, step).items() if step.effect else ():
        if changed := _also_changed(lesson, step, earlier, known, state):
            return Finding(
                f"Also changed since step {number}: {listed(changed)}. So this run can't show "
                f"what made the difference. If this step's change did, here is why.\n{text}"
            )
    return Finding(text, is_usual=not failed)


def _also_changed(
    lesson: Lesson, step: Step, earlier: Step, known: Results, state: LabState
) -> list[str]:
    """Names the settings that differ between two steps' runs, and that neither step is about."""
    if ALL in step.about:
        return []
    settings, before = settings_of(lesson), known.get(f"{earlier.id}.{SETTINGS}")
    then, now = (settings.as_written(each.id) for each in (earlier, step))
    varied = {name for name in now if now[name] != then.get(name)}
    varied |= {*step.about, *(step.needs or {}), *step.done_when}
    changed = [
        settings.by_name[name].label.lower()
        for name, value in settings.values(state).items()
        if isinstance(before, dict) and before.get(name, value) != value and name not in varied
    ]
    epochs = {known.get(EPOCHS), known.get(f"{earlier.id}.{EPOCHS}")} - {None}
    calls = map(lesson.read, (*earlier.do, *step.do))
    as_written = {getattr(call.options, EPOCHS, None) for call in calls} - {None}
    ran_to_end = known.get(LAST_EPOCH, known.get(EPOCHS)) == known.get(EPOCHS)
    is_other_length = len(epochs) > 1 and all(epochs) and len(as_written) < 2 and ran_to_end
    return [*changed, "the number of epochs"] if is_other_length else changed
