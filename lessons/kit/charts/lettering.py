"""Turns text into pixels. It is drawn as typed: there is no markup, so a $ stays a $."""

from functools import cache, lru_cache
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.colors import to_hex
from PIL import Image, ImageDraw, ImageFont

from engine.arrays import Array
from lessons.kit.charts import style
from lessons.kit.text import one_line


@cache
def font(size: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    if size < style.SMALL:
        raise ValueError(f"Text under {style.SMALL} pixels can't be read on a phone")
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", name)
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=2048)
def width_of(text: str, size: int = style.SMALL, bold: bool = False) -> float:
    return font(size, bold).getlength(text)


def fit(text: str, width: float, size: int = style.SMALL, bold: bool = False) -> str:
    """Makes one line of a user's text, cut with an ellipsis where it is wider than this."""
    text = one_line(text[:200])
    if width_of(text, size, bold) <= width:
        return text
    while text and width_of(text + "…", size, bold) > width:
        text = text[:-1]
    return text + "…"


@lru_cache(maxsize=256)
def letter(text: str, size: int, colour: str, bold: bool) -> Array:
    """Draws text as RGBA. Lines of one size are equally tall, so neighbours share a baseline."""
    face = font(size, bold)
    image = Image.new("L", (int(width_of(text, size, bold)) + 2, round(size * 1.15)))
    ImageDraw.Draw(image).text((1, round(size * 0.9)), text, 255, face, anchor="ls")
    coloured = Image.new("RGBA", image.size, to_hex(colour))
    coloured.putalpha(image)
    return np.asarray(coloured)
