"""Tells a learner what an exercise earns in their homework, and what giving up would cost."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lessons.kit.script.progress import RUN_FOR_FULL_CREDIT, Practised, worth_after
from lessons.kit.text import percent

WAY_BACK = f"For 100%, solve {RUN_FOR_FULL_CREDIT} new sets of numbers in a row, without giving up."
NO_WAY_BACK = "You have met too many of its solutions to win credit back."
LAST_CHANCE = "After giving up, too few new solutions would be left to win credit back."
LATE = "Of the credit that you earn after the deadline, {share} counts."


class Stake(NamedTuple):
    """A homework that counts the exercise."""

    number: int
    late_credit: float | None  # None while there is still time

    def is_settled(self, record: Practised) -> bool:
        """Whether there is nothing left to win or lose."""
        return record.credit(self.number, math.inf) == 1

    def outlook(self, record: Practised) -> str:
        """Says what solving the present numbers would earn, and what giving up would cost."""
        if record.solved_at:
            is_last = record.can_win_back() and not record.can_win_back(giving_up=True)
            return f"{self.earned(record)} {LAST_CHANCE}" if is_last else self.earned(record)
        shown = record.shown_in(self.number)
        now, then = percent(worth_after(shown)), percent(worth_after(shown + 1))
        sentences = [f"Solve it for {now} of its credit in homework {self.number}."]
        if then == now:
            sentences.append("Giving up lowers that no further.")
        else:
            sentences.append(f"If you give up, that falls to {then}.")
        if shown:
            sentences.append(WAY_BACK if record.can_win_back() else NO_WAY_BACK)
        if record.can_win_back() and not record.can_win_back(giving_up=True):
            sentences.append(LAST_CHANCE)
        return self._with_lateness(sentences)

    def earned(self, record: Practised) -> str:
        share = percent(record.credit(self.number, math.inf))
        sentences = [f"It has earned {share} of its credit in homework {self.number}."]
        if not self.is_settled(record):
            sentences += (
                [WAY_BACK, f"So far you have {record.run}."]
                if record.can_win_back()
                else [NO_WAY_BACK]
            )
        return self._with_lateness(sentences)

    def _with_lateness(self, sentences: list[str]) -> str:
        if self.late_credit is not None:
            sentences.append(LATE.format(share=percent(self.late_credit)))
        return " ".join(sentences)


Stakes = Mapping[str, Sequence[Stake]]  # by exercise, the oldest first
