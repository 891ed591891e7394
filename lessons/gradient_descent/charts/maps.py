"""A surface from above and from the side, with a walk or a race on it, still or moving."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.colors import to_hex

from engine.arrays import Array
from engine.gradients.descent import Descent
from lessons.gradient_descent.terrains import Terrain
from lessons.kit.charts import style
from lessons.kit.charts.axis import Axis
from lessons.kit.charts.key import LAYOUT, Drawing, Meaning
from lessons.kit.charts.lettering import fit
from lessons.kit.charts.panel import Panel, blend
from lessons.kit.charts.sheet import Key, Sheet, film_of
from lessons.kit.charts.space import Camera
from lessons.kit.charts.surface import Box
from lessons.kit.text import figure

LOW, HIGH = "#9db8cc", "#fbfaf4"
PATH = style.NEGATIVE
MOST_DOTS = 60
MAP = Box(100, 96, 676, 394)
FRAMES = 20
SMALLEST_LOSS = 1e-9  # a log scale has to stop somewhere. A lower curve leaves the panel
START = "Where the walk starts."
NOW = "Where the walk has got to."
WALK = "The walk. Each step of descent changes the weights, and so leads to a new spot."
TWIN = "The same walk with a constant learning rate, on the same batches."
CURVE = ("curve", "The loss after each step of descent. Lower is better.")
RINGS = ("ring", "Each joins places with the same loss, like the height lines on a hiker's map.")
SHADES = {
    LOW: "The darker the blue, the lower the loss of the weights there.",
    style.PAPER: "Weights that give a high loss.",
}
RELIEF = (
    "3D landscape",
    "The loss seen from the side. Higher, paler ground has a higher loss.",
)


def overview(title: str, terrain: Terrain, run: Descent, twin: Descent | None = None) -> Sheet:
    """Draws the map above, with any twin's path, and the ground in 3D and the loss curve below."""
    return _walk_frames(title, terrain, run, twin)(run.steps)


def _walk_frames(
    title: str, terrain: Terrain, run: Descent, twin: Descent | None = None
) -> Callable[[int], Sheet]:
    """Draws the background once. Returns a function that draws the walk up to a step on a copy."""
    backdrop = _sheet(title, 890)
    ground = _draw_map(backdrop, MAP, terrain)
    draw_on_relief = _draw_relief(backdrop, Box(0, 545, 400, 345), terrain)
    curves = _loss_panel(backdrop, Box(490, 600, 270, 215), [run])

    def frame(upto: int) -> Sheet:
        points, sheet = run.points[: upto + 1], backdrop.copy()
        away = "" if terrain.holds(points[-1]) else ", off the map"
        now = Key(f"step {upto:,}: loss {figure(run.losses[upto], 3)}{away}", PATH, "o")
        keys = [Key("start", style.PAPER, "s"), now]
        if twin and not twin.diverged and not away:
            keys.append(Key("no decay", style.TRAIN))
            x, y = twin.points[: upto + 1].T
            ground.on(sheet).line(x, y, style.TRAIN, 2, means=TWIN)
        sheet.legend(430, 70, keys)
        _draw_path(ground.on(sheet), points, now)
        draw_on_relief(sheet, points)
        _draw_losses(curves.on(sheet), run, upto, now)
        return sheet

    return frame


def relief(title: str, terrain: Terrain, run: Descent) -> Drawing:
    sheet = _sheet(title, 740)
    sheet.legend(400, 70, [Key("start", style.PAPER, "s"), Key("now", PATH, "o")])
    _draw_relief(sheet, Box(0, 60, 800, 670), terrain, side=30)(sheet, run.points)
    return sheet.png()


def slopes(terrain: Terrain, start: tuple[float, float], nudge: float) -> Drawing:
    """Draws the loss as each weight alone changes, with a nudge and the slope at the start."""
    sheet, surface, point = (
        Sheet("Nudge one weight at a time", 820),
        terrain.surface,
        np.array(start),
    )
    keys = [Key("start", style.PAPER, "s"), Key("loss", style.TRAIN), Key("nudge", PATH)]
    sheet.legend(400, 78, [*keys, Key("slope", style.INK, dash=style.DASHES[1])])
    rooms = sheet.body.inset(top=40).rows(2, 10)
    for at, (name, (low, high)) in enumerate(zip("xy", (terrain.x, terrain.y), strict=True)):
        here, slope = start[at], surface.gradient(*start)[at]
        values = np.linspace(low, max(high, here + 1.1 * nudge), 100)
        shifts = np.outer([0, nudge, *(values - here)], np.eye(2)[at])
        before, after, *losses = surface.loss(*(point + shifts).T)
        means = "The weight that is nudged: x in the top panel, and y in the bottom one."
        across = Axis(low, values[-1], f"weight {name}", means=means)
        up = Axis.around([0, *losses], "loss", means="How wrong the weights are.")
        panel = sheet.plot(rooms[at], across, up, f"Slope for {name}: {figure(slope)}")
        means = "The loss if this weight changes and the other stays: a cut through the landscape."
        panel.line(values, losses, style.TRAIN, 5, means=("curve", means))
        means = "The slope at the start: a straight line that is as steep as the curve is there."
        line = before + slope * (values - here)
        panel.line(values, line, width=3, dash=style.DASHES[1], means=means)
        means = f"Across: a nudge of {nudge:g} to the weight. Up or down: how far the loss moves."
        panel.arrow((here, before), (here + nudge, before), PATH, means=means)
        panel.arrow((here + nudge, before), (here + nudge, after), PATH, means=means)
        panel.markers(here, before, style.PAPER, 18, "s", edge=style.INK, width=3, means=START)
    return sheet.png()


def race(title: str, terrain: Terrain, runs: Mapping[str, Descent]) -> Sheet:
    return _race_frames(title, terrain, runs)(max(run.steps for run in runs.values()))


def _race_frames(
    title: str, terrain: Terrain, runs: Mapping[str, Descent]
) -> Callable[[int], Sheet]:
    backdrop = _sheet(title, 920)
    keys = [
        Key(*each) for each in zip(runs, style.SERIES, style.MARKERS, style.DASHES, strict=False)
    ]
    backdrop.legend(400, 70, keys)
    ground = _draw_map(backdrop, MAP, terrain)
    curves = _loss_panel(backdrop, Box(100, 600, 660, 245), list(runs.values()))

    def frame(upto: int) -> Sheet:
        sheet = backdrop.copy()
        for key, run in zip(keys, runs.values(), strict=True):
            points = run.points[: upto + 1]
            means = f"The optimizer {key.label}: its walk on the map, and its loss below."
            _draw_path(ground.on(sheet), points, key, means)
            _draw_losses(curves.on(sheet), run, upto, key, means)
        return sheet

    return frame


def walk_film(title: str, terrain: Terrain, run: Descent) -> Drawing:
    return _film(_walk_frames(title, terrain, run), run.steps)


def race_film(title: str, terrain: Terrain, runs: Mapping[str, Descent]) -> Drawing:
    return _film(_race_frames(title, terrain, runs), max(run.steps for run in runs.values()))


def _film(draw: Callable[[int], Sheet], steps: int) -> Drawing:
    """Makes a GIF, with more frames near the start, where most happens."""
    moments = np.unique(np.ceil(steps * np.linspace(0, 1, FRAMES) ** 2).astype(int))
    every = range(steps + 1) if steps <= FRAMES else moments.tolist()
    return film_of((draw(moment) for moment in every), 220)


def _sheet(title: str, height: int) -> Sheet:
    sheet = Sheet(height=height)
    sheet.text(400, 28, fit(title, 780, style.NORMAL, True), size=style.NORMAL, bold=True)
    return sheet


def _loss_panel(sheet: Sheet, box: Box, runs: Sequence[Descent]) -> Panel:
    losses = np.concatenate([run.losses for run in runs])
    low, high = max(losses.min(), SMALLEST_LOSS), losses.max()
    if len(runs) > 1:  # one runaway mustn't flatten the others
        high = min(high, max(1000 * losses[0], 1))
    means = "The height of the loss curve, or how wrong the weights are."
    up, title = Axis(0, 1.1 * high if high > SMALLEST_LOSS else 1, means=means), "Loss"
    if high > 300 * low:
        if losses.min() < low / 2:
            means += " A loss that is almost 0 drops off the bottom."
        up, title = Axis(low / 2, high * 2, log=True, means=means), "Loss (log scale)"
    steps = max(1, *(run.steps for run in runs))
    means = "How many steps of descent have been taken."
    across = Axis(-0.03 * steps, 1.03 * steps, "step", whole=True, means=means)
    return sheet.panel(box, across, up, title)


def _draw_losses(panel: Panel, run: Descent, upto: int, key: Key, means: Meaning = "") -> None:
    losses = np.maximum(run.losses[: upto + 1], 1e-300)
    if steps := len(losses) - 1:
        panel.line(range(steps + 1), losses, key.colour, 4, dash=key.dash, means=means or CURVE)
    end = (steps, losses[-1])
    panel.markers(*end, key.colour, 16, key.shape or "o", edge=style.INK, means=means or NOW)


def _shade(terrain: Terrain) -> Array:
    """Scales heights from 0 to 1, stretched so that low ground gets its share of contours."""
    share = (terrain.heights - terrain.heights.min()) / np.ptp(terrain.heights)
    return share ** (0.5 if np.median(share) > 0.1 else 0.28)


def _colours(shade: Array) -> Array:
    return blend(np.stack([1 - shade, shade], axis=-1), [LOW, HIGH])


def _draw_map(sheet: Sheet, box: Box, terrain: Terrain) -> Panel:
    across = Axis(*terrain.x, "weight x", means="The value of the first weight, x, on the map.")
    up = Axis(*terrain.y, "weight y", means="The value of the second weight, y, on the map.")
    panel = sheet.panel(box, across, up)
    shade = _shade(terrain)
    panel.image(_colours(shade), smooth=True, means=SHADES)
    # A lower first level would break a narrow valley into false islands between grid points.
    levels = np.linspace(0.18, 0.95, 11).tolist()
    panel.contour(shade, levels, style.MUTED, 1.5, alpha=0.6, means=RINGS)
    return panel


def _draw_path(panel: Panel, points: Array, key: Key, means: Meaning = "") -> None:
    (x, y), colour, shape = points.T, key.colour, key.shape or "o"
    if len(x) > 1:
        panel.line(x, y, colour, 3.5 if len(x) < 300 else 2, dash=key.dash, means=means or WALK)
    if 1 < len(x) <= MOST_DOTS and key.dash is None:
        panel.markers(x[1:], y[1:], colour, 11, shape, means=means or ("dot", WALK))
    panel.markers(x[0], y[0], style.PAPER, 20, "s", edge=style.INK, width=3, means=START)
    panel.markers(x[-1], y[-1], colour, 21, shape, edge=style.INK, width=2, means=means or NOW)


def _draw_relief(
    sheet: Sheet, box: Box, terrain: Terrain, side: int = 20
) -> Callable[[Sheet, Array], None]:
    """Draws the ground in 3D. Returns a function that draws a path on top of it."""
    camera = Camera(box, azimuth=20, elevation=33, height=0.7)
    stride = len(terrain.heights) // side  # side is the number of tiles along an edge
    heights, shade = terrain.heights[::stride, ::stride], _shade(terrain)[::stride, ::stride]
    rise = Axis(heights.min(), heights.max())
    across, up = np.meshgrid(np.linspace(-1, 1, len(heights)), np.linspace(1, -1, len(heights)))
    mesh = np.stack([across, up, 2 * rise.share(heights) - 1], axis=-1)
    corners = [mesh[:-1, :-1], mesh[:-1, 1:], mesh[1:, 1:], mesh[1:, :-1]]
    tiles = np.stack(corners, axis=2).reshape(-1, 4, 3)
    outlines, colours = camera.project(tiles), _colours(shade[:-1, :-1]).reshape(-1, 3)
    camera.draw_floor(sheet)
    for tile in camera.far_to_near(tiles.mean(axis=1) * (1, 1, 0)):
        x, y = outlines[tile].T
        sheet.polygon(x, y, to_hex(colours[tile]), "#8b97a5", 0.8, means=LAYOUT)
    sheet.note_image(colours, box, RELIEF)  # one entry for all the tiles
    label_spots = camera.project([(0, -1.25, -1), (1.25, 0, -1)])
    for name, (left, top) in zip("xy", label_spots, strict=True):
        sheet.text(left, top, name, style.MUTED)

    def draw_path(onto: Sheet, points: Array) -> None:
        shares = [
            Axis(*terrain.x).share(points[:, 0]),
            Axis(*terrain.y).share(points[:, 1]),
            rise.share(terrain.surface.loss(*points.T)),
        ]
        on_map = terrain.holds(points)
        x, y = np.where(on_map, camera.project(2 * np.column_stack(shares) - 1).T, np.nan)
        if len(x) > 1:
            onto.line(x, y, PATH, 3, means=WALK)
        onto.markers(x[0], y[0], style.PAPER, 15, "s", edge=style.INK, width=2.5, means=START)
        if on_map[-1]:
            onto.markers(x[-1], y[-1], PATH, 16, edge=style.INK, width=2, means=NOW)

    return draw_path
