"""Saves a database that this release wrote, with what its learners saw. Run it once a release."""

import asyncio
import json
import tempfile
from importlib.metadata import version
from pathlib import Path

from bot.hosting.backups import back_up
from bot.settings import Settings
from bot.storage.tables import cache
from lessons.catalog import built_in
from tests.bot.classes.helpers import MONDAY, pupils_csv
from tests.support.classroom import Classroom, inline_service

HERE = Path(__file__).parent
CLASS = (
    *("@teacher", "#dropout", "/class setup", "/class timezone Berlin", "/class channel lock:lr"),
    *('/homework assign quiz "in 30 days"', "/live ask step:4"),
    *("@Bo", "[Vote A]", "/start", "/quiz", "[A]", '/ask "When is the exam?"', "[Ask my teacher]"),
    *("@Cy", "#gradient-descent", "/lr 0.02", "/exercise", "[Hint]", "/step 1"),
)
COMPETITION = (
    *('/homework assign competition "in 30 days"', "@Di", "/dataset class", "/train 15"),
    *("/cutoff 0.4", "/homework submit 2 explanation:Because"),
)
CLASS_LOOKS = (
    ("@teacher", "#dropout", "/class gradebook"),
    ("@teacher", "#dropout", "/live tally"),
    ("@teacher", "#dropout", "/class questions"),
    ("@Cy", "#gradient-descent", "/show"),
    ("@Cy", "#gradient-descent", "/start", "/show"),
    ("@Di", "#project", "/homework leaderboard 2 yes"),
    ("@Di", "#project", "/dataset class", "/train 5"),
)


def lines_and_looks(table, pupils):
    lines, looks = [], [("@Bo", "#overfitting", "/train 5"), *CLASS_LOOKS]
    for name, lesson in built_in().lessons.items():
        lines += ["@Ada", f"#{name}", "/start", "/seed 3"]
        for step in lesson.script.steps[: 10 if name == "cnn-filters" else 5]:
            lines += [*step.do, "/next"]
        looks += [("@Ada", f"#{name}", line) for line in ("/progress", "/show", "/undo")]
    lines += ["@Bo", "#overfitting", f'/upload "{table}" rent', "/train 20", *CLASS]
    lines += ["@teacher", "#project", f'/class dataset "{pupils}" passed hold_back:30%']
    return [*lines, *COMPETITION], looks


async def keep(folder):
    rows = [
        f"{30 + n},{'north' if n % 3 else 'south'},{400 + 9 * n + 37 * (n % 7)}" for n in range(80)
    ]
    (table := folder / "flats.csv").write_text("\n".join(["area,district,rent", *rows]))
    (pupils := folder / "pupils.csv").write_text(pupils_csv())
    lines, looks = lines_and_looks(table, pupils)
    async with inline_service(folder / "chalknet.db", Settings().host) as service:
        service.resources.clock.set(MONDAY)
        await Classroom(service).do(*lines)
        await service.resources.database.write(lambda tx: tx.execute(cache.delete()))
        back_up(folder / "chalknet.db", HERE / f"{version('chalknet')}.db")
        seen = [[look, (await Classroom(service).do(*look)).results] for look in looks]
    listing = ",\n".join(map(json.dumps, seen))
    (HERE / f"{version('chalknet')}.json").write_text(f"[\n{listing}\n]\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(keep(Path(scratch)))
