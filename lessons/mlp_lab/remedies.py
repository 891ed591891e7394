"""The changes that might improve a run, likeliest first. Each takes one command at most."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from lessons.mlp_lab.data import TABLE_RATES
from lessons.mlp_lab.recipe import CURES, EPOCHS, MAX_WIDTH, Recipe
from lessons.mlp_lab.state import Run, Stage

# What held a run back, if the change lowers both losses. "unsteady" is for the cures of
# overfitting, which should raise the training loss.
Fault: TypeAlias = Literal[
    "rate-too-high",
    "rate-too-low",
    "too-short",
    "too-small",
    "held-back",
    "activation",
    "signal",
    "zero-start",
    "scaling",
    "unsteady",
]

TOY_RATES = {"sgd": 0.1, "momentum": 0.03, "adagrad": 0.1, "rmsprop": 0.01, "adam": 0.01}
ROUND_RATES = [float(f"{digit}e{power}") for power in range(-6, 2) for digit in (1, 3)]
RATE_STEP = 3
FAR_FROM_USUAL = 6
LONGER, SHORTEST_LONG_RUN = 3, 30
WIDE, DEEP = 64, 5
# Validation loss that ends this many times its best has turned back up.
TURNED = 1.05


class Remedy(NamedTuple):
    fault: Fault
    setting: str  # or "epochs"
    value: object

    def applied(self, stage: Stage) -> Stage:
        """Changes the setting as its own command would."""
        if self.setting == "epochs":
            return Stage.model_validate({"recipe": stage.recipe, "epochs": self.value})
        recipe = stage.recipe.with_setting(self.setting, self.value)
        return Stage(recipe=recipe, epochs=stage.epochs)


def usual_rate(recipe: Recipe) -> float:
    return (TOY_RATES if recipe.is_toy else TABLE_RATES)[recipe.optimizer]


def suited_init(recipe: Recipe) -> str:
    return "he" if recipe.activation in ("relu", "leaky-relu", "gelu") else "xavier"


def likely_remedies(run: Run) -> list[Remedy]:
    recipe, scores = run.recipe, run.scores
    rates = [_rate(recipe, recipe.lr / RATE_STEP), _rate(recipe, recipe.lr * RATE_STEP)]
    if run.diverged_at is not None:
        likely = rates[:1]
    elif scores["val_loss"] > TURNED * scores["best_val_loss"]:
        likely = [*_cures(recipe), rates[0], *_weaker_cures(recipe), *_larger_network(recipe)]
    else:
        longer = min(max(LONGER * run.epochs, SHORTEST_LONG_RUN), EPOCHS.high)
        likely = [rates[1], *_weaker_cures(recipe), *_larger_network(recipe)]
        if run.epochs < longer and not (recipe.patience and run.kept_epoch < run.epochs / 2):
            likely.append(Remedy("too-short", "epochs", longer))
        likely += [rates[0], *_cures(recipe)[1:]]
    remedies = dict.fromkeys([*_usual_settings(recipe), *likely])
    return [each for each in remedies if each.value != getattr(recipe, each.setting, None)]


def _rate(recipe: Recipe, rate: float) -> Remedy:
    """Makes the remedy that sets the round learning rate nearest to this one."""
    rate = min(ROUND_RATES, key=lambda each: abs(math.log(each / rate)))
    return Remedy("rate-too-low" if rate > recipe.lr else "rate-too-high", "lr", rate)


def _usual_settings(recipe: Recipe) -> Iterator[Remedy]:
    """Yields the usual choice for each setting that is far from it."""
    if not 1 / FAR_FROM_USUAL < recipe.lr / usual_rate(recipe) < FAR_FROM_USUAL:
        yield _rate(recipe, usual_rate(recipe))
    if not recipe.layers:
        return
    if recipe.activation in ("linear", "sigmoid"):
        yield Remedy("activation", "activation", "relu")
    if recipe.init == "zero":
        yield Remedy("zero-start", "init", suited_init(recipe))
    if recipe.init in ("small", "large"):
        yield Remedy("signal", "init", suited_init(recipe))
    if len(recipe.layers) >= DEEP and recipe.batch > 1:
        yield Remedy("signal", "batch_norm", True)
    if recipe.drops and recipe.scaling == "none":
        yield Remedy("scaling", "scaling", "inverted")


def _cures(recipe: Recipe) -> list[Remedy]:
    """Lists the cures for overfitting, with early stopping first."""
    cures = [
        Remedy("unsteady", "patience", recipe.patience or 10),
        Remedy("unsteady", "l2", max(recipe.l2, 0.01)),
    ]
    if recipe.layers and max(recipe.hidden_rates) < 0.5:
        cures.append(Remedy("unsteady", "dropout", 0.5 if max(recipe.hidden_rates) > 0.2 else 0.3))
    return cures


def _weaker_cures(recipe: Recipe) -> Iterator[Remedy]:
    """Yields a remedy that weakens or switches off each cure in use."""
    if (rate := max(recipe.hidden_rates, default=0)) > 0:
        yield Remedy("held-back", "dropout", 0.2 if rate > 0.4 else 0.0)
    for name in (*CURES, "input_dropout"):
        if getattr(recipe, name):
            yield Remedy("held-back", name, 0)


def _larger_network(recipe: Recipe) -> Iterator[Remedy]:
    if min(recipe.layers, default=0) < WIDE:
        widths = tuple(min(max(2 * width, 16), MAX_WIDTH) for width in recipe.layers) or (16,)
        yield Remedy("too-small", "layers", widths if len(widths) > 1 else 2 * widths)
