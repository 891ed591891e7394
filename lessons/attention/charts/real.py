"""distilgpt2's charts: one head on a text, a score for every head, and what switching off costs."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from engine.arrays import Array
from lessons.attention.charts.grid import grid, label
from lessons.kit.charts import style
from lessons.kit.charts.lettering import fit, width_of
from lessons.kit.charts.sheet import Sheet
from lessons.kit.charts.surface import Box
from lessons.kit.text import counted
from lessons.language_lab.writing import visible

MOST_DRAWN = 22  # tokens, beyond which their names don't fit
LONGEST_NAME, LARGEST_CELL = 160, 90


def head(title: str, pieces: Sequence[str], weights: Array) -> bytes:
    names = [fit(visible(piece), LONGEST_NAME) for piece in pieces[:MOST_DRAWN]]
    count, margin = len(names), round(max(map(width_of, names))) + 18
    side = count * min(LARGEST_CELL, (790 - margin) // count)
    box = Box((style.WIDTH + margin - side) // 2, 56 + margin, side, side)
    sheet = Sheet(title, round(box.bottom) + 84)
    grid(sheet, box, weights[:count, :count], hidden=~np.tri(count, dtype=bool))
    label(sheet, box, names, names, upright=True)
    notes = (
        "Each row's token looks at the columns' tokens.",
        "Darker is more. Grey is masked. ␣ is a space.",
    )
    for line, note in enumerate(notes):
        sheet.text(400, box.bottom + 26 + 32 * line, note, style.MUTED)
    return sheet.png()


def heads(title: str, scores: Array, off: Collection[tuple[int, int]]) -> bytes:
    layers, count = scores.shape
    sheet, box = Sheet(height=570), Box(112, 136, 672, 384)
    sheet.text(400, 34, title, size=style.NORMAL, bold=True)
    sheet.text(box.centre, 84, "Head", style.MUTED)
    cells = grid(sheet, box, scores)
    label(sheet, box, [f"Layer {k + 1}" for k in range(layers)], [f"{k + 1}" for k in range(count)])
    for layer, place in off:
        cell = cells[layer * count + place]
        sheet.rectangle(cell[:2], cell[2:], None, style.NEGATIVE, 4)
    note = "In percent. Under 5 is left blank."
    if off:
        note += " Framed heads are off."
    sheet.text(400, 546, note, style.MUTED)
    return sheet.png()


def damage(tests: Mapping[str, tuple[float, float]], heads_off: int) -> bytes:
    """For each test, draws its loss with all heads on and, if any is off, as it is now."""
    bars = [("All heads on", style.FAINT)]
    if heads_off:
        bars.append((f"{counted(heads_off, 'head')} off", style.VALIDATION))
    height = 76 + 52 * len(bars)
    sheet = Sheet("Loss: lower is better", 70 + height * len(tests))
    scale = 460 / max(map(max, tests.values()))
    for group, (test, losses) in enumerate(tests.items()):
        top = 100 + height * group
        sheet.text(20, top, test, size=style.NORMAL, align="left", bold=True)
        for place, ((name, colour), loss) in enumerate(zip(bars, losses, strict=False)):
            y = top + 52 * (place + 1)
            sheet.text(205, y, name, size=style.NORMAL, align="right")
            sheet.rectangle((218, y - 17), (max(2, scale * loss), 34), colour)
            sheet.text(230 + scale * loss, y, f"{loss:.2f}", size=style.NORMAL, align="left")
    return sheet.png()
