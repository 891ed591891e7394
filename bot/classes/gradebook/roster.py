"""A roster as a file: the one to fill in, and reading it back."""

from collections import defaultdict
from typing import ClassVar

from bot.classes.gradebook.sheets import ROUNDED, Cell, as_workbook, defused, id_key, read_table
from bot.service.guild import is_discord_id
from bot.work.jobs import Job, Report
from lessons.kit.commands.values import Upload
from lessons.kit.cost import Cost
from lessons.kit.lab import Host
from lessons.kit.reply import Attachment, Message, Refusal, Reply
from lessons.kit.text import counted, one_line, quoted
from lessons.tables.files import Table, fold

STUDENT = ("student id", "student number", "sis user id", "id number", "email", "email address")
MEMBER_ID = ("discord id", "member id", "discord user id")
MEMBER_NAME = ("discord name", "display name", "discord", "member", "nickname", "name")
ID_LIMIT = 100


class RosterFormJob(Job[Reply]):
    names: dict[str, str]
    roster: dict[str, str]
    cost: ClassVar[Cost] = Cost.usual(0.3)

    def run(self, host: Host, report: Report) -> Reply:
        members = sorted(
            {*self.names, *self.roster}, key=lambda m: (fold(self.names.get(m, "")), m)
        )
        rows: list[list[Cell]] = [["Name", "Discord ID", "Student ID"]]
        rows += [[self.names.get(each, ""), each, self.roster.get(each, "")] for each in members]
        form = Attachment(name="roster.xlsx", data=as_workbook({"Roster": rows}), alt="The roster")
        return Reply(
            text=f"**{len(self.roster):,} of the {counted(len(members), 'member')} I know have a "
            "student id.** Fill in the last column with the id or the email address that your "
            "Canvas or Moodle uses, and send the file back with `/class roster file:`. "
            "An empty cell takes that member's id away. "
            "On a phone, `/class student` sets one at a time.",
            results={"members": len(members), "roster": len(self.roster)},
            files=(form,),
        )


class RosterRead(Message):
    ids: dict[str, str]
    emptied: list[str]  # members on the roster whose cell is empty
    left_out: list[str]  # each row's number and cause


class RosterJob(Job[RosterRead]):
    file: Upload
    names: dict[str, str]
    roster: dict[str, str]
    cost: ClassVar[Cost] = Cost.usual(0.5)

    def run(self, host: Host, report: Report) -> RosterRead:
        table = read_table(
            self.file,
            lambda t: bool(t.columns_named(*STUDENT) and t.columns_named(*MEMBER_ID, *MEMBER_NAME)),
            "a column `Student ID`, and a column `Discord ID` or `Name`",
        )
        by_name = defaultdict(set)
        for member, name in self.names.items():
            for spelling in (name, defused(name)):
                by_name[fold(spelling)].add(member)
        read, columns = RosterRead(ids={}, emptied=[], left_out=[]), table.columns_named(*STUDENT)
        emptied = set()
        for row in table.body:
            student = one_line(table.cell(row, columns[0]))
            try:
                if ROUNDED.fullmatch(fold(student)) or len(student) > ID_LIMIT:
                    raise LookupError(f"{quoted(student)} isn't a whole student id")
                member = self._member(table, row, by_name)
            except LookupError as cause:
                names = (fold(table.cell(row, at)) for at in table.columns_named(*MEMBER_NAME))
                if student or any(by_name[name] & self.roster.keys() for name in names):
                    read.left_out.append(f"Row {row + 1}: {cause}.")
                continue
            if not student:
                # Their id may be the address in the next column.
                others = {id_key(table.cell(row, at)) for at in columns}
                if member in self.roster and id_key(self.roster[member]) not in others:
                    emptied.add(member)
                continue
            if id_key(read.ids.setdefault(member, student)) != id_key(student):
                raise Refusal(
                    f"Row {row + 1} gives {quoted(student)} to a member who has "
                    f"{quoted(read.ids[member])} in an earlier row. Nothing changed."
                )
        read.emptied.extend(sorted(emptied - read.ids.keys()))
        return read

    def _member(self, table: Table, row: int, by_name: dict[str, set[str]]) -> str:
        ids = [table.cell(row, at).lstrip("'") for at in table.columns_named(*MEMBER_ID)]
        names = [table.cell(row, at) for at in table.columns_named(*MEMBER_NAME)]
        for typed in (*ids, *filter(is_discord_id, names)):
            if typed in self.names or typed in self.roster:
                return typed
        name = next(filter(None, names), "")
        named = by_name.get(fold(name)) or by_name.get(fold(name).removeprefix("@"), set())
        # Excel keeps 15 digits of a number, and makes the rest zeros.
        if whole := [each for each in ids if is_discord_id(each) and each[15:].strip("0")]:
            return whole[0]
        if len(named) == 1:
            return next(iter(named))
        if named:
            raise LookupError(
                f"{len(named)} members are called {quoted(name, 30)}; give a Discord ID"
            )
        if any(is_discord_id(each) or ROUNDED.fullmatch(fold(each)) for each in ids):
            raise LookupError(
                "a spreadsheet has rounded its Discord ID; format that column as text"
            )
        raise LookupError(f"nobody called {quoted(name or ''.join(ids), 30)} has saved work here")
