"""The changes that might improve a run. Those that undo an unusual setting come first."""

import math
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

from lessons.mlp_lab.cost import training_seconds
from lessons.mlp_lab.data import TABLE_RATES, size_of, suited_batch
from lessons.mlp_lab.recipe import CURES, EPOCHS, MAX_WIDTH, Recipe
from lessons.mlp_lab.state import Run, Stage

# What held a run back. "unsteady" is for the cures of overfitting, if training loss falls too.
Fault: TypeAlias = Literal[
    "rate-too-high",
    "rate-too-low",
    "too-short",
    "too-small",
    "too-large",
    "held-back",
    "activation",
    "optimizer",
    "batch",
    "signal",
    "zero-start",
    "scaling",
    "unsteady",
    "several",
]

TOY_RATES = {"sgd": 0.1, "momentum": 0.03, "adagrad": 0.1, "rmsprop": 0.01, "adam": 0.01}
ROUND_RATES = [float(f"{digit}e{power}") for power in range(-6, 2) for digit in (1, 3)]
RATE_STEP = 3
FAR_FROM_USUAL = 6
LONGER, SHORT_RUN, LONG_RUN, LONG_RUN_SECONDS = 3, 30, 100, 2
NARROW, USUAL_WIDTH, WIDE, DEEP = 8, 32, 64, 5
PATIENCE = 20
# Validation loss that ends this many times its best has turned back up.
TURNED = 1.05
DAMPERS = (*CURES, "dropout", "input_dropout")
FAULT_OF_SETTING: dict[str, Fault] = {
    "epochs": "too-short",
    "activation": "activation",
    "optimizer": "optimizer",
    "batch": "batch",
    "init": "signal",
    "batch_norm": "signal",
    "scaling": "scaling",
}


class Remedy(NamedTuple):
    fault: Fault
    changes: tuple[tuple[str, Any], ...]  # settings, or "epochs", with their new values
    is_repair: bool = False  # it undoes an unusual setting, or the learner's last change

    def applied(self, stage: Stage) -> Stage:
        """Changes each setting as its own command would."""
        recipe, changes = stage.recipe, dict(self.changes)
        epochs = changes.pop("epochs", stage.epochs)
        for setting, value in changes.items():
            recipe = recipe.with_setting(setting, value)
        return Stage(recipe=recipe, epochs=epochs)

    def stopping_early(self) -> "Remedy":
        return self._replace(changes=tuple((dict(self.changes) | {"patience": PATIENCE}).items()))

    @property
    def adds_stopping(self) -> bool:
        return self.is_repair and len(self.changes) > 1


EARLY_STOPPING = Remedy("unsteady", (("patience", PATIENCE),))


def usual_rate(recipe: Recipe) -> float:
    return (TOY_RATES if recipe.is_toy else TABLE_RATES)[recipe.optimizer]


def suited_init(recipe: Recipe) -> str:
    return "he" if recipe.activation in ("relu", "leaky-relu", "gelu") else "xavier"


def likely_remedies(run: Run, earlier: Run | None) -> list[Remedy]:
    """Lists remedies, likeliest first. `earlier` is a run on the same data to go back to."""
    recipe, stage = run.recipe, Stage(recipe=run.recipe, epochs=run.epochs)
    repairs = [
        Remedy(_fault(recipe, *each), (each,), is_repair=True)
        for each in (*_usual_settings(run), *_taken_back(run, earlier))
    ]
    repairs = [each for each in repairs if each.applied(stage) != stage]
    # A mended network may go on to overfit, and would then lose to the broken one.
    if repairs and recipe.patience < PATIENCE / 2:
        twins = (each for repair in repairs for each in (repair, repair.stopping_early()))
        repairs = [*twins, EARLY_STOPPING]
    steps = [Remedy(_fault(recipe, *each), (each,)) for each in _small_steps(run)]
    by_result: dict[Stage, Remedy] = {}
    for remedy in (*repairs, *steps):
        by_result.setdefault(remedy.applied(stage), remedy)
    return [remedy for result, remedy in by_result.items() if result != stage]


def plain_network(recipe: Recipe) -> Remedy:
    """Makes the remedy that changes all at once to a network that suits most data."""
    plain = {
        "layers": (_usual_width(recipe),) * 2,
        "activation": "relu",
        "init": "he",
        "batch_norm": False,
        "optimizer": "adam",
        "lr": usual_rate(recipe.changed(optimizer="adam")),
        "batch": suited_batch(recipe),
        "class_weights": False,
        "schedule": "constant",
        **dict.fromkeys(DAMPERS, 0),
        "patience": PATIENCE,
    }
    now = recipe.settings() | {"dropout": max(recipe.hidden_rates, default=recipe.dropout)}
    changes = [(name, value) for name, value in plain.items() if value != now[name]]
    epochs = _long_run(recipe.changed(**plain, layer_dropout=()))
    return Remedy("several", (*changes, ("epochs", epochs)))


def _fault(recipe: Recipe, setting: str, value: Any) -> Fault:
    """Names what was wrong with the recipe, if this change mends it."""
    if setting == "lr":
        return "rate-too-low" if value > recipe.lr else "rate-too-high"
    if setting == "layers":
        if len(recipe.layers) >= DEEP > len(value):
            return "too-large"
        is_wider = min(value, default=0) > min(recipe.layers, default=0)
        return "too-small" if is_wider or sum(value) > sum(recipe.layers) else "too-large"
    if setting == "init" and recipe.init == "zero":
        return "zero-start"
    if setting in DAMPERS:
        now = (
            max(recipe.hidden_rates, default=0)
            if setting == "dropout"
            else getattr(recipe, setting)
        )
        return "held-back" if value < now else "unsteady"
    return FAULT_OF_SETTING[setting]


def _usual_settings(run: Run) -> Iterator[tuple[str, object]]:
    """Yields the usual choice for each setting that is far from it, and less of each cure."""
    recipe, usual = run.recipe, usual_rate(run.recipe)
    if not 1 / FAR_FROM_USUAL < recipe.lr / usual < FAR_FROM_USUAL:
        yield "lr", usual
    if run.epochs < SHORT_RUN and run.diverged_at is None:
        yield "epochs", max(_long_run(recipe), LONGER * run.epochs)
    if min(recipe.layers, default=0) < (NARROW if recipe.is_toy else _usual_width(recipe) / 2):
        yield "layers", (_usual_width(recipe),) * 2
    batch = min(recipe.batch, size_of(recipe).train)
    least = 0.5 if recipe.batch_norm else 1 / FAR_FROM_USUAL  # it needs examples to compare
    if not least < batch / suited_batch(recipe) < FAR_FROM_USUAL**2:
        yield "batch", suited_batch(recipe)
    if (rate := max(recipe.hidden_rates, default=0)) > 0:
        yield "dropout", 0.2 if rate > 0.4 and min(recipe.layers) >= 2 * NARROW else 0.0
    yield from ((name, 0) for name in (*CURES, "input_dropout") if getattr(recipe, name))
    if recipe.drops and recipe.scaling == "none":
        yield "scaling", "inverted"
    if recipe.layers and recipe.activation in ("linear", "sigmoid"):
        yield "activation", "relu"
    if recipe.layers and recipe.init in ("zero", "small", "large"):
        yield "init", suited_init(recipe)
    if len(recipe.layers) >= DEEP:
        yield "batch_norm", recipe.batch > 1
        yield "layers", recipe.layers[:2]


def _taken_back(run: Run, earlier: Run | None) -> Iterator[tuple[str, object]]:
    if earlier and earlier.scores.get("val_loss", math.inf) < run.scores.get("val_loss", math.inf):
        for name in run.recipe.differences(earlier.recipe):
            if name in ("lr", "layers", *FAULT_OF_SETTING) and name != "scaling":
                yield name, getattr(earlier.recipe, name)


def _small_steps(run: Run) -> Iterator[tuple[str, object]]:
    recipe, scores = run.recipe, run.scores
    lower, higher = (_round_rate(recipe.lr * each) for each in (1 / RATE_STEP, RATE_STEP))
    if run.diverged_at is not None:
        yield from (("lr", _round_rate(lower / RATE_STEP)), ("lr", lower))
    elif scores["val_loss"] > TURNED * scores["best_val_loss"]:
        yield "patience", recipe.patience or PATIENCE
        yield from (*_cures(recipe), ("lr", lower), *_larger_network(recipe))
    else:
        yield from (("lr", higher), *_larger_network(recipe))
        if not (recipe.patience and run.kept_epoch < run.epochs / 2):
            yield "epochs", max(min(LONGER * run.epochs, EPOCHS.high), run.epochs)
        yield from (("lr", lower), *_cures(recipe))


def _round_rate(rate: float) -> float:
    return min(ROUND_RATES, key=lambda each: abs(math.log(each / rate)))


def _usual_width(recipe: Recipe) -> int:
    return WIDE if size_of(recipe).inputs >= WIDE else USUAL_WIDTH


def _long_run(recipe: Recipe) -> int:
    """Gives the epochs of a thorough run, or fewer where those would be slow."""
    lengths = range(LONG_RUN, 0, -10)
    return next((n for n in lengths if training_seconds(recipe, n) <= LONG_RUN_SECONDS), 10)


def _cures(recipe: Recipe) -> Iterator[tuple[str, object]]:
    yield "l2", max(recipe.l2, 0.01)
    if recipe.layers and max(recipe.hidden_rates) < 0.5:
        yield "dropout", 0.5 if max(recipe.hidden_rates) > 0.2 else 0.3


def _larger_network(recipe: Recipe) -> Iterator[tuple[str, object]]:
    if recipe.layers and min(recipe.layers) < WIDE:
        widths = tuple(min(max(2 * width, 16), MAX_WIDTH) for width in recipe.layers)
        yield "layers", widths if len(widths) > 1 else 2 * widths
