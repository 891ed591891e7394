"""Fills the scores into a gradebook that was exported from Canvas or Moodle."""

from collections import Counter
from dataclasses import dataclass, field

from bot.classes.gradebook import lms_layout as layout
from bot.classes.gradebook.lms_layout import Column, Unsure, column_for
from bot.classes.gradebook.patching import patched
from bot.classes.gradebook.sheets import read_table
from bot.classes.homework.grades import Grades
from bot.classes.wording import as_points, some_of
from bot.storage.coursework import Homework, LmsScore, Records
from bot.work.jobs import Job, JobResult, Report
from lessons.kit.commands.values import Upload
from lessons.kit.lab import Host
from lessons.kit.reply import TEXT_LIMIT, Attachment, Refusal, Reply
from lessons.kit.text import counted, plain, quoted
from lessons.kit.uploads import Table, fold

NAMED = 10
NO_SCORE = ("", "-")
LEFT_ALONE = ("ex", "n/a")  # excused, or not assigned to them
QUESTION = (
    "**Should I replace the scores that I didn't write?** If so, send the file again with "
    "`replace:yes`."
)


class LmsJob(Job):
    """Its `results` also have `written`: the scores to remember, for the command to take out."""

    kind: str = "lms"
    records: Records
    written: list[LmsScore]
    now: float
    file: Upload
    number: int | None
    column: str | None
    id_column: str | None
    replace: bool

    def run(self, host: Host, report: Report) -> JobResult:
        names = [self.id_column] if self.id_column else layout.ID_COLUMNS
        wanted = "a column of ids such as `SIS User ID` or `ID number`; `id_column` names another"
        table = read_table(self.file, lambda table: bool(table.columns_named(*names)), wanted)
        ids, grades = table.columns_named(*names), Grades(self.records, self.now)
        if not (members := layout.match_rows(table, ids, self.records.roster)):
            columns = some_of([quoted(table.header[at]) for at in ids], 5)
            raise Refusal(f"None of the roster's ids is in {columns}. Check `/class roster`.")
        ours = {(each.learner, each.homework, each.item): each for each in self.written}
        filling = Filling(table, members, grades, ours, self.replace)
        chosen = [each for each in self.records.homework if self.number in (None, each.number)]
        filling.fill_all(chosen, self.column)
        return JobResult(reply=self._reply(filling, ids))

    def _reply(self, filling: "Filling", ids: list[int]) -> Reply:
        table, members, grades = filling.table, filling.members, filling.grades
        rows = [at for at in layout.student_rows(table) if at not in members]
        present = set(members.values())
        theirs = [
            f"{layout.row_label(table, row, ids)} ({quoted(table.cell(row, column), 12)} in "
            f"{quoted(table.header[column], 30)}; mine is {as_points(score)})"
            for (row, column), score in filling.disputed.items()
        ]
        lists = {
            "Scores that I replaced" if self.replace else "Scores that I left as they are": theirs,
            "Rows that match no one member": [layout.row_label(table, at, ids) for at in rows],
            "Learners with no row": [
                quoted(grades.name_of(each), 30) for each in grades.learners if each not in present
            ],
        }
        kept = set() if self.replace else {row + 1 for row, _ in filling.disputed}
        lines = [QUESTION] if kept else []
        lines += [f"⚠️ {what}: {some_of(who, NAMED)}." for what, who in lists.items() if who]
        if not filling.notes or (kept and not filling.changes):
            raise Refusal("\n".join(["**I filled in nothing.**", *filling.doubts, *lines]))
        opening = f"**I matched {counted(len(members), 'row')}.** Import the file, and check it."
        lines = [opening, *lines, *filling.doubts, *filling.notes]
        text, files = "\n".join(lines), [patched(self.file, table, filling.changes)]
        if max(map(len, lists.values())) > NAMED or len(text) > TEXT_LIMIT:
            parts = ["\n".join([what, *who]) for what, who in lists.items() if who]
            listing = "\n\n".join([*parts, *filling.doubts, *filling.notes]).encode()
            files.append(Attachment(name="unmatched.txt", data=listing, alt="The full lists"))
        return Reply(
            text=text,
            results={
                "matched": len(members),
                "unmatched_rows": [at + 1 for at in rows],
                "kept_rows": [*sorted(kept)],
                "replaced": len(theirs) if self.replace else 0,
                "written": [each.model_dump() for each in filling.written],
            },
            files=tuple(files),
        )


@dataclass
class Filling:
    table: Table
    members: dict[int, str]
    grades: Grades
    ours: dict[tuple[str, int, str], LmsScore]
    replace: bool
    changes: dict[tuple[int, int], str | float] = field(default_factory=dict)
    # Our score for each cell that has another one, which we didn't write.
    disputed: dict[tuple[int, int], float] = field(default_factory=dict)
    written: list[LmsScore] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # one for each homework that has its column
    doubts: list[str] = field(default_factory=list)  # one for each of the others

    def fill_all(self, chosen: list[Homework], header: str | None) -> None:
        found = []
        for homework in chosen:
            try:
                column = column_for(self.table, header or homework.title, may_add=not header)
                found.append((homework, column))
            except Unsure as cause:
                self.doubts.append(f"⚠️ {_title(homework)}: {cause}")
        claims = Counter((column.place, column.item) for _, column in found)
        for homework, column in found:
            if claims[column.place, column.item] == 1:
                self._fill(homework, column)
            else:
                self.doubts.append(
                    f"⚠️ {_title(homework)}: other homework would go in the same column. Fill in "
                    f"this one alone with `number` {homework.number}, and `column`."
                )

    def _fill(self, homework: Homework, column: Column) -> None:
        place, most = column.place, column.most or homework.points
        where = "a new column" if place is None else quoted(self.table.header[place])
        note = f"- {_title(homework)} is in {where}, out of {as_points(most)}."
        if homework.due > self.grades.now:
            note += " It isn't due yet, so scores may still rise."
        if place is None:
            place = self._add_column(homework)
        elif column.most is None:
            note += " ⚠️ The file doesn't give that item's maximum, so check that it is the same."
        self.notes.append(note)
        for row, member in self.members.items():
            if (points := self.grades.of(member, homework).points) is not None:
                score = round(points * most / homework.points, 2)
                new = LmsScore(
                    learner=member, homework=homework.number, item=column.item, score=score
                )
                self._write(row, place, new)

    def _write(self, row: int, column: int, new: LmsScore) -> None:
        cell, last = (
            self.table.cell(row, column),
            self.ours.get((new.learner, new.homework, new.item)),
        )
        if fold(cell) in LEFT_ALONE:
            return
        before = layout.number_in(cell)
        is_ours = last is not None and before is not None and before in (last.score, last.earlier)
        if before == new.score:
            if is_ours and new != last:  # it was imported, so the earlier score is ours no more
                self.written.append(new)
            return
        if not (is_ours or cell in NO_SCORE):
            self.disputed[row, column] = new.score
            if not self.replace:
                return
        self.changes[row, column] = new.score
        self.written.append(new.model_copy(update={"earlier": before if is_ours else None}))

    def _add_column(self, homework: Homework) -> int:
        table, points_row = self.table, layout.points_row(self.table)
        column = max(*map(len, table.grid.rows), *(at + 1 for _, at in self.changes), 0)
        self.changes |= {
            (row, column): homework.points if row == points_row else "" for row in table.body
        }
        self.changes[table.header_at, column] = homework.title
        return column


def _title(homework: Homework) -> str:
    return f"**{plain(homework.title, 50)}**"
