"""What a teacher reads of code homework: the class's mistakes, and each learner's functions."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bot.classes.homework.grades import Work
from bot.classes.wording import moment
from bot.storage.coursework import HandIn, Source
from lessons.kit.reply import Attachment
from lessons.kit.text import code_block
from lessons.notebooks.topics import NOTEBOOKS

MOST_LISTED = 5
SHOWN_CHARACTERS = 2000  # of one learner's code. The attached file has it all


def _name(notebook: str, mistake: str) -> str:
    known = NOTEBOOKS[notebook].text.mistakes
    return known[mistake].name if mistake in known else mistake


def _latest(work: Work) -> Iterator[HandIn]:
    for name in work.homework.items.split():
        if theirs := [each for each in work.hand_ins if each.notebook == name]:
            yield max(theirs, key=lambda each: each.last_at)


def commonest_mistakes(works: Sequence[Work]) -> tuple[str, dict[str, int]]:
    """Counts the learners who made each, and those whose latest hand-in still has it."""
    ever, still = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for work in works:
        counted = (each for each in work.hand_ins if each.notebook in work.homework.items.split())
        ever.update(sorted({(e.notebook, m) for e in counted for m in e.mistakes_ever.split()}))
        still.update((e.notebook, m) for e in _latest(work) for m in e.mistakes.split())
    ranked = sorted(ever, key=lambda which: (-ever[which], -still[which]))
    lines = [
        f"- {_name(*which)} ({which[0]}): made by {ever[which]}, still there for {still[which]}"
        for which in ranked[:MOST_LISTED]
    ]
    if ranked[MOST_LISTED:]:
        lines.append(f"- and {len(ranked) - MOST_LISTED} more")
    text = "\n".join(["**Commonest mistakes**", *lines, "", "**Scores**"]) if lines else ""
    return text, {"/".join(which): count for which, count in ever.most_common()}


def checks_passed(work: Work) -> list[str]:
    lines = []
    for latest in _latest(work):
        best = work.best_hand_in(latest.notebook) or latest
        line = f"  {latest.notebook}: at best {best.passed} of {best.total} checks."
        if best.first_at > work.due:
            in_time = work.best_hand_in(latest.notebook, work.due)
            line += f" By the deadline: {in_time.passed if in_time else 0}."
        if names := [_name(latest.notebook, each) for each in latest.mistakes.split()]:
            line += f" In the latest: {'. '.join(names)}."
        lines.append(line)
    return lines


def functions_of(work: Work, sources: Sequence[Source]) -> tuple[str, list[Attachment]]:
    """Shows the code of each best hand-in. A file also has the latest, and the best in time."""
    by_score = {(each.notebook, each.passed): each.source for each in sources}
    shown, whole = [], []
    for latest in _latest(work):
        name = latest.notebook
        best, in_time = work.best_hand_in(name) or latest, work.best_hand_in(name, work.due)
        for each in dict.fromkeys(filter(None, [best, in_time, latest])):
            heading = f"{name}, with {each.passed} of {each.total} checks"
            source = by_score.get((name, each.passed), "")
            whole.append(f"# {heading}\n\n{source}\n")
            if each == best:
                shown.append(f"**{heading},** {moment(each.last_at)}\n{code_block(source)}")
    if not whole:
        return "", []
    text = "\n".join(shown)
    file = Attachment(name="functions.txt", data="\n\n".join(whole).encode(), alt="Their functions")
    return text if len(text) <= SHOWN_CHARACTERS else "Their functions are in the file.", [file]
