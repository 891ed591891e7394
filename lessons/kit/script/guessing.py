"""How well blind rules do on a lesson's questions. A fair one can't be answered by its wording."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lessons.kit.script.format import Script
from lessons.kit.script.questions import Dealt
from lessons.kit.text import percent

HEDGES = re.compile(
    r"\b(may|might|can|could|perhaps|probably|likely|usually|often|sometimes|mostly|about|roughly|"
    r"nearly|almost|little|slightly|somewhat|some|tends?|depends|partly)\b"
)
ABSOLUTES = re.compile(r"\b(always|never|all|every|only|none|nothing|exactly|completely|must)\b")
MARGIN = 0.1


class Asked(NamedTuple):
    text: str
    choices: Sequence[str]
    right: int


def _long_words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]{4,}", text.casefold()))


# Each scores an answer, given the question. The rule picks the highest, and at random among equals.
RULES: dict[str, Callable[[str, str], float]] = {
    "the longest answer": lambda question, answer: len(answer),
    "the shortest answer": lambda question, answer: -len(answer),
    "the most hedged answer": lambda question, answer: len(HEDGES.findall(answer.casefold())),
    "the answer with the fewest words like “always”": lambda question, answer: (
        -len(ABSOLUTES.findall(answer.casefold()))
    ),
    "the answer with the most words from the question": lambda question, answer: len(
        _long_words(question) & _long_words(answer)
    ),
    "any answer that doesn't start with “Yes”": lambda question, answer: (
        not re.match(r"\W*yes\b", answer.casefold())
    ),
}


def quiz_of(script: Script, learner: str = "") -> list[Asked]:
    """Deals the questions that have answers to choose from, as this learner gets them."""
    return [_asked(each.deal(f"{learner}/{each.id}")) for each in script.questions if each.answers]


def predictions_of(script: Script) -> list[Asked]:
    return [_asked(step.predict.deal("")) for step in script.steps if step.predict]


def _asked(dealt: Dealt) -> Asked:
    return Asked(dealt.text, dealt.choices, [each.right for each in dealt.answers].index(True))


def chance(questions: Sequence[Asked]) -> float:
    return sum(1 / len(each.choices) for each in questions) / len(questions)


def share_right(rule: str, questions: Sequence[Asked]) -> float:
    total = 0.0
    for text, choices, right in questions:
        scores = [RULES[rule](text, each) for each in choices]
        if scores[right] == max(scores):
            total += 1 / scores.count(max(scores))
    return total / len(questions)


def guessing_warnings(script: Script) -> list[str]:
    """Names each rule that beats chance by more than luck explains. Positions are shuffled."""
    warnings = []
    for kind, questions in (("quiz", quiz_of(script)), ("predictions", predictions_of(script))):
        if not questions:
            continue
        blind = chance(questions)
        luck = 1.5 * math.sqrt(blind * (1 - blind) / len(questions))
        warnings += [
            f"In its {kind}, picking {rule} gets {percent(share)} right, where chance gets "
            f"{percent(blind)}."
            for rule in RULES
            if (share := share_right(rule, questions)) > blind + max(MARGIN, luck)
        ]
    return warnings
