"""How well the network reads digits: after training, where it errs, and against an MLP."""

from collections import Counter

import numpy as np

from engine.images.convnet import predict
from engine.mlp.network import raw_outputs
from lessons.cnn_filters import digits
from lessons.cnn_filters.charts import scores as charts
from lessons.cnn_filters.state import CnnState
from lessons.kit.lab import Outcome, Picture, Suggestion, Turn
from lessons.kit.text import counted, percent

MISTAKES_SHOWN = 12
SHIFTS = range(5)
QUOTED_SHIFT = 3


def training(turn: Turn[CnnState]) -> Outcome:
    state, run = turn.state, digits.last_run(turn.state)
    finding = (
        f"After {counted(run.epochs, 'epoch')} it reads **{percent(run.val_accuracy[-1])}** of "
        f"{digits.HELD_OUT:,} digits that it never learned from. With its first, random filters it "
        f"got {percent(run.val_accuracy[0])}."
    )
    text = f"**A network with two layers of filters.** {finding}"
    if run.seed != state.seed:
        text += f"\nThis run used seed {run.seed}. Train again to use seed {state.seed}."
    curves = {name: getattr(run, name) for name in ("train_loss", "val_loss")}
    curves |= {name: getattr(run, name) for name in ("train_accuracy", "val_accuracy")}
    examples = digits.split()[0].images[::400, :, :, 0]
    alt = f"Ten handwritten digits, and accuracy by epoch. {finding.replace('**', '')}"
    return Outcome(
        text=text,
        state=state,
        results=state.settings()
        | {name: curve[-1] for name, curve in curves.items()}
        | {"best_val_loss": min(run.val_loss), "best_epoch": np.argmin(run.val_loss)}
        | {"epochs": run.epochs, "diverged": False, "parameters": digits.DESIGN.parameter_count},
        pictures=[Picture(alt, lambda: charts.training(run, examples))],
        try_next=Suggestion("See the filters that it found.", "/inspect filters"),
    )


def mistakes(turn: Turn[CnnState]) -> Outcome:
    images, labels = digits.split()[1]
    chances = predict(digits.trained(turn), images)
    guesses, sureness = chances.argmax(axis=1), chances.max(axis=1)
    wrong = np.flatnonzero(guesses != labels)
    shown = wrong[np.argsort(-sureness[wrong])][:MISTAKES_SHOWN]
    finding = f"It misreads {len(wrong)} of {len(labels):,} new digits."
    pairs = Counter(zip(labels[wrong], guesses[wrong], strict=True))
    for (truth, guess), count in pairs.most_common(1):
        finding += f" Its commonest slip is to read {truth} as {guess}: {counted(count, 'time')}."
    return Outcome(
        text=f"**Mistakes.** {finding} These are the {len(shown)} that it was surest about.",
        results={"mistakes": len(wrong), "surest": sureness[wrong].max(initial=0)},
        pictures=[
            Picture(
                f"{len(shown)} misread digits. {finding}",
                lambda: charts.mistakes(
                    images[shown, :, :, 0], labels[shown], guesses[shown], sureness[shown]
                ),
            )
        ],
        try_next=Suggestion("Compare it with a network that has no filters.", "/inspect shift"),
    )


def shift(turn: Turn[CnnState]) -> Outcome:
    network, (images, labels) = digits.trained(turn), digits.split()[1]
    rival = digits.train_mlp(digits.last_run(turn.state).seed, turn.report)
    cnn, mlp = [], []
    for pixels in SHIFTS:
        moved = digits.shifted(images, pixels)
        as_rows = moved.reshape(len(moved), -1)
        cnn.append(float(np.mean(predict(network, moved).argmax(axis=1) == labels)))
        mlp.append(float(np.mean(raw_outputs(rival, as_rows)[0].argmax(axis=1) == labels)))
    finding = (
        f"With the digits moved {QUOTED_SHIFT} pixels to the right, your CNN goes from "
        f"{percent(cnn[0])} to {percent(cnn[QUOTED_SHIFT])}, and the MLP from {percent(mlp[0])} "
        f"to {percent(mlp[QUOTED_SHIFT])}."
    )
    sizes = digits.DESIGN.parameter_count, rival.architecture.parameter_count
    examples = [digits.shifted(images[300:301], pixels)[0, :, :, 0] for pixels in SHIFTS]
    return Outcome(
        text=(
            f"**Filters against no filters.** I trained an MLP on the same centred digits, for "
            f"{digits.MLP.epochs} epochs. It has {sizes[1]:,} numbers to learn, and your CNN "
            f"{sizes[0]:,}.\n{finding}"
        ),
        results={
            "cnn_accuracy": cnn,
            "mlp_accuracy": mlp,
            "cnn_shifted": cnn[QUOTED_SHIFT],
            "mlp_shifted": mlp[QUOTED_SHIFT],
            "cnn_lost": cnn[0] - cnn[QUOTED_SHIFT],
            "mlp_lost": mlp[0] - mlp[QUOTED_SHIFT],
        },
        pictures=[
            Picture(f"Accuracy against shift. {finding}", lambda: charts.shift(cnn, mlp, examples))
        ],
        try_next=Suggestion("See what longer training does.", "/train 8"),
    )
