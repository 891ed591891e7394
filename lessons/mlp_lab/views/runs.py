"""A run in words, from its own numbers: how it went, and what to try next."""

from engine.data.datasets import Dataset
from lessons.kit.lab import SEED, Outcome, Suggestion, Turn
from lessons.kit.text import counted, listed, number, percent, quoted
from lessons.mlp_lab.model import TINY_WEIGHT, baseline_loss, current_model, rare_class
from lessons.mlp_lab.recipe import EPOCHS, LEARNING_RATE, POINTS, Recipe
from lessons.mlp_lab.state import MlpState, Run
from lessons.mlp_lab.views.pictures import (
    CLASSES_IN_OVERVIEW,
    confusion_picture,
    overview_picture,
    train_next,
)
from lessons.mlp_lab.views.settings import cure_labels, describe_changes, describe_settings

# To win by less than this share of a blind guess's errors is hardly to win.
SLIM_LEAD = 0.1
OVERFIT_RISE = 1.15
# A training loss above this share of a blind guess's means that little was learned.
UNDERFIT_SHARE = 0.6
# With a rare class all losses are small, so a gap also counts by its share of a blind guess's.
WIDE_GAP, WIDE_SHARE = 0.15, 0.25
NOTICEABLE = 0.01
STRONG_PENALTY = 0.01
HIGH_RATE = 0.3


def results_of_run(run: Run) -> dict[str, object]:
    return {
        **run.recipe.settings(),
        **dict.fromkeys(("train_loss", "val_loss", "best_val_loss", "gap")),
        **run.scores,
        "best_epoch": int(run.scores["best_epoch"]),
        "neurons": sum(run.recipe.layers),
        "cures": len(cure_labels(run.recipe)),
        "epochs": run.epochs,
        "kept_epoch": run.kept_epoch,
        "diverged": run.diverged_at is not None,
        "diverged_at": run.diverged_at,
        "run": run.number,
    }


def run_outcome(turn: Turn[MlpState], run: Run, *, batch_loss: bool = False) -> Outcome:
    model = current_model(turn)
    pictures = [overview_picture(turn, model, batch_loss=batch_loss)]
    if len(model.data.class_names) > CLASSES_IN_OVERVIEW:
        pictures.append(confusion_picture(model))
    text = describe_run(run, model.data, turn.state.comparable_run, turn.state.without_cures)
    if batch_loss and run.diverged_at is None:
        text += (
            f"\nThe dotted line ends at {number(run.scores['batch_loss'])}. It is the training "
            "loss as measured during training, with any dropout on."
        )
    return Outcome(
        text=text,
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
        text=f"Your settings: {describe_settings(state, turn.fresh)}.",
        results=state.settings(),
        pictures=[overview_picture(turn, current_model(turn))],
        try_next=train_next(state),
    )


def describe_run(run: Run, data: Dataset, previous: Run | None, without_cures: str) -> str:
    if run.diverged_at is not None:
        return f"{_divergence(run)}\n{_before_divergence(run, data)}".strip()
    scores, cures = run.scores, listed(cure_labels(run.recipe)) or without_cures
    epochs = "up to " * bool(run.recipe.patience) + counted(run.epochs, "epoch")
    lines = [
        f"**Run {run.number}: {epochs}, {cures}.**",
        f"Loss (how wrong it is): **{number(scores['train_loss'])}** on its training examples, "
        f"**{number(scores['val_loss'])}** on unseen validation ones.",
        against_baseline(run.scores, data),
        diagnose(run, data)[0],
    ]
    if run.recipe.l1 or run.recipe.l2:
        lines.append(
            f"{percent(scores['tiny_weights'])} of its weights are within {TINY_WEIGHT} of zero."
        )
    if previous and previous.diverged_at is None:
        lines.append(_against_previous(run, previous))
    return "\n".join(lines)


def against_baseline(scores: dict[str, float], data: Dataset) -> str:
    if "val_mae" in scores:
        ours, blind = scores["val_mae"], scores["baseline_mae"]
        verdict = _verdict(ours, blind)
        return (
            f"On new examples it is off by {number(ours)} on average, which {verdict} always "
            f"guessing the mean ({number(blind)})."
        )
    ours, blind = scores["val_accuracy"], scores["baseline_accuracy"]
    verdict = _verdict(1 - ours, 1 - blind)
    text = (
        f"It gets {percent(ours)} of the new ones right, which {verdict} always guessing the "
        f"commonest class ({percent(blind)})."
    )
    if (rare := rare_class(data)) is None:
        return text
    return (
        f"{text} Of the rare class, {quoted(data.class_names[rare], 30)}, it finds "
        f"{scores['rare_found']:.0f} of {scores['rare_total']:.0f}."
    )


def _verdict(error: float, blind_error: float) -> str:
    if error >= blind_error:
        return "doesn't beat"
    return "barely beats" if error > (1 - SLIM_LEAD) * blind_error else "beats"


def _before_divergence(run: Run, data: Dataset) -> str:
    if not {"val_mae", "val_accuracy"} & run.scores.keys():
        return ""
    when = "Up to there" if run.kept_epoch else "Untrained"
    sentence = against_baseline(run.scores, data)
    return f"{when}, {sentence[0].lower()}{sentence[1:]}" if run.diverged_at else ""


def _against_previous(run: Run, previous: Run) -> str:
    differences = [describe_changes(previous.recipe, run.recipe)]
    if previous.epochs != run.epochs:
        differences.append(f"epochs {previous.epochs} → {run.epochs}")
    if not any(differences) and run.stages == previous.stages:
        return f"Run {previous.number} had the same settings and seed, so it came out the same."
    old, new = previous.scores, run.scores
    text = (
        f"Since run {previous.number} ({', '.join(filter(None, differences)) or 'same settings'}): "
        f"validation loss {number(old['val_loss'])} → {number(new['val_loss'])}, "
        f"gap between the curves {old['gap']:z.2f} → {new['gap']:z.2f}."
    )
    if new["gap"] < old["gap"] - NOTICEABLE and new["val_loss"] > old["val_loss"] + NOTICEABLE:
        text += " The gap shrank, but only because the model got worse."
    return text


def _divergence(run: Run) -> str:
    if run.diverged_at == 0:
        return (
            f"**Run {run.number} overflowed before its first step.** The first weights are so "
            "large that the numbers outgrow the computer as they pass through the layers."
        )
    return (
        f"**Run {run.number} diverged in epoch {run.diverged_at}.** The loss shot up instead of "
        "falling: each step overshot, and the next overshot further. Nothing is broken. "
        f"The learning rate, {run.recipe.lr:g}, is too high for this network. "
        f"The chart stops at epoch {run.kept_epoch}."
    )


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
