"""Text with commas, semicolons, tabs, bars, colons or spaces between its cells."""

import codecs
import csv
import io
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from lessons.kit.commands.answers import answer
from lessons.kit.commands.values import Upload
from lessons.kit.reply import Menu, Refusal
from lessons.kit.text import quoted
from lessons.tables.files.grid import Grid, within_limits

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
GUESSED = tuple(CODE_PAGES)[:8]
# Discord's languages, by what Excel saves in them. English is used everywhere, so it says nothing.
LANGUAGES = {
    "western": "da de es fi fr id it nl no pt sv",
    "central-european": "cs hr hu pl ro",
    "cyrillic": "bg ru uk",
    "greek": "el",
    "turkish": "tr",
    "japanese": "ja",
    "korean": "ko",
    "chinese": "zh-CN",
    "traditional-chinese": "zh-TW",
    "baltic": "lt",
    "thai": "th",
}
WORDS_QUOTED = 3
FOREIGN_WORD = re.compile(r"[!-~]{0,8}[^\0-\x7f]\S{0,9}")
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
    code_page = "" if text.isascii() else names.get(encoding, "")
    stated, text = without_separator_line(text)
    separator = stated or _separator(text)
    rows = within_limits(delimited_rows(text, separator))
    return Grid(rows, separator=separator, encoding=encoding, code_page=code_page)


def without_separator_line(text: str) -> tuple[str, str]:
    """Gives the separator that a first line such as `sep=;` states, and the rest of the text."""
    stated = SEPARATOR_LINE.match(text)
    return (stated[1], text[stated.end() :]) if stated and stated[1] != '"' else ("", text)


def code_pages_for(language: str) -> tuple[str, ...]:
    """Gives those that someone with this Discord language is likely to have, if it says which."""
    tags = {language, language.partition("-")[0]}
    own = [name for name, languages in LANGUAGES.items() if tags & set(languages.split())]
    return tuple(dict.fromkeys([*own, "western"])) if own else ()


def code_page_note(grid: Grid) -> str:
    """A file in a Windows code page doesn't say which one, so the reply quotes what it read."""
    if not grid.code_page:
        return ""
    return (
        f"I read the letters as {_title(grid.code_page)}, which gives {quoted(_words(grid))}. If "
        "that looks wrong, choose another `encoding`."
    )


def code_page_menus(grid: Grid) -> tuple[Menu, ...]:
    """Shows the quoted words as each code page would read them."""
    return _choices(_words(grid).encode(grid.encoding)) if grid.code_page else ()


def _words(grid: Grid) -> str:
    """Picks a few words with letters outside ASCII, each of which adds a letter."""
    cells = (cell for row in grid.rows for cell in row if not cell.isascii())
    chosen: list[str] = []
    for found in (each for cell in islice(cells, 200) for each in FOREIGN_WORD.findall(cell)):
        if any(not (letter.isascii() or letter in "".join(chosen)) for letter in found):
            chosen.append(found)
    return " ".join(chosen[:WORDS_QUOTED])


def _choices(sample: bytes) -> tuple[Menu, ...]:
    choices = []
    for name, codec in CODE_PAGES.items():
        with suppress(UnicodeDecodeError):
            choices.append(answer(f"{_title(name)}: {sample.decode(codec)}", encoding=name))
    return (Menu(prompt="Which letters are right?", choices=tuple(choices)),) if choices else ()


def _title(code_page: str) -> str:
    return code_page.replace("-", " ").title()


def _decode(upload: Upload, code_page: str | None) -> tuple[str, str]:
    import chardet

    data, likely = upload.data, [CODE_PAGES[each] for each in upload.code_pages or GUESSED]
    encoding = CODE_PAGES.get(code_page or "") or chardet.detect(
        data,
        max_bytes=len(data) or 1,
        include_encodings=(*UNICODE, *likely),
        no_match_encoding=likely[0],
    ).get("encoding")
    if not encoding:
        raise Refusal(
            f"{quoted(upload.name)} isn't a table that I can read. Use .csv, .tsv, .txt or .xlsx."
        )
    try:
        return data.decode(encoding).removeprefix("\ufeff"), codecs.lookup(encoding).name
    except UnicodeDecodeError as error:
        start = data.rfind(b"\n", 0, error.start) + 1
        line = data.count(b"\n", 0, start) + 1
        raise Refusal(
            f"Line {line:,} of {quoted(upload.name)} has a character that I can't read. "
            "Choose its `encoding`, or save the file as CSV UTF-8.",
            menus=_choices(data[start : start + 2000].partition(b"\n")[0]),
        ) from None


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


def delimited_rows(text: str, separator: str) -> Iterator[list[str]]:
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
