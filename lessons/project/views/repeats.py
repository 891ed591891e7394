"""Shows what copies of rows do to a score, on a table that has nothing to learn."""

import numpy as np

from lessons.kit.lab import Outcome, Turn
from lessons.kit.text import percent
from lessons.mlp_lab.data import stored_table, use_of
from lessons.mlp_lab.recipe import Recipe
from lessons.mlp_lab.runs import replayed_model
from lessons.mlp_lab.state import MlpState, Stage
from lessons.mlp_lab.views.columns import about_related_rows
from lessons.mlp_lab.views.pictures import picture_of
from lessons.project.charts import false_and_true
from lessons.tables.table import Column, Table, table_dataset

PEOPLE, COLUMNS, COPIES, EPOCHS = 250, 10, 4, 40
SECONDS = 0.5


def show_repeats(turn: Turn[MlpState]) -> Outcome:
    state = turn.state
    rng = state.rng("coin tosses")
    person = np.repeat(np.arange(PEOPLE), COPIES)
    inputs = tuple(Column(f"x{at}", rng.normal(size=PEOPLE)[person]) for at in range(COLUMNS))
    tosses = Column("toss", rng.permutation(PEOPLE)[person] % 2.0, ("heads", "tails"))
    stage = Stage(recipe=Recipe(seed=state.seed, layers=(32, 32), lr=0.01, batch=64), epochs=EPOCHS)

    def score(groups: np.ndarray | None) -> float:
        data = table_dataset(Table(inputs, tosses, groups=groups), state.rng("split of tosses"))
        return replayed_model([stage], data).score(data.test)

    at_random, together = score(None), score(person)
    finding = (
        f"Split at random, the test says **{percent(at_random)}** right. With each row's copies "
        f"kept on one side, it says **{percent(together)}**."
    )
    lines = [
        f"I made up {PEOPLE} rows of random numbers, each with a coin toss for its target, and "
        f"wrote each row {COPIES} times. Nothing can predict a new toss better than 50%.",
        finding,
    ]
    if stored := stored_table(state, turn.arrays):
        found = list(about_related_rows(stored, stored.table(use_of(state, stored))))
        if found:
            lines += ["Your own table has related rows too.", *found]
    return Outcome(
        text="\n".join(lines),
        results={"false_score": at_random, "true_score": together},
        pictures=[picture_of(finding, lambda: false_and_true(at_random, together))],
    )
