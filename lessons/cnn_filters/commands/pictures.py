"""/picture, /filter and /animate: filters made by hand."""

from dataclasses import replace
from typing import Annotated, Any

from lessons.cnn_filters import state as kinds
from lessons.cnn_filters.kernels import FilterWeights, Typed
from lessons.cnn_filters.scene import fits, load_scene
from lessons.cnn_filters.state import MOST_LAYERS, SIDE, CnnState, Layer
from lessons.cnn_filters.views import filtering, picture
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import shared_command
from lessons.kit.commands.values import Choice, Upload, YesNo
from lessons.kit.cost import Cost
from lessons.kit.images import IMAGE_FILE, read_image
from lessons.kit.lab import Outcome, Turn, command
from lessons.kit.reply import Refusal
from lessons.kit.text import quoted

SMALLEST_SIDE = 8
UPLOAD = "upload"


class PictureOptions(Options):
    name: Annotated[str | None, Choice(*kinds.PICTURE.names, UPLOAD)] = option(
        "A bundled picture, or upload for the one that you sent", None
    )
    file: Annotated[Upload | None, IMAGE_FILE] = option("A picture of your own", None)
    zoom: Annotated[int, kinds.ZOOM] = option("How far to zoom in. At 32 the numbers show", 1)
    column: Annotated[int | None, kinds.PLACE] = option(
        "The column to look at, from the left", None
    )
    row: Annotated[int | None, kinds.PLACE] = option("The row to look at, from the top", None)
    channel: Annotated[str, kinds.CHANNEL] = option("Which colour's numbers to use", "grey")


def _picture_cost(state: CnnState, options: PictureOptions) -> Cost:
    if options.name and options.file:
        raise Refusal("Give either `name` or `file`, not both.")
    if options.name == UPLOAD and not state.own_picture:
        raise Refusal("You haven't sent a picture yet. Attach one as `file`.")
    return Cost(0.1)


@command("picture", "Choose or upload a picture, and zoom in on it", estimate=_picture_cost)
def choose_picture(turn: Turn[CnnState], options: PictureOptions) -> Outcome:
    changes: dict[str, object] = {"view": "picture"}
    own, notes = turn.state.own_picture, []
    if options.name or options.file:
        changes |= {"upload": own, "set_aside": None, "zoom": 1, "column": None, "row": None}
    if options.name and options.name != UPLOAD:
        changes |= {"picture": options.name, "upload": None, "set_aside": own}
        if turn.state.upload:
            notes.append("`/picture name:upload` brings your own picture back.")
    if options.file:
        pixels = read_image(options.file, SIDE)
        if min(pixels.shape[:2]) < SMALLEST_SIDE:
            raise Refusal(
                f"{quoted(options.file.name)} is too small or too thin. Within {SIDE} × {SIDE} "
                f"pixels, each side must be at least {SMALLEST_SIDE}."
            )
        changes["upload"] = turn.arrays.put(pixels=pixels)
        if own not in (None, changes["upload"]):
            notes.append("This replaces your earlier picture. `/undo` brings that back.")
    changes |= options.model_dump(include={"zoom", "column", "row", "channel"}, exclude_unset=True)
    turn = replace(turn, state=turn.state.changed(**changes))
    plane = load_scene(turn).plane
    height, width = plane.shape
    if (options.column or 0) >= width or (options.row or 0) >= height:
        raise Refusal(f"Here, `column` runs from 0 to {width - 1} and `row` to {height - 1}.")
    if not fits(turn.state.layers, plane):
        turn = replace(turn, state=turn.state.changed(layers=()))
        notes.append("It is too small for your filters, so they're off.")
    outcome = picture.zoomed(turn)
    return replace(outcome, text="\n".join([outcome.text, *notes]))


class FilterOptions(Options):
    name: Annotated[Any, FilterWeights()] = option(
        "edges, blur, sharpen, emboss, vertical, horizontal, or nine numbers", label="Filter"
    )
    stride: Annotated[int, kinds.STRIDE] = option("How many pixels the window moves at a time", 1)
    padding: Annotated[int, kinds.PADDING] = option("How many zeros to add at each side", 0)
    relu: Annotated[bool, YesNo()] = option("Turn negative outputs into 0", False)
    pool: Annotated[int, kinds.POOL] = option("Keep the largest of each block this wide", 1)
    stack: Annotated[bool, YesNo()] = option("Filter the last output instead of the picture", False)


@command("filter", "Slide a 3 × 3 filter over the picture")
def apply_filter(turn: Turn[CnnState], options: FilterOptions) -> Outcome:
    below = turn.state.layers if options.stack else ()
    if len(below) == MOST_LAYERS:
        raise Refusal(f"A stack holds {MOST_LAYERS} filters. Leave `stack` out to start a new one.")
    layer = Layer(weights=options.name, **options.model_dump(exclude={"name", "stack"}))
    state = turn.state.changed(layers=(*below, layer), view="output")
    if state.puzzle:
        return filtering.attempt(state, state.puzzle)
    outcome = filtering.output(replace(turn, state=state))
    return replace(outcome, results={**outcome.results, "typed": isinstance(options.name, Typed)})


@shared_command("animate", estimate=lambda state, options: Cost(1.0))
def animate(turn: Turn[CnnState], options: Options) -> Outcome:
    return filtering.sliding(turn)
