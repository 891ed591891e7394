"""What the head learned from, and how it came by its threshold."""

import numpy as np

from engine.embeddings.one_class import CODE_SIZE, threshold_from
from lessons.is_it_einstein.charts import distances, faces
from lessons.is_it_einstein.scanner import Scanner, examples_of
from lessons.is_it_einstein.trials import all_trials, gallery_trials, portrait_trials, tally
from lessons.is_it_einstein.views.wording import error_counts, learned_from, verdicts
from lessons.kit.lab import Outcome, Picture, Suggestion
from lessons.kit.reply import Button
from lessons.kit.text import percent


def examples(scanner: Scanner) -> Outcome:
    left_out, state = scanner.left_out, scanner.state
    finding = (
        f"Their distances average {left_out.mean():.3f}. Adding twice their spread of "
        f"{left_out.std():.3f} gives its own threshold, {threshold_from(left_out):.3f}."
    )

    def draw() -> bytes:
        if scanner.on_pixels:
            return faces.copies(examples_of(state), left_out)
        rows = [
            (
                f"{number}: {trial.name}{'' if number in state.portraits else ' (unused)'}",
                trial.distance,
            )
            for number, trial in enumerate(portrait_trials(scanner), 1)
        ]
        return distances.bars(scanner, "Each portrait, judged without it", rows)

    return Outcome(
        text=(
            f"**It learns from {learned_from(scanner)},** and from nobody else. Each was left out "
            f"in turn and measured against the rest. {finding}"
        ),
        results=scanner.settings() | {"left_out": left_out, "farthest_left_out": left_out.max()},
        pictures=[Picture(f"The {len(left_out)} examples, each left out in turn. {finding}", draw)],
        try_next=Suggestion("Choose which it learns from.", "/tune portraits:1,2,3"),
    )


def trained(scanner: Scanner) -> Outcome:
    own, shown, trials = examples_of(scanner.state), gallery_trials(scanner), all_trials(scanner)
    misses = scanner.head.distances(own)
    # Both are mean squared distances: the loss that the autoencoder is trained on.
    train_loss = float(np.mean(misses**2))
    loss_of_mean = float(own.var(axis=0).sum())
    kept = max(0.0, 1 - train_loss / loss_of_mean)
    return Outcome(
        text=(
            f"**An autoencoder, trained on {learned_from(scanner)}.** It squeezes {own.shape[1]} "
            f"numbers into {CODE_SIZE}, and from those rebuilds {percent(kept)} of how its "
            f"examples differ. Its own threshold is {scanner.threshold:.3f}.\n"
            f"{error_counts(trials)}"
        ),
        results=scanner.settings()
        | tally(trials)
        | {"verdicts": {trial.name: trial.verdict for trial in shown}}
        | {"train_loss": train_loss, "val_loss": np.mean(scanner.left_out**2), "kept": kept}
        | {
            "train_accuracy": np.mean(misses <= scanner.threshold),
            "val_accuracy": np.mean([not trial.is_error for trial in trials]),
            "diverged": not np.isfinite(train_loss),
            # Left-out examples are measured only once training is over.
            "best_val_loss": None,
            "best_epoch": None,
        },
        pictures=[
            Picture(f"Five faces. {verdicts(shown)}.", lambda: faces.gallery(scanner, shown))
        ],
        buttons=[
            Button(label="Back to the average", line=f"/tune scanner:{scanner.state.scanner}")
        ],
        try_next=Suggestion("See its errors at every threshold.", "/inspect errors"),
    )
