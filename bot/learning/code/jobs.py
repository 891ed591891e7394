"""The jobs that write a notebook and judge one. Neither runs any of a learner's code."""

from bot.work.jobs import Job, Report
from lessons.kit.commands.values import Upload
from lessons.kit.cost import Cost
from lessons.kit.lab import Host
from lessons.kit.reply import Attachment, Message, Reply
from lessons.notebooks.feedback import feedback
from lessons.notebooks.judging import judge
from lessons.notebooks.reading import read_work, seed_of
from lessons.notebooks.topics import NOTEBOOKS
from lessons.notebooks.writing import notebook_file


class NotebookJob(Job[Attachment]):
    name: str
    learner: str

    def run(self, host: Host, report: Report) -> Attachment:
        notebook = NOTEBOOKS[self.name]
        data = notebook_file(notebook, seed_of(self.learner, self.name))
        return Attachment(name=f"{self.name}.ipynb", data=data, alt=notebook.text.title)


class Judged(Message):
    reply: Reply
    notebook: str
    passed: int
    total: int
    mistakes: list[str]
    source: str


class HandInJob(Job[Judged]):
    file: Upload
    learner: str

    @property
    def cost(self) -> Cost:
        return Cost.usual(0.4)

    def run(self, host: Host, report: Report) -> Judged:
        work = read_work(self.file, self.learner)
        verdict = judge(work)
        return Judged(
            reply=feedback(work, verdict),
            notebook=work.notebook.name,
            passed=len(verdict.passed),
            total=work.notebook.total,
            mistakes=list(verdict.mistakes),
            source=work.source,
        )
