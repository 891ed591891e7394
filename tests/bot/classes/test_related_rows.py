"""A class's table with related rows, and what is kept of the columns that a teacher leaves out."""

import numpy as np
import pytest
from sqlalchemy import select

from bot.storage.coursework import Rules
from bot.storage.tables import class_tables, homework
from lessons.kit.array_store import ArrayStore
from lessons.kit.class_table import Predicted
from lessons.kit.competition import METRICS, within_luck
from lessons.tables.stored import get_table
from tests.lessons.mlp_lab.test_awkward_tables import TABLES, table
from tests.support.tables import as_text, flats


def stored(service):
    query = select(class_tables.c.data, class_tables.c.held).where(class_tables.c.channel != "")
    return service.resources.database.transact(lambda tx: tx.execute(query).one(), writes=False)


@pytest.mark.parametrize(("name", "size"), [("repeats", 4), ("patients", 8)])
async def test_related_rows_are_hidden_together(room, service, name, size):
    given = await room.do("#project", f'/class dataset "{TABLES / name}.csv" ill hold_back:30%')
    shown, held = (get_table("t", ArrayStore({"t": each})) for each in stored(service))
    cells = [line.split(",") for line in table(name).decode().splitlines()[1:]]
    whose = {tuple(map(float, row[-7:-1])): row[0] if size == 8 else str(row) for row in cells}

    def people(part):
        inputs = (column.values for column in part.table().inputs)
        return [whose[row] for row in zip(*inputs, strict=True)]

    assert given.results["held_back"] == 0.3 * len(cells)
    assert set(people(shown)).isdisjoint(people(held))
    await room.do("/homework assign competition friday")
    board = service.resources.database.transact(board_rows, writes=False)
    assert set(people(held)[:board]).isdisjoint(people(held)[board:])


def board_rows(transaction):
    return Rules.model_validate_json(transaction.scalar(select(homework.c.contest))).board_rows


def test_luck_is_judged_by_groups():
    rng, groups, false_alarms = np.random.default_rng(0), np.repeat(np.arange(60), 8), [0, 0]
    for _ in range(200):
        truth, *entries = rng.normal(size=(3, 60))[:, groups]
        for place, given in enumerate((groups, None)):
            one, other = (
                METRICS["mae"].scores(Predicted(truth, e, None, given))[1] for e in entries
            )
            false_alarms[place] += not within_luck(one, other)
    assert false_alarms[0] <= 20 and false_alarms[1] > 60


async def test_what_a_teacher_leaves_out_is_never_stored(room, service, saved):
    file = saved(as_text(flats(200, pupil_note=["SECRET", "HUSH"], floor=range(7))))
    await room.do("#project", f"/class dataset {file} rent skip:pupil_note hold_back:30%")
    assert not any(word in b"".join(stored(service)) for word in (b"SECRET", b"pupil_note"))
    await room.do("/homework assign competition friday", "@Ann", "/dataset class")
    assert (
        "never stored"
        in (await room.refused("/columns keep:pupil_note", "columns._no_such_column")).text
    )
    trained = await room.do("/columns skip:town categories:floor", "/train 60")
    entered = await room.do('/homework submit 1 "I left the town out, and it did quite well."')
    assert entered.results["score"] == pytest.approx(trained.results["val_mae"], rel=0.5)
