import io
import struct
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessons.kit.commands.values import Upload
from lessons.kit.reply import Refusal
from lessons.tables.files import find_table, read_grids, workbook
from lessons.tables.files.delimited import code_page_menus, code_pages_for
from tests.support.checks import refused_by
from tests.support.open_document import as_ods, ods_of
from tests.support.tables import as_workbook

SHEET = "xl/worksheets/sheet1.xml"


def read(contents, column="b", sheet=None):
    data = contents.encode() if isinstance(contents, str) else contents
    return find_table(read_grids(Upload(name="t", data=data)), column, sheet)


def repacked(parts):
    with (
        zipfile.ZipFile(io.BytesIO(as_workbook(one=[["a", "b"], [1, 2]]))) as source,
        zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for name, data in ({each: source.read(each) for each in source.namelist()} | parts).items():
            archive.writestr(name, data)
    return buffer.getvalue()


def sheet_of(rows):
    return f"<worksheet><sheetData>{rows}</sheetData></worksheet>"


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *[("cp1252", word) for word in ("año", "São Paulo", "Größe", "°C", "5 €", "Côte")],
        *[(encoding, "Größe") for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")],
        ("cp1250", "mężczyzna"),
        ("cp1251", "Москва"),
        ("cp1253", "Θεσσαλονίκη"),
    ],
)
def test_short_files_in_windows_encodings(encoding, word):
    text = "name;b\n" + f"{word};1\nother;2\n" * 5
    assert read(text.encode(encoding)).rows[0] == [word, "1"]


@pytest.mark.parametrize("word", ["Köln", "Straße", "café", "año", "não", "Zürich", "m²", "£"])
@pytest.mark.parametrize("every", [3, 100])
def test_one_accented_word_among_numbers(word, every):
    rows = [[f"{n * 7.3:.1f}", "Ulm" if n % every else word] for n in range(40)]
    text = "area;b\n" + "".join(";".join(row) + "\n" for row in rows)
    assert read(text.encode("cp1252")).rows == rows


@pytest.mark.parametrize(
    ("language", "encoding", "header"),
    [
        # Two accented letters in a row are also one East Asian character.
        *[("de", "cp1252", word) for word in ("Größe", "süß", "Füße", "créé", "pää")],
        ("pt-BR", "cp1252", "ação"),
        *[("pl", "cp1250", word) for word in ("Łódź", "věk", "nő")],
        ("ru", "cp1251", "да"),
        ("el", "cp1253", "τιμή"),
        ("ja", "cp932", "面積,地域,価格"),
        ("ko", "cp949", "나이,성별,가격"),
        ("zh-CN", "gb18030", "年龄,性别,价格"),
    ],
)
def test_a_lone_word_is_read_by_the_language_or_is_in_the_menu(language, encoding, header):
    data = (f"b,{header}\n" + f"2{',7.3' * len(header.split(','))}\n" * 39).encode(encoding)
    (grid,) = read_grids(Upload(name="t", data=data, code_pages=code_pages_for(language)))
    assert grid.rows[0] == ["b", *header.split(",")]
    (menu,) = code_page_menus(read_grids(Upload(name="t", data=data))[0])
    assert any(each.label.endswith(f": {header.replace(',', ' ')}") for each in menu.choices)


def test_a_column_whose_name_is_invisible_can_be_offered():
    with pytest.raises(Refusal, match="no column") as refusal:
        find_table(read_grids(Upload(name="t.csv", data="a,\u2063\n1,2\n".encode())), "price")
    assert [each.label for each in refusal.value.menus[0].choices] == ["a", "(invisible)"]


def test_a_wrong_guess_can_be_put_right():
    # These bytes are also "þehir" in Western letters.
    upload = Upload(name="t.csv", data=("a;b\n0;şehir\n" + "7.3;Ulm\n" * 39).encode("cp1254"))
    assert read_grids(upload)[0].code_page
    assert read_grids(upload, "turkish")[0].rows[1] == ["0", "şehir"]


def test_a_code_page_that_is_not_guessed_can_be_chosen():
    upload = Upload(name="t.csv", data="a,價格\n1,2\n".encode("big5"))
    with pytest.raises(Refusal, match="`encoding`") as refusal:
        find_table(read_grids(upload), "價格")
    assert "Traditional Chinese: 價格" in [each.label for each in refusal.value.menus[-1].choices]
    assert find_table(read_grids(upload, "traditional-chinese"), "價格").rows == [["1", "2"]]


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_plain_letters_and_unicode_need_no_code_page(encoding):
    assert read("a,b\n1,2\n".encode(encoding)).grid.code_page == ""


@pytest.mark.parametrize(
    "header", ["name,2019,2020,b", "name,1,2,b", ",0,1,b", "name,x,y,b", "Ann,x,y,b"]
)
def test_a_header_may_have_numbers_or_a_word_from_below(header):
    assert read(f"{header}\nAnn,5,7,1\nBo,6,2,0\nCy,8,3,1\n").header_row == 1


def test_an_accent_far_into_the_file():
    text = "a,b\n" + "some plain words,1\n" * 20_000 + "Größe,2\n"
    for encoding in ("utf-8", "cp1252"):
        assert read(text.encode(encoding)).rows[-1] == ["Größe", "2"]


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("a;b\n1,5;2,5\n3,5;4,5\n", ["1,5", "2,5"]),
        ("a, kg;b\n1,5;2\n3,5;4\n", ["1,5", "2"]),
        ("a\tb\n1,5\tx, y\n3,5\tz, w\n", ["1,5", "x, y"]),
        ("a,b\nx;y,1\nz;w,2\n", ["x;y", "1"]),
        ('"a: x":b:c\n1,5:2,5:3\n3,5:4,5:6\n', ["1,5", "2,5", "3"]),
        ("a b\n12:30:00 1\n13:30:00 2\n", ["12:30:00", "1"]),
        ("a,b\nx:y:z,1\nu:v:w,2\n", ["x:y:z", "1"]),
        ("a|b\r1|2\r3|4", ["1", "2"]),
        ("  a   b\n  1  2.5 \n 30  4\n", ["1", "2.5"]),
        ("sep=;\r\na;b\r\n1,5;2\r\n", ["1,5", "2"]),
        ('a,b\n"two\nlines, ""quoted""",2\n3,4\n', ['two\nlines, "quoted"', "2"]),
        ("b\n\nMade by me, today\na;b;c;d\n1;2;3;4\n5;6;7;8\n", ["1", "2", "3", "4"]),
        ("in,in,out\na,x,b\n1,2,3\n4,5,6\n", ["1", "2", "3"]),
        ("a,b,c\n\n,,\n1,2\n3,4,5,,\n", ["1", "2", ""]),
    ],
)
def test_finds_the_separator_and_the_header(text, row):
    assert read(text).rows[0] == row


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (" \n\n", "is empty"),
        ("a,b\n1,2\n3,4,5\n", "Row 3 has 3 cells"),
        ('a,b\n1,2\n3,"4\n5,6\n7,8\n9,0\n', "Row 3 .* double quote"),
        ('a,b\n"1,2\n' + "3,4\n" * 40_000, "Row 2 .* double quote"),
        ("1,2\n3,4\n", "no header"),
        ("x,y\nb,c\nb,d\n", "no column `b`.* `x` and `y`"),
        ("a,b,b\n1,2,3\n", "Columns 2 and 3"),
        ("a,b\n" + "1,2\n" * 50_001, "50,000 rows"),
        ("b" + ",a" * 200 + "\n1" + ",2" * 200, "200 columns"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "isn't a table"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "old .xls"),
        (b"PK\x03\x04" + bytes(99), "damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_cause(contents, cause):
    with pytest.raises(Refusal, match=cause):
        read(contents)


def test_the_limits_themselves_are_allowed():
    assert len(read("A title\na,b\n" + "1,2\n" * 50_000).rows) == 50_000
    assert read("b" + ",a" * 199 + ",\n1" + ",2" * 199 + ",").column == 0


def test_the_sheet_with_the_column_is_chosen():
    table = [[], [None, "a", "B"], [None, 1.0, True], [None, 2.5, "x"]]
    found = read(as_workbook(notes=[["Read me"]], empty=[], data=table))
    assert (found.grid.sheet, found.row_numbers) == ("data", [3, 4])
    assert [row[-2:] for row in found.rows] == [["1", "TRUE"], ["2.5", "x"]]
    twice = as_workbook(first=table, second=table)
    with pytest.raises(Refusal, match="`first` and `second`"):
        read(twice)
    assert read(twice, sheet="Second").grid.sheet == "second"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ('<row><c r="A1"><v>1</v></c><c r="XFD1"><v>1</v></c></row>', "200 columns"),
        ('<row><c r="A1"><v>1</v></c><c r="B1048576"><v>1</v></c></row>', "50,000 rows"),
        ('<row r="999999"><c><v>1</v></c></row>', "50,000 rows"),
        ("<row>" + "<c><v>1</v></c>" * 999 + "</row>", "200 columns"),
    ],
    ids=range(4),
)
def test_a_far_cell_is_refused(rows, cause):
    with pytest.raises(Refusal, match=cause):
        read(repacked({SHEET: sheet_of(rows)}))


def test_an_open_document_sheet_is_read():
    assert read(as_ods([["a", "b"], [1.5, "x"]])).rows == [["1.5", "x"]]


@pytest.mark.parametrize(
    ("down", "across", "text", "cause"),
    [
        (1, 999, "x", "200 columns"),
        (60_000, 1, "x", "50,000 rows"),
        (9_000, 200, "x" * 100, "unpacks to more"),
        (1, 1, '<text:s text:c="200000000"/>', "unpacks to more"),
        (-1, 1, "x", "damaged"),
    ],
    ids=range(5),
)
def test_repeats_in_an_open_document_sheet_count(down, across, text, cause):
    row = (
        f'<table:table-row table:number-rows-repeated="{down}"><table:table-cell '
        f'table:number-columns-repeated="{across}" office:value-type="string">'
        f"<text:p>{text}</text:p></table:table-cell></table:table-row>"
    )
    with pytest.raises(Refusal, match=cause):
        read(ods_of(row))


def test_a_workbook_that_unpacks_to_too_much(monkeypatch):
    monkeypatch.setattr(workbook, "MOST_UNPACKED", 2**20)
    bomb = repacked({"padding.xml": bytes(2**21)})
    understated = bomb.replace(struct.pack("<I", 2**21), struct.pack("<I", 10))
    one_text_many_times = repacked(
        {
            "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 30_000}</t></si></sst>",
            SHEET: sheet_of('<row><c t="s"><v>0</v></c></row>' * 100),
        }
    )
    for contents in (bomb, understated, one_text_many_times):
        with refused_by("workbook._too_large"):
            read(contents)


@given(st.text('ab1,;\t"\n\r #', max_size=60) | st.binary(max_size=60))
def test_any_bytes_give_an_even_table_or_a_refusal(contents):
    with suppress(Refusal):
        table = read(contents)
        assert all(len(row) == len(table.header) for row in table.rows)


def test_a_remembered_code_page_that_cannot_read_a_file_leads_to_the_menu():
    data = "Größe;Stadt\n1;Überlingen\n2;Köln\n".encode("cp1252")
    with pytest.raises(Refusal) as refused:
        list(read_grids(Upload(name="t", data=data, code_pages=("hebrew",))))
    assert any("Größe" in each.label for each in refused.value.menus[0].choices)
