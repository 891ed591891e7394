"""What the lab remembers of one learner: a picture, a stack of filters and a trained network."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field

from lessons.cnn_filters.kernels import FilterWeights, Weights, name_of
from lessons.kit.commands.values import Choice, Whole
from lessons.kit.lab import Call, LabState, Record
from lessons.kit.reply import Results

SIDE = 256  # of the largest picture
MOST_LAYERS = 4

PICTURE = Choice("camera", "astronaut", "brick", "chelsea", "coffee", "horse", "rocket", "text")
CHANNEL = Choice("grey", "red", "green", "blue")
ZOOM = Whole(1, 64)
PLACE = Whole(0, SIDE - 1)
STRIDE = Whole(1, 4)
PADDING = Whole(0, 2)
POOL = Whole(1, 4)


class Layer(Record):
    weights: Annotated[Weights, FilterWeights()]
    stride: Annotated[int, STRIDE] = 1
    padding: Annotated[int, PADDING] = 0
    relu: bool = False
    pool: Annotated[int, POOL] = 1

    @property
    def name(self) -> str:
        return name_of(self.weights)


class Puzzle(Record):
    """For an exercise: a filter that is never shown, and the kind of picture that it is used on."""

    picture: Literal["dot", "ink"]
    layer: Layer


class Run(Record):
    """One training of the network. Each curve starts at epoch 0, before training."""

    seed: int
    weights: str  # the array `flat`
    train_loss: tuple[float, ...]
    val_loss: tuple[float, ...]
    train_accuracy: tuple[float, ...]
    val_accuracy: tuple[float, ...]

    @property
    def epochs(self) -> int:
        return len(self.val_loss) - 1


class CnnState(LabState):
    subject = ("picture", "upload")
    kept: ClassVar[tuple[str, ...]] = ("run",)

    picture: Annotated[str, PICTURE] = "camera"
    upload: str | None = None  # the array `pixels`, which takes the place of `picture`
    set_aside: str | None = None  # that array, while a bundled picture is in use
    channel: Annotated[str, CHANNEL] = "grey"
    zoom: Annotated[int, ZOOM] = 1
    # The pixel to look at closely. Without one, a strong edge is chosen.
    column: Annotated[int | None, PLACE] = None
    row: Annotated[int | None, PLACE] = None
    layers: Annotated[tuple[Layer, ...], Field(max_length=MOST_LAYERS)] = ()
    run: Run | None = None
    puzzle: Puzzle | None = None  # it takes the place of the picture
    view: Literal["picture", "output", "training"] = "picture"  # what /show draws

    @property
    def shareable(self) -> tuple[str, ...]:
        return ("seed", "picture", "channel", "zoom", "column", "row", "layers", "run", "view")

    @property
    def is_personal(self) -> bool:
        return self.upload is not None

    @property
    def own_picture(self) -> str | None:
        return self.upload or self.set_aside

    @property
    def way_to_own(self) -> str | None:
        return "/picture upload" if self.upload else None

    def present(self, call: Call) -> Mapping[str, object]:
        if call.command.name != "filter" or not self.layers:
            return {}
        return {"name": " ".join(f"{weight:g}" for weight in self.layers[-1].weights)}

    def facts(self) -> Results:
        return super().facts() | {"stacked": len(self.layers), "trained": self.run is not None}

    def reset(self, fresh: Self) -> Self:
        return super().reset(fresh).changed(set_aside=self.own_picture)

    @property
    def picture_name(self) -> str:
        return "your picture" if self.upload else self.picture

    def settings(self) -> dict[str, object]:
        return {
            "seed": self.seed,
            "picture": "upload" if self.upload else self.picture,
            "channel": self.channel,
            "zoom": self.zoom,
            "filters": [layer.name for layer in self.layers],
        }
