"""Text with commas, semicolons, tabs, bars, colons or spaces between its cells."""

import codecs
import csv
import io
import re
import sys
from collections.abc import Iterator

from lessons.kit.commands.answers import typed_answer
from lessons.kit.commands.values import Upload
from lessons.kit.reply import Refusal
from lessons.kit.text import quoted
from lessons.kit.uploads.grid import Grid, within_limits

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# What spreadsheets save, by the names that the option `encoding` takes.
CODE_PAGES = {
    "western": "cp1252",
    "central-european": "cp1250",
    "cyrillic": "cp1251",
    "greek": "cp1253",
    "turkish": "cp1254",
    "japanese": "cp932",
    "korean": "cp949",
    "chinese": "gb18030",
    "traditional-chinese": "cp950",
    "arabic": "cp1256",
    "hebrew": "cp1255",
    "baltic": "cp1257",
    "thai": "cp874",
}
# Each further guess makes more files with one accented word misread: with Traditional Chinese,
# "Köln" comes out in Chinese.
GUESSED = tuple(CODE_PAGES.values())[:8]
ODDS: dict[str | None, int] = {"Windows-1252": 2}  # the commonest wins a close call
# The second byte of an East Asian character can be an ASCII one.
WORD_OUTSIDE_ASCII = re.compile(rb"[A-Za-z]{0,20}[\x80-\xff][0-9@-~\x80-\xff]*")
CONTROL_BYTE = re.compile(rb"[\0-\x08]")
OTHER_LETTERS = typed_answer("The letters look wrong", "encoding")
SEPARATORS = ",;\t|"
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
QUOTED = re.compile(r'"[^"]*"')
# A header with colons between its names, which is one of Moodle's choices, once those in quotes
# are taken out. Elsewhere a colon is part of a time.
COLON_HEADER = re.compile(r"([^\W\d]\w*)?(:([^\W\d]\w*)?){2,}")
SAMPLE = 12_000


def read_delimited(upload: Upload, code_page: str | None = None) -> Grid:
    text, encoding = _decode(upload, code_page)
    names = {codec: name for name, codec in CODE_PAGES.items()}
    code_page = "" if text.isascii() else names.get(codecs.lookup(encoding).name, "")
    if (stated := SEPARATOR_LINE.match(text)) and stated[1] != '"':
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = _separator(text)
    rows = within_limits(_rows(text, separator))
    return Grid(rows, separator=separator, encoding=encoding, code_page=code_page)


def code_page_note(grid: Grid) -> str:
    """A file in a Windows code page doesn't say which one, so the reply says which was taken."""
    if not grid.code_page:
        return ""
    name, codec = grid.code_page.replace("-", " ").title(), CODE_PAGES[grid.code_page]
    return (
        f"I read the letters as {name} ({codec}). If they "
        "look wrong, choose another `encoding`, or save the file as CSV UTF-8."
    )


def _decode(upload: Upload, code_page: str | None) -> tuple[str, str]:
    data = upload.data
    encoding = CODE_PAGES[code_page] if code_page else _likeliest_encoding(data)
    if encoding is None:
        raise Refusal(
            f"{quoted(upload.name)} isn't a table that I can read. Use .csv, .tsv, .txt or .xlsx."
        )
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refusal(
            f"Line {line:,} of {quoted(upload.name)} has a character that I can't read. "
            "Save the file as CSV UTF-8.",
            *[OTHER_LETTERS] * bool(code_page),
        ) from None


def _likeliest_encoding(data: bytes) -> str | None:
    """Judges by the words outside ASCII, which would hardly count among rows of numbers."""
    import chardet

    if not CONTROL_BYTE.search(data):  # or it is UTF-16, or not text at all
        data = b"".join(dict.fromkeys(word[0] + b" " for word in WORD_OUTSIDE_ASCII.finditer(data)))
    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data) or 1, include_encodings=UNICODE + GUESSED
    )
    best = max(guesses, key=lambda each: each["confidence"] * ODDS.get(each["encoding"], 1))
    return best["encoding"]


def _separator(text: str) -> str:
    import clevercsv

    lines = [line for line in text[:SAMPLE].splitlines() if line.strip()]
    whole = lines[:-1] if len(text) > SAMPLE and len(lines) > 1 else lines
    unquoted = [QUOTED.sub("", line) for line in whole]
    in_most = 2 * sum(":" in line for line in unquoted) > len(whole)
    if in_most and any(map(COLON_HEADER.fullmatch, unquoted)):
        return ":"
    # Spaces are in so many cells that they separate only where nothing else can.
    possible = [each for each in SEPARATORS if 2 * sum(each in line for line in whole) > len(whole)]
    possible = possible or [each for each in SEPARATORS if each in text[:SAMPLE]] or [" "]
    if len(possible) == 1:
        return possible[0]
    dialect = clevercsv.Detector().detect("\n".join(whole), delimiters=possible)
    return dialect.delimiter if dialect and dialect.delimiter else possible[0]


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines: Iterator[str] = io.StringIO(text, newline="")
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    number = 0
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            number += 1
            # Most cells repeat, and sharing them saves most of the memory.
            yield list(map(sys.intern, row))
    except csv.Error:
        raise unclosed_quote(number + 1) from None


def unclosed_quote(row: int) -> Refusal:
    return Refusal(
        f'Row {row:,} has a cell that runs on and on. Look for a double quote (") that is opened '
        "there and not closed."
    )
