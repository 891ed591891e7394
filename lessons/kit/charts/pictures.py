"""Arrays to pixels, and pixels to files."""

import io
import struct
from collections import deque
from collections.abc import Iterable

import numpy as np
from isal import isal_zlib
from PIL import Image
from PIL.PngImagePlugin import putchunk

from engine.arrays import Array
from lessons.kit.charts.surface import Box

# PNG's codes for a row filter and for a header.
FROM_ROW_ABOVE = 2
EIGHT_BIT_RGB = bytes([8, 2, 0, 0, 0])


def resized(colours: Array, box: Box, smooth: bool) -> Array:
    """Turns RGB or grey values from 0 to 1 into RGBA pixels that fill the box."""
    image = Image.fromarray((255 * np.nan_to_num(colours).clip(0, 1)).round().astype(np.uint8))
    method = Image.Resampling.BILINEAR if smooth else Image.Resampling.NEAREST
    size = round(box.width), round(box.height)
    return np.asarray(image.convert("RGB").resize(size, method).convert("RGBA"))


def encode_png(image: Image.Image) -> bytes:
    """Encodes an RGB image. Pillow's own encoder tries each filter on each row, which is slow."""
    rows = np.asarray(image).reshape(image.height, -1)
    filtered = np.full((image.height, 1 + rows.shape[1]), FROM_ROW_ABOVE, np.uint8)
    filtered[:, 1:] = rows
    filtered[1:, 1:] -= rows[:-1]
    buffer = io.BytesIO()
    buffer.write(b"\x89PNG\r\n\x1a\n")
    putchunk(buffer, b"IHDR", struct.pack(">II", *image.size), EIGHT_BIT_RGB)
    putchunk(buffer, b"IDAT", isal_zlib.compress(filtered.data, 1))
    putchunk(buffer, b"IEND")
    return buffer.getvalue()


def with_palette(frame: Image.Image) -> Image.Image:
    """Converts a frame to how a GIF holds it, in a quarter of the memory."""
    return frame if frame.mode == "P" else frame.quantize(128, Image.Quantize.FASTOCTREE)


def encode_gif(frames: Iterable[Image.Image], milliseconds: int = 120) -> bytes:
    """Encodes a GIF that loops, resting on the last frame."""
    waiting = deque(map(with_palette, frames))
    durations = [milliseconds] * (len(waiting) - 1) + [1500]
    # Pillow keeps its own copy of each frame, so ours go as it takes them.
    handed = (waiting.popleft() for _ in durations)
    buffer = io.BytesIO()
    next(handed).save(
        buffer, "GIF", save_all=True, append_images=handed, duration=durations, loop=0
    )
    return buffer.getvalue()
