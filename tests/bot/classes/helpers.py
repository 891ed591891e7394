import csv
import io
from datetime import UTC, datetime

import numpy as np
from sqlalchemy import select

from bot.storage.tables import metadata

MONDAY = datetime(2030, 3, 4, 12, tzinfo=UTC)

# Quick to walk, so that a test can upload it.
SMALL_LESSON = """
name = "tiny"
lab = "dropout"
title = "Tiny"
summary = "Two steps"
intro = "Hello."
outro = "Bye."

[[steps]]
id = "drop"
title = "Drop"
text = "Drop some."
do = ["/dropout 0.5"]
hint = "Half."
explain = "{dropped} went dark."
claims = [{ says = "Some go dark.", result = "dropped", at_least = 1 }]

[[steps]]
id = "again"
title = "Again"
text = "Once more."
do = ["/resample"]
hint = "Tap."
explain = "Others did."

[[questions]]
id = "what"
text = "What is dropped?"
answers = [
    { text = "Outputs", right = true, why = "Yes." },
    { text = "Weights", why = "No." },
]
"""


def pupils_csv(rows=300, spoiled=()):
    """A longer table begins with a shorter one's rows. Spoiled rows are unlike all the others."""
    rng, lines = np.random.default_rng(1), ["hours,sleep,club,passed"]
    for place in range(rows):
        hours, sleep, luck = rng.normal(size=3)
        club, passed = rng.choice(["chess", "choir", "judo"]), hours + sleep + luck / 2 > 0.3
        lines.append(f"{5 + hours:.3f},{8 + sleep:.3f},{club},{'yes' if passed else 'no'}")
        if place in spoiled:
            lines[-1] = f"{9000 + place},,Rowing,{'NO' if passed else 'YES'}"
    return "\n".join(lines)


def csv_rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def file_named(reply, name):
    return next(file.data for file in reply.files if file.name == name)


async def gradebook(room):
    reply = await room.do("@teacher", "/class gradebook")
    return {row["Name"]: row for row in csv_rows(file_named(reply, "gradebook.csv"))}


async def answer_with(room, text):
    """Picks the answer with this text on the question that comes up."""
    card = await room.do("/quiz")
    letter = next(line[2] for line in card.text.split("\n") if line.endswith(f"**  {text}"))
    return await room.do(f"[{letter}]")


def everything(service, server=None):
    """Every table's rows, or those of one server."""

    def read(transaction):
        found = {}
        for table in metadata.sorted_tables:
            if server is None or "server" in table.c:
                query = select(table).where(*([table.c.server == server] if server else []))
                found[table.name] = sorted(map(tuple, transaction.execute(query)), key=repr)
        return found

    return service.resources.database.transact(read, writes=False)


def shown(result):
    """The message that answered an interaction on simcord."""
    return (result.followups or [result.response])[-1]
