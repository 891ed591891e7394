"""Whether a run overfits or underfits, and what to try about it."""

from engine.data.datasets import Dataset
from lessons.kit.lab import SEED, Suggestion
from lessons.kit.text import number
from lessons.mlp_lab.model import baseline_loss
from lessons.mlp_lab.recipe import Recipe
from lessons.mlp_lab.state import Run
from lessons.mlp_lab.values import EPOCHS, LEARNING_RATE, POINTS

OVERFIT_RISE = 1.15
# A training loss above this share of a blind guess's means that little was learned.
UNDERFIT_SHARE = 0.6
# With a rare class all losses are small, so a gap also counts by its share of a blind guess's.
WIDE_GAP, WIDE_SHARE = 0.15, 0.25
NOTICEABLE = 0.01
STRONG_PENALTY = 0.01
HIGH_RATE = 0.3


def diagnose(run: Run, data: Dataset) -> tuple[str, Suggestion]:
    scores, recipe = run.scores, run.recipe
    if run.diverged_at == 0:
        return "", Suggestion("Start from weights of a safe size.", "/tune init:he")
    if run.diverged_at is not None:
        return "", smaller_steps(recipe)
    seed = (recipe.seed + 1) % (SEED.high + 1)
    more_data = another_seed = Suggestion("Check that it wasn't luck.", f"/seed {seed}")
    if recipe.is_toy and recipe.points < POINTS.high:
        points = min(POINTS.high, recipe.points * 4)
        more_data = Suggestion("See what more data does.", f"/tune points:{points}")
    cure = more_data if recipe.drops else Suggestion("Try a cure.", "/dropout 0.3")
    if recipe.patience and run.kept_epoch < run.epochs:
        return f"Early stopping kept the weights of epoch {run.kept_epoch}, the best.", more_data

    blind, best = baseline_loss(data), scores["best_val_loss"]
    wide = max(NOTICEABLE, min(WIDE_GAP, WIDE_SHARE * blind))
    rise = scores["val_loss"] / max(best, NOTICEABLE)
    # A loss that has doubled is worth a word even where it is still small.
    parted = rise >= OVERFIT_RISE and scores["gap"] > (wide if rise < 2 else wide / 3)
    # This comes first: on noisy data, a network memorizes long before its training loss is low.
    if parted and scores["train_loss"] < blind:
        grown = (
            f"{100 * (rise - 1):.0f}% higher" if rise < 2 else f"at {number(scores['val_loss'])}"
        )
        text = f"Validation loss was best at epoch {scores['best_epoch']:.0f} ({number(best)})"
        return f"{text} and ended {grown}. That is **overfitting**.", cure
    if scores["train_loss"] > UNDERFIT_SHARE * blind:
        text = "It fits even its training examples poorly. That is **underfitting**."
        return text, _for_underfitting(run)
    if scores["gap"] > wide:
        return "It does clearly better on the examples it has seen than on new ones.", cure
    if scores["gap"] < -wide:
        return "It does better on the validation examples, which may just be easier.", another_seed
    text = "The two losses are close, so what it learned carries over to new examples."
    return text, another_seed


def smaller_steps(recipe: Recipe, at_most: float = 0.03) -> Suggestion:
    rate = max(LEARNING_RATE.low, min(recipe.lr / 10, at_most))
    return Suggestion("Take smaller steps.", f"/lr {rate:g}")


def _for_underfitting(run: Run) -> Suggestion:
    recipe = run.recipe
    if any(rate > 0.4 for rate in recipe.hidden_rates):
        return Suggestion("Drop fewer neurons.", "/dropout 0.3")
    if recipe.input_dropout > 0.2:
        return Suggestion("Hide fewer inputs.", "/tune input_dropout:0")
    for penalty in ("l1", "l2"):
        if (strength := getattr(recipe, penalty)) >= STRONG_PENALTY:
            return Suggestion("Weaken the penalty.", f"/tune {penalty}:{strength / 10:g}")
    if recipe.lr >= HIGH_RATE and recipe.optimizer != "sgd":
        return smaller_steps(recipe)
    if min(recipe.layers, default=0) < 3:
        return Suggestion("Give it more neurons.", "/layers 8,8")
    if recipe.activation == "linear":
        return Suggestion("Let its neurons bend.", "/activation relu")
    if run.epochs < EPOCHS.high:
        return Suggestion("Give it longer.", f"/train {min(EPOCHS.high, max(60, 3 * run.epochs))}")
    return Suggestion("Look for a better step size.", "/sweep lr epochs:60")
