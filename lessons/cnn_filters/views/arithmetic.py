"""A convolution up close: one cell's multiply-and-add, and the window on the move."""

import numpy as np

from engine.images.convolution import windows
from lessons.cnn_filters.charts import arithmetic
from lessons.cnn_filters.charts.cells import in_full
from lessons.cnn_filters.scene import apply, load_scene, patch_start, stages_of
from lessons.cnn_filters.state import CnnState
from lessons.kit.lab import Outcome, Picture, Suggestion, Turn
from lessons.kit.text import counted

ANIMATED_SIDE = 7  # with the padding


def cell(turn: Turn[CnnState]) -> Outcome:
    scene = load_scene(turn)
    stages = stages_of(turn.state.layers, scene.plane)
    row, column = scene.y, scene.x
    for stage in stages:
        layer, inputs, sums, _ = stage
        # The stop whose window is centred nearest to the chosen pixel.
        row, column = (
            min(max(0, round((place + layer.padding - 1) / layer.stride)), stops - 1)
            for place, stops in zip((row, column), sums.shape, strict=True)
        )
        if stage is not stages[-1]:
            row, column = row // layer.pool, column // layer.pool
    seen = windows(inputs[None, :, :, None], 3, layer.stride, layer.padding)[0, row, column, ..., 0]
    weights, total = np.reshape(layer.weights, (3, 3)), float(sums[row, column])
    products = seen * weights + 0.0
    added = " + ".join(map(in_full, products.flat)).replace("+ −", "− ")
    exact = np.allclose(products, products.round(2), rtol=0, atol=1e-6)
    source = "pixels" if len(stages) == 1 else "outputs of the filter before"
    text = (
        f"**One output, in column {column}, row {row}.** Multiply each of the nine {source} by "
        "the weight in the same place, then add:\n"
        f"{added} {'=' if exact else '≈'} **{in_full(total)}**"
    )
    if layer.relu:
        text += f"\nReLU then {'turns that into 0' if total < 0 else 'leaves it as it is'}."
    if layer.pool > 1:
        text += "\nPooling keeps it only if it is the largest of its block."
    alt = f"Nine values times the nine weights of {layer.name}: {added} makes {in_full(total)}."
    chart = Picture(alt, lambda: arithmetic.cell(seen, weights, total, len(stages) == 1))
    return Outcome(
        text=text,
        results={"window": seen, "weights": weights, "products": products, "sum": total}
        | {"column": column, "row": row},
        pictures=[chart],
        try_next=Suggestion("Watch the window do that everywhere.", "/animate"),
    )


def sliding(turn: Turn[CnnState]) -> Outcome:
    scene = load_scene(turn)
    layer = stages_of(turn.state.layers, scene.plane)[0].layer
    size, (height, width) = ANIMATED_SIDE - 2 * layer.padding, scene.plane.shape
    left, top = patch_start(scene.x, size, width), patch_start(scene.y, size, height)
    stage = apply(layer.model_copy(update={"pool": 1}), scene.plane[top:, left:][:size, :size])
    stops = len(stage.sums)
    which = "Your first filter" if len(turn.state.layers) > 1 else "Your filter"
    border = ", with a border of zeros" if layer.padding else ""
    finding = (
        f"The window moves {counted(layer.stride, 'pixel')} at a time and stops {stops} × {stops} "
        "times. Each stop makes one output."
    )
    alt = f"A 3 by 3 window slides over {size} by {size} pixels{border}. {finding}"
    return Outcome(
        text=f"**{which} on {size} × {size} pixels** of the picture{border}. {finding}",
        results={"stops": stops * stops, "outputs": stage.outputs},
        pictures=[Picture(alt, lambda: arithmetic.sliding(stage), "sliding.gif")],
        try_next=Suggestion("Let the window take longer steps.", "/filter vertical stride:2"),
    )
