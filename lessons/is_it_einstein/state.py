"""What the lab remembers of one learner: their scanner. No scanned photo ever gets here."""

import re
from typing import Annotated, Any, Literal

from lessons.is_it_einstein.gallery import EINSTEINS, PORTRAITS
from lessons.kit.commands.typed import BadValue, tidy
from lessons.kit.commands.values import Choice, Number, Value
from lessons.kit.lab import LabState, Record
from lessons.kit.reply import Results
from lessons.kit.text import quoted

ALL_PORTRAITS = tuple(range(1, PORTRAITS + 1))
SCANNER = Choice("descriptor", "pixels")
COPIES_OF = Choice(*EINSTEINS)


class Portraits(Value):
    suggestions = ("all", "1,2", "1,2,3", "3,4,5,6")

    def parse(self, raw: Any) -> tuple[int, ...]:
        text = " ".join(map(str, raw)) if isinstance(raw, list | tuple) else tidy(raw)
        if text == "all":
            return ALL_PORTRAITS
        chosen: set[int] = set()
        for word in re.findall(r"[^\s,;]+", re.sub(r"\s*[-–]\s*", "-", text).replace("and", " ")):
            if not re.fullmatch(rf"[1-{PORTRAITS}](-[1-{PORTRAITS}])?", word):
                raise BadValue(
                    f"{quoted(word)} isn't a portrait. Use numbers from 1 to {PORTRAITS}, such as "
                    "`1,2,5`, or `all`."
                )
            first, last = sorted((int(word[0]), int(word[-1])))
            chosen.update(range(first, last + 1))
        if len(chosen) < 2:
            raise BadValue(
                "Choose at least two portraits, such as `1,2`. With only one, the scanner can't "
                "learn how much his photos differ."
            )
        return tuple(sorted(chosen))


class Threshold(Value):
    suggestions = ("auto", "0.3", "0.45", "0.6")

    def parse(self, raw: Any) -> float | str:
        return "auto" if tidy(raw) == "auto" else Number(0, 1.5).parse(raw)


class Training(Record):
    epochs: int
    seed: int
    arrays: str  # `flat`, the autoencoder's weights, and `left_out`, a distance for each example


class FaceState(LabState):
    scanner: Annotated[str, SCANNER] = "descriptor"
    portraits: Annotated[tuple[int, ...], Portraits()] = ALL_PORTRAITS  # for the descriptor scanner
    copies_of: Annotated[str, COPIES_OF] = "einstein"  # for the pixel scanner
    threshold: Annotated[float | Literal["auto"], Threshold()] = "auto"
    autoencoder: Training | None = None  # without one, the head is the examples' mean

    @property
    def shareable(self) -> tuple[str, ...]:
        return ("seed", "scanner", "portraits", "copies_of", "threshold", "autoencoder")

    @property
    def head(self) -> str:
        return "autoencoder" if self.autoencoder else "mean"

    def facts(self) -> Results:
        return super().facts() | {"head": self.head, "examples": len(self.portraits)}
