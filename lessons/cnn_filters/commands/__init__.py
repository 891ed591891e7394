"""Lists the commands, with /train and the parts of /inspect."""

from dataclasses import replace
from typing import Annotated

from lessons.cnn_filters import digits
from lessons.cnn_filters.commands.pictures import animate, apply_filter, choose_picture
from lessons.cnn_filters.kernels import FilterWeights as FilterWeights
from lessons.cnn_filters.kernels import Weights as Weights
from lessons.cnn_filters.scene import fits as fits
from lessons.cnn_filters.scene import load_scene as load_scene
from lessons.cnn_filters.state import MOST_LAYERS as MOST_LAYERS
from lessons.cnn_filters.state import SIDE as SIDE
from lessons.cnn_filters.state import CnnState
from lessons.cnn_filters.state import Layer as Layer
from lessons.cnn_filters.views import filtering, network, picture
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import EPOCHS_OPTION, Part, inspect_command, shared_command
from lessons.kit.commands.values import Choice as Choice
from lessons.kit.commands.values import Upload as Upload
from lessons.kit.commands.values import Whole
from lessons.kit.commands.values import YesNo as YesNo
from lessons.kit.lab import Outcome, Turn
from lessons.kit.lab import command as command
from lessons.kit.reply import Refusal as Refusal
from lessons.kit.text import quoted as quoted
from lessons.kit.uploads.images import IMAGE_FILE as IMAGE_FILE
from lessons.kit.uploads.images import READING_SECONDS as READING_SECONDS
from lessons.kit.uploads.images import read_image as read_image


class TrainOptions(Options):
    epochs: Annotated[int, Whole(1, 20)] = option(EPOCHS_OPTION)


def _training_seconds(state: CnnState, options: TrainOptions) -> float:
    return 0.2 + digits.SECONDS_AN_EPOCH * options.epochs


@shared_command("train", estimate=_training_seconds)
def train(turn: Turn[CnnState], options: TrainOptions) -> Outcome:
    state = turn.state.changed(run=digits.train_run(turn, options.epochs), view="training")
    return network.training(replace(turn, state=state))


class MapOptions(Options):
    digit: Annotated[int, Whole(0, 9)] = option("Whose feature maps to show", 3)


PARTS = {
    "cell": Part(filtering.cell),
    "output": Part(filtering.output),
    "channels": Part(picture.channels),
    "filters": Part(network.filters),
    "maps": Part(lambda turn, options: network.maps(turn, options.digit), options=MapOptions),
    "mistakes": Part(network.mistakes),
    "shift": Part(network.shift, lambda state, options: 1.2),
}
COMMANDS = (choose_picture, apply_filter, animate, train, inspect_command(PARTS))
