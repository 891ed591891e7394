"""Measures an .ods file's sheets, in which one tag can stand for any number of rows or cells."""

from xml.parsers import expat

from lessons.tables.files import grid

CELLS = ("table:table-cell", "table:covered-table-cell")
BYTES_A_CELL = 12  # so that the room for a workbook holds a table at the limits


def unpacked_size(content: bytes) -> int:
    """Roughly the bytes that opening it takes. A sheet past the limits is refused."""
    measure, parser = _Measure(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = measure.start
    parser.CharacterDataHandler = measure.text
    parser.StartDoctypeDeclHandler = _refuse_doctype
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        raise ValueError from error
    return measure.size + measure.area


def _refuse_doctype(*_: object) -> None:
    raise ValueError


def _count(attributes: dict[str, str], name: str) -> int:
    if (count := int(attributes.get(name, 1))) < 0:
        raise ValueError
    return count


class _Measure:
    def __init__(self) -> None:
        self.size = self.area = 0  # of all text and earlier sheets; of this sheet's cells
        self.row = self.column = self.widest = self.filled_rows = self.last_filled = 0
        self.down = self.copies = 1

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.size += self.area
            self.area = self.row = self.widest = self.filled_rows = self.last_filled = 0
        elif tag == "table:table-row":
            self.down = _count(attributes, "table:number-rows-repeated")
            self.row, self.column = self.row + self.down, 0
        elif tag in CELLS:
            across = _count(attributes, "table:number-columns-repeated")
            self.column, self.copies = self.column + across, max(1, across * self.down)
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                self._note_filled_cell()
                self.text(
                    "".join(v for k, v in attributes.items() if k.endswith(("value", "formula")))
                )
        elif tag == "text:s":
            self.size += self.copies * _count(attributes, "text:c")
        else:
            self.size += self.copies * tag.startswith("text:")  # a line break, at most

    def text(self, text: str) -> None:
        self.size += self.copies * len(text)

    def _note_filled_cell(self) -> None:
        if self.last_filled != self.row:
            self.filled_rows, self.last_filled = self.filled_rows + self.down, self.row
        self.widest = max(self.widest, self.column)
        grid.check_extent(self.widest, self.filled_rows, self.row)
        self.area = BYTES_A_CELL * self.widest * self.row
