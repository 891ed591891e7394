"""Reads .xlsx and .ods. A small one can unpack to gigabytes, so it is measured first."""

import io
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from functools import reduce
from typing import Any

from lessons.kit.commands.values import Upload
from lessons.kit.cost import expect, workbook_cost
from lessons.kit.reply import Refusal
from lessons.kit.text import quoted
from lessons.tables.files import grid, open_document

# A workbook of 10 MB that is full of numbers unpacks to about 100.
MOST_UNPACKED = 120 * 2**20
MOST_PARTS = 2000

ROW = re.compile(rb"<(?:\w{1,20}:)?row\b")
ROW_NUMBER = re.compile(rb"""[^<>]*?\sr\s*=\s*["'](\d{1,12})""")
FILLED_CELL = re.compile(rb"<(?:\w{1,20}:)?c(?:\s[^<>]*)?(?<!/)>")
ADDRESS = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{1,12})(\d{1,12})""")
SHARED_TEXT = re.compile(rb"<(?:\w{1,20}:)?si\b")
USE_OF_SHARED_TEXT = re.compile(rb"""t\s*=\s*["']s["'][^<>]{0,200}>\s*<[^<>]*>(\d{1,9})""")


def read_workbook(upload: Upload) -> list[grid.Grid]:
    """The sheets that aren't hidden. A formula gives the value that was saved with it."""
    import python_calamine as calamine

    try:
        _check_size(upload)
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(upload.data)) as book:
            grids, cells = [], 0
            for each in book.sheets_metadata:
                kind = each.typ, each.visible
                if kind != (calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible):
                    continue
                sheet = book.get_sheet_by_name(each.name)
                if (
                    cells := cells + sheet.height * sheet.width
                ) > 2 * grid.MOST_ROWS * grid.MOST_COLUMNS:
                    raise _too_large(upload)
                grids.append(grid.Grid(grid.within_limits(sheet_rows(sheet)), sheet=each.name))
            return grids
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ValueError,
    ):
        raise _unreadable(upload) from None


def sheet_rows(sheet: Any) -> Iterator[list[str]]:
    """Gives the cells of one of calamine's sheets as text."""
    return (list(map(_text, row)) for row in (sheet.iter_rows() if sheet.height else ()))


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return sys.intern(str(value).removesuffix(".0") if isinstance(value, float) else str(value))


def _check_size(upload: Upload) -> None:
    with zipfile.ZipFile(io.BytesIO(upload.data)) as archive:
        parts = archive.infolist()
        stated_size = sum(part.file_size for part in parts)
        if len(parts) > MOST_PARTS or stated_size > MOST_UNPACKED:
            raise _too_large(upload)
        packed_as_usual = all(part.compress_type <= zipfile.ZIP_DEFLATED for part in parts)
        if not packed_as_usual or {"xl/workbook.xml", "content.xml"}.isdisjoint(archive.namelist()):
            raise _unreadable(upload)
        expect(workbook_cost(stated_size))
        room, text_sizes = MOST_UNPACKED, dict[bytes, int]()
        for part in sorted(parts, key=lambda part: "sharedstrings" not in part.filename.lower()):
            # The stated size may be false, and zipfile would stop there.
            part.file_size = room + 2
            with archive.open(part) as file:
                xml = file.read(room + 1)
            room -= len(xml)
            if room >= 0 and "sharedstrings" in part.filename.lower():
                sizes = enumerate(map(len, _pieces(SHARED_TEXT, xml)))
                text_sizes |= {b"%d" % place: size for place, size in sizes if size > 100}
            elif room >= 0 and part.filename == "content.xml":
                room -= open_document.unpacked_size(xml)
            elif room >= 0 and b"sheetData" in xml:
                _check_extent(xml)
                # Each use of a shared text becomes a copy of it.
                uses = USE_OF_SHARED_TEXT.finditer(xml) if text_sizes else ()
                room -= sum(text_sizes.get(use[1], 0) for use in uses)
            if room < 0:
                raise _too_large(upload)
    expect(workbook_cost(MOST_UNPACKED - room))


def _check_extent(sheet: bytes) -> None:
    """Opening a sheet takes memory for every cell up to its farthest one, even the empty ones."""
    number = filled = 0
    for row in _pieces(ROW, sheet):
        number = int(stated[1]) if (stated := ROW_NUMBER.match(row)) else number + 1
        if not (cells := FILLED_CELL.findall(row)):
            continue
        filled += 1
        letters, digits = zip((b"A", b"1"), *ADDRESS.findall(b"".join(cells)), strict=True)
        last = max(zip(map(len, letters), letters, strict=True))[1].upper()
        column = reduce(lambda before, letter: 26 * before + letter - ord("A") + 1, last, 0)
        farthest = max(number, *map(int, set(digits)))
        grid.check_extent(max(column, len(cells)), filled, farthest)


def _pieces(opening: re.Pattern[bytes], xml: bytes) -> Iterator[bytes]:
    """From each opening tag's name to the next, one at a time."""
    start = None
    for tag in opening.finditer(xml):
        if start is not None:
            yield xml[start : tag.start()]
        start = tag.end()
    if start is not None:
        yield xml[start:]


def _too_large(upload: Upload) -> Refusal:
    return Refusal(
        f"{quoted(upload.name)} unpacks to more than {MOST_UNPACKED // 2**20} MB, which is the "
        "limit. Save just the sheet that you need, as .csv."
    )


def _unreadable(upload: Upload) -> Refusal:
    return Refusal(
        f"{quoted(upload.name)} is damaged, or isn't a workbook. Save it as .xlsx or .csv."
    )
