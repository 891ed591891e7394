"""Players who do exercises without understanding them, and what each earns."""

import math
import random
import re
from contextlib import suppress
from copy import copy
from datetime import UTC, datetime
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple

from lessons.kit.reply import Refusal
from lessons.kit.script.conditions import fill_exactly, fill_line, names_in
from lessons.kit.script.perform import results_of
from lessons.kit.script.practice import deal
from lessons.kit.script.progress import Practised

ROUND = [
    0,
    0.001,
    0.003,
    0.01,
    0.02,
    0.03,
    0.05,
    0.25,
    0.75,
    0.95,
    1.5,
    2.5,
    12,
    15,
    16,
    25,
    32,
    64,
]
ROUND += [128, 256, *(n * 10**power for n in range(1, 10) for power in range(4))]
ROUND += [n / 10 for n in range(1, 10)]
ROUND += [-each for each in ROUND if each > 0]
COMMON = "man woman king queen boy girl cat dog house water big small good bad thing red run the"
LIST = re.compile(r"\d+(,\d+)+")
ATTEMPTS = 30  # at one deal. A line that is refused costs no try


def verdict(dealing, lines):
    """Whether these lines, typed from the start, meet the goal. None if none of them is judged."""
    variant, walker, met = dealing.variant, copy(dealing.start), None
    with suppress(Refusal):
        for line in lines:
            variant.check(call := variant.lesson.read(line))
            results = results_of(walker.run(line))
            if variant.judges(call):
                met = met or not variant.missed(results, dealing.known)
    return met


class Deal:
    """A deal that all players share, with the verdicts that it has given."""

    def __init__(self, dealing):
        self.dealing, self.exercise = dealing, dealing.variant.exercise
        self.values = dealing.variant.numbers | dealing.known
        self.solution, self._verdicts = tuple(dealing.solution), {}

    @cached_property
    def words(self):
        return set(re.findall(r"[\w.,−-]+", fill_exactly(self.exercise.text, self.values)))

    def verdict(self, lines):
        if lines not in self._verdicts:
            self._verdicts[lines] = verdict(self.dealing, lines)
        return self._verdicts[lines]


def deals_of(lesson, exercise, learner, host, number):
    """Deals as the service does. What comes next doesn't depend on how a deal ended."""
    deals, seen = [], []
    for variant in range(number):
        deals.append(Deal(deal(lesson, exercise, f"{learner}/{variant}", host, seen=seen)))
        seen.append(deals[-1].dealing.variant.fingerprint)
    return deals


# A player gives the attempts that they would make at a deal, after the deals that they gave up.


def copies_the_last(present, shown, rng):
    return [each.solution for each in shown[-1:]]


def copies_any(present, shown, rng):
    return dict.fromkeys(each.solution for each in rng.sample(shown, len(shown)))


def copies_the_most_alike(present, shown, rng):
    """Begins with the solutions of the tasks that share the most words and numbers with this."""
    alike = sorted(shown, key=lambda each: len(each.words & present.words))
    return dict.fromkeys(each.solution for each in reversed(alike))


def tries_round_values(present, shown, rng):
    """Knows the solution's form, and fills it with round numbers like those that were shown."""
    lines, told = present.exercise.solution, names_in(present.exercise.text)

    def guess(name):
        if name in told:
            return present.values[name]
        if LIST.fullmatch(str(present.values[name])):  # all but one of those that the task names
            named = max((str(present.values[each]).split(",") for each in told), key=len)
            return ",".join(sorted(rng.sample(named, len(named) - 1)))
        if isinstance(present.values[name], str):
            return " ".join(rng.sample(COMMON.split(), len(present.values[name].split())))
        known = [each.values[name] for each in shown]
        likely = [each for each in ROUND if len(known) > 1 and min(known) <= each <= max(known)]
        return rng.choice(likely or ROUND[:40])

    for _ in count():
        guessed = {name: guess(name) for name in names_in(" ".join(lines))}
        yield tuple(fill_line(line, guessed) for line in lines)


def tries_each_choice(present, shown, rng):
    """Gives one option at a time a value that the bot suggests, an extreme, 0 or 1."""
    variant, attempts = present.dealing.variant, []
    for name, options in present.exercise.allowed.items():
        command = variant.lesson.commands[name]
        for option in options or command.options:
            kind = command.options[option].value
            extremes = [getattr(kind, end) for end in ("low", "high") if hasattr(kind, end)]
            for value in dict.fromkeys(map(str, [*kind.suggestions, *extremes, 0, 1])):
                attempts.append((command.write({option: value}), *present.solution[1:]))
    return rng.sample(attempts, len(attempts))


def gives_up_twice(present, shown, rng):
    return [present.solution] if len(shown) >= 2 else []


GUESSERS = (
    *(copies_the_last, copies_any, copies_the_most_alike),
    *(tries_round_values, tries_each_choice),
)


class Earned(NamedTuple):
    credit: float  # in homework that opened before the first deal
    solved: bool  # at all, which is the credit where deals are free
    rate: float  # the share of the deals that were solved


def play(player, deals, seed):
    rng, record, shown = random.Random(seed), Practised(), []
    for second, present in enumerate(deals, 1):
        attempts = dict.fromkeys(islice(player(present, shown, rng), ATTEMPTS))
        judged = (each for each in map(present.verdict, attempts) if each is not None)
        fingerprint = present.dealing.variant.fingerprint
        if any(islice(judged, present.exercise.tries)):
            record.solve(fingerprint, datetime.fromtimestamp(second, UTC))
        else:
            record.give_up(fingerprint, homework=1)
            shown.append(present)
    return Earned(record.credit(1, math.inf), bool(record.solved_at), 1 - len(shown) / len(deals))
