import io
import json

import openpyxl
import pytest

from tests.bot.classes.helpers import csv_rows, everything, file_named, gradebook
from tests.support.open_document import as_ods

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Essay (11),Week 1 (12),Current Score\r\n"
    ",,,,,Manual Posting,,\r\n"
    "    Points Possible,,,,,5.00,20.00,(read only)\r\n"
    '"Áñez, Ann",1002,01001,ann@x.org,"A ""1""\nB",4.50,{},90.00\r\n'
    '"Berg, Bo",1001,1002,bo@x.org,A,=1+1,{},\r\n'
    '"Cole, Cy",7,1003,cy@x.org,A,,EX,\r\n'
    '"Dean, Di",8,1004,di@x.org,A,,3,\r\n'
)
MOODLE = (
    '"First name";"Last name";"ID number";"Email address";"Assignment: Week 1 (Real)";'
    '"Assignment: Week 1 (Percentage)";"Last downloaded from this course"\n'
    "Änn;A;1001;ann@x.org;{};-;1900000000\nBo;B;;BO@x.org;{};-;1900000000\n"
)


@pytest.fixture
async def scored(room):
    await room.do('/homework assign quiz friday "Week 1"')
    for name, student, points in (("Ann", 1001, 7.25), ("Bo", 1002, 10), ("Cy", 1003, 1)):
        await room.do(f"@{name}", "/quiz", "@teacher", f"/class student {name} {student}")
        await room.do(f"/homework score 1 {name} {points}")
    return room


def workbook_of(rows, left=0, top=0):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for down, row in enumerate(rows, top + 1):
        for across, value in enumerate(row, left + 1):
            book.active.cell(down, across, value)
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("sent", "returned"),
    [("utf-8", "utf-8"), ("utf-8-sig", "utf-8-sig"), ("utf-16", "utf-8"), ("cp1252", "utf-8")],
)
async def test_canvas_comes_back_as_utf8_with_only_scores_changed(scored, saved, sent, returned):
    reply = await scored.do(f"/class lms {saved(CANVAS.format('', '').encode(sent))}")
    assert reply.files[0].data == CANVAS.format("14.5", "20").encode(returned)
    assert reply.results == {"matched": 3, "unmatched_rows": [7], "kept_rows": [], "replaced": 0}
    assert "row 7 `Dean, Di`" in reply.text


async def test_canvas_gets_a_column_for_new_homework_and_nothing_where_it_isnt_due(scored, saved):
    await scored.do("/homework assign lesson friday =Two 4", "/homework score 2 Bo 3")
    reply = await scored.do(f"/class lms {saved(CANVAS.format('', ''))} 2")
    before, after = CANVAS.format("", "").split("\r\n"), reply.files[0].data.decode().split("\r\n")
    added = [new.removeprefix(old) for old, new in zip(before, after, strict=True)]
    assert added == [",'=Two", ",", ",4", ",", ",3", ",", ",", ""]


async def test_moodle_matches_by_number_or_address(scored, saved):
    reply = await scored.do(
        "/class student Bo bo@x.org", f"/class lms {saved(MOODLE.format('-', '-'))} maximum:10"
    )
    assert reply.files[0].data.decode() == MOODLE.format("7.25", "10")
    assert "Learners with no row: `Cy`" in reply.text
    assert "isn't due yet" in reply.text


@pytest.mark.parametrize("save", [workbook_of, lambda rows: workbook_of(rows, 2, 2), as_ods])
async def test_a_workbook_comes_back_as_csv(scored, saved, save):
    rows = [["ID number", "Quiz: Week 1 (Real)", "Note"], [1001, "-", "007"], ["1009", "-", -1.5]]
    file = saved(save([*rows, ["1010", "-", "@SUM(A1), ok"]]))
    reply = await scored.do(f"/class lms {file} maximum:10")
    assert file_named(reply, "grades.csv").decode().splitlines() == [
        "ID number,Quiz: Week 1 (Real),Note",
        "1001,7.25,007",
        "1009,-,-1.5",
        '1010,-,"\'@SUM(A1), ok"',
    ]


async def test_what_is_unclear_is_asked_about(scored, saved):
    export = saved(CANVAS.format("", "").replace("Week 1", "Other"))
    await scored.do("/class student Cy none")
    assert (
        "id_column" in (await scored.refused(f"/class lms {export}", "lms_layout.match_rows")).text
    )
    reply = await scored.do(f'/class lms {export} 1 other id_column:"sis user id"')
    assert reply.files[0].data.decode() == CANVAS.format("14.5", "20").replace("Week 1", "Other")
    renamed = saved(MOODLE.replace("Week 1", "Third"))
    assert (
        "no column is named `Week 1`"
        in (await scored.refused(f"/class lms {renamed}", "lms._reply")).text
    )
    assert (
        "I found `a`"
        in (
            await scored.refused(
                f"/class lms {saved('a,b' + chr(10) + '1,2')}", "sheets.read_table"
            )
        ).text
    )


async def test_the_roster_form_goes_out_and_comes_back(scored, saved):
    book = openpyxl.load_workbook(io.BytesIO((await scored.do("/class roster")).files[0].data))
    rows = [list(row) for row in book.active.values]
    rows[1][2], rows[2][2] = "1002", "1001"
    await scored.do(f"/class roster {saved(workbook_of(rows))}")
    assert [row["Student ID"] for row in (await gradebook(scored)).values()] == [
        "1002",
        "1001",
        "1003",
    ]


async def test_a_roster_says_which_rows_it_left_out(scored, saved):
    roster = (
        "Week 1\n\nstudent_id;NAME;Discord ID\na1; ann ;1,23E+17\nb2;;123456789012345678\n"
        "c3;;123456789012345000\nd4;Nobody;\n1.2E+11;Bo;\n;Cy;\n"
    )
    reply = await scored.do(f"/class roster {saved(roster)}")
    assert reply.results == {"read": 2, "left_out": 3, "removed": 1, "roster": 3}
    for cause in ("Row 6: a spreadsheet has rounded", "Row 7: nobody called", "Row 8: `1.2E+11`"):
        assert cause in reply.text
    assert (await gradebook(scored))["Ann"]["Student ID"] == "a1"


async def test_two_members_cannot_share_a_student_id(scored):
    await scored.refused("/class student Bo 001001", "commands._change")
    assert (await gradebook(scored))["Bo"]["Student ID"] == "1002"


async def test_points_possible_is_found_wherever_its_column_is(scored, saved):
    export = "SIS User ID,Student,Week 1 (12)\n,Points Possible,20\n1001,Ann,{}\n"
    reply = await scored.do(f"/class lms {saved(export.format(''))}")
    assert reply.files[0].data.decode() == export.format("14.5")


async def test_an_emptied_roster_cell_takes_the_id_away(scored, saved):
    await scored.do("@Di", "/quiz", "@teacher")
    roster = "Name,Student ID,Email\nAnn,,\nCy,,1003\nDi,,\nNobody,,\n"
    reply = await scored.do(f"/class roster {saved(roster)}")
    assert reply.results == {"read": 0, "left_out": 0, "removed": 1, "roster": 2}
    assert "`Ann` had `1001`" in reply.text
    ids = {name: row["Student ID"] for name, row in (await gradebook(scored)).items()}
    assert (ids["Ann"], ids["Bo"], ids["Cy"]) == ("", "1002", "1003")


async def test_an_id_moves_to_another_member_and_a_filled_row_beats_an_empty_one(scored, saved):
    roster = "Name,Student ID\nAnn,\nBo,\nBo,1001\nBo,\n"
    reply = await scored.do(f"/class roster {saved(roster)}")
    assert reply.results == {"read": 1, "left_out": 0, "removed": 1, "roster": 2}
    assert (await gradebook(scored))["Bo"]["Student ID"] == "1001"


@pytest.fixture
async def ada(room):
    """She has the student id S1, and 7.5 of 10 for Week 4."""
    await room.do('/homework assign quiz friday "Week 4"', "@Ada", "/quiz", "@teacher")
    await room.do("/class student Ada S1", "/homework score 1 Ada 7.5")
    return room


def canvas(names="Week 4 (901)", points="10.00", scores=""):
    return (
        f"Student,ID,SIS User ID,Section,{names}\n    Points Possible,,,,{points}\n"
        f'"Alder, Ada",11,S1,A,{scores}\n'
    )


def moodle(names, scores, separator=","):
    rows = (['"First name"', '"ID number"', names], ["Ada", "S1", scores])
    return "".join(separator.join(row) + "\n" for row in rows)


async def score_in(room, export, options=""):
    reply = await room.do(f"/class lms {export} {options}")
    return list(csv_rows(reply.files[0].data)[-1].values())[-1]


@pytest.mark.parametrize("other", ["Peer review: Week 4 (902)", "Assignment: Week 4 (902)"])
async def test_another_canvas_assignment_stays(ada, saved, other):
    reply = await ada.do(f"/class lms {saved(canvas(other, '10.00', '8.50'))}")
    assert reply.files[0].data.decode() == canvas(f"{other},Week 4", "10.00,10", "8.50,7.5")


async def test_weeks_1_to_2_are_not_week_12(ada, saved):
    await ada.do('/homework assign quiz friday "Week 12"', "/homework score 2 Ada 3")
    reply = await ada.do(f"/class lms {saved(canvas('Week 1-2 (7)'))} 2")
    assert reply.files[0].data.decode() == canvas("Week 1-2 (7),Week 12", "10.00,10", ",3")


@pytest.mark.parametrize("most", ['"1,000.00"', '"1.000,00"', '"1\u202f000,00"', "1000"])
async def test_a_maximum_of_a_thousand(ada, saved, most):
    assert await score_in(ada, saved(canvas(points=most))) == "750"


WORKSHEET = 'Identifier,"ID number",Grade,"Maximum Grade"\n"Participant 501",S1,{},{}\n'


@pytest.mark.parametrize(
    ("export", "column", "cause"),
    [
        *((canvas(points=each), "", "maximum") for each in ("", "0.00", "ten", '"1,000"')),
        (WORKSHEET.format("", ""), "Grade", "maximum"),
        (WORKSHEET.format("", "Bad").replace("Maximum Grade", "Scale"), "Grade", "maximum"),
        (WORKSHEET.format("", "100.00"), '"Maximum Grade"', "doesn't take scores"),
        (canvas("Total", "(read only)", "50.00"), "Total", "doesn't take scores"),
        (canvas("My Final Grade (7)"), '"My Final Grade"', "Canvas ignores"),
        (moodle("Assignment: Week 4 (Percentage)", "-"), "", "as points"),
        (moodle("Week 4 (Percentage)", "-"), '"Week 4 (Percentage)"', "as points"),
        (moodle("Week 4 (Feedback)", ""), '"Week 4 (Feedback)"', "doesn't take scores"),
        (moodle("Course total (Real)", "-"), '"Course total"', "doesn't take scores"),
        (moodle("Other (Real)", "-"), '"ID number"', "doesn't take scores"),
        (moodle("Peer review: Week 4 (Real)", "-"), "", "no column"),
    ],
)
async def test_a_column_that_isnt_sure_is_refused(ada, saved, export, column, cause):
    assert cause in (await ada.refused(f"/class lms {saved(export)} 1 {column}", "lms._reply")).text


@pytest.mark.parametrize("title", ["Final Score", "Our Current Points", "Quiz (901)"])
async def test_no_column_is_filled_that_canvas_would_drop_or_mistake(ada, saved, title):
    await ada.do(f'/homework assign quiz friday "{title}"', "/homework score 2 Ada 3")
    names, points = "Week 4 (901),Final Score", "20.00,(read only)"
    reply = await ada.do(f"/class lms {saved(canvas(names, points, ',50.00'))}")
    assert reply.files[0].data.decode() == canvas(names, points, "15,50.00")
    assert f"⚠️ **{title[:4]}" in reply.text


async def test_homework_with_one_title_must_be_told_apart(ada, saved):
    await ada.do('/homework assign lesson friday "Week-4"', "/homework score 2 Ada 3")
    assert "`number`" in (await ada.refused(f"/class lms {saved(canvas())}", "lms._reply")).text
    assert await score_in(ada, saved(canvas()), "2") == "3"


async def test_a_moodle_worksheet_has_its_maximum(ada, saved):
    reply = await ada.do(f"/class lms {saved(WORKSHEET.format('', '100.00'))} 1 Grade")
    assert reply.files[0].data.decode() == WORKSHEET.format("75", "100.00")


@pytest.mark.parametrize(
    ("separator", "other", "score"),
    [
        *((each, "-", "7.5") for each in ",;:\t"),
        *((each, "8,50", "7,5") for each in ";:"),
        (",", '"8,50"', '"7,5"'),
    ],
)
async def test_moodles_separators_and_decimal_marks(ada, saved, separator, other, score):
    names = f'"Quiz: One (Real)"{separator}"Assignment: Week 4 (Real)"'
    export = moodle(names, other + separator + "{}", separator)
    reply = await ada.do(f"/class lms {saved(export.format('-'))} maximum:10")
    assert reply.files[0].data.decode() == export.format(score)


@pytest.mark.parametrize("export", ["Grades\n\n" + canvas(), canvas().replace(",", "\t")])
async def test_canvas_gets_its_header_first_and_commas(ada, saved, export):
    reply = await ada.do(f"/class lms {saved(export)}")
    assert csv_rows(reply.files[0].data)[-1]["Week 4 (901)"] == "7.5"


@pytest.mark.parametrize("theirs", ["8.50", "0.00", "B+"])
async def test_it_asks_before_it_replaces_a_score_that_it_didnt_write(ada, saved, theirs):
    export = saved(canvas(scores=theirs))
    asked = await ada.refused(f"/class lms {export}", "lms._reply")
    assert "replace:yes" in asked.text and theirs in asked.text
    assert await score_in(ada, export, "replace:yes") == "7.5"


async def test_the_rest_is_filled_in_around_a_score_that_is_kept(scored, saved):
    reply = await scored.do(f"/class lms {saved(CANVAS.format('', '2.00'))}")
    assert reply.files[0].data.decode() == CANVAS.format("14.5", "2.00")
    assert (reply.results["kept_rows"], reply.results["replaced"]) == ([5], 0)


async def test_it_updates_its_own_scores_and_no_others(ada, saved):
    await ada.do(f"/class lms {saved(canvas('Essay (1)'))}")  # in a new column
    for points in ("8", "9"):  # the file with 8 is never imported
        await ada.do(f"/homework score 1 Ada {points}")
        assert await score_in(ada, saved(canvas(scores="7.50"))) == points
    await ada.refused(f"/class lms {saved(canvas(scores='6.00'))}", "lms._reply")
    await ada.refused(
        f"/class lms {saved(canvas('Essay (1)', scores='7.50'))} 1 Essay", "lms._reply"
    )
    await ada.do(f"/class lms {saved(canvas(scores='9.00'))}")
    await ada.refused(
        f"/class lms {saved(canvas(scores='7.50'))}", "lms._reply"
    )  # set back by hand


async def test_what_it_wrote_is_exported_and_erased_and_the_file_isnt_kept(ada, saved, service):
    await ada.do(f"/class lms {saved(canvas())}")
    assert "Alder" not in repr(everything(service))
    listing = json.loads(file_named(await ada.do("@Ada", "/mydata export"), "my-data.json"))
    assert [row["score"] for row in listing["lms_scores"]] == [7.5]
    await ada.do("/mydata delete", "[>/mydata-erase]")
    assert everything(service)["lms_scores"] == []
