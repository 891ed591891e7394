"""A run in words, worked out from its own numbers."""

from engine.data.datasets import Dataset
from lessons.kit.text import counted, listed, number, percent, quoted
from lessons.mlp_lab import wording
from lessons.mlp_lab.diagnosis import NOTICEABLE, diagnose
from lessons.mlp_lab.model import TINY_WEIGHT, rare_class
from lessons.mlp_lab.state import Run

# To win by less than this share of a blind guess's errors is hardly to win.
SLIM_LEAD = 0.1


def describe_run(run: Run, data: Dataset, previous: Run | None, without_cures: str) -> str:
    if run.diverged_at is not None:
        return f"{_divergence(run)}\n{_before_divergence(run, data)}".strip()
    scores, cures = run.scores, listed(wording.cures(run.recipe)) or without_cures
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
    differences = [wording.changes(previous.recipe, run.recipe)]
    if previous.epochs != run.epochs:
        differences.append(f"epochs {previous.epochs} → {run.epochs}")
    if not any(differences) and run.legs == previous.legs:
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
