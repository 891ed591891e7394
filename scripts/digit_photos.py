"""Measures /predict in #cnn-filters, on held-out digits that are rendered as photos.

python -m scripts.digit_photos [COUNT]
"""

import io
import sys
from contextlib import suppress

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from engine.arrays import Array
from engine.images import convnet
from lessons.cnn_filters import digits, photo
from lessons.kit.reply import Refusal

KINDS = ("paper", "shadow", "thin pen", "ruled", "on a desk", "chalk")
WIDTH, HEIGHT = 384, 512


def photo_of(digit: Array, kind: str, rng: np.random.Generator) -> Array:
    """A JPEG's pixels: the digit at any size and place, a little tilted, with specks and noise."""
    side = int(rng.uniform(110, 330))
    drawn = Image.fromarray(digit).resize((side, side), Image.Resampling.BICUBIC)
    drawn = drawn.rotate(rng.uniform(-8, 8), Image.Resampling.BILINEAR)
    strokes = np.asarray(drawn) > 0.45
    if kind == "thin pen":
        strokes = _thinned(strokes)
    left, top = (int(rng.uniform(20, room - side - 20)) for room in (WIDTH, HEIGHT))
    page = Image.new("L", (WIDTH, HEIGHT))
    pen = ImageDraw.Draw(page)
    for y in range(int(rng.integers(40)), HEIGHT, 40) if kind == "ruled" else ():
        pen.line([(0, y), (WIDTH, y + 12)], 70, 2)
    page.paste(255, (left, top), Image.fromarray(strokes))
    for x, y in rng.uniform(0, (WIDTH, HEIGHT), (3, 2)):
        pen.circle((x, y), 1.5, 200)
    ink = np.asarray(page.filter(ImageFilter.GaussianBlur(0.8)))[..., None] / 255

    paper, colour = rng.uniform(215, 250, 3), rng.uniform((10, 10, 10), (70, 70, 150))
    if kind == "chalk":
        paper, colour = rng.uniform(20, 70, 3), rng.uniform(190, 250, 3)
    pixels = paper * (1 - ink) + colour * ink
    down, across = np.mgrid[-1 : 1 : HEIGHT * 1j, -1 : 1 : WIDTH * 1j]
    if kind == "on a desk":
        sheet = Image.new("1", page.size)
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        outline = (left, top) + side * corners + (2 * corners - 1) * rng.uniform(20, 130, (4, 2))
        ImageDraw.Draw(sheet).polygon(outline.ravel().tolist(), 1)
        wood = np.multiply.outer(1 + 0.1 * np.sin(90 * down), (90, 60, 40))
        pixels = np.where(np.asarray(sheet)[..., None], pixels, wood)
    angle = rng.uniform(0, 2 * np.pi)
    along = np.cos(angle) * across + np.sin(angle) * down
    light = 0.85 + 0.1 * along
    if kind == "shadow":
        edge = np.tanh((along - rng.uniform(-0.5, 0.5)) / rng.uniform(0.02, 0.2))
        light *= 1 - rng.uniform(0.3, 0.6) * (1 - edge) / 2
    pixels = pixels * light[..., None] + rng.normal(0, 4, ink.shape)
    saved = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(saved, "JPEG", quality=80)
    return np.asarray(Image.open(saved))


def _thinned(strokes: Array) -> Array:
    """A line of about 3 pixels along the middle of each stroke."""
    from scipy import ndimage

    depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(strokes), 1)
    return ndimage.binary_dilation(strokes & (ndimage.laplace(depth) < -0.3) & (depth > 1.5))


def main(count: int = 200) -> None:
    training, held_out = digits.split()
    network, rng = digits.untrained(0), np.random.default_rng(1)
    list(convnet.train(network, *training, 3, digits.LEARNING_RATE, rng))
    chosen = rng.permutation(digits.HELD_OUT)[:count]
    images, labels = held_out.images[chosen], held_out.labels[chosen]

    def right(seen: Array) -> Array:
        return convnet.predict(network, seen).argmax(axis=1) == labels

    print(f"as bundled: {right(images).mean():.1%} of {count}")
    for kind in KINDS:
        seen, warned = np.zeros_like(images), 0
        for place, image in enumerate(images):
            with suppress(Refusal):
                prepared = photo.prepare(photo_of(image[..., 0], kind, rng))
                seen[place, ..., 0], warned = prepared.digit, warned + prepared.has_more
        found = seen.any(axis=(1, 2, 3))
        print(f"{kind}: {np.mean(right(seen) & found):.1%}, refused {sum(~found)}, warned {warned}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
