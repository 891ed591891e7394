"""The gradebook: a row for each learner."""

from datetime import UTC, datetime

from bot.classes.gradebook.sheets import Cell, Rows, as_csv, as_workbook
from bot.classes.homework.grades import Grades, grading_cost
from bot.classes.wording import as_points, some_of
from bot.storage.coursework import Records
from bot.work.jobs import Job, Report
from lessons.kit.cost import Cost
from lessons.kit.lab import Host
from lessons.kit.reply import Attachment, Reply
from lessons.kit.script.progress import Progress
from lessons.kit.text import counted

NAMED = 10


class GradebookJob(Job[Reply]):
    records: Records
    now: float
    lessons: list[str]  # in the order of their columns
    is_final: bool = False  # then no score waits for a deadline

    @property
    def cost(self) -> Cost:
        return grading_cost(self.records) + grading_cost(self.records)

    def run(self, host: Host, report: Report) -> Reply:
        grades = Grades(self.records, self.now)
        scores, notes = self._scores(grades, grades.learners), []
        sheets = {"Gradebook": scores, "Explanations": self._explanations(grades)}

        def named(members: list[str]) -> str:
            return some_of([grades.label_of(each, 40) for each in members], NAMED)

        if again := [each for each in grades.learners if each in self.records.started_again]:
            notes.append(
                f"⚠️ These deleted their data and started again: {named(again)}. Their earlier "
                "work is gone, and so is any score or extension that you gave them before."
            )
        if grades.teachers:
            sheets["Teachers"] = self._scores(grades, grades.teachers)
            notes.append(
                f"Teachers aren't graded, so these are on a sheet of their own: "
                f"{named(grades.teachers)}. To grade one, give them an id with `/class student`."
            )
        book = as_workbook(sheets)
        lead = (
            f"**The gradebook:** {counted(len(grades.learners), 'learner')}, with their "
            "homework, steps and quizzes. The status beside an empty score says why.\nIn Excel, "
            "open the workbook, which keeps ids whole and has the explanations too. `/class lms` "
            "fills in a Canvas or Moodle gradebook."
        )
        return Reply(
            text="\n".join([lead, *notes]),
            results={"learners": len(grades.started), "rows": len(grades.learners)},
            files=(
                Attachment(name="gradebook.csv", data=as_csv(scores), alt="The gradebook as CSV"),
                Attachment(name="gradebook.xlsx", data=book, alt="The gradebook as a workbook"),
            ),
        )

    def _scores(self, grades: Grades, members: list[str]) -> Rows:
        records, present = self.records, set(members)
        used = {lesson for member, lesson in grades.progress if member in present}
        again = {
            member: f"deleted their data on {datetime.fromtimestamp(at, UTC):%Y-%m-%d} (UTC)"
            for member, at in records.started_again.items()
            if member in present
        }
        lessons = [name for name in self.lessons if name in used]
        header: list[Cell] = ["Name", "Discord ID", "Student ID"]
        for each in records.homework:
            label = f"Homework {each.number}"
            header += [f"{label}: {each.title} (of {as_points(each.points)})", f"{label} status"]
        header += ["Homework total", "Live questions joined"]
        for name in lessons:
            header += [f"{name}: steps done", f"{name}: right first time"]
        rows = [[*header, "Started again"] if again else header]
        for learner in members:
            row: list[Cell] = [grades.name_of(learner), learner, records.roster.get(learner)]
            works = [grades.work(learner, each) for each in records.homework]
            graded = [each.grade(self.now, as_it_stands=self.is_final) for each in works]
            for grade in graded:
                row += [grade.points, grade.status]
            row.append(round(sum(grade.points or 0 for grade in graded), 2))
            row.append(records.live_questions_joined.get(learner, 0))
            # From the learner's own record, so a step that was since removed still counts.
            for name in lessons:
                progress = grades.progress.get((learner, name)) or Progress()
                row += [len(progress.done), sum(map(progress.right_first_time, progress.attempts))]
            rows.append([*row, again.get(learner)] if again else row)
        return rows

    def _explanations(self, grades: Grades) -> Rows:
        rows: list[list[Cell]] = [
            [
                "Name",
                "Discord ID",
                "Homework",
                "Handed in (UTC)",
                "Share of the standard fix, or of the points",
                "Explanation",
            ]
        ]
        members = (*grades.learners, *grades.teachers)
        for work in (grades.work(who, each) for each in self.records.homework for who in members):
            # A competition's deciding rows stay sealed, as they do in the review.
            is_sealed = work.homework.rules and self.now <= work.due and not self.is_final
            rows += [
                [
                    grades.name_of(each.learner),
                    each.learner,
                    each.homework,
                    f"{datetime.fromtimestamp(each.at, UTC):%Y-%m-%d %H:%M}",
                    None if is_sealed else round(work.gain_of(each), 3),
                    each.explanation,
                ]
                for each in work.submissions
            ]
        return rows
