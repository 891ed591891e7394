"""A competition's hidden rows stay hidden, and seen rows are never hidden, in any other file."""

import random
import shutil

import numpy as np
import pytest

from lessons.tables.cell_hashes import CellHashes, bands, originals_in
from tests.bot.classes.helpers import MONDAY, pupils_csv
from tests.support.classroom import Classroom, inline_service
from tests.support.reference import ROOT

HEADER, *ROWS = (line.split(",") for line in pupils_csv().split("\n"))
WITH_ID = [["id", *HEADER], *([f"P{at}", *row] for at, row in enumerate(ROWS))]
WITH_AGE = [[*HEADER, "age"], *([*row, str(11 + at * 7 % 5)] for at, row in enumerate(ROWS))]
OTHER_FILES = {
    "an id": WITH_ID,
    "one more input": WITH_AGE,
    "one input less": [[*row[:2], row[3]] for row in [HEADER, *ROWS]],
    "other names and an id": [["n", "h", "s", "c", "passed"], *WITH_ID[1:]],
    "other digits and order": [
        WITH_AGE[0],
        *random.Random(0).sample([[f"{row[0]}0", *row[1:]] for row in WITH_AGE[1:]], 300),
    ],
    "a recoded target": [HEADER, *([*row[:3], str(int(row[3] == "yes"))] for row in ROWS)],
    "other units": [HEADER, *([f"{60 * float(row[0]):.2f}", *row[1:]] for row in ROWS)],
    "standardized": [
        HEADER,
        *([f"{float(a) / 3 - 1:.3f}", f"{float(b) / 2 - 4:.3f}", *rest] for a, b, *rest in ROWS),
    ],
    "some of the rows": WITH_AGE[:60],
}


@pytest.fixture
def give(saved):
    def line(rows, more=""):
        text = "\n".join(map(",".join, rows))
        file = saved(text, f"{len(text)}.csv")
        return f"/class dataset {file} passed {more}"

    return line


async def refused_as_a_leak(room, line):
    """Only the words tell this from the refusal to take a competition's table away."""
    assert "held back for" in (await room.refused(line, "datasets._protect_competitions")).text


@pytest.mark.parametrize("other", OTHER_FILES)
async def test_hidden_rows_are_not_given_out(room, give, other):
    await room.do(give([HEADER, *ROWS], "hold_back:30%"), "/homework assign competition friday")
    await room.do("#overfitting")
    await refused_as_a_leak(room, give(OTHER_FILES[other]))


async def test_no_competition_is_set_on_rows_that_were_given_out_since(room, give):
    await room.do(
        give([HEADER, *ROWS], "hold_back:30%"), "#overfitting", give(WITH_AGE), "#dropout"
    )
    assert (
        "in another table"
        in (
            await room.refused("/homework assign competition friday", "protection.check_can_open")
        ).text
    )


@pytest.mark.parametrize("other", list(OTHER_FILES)[:-1])
async def test_seen_rows_are_not_hidden_even_after_their_table_is_gone(room, give, other):
    await room.do(
        give(OTHER_FILES[other]), "@ada", "/dataset class", "@teacher", "[>/class-no-dataset]"
    )
    await room.refused(give([HEADER, *ROWS], "hold_back:30%"), "class_tables._rows_to_hold")


async def test_other_rows_and_the_shown_rows_may_be_given(room, give):
    await room.do(give([HEADER, *ROWS], "hold_back:30%"), "/homework assign competition friday")
    others = [line.split(",") for line in pupils_csv(600).split("\n")[301:]]
    await room.do("#overfitting", give([HEADER, *others]), "#project")
    assert (await room.do(give(WITH_ID, "hold_back:30%"))).results["held_back"] == 90


def hashed(names, cells):
    return CellHashes(names, cells, np.apply_along_axis(bands, 0, cells), len(cells))


async def test_a_competition_of_the_last_release_is_guarded_too(database_place, host, give):
    shutil.copy(ROOT / "tests" / "releases" / "0.2.0.db", database_place)
    async with inline_service(database_place, host) as service:
        service.resources.clock.set(MONDAY)
        await (room := Classroom(service)).do("@teacher", "#overfitting")
        await refused_as_a_leak(room, give(WITH_AGE))


def test_a_copy_with_every_number_rounded_is_found_and_another_sample_is_not():
    for seed in range(20):
        first, second = np.random.default_rng(seed).normal(50, 3, (2, 600, 6))
        old, copy, other = (
            CellHashes(np.arange(6), 100 * each, np.apply_along_axis(bands, 0, each), 600)
            for each in (first.round(2), first[::-1].round(2).round(), second.round())
        )
        assert len(originals_in(old, copy)) == 600 and not originals_in(old, other)


def test_random_copies_are_found_and_other_samples_are_not():
    rng, missed, mistaken = np.random.default_rng(0), 0, 0
    for _ in range(200):
        rows, columns = rng.integers(100, 1000), rng.integers(3, 9)
        levels = rng.choice([2, 3] if rng.random() < 0.3 else [2, 5, 3000, 5000], columns + 1)
        first, second = (rng.integers(levels, size=(rows, columns + 1)) for _ in range(2))
        cells, others = (each + 7000 * np.arange(columns + 1) for each in (first, second))
        names = np.arange(columns + 1)
        old = hashed(names[:-1], cells[:, :-1])
        renamed = names + 100 * rng.integers(2)
        missed += len(originals_in(old, hashed(renamed, rng.permutation(cells)))) < rows
        mistaken += bool(originals_in(old, hashed(renamed, others)))
    print(f"Of 200, {missed} copies were missed, and {mistaken} samples taken for copies.")
    assert missed == 0 and mistaken <= 10


@pytest.mark.parametrize("questions", [5, 6, 7])
async def test_another_cohorts_survey_is_no_leak_but_the_same_one_is(room, saved, questions):
    def give(seed, more=""):
        rng = np.random.default_rng(seed)
        rows = [[*rng.integers(1, 6, questions), rng.choice(["no", "yes"])] for _ in range(400)]
        lines = [[*(f"q{at}" for at in range(questions)), "stay"], *rows]
        text = "\n".join(",".join(map(str, line)) for line in lines)
        return f"/class dataset {saved(text)} stay {more}"

    await room.do("@teacher", "#project", give(0, "hold_back:30%"))
    await room.do("/homework assign competition friday", "#dropout")
    await refused_as_a_leak(room, give(0))
    await room.do(give(1), give(2, "hold_back:30%"))
    await room.do(give(0, "hold_back:30%"), "[>/class-no-dataset]")  # #project still has the table


@pytest.mark.parametrize(
    ("names", "parts"), [("date,month", "%F,%m"), ("year,month,day", "%Y,%m,%d")]
)
async def test_another_shops_days_are_no_leak_but_the_same_ones_are(room, saved, names, parts):
    def give(seed):
        days = (np.datetime64("2023-01-01") + np.arange(400)).tolist()
        sold = np.random.default_rng(seed).integers(100, 900, 400)
        rows = (f"{day:{parts}},{day:%a},{each}\n" for day, each in zip(days, sold, strict=True))
        text = "".join([f"{names},weekday,sold\n", *rows])
        return f"/class dataset {saved(text, 'shop.csv')} sold"

    await room.do("#project", f"{give(0)} hold_back:30%", "/homework assign competition friday")
    await room.do("#overfitting", give(1))
    await refused_as_a_leak(room, give(0))


async def test_a_survey_in_words_and_part_of_a_table_in_other_units_are_known(room, saved):
    rng = np.random.default_rng(0)
    answers, sizes = rng.integers(0, 5, (400, 6)), rng.normal(20, 5, (400, 5)).round(1)
    words = np.array(["never", "seldom", "at times", "often", "always"])[answers]
    converted = (sizes * [1.8, 2.5, 1, 1, 1]).round(2)[200:]

    def give(rows):
        lines = [[*"abcde"[: rows.shape[1] - 1], "y"], *rows.astype(str).tolist()]
        return f"/class dataset {saved(chr(10).join(map(','.join, lines)))} y"

    for home, table, copy in (("#project", answers, words), ("#dropout", sizes, converted)):
        await room.do(home, f"{give(table)} hold_back:30%", "/homework assign competition friday")
        await room.do("#overfitting")
        await refused_as_a_leak(room, give(copy))


async def test_a_teacher_is_warned_of_giving_out_rows_before_their_competition_is_set(room, give):
    await room.do(give([HEADER, *ROWS], "hold_back:30%"), "#overfitting")
    assert "held back in **#dropout**" in (await room.do(give(WITH_AGE))).text
