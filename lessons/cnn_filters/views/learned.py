"""Inside the trained network: its filters, and what they make of one digit."""

import numpy as np

from engine.images.convnet import forward
from lessons.cnn_filters import digits
from lessons.cnn_filters.charts import network as charts
from lessons.cnn_filters.state import CnnState
from lessons.kit.lab import Outcome, Picture, Suggestion, Turn
from lessons.kit.reply import Button
from lessons.kit.text import percent


def filters(turn: Turn[CnnState]) -> Outcome:
    before, after = (
        np.moveaxis(network.weights[0][:, :, 0], -1, 0)
        for network in (digits.untrained(digits.last_run(turn.state).seed), digits.trained(turn))
    )
    growth = float(np.linalg.norm(after) / np.linalg.norm(before))
    count, size = after.shape[:2]
    finding = f"They began as faint noise, and their weights grew {growth:.0f} times as large."
    return Outcome(
        text=(
            f"**The first layer's {count} filters,** each {size} × {size}. {finding}\n"
            "A filter answers most to ink on its light cells and none on its dark ones."
        ),
        results={"filters": count, "growth": growth, "weights": after},
        pictures=[
            Picture(
                f"{count} filters before and after training. {finding}",
                lambda: charts.filters(before, after),
            )
        ],
        try_next=Suggestion("See what each one finds in a digit.", "/inspect maps"),
    )


def maps(turn: Turn[CnnState], digit: int = 3) -> Outcome:
    network, (_, held_out) = digits.trained(turn), digits.split()
    image = held_out.images[held_out.labels == digit][:1]
    outputs, traces = forward(network, image)
    first, second = (np.moveaxis(trace.maps[0], -1, 0) for trace in traces)
    guess, silent = int(outputs.argmax()), float(np.mean(second == 0))
    finding = f"The network reads it as {guess}, which is {'right' if guess == digit else 'wrong'}."
    text = (
        f"**Feature maps of one new {digit}.** Each is one filter's output: light means “my "
        f"pattern is here”. Layer 2 filters all of layer 1's maps at once, and {percent(silent)} "
        f"of its outputs are 0.\n{finding}"
    )
    alt = f"A handwritten {digit}, with {len(first)} and {len(second)} feature maps. {finding}"
    return Outcome(
        text=text,
        results={"digit": digit, "guess": guess, "maps": len(first), "silent": silent},
        pictures=[Picture(alt, lambda: charts.maps(image[0, :, :, 0], first, second, guess))],
        buttons=[Button(label="Another digit", line=f"/inspect maps digit:{(digit + 1) % 10}")],
        try_next=Suggestion("See which digits fool it.", "/inspect mistakes"),
    )
