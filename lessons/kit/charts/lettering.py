"""Turns text into pixels. It is drawn as typed: there is no markup, so a $ stays a $.

DejaVu Sans has nearly all that charts say. Other scripts take the host's Noto fonts, which are
looked for only when a text needs one, and matplotlib's layout, which joins and orders letters.
"""

import unicodedata
from functools import cache, lru_cache
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.colors import to_hex
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageDraw, ImageFont

from engine.arrays import Array
from lessons.kit.charts import style
from lessons.kit.text import one_line

# Tried after the font that is named for a letter's script.
GENERAL_FONTS = ("CJK", "", "SYMBOLS", "SYMBOLS2")
SAMPLES = {"Chinese": "字", "Japanese": "かな", "Korean": "한", "Hindi": "क", "Thai": "ก"}


@cache
def _own_font(bold: bool) -> str:
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return str(Path(matplotlib.get_data_path(), "fonts", "ttf", name))


@cache
def font(size: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    if size < style.SMALL:
        raise ValueError(f"Text under {style.SMALL} pixels can't be read on a phone")
    return ImageFont.truetype(_own_font(bold), size, layout_engine=ImageFont.Layout.BASIC)


@cache
def noto_fonts() -> dict[str, str]:
    """Returns the host's Noto Sans fonts by their script, such as "THAI"."""
    folders = (*font_manager.X11FontDirectories, *font_manager.OSXFontDirectories)
    paths = (path for each in folders for path in Path(each).rglob("NotoSans*-Regular.[ot]t[fc]"))
    return {path.name.split("-")[0].removeprefix("NotoSans").upper(): str(path) for path in paths}


@lru_cache(maxsize=4096)
def _font_with(char: str) -> str | None:
    if font_manager.get_font(_own_font(False)).get_char_index(ord(char)):
        return _own_font(False)
    name, fonts = unicodedata.name(char, "").replace(" ", ""), noto_fonts()
    scripts = [script for script in fonts if script and name.startswith(script)]
    paths = (fonts[script] for script in (*scripts, *GENERAL_FONTS) if script in fonts)
    return next((at for at in paths if font_manager.get_font(at).get_char_index(ord(char))), None)


def can_draw(text: str) -> bool:
    return text.isascii() or all(map(_font_with, one_line(text)))


def scripts_lacking() -> list[str]:
    """Names some widely written languages that this host has no font for."""
    return [name for name, sample in SAMPLES.items() if not can_draw(sample)]


def _needs_layout(text: str) -> bool:
    return not text.isascii() and any(
        _font_with(char) not in (_own_font(False), None)
        or unicodedata.bidirectional(char) in ("R", "AL")
        for char in text
    )


def _laid_out(text: str, size: int, bold: bool) -> FT2Font:
    text = "".join(char if _font_with(char) else "\ufffd" for char in text)
    face = font_manager.get_font(
        list(dict.fromkeys([_own_font(bold), *filter(None, map(_font_with, text))]))
    )
    face.set_size(size, 72)
    face.set_text(text)
    return face


@lru_cache(maxsize=2048)
def width_of(text: str, size: int = style.SMALL, bold: bool = False) -> float:
    if _needs_layout(text):
        return _laid_out(text, size, bold).get_width_height()[0] / 64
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
    image = Image.new("L", (int(width_of(text, size, bold)) + 2, round(size * 1.15)))
    baseline = round(size * 0.9)
    if _needs_layout(text):
        face = _laid_out(text, size, bold)
        face.draw_glyphs_to_bitmap()
        ink = Image.fromarray(np.asarray(face.get_image()))
        # Marks above and below may need more room than the baseline leaves them.
        top = baseline + round(face.get_descent() / 64) - ink.height + 1
        ink = ink.resize((ink.width, min(ink.height, image.height + 2)))
        image.paste(ink, (0, max(-1, min(top, image.height - ink.height + 1))))
    else:
        ImageDraw.Draw(image).text((1, baseline), text, 255, font(size, bold), anchor="ls")
    coloured = Image.new("RGBA", image.size, to_hex(colour))
    coloured.putalpha(image)
    return np.asarray(coloured)
