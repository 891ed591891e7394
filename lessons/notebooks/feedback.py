"""Words a verdict: the checks, each mistake with its hint, and what that does to a run."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from lessons.kit.explained import Figure
from lessons.kit.reply import Attachment, Reply
from lessons.kit.text import code_block, figure, shorten
from lessons.notebooks import charts
from lessons.notebooks.judging import Unexplained, Verdict
from lessons.notebooks.notebook import Faults
from lessons.notebooks.reading import Work

MOST_DRAWN = 3
ALIKE = 0.1  # runs that end within this share of each other
EXAMPLE_LIMIT = 1100


class Run(NamedTuple):
    curve: Array  # up to where it broke down
    is_whole: bool
    has_crashed: bool = False


def _run(work: Work, faults: Faults) -> Run:
    """Trains as the notebook does, with our own code in place of the learner's."""
    notebook = work.notebook
    try:
        with np.errstate(all="ignore"):
            curve = np.array(notebook.train(*notebook.solution(faults), seed=work.seed))
    except ValueError:
        return Run(np.zeros(0), False, True)
    is_sound = np.logical_and.accumulate(np.isfinite(curve))
    return Run(curve[is_sound], bool(is_sound.all()))


def _effect(measure: str, right: Run, wrong: Run) -> str:
    if wrong.has_crashed:
        return "In my run, it stops training with an error, as the shapes don't fit."
    if not wrong.is_whole:
        return f"In my run, the {measure} is no longer a number in round {len(wrong.curve) + 1}."
    good, bad = right.curve[-1], wrong.curve[-1]
    ends = f"In my run, the {measure} ends at {figure(bad, 3)}, against {figure(good, 3)}."
    if abs(bad - good) <= ALIKE * good:
        return f"{ends} So this run's end wouldn't give it away."
    return ends if bad > good else f"{ends} Wrong code can do well in one run."


def _unexplained(work: Work, found: Unexplained, faults: Faults) -> str:
    if found.example is None:
        return f"**`{found.function}` isn't written yet,** or calls a function that isn't."
    title = work.notebook.text.checks[found.check]
    lead = f"**`{found.function}` fails the check “{title}”, and I can't name the mistake.**"
    parts = (each for each in work.notebook.parts if each.function == found.function)
    if any({*faults} & {*each.faults} for each in parts):
        lead += " It may follow from one above."
    example = code_block(shorten(found.example, EXAMPLE_LIMIT))
    return f"{lead} Here is an input that shows it:\n{example}"


def feedback(work: Work, verdict: Verdict) -> Reply:
    notebook, text, passed = work.notebook, work.notebook.text, len(verdict.passed)
    score = f"{passed} of {notebook.total}"
    mark = "✅ " if passed == notebook.total else ""
    lead = f"{mark}**{text.title}: {score} checks pass.**"
    faults = list(verdict.mistakes.values())
    right = _run(work, ()) if faults else None
    runs = [_run(work, [each]) for each in faults[:MOST_DRAWN]]
    parts = []
    figures = [Figure("Checks passed", score, "Each compares your records with right code's.")]
    for number, fault in enumerate(faults, 1):
        mistake = notebook.mistake(fault)
        lead += f"\n**Mistake {number}:** {mistake.name}."
        parts.append(f"💡 **Hint {number}.** {mistake.hint}")
        if right and number <= len(runs):
            parts[-1] += f"\n{_effect(text.measure, right, runs[number - 1])}"
    parts += [_unexplained(work, each, faults) for each in verdict.unexplained]
    parts += [f"{e.name}. {e.hint}" for e in map(notebook.mistake, verdict.conventions)]
    checks = (
        f"{'✅' if e in verdict.passed else '❌'} {title}" for e, title in text.checks.items()
    )
    parts.append("\n".join(checks))
    files = []
    if right:
        parts.append(
            "-# A mistake is named where code that has it returns the numbers that yours did. The "
            "chart is of my code, with each mistake alone."
        )
        drawing = charts.runs(text.measure, right.curve, [each.curve for each in runs])
        alt = " ".join(
            f"Mistake {number}: {_effect(text.measure, right, each)}"
            for number, each in enumerate(runs, 1)
        )
        files.append(Attachment(name="mistakes.png", data=drawing.data, alt=alt, key=drawing.key))
    return Reply(
        text="\n\n".join([lead, *parts]),
        results={
            "name": notebook.name,
            "passed": passed,
            "total": notebook.total,
            "mistakes": list(verdict.mistakes),
            "conventions": list(verdict.conventions),
            "failed": [each for each in text.checks if each not in verdict.passed],
        },
        figures=tuple(figures),
        files=tuple(files),
    )
