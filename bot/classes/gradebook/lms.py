"""Takes a gradebook that was exported from Canvas or Moodle, and hands it back filled in."""

from bot.classes.gradebook import lms_layout as layout
from bot.classes.gradebook.filling import Filling
from bot.classes.gradebook.patching import patched
from bot.classes.gradebook.sheets import id_key, read_table
from bot.classes.homework.grades import Grades, grading_cost
from bot.classes.wording import as_points, some_of
from bot.storage.coursework import Homework, LmsScore, Records
from bot.work.jobs import Job, Report
from lessons.kit.commands.line import write_line
from lessons.kit.commands.values import Upload
from lessons.kit.cost import Cost
from lessons.kit.lab import Host
from lessons.kit.reply import TEXT_LIMIT, Attachment, Button, Message, Refusal, Reply
from lessons.kit.text import counted, quoted

NAMED = 10
NONE_OF_MINE = "The file has no column with scores of mine to take back."


class Filled(Message):
    """The filled-in file, and what it has taught the bot about the class's gradebook."""

    reply: Reply
    written: list[LmsScore]
    gone: list[LmsScore]  # scores that it took back, and has now seen to be gone
    maxima: dict[str, float]


class LmsJob(Job[Filled]):
    records: Records
    written: list[LmsScore]
    maxima: dict[str, float]
    now: float
    file: Upload
    number: int | None
    column: str | None
    id_column: str | None
    replace: bool
    maximum: float | None

    @property
    def cost(self) -> Cost:
        return Cost.usual(0.5) + grading_cost(self.records)

    def run(self, host: Host, report: Report) -> Filled:
        names = [self.id_column] if self.id_column else layout.ID_COLUMNS
        wanted = "a column of ids such as `SIS User ID` or `ID number`; `id_column` names another"
        table = read_table(self.file, lambda table: bool(table.columns_named(*names)), wanted)
        ids, grades = table.columns_named(*names), Grades(self.records, self.now)
        if not (members := layout.match_rows(table, ids, self.records.roster)):
            columns = some_of([quoted(table.header[at]) for at in ids], 5)
            raise Refusal(f"None of the roster's ids is in {columns}. Check `/class roster`.")
        roster = self.records.roster
        # A score was in the wrong row only if its learner now has another one.
        placed = set(members.values())
        former = {e.student for e in self.written if e.student and e.learner in placed}
        former -= {*roster.values()}
        found = layout.match_rows(table, ids, {each: each for each in (*former, *roster.values())})
        current = set(map(id_key, roster.values()))
        rows = {
            student: row
            for row, student in found.items()
            if current.isdisjoint(id_key(table.cell(row, at)) for at in ids)
        }
        rows |= {roster[member]: row for row, member in members.items()}
        earlier, column = self.written, self.column
        if any(layout.is_worksheet(table, at) for at in table.columns_named("Grade")):
            if self.number is None:
                raise Refusal(
                    "A grading worksheet doesn't say which assignment it is for. Send it again "
                    "with that homework's `number`."
                )
            earlier = [each for each in earlier if each.homework == self.number]
            column = column or "Grade"
        filling = Filling(
            table, members, rows, grades, list(earlier), dict(self.maxima), self.replace
        )
        chosen = [each for each in self.records.homework if self.number in (None, each.number)]
        filling.fill_all(chosen, column, self.maximum)
        if self.number is None or not chosen:
            filling.take_back_withdrawn(self.number, column)
        filling.keep_columns(self.number if column else None)
        reply, written = self._reply(filling, ids), [*filling.written.values()]
        return Filled(reply=reply, written=written, gone=filling.gone, maxima=filling.maxima)

    def _reply(self, filling: Filling, ids: list[int]) -> Reply:
        table, members, grades = filling.table, filling.members, filling.grades
        rows = [at for at in layout.student_rows(table) if at not in members]
        present = set(members.values())
        theirs = [
            f"{layout.row_label(table, row, ids)} ({quoted(table.cell(row, column), 12)} in "
            f"{quoted(table.header[column], 30)}; mine is {as_points(score)})"
            for (row, column), score in filling.disputed.items()
        ]
        taken_back, by_hand = list[str](), list[str]()
        for row, column in (each for each in filling.taken_back if filling.changes.get(each) == ""):
            (by_hand if layout.is_worksheet(table, column) else taken_back).append(
                f"{layout.row_label(table, row, ids)} ({quoted(table.cell(row, column), 12)} in "
                f"{quoted(table.header[column], 30)})"
            )
        lists = {
            "Scores that I replaced" if self.replace else "Scores that I left as they are": theirs,
            "Scores of mine that I took back": taken_back,
            "Scores of mine to clear by hand, as a worksheet can't": by_hand,
            "Rows that Moodle has locked, so I left them": [
                layout.row_label(table, at, ids) for at in filling.locked
            ],
            "Rows that match no one member": [layout.row_label(table, at, ids) for at in rows],
            "Learners with no row": [
                quoted(self.records.names.get(each) or self.records.roster.get(each, each), 30)
                for each in grades.learners
                if each not in present
            ],
        }
        kept = set() if self.replace else {row + 1 for row, _ in filling.disputed}
        lines = [self._question()] if kept else []
        lines += [f"⚠️ {what}: {some_of(who, NAMED)}." for what, who in lists.items() if who]
        asking = self._asking_for_maximum(filling.lacking_maximum)
        if not filling.changes and (not filling.notes or (kept and not filling.is_renamed)):
            text = "\n".join(
                ["**I filled in nothing.**", *([*filling.doubts, *lines] or [NONE_OF_MINE])]
            )
            raise Refusal(text, *asking)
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
            },
            files=tuple(files),
            buttons=asking,
        )

    def _given(self, *names: str) -> dict[str, object]:
        return {name: value for name in names if (value := getattr(self, name))}

    def _question(self) -> str:
        """A refusal remembers nothing, so it repeats the options."""
        options = self._given("number", "column", "id_column", "maximum") | {"replace": "yes"}
        return (
            "**Should I replace the scores that I didn't write for this homework?** If so, send "
            f"the file again with {quoted(write_line('', **options).removeprefix('/ '), 300)}."
        )

    def _asking_for_maximum(self, lacking: list[Homework]) -> tuple[Button, ...]:
        """The file isn't kept, so the form asks for it again."""
        given = self._given("number", "column", "id_column")
        fields = ("file", "maximum", "number") if lacking[1:] else ("file", "maximum")
        line = write_line("class lms", **given)
        return (Button.asking("Give the maximum", line, *fields, primary=True),) if lacking else ()
