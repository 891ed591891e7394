"""Compares a learner's records with right code, and with code that has known mistakes."""

from functools import cache
from itertools import combinations
from typing import NamedTuple

from lessons.notebooks.checker import differing, failure
from lessons.notebooks.notebook import Check, Observed, Part
from lessons.notebooks.reading import Work

MOST_AT_ONCE = 3  # mistakes that are looked for together in one part


class Unexplained(NamedTuple):
    function: str
    check: str
    example: str | None  # a failing input, with both answers. None for an empty function


class Verdict(NamedTuple):
    passed: list[str]  # the checks' ids
    mistakes: dict[str, str]  # by its id, the form of each that was found
    conventions: list[str]
    unexplained: list[Unexplained]


def judge(work: Work) -> Verdict:
    notebook, verdict = work.notebook, Verdict([], {}, [], [])
    for part in notebook.parts:
        _judge_part(work, part, verdict)
    return verdict


def _judge_part(work: Work, part: Part, verdict: Verdict) -> None:
    notebook = work.notebook

    @cache
    def answers(check: Check, faults: tuple[str, ...]) -> list[Observed]:
        return notebook.answers(part, check, work.seed, faults)

    def mismatches(check: Check, faults: tuple[str, ...]) -> list[int]:
        pairs = enumerate(zip(work.results[check.id], answers(check, faults), strict=True))
        return [case for case, (got, wanted) in pairs if differing(got, wanted, check.slack)]

    ways = notebook.conventions(part)
    failed = [check for check in part.checks if all(mismatches(check, each) for each in ways)]
    verdict.passed.extend(check.id for check in part.checks if check not in failed)
    has_error = any(isinstance(e, str) for check in failed for e in work.results[check.id])
    fitting: list[tuple[str, ...]] = []
    for size in () if has_error else range(MOST_AT_ONCE + 1):
        sets = combinations(part.faults, size)
        if fitting := [e for e in sets if not any(mismatches(each, e) for each in part.checks)]:
            break
    # Where different mistakes would give the same numbers, naming one would be a guess.
    if len({frozenset(fault.partition(":")[0] for fault in each) for each in fitting}) == 1:
        for fault in fitting[0]:
            if notebook.mistake(fault).is_right:
                verdict.conventions.append(fault.partition(":")[0])
            else:
                verdict.mistakes.setdefault(fault.partition(":")[0], fault)
    elif failed and all(each.function != part.function for each in verdict.unexplained):
        check = failed[0]
        way = min(ways, key=lambda way: sum(bool(mismatches(each, way)) for each in part.checks))
        case = mismatches(check, way)[0]
        got, inputs = work.results[check.id][case], notebook.cases(check, work.seed)[case]
        is_empty = isinstance(got, str) and got.startswith("NotImplementedError")
        example = None if is_empty else failure(inputs, got, answers(check, way)[case], check.slack)
        verdict.unexplained.append(Unexplained(part.function, check.id, example))
