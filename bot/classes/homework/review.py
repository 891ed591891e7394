"""One homework's scores and explanations, a page at a time."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from bot.classes.homework.code_review import checks_passed, commonest_mistakes, functions_of
from bot.classes.homework.grades import Grades, Work
from bot.classes.wording import as_points, moment
from bot.storage.coursework import Records, Source, Submission
from bot.work.jobs import Job, Report
from lessons.kit.commands.answers import MENU_CHOICES
from lessons.kit.commands.line import write_line
from lessons.kit.competition import METRICS
from lessons.kit.lab import Host
from lessons.kit.reply import Button, Menu, Refusal, Reply
from lessons.kit.text import counted, listed, one_line, percent, plain, shorten

PAGE_CHARACTERS = 3000
EXPLANATION_LIMIT = 600


@dataclass
class Page:
    text: str = ""
    works: dict[str, Work] = field(default_factory=dict)  # of the learners with an entry on it


class ReviewJob(Job[Reply]):
    records: Records
    now: float
    number: int
    member: str | None
    page: int
    exercises: list[str] = []  # the ids of the lesson's, in order
    sources: list[Source] = []  # the member's

    def run(self, host: Host, report: Report) -> Reply:
        grades = Grades(self.records, self.now)
        homework = next(
            (each for each in self.records.homework if each.number == self.number), None
        )
        learners = grades.learners
        if self.member:
            learners = [each for each in (*learners, *grades.teachers) if each == self.member]
        if homework is None or not learners:
            raise Refusal("There is no work to review yet.")
        works = [grades.work(each, homework) for each in learners]
        pages = self._pages(grades, works)
        number = min(self.page, len(pages))
        statuses = Counter(each.grade(self.now).status.split(",")[0] for each in works)
        summary = listed([f"{count} {status}" for status, count in statuses.most_common()])
        text = (
            f"## Homework {homework.number}: {plain(homework.title)}\n"
            f"{counted(len(learners), 'learner')}: {summary}. Scores are out of "
            f"{as_points(homework.points)}. Page {number} of {len(pages)}.\n"
        )
        whose, page = {"member": self.member} if self.member else {}, pages[number - 1]
        line = write_line("homework review", self.number, **whose, page=number + 1)
        onward = Button(label="Next page", line=line)
        reply = Reply(
            text=text + page.text,
            results={"learners": len(learners), "pages": len(pages), "statuses": dict(statuses)},
            buttons=(onward,) if number < len(pages) else (),
            menus=tuple(_explanation_menus(grades, page.works)) if homework.rules else (),
        )
        if homework.kind != "code":
            return reply
        if self.member:
            functions, files = functions_of(works[0], self.sources)
            return reply.changed(text=f"{reply.text}\n\n{functions}".strip(), files=files)
        mistakes, counts = commonest_mistakes([each for each in works if not each.not_theirs])
        choices = tuple(
            Button(label=label, line=write_line("homework review", self.number, member=who))
            for who, label in _labels(grades, list(page.works)).items()
        )
        return reply.changed(
            text=text + (f"\n{mistakes}" if mistakes and number == 1 else "") + page.text,
            results=reply.results | {"mistakes": counts},
            menus=(Menu(prompt="Read a learner's code", choices=choices),) if choices else (),
        )

    def _pages(self, grades: Grades, works: list[Work]) -> list[Page]:
        pages = [Page()]
        for work in works:
            entry = self._entry(grades.label_of(work.entry.learner, 40), work)
            # One member's attempts can fill several pages.
            for part in entry.split("\n") if self.member else [entry]:
                is_long = len(pages[-1].text) + len(part) > PAGE_CHARACTERS
                if pages[-1].text and (is_long or len(pages[-1].works) == MENU_CHOICES):
                    pages.append(Page())
                pages[-1].text += f"\n{part}"
                if work.submissions or (work.homework.kind == "code" and work.done_at):
                    pages[-1].works[work.entry.learner] = work
        return pages

    def _entry(self, label: str, work: Work) -> str:
        grade = work.grade(self.now)
        points = "no score" if grade.points is None else as_points(grade.points)
        lines = [f"- {label}: **{points}** ({grade.status.removeprefix('no score, ')})"]
        if deleted := self.records.started_again.get(work.entry.learner):
            lines[0] += f" ⚠️ Deleted their data {moment(deleted)}, and started again."
        if work.homework.kind == "exercises" and not work.not_theirs:
            lines += _deals(work, self.exercises)
        if work.homework.kind == "code" and not work.not_theirs:
            lines += checks_passed(work)
        shown = [work.scoring_entry]
        if work.entry.explanation_refused:  # so that a better one can be accepted
            shown += work.submissions[-1:]
        for each in work.submissions:
            if self.member or each in shown:
                words = plain(each.explanation, EXPLANATION_LIMIT)
                marks = ["late"] if each.at > work.due else []
                if each is work.scoring_entry and (self.member or len(shown) > 1):
                    marks.append("this one counts")
                lines.append(f"  {', '.join([self._scores(work, each), *marks])}: “{words}”")
        return "\n".join(lines)

    def _scores(self, work: Work, entry: Submission) -> str:
        if (rules := work.homework.rules) is None or entry.board is None or entry.final is None:
            return f"{percent(entry.gain)} of a standard fix"
        written = METRICS[rules.metric].written
        if self.now <= work.due:  # the teacher's screen may be on the wall
            return f"{written(entry.board)} on the board"
        return f"{written(entry.board)} on the board, {written(entry.final)} final"


def _deals(work: Work, exercises: list[str]) -> list[str]:
    """Says how many sets of numbers each exercise took. All but the last showed its solution."""
    parts, number = [], work.homework.number
    for item in work.homework.items.split():
        if item in work.tried_at or item in work.done_at:
            record = work.progress.exercises[item]
            name = exercises.index(item) + 1 if item in exercises else item
            deals = counted(record.deals(number), "deal")
            if record.solved_at is None:
                parts.append(f"Exercise {name}: unsolved in {deals}.")
                continue
            solved, credit = record.solved_at.timestamp(), percent(record.credit(number, math.inf))
            if solved < (work.homework.set_at or 0):
                parts.append(f"Exercise {name}: solved before it was set.")
                continue
            marks = ["won back"] if record.mastered_at and record.shown_in(number) else []
            if solved > work.due:
                marks.append("late")
            elif (in_time := percent(record.credit(number, work.due))) != credit:
                marks.append(f"{in_time} by the deadline and the rest late")
            parts.append(f"Exercise {name}: solved in {', '.join([deals, credit, *marks])}.")
    return [f"  {' '.join(parts)}"] if parts else []


def _labels(grades: Grades, whose: list[str]) -> dict[str, str]:
    """Names learners for a menu, with their ids where two share a name."""
    names = [shorten(one_line(grades.name_of(each)), 50) or "?" for each in whose]
    return {
        who: name if names.count(name) == 1 else f"{name} ({who})"
        for who, name in zip(whose, names, strict=True)
    }


def _explanation_menus(grades: Grades, works: Mapping[str, Work]) -> Iterator[Menu]:
    for prompt, accept in (("Refuse an explanation", False), ("Accept an explanation", True)):
        whose = [
            who for who, work in works.items() if bool(work.entry.explanation_refused) == accept
        ]
        choices = tuple(
            Button(
                label=label,
                line=write_line("homework-explanation", works[who].homework.number, who, accept),
            )
            for who, label in _labels(grades, whose).items()
        )
        if choices:
            yield Menu(prompt=prompt, choices=choices)
