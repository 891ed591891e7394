"""Lists the commands, with /train, /predict and the parts of /inspect."""

from dataclasses import replace
from typing import Annotated

from lessons.cnn_filters import digits
from lessons.cnn_filters.commands.pictures import animate, apply_filter, choose_picture
from lessons.cnn_filters.photo import PHOTO_SIDE
from lessons.cnn_filters.state import CnnState
from lessons.cnn_filters.views import filtering, network, picture, reading
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import (
    EPOCHS_OPTION,
    PREDICT_FILE_OPTION,
    Part,
    inspect_command,
    shared_command,
)
from lessons.kit.commands.values import Upload, Whole
from lessons.kit.cost import Cost
from lessons.kit.images import IMAGE_FILE, read_image
from lessons.kit.lab import Outcome, Turn
from lessons.kit.reply import Refusal


class TrainOptions(Options):
    epochs: Annotated[int, Whole(1, digits.MOST_EPOCHS)] = option(EPOCHS_OPTION)


def _training_cost(state: CnnState, options: TrainOptions) -> Cost:
    return Cost(0.2 + digits.SECONDS_AN_EPOCH * options.epochs)


@shared_command("train", estimate=_training_cost)
def train(turn: Turn[CnnState], options: TrainOptions) -> Outcome:
    state = turn.state.changed(run=digits.train_run(turn, options.epochs), view="training")
    return network.training(replace(turn, state=state))


class PredictOptions(Options):
    file: Annotated[Upload | None, IMAGE_FILE] = option(PREDICT_FILE_OPTION, None, label="Photo")


def _reading_cost(state: CnnState, options: PredictOptions) -> Cost:
    digits.last_run(state)
    return Cost(0.3)


@shared_command("predict", estimate=_reading_cost, confidential=lambda options: True)
def predict(turn: Turn[CnnState], options: PredictOptions) -> Outcome:
    """Reads a photo of a digit. It stores nothing, so the photo doesn't outlive the reply."""
    if options.file is None:
        raise Refusal(
            "Write one large digit on plain paper, and attach a photo of it as `file`.",
            reading.ANOTHER_PHOTO,
        )
    return reading.of_photo(digits.trained(turn), read_image(options.file, PHOTO_SIDE))


class MapOptions(Options):
    digit: Annotated[int, Whole(0, 9)] = option("Which digit, for maps or path", 3)


PARTS = {
    "cell": Part(filtering.cell),
    "output": Part(filtering.output),
    "channels": Part(picture.channels),
    "filters": Part(network.filters),
    "maps": Part(lambda turn, options: network.maps(turn, options.digit), options=MapOptions),
    "path": Part(lambda turn, options: reading.path(turn, options.digit), options=MapOptions),
    "mistakes": Part(network.mistakes),
    "shift": Part(network.shift, lambda state, options: Cost(1.2)),
}
COMMANDS = (choose_picture, apply_filter, animate, train, predict, inspect_command(PARTS))
