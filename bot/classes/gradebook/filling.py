"""Decides which cells of an LMS's gradebook get which score, and which scores are taken back."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from bot.classes.gradebook import lms_layout as layout
from bot.classes.gradebook.lms_layout import Column, Unsure, column_for
from bot.classes.homework.grades import Grades
from bot.classes.wording import as_points, some_of
from bot.storage.coursework import Homework, LmsScore
from lessons.kit.text import plain, quoted
from lessons.tables.files import Table, fold

NO_HOMEWORK, WORKSHEET = 0, "grade"
NO_SCORE = ("", "-")
LEFT_ALONE = ("ex", "n/a")  # excused, or not assigned to them


@dataclass
class Filling:
    table: Table
    members: dict[int, str]
    rows_by_id: dict[str, int]  # also of ids that were in the roster when scores were written
    grades: Grades
    earlier: list[LmsScore]  # all that was written before
    maxima: dict[str, float]  # by item, where a teacher has said what the file doesn't
    replace: bool
    changes: dict[tuple[int, int], str | float] = field(default_factory=dict)
    # Our score for each cell that has another one, which we didn't write.
    disputed: dict[tuple[int, int], float] = field(default_factory=dict)
    taken_back: list[tuple[int, int]] = field(default_factory=list)
    locked: list[int] = field(default_factory=list)  # rows whose score Moodle wouldn't take
    written: dict[tuple[str, int, str, str], LmsScore] = field(default_factory=dict)
    gone: list[LmsScore] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # one for each homework that has its column
    doubts: list[str] = field(default_factory=list)  # one for each of the others
    lacking_maximum: list[Homework] = field(default_factory=list)
    filled: set[str] = field(default_factory=set)  # items
    is_renamed: bool = False  # a homework has followed its column to a new title

    def __post_init__(self) -> None:
        """Follows Canvas's columns to their new titles, which their ids make certain."""
        items = layout.items_by_canvas_id(self.table)
        for place, old in enumerate(self.earlier):
            if (item := items.get(old.canvas_id, old.item)) != old.item:
                self.earlier[place] = old.model_copy(update={"item": item})
                self._remember(self.earlier[place], [old])

    def fill_all(self, chosen: list[Homework], header: str | None, maximum: float | None) -> None:
        """`maximum` is for the columns whose maximum isn't known, or for a lone homework's."""
        found = []
        for homework in chosen:
            try:
                found += [(homework, each) for each in self._columns_of(homework, header)]
            except Unsure as cause:
                self.doubts.append(f"⚠️ {_title(homework)}: {cause}")
        for homework, column in found:
            sharing = [each for each, other in found if other == column and each is not homework]
            scored = [
                each for each in self.members.values() if self._has_score(each, homework.number)
            ]
            # Two sections' homework can share a column, but one cell can't hold two scores.
            in_both = [m for m in scored if any(self._has_score(m, e.number) for e in sharing)]
            is_new = all(
                (e.homework, e.item) != (homework.number, column.item) for e in self.earlier
            )
            if (sharing and column.place is None) or (is_new and 2 * len(in_both) > len(scored)):
                self.doubts.append(
                    f"⚠️ {_title(homework)}: other homework would go in the same column. Fill in "
                    f"this one alone with `number` {homework.number}, and `column`."
                )
                continue
            is_unstated = column.place is not None and column.most is None
            if maximum and is_unstated and (len(chosen) == 1 or column.item not in self.maxima):
                self.maxima[column.item] = maximum
            self._follow_renaming(homework, column)
            if header and column.item != WORKSHEET and not self.is_renamed:
                self._leave_other_columns(homework, column)
            is_move = bool(header and self.taken_back)
            self._fill(homework, column, in_both)
            if is_move and self.disputed and not self.replace:
                self.changes.clear()  # or the scores would be in neither column
            if in_both:
                roster = self.grades.records.roster
                names = some_of([quoted(roster[each], 30) for each in in_both], 10)
                self.doubts.append(
                    f"⚠️ {_title(homework)}: these ids also have a score in other homework for its "
                    f"column, so I left them out: {names}. To use this one's, give `number` "
                    f"{homework.number} and `replace:yes`."
                )
        if self.lacking_maximum[1:]:
            self.doubts.append("If those maxima differ, give each with its homework's `number`.")

    def take_back_withdrawn(self, number: int | None, header: str | None) -> None:
        """`header` names the column that homework `number` was in, if that was renamed."""
        standing = {each.number for each in self.grades.records.homework}
        in_use = {each.item for each in self.earlier if each.homework in standing} | self.filled
        for item in sorted({each.item for each in self.earlier} - in_use):
            scores = [each for each in self.earlier if each.item == item]
            is_named = header and any(each.homework == number for each in scores)
            try:
                place = column_for(self.table, (is_named and header) or item, may_add=False).place
            except Unsure:
                place = self._column_with(scores)
                if place is not None and scores[0].homework != NO_HOMEWORK and item != WORKSHEET:
                    self.doubts.append(
                        f"⚠️ {quoted(self.table.header[place])} seems to have scores of mine that "
                        f"no longer hold. To take them back, name it with `number` "
                        f"{scores[0].homework} and `column`."
                    )
                continue
            for row in self.rows_by_id.values():
                self._take_back(row, place or 0, self._ours[row, item])

    def keep_columns(self, named: int | None) -> None:
        """Remembers the column of homework whose last score is gone, unless another was `named`."""
        gone = set(map(id, self.gone))
        kept = {e.homework for e in (*self.written.values(), *self.earlier) if id(e) not in gone}
        for old in {each.homework: each for each in self.gone}.values():
            if old.homework not in (*kept, named, NO_HOMEWORK):
                self._remember(old.model_copy(update={"score": None, "earlier": None}), [])

    def _has_score(self, member: str, number: int) -> bool:
        numbered = (each for each in self.grades.records.homework if each.number == number)
        return any(self.grades.of(member, each).points is not None for each in numbered)

    def _leave_other_columns(self, homework: Homework, named: Column) -> None:
        """Treats these rows' scores in its other columns as withdrawn, here or in a later file."""
        for old in (e for e in self.earlier if e.homework in (homework.number, NO_HOMEWORK)):
            if old.item in (named.item, WORKSHEET) or (row := self._row_of(old)) is None:
                continue
            place = None
            with suppress(Unsure):
                place = column_for(self.table, old.item, may_add=False).place
            self.gone.append(old)
            if place is None or _is_among(self.table.cell(row, place), [old]):
                self._remember(left := old.model_copy(update={"homework": NO_HOMEWORK}), [])
                if place is not None:
                    self._take_back(row, place, [left])

    def _follow_renaming(self, homework: Homework, column: Column) -> None:
        old = self._renamed(homework)
        if column.place is not None and self._column_with(old) == column.place:
            self.is_renamed = True
            items = {each.item for each in old}  # which another section's homework may share
            for each in (each for each in self.earlier if each.item in items):
                self._remember(moved := each.model_copy(update={"item": column.item}), [each])
                self._ours[self._row_of(each), column.item].append(moved)
                if each.item in self.maxima:
                    self.maxima.setdefault(column.item, self.maxima[each.item])

    def _row_of(self, score: LmsScore) -> int | None:
        """Finds the row that it went into, which is another's if their id was corrected since."""
        own_row = self.rows_by_id.get(self.grades.records.roster.get(score.learner, ""))
        return self.rows_by_id.get(score.student, own_row)

    @cached_property
    def _ours(self) -> dict[tuple[int | None, str], list[LmsScore]]:
        ours = defaultdict(list)
        for each in self.earlier:
            ours[self._row_of(each), each.item].append(each)
        return ours

    def _columns_of(self, homework: Homework, header: str | None) -> list[Column]:
        """Finds the column that is named, or all that it went into, or the one with its title."""
        if header:
            return [column_for(self.table, header, may_add=False)]
        before = []
        for item in sorted(
            {each.item for each in self.earlier if each.homework == homework.number}
        ):
            with suppress(Unsure):
                before.append(column_for(self.table, item, may_add=False))
        if before:
            return list(dict.fromkeys(before))
        is_canvas = layout.points_row(self.table) is not None
        absent = (e for e in self._renamed(homework) if e.item != WORKSHEET and self._row_of(e))
        elsewhere = [each for each in absent if bool(each.canvas_id) == is_canvas]
        if elsewhere and layout.has_column(self.table, layout.title_key(homework.title)):
            raise Unsure(
                f"its column, {quoted(elsewhere[0].item)}, isn't in this file. To move it, name "
                f"another with `number` {homework.number} and `column`."
            )
        with suppress(Unsure):
            return [column_for(self.table, homework.title, may_add=False)]
        if (renamed := self._column_with(self._renamed(homework))) is not None:
            raise Unsure(
                f"its column is gone, and {quoted(self.table.header[renamed])} looks like it. "
                f"If it was renamed, name it with `number` {homework.number} and `column`."
            )
        return [column_for(self.table, homework.title, may_add=True)]

    def _renamed(self, homework: Homework) -> list[LmsScore]:
        """Lists the scores that were written for it in a column that the file no longer has."""
        written = [each for each in self.earlier if each.homework == homework.number]
        gone = {
            item for item in {e.item for e in written} if not layout.has_column(self.table, item)
        }
        return [each for each in written if each.item in gone]

    def _column_with(self, scores: list[LmsScore]) -> int | None:
        """Finds a column of no other homework's that has most of these scores."""
        rows = {member: row for row, member in self.members.items()}
        scores = [each for each in scores if each.learner in rows and each.score is not None]
        others = {each.item for each in self.earlier}
        for place in layout.score_columns(self.table, others) if scores else ():
            cells = (self.table.cell(rows[each.learner], place) for each in scores)
            found = sum(layout.number_in(a) == b.score for a, b in zip(cells, scores, strict=True))
            if 2 * found >= len(scores):
                return place
        return None

    def _fill(self, homework: Homework, column: Column, left_out: list[str]) -> None:
        place, most = column.place, column.most or self.maxima.get(column.item)
        if place is None:
            place, most = self._add_column(homework), homework.points
            note = f"- {_title(homework)} is in a new column, out of {as_points(most)}."
        elif most is None:
            self.lacking_maximum.append(homework)
            self.doubts.append(
                f"⚠️ {_title(homework)}, number {homework.number}: **what is "
                f"{quoted(self.table.header[place])} out of?** The file doesn't say. Send it again "
                "with `maximum`, and I will remember."
            )
            return
        else:
            header = quoted(self.table.header[place])
            note = f"- {_title(homework)} is in {header}, out of {as_points(most)}."
            if column.most is None:
                note += f" To change that, give `maximum` with `number` {homework.number}."
        if homework.due > self.grades.now:
            note += " It isn't due yet, so scores may still rise."
        self.notes.append(note)
        self.filled.add(column.item)
        canvas_id = layout.canvas_id(self.table, place)
        for student, row in self.rows_by_id.items():
            member, ours = self.members.get(row), self._ours[row, column.item]
            if member in left_out:
                continue
            if member is None or (points := self.grades.of(member, homework).exact) is None:
                if not any(
                    e.learner == member and self._has_score(e.learner, e.homework) for e in ours
                ):
                    self._take_back(row, place, ours)
                continue
            score = round(points * most / homework.points, 2)
            new = LmsScore(
                learner=member,
                student=student,
                homework=homework.number,
                item=column.item,
                score=score,
                canvas_id=canvas_id or next((each.canvas_id for each in ours), None),
            )
            self._write(row, place, new, ours)

    def _write(self, row: int, column: int, new: LmsScore, ours: list[LmsScore]) -> None:
        assert new.score is not None
        cell = self.table.cell(row, column)
        if fold(cell) in LEFT_ALONE:
            return
        if layout.is_locked(self.table, row):
            if layout.number_in(cell) != new.score:
                self.locked.append(row)
            return
        before = layout.number_in(cell)
        is_ours = _is_among(cell, [each for each in ours if not self._still_holds(each, new)])
        if before == new.score:
            if is_ours and ours != [new]:  # it was imported, so an earlier score is ours no more
                self._remember(new, ours)
            return
        if not (is_ours or cell in NO_SCORE):
            self.disputed[row, column] = new.score
            if not self.replace:
                return
        self.changes[row, column] = new.score
        self._remember(new.model_copy(update={"earlier": before if is_ours else None}), ours)

    def _still_holds(self, old: LmsScore, new: LmsScore) -> bool:
        """Tells whether the old score is the same learner's, in other homework that they have."""
        is_other = old.learner == new.learner and old.homework != new.homework
        return is_other and self._has_score(old.learner, old.homework)

    def _remember(self, new: LmsScore, ours: list[LmsScore]) -> None:
        self.gone += [each for each in ours if not self._still_holds(each, new)]
        self.written[new.learner, new.homework, new.item, new.student] = new

    def _take_back(self, row: int, column: int, ours: list[LmsScore]) -> None:
        """Empties a cell that has our score. That stays ours until it is seen to be gone."""
        cell = self.table.cell(row, column)
        if not _is_among(cell, ours):
            # A worksheet may be another assignment's, sent by mistake.
            self.gone += [each for each in ours if each.item != WORKSHEET]
            return
        if (row, column) not in self.taken_back:
            self.taken_back.append((row, column))
        self.changes[row, column] = ""

    def _add_column(self, homework: Homework) -> int:
        table, points_row = self.table, layout.points_row(self.table)
        column = max(*map(len, table.grid.rows), *(at + 1 for _, at in self.changes), 0)
        self.changes |= {
            (row, column): homework.points if row == points_row else "" for row in table.body
        }
        self.changes[table.header_at, column] = homework.title
        return column


def _is_among(cell: str, ours: list[LmsScore]) -> bool:
    score = layout.number_in(cell)
    return score is not None and any(score in (each.score, each.earlier) for each in ours)


def _title(homework: Homework) -> str:
    return f"**{plain(homework.title, 50)}**"
