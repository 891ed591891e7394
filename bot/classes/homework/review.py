"""One homework's scores and explanations, a page at a time."""

from collections import Counter

from bot.classes.homework.grades import Grades, Work
from bot.classes.wording import as_points, moment
from bot.storage.coursework import Records, Submission
from bot.work.jobs import Job, JobResult, Report
from lessons.kit.commands.line import write_line
from lessons.kit.competition import METRICS
from lessons.kit.lab import Host
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.text import counted, listed, percent, plain

PAGE_CHARACTERS = 3000
EXPLANATION_LIMIT = 600


class ReviewJob(Job):
    kind: str = "review"
    records: Records
    now: float
    number: int
    member: str | None
    page: int

    def run(self, host: Host, report: Report) -> JobResult:
        grades = Grades(self.records, self.now)
        homework = next(
            (each for each in self.records.homework if each.number == self.number), None
        )
        learners = grades.learners
        if self.member:
            learners = [each for each in (*learners, *grades.teachers) if each == self.member]
        if homework is None or not learners:
            raise Refusal("There is no work to review yet.")
        pages = [""]
        for learner in learners:
            entry = self._entry(grades.label_of(learner, 40), grades.work(learner, homework))
            # One member's attempts can fill several pages.
            for part in entry.split("\n") if self.member else [entry]:
                if pages[-1] and len(pages[-1]) + len(part) > PAGE_CHARACTERS:
                    pages.append("")
                pages[-1] += f"\n{part}"
        page = min(self.page, len(pages))
        statuses = Counter(grades.of(each, homework).status.split(",")[0] for each in learners)
        summary = listed([f"{count} {status}" for status, count in statuses.most_common()])
        text = (
            f"## Homework {homework.number}: {plain(homework.title)}\n"
            f"{counted(len(learners), 'learner')}: {summary}. Scores are out of "
            f"{as_points(homework.points)}. Page {page} of {len(pages)}.\n"
        )
        whose = {"member": self.member} if self.member else {}
        line = write_line("homework review", self.number, **whose, page=page + 1)
        onward = Button(label="Next page", line=line)
        reply = Reply(
            text=text + pages[page - 1],
            results={"learners": len(learners), "pages": len(pages), "statuses": dict(statuses)},
            buttons=(onward,) if page < len(pages) else (),
        )
        return JobResult(reply=reply)

    def _entry(self, label: str, work: Work) -> str:
        grade = work.grade(self.now)
        points = "no score" if grade.points is None else as_points(grade.points)
        lines = [f"- {label}: **{points}** ({grade.status})"]
        if deleted := self.records.started_again.get(work.entry.learner):
            lines[0] += f" ⚠️ Deleted their data {moment(deleted)}, and started again."
        best = sorted(work.submissions, key=lambda each: each.gain)[-1:]
        if work.homework.rules and (
            counted_entry := work.best_entry(work.due) or work.best_entry()
        ):
            best = [counted_entry]
        for each in work.submissions if self.member else best:
            words = plain(each.explanation, EXPLANATION_LIMIT)
            lines.append(f"  {self._scores(work, each)}: “{words}”")
        return "\n".join(lines)

    def _scores(self, work: Work, entry: Submission) -> str:
        if (rules := work.homework.rules) is None or entry.board is None or entry.final is None:
            return f"{percent(entry.gain)} of a standard fix"
        written = METRICS[rules.metric].written
        if self.now <= work.due:  # the teacher's screen may be on the wall
            return f"{written(entry.board)} on the board"
        return f"{written(entry.board)} on the board, {written(entry.final)} final"
