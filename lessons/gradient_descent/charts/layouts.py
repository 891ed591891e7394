"""Whole charts of a walk or a race, still and moving."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from engine.gradients.descent import Descent
from lessons.gradient_descent.charts.ground import PATH, draw_map, draw_path, draw_relief
from lessons.gradient_descent.terrains import Terrain
from lessons.kit.charts import style
from lessons.kit.charts.axis import Axis
from lessons.kit.charts.lettering import fit
from lessons.kit.charts.panel import Panel
from lessons.kit.charts.pictures import encode_gif
from lessons.kit.charts.sheet import Key, Sheet
from lessons.kit.charts.surface import Box
from lessons.kit.sums import figure

MAP = Box(100, 96, 676, 394)
FRAMES = 20
SMALLEST_LOSS = 1e-9  # a log scale has to stop somewhere


def _sheet(title: str, height: int) -> Sheet:
    sheet = Sheet(height=height)
    sheet.text(400, 28, fit(title, 780, style.NORMAL, True), size=style.NORMAL, bold=True)
    return sheet


def _loss_panel(sheet: Sheet, box: Box, runs: Sequence[Descent], title: str) -> Panel:
    losses = np.concatenate([run.losses for run in runs])
    low, high = max(losses.min(), SMALLEST_LOSS), losses.max()
    if len(runs) > 1:  # one runaway mustn't flatten the others
        high = min(high, max(1000 * losses[0], 1))
    up = Axis(0, 1.1 * high if high > SMALLEST_LOSS else 1)
    if high > 300 * low:
        up, title = Axis(low / 2, high * 2, log=True), f"{title} (log scale)"
    steps = max(1, *(run.steps for run in runs))
    return sheet.panel(box, Axis(-0.03 * steps, 1.03 * steps, "step", whole=True), up, title)


def _draw_losses(panel: Panel, run: Descent, upto: int, key: Key) -> None:
    losses = np.maximum(run.losses[: upto + 1], SMALLEST_LOSS)
    panel.line(np.arange(len(losses)), losses, key.colour, 4, dash=key.dash)
    panel.markers(len(losses) - 1, losses[-1], key.colour, 16, key.shape or "o", edge=style.INK)


def overview(title: str, terrain: Terrain, run: Descent, upto: int | None = None) -> Sheet:
    """The map above, with the same ground in 3D and the loss curve below."""
    upto = run.steps if upto is None else upto
    points, sheet = run.points[: upto + 1], _sheet(title, 890)
    away = "" if terrain.holds(points[-1]) else ", off the map"
    now = Key(f"step {upto:,}: loss {figure(run.losses[upto], 3)}{away}", PATH, "o")
    sheet.legend(430, 70, [Key("start", style.PAPER, "s"), now])
    draw_path(draw_map(sheet, MAP, terrain), points)
    draw_relief(sheet, Box(0, 545, 400, 345), terrain, points)
    _draw_losses(_loss_panel(sheet, Box(490, 600, 270, 215), [run], "Loss"), run, upto, now)
    return sheet


def relief(title: str, terrain: Terrain, run: Descent) -> bytes:
    sheet = _sheet(title, 740)
    sheet.legend(400, 70, [Key("start", style.PAPER, "s"), Key("now", PATH, "o")])
    draw_relief(sheet, Box(0, 60, 800, 670), terrain, run.points, side=30)
    return sheet.png()


def race(title: str, terrain: Terrain, runs: Mapping[str, Descent], upto: int = 10**9) -> Sheet:
    sheet = _sheet(title, 920)
    keys = [
        Key(*each) for each in zip(runs, style.SERIES, style.MARKERS, style.DASHES, strict=False)
    ]
    sheet.legend(400, 70, keys)
    ground = draw_map(sheet, MAP, terrain)
    curves = _loss_panel(sheet, Box(100, 600, 660, 245), list(runs.values()), "Loss")
    for key, run in zip(keys, runs.values(), strict=True):
        draw_path(ground, run.points[: upto + 1], key.colour, key.shape or "o", key.dash)
        _draw_losses(curves, run, upto, key)
    return sheet


def _film(draw: Callable[[int], Sheet], steps: int) -> bytes:
    """Frames come thickest at the start, where most happens."""
    moments = np.unique(np.ceil(steps * np.linspace(0, 1, FRAMES) ** 2).astype(int))
    every = range(steps + 1) if steps <= FRAMES else moments.tolist()
    return encode_gif((draw(moment).finish() for moment in every), 220)


def walk_film(title: str, terrain: Terrain, run: Descent) -> bytes:
    return _film(lambda upto: overview(title, terrain, run, upto), run.steps)


def race_film(title: str, terrain: Terrain, runs: Mapping[str, Descent]) -> bytes:
    steps = max(run.steps for run in runs.values())
    return _film(lambda upto: race(title, terrain, runs, upto), steps)
