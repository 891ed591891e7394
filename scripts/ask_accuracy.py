"""Measures /ask on a file of labelled questions, with the sentence model and without it.

python -m scripts.ask_accuracy scripts/ask_questions/held_out.txt
"""

import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from bot.settings import Settings
from lessons.catalog import built_in
from lessons.kit.ask.entries import Course
from lessons.kit.ask.matching import find
from lessons.kit.ask.model import SENTENCE_MODEL
from lessons.kit.lab import Host


class Case(NamedTuple):
    channel: str
    question: str
    right: set[str]  # empty where the course doesn't cover it


class Tally(NamedTuple):
    covered: int
    right: int
    wrong: int
    offered: int  # not answered rightly, but with a right answer among the related questions
    uncovered: int
    admitted: int


def read_cases(path: Path) -> list[Case]:
    lines = (line for line in path.read_text(encoding="utf-8").splitlines() if line[:1] != "#")
    return [
        Case(channel.strip(), question.strip(), {key.strip() for key in keys.split(",")} - {""})
        for channel, question, keys in (line.split("|") for line in lines)
    ]


def measure(cases: list[Case], host: Host) -> Tally:
    lessons, counts = built_in().lessons, dict.fromkeys(Tally._fields, 0)
    for case in cases:
        found = find(case.question, Course(tuple(lessons.values()), lessons[case.channel]), host)
        counts["covered" if case.right else "uncovered"] += 1
        if not case.right:
            counts["admitted"] += found.best is None
        elif found.best and found.best.key in case.right:
            counts["right"] += 1
        else:
            counts["wrong"] += found.best is not None
            counts["offered"] += any(each.key in case.right for each in found.related)
    return Tally(**counts)


if __name__ == "__main__":
    cases, host = read_cases(Path(sys.argv[1])), Settings().host
    SENTENCE_MODEL.fetch(host)
    print("With the model:", measure(cases, host))
    with tempfile.TemporaryDirectory() as empty:
        print("Before any download:", measure(cases, Host(Path(empty))))
