"""What the lab remembers of one learner, and what each number may be."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from lessons.kit.commands.typed import BadValue, tidy
from lessons.kit.commands.values import Choice, Number, Rate, Value, Whole
from lessons.kit.lab import Call, LabState
from lessons.kit.reply import Results
from lessons.kit.text import quoted

YES_NO = ("yes", "no")
CLASSES = tuple("abcdefghij")
BUS_WAITS = (4.0, 6.0, 7.0, 9.0, 14.0)
MOST_EPOCHS = 500

# Each command brings its own picture, so a learner never has to switch modes.
View = Literal["guess", "chance", "logits", "rain", "training", "mistakes", "calibration"]


class Rounded(Number):
    """A number of at most six decimals, which fits a chart's cell."""

    def parse(self, raw: Any) -> float:
        return round(super().parse(raw), 6) + 0.0


class Chance(Rate):
    suggestions = ("0.01", "0.1", "0.3", "0.7", "0.9", "0.99")


@dataclass(frozen=True)
class Numbers(Value):
    """Reads 2 1 0, or 2, 1, 0, or 2,1,0. With spaces between numbers, 0,5 has a decimal comma."""

    each: Number
    fewest: int
    most: int
    examples: tuple[str, ...]

    @property
    def suggestions(self) -> Sequence[str]:
        return self.examples

    def parse(self, raw: Any) -> tuple[float, ...]:
        items = raw if isinstance(raw, list | tuple) else self._split(raw)
        if not self.fewest <= len(items) <= self.most:
            raise BadValue(
                f"Give {self.fewest} to {self.most} numbers, with spaces between, such as "
                f"`{self.examples[0]}`. That was {len(items)}."
            )
        return tuple(map(self.each.parse, items))

    @staticmethod
    def _split(raw: object) -> list[str]:
        text = tidy(raw).strip('[](), "“”')
        if re.fullmatch(r"[+-]?\d+,\d+", text):
            one, two = text.replace(",", "."), text.replace(",", " ")
            raise BadValue(
                f"{quoted(raw)} could be one number or two. Type {quoted(one)} or {quoted(two)}."
            )
        items = re.split(r",?[\s;]+", text)
        return items if len(items) > 1 else text.split(",")


GUESS = Rounded(-1000, 1000, ("5", "10", "15"))
EXAMPLES = Numbers(GUESS, 2, 8, ("4 6 7 9 14", "4 6 7 9 60"))
CHANCE = Chance(1)
ANSWER = Choice(*YES_NO)
SCORE = Rounded(-100, 100, ("-8", "-4", "0", "1", "2"))
LOGITS = Numbers(SCORE, 1, len(CLASSES), ("2 1 0", "2", "-2", "5 0 0", "1 3 -1 0"))
TEMPERATURE = Number(0.1, 20, ("0.5", "1", "1.5", "2", "3", "5"))


class LossState(LabState):
    subject = ("view", "examples")

    view: View = "guess"
    guess: Annotated[float, GUESS] = 2
    examples: Annotated[tuple[float, ...], EXAMPLES] = BUS_WAITS
    chance: Annotated[float, CHANCE] = 0.7  # of yes
    answer: Annotated[str, ANSWER] = "yes"  # the right one, for a chance
    logits: Annotated[tuple[float, ...], LOGITS] = (1.0,)
    earlier_logits: tuple[tuple[float, ...], ...] = ()  # the latest first
    logit_answer: Annotated[str, ANSWER] = "yes"  # the right one, for a single logit
    right: Annotated[str, Choice(*CLASSES)] = "a"  # the right class, for several logits
    w1: Annotated[float, SCORE] = 1
    bias: Annotated[float, SCORE] = -8.9
    # How long the digit network has trained. Its weights follow from this and the seed.
    epochs: Annotated[int, Whole(0, MOST_EPOCHS)] = 0
    temperature: Annotated[float, TEMPERATURE] = 1

    @model_validator(mode="after")
    def _right_class_has_a_logit(self) -> Self:
        if self.right not in CLASSES[: len(self.logits)]:
            raise ValueError("the right class needs a logit")
        return self

    @property
    def shareable(self) -> tuple[str, ...]:
        numbers = ("guess", "examples", "chance", "logits", "w1", "bias", "temperature")
        return ("seed", "view", "answer", "logit_answer", "right", "epochs", *numbers)

    @property
    def right_for_logits(self) -> str:
        return self.logit_answer if len(self.logits) == 1 else self.right

    def present(self, call: Call) -> dict[str, object]:
        """Gives the numbers that Settings hides while another part of the lesson is in view."""
        value = self.chance if call.command.name == "chance" else self.guess
        return {"value": value, "scores": self.logits}

    def facts(self) -> Results:
        return super().facts() | {"bus_waits": self.examples == BUS_WAITS}
