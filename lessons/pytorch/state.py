"""The network lab's state, with one layer to study, a training loop and a puzzle."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import model_validator

from engine.torch_loop import Loop
from lessons.kit.commands.typed import BadValue, tidy
from lessons.kit.commands.values import Choice, Value, Whole, YesNo
from lessons.kit.lab import Call
from lessons.kit.reply import Results
from lessons.mlp_lab.recipe import DATA_SETTINGS, EPOCHS, Recipe
from lessons.mlp_lab.state import MlpState

USUAL_LOOP = Loop(("zero_grad", "forward", "loss", "backward", "step"))
# Each other version of a line, and the line that it stands in for.
VERSION_OF = {"softmax": "forward", "flat-loss": "loss"}
NO_LINE = "none"
LINE = Choice(*sorted([*USUAL_LOOP.lines, *VERSION_OF]), NO_LINE)
PLACES = ("first", "second", "third", "fourth", "fifth")
SIZE = Whole(1, 1000)
CASE = Whole(1, 24)
ANSWER_OPTIONS = ("curve_a", "curve_b", "curve_c", "curve_d")
LAYER_SHAPES = ("x_rows", "x_columns", "layer_inputs", "layer_outputs")
NOT_SURE = "not-sure"
HONOURED = (*DATA_SETTINGS, "layers", "activation", "dropout", "optimizer", "lr", "batch", "seed")


def job_of(line: str) -> str:
    """Names the usual line whose job this one does."""
    return VERSION_OF.get(line, line)


class Lines(Value):
    """The lines of a loop, in order. No job is done twice."""

    def parse(self, raw: Any) -> tuple[str, ...]:
        words = raw if isinstance(raw, list | tuple) else tidy(raw).replace(",", " ").split()
        lines = tuple(line for line in map(LINE.parse, words) if line != NO_LINE)
        jobs = [job_of(line) for line in lines]
        if twice := next((job for job in jobs if jobs.count(job) > 1), None):
            raise BadValue(f"That has two `{twice}` lines. Use each once, in one of its versions.")
        return lines


class TorchState(MlpState):
    kept: ClassVar[tuple[str, ...]] = (*MlpState.kept, *LAYER_SHAPES)
    subject: ClassVar[tuple[str, ...]] = (*MlpState.subject, "view")

    view: Literal["layer", "network", "puzzle"] = "layer"
    # A tensor x of shape (x_rows, x_columns) goes into nn.Linear(layer_inputs, layer_outputs).
    x_rows: Annotated[int, SIZE] = 4
    x_columns: Annotated[int, SIZE] = 3
    layer_inputs: Annotated[int, SIZE] = 3
    layer_outputs: Annotated[int, SIZE] = 2
    lines: Annotated[tuple[str, ...], Lines()] = ("forward", "loss")
    calls_eval: Annotated[bool, YesNo()] = True
    epochs: Annotated[int, EPOCHS] = 30  # of the last /train, which the notebook repeats
    overflowed: bool = False  # in the last /train
    case: Annotated[int, CASE] = 1  # the order of the puzzle's curves

    @model_validator(mode="after")
    def _has_only_what_is_honoured(self) -> Self:
        """Rejects a teacher's default that training here would silently ignore."""
        for name, field in Recipe.model_fields.items():
            if name not in HONOURED and getattr(self, name) != field.default:
                raise ValueError(f"The pytorch lab has no setting {name}")
        return self

    @property
    def loop(self) -> Loop:
        return Loop(self.lines, self.calls_eval)

    @property
    def has_dropout(self) -> bool:
        return bool(self.dropout and self.layers)

    @property
    def shareable(self) -> tuple[str, ...]:
        own = (name for name in TorchState.model_fields if name not in MlpState.model_fields)
        return (*super().shareable, *own)

    def present(self, call: Call) -> Mapping[str, object]:
        if call.command.name == "shapes":
            sizes = (getattr(self, name) for name in LAYER_SHAPES)
            return dict(zip(("rows", "columns", "inputs", "outputs"), sizes, strict=True))
        if call.command.name == "loop":
            lines = dict.fromkeys(PLACES, NO_LINE) | dict(zip(PLACES, self.lines, strict=False))
            return {**lines, "eval": self.calls_eval}
        if call.command.name == "diagnose":
            return dict.fromkeys(ANSWER_OPTIONS, NOT_SURE)
        return {**super().present(call), "epochs": self.epochs}

    def facts(self) -> Results:
        shapes = {name: getattr(self, name) for name in LAYER_SHAPES}
        return super().facts() | shapes | {"lines": " ".join(self.lines)}
