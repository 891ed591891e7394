"""A run in words, from its own numbers: how it went, and what to try next."""

from engine.data.datasets import Dataset
from lessons.kit.explained import Figure
from lessons.kit.lab import Outcome, Suggestion, Turn
from lessons.kit.text import counted, listed, number, percent, quoted
from lessons.mlp_lab.model import TINY_WEIGHT, Model, baseline_loss, current_model, rare_class
from lessons.mlp_lab.recipe import LEARNING_RATE
from lessons.mlp_lab.remedies import usual_rate
from lessons.mlp_lab.runs import curves_of
from lessons.mlp_lab.state import MlpState, Run
from lessons.mlp_lab.symptoms import (
    NOTICEABLE,
    SLIGHT,
    heavy_rows,
    last_good_epoch,
    shape_of_curves,
)
from lessons.mlp_lab.views.figures import (
    best_figures,
    inputs_figure,
    loss_figure,
    run_figure,
    score_figures,
    setting_figures,
)
from lessons.mlp_lab.views.pictures import (
    CLASSES_IN_OVERVIEW,
    confusion_picture,
    overview_picture,
    train_next,
)
from lessons.mlp_lab.views.symptoms import (
    BLIND,
    FATES,
    describe_curves,
    describe_heavy_rows,
    fate_of,
)
from lessons.mlp_lab.wording import (
    cure_labels,
    describe_changes,
    describe_settings,
    line_that_sets,
    training_labels,
)

# To win by less than this share of a blind guess's errors is hardly to win.
SLIM_LEAD = 0.1
WHY = Suggestion("I can test what would improve it.", "/why", "Why?")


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
    results = results_of_run(run)
    results["changes"] = len(run.recipe.differences(turn.state.runs[0].recipe))
    results |= {
        "parameters": model.network.architecture.parameter_count,
        "examples": len(model.data.train.x),
        "blind_loss": baseline_loss(model.data),
        "learned": run.diverged_at is None and has_learned(run.scores, model.data),
        "curves": None,
    }
    if run.diverged_at is None:
        curves, rows = curves_of(run, turn.arrays), heavy_rows(model)
        shape = shape_of_curves(curves)
        if rows and rows.loss == "validation" and shape == "parted" and not run.recipe.is_toy:
            shape = "rose"  # a few wild rows can't show that it does worse on new ones at large
        # A dead network's loss falls too, toward a blind guess's.
        is_blind = not results["learned"] and shape not in ("stopped", "worse", "flat")
        seen = [BLIND if is_blind else describe_curves(curves, shape)]
        if shape == "level" and run.recipe.schedule != "constant":
            seen.append("The schedule had brought the rate near 0 by then, which may be why.")
        if rows:
            seen.append(describe_heavy_rows(rows, model.data))
        if run.recipe.init == "zero" and run.recipe.layers and run.kept_epoch:
            results["zero_start"] = fate = fate_of(model.network)
            seen.append(FATES[fate])
        text = describe_run(run, model.data, seen, turn.state)
        results["last_epoch"] = last = len(curves.val_loss) - 1
        figures = _figures(run, model, last, shape in ("parted", "rose") and not is_blind)
        results["last_good_epoch"] = last_good_epoch(curves)
        results |= {"curves": shape, "heavy_rows": rows.heavy if rows else 0}
    else:
        text = _divergence(run)
        figures = [run_figure(run) if run.diverged_at else inputs_figure(model)]
        if run.diverged_at and {"val_mae", "val_accuracy"} & run.scores.keys():
            when = "Up to there" if run.kept_epoch else "Untrained"
            sentence = against_baseline(run.scores, model.data)
            text += f"\n{when}, {sentence[0].lower()}{sentence[1:]}"
            figures += score_figures(run.scores, model.data)
    if batch_loss and run.diverged_at is None:
        ends = number(run.scores["batch_loss"])
        text += f"\nThe dotted line, the training loss with any dropout on, ends at {ends}."
        how = "The training loss as measured during the epoch, batch by batch."
        figures.append(Figure("Training loss with dropout on", ends, how))
    try_next = what_next(turn, run)
    return Outcome(
        text=text,
        state=turn.state,
        results=results,
        figures=figures,
        pictures=pictures,
        buttons=[] if try_next is WHY else [WHY.aside],
        try_next=try_next,
    )


def _figures(run: Run, model: Model, last_epoch: int, names_best: bool) -> list[Figure]:
    scores, data = run.scores, model.data
    epoch = f"One epoch is one pass through all {len(data.train.x):,} training examples."
    if last_epoch < run.epochs:
        epoch += f" With early stopping, it ended at epoch {last_epoch} of up to {run.epochs:,}."
    figures = [
        loss_figure(scores["val_loss"], data),
        loss_figure(scores["train_loss"], data, "train"),
        *score_figures(scores, data),
        Figure(
            "Epochs", f"{run.epochs:,}", f"{epoch} It kept the weights of epoch {run.kept_epoch}."
        ),
    ]
    if names_best:
        figures += best_figures(scores["best_val_loss"], int(scores["best_epoch"]))
    if run.recipe.l1 or run.recipe.l2:
        how = f"The share of its weights between −{TINY_WEIGHT} and {TINY_WEIGHT}."
        figures.append(Figure("Weights near zero", percent(scores["tiny_weights"]), how))
    return figures


def show(turn: Turn[MlpState]) -> Outcome:
    state = turn.state
    if run := state.current_run:
        return run_outcome(turn, run)
    model = current_model(turn)
    return Outcome(
        text=f"Your settings: {describe_settings(state, turn.fresh)}.",
        results=state.settings(),
        figures=[*setting_figures(state, ["layers", "dropout"]), inputs_figure(model)],
        pictures=[overview_picture(turn, model)],
        try_next=train_next(state),
    )


def describe_run(run: Run, data: Dataset, symptoms: list[str], state: MlpState) -> str:
    scores, previous = run.scores, state.comparable_run
    cures = listed(training_labels(run.recipe)) or state.without_cures
    epochs = counted(run.epochs, "epoch")
    if run.recipe.patience:
        epochs = f"up to {epochs}"
    lines = [
        f"**Run {run.number}: {epochs}, {cures}.**",
        f"Loss (how wrong it is): **{number(scores['train_loss'])}** on training examples, "
        f"**{number(scores['val_loss'])}** on new (validation) ones.",
        against_baseline(run.scores, data),
        *symptoms,
    ]
    if run.recipe.l1 or run.recipe.l2:
        lines.append(
            f"{percent(scores['tiny_weights'])} of its weights are within {TINY_WEIGHT} of zero."
        )
    if previous and previous.diverged_at is None:
        lines.append(_against_previous(run, previous))
    return "\n".join(lines)


def has_learned(scores: dict[str, float], data: Dataset) -> bool:
    """Tells whether it clearly beats a blind guess, in training loss or in validation score."""
    if scores["train_loss"] < (1 - SLIGHT) * baseline_loss(data):
        return True
    if "val_mae" in scores:
        return _verdict(scores["val_mae"], scores["baseline_mae"]) == "beats"
    return _verdict(1 - scores["val_accuracy"], 1 - scores["baseline_accuracy"]) == "beats"


def against_baseline(scores: dict[str, float], data: Dataset) -> str:
    if "val_mae" in scores:
        ours, blind = scores["val_mae"], scores["baseline_mae"]
        verdict = "is about the same as" if number(ours) == number(blind) else _verdict(ours, blind)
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


def _against_previous(run: Run, previous: Run) -> str:
    differences = [describe_changes(previous.recipe, run.recipe)]
    if previous.epochs != run.epochs:
        differences.append(f"epochs {previous.epochs} → {run.epochs}")
    if not any(differences) and run.stages == previous.stages:
        return f"Run {previous.number} had the same settings and seed, so it came out the same."
    old, new = previous.scores, run.scores
    text = (
        f"Since run {previous.number} ({', '.join(filter(None, differences)) or 'same settings'}): "
        f"validation loss {number(old['val_loss'])} → {number(new['val_loss'])}."
    )
    if gap_shrank_for_the_worse(old, new):
        text += " The gap between the curves shrank, but only because the model got worse."
    return text


def gap_shrank_for_the_worse(old: dict[str, float], new: dict[str, float]) -> bool:
    shrank = abs(new["gap"]) < old["gap"] - 2 * NOTICEABLE
    return shrank and new["val_loss"] > old["val_loss"] + NOTICEABLE


def _divergence(run: Run) -> str:
    if run.diverged_at == 0:
        return (
            f"**Run {run.number} overflowed before its first step.** The first weights are so "
            "large that the numbers outgrow the computer as they pass through the layers."
        )
    cause = (
        "That happens when steps overshoot. Their size depends on the learning rate, here "
        f"{run.recipe.lr:g}, and on other settings too."
    )
    if run.recipe.init == "large":
        cause = "Large first weights can do that, even at a low learning rate."
    return (
        f"**Run {run.number} diverged in epoch {run.diverged_at}.** The loss shot up so far that "
        "I stopped the run, and the chart ends before that. Nothing is broken. "
        f"{cause} It keeps the weights of epoch {run.kept_epoch}."
    )


def what_next(turn: Turn[MlpState], run: Run) -> Suggestion:
    """Suggests a lower rate after a divergence. Otherwise /why, as no change is sure to help."""
    recipe = run.recipe
    # Large first weights can overflow at any rate.
    if not run.diverged_at or recipe.init == "large":
        return WHY
    rate = max(LEARNING_RATE.low, min(recipe.lr / 10, usual_rate(recipe)))
    smaller = Suggestion("Take smaller steps.", line_that_sets("lr", rate))
    return smaller if turn.allows(smaller.line, turn.state.changed(lr=rate)) else WHY
