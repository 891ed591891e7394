"""Every setting that decides how a run comes out, and the values that each may take."""

import hashlib
import math
import re
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple, Self, TypeVar

from pydantic import Field, model_validator

from engine.data.shapes import SHAPES
from engine.mlp.hyperparameters import Hyperparameters, Streams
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
from lessons.mlp_lab.tabular.stored import MOST_INPUTS, StoredTable, put_table

MAX_DEPTH = 20
MAX_WIDTH = 512
ACTIVATION = Choice(*ACTIVATIONS)
OPTIMIZER = Choice(*OPTIMIZERS)
INITIALIZATION = Choice(*INITIAL_SPREADS)
SCALING = Choice("inverted", "classic", "none")
LEARNING_RATE = Number(1e-6, 100, ("0.001", "0.003", "0.01", "0.03", "0.1", "1"))
EPOCHS = Whole(1, 2000)
POINTS = Whole(10, 2000)
NOISE = Number(0, 1, ("0", "0.1", "0.2", "0.3", "0.5"))
BATCH = Whole(1, 2000)
PENALTY = Number(0, 10, ("0", "0.001", "0.01", "0.1"))
MAX_NORM = Number(0, 100, ("0", "1", "2", "3"))
PATIENCE = Whole(0, 200)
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

    @property
    def suggestions(self) -> Sequence[str]:
        return ("4", "8", "8,8", "16,16", "32,32", "8,8,8,8", "none")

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
        separators = r"[\s,;]+" if re.search(r"[.%]", str(raw)) else r",?[\s;]+"
        return tuple(Rate().parse(item) for item in _items(raw, separators))


class Features(Value):
    @property
    def suggestions(self) -> Sequence[str]:
        return ("none", *FEATURES, ",".join(FEATURES))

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
        """Stores the table."""
        inputs = sum(column.width for column in table.table().inputs)
        return cls(put_table(table, arrays), len(table.target.values), inputs, table.target.width)


Place = Annotated[int, Field(ge=0, lt=1000)]


class ColumnChoice(Record):
    """A learner's own use of a table's columns, by their places."""

    of: Annotated[str, Field(pattern="^[0-9a-f]{16}$")]  # the key of the data that it is for
    inputs: tuple[Place, ...]
    categories: tuple[Place, ...]
    group: Place | None
    regroups: bool  # the table came with another group, so the split differs
    width: Annotated[int, Field(ge=1, le=MOST_INPUTS)]  # how many inputs the network has


class Recipe(LabState):
    dataset: Annotated[str, DATASET] = "moons"
    points: Annotated[int, POINTS] = 40
    noise: Annotated[float, NOISE] = 0.3
    sample: Annotated[int, SEED] = 0  # 0 is the draw that the lessons were written for
    # Points, noise and features are for the toy datasets. These two are for the others.
    rows: Annotated[int, Whole(0, POINTS.high)] = 0  # the most to train on; 0 is all
    table: UploadedTable | None = None
    column_use: ColumnChoice | None = None  # None is the table's own
    features: Annotated[tuple[str, ...], Features()] = ()
    layers: Annotated[tuple[int, ...], Widths()] = (8, 8)
    activation: Annotated[str, ACTIVATION] = "relu"
    init: Annotated[str, INITIALIZATION] = "he"
    batch_norm: Annotated[bool, YesNo()] = False
    optimizer: Annotated[str, OPTIMIZER] = "adam"
    lr: Annotated[float, LEARNING_RATE] = 0.03
    batch: Annotated[int, BATCH] = 8
    dropout: Annotated[float, Rate()] = 0.0
    layer_dropout: Annotated[tuple[float, ...], Rates()] = ()  # replaces dropout
    input_dropout: Annotated[float, Rate()] = 0.0
    scaling: Annotated[Scaling, SCALING] = "inverted"
    mistake: Mistake = "none"
    l1: Annotated[float, PENALTY] = 0.0
    l2: Annotated[float, PENALTY] = 0.0
    max_norm: Annotated[float, MAX_NORM] = 0.0  # 0 is no limit
    patience: Annotated[int, PATIENCE] = 0  # 0 never stops early
    augment: Annotated[float, NOISE] = 0.0
    class_weights: Annotated[bool, YesNo()] = False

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
        """The choice of columns, unless a lock has since put another table in place."""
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
        """Names the examples. More points or other noise only vary the same draw."""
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
