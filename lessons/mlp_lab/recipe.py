"""Every setting that decides how a run comes out, and the values that each may take."""

import hashlib
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Self, TypeVar

from pydantic import Field, model_validator

from engine.data.shapes import SHAPES
from engine.mlp.hyperparameters import Hyperparameters, ScheduleName, Streams
from engine.mlp.parameters import INITIAL_SPREADS, Architecture
from engine.parts.activations import ACTIVATIONS
from engine.parts.dropout import Scaling
from engine.parts.optimizers import OPTIMIZERS
from lessons.kit.array_store import ArrayStore
from lessons.kit.commands.typed import BadValue, tidy
from lessons.kit.commands.values import Choice, Number, Rate, Value, Whole, YesNo
from lessons.kit.lab import SEED, LabState, Record
from lessons.kit.reply import Refusal
from lessons.kit.text import quoted
from lessons.mlp_lab.bundled import BUNDLED
from lessons.mlp_lab.features import FEATURES
from lessons.mlp_lab.planted_bugs import Mistake
from lessons.tables.stored import MOST_INPUTS, StoredTable, put_table

MAX_DEPTH = 20
MAX_WIDTH = 512
ACTIVATION = Choice(*ACTIVATIONS)
OPTIMIZER = Choice(*OPTIMIZERS)
LEARNING_RATE = Number(1e-6, 100, ("0.001", "0.003", "0.01", "0.03", "0.1", "1"))
EPOCHS = Whole(1, 2000)
POINTS = Whole(10, 2000)
NOISE = Number(0, 1, ("0", "0.1", "0.2", "0.3", "0.5"))
BATCH = Whole(1, 2000)
PENALTY = Number(0, 10, ("0", "0.001", "0.01", "0.1"))
TOYS = (*SHAPES, "curve")
UPLOAD, CLASS = "upload", "class"
TRAINING_STREAM = "training"
DATASET = Choice(*TOYS, *BUNDLED, UPLOAD, CLASS)
DATA_SETTINGS = ("dataset", "points", "noise", "sample", "rows", "table", "column_use")
FOR_TOYS_ONLY = ("points", "noise")
# Weights belong to one network and one dataset.
FIXED_FOR_A_RUN = (*DATA_SETTINGS, "features", "layers", "activation", "batch_norm", "init")


def _items(raw: Any, separators: str) -> list[Any]:
    if isinstance(raw, list | tuple):
        return list(raw)
    return [item for item in re.split(separators, tidy(raw).strip("[]()")) if item]


class Widths(Value):
    """Neurons in each hidden layer: 8,8 or 8 8 or 8-8. `none` has no hidden layer."""

    suggestions = ("4", "8", "8,8", "16,16", "32,32", "8,8,8,8", "none")

    def parse(self, raw: Any) -> tuple[int, ...]:
        if tidy(raw) in ("none", "0", "()", "[]"):
            return ()
        widths = [str(item) for item in _items(raw, r"[\s,;]+|(?<=\d)-")]
        sound = all(re.fullmatch(r"[0-9]{1,3}", w) and 1 <= int(w) <= MAX_WIDTH for w in widths)
        if not sound or not 0 < len(widths) <= MAX_DEPTH:
            raise BadValue(
                f"{quoted(raw)} won't work here. List the neurons in each hidden layer, such as "
                f"`8,8`: up to {MAX_DEPTH} layers of 1 to {MAX_WIDTH}."
            )
        return tuple(map(int, widths))


class Rates(Value):
    """A rate for each hidden layer: 0.2,0.5 or, with decimal commas, 0,2 0,5."""

    def parse(self, raw: Any) -> tuple[float, ...]:
        has_decimal_commas = re.search("[1-9]", str(raw)) and not re.search("[.%]", str(raw))
        separators = r",?[\s;]+" if has_decimal_commas else r"[\s,;]+"
        return tuple(Rate().parse(item) for item in _items(raw, separators))


class Features(Value):
    suggestions = ("none", *FEATURES, ",".join(FEATURES))

    def parse(self, raw: Any) -> tuple[str, ...]:
        chosen = {Choice("none", *FEATURES).parse(item) for item in _items(raw, r"[\s,;]+")}
        return tuple(name for name in FEATURES if name in chosen)


class UploadedTable(NamedTuple):
    cells: str  # a reference to the learner's arrays, or to their class's table
    rows: int
    inputs: int
    outputs: int

    @classmethod
    def of(cls, table: StoredTable, arrays: ArrayStore) -> Self:
        inputs = sum(column.width for column in table.table().inputs)
        return cls(put_table(table, arrays), len(table.target.values), inputs, table.target.width)


Kind = TypeVar("Kind")
Place = Annotated[int, Field(ge=0, lt=1000)]


class ColumnChoice(Record):
    """A learner's own use of a table's columns, by their places."""

    of: Annotated[str, Field(pattern="^[0-9a-f]{16}$")]  # the key of the data that it is for
    inputs: tuple[Place, ...]
    categories: tuple[Place, ...]
    group: Place | None
    regroups: bool  # the table came with another group, so the split differs
    width: Annotated[int, Field(ge=1, le=MOST_INPUTS)]  # how many inputs the network has


@dataclass(frozen=True)
class About:
    """What learners are told of a setting. /tune, /sweep, /why and the form are made from it."""

    name: str  # in the middle of a sentence
    rank: int = 100  # its place in the form and among the options of /tune
    help: str = ""  # for its option of /tune. One without it has a command of its own
    meaning: str = ""  # said when it is set
    sweep: str = ""  # the values that /sweep tries, if their losses compare
    is_cure: bool = False  # for overfitting, and off at 0
    read: Callable[[Any], object] | None = None  # as for a Setting


class Recipe(LabState):
    # fmt: off
    dataset: Annotated[str, DATASET, About("dataset", 1)] = "moons"
    points: Annotated[int, POINTS, About(
        "training points", 7, sweep="20 40 80 160 320",
        help="How many training points or rows",
        meaning="The fewer the examples, the easier it is to mistake accidents for the pattern.",
        read=lambda s: s.points if s.is_toy else s.rows or "",
    )] = 40
    noise: Annotated[float, NOISE, About(
        "noise", 8,
        help="How far points stray, from 0 to 1",
        meaning="Noise moves each point at random, so some end up on the wrong side.",
        read=lambda s: s.noise if s.is_toy else None,
    )] = 0.3
    sample: Annotated[int, SEED] = 0  # 0 is the draw that the lessons were written for
    # Points, noise and features are for the toy datasets. These two are for the others.
    rows: Annotated[int, Whole(0, POINTS.high)] = 0  # the most to train on; 0 is all
    table: UploadedTable | None = None
    column_use: ColumnChoice | None = None  # None is the table's own
    features: Annotated[tuple[str, ...], Features(), About(
        "extra inputs", 9, sweep="none squares product sines",
        help="Extra inputs: squares, product, sines, or none",
        meaning="Extra inputs can make a curved pattern easy for a small network.",
        read=lambda s: s.features if s.is_toy else None,
    )] = ()
    layers: Annotated[tuple[int, ...], Widths(), About(
        "layers", 2, sweep="2 4 8 8,8 32,32"
    )] = (8, 8)
    activation: Annotated[str, ACTIVATION, About(
        "activation", 3, sweep="relu tanh sigmoid gelu linear",
        meaning="Each hidden neuron passes its sum through this function.",
    )] = "relu"
    init: Annotated[str, Choice(*INITIAL_SPREADS), About(
        "first weights", 19, sweep="he xavier small large",
        help="How large the first weights are",
        meaning="Training starts from random weights, and this rule sets their size.",
    )] = "he"
    batch_norm: Annotated[bool, YesNo(), About(
        "batch normalization", 20, sweep="off on",
        help="Normalize each layer across the batch",
        meaning="Batch normalization rescales each neuron's sums across the batch.",
    )] = False
    optimizer: Annotated[str, OPTIMIZER, About(
        "optimizer", 6, sweep="sgd momentum rmsprop adam",
        meaning="Each optimizer likes its own learning rate, so you may need `/lr` too.",
    )] = "adam"
    lr: Annotated[float, LEARNING_RATE, About(
        "learning rate", 4, sweep="0.001 0.003 0.01 0.03 0.1 0.3",
        meaning="Small steps learn slowly. Large ones can overshoot.",
    )] = 0.03
    batch: Annotated[int, BATCH, About(
        "batch size", 10, sweep="4 8 16 32 64",
        help="Examples for each step",
        meaning="Small batches take many noisy steps, and large ones few smooth steps.",
    )] = 8
    dropout: Annotated[float, Rate(), About(
        "dropout", 5, sweep="0 0.1 0.2 0.3 0.5 0.7",
        read=lambda s: "" if s.layer_dropout else s.dropout,
    )] = 0.0
    layer_dropout: Annotated[tuple[float, ...], Rates(), About(
        "layer dropout", 17,
        help="A dropout rate for each hidden layer, such as 0.2,0.5",
        meaning="Each hidden layer now has its own dropout rate, in place of `/dropout`'s.",
        read=lambda s: s.layer_dropout or "",
    )] = ()
    input_dropout: Annotated[float, Rate(), About(
        "input dropout", 16, sweep="0 0.1 0.2 0.4",
        help="Dropout rate for the inputs",
        meaning="Input dropout hides some of each example's inputs in training.",
    )] = 0.0
    scaling: Annotated[Scaling, Choice("inverted", "classic", "none"), About(
        "scaling", 18, sweep="inverted classic none",
        help="How dropout keeps the mean",
        meaning="Scaling makes up for dropped neurons, so that sums are alike at test time.",
    )] = "inverted"
    mistake: Mistake = "none"
    l1: Annotated[float, PENALTY, About(
        "L1 penalty", 11, sweep="0 0.0001 0.001 0.01 0.1", is_cure=True,
        help="Penalty on the weights' sizes",
        meaning="L1 pulls every weight towards zero equally hard, so small ones all but vanish.",
    )] = 0.0
    l2: Annotated[float, PENALTY, About(
        "L2 penalty", 12, sweep="0 0.0001 0.001 0.01 0.1", is_cure=True,
        help="Penalty on the weights' squares",
        meaning="L2 pulls hardest on the largest weights, which smooths the network's answers.",
    )] = 0.0
    max_norm: Annotated[float, Number(0, 100, ("0", "1", "2", "3")), About(
        "max-norm", 13, sweep="0 0.5 1 2 4", is_cure=True,
        help="Limit on the length of each neuron's weights. 0 is off",
        meaning="Max-norm shrinks a neuron's weights whenever they outgrow the limit.",
    )] = 0.0
    patience: Annotated[int, Whole(0, 200), About(
        "early stopping", 14, sweep="0 3 10 30", is_cure=True,
        help="Early stopping: epochs to wait for a new best. 0 is off",
        meaning="Early stopping waits that long for a better validation loss, and keeps the best.",
    )] = 0
    augment: Annotated[float, NOISE, About(
        "augmentation", 15, sweep="0 0.1 0.2 0.3 0.5", is_cure=True,
        help="Nudge each training example by this much, anew in each epoch",
        meaning="Augmentation nudges each example anew in each epoch, so it can't be memorized.",
    )] = 0.0
    class_weights: Annotated[bool, YesNo(), About(
        "class weights", 21,
        help="Make each class count the same in training, however rare it is",
        meaning="A rare class's rows now count more in training. Expect more of them to be found,"
        " more false alarms, and probabilities that overstate the rare class.",
    )] = False
    schedule: Annotated[ScheduleName, Choice("constant", "cosine"), About(
        "rate schedule", 22, sweep="constant cosine",
        help="Keep the learning rate constant, or lower it along a cosine curve",
        meaning="With `cosine`, each `/train` starts at your learning rate, even if it resumes a"
        " run, and lowers it towards 0 by its last epoch. With `constant`, the rate stays.",
    )] = "constant"
    # fmt: on

    @model_validator(mode="after")
    def _has_a_rate_for_each_layer(self) -> Self:
        if self.layer_dropout and len(self.layer_dropout) != len(self.layers):
            raise ValueError("layer_dropout needs one rate for each hidden layer")
        return self

    @property
    def is_toy(self) -> bool:
        return self.dataset in TOYS

    @property
    def is_on_own_table(self) -> bool:
        return self.table is not None and self.dataset != CLASS

    @property
    def own_use(self) -> ColumnChoice | None:
        """The choice of columns, if it was made for the table in use. A lock can swap the table."""
        return self.column_use if self.column_use and self.column_use.of == self.data_key else None

    @property
    def extra_inputs(self) -> tuple[str, ...]:
        return self.features if self.is_toy else ()

    @property
    def hidden_rates(self) -> tuple[float, ...]:
        return self.layer_dropout or (self.dropout,) * len(self.layers)

    @property
    def drops(self) -> bool:
        return any((self.input_dropout, *self.hidden_rates))

    @property
    def data_key(self) -> str:
        """A key for the examples. It ignores points and noise, which only vary the same draw."""
        source = self.sample if self.is_toy else self.table and self.table.cells
        return hashlib.sha256(f"{self.dataset}/{source}".encode()).hexdigest()[:16]

    def with_setting(self, name: str, value: object) -> Self:
        """Changes one setting as its own command would."""
        changes = for_dataset(self, {name: value})
        if name == "dropout" or len(changes.get("layers", self.layers)) != len(self.layers):
            changes["layer_dropout"] = ()
        return checked(self.changed(**changes))

    def settings(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in Recipe.model_fields}

    def differences(self, other: "Recipe") -> list[str]:
        idle = () if self.is_toy or other.is_toy else FOR_TOYS_ONLY
        names = (name for name in Recipe.model_fields if name not in idle)
        return [name for name in names if getattr(self, name) != getattr(other, name)]

    def has_data_of(self, other: "Recipe") -> bool:
        return not set(self.differences(other)) & set(DATA_SETTINGS)

    def architecture(self, inputs: int, outputs: int) -> Architecture:
        return Architecture((inputs, *self.layers, outputs), self.activation, self.batch_norm)

    def hyperparameters(self, inputs: int, outputs: int, epochs: int) -> Hyperparameters:
        return Hyperparameters(
            self.architecture(inputs, outputs),
            epochs,
            batch_size=self.batch,
            optimizer=self.optimizer,
            initialization=self.init,
            scaling=self.scaling,
            balanced=self.class_weights,
            schedule=self.schedule,
            learning_rate=self.lr,
            dropout=(self.input_dropout, *self.hidden_rates),
            l1=self.l1,
            l2=self.l2,
            max_norm=self.max_norm or math.inf,
            jitter=self.augment,
            patience=self.patience,
        )

    def streams(self, stage: int = 0) -> Streams:
        """Returns the random streams. Each stage of a resumed run has new shuffles and masks."""
        return Streams.split(self.rng(TRAINING_STREAM, stage))


def _annotations(kind: type[Kind]) -> dict[str, Kind]:
    fields = Recipe.model_fields.items()
    return {name: mark for name, each in fields for mark in each.metadata if isinstance(mark, kind)}


KINDS = _annotations(Value)
ABOUT = dict(sorted(_annotations(About).items(), key=lambda each: each[1].rank))
CURES = [name for name, about in ABOUT.items() if about.is_cure]
AnyRecipe = TypeVar("AnyRecipe", bound=Recipe)


def for_dataset(recipe: Recipe, settings: dict[str, Any]) -> dict[str, Any]:
    """Adapts settings to the dataset: on a table, `points` limits the training rows."""
    if recipe.is_toy:
        return settings
    for name in ("noise", "features"):
        if settings.get(name):
            raise Refusal(
                f"`{name}` is for the toy datasets, such as moons. Real data stays as it is. "
                "`/tune augment:0.1` adds noise to it during training."
            )
    renamed = {"rows" if name == "points" else name: value for name, value in settings.items()}
    return {name: value for name, value in renamed.items() if name != "noise"}


def checked(recipe: AnyRecipe) -> AnyRecipe:
    if recipe.batch_norm and recipe.batch < 2:
        raise Refusal(
            "Batch normalization compares the examples of a batch, so `batch` must be 2 or more."
        )
    return recipe
