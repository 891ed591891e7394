"""The dataset that a recipe names, and the settings that suit it."""

import math
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.data.datasets import Dataset, Split, split_sizes
from engine.data.shapes import HELD_OUT_POINTS, SHAPES, make_curve, make_points
from lessons.kit.array_store import ArrayStore
from lessons.kit.lab import Turn
from lessons.kit.reply import Button, Refusal
from lessons.mlp_lab.bundled import BUNDLED
from lessons.mlp_lab.features import add_features, feature_names
from lessons.mlp_lab.recipe import CLASS, ColumnChoice, Recipe, UploadedTable
from lessons.mlp_lab.state import MlpState
from lessons.tables.stored import StoredTable, Use, get_table
from lessons.tables.table import Table, table_dataset

# Of 30 draws of each shape, the one on which the #dropout lesson shows most clearly.
CHOSEN_DRAWS = {"moons": 0, "circles": 28, "xor": 25}
NO_UPLOAD = "That needs a table of your own. `/upload` takes one."
NO_CLASS_TABLE = (
    "This channel has no table for the class. A teacher gives one with `/class dataset`."
)
TAKEN_AWAY = (
    "That needs a table that your teacher has taken away. `/reset` or `/dataset` gives you other "
    "examples."
)
# A command loads its data several times, so the last table is cached for the life of its store.
_last_table: WeakKeyDictionary[ArrayStore, tuple[Recipe, Dataset]] = WeakKeyDictionary()
TABLE_RATES = {"sgd": 0.05, "momentum": 0.01, "adagrad": 0.03, "rmsprop": 0.002, "adam": 0.002}
STEPS_AN_EPOCH = 30
SUITED = ("layers", "lr", "batch")


class Size(NamedTuple):
    train: int
    validation: int
    inputs: int
    outputs: int


def size_of(recipe: Recipe) -> Size:
    """Counts without loading the data, so that a job over budget is refused at once.

    Where related rows stay together, the split is only near these sizes.
    """
    if not recipe.is_toy:
        table = BUNDLED.get(recipe.dataset) or _upload_of(recipe)
        train, validation, _ = split_sizes(table.rows)
        inputs = recipe.own_use.width if recipe.own_use else table.inputs
        return Size(min(train, recipe.rows or train), validation, inputs, table.outputs)
    shape = SHAPES.get(recipe.dataset)
    axes, classes = (2, max(shape.labels) + 1) if shape else (1, 0)
    inputs = axes + len(feature_names(recipe.features, axes))
    return Size(recipe.points, HELD_OUT_POINTS, inputs, classes if classes > 2 else 1)


def load_data(recipe: Recipe, arrays: ArrayStore) -> Dataset:
    if recipe.is_toy:
        return _toy(recipe)
    if arrays not in _last_table or not recipe.has_data_of(_last_table[arrays][0]):
        _last_table[arrays] = recipe, _table(recipe, arrays)
    return _last_table[arrays][1]


def _upload_of(recipe: Recipe) -> UploadedTable:
    if recipe.table is None:
        raise Refusal(NO_CLASS_TABLE if recipe.dataset == CLASS else NO_UPLOAD)
    return recipe.table


def stored_table(recipe: Recipe, arrays: ArrayStore) -> StoredTable | None:
    """Loads the recipe's table. Toy points and images have none."""
    if recipe.is_toy:
        return None
    if bundled := BUNDLED.get(recipe.dataset):
        return StoredTable.of(bundled.table()) if bundled.table else None
    if (reference := _upload_of(recipe).cells) not in arrays.blobs:
        if recipe.dataset == CLASS:
            raise Refusal(TAKEN_AWAY, Button.typing("/reset", primary=True))
        raise Refusal(NO_UPLOAD)
    return get_table(reference, arrays)


def use_of(recipe: Recipe, stored: StoredTable) -> Use:
    own = recipe.own_use
    return Use(own.inputs, own.categories, own.group) if own else stored.use


def column_choice(recipe: Recipe, stored: StoredTable, use: Use) -> ColumnChoice | None:
    """Turns a use of columns into a setting, or refuses it. The table's own use gives None."""
    width = sum(column.width for column in stored.table(use).inputs)
    regroups = use.group != stored.use.group
    choice = ColumnChoice(of=recipe.data_key, **use._asdict(), regroups=regroups, width=width)
    return None if use == stored.use else choice


def table_of(recipe: Recipe, arrays: ArrayStore) -> Table | None:
    stored = stored_table(recipe, arrays)
    return stored.table(use_of(recipe, stored)) if stored else None


def _table(recipe: Recipe, arrays: ArrayStore) -> Dataset:
    rng = np.random.default_rng(recipe.sample)
    if table := table_of(recipe, arrays):
        return table_dataset(table, rng, recipe.rows)
    images = BUNDLED[recipe.dataset].images
    assert images
    return images(rng, recipe.rows)


def _toy(recipe: Recipe) -> Dataset:
    draw = [recipe.sample, 1] if recipe.sample else [CHOSEN_DRAWS.get(recipe.dataset, 0)]
    rngs = np.random.default_rng(draw).spawn(3)
    if recipe.dataset in SHAPES:
        data = make_points(SHAPES[recipe.dataset], rngs, recipe.points, recipe.noise)
    else:
        data = make_curve(rngs, recipe.points, recipe.noise)

    def widened(split: Split) -> Split:
        return Split(add_features(split.x, recipe.features), split.y)

    return replace(
        data,
        train=widened(data.train),
        validation=widened(data.validation),
        test=widened(data.test),
        input_names=data.input_names + feature_names(recipe.features, data.axes),
    )


def suited_batch(recipe: Recipe) -> int:
    return min(max(1 << round(math.log2(max(1, size_of(recipe).train / STEPS_AN_EPOCH))), 8), 256)


def suited(turn: Turn[MlpState], after: MlpState) -> MlpState:
    """Picks layers, rate and batch for new data. The same table, or toy to toy, keeps them."""
    before, usual = turn.state, turn.fresh
    same = (before.dataset, before.table) == (after.dataset, after.table)
    if same or (before.is_toy and after.is_toy):
        return after
    if after.is_toy:
        toy = usual if usual.is_toy else Recipe()
        settings = {name: getattr(toy, name) for name in SUITED}
    else:
        settings = {
            "layers": (64, 64) if after.dataset in ("digits", "mnist") else (32, 32),
            "lr": TABLE_RATES[after.optimizer],
            "batch": suited_batch(after),
            "features": (),
        }
    if "layer_dropout" in turn.locked and after.layer_dropout:
        del settings["layers"]  # its rates are for these layers
    settings = {name: value for name, value in settings.items() if name not in turn.locked}
    keeps_rates = len(settings.get("layers", after.layers)) == len(after.layers)
    return after.changed(**settings, layer_dropout=after.layer_dropout if keeps_rates else ())
