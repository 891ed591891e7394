"""Reads an uploaded picture: upright, in RGB, and small, without ever holding it twice."""

import io
import struct
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from engine.arrays import Array
from lessons.kit.commands.values import File, Upload
from lessons.kit.cost import MEGABYTE, Cost, expect, picture_cost
from lessons.kit.reply import Refusal
from lessons.kit.text import quoted

IMAGE_FILE = File(megabytes=50, cost=picture_cost)
MEGAPIXELS = 65
# Its decoder holds four copies of the picture. No camera saves WebP.
WEBP_MEGAPIXELS = 17
LONGEST_SIDE = 30_000
SECONDS_A_PIXEL = 40e-9
HEIF_BYTES_A_PIXEL = 5
STRIP_ROWS = 64
PALE = 200  # of 255. What is all paler than this hardly shows on white


class Source(NamedTuple):
    """A decoded picture, in its decoder's own memory."""

    size: tuple[int, int]
    strip: Callable[[int, int], Image.Image]  # from this row, and up to that one
    orientation: object  # as in EXIF
    profile: bytes | None


def read_image(upload: Upload, side: int) -> Array:
    """Returns uint8 pixels, shape (height, width, 3), with no side longer than `side`."""
    name = quoted(upload.name)
    try:
        # Pillow's warnings can quote a file's metadata, which doesn't belong in the log.
        with warnings.catch_warnings(action="ignore"):
            return np.array(_read(upload.data, side, name))
    except UnidentifiedImageError:
        raise Refusal(
            f"{name} isn't a picture that I can read. Use a JPEG, PNG, WebP, GIF or HEIC file."
        ) from None
    except Image.DecompressionBombError:
        raise Refusal(f"{name} is over the limit of {MEGAPIXELS} megapixels.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, IndexError):
        raise Refusal(f"{name} is damaged or cut short. Save it again, and send that.") from None


def _read(data: bytes, side: int, name: str) -> Image.Image:
    is_heif = data[4:8] == b"ftyp"
    source = _open_heif(data, name) if is_heif else _open(data, side, name)
    image = _in_srgb(_shrunk(source, side), source.profile)
    if source.orientation in range(2, 9):
        image.getexif()[ExifTags.Base.Orientation] = source.orientation
        ImageOps.exif_transpose(image, in_place=True)
    return image


def _check_size(size: tuple[int, int], megapixels: int, name: str) -> None:
    width, height = size
    if width * height > megapixels * 1e6 or max(size) > LONGEST_SIDE:
        raise Refusal(
            f"{name} has {width:,} × {height:,} pixels. For this kind of file, the limit is "
            f"{megapixels} megapixels and {LONGEST_SIDE:,} pixels a side. Send a smaller copy."
        )


def _open(data: bytes, side: int, name: str) -> Source:
    image = Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "WEBP", "GIF"))
    _check_size(image.size, WEBP_MEGAPIXELS if image.format == "WEBP" else MEGAPIXELS, name)
    pixels = image.width * image.height
    image.draft(None, (side, side))  # a JPEG can be decoded at an eighth of its size
    expect(_decoding_cost(image, pixels, len(data)))
    image.load()
    return Source(
        image.size,
        lambda top, bottom: image.crop((0, top, image.width, bottom)),
        _orientation(image),
        image.info.get("icc_profile"),
    )


def _decoding_cost(image: Image.Image, pixels: int, file_size: int) -> Cost:
    """Estimates from the header. `pixels` are those in the file, before any shrinking."""
    drafted = image.width * image.height
    copies = 4 if image.format == "WEBP" else 1
    held = copies * drafted * (1 if image.mode in ("1", "L", "P") else 4)
    seconds = SECONDS_A_PIXEL * drafted + 0.03 * file_size / MEGABYTE
    if isinstance(image, JpegImageFile) and image.info.get("progressive"):
        # Its decoder keeps two bytes for every sample, however small the picture is wanted.
        samples = [across * down for _, across, down, _ in image.layer]
        held += 2 * pixels * sum(samples) // max(1, *samples)
        seconds += SECONDS_A_PIXEL * pixels / 3
    return Cost(seconds, (held + file_size) / MEGABYTE)


def _orientation(image: Image.Image) -> object:
    try:
        return image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, struct.error):  # damaged metadata leaves the pixels usable
        return None


def _open_heif(data: bytes, name: str) -> Source:
    """Decodes HEIF directly, as the Pillow plugin would copy every pixel. It comes upright."""
    import pillow_heif

    # AVIF and video come in the same kind of container.
    if not pillow_heif.get_file_mimetype(data).startswith(("image/heic", "image/heif")):
        raise UnidentifiedImageError
    heif = pillow_heif.open_heif(data, remove_stride=False)
    _check_size(heif.size, MEGAPIXELS, name)
    area, depth = heif.size[0] * heif.size[1], 2 if heif.info.get("bit_depth", 8) > 8 else 1
    expect(Cost(SECONDS_A_PIXEL * area, HEIF_BYTES_A_PIXEL * depth * area / MEGABYTE))
    pixels, stride = memoryview(heif.data), heif.stride

    def strip(top: int, bottom: int) -> Image.Image:
        rows = bytes(pixels[top * stride : bottom * stride])
        size = heif.size[0], bottom - top
        return Image.frombytes(heif.mode, size, rows, "raw", heif.mode, stride)

    return Source(heif.size, strip, None, heif.info.get("icc_profile"))


def _shrunk(source: Source, side: int) -> Image.Image:
    """Shrinks the picture a few rows at a time, which takes almost no memory."""
    height = source.size[1]
    factor = max(1, max(source.size) // (2 * side))
    rows = factor * max(1, STRIP_ROWS // factor)
    spans = [(top, min(top + rows, height)) for top in range(0, height, rows)]
    backdrop = _backdrop(source.strip(*span) for span in spans)
    strips = [_opaque(source.strip(*span), backdrop).reduce(factor) for span in spans]
    size = strips[0].width, sum(strip.height for strip in strips)
    image = Image.frombytes(strips[0].mode, size, b"".join(strip.tobytes() for strip in strips))
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    return image


def _backdrop(strips: Iterable[Image.Image]) -> str:
    """Picks the colour behind transparency: white, or black for a very pale drawing."""
    drawn = False
    for strip in strips:
        if not strip.has_transparency_data or strip.mode.startswith("I"):
            return "white"
        grey, alpha = strip.convert("RGBA").convert("LA").split()
        shades = grey.histogram(alpha.point(lambda opacity: 255 if opacity > 127 else 0))
        if any(shades[:PALE]):
            return "white"
        drawn = drawn or any(shades)
    return "black" if drawn else "white"


def _opaque(strip: Image.Image, backdrop: str) -> Image.Image:
    """Converts to RGB or CMYK, with this colour behind whatever is transparent."""
    if strip.mode.startswith("I"):  # 16-bit grey, which convert() would cut off at 255
        strip = Image.fromarray((np.asarray(strip) >> 8).astype(np.uint8))
    if strip.has_transparency_data:
        strip = Image.alpha_composite(
            Image.new("RGBA", strip.size, backdrop), strip.convert("RGBA")
        )
    return strip if strip.mode == "CMYK" else strip.convert("RGB")


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Converts to sRGB. As picture viewers do, it ignores a profile that doesn't fit."""
    if profile:
        with suppress(ImageCms.PyCMSError, OSError):
            own = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, own, srgb, outputMode="RGB") or image
    return image.convert("RGB")
