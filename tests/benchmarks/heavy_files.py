"""Writes each kind of upload at or near one of its limits, some packed very well."""

import zipfile

import numpy as np
import openpyxl
import pillow_heif
from PIL import Image

from tests.benchmarks.measure import SMALL

SHRINK = 20 if SMALL else 1
TABLES = ("tall.csv", "wide.csv", "wide.xlsx", "packed.xlsx")
PICTURES = ("large.png", "blank.png", "progressive.jpg", "print.jpg", "large.webp", "large.heic")


def names(count):
    return ["y", *(f"c{place}" for place in range(1, count))]


def write_tables(folder, rng):
    for name, rows, style in (
        ("tall.csv", rng.normal(size=(50_000 // SHRINK, 3)), "%.3f"),
        ("wide.csv", rng.integers(10, size=(26_000 // SHRINK, 200)), "%d"),
    ):
        header = ",".join(names(rows.shape[1]))
        np.savetxt(folder / name, rows, style, ",", header=header, comments="")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in (names(200), *rng.integers(10, size=(5000 // SHRINK, 200)).tolist()):
        sheet.append(row)
    book.save(folder / "wide.xlsx")

    # Cells without addresses, in rows that repeat: 1.4 MB unpack to 109.
    cells = [
        b"".join(b"<c><v>%d</v></c>" % x for x in row) for row in rng.integers(10, size=(4, 200))
    ]
    rows = b"".join(b"<row>%s</row>" % each for each in cells) * (9500 // SHRINK)
    with (
        zipfile.ZipFile(folder / "wide.xlsx") as source,
        zipfile.ZipFile(folder / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as packed,
    ):
        for name in source.namelist():
            header, end, _ = source.read(name).partition(b"</row>")
            packed.writestr(name, header + (end and end + rows + b"</sheetData></worksheet>"))


def write_pictures(folder, rng):
    noise = rng.integers(256, size=(4000 // SHRINK, 6000 // SHRINK, 3), dtype=np.uint8)
    Image.fromarray(noise).save(folder / "photo.jpg", quality=85)
    size = 9000 // SHRINK, 7200 // SHRINK
    coarse = Image.fromarray(noise[:800, :1000]).resize(size, Image.Resampling.NEAREST)
    coarse.save(folder / "large.png", compress_level=1)
    Image.new("RGB", size, "red").save(folder / "blank.png")
    Image.new("RGB", (7800 // SHRINK, 6000 // SHRINK), "red").save(folder / "medium.png")
    smooth = Image.fromarray(noise[:90, :100]).resize(size)
    smooth.save(folder / "progressive.jpg", progressive=True, subsampling=0)
    smooth.convert("CMYK").save(folder / "print.jpg", progressive=True)
    smooth.resize((4600 // SHRINK, 3680 // SHRINK)).save(folder / "large.webp", method=0)
    quick = {"quality": 50, "enc_params": {"preset": "ultrafast"}, "tile_size": 512}
    pillow_heif.from_pillow(smooth).save(folder / "large.heic", **quick)


def write_files(folder):
    rng = np.random.default_rng(0)
    write_tables(folder, rng)
    write_pictures(folder, rng)
