"""The lab's pictures of a state, each with its alt text."""

import numpy as np

from engine.data.datasets import Dataset
from lessons.kit.lab import Outcome, Picture, Suggestion, Turn
from lessons.kit.text import counted, number
from lessons.mlp_lab import wording
from lessons.mlp_lab.captions import describe_run
from lessons.mlp_lab.charts import layouts
from lessons.mlp_lab.charts.curves import Curves
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.diagnosis import diagnose
from lessons.mlp_lab.masks import shown_masks
from lessons.mlp_lab.model import Model
from lessons.mlp_lab.recipe import Recipe
from lessons.mlp_lab.runs import results_of_run
from lessons.mlp_lab.state import MlpState, Run

TRAIN_NEXT = Suggestion("Train it to see the effect.", "/train 60")
# With more classes than this, the overview has no room for the confusion matrix's numbers.
CLASSES_IN_OVERVIEW = 4


def train_next(recipe: Recipe) -> Suggestion:
    return TRAIN_NEXT if recipe.is_toy else TRAIN_NEXT._replace(line="/train 100")


def current_model(turn: Turn[MlpState]) -> Model:
    """Trained if the last run had these settings, and otherwise as /train would start it."""
    state = turn.state
    data = load_data(state, turn.arrays)
    run = state.current_run
    return Model.saved(run, data, turn.arrays) if run else Model.untrained(state, data)


def shape_of(model: Model) -> str:
    return "-".join(map(str, model.network.architecture.sizes))


def overview(turn: Turn[MlpState], model: Model, *, batch_loss: bool = False) -> Picture:
    """The network above, with the data on the left and the loss curves on the right."""
    state, run, previous = turn.state, turn.state.current_run, turn.state.comparable_run

    label = wording.cures_label(state, state.without_cures)

    def curves(of: Run | None) -> Curves | None:
        return (
            Curves(**turn.arrays.get(of.curves), number=of.number, kept=of.kept_epoch)
            if of
            else None
        )

    def draw() -> bytes:
        masks = shown_masks(model, state.mask_draw)
        return layouts.overview(
            model, label, masks, curves(run), curves(previous), batch_loss=batch_loss
        )

    alt = f"A {shape_of(model)} network with {label} on {state.dataset}"
    if run is None:
        return Picture(f"{alt}, not trained yet.", draw)
    if run.diverged_at is not None:
        return Picture(f"{alt}. Its loss diverged in epoch {run.diverged_at}.", draw)
    scores = {name: number(value) for name, value in run.scores.items()}
    return Picture(
        f"{alt}. After {counted(run.kept_epoch, 'epoch')}, training loss is {scores['train_loss']} "
        f"and validation loss {scores['val_loss']}. Validation loss was lowest, "
        f"{scores['best_val_loss']}, at epoch {scores['best_epoch']}.",
        draw,
    )


def examples_picture(recipe: Recipe, data: Dataset) -> Picture:
    kinds = f"in {len(data.class_names)} classes"
    if not data.class_names:
        low, high = data.in_target_units(np.array([data.train.y.min(), data.train.y.max()]))
        kinds = f"with targets from {number(low)} to {number(high)}"
    alt = f"{wording.dataset_title(recipe)}: {len(data.train.x):,} training examples {kinds}."
    return Picture(alt, lambda: layouts.examples(Model.untrained(recipe, data)))


def confusion_picture(model: Model) -> Picture:
    counts, names = model.confusion(model.data.validation), model.data.class_names
    alt = f"A confusion matrix: {counts.trace()} of {counts.sum()} validation examples are right."
    np.fill_diagonal(counts, 0)
    if counts.any():
        truth, guess = divmod(int(counts.argmax()), len(counts))
        alt += (
            f" The commonest mistake, made {counted(counts.max(), 'time')}, is to take "
            f"{names[truth]} for {names[guess]}."
        )
    return Picture(alt, lambda: layouts.confusion(model), "confusion.png")


def run_outcome(turn: Turn[MlpState], run: Run, *, batch_loss: bool = False) -> Outcome:
    model = current_model(turn)
    pictures = [overview(turn, model, batch_loss=batch_loss)]
    if len(model.data.class_names) > CLASSES_IN_OVERVIEW:
        pictures.append(confusion_picture(model))
    return Outcome(
        text=describe_run(run, model.data, turn.state.comparable_run, turn.state.without_cures),
        state=turn.state,
        results=results_of_run(run),
        pictures=pictures,
        try_next=diagnose(run, model.data)[1],
    )


def show(turn: Turn[MlpState]) -> Outcome:
    state = turn.state
    if run := state.current_run:
        return run_outcome(turn, run)
    return Outcome(
        text=f"Your settings: {wording.summary(state, turn.fresh)}.",
        results=state.settings(),
        pictures=[overview(turn, current_model(turn))],
        try_next=train_next(state),
    )
