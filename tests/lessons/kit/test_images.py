import io
import struct
import subprocess
import sys
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from lessons.kit.commands.values import Upload
from lessons.kit.images import read_image
from lessons.kit.reply import Refusal

COLOURS = np.array([[(200, 30, 30), (30, 200, 30)], [(30, 30, 200), (220, 220, 40)]], np.uint8)
QUARTERS = Image.fromarray(COLOURS).resize((192, 128), Image.Resampling.NEAREST)
FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "HEIF"]


def saved(image, kind, **details):
    buffer = io.BytesIO()
    if kind == "HEIF":
        pillow_heif.from_pillow(image).save(buffer, **details)
    else:
        image.save(buffer, kind, **details)
    return buffer.getvalue()


def read(data, side=256):
    return read_image(Upload(name="photo.jpg", data=data), side)


def quarters(pixels):
    height, width = pixels.shape[:2]
    return pixels[height // 4 :: height // 2, width // 4 :: width // 2].astype(int)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(("side", "shape"), [(256, (128, 192, 3)), (24, (16, 24, 3))])
def test_each_format_gives_the_picture_whatever_its_name(kind, side, shape):
    pixels = read(saved(QUARTERS, kind), side)
    assert (pixels.shape, pixels.dtype) == (shape, np.uint8)
    assert np.abs(quarters(pixels) - COLOURS).max() < 10


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_turned_upright_once(kind, orientation):
    photo = QUARTERS.copy()
    photo.getexif()[0x0112] = orientation
    upright = np.asarray(ImageOps.exif_transpose(photo))
    pixels = read(saved(QUARTERS, kind, exif=photo.getexif().tobytes()))
    assert pixels.shape == upright.shape
    assert np.abs(quarters(pixels) - quarters(upright)).max() < 10


@pytest.mark.parametrize(
    ("mode", "kind", "details"),
    [
        ("CMYK", "JPEG", {}),
        ("RGB", "JPEG", {"progressive": True}),
        ("RGB", "PNG", {"exif": b"Exif\0\0not metadata"}),
        ("RGB", "WEBP", {"exif": b"MM\0*\0"}),
        ("RGB", "JPEG", {"icc_profile": b"not a profile"}),
        (
            "RGB",
            "PNG",
            {"icc_profile": ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()},
        ),
        ("RGB", "MPO", {"save_all": True, "append_images": [Image.new("RGB", (8, 8))]}),
        ("RGB", "GIF", {"save_all": True, "append_images": [Image.new("RGB", (192, 128))]}),
        ("RGB", "WEBP", {"save_all": True, "append_images": [Image.new("RGB", (192, 128))]}),
    ],
)
def test_other_ways_to_save_give_the_same_colours(mode, kind, details):
    pixels = read(saved(QUARTERS.convert(mode), kind, **details))
    assert np.abs(quarters(pixels) - COLOURS).max() < 10


def test_a_colour_profile_is_applied():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_and_blue_swapped = (
        srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    )
    pixels = read(saved(QUARTERS, "PNG", icc_profile=red_and_blue_swapped))
    assert np.abs(quarters(pixels) - COLOURS[..., ::-1]).max() < 3


@pytest.mark.parametrize(
    ("mode", "value", "kind"),
    [("L", 100, "JPEG"), ("L", 100, "HEIF"), ("I;16", 25700, "PNG"), ("I;16", 25700, "HEIF")],
)
def test_grey_keeps_its_brightness(mode, value, kind):
    pixels = read(saved(Image.new(mode, (64, 64), value), kind))
    assert np.abs(pixels.astype(int) - 100).max() <= 1


@pytest.mark.parametrize(
    ("mode", "kind"), [*(("RGBA", kind) for kind in FORMATS[1:]), ("LA", "PNG"), ("P", "PNG")]
)
def test_what_is_transparent_becomes_white(mode, kind):
    image = Image.new("RGBA", (64, 64), (0, 0, 0, 0))
    image.paste((90, 90, 90, 255), (0, 0, 32, 64))
    seen = quarters(read(saved(image.convert(mode), kind)))
    assert np.abs(seen - np.array([90, 255])[:, None]).max() < 5


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_a_white_drawing_on_nothing_gets_black_behind_it(mode):
    image = Image.new("RGBA", (64, 200), (0, 0, 0, 0))
    image.paste("white", (0, 100, 32, 200))
    drawn = np.asarray(image)[..., 3:]
    assert np.abs(read(saved(image.convert(mode), "PNG"), 200) - drawn.astype(int)).max() < 5


def png_that_claims(width, height):
    data = saved(QUARTERS, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize("size", [(9000, 8000), (12000, 9000), (60000, 60000), (40000, 2)])
def test_too_many_pixels_are_refused_from_the_header_alone(size):
    with pytest.raises(Refusal, match="65 megapixels"):
        read(png_that_claims(*size))


def test_webp_has_a_lower_limit():
    with pytest.raises(Refusal, match=r"5,000 × 3,500 pixels.*17 megapixels"):
        read(saved(Image.new("RGB", (5000, 3500)), "WEBP", lossless=True, method=0))


@pytest.mark.parametrize(
    "data", [b"a,b\n1,2\n", b"%PDF-1.7", b"\0\0\0\x18ftypmp42" + bytes(40), saved(QUARTERS, "TIFF")]
)
def test_other_files_are_told_the_formats(data):
    with pytest.raises(Refusal, match="JPEG, PNG, WebP, GIF or HEIC"):
        read(data)


NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8))
FILES = {kind: saved(NOISE, kind) for kind in FORMATS}


@pytest.mark.parametrize("kind", FORMATS)
def test_half_a_file_is_refused(kind):
    with pytest.raises(Refusal, match="cut short"):
        read(FILES[kind][: len(FILES[kind]) // 2])


def test_a_heic_that_lists_no_picture_is_refused():
    with pytest.raises(Refusal, match="damaged"):
        read(FILES["HEIF"].replace(b"hvcC", b"none"))


@given(st.sampled_from(FORMATS), st.integers(0, 500), st.binary(min_size=1, max_size=3))
def test_a_damaged_file_gives_a_picture_or_a_refusal(kind, place, damage):
    data = FILES[kind]
    with suppress(Refusal):
        assert read(data[:place] + damage + data[place + len(damage) :]).shape[2] == 3


MEASURE = """
import re, sys
from pathlib import Path
from lessons.kit.commands.values import Upload
from lessons.kit.images import read_image

def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) // 1024

before = peak()
assert read_image(Upload(name="x", data=sys.stdin.buffer.read()), 800).shape == (600, 800, 3)
print(peak() - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's record of peak memory")
@pytest.mark.parametrize(("kind", "mode", "megabytes"), [("JPEG", "RGB", 80), ("PNG", "RGBA", 240)])
def test_48_megapixels_are_never_held_twice(kind, mode, megabytes):
    data = saved(Image.new(mode, (8000, 6000)), kind, compress_level=1)
    root = Path(__file__).parents[3]
    used = subprocess.check_output([sys.executable, "-c", MEASURE], input=data, cwd=root)
    assert int(used) < megabytes


def test_a_sound_avif_file_is_not_called_damaged():
    with pytest.raises(Refusal, match="isn't a picture that I can read"):
        read(saved(QUARTERS, "AVIF"))
