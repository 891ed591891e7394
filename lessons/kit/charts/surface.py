"""Drawing in some coordinates. A Sheet's are pixels, and a Panel's are its data's.

Each mark says what it `means`, in a plain sentence for the chart's key.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox
from numpy.typing import ArrayLike

from engine.arrays import Array
from lessons.kit.charts import style
from lessons.kit.charts.key import LAYOUT, SHAPES, Meaning, Stroke
from lessons.kit.charts.lettering import letter

Point = tuple[float, float]
Dash = Sequence[float] | None
# What a photo shows or, for a map of values, what each of its colours does.
Shades = Meaning | Mapping[str, Meaning]
ANCHORS = {"left": 0.0, "top": 0.0, "centre": 0.5, "right": 1.0, "bottom": 1.0}
# Agg can't draw to points that are astronomically far outside the picture.
FAR = 1e6
# It cuts a line off at the edge first, so a line's points may be as far as rounding allows.
FARTHEST = 1e13


class Box(NamedTuple):
    """A rectangle, in pixels from the top left corner."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def centre(self) -> float:
        """Halfway across."""
        return self.left + self.width / 2

    @property
    def middle(self) -> float:
        """Halfway down."""
        return self.top + self.height / 2

    def inset(
        self, *, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0
    ) -> "Box":
        """Returns what is left inside these margins."""
        width, height = self.width - left - right, self.height - top - bottom
        return Box(self.left + left, self.top + top, width, height)

    def rows(self, shares: int | Sequence[float], gap: float = 0) -> list["Box"]:
        """Splits the box into this many equal rows, or into rows in proportions such as (2, 1)."""
        spans = _split(self.top, self.height, shares, gap)
        return [Box(self.left, top, self.width, height) for top, height in spans]

    def columns(self, shares: int | Sequence[float], gap: float = 0) -> list["Box"]:
        """Splits the box from left to right, as `rows` does from top to bottom."""
        spans = _split(self.left, self.width, shares, gap)
        return [Box(left, self.top, width, self.height) for left, width in spans]

    def cells(self, rows: int, columns: int, gap: float = 0) -> list["Box"]:
        """Splits the box into a grid, in reading order."""
        return [cell for row in self.rows(rows, gap) for cell in row.columns(columns, gap)]


def _split(
    start: float, length: float, shares: int | Sequence[float], gap: float
) -> Iterator[Point]:
    """Yields where each piece starts, and how long it is."""
    parts = [1.0] * shares if isinstance(shares, int) else shares
    room = length - gap * (len(parts) - 1)
    for part in parts:
        size = room * part / sum(parts)
        yield start, size
        start += size + gap


class Surface(ABC):
    def __init__(
        self, renderer: RendererAgg, box: Box, labels: list[tuple[str, Box]], strokes: list[Stroke]
    ) -> None:
        self.renderer, self.box, self.labels, self.strokes = renderer, box, labels, strokes
        self._upright = Affine2D().scale(1, -1).translate(0, renderer.height).frozen()
        self._clip = Bbox.from_bounds(box.left, renderer.height - box.bottom, box.width, box.height)

    @abstractmethod
    def exact_pixels(self, x: ArrayLike, y: ArrayLike) -> Array:
        """Returns where these points are on the sheet, shape (points, 2)."""

    def pixels(self, x: ArrayLike, y: ArrayLike) -> Array:
        return np.minimum(np.maximum(self.exact_pixels(x, y), -FAR), FAR)

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = style.INK,
        width: float = 4,
        *,
        dash: Dash = None,
        alpha: float = 1,
        means: Meaning = "",
    ) -> None:
        """Joins the points. A NaN leaves a gap."""
        points = self.exact_pixels(x, y)
        far = np.abs(points)
        # Holding both of a point's numbers back would turn the line, so that point is left out.
        points[(far > FAR).all(axis=1) & (far > FARTHEST).any(axis=1)] = np.nan
        self._draw(Path(points.clip(-FARTHEST, FARTHEST)), self._pen(colour, width, dash, alpha))
        self._note(means, _line_name(dash), colour, points, alpha=alpha)

    def segments(
        self,
        ends: ArrayLike,
        colour: str,
        width: float = 2,
        *,
        dash: Dash = None,
        alpha: float = 1,
        means: Meaning = "",
    ) -> None:
        """Draws many straight lines. ends has the shape (lines, 2, 2): from and to, x and y."""
        points = np.asarray(ends, float).reshape(-1, 2)
        if len(points):
            codes = np.resize([Path.MOVETO, Path.LINETO], len(points))
            points = self.pixels(*points.T)
            self._draw(Path(points, codes), self._pen(colour, width, dash, alpha))
            self._note(means, _line_name(dash), colour, points, len(points) > 2, alpha)

    def polygon(
        self,
        x: ArrayLike,
        y: ArrayLike,
        fill: str | None,
        edge: str | None = None,
        width: float = 2,
        *,
        alpha: float = 1,
        means: Meaning = "",
    ) -> None:
        corners = self.pixels(x, y)
        path = Path(np.vstack([corners, corners[:1]]), closed=True)
        pen = self._pen(edge or style.INK, width if edge else 0, None, alpha)
        self._draw(path, pen, to_rgba(fill, alpha) if fill else None)
        self._note_filled(means, "area" if fill else "outline", fill, edge, corners, False, alpha)

    def rectangle(
        self,
        corner: Point,
        size: Point,
        fill: str | None,
        edge: str | None = None,
        width: float = 2,
        *,
        alpha: float = 1,
        means: Meaning = "",
    ) -> None:
        x = corner[0] + size[0] * np.array([0, 1, 1, 0])
        y = corner[1] + size[1] * np.array([0, 0, 1, 1])
        means = ("bar" if fill else "frame", means) if isinstance(means, str) else means
        self.polygon(x, y, fill, edge, width, alpha=alpha, means=means)

    def markers(
        self,
        x: ArrayLike,
        y: ArrayLike,
        fill: str | None,
        size: float = 16,
        shape: str = "o",
        *,
        edge: str = style.PAPER,
        width: float = 1.5,
        alpha: float = 1,
        means: Meaning = "",
    ) -> None:
        """Marks each point with one of matplotlib's shapes, `size` pixels wide."""
        if len(points := self.pixels(x, y)):
            self.renderer.draw_markers(
                self._pen(edge, width, None, alpha),
                _marker(shape),
                Affine2D().scale(size),
                Path(points),
                self._upright,
                to_rgba(fill, alpha) if fill else None,
            )
            name = "ring" if shape == "o" and not fill else SHAPES.get(shape, "mark")
            low, high = corners_of(self.box.inset(left=-2, top=-2, right=-2, bottom=-2))
            seen = points[((low <= points) & (points <= high)).all(axis=1)]
            self._note_filled(means, name, fill, edge, seen, len(points) > 1, alpha)

    def arrow(
        self,
        start: Point,
        end: Point,
        colour: str = style.INK,
        width: float = 4,
        *,
        means: Meaning = "",
    ) -> None:
        tail, tip = self.pixels(*zip(start, end, strict=True))
        if not (length := float(np.hypot(*(tip - tail)))) > 0:
            return
        along = (tip - tail) / length * min(length, 8 + 2.5 * width)
        across = 0.45 * np.array([-along[1], along[0]])
        self._draw(Path([tail, tip - along]), self._pen(colour, width))
        head = Path([tip, tip - along + across, tip - along - across, tip], closed=True)
        self._draw(head, self._pen(colour, 0), to_rgba(colour))
        self._note(means, "arrow", colour, np.array([tail, tip]))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str = style.INK,
        size: int = style.SMALL,
        *,
        align: Literal["left", "centre", "right"] = "centre",
        anchor: Literal["top", "centre", "bottom"] = "centre",
        bold: bool = False,
        upright: bool = False,
        offset: Point = (0, 0),
        background: str | None = None,
        means: Meaning = "",
    ) -> Box:
        """Writes one line. offset is in pixels. Pass a user's text through lettering.fit first."""
        pixels = letter(text, size, colour, bold)
        pixels = np.rot90(pixels) if upright else pixels
        height, width = pixels.shape[:2]
        across, down = self.pixels(x, y)[0].tolist()
        left = across + offset[0] - ANCHORS[align] * width
        top = down + offset[1] - ANCHORS[anchor] * height
        box = Box(round(left), round(top), width, height)
        if background:
            self.paste(np.full_like(pixels, 255 * np.array(to_rgba(background, 0.88))), box)
        self.paste(pixels, box)
        if text.strip():
            self.labels.append((text, box))
            tint = None if colour in style.PLAIN_INKS else colour
            if means or tint:
                self.strokes.append(
                    Stroke(*_named(means, "text"), tint, self._placed(corners_of(box)))
                )
        return box

    def _placed(self, corners: Array) -> Array:
        """Says where the key looks for a mark that lies between these corners."""
        return corners

    def note_image(self, colours: Array, box: Box, means: Shades) -> None:
        if not isinstance(means, Mapping):
            self.strokes.append(Stroke(*_named(means, "picture"), None, corners_of(box)))
            return
        for colour, meaning in means.items():
            shading = Stroke(*_named(meaning, "shading"), colour, corners_of(box), picture=colours)
            self.strokes.append(shading)

    def outline(self, box: Box) -> None:
        """Draws a light frame that means nothing, in this surface's coordinates."""
        self.rectangle(box[:2], box[2:], None, style.FAINT, means=LAYOUT)

    def _note_filled(
        self,
        means: Meaning,
        shape: str,
        fill: str | None,
        edge: str | None,
        points: Array,
        many: bool,
        alpha: float,
    ) -> None:
        self._note(means, shape, fill or edge or style.PAPER, points, many, alpha)
        if fill and edge and edge not in (fill, style.FAINT, *style.PLAIN_INKS):
            self._note(_named(means, shape)[0], "rim", edge, points, many, alpha)

    def _note(
        self,
        means: Meaning,
        shape: str,
        colour: str,
        points: Array,
        many: bool = False,
        alpha: float = 1,
    ) -> None:
        """Notes a stroke for the key, unless it lies outside this surface."""
        if means == LAYOUT or not len(points):
            return
        box, low, high = self.box, np.fmin.reduce(points), np.fmax.reduce(points)
        left, top = max(low[0], box.left - 2), max(low[1], box.top - 2)
        right, bottom = min(high[0], box.right + 2), min(high[1], box.bottom + 2)
        if left <= right and top <= bottom:
            seen = self._placed(np.array([(left, top), (right, bottom)]))
            self.strokes.append(Stroke(*_named(means, shape), colour, seen, many, alpha < 0.5))

    def paste(self, rgba: Array, box: Box) -> None:
        bottom = self.renderer.height - box.bottom
        self.renderer.draw_image(
            self.renderer.new_gc(), round(box.left), round(bottom), rgba[::-1].copy()
        )

    def _pen(
        self, colour: str, width: float, dash: Dash = None, alpha: float = 1
    ) -> GraphicsContextBase:
        pen = self.renderer.new_gc()
        pen.set_foreground(to_rgba(colour, alpha), isRGBA=True)
        pen.set_linewidth(width)
        pen.set_clip_rectangle(self._clip)
        pen.set_snap(False)
        if dash:
            pen.set_dashes(0, list(dash))
        return pen

    def _draw(
        self,
        path: Path,
        pen: GraphicsContextBase,
        fill: tuple[float, float, float, float] | None = None,
    ) -> None:
        self.renderer.draw_path(pen, path, self._upright, fill)


def _named(means: Meaning, shape: str) -> tuple[str, str]:
    """Gives the sentence, and what the mark is called."""
    return (means, shape) if isinstance(means, str) else (means[1], means[0])


def _line_name(dash: Dash) -> str:
    return "line" if not dash else "dotted line" if max(dash[::2]) <= 4 else "dashed line"


def corners_of(box: Box) -> Array:
    return np.array([(box.left, box.top), (box.right, box.bottom)], float)


def as_points(x: ArrayLike, y: ArrayLike) -> Array:
    points = np.empty((*np.broadcast(x, y).shape, 2))
    points[..., 0], points[..., 1] = x, y
    return points.reshape(-1, 2)


@cache
def _marker(shape: str) -> Path:
    marker = MarkerStyle(shape)
    return marker.get_path().transformed(marker.get_transform())
