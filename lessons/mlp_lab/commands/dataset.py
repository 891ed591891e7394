"""/dataset: the examples to learn from."""

from typing import Annotated

from engine.data.datasets import Dataset
from lessons.kit.common_commands import SHARED_SUMMARIES
from lessons.kit.declaration import Options, option
from lessons.kit.lab import SEED, Outcome, Turn, command
from lessons.mlp_lab import values
from lessons.mlp_lab.bundled import BUNDLED
from lessons.mlp_lab.commands.settings import for_dataset
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.presets import describe_suiting, suited
from lessons.mlp_lab.recipe import DATASET, UPLOAD
from lessons.mlp_lab.state import MlpState
from lessons.mlp_lab.views import examples_picture, train_next
from lessons.mlp_lab.wording import dataset_title

TOY_JOBS = {
    "curve": "predict a point's height from how far along it is, which is called regression",
    "imbalanced": "tell a point's class from its position, and only one in ten is of class B",
}


class DatasetOptions(Options):
    name: Annotated[str, DATASET] = option("Which examples")
    points: Annotated[int | None, values.POINTS] = option("How many training points or rows", None)
    noise: Annotated[float | None, values.NOISE] = option("How far points stray, from 0 to 1", None)
    sample: Annotated[int, SEED] = option(
        "Draw other points, or split a table anew. 0 is the lesson's own draw", 0
    )


@command("dataset", SHARED_SUMMARIES["dataset"])
def set_dataset(turn: Turn[MlpState], options: DatasetOptions) -> Outcome:
    before = turn.state
    table = before.upload if options.name == UPLOAD else None
    state = before.changed(dataset=options.name, sample=options.sample, rows=0, table=table)
    amounts = options.model_dump(include={"points", "noise"}, exclude_none=True)
    state = suited(turn, state.changed(**for_dataset(state, amounts)))
    data = load_data(state, turn.arrays)
    return Outcome(
        text=f"{_introduce(state, data)}\n{describe_suiting(before, state)}".strip(),
        state=state,
        results=state.settings(),
        pictures=[examples_picture(state, data)],
        try_next=train_next(state),
    )


def _introduce(state: MlpState, data: Dataset) -> str:
    title, train, validation = dataset_title(state), len(data.train.x), len(data.validation.x)
    if state.is_toy:
        job = TOY_JOBS.get(state.dataset, "tell a point's class from its position")
        return (
            f"**{title}: {train:,} training points,** with noise {state.noise:g}. The network must "
            f"{job}. Another {validation}, the validation points, are kept back to check it."
        )
    text = (
        f"**{title}: {train:,} training examples.** Another {validation:,} are kept back for "
        f"validation, and {len(data.test.x):,} for a last test."
    )
    if bundled := BUNDLED.get(state.dataset):
        return f"{text} The network must {bundled.job}.\nData: {bundled.credit}."
    return text
