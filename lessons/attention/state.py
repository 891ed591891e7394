"""A learner's three tokens, their tiny transformer's last run, and the real heads they chose."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, TypeAlias

from engine.transformer.network import Switches
from lessons.kit.commands.typed import BadValue, tidy
from lessons.kit.commands.values import Choice, Number, Text, Whole, YesNo
from lessons.kit.lab import Call, LabState, Record
from lessons.kit.reply import Results
from lessons.kit.text import quoted
from lessons.language_lab.download import ARCHITECTURE

WORDS = ("cat", "milk", "it")
FIRST_KEYS = {"cat": (2.0, 0.0), "milk": (0.0, 2.0), "it": (0.0, 0.0)}
NO_HEADS = "none"

WORD = Choice(*WORDS)
COMPONENT = Number(-20, 20)
VALUE = Number(-100, 100)
TASK = Choice("copy", "reverse")
EPOCHS = Whole(1, 100)
LAYER = Whole(1, ARCHITECTURE.layers)
HEAD = Whole(1, ARCHITECTURE.heads)
HABIT = Choice("previous", "copying", "first")

View: TypeAlias = Literal["hand", "task", "run", "head", "map", "damage"]


class Heads(Text):
    """Heads of the real model, each as layer.head, in order and with spaces between."""

    is_phrase = True

    def parse(self, raw: Any) -> str:
        text = tidy(super().parse(raw))
        if text in (NO_HEADS, "0"):
            return NO_HEADS
        heads = set()
        for word in re.split(r"(?:[\s,;]|\band\b)+", text.strip(' ,;."“”')):
            found = re.fullmatch(r"([0-9]+)[./-]([0-9]+)", word)
            layer, head = map(int, found.groups()) if found else (0, 0)
            if not (1 <= layer <= LAYER.high and 1 <= head <= HEAD.high):
                raise BadValue(
                    f"{quoted(word)} isn't a head. Write head 11 of layer 4 as `4.11`, and put "
                    f"spaces between several. There are {LAYER.high} layers of {HEAD.high} heads. "
                    f"`{NO_HEADS}` switches all back on."
                )
            heads.add((layer, head))
        return " ".join(f"{layer}.{head}" for layer, head in sorted(heads))


HEADS = Heads(500, (NO_HEADS, "3.12", "4.3 4.11"))


class Token(Record):
    query: tuple[float, float] = (0, 0)
    key: tuple[float, float]
    value: float


class Run(Record):
    """One training of the tiny transformer: its settings and results. Losses start at epoch 0."""

    dataset: str
    positions: bool
    mask: bool
    train_loss: tuple[float, ...]
    val_loss: tuple[float, ...]
    train_accuracy: float
    val_accuracy: float
    accuracy_with_positions: float | None = None  # of the same training, if this one had none
    source_share: float  # of its attention, on the letter that it has to write
    example: str  # a held-out row of letters
    written: str  # its answer to that
    patterns: str  # a reference: its attention on the example, at each epoch


class AttentionState(LabState):
    subject = ("view", "dataset")
    kept: ClassVar[tuple[str, ...]] = ("run",)

    view: View = "hand"
    tokens: dict[str, Token] = {
        word: Token(key=FIRST_KEYS[word], value=value)
        for word, value in zip(WORDS, (10, 50, 0), strict=True)
    }
    asker: Annotated[str, WORD] = "it"
    swap: Annotated[bool, YesNo()] = False
    mask: Annotated[bool, YesNo()] = True  # for the three tokens and the tiny transformer

    dataset: Annotated[str, TASK] = "copy"
    positions: Annotated[bool, YesNo()] = True
    run: Run | None = None

    prompt: tuple[int, ...] = ()  # token ids
    layer: Annotated[int, LAYER] = 1
    head: Annotated[int, HEAD] = 1
    find: Annotated[str, HABIT] = "previous"
    off: Annotated[str, HEADS] = NO_HEADS

    @property
    def shareable(self) -> tuple[str, ...]:
        by_hand, real = ("tokens", "asker", "swap", "mask"), ("layer", "head", "find", "off")
        return ("seed", "view", "dataset", "positions", "run", *by_hand, *real)

    @property
    def is_personal(self) -> bool:
        return self.view == "head"

    def facts(self) -> Results:
        changed = any(self.tokens[word].key != key for word, key in FIRST_KEYS.items())
        return super().facts() | {"own_keys": changed}

    def present(self, call: Call) -> Mapping[str, object]:
        query = self.tokens[getattr(call.options, "asker", None) or self.asker].query
        return {"query1": query[0], "query2": query[1]}

    def having(self, word: str, **changes: object) -> "AttentionState":
        """Changes one of the three tokens."""
        return self.changed(tokens=self.tokens | {word: Token(**dict(self.tokens[word]) | changes)})

    @property
    def real_switches(self) -> Switches:
        named = (each.split(".") for each in self.off.split() if each != NO_HEADS)
        return Switches(heads_off=frozenset((int(a) - 1, int(b) - 1) for a, b in named))
