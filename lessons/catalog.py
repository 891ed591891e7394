"""The course: every lesson, and the commands of them all."""

from functools import cache
from importlib import import_module
from importlib.resources import files

from lessons.kit.ask.model import SENTENCE_MODEL
from lessons.kit.commands.verbs import Verb, merge_verbs
from lessons.kit.lab import Download, Lab
from lessons.kit.script.lesson import Lesson, load_lesson

# In teaching order. A lesson's folder has its name, with underscores for hyphens.
COURSE = (
    "neuron",
    "loss",
    "gradient-descent",
    "backpropagation",
    "activation",
    "overfitting",
    "dropout",
    "project",
    "pytorch",
    "cnn-filters",
    "is-it-einstein",
    "embeddings-3d",
    "next-word",
    "attention",
)


class Catalog:
    def __init__(self, labs: list[Lab], sources: list[str]) -> None:
        self.labs = {lab.name: lab for lab in labs}
        lessons = [self.load(source) for source in sources]
        self.lessons = {lesson.name: lesson for lesson in lessons}
        self.sources = dict(zip(self.lessons, sources, strict=True))
        self.verbs: dict[str, Verb] = merge_verbs(
            command for lesson in lessons for command in lesson.commands.values()
        )

    def load(self, source: str) -> Lesson:
        """Loads a lesson.toml that uses one of the built-in labs."""
        return load_lesson(source, self.labs)

    @property
    def downloads(self) -> dict[Download, str]:
        """Every download and extra, with the name of the first lab, or command, that has each."""
        first: dict[Download, str] = {}
        for name, lab in self.labs.items():
            for download in (*lab.downloads_for(lab.commands), *lab.extras):
                first.setdefault(download, name)
        return first | {SENTENCE_MODEL: "/ask"}

    def lessons_with(self, command: str) -> list[str]:
        return [name for name, lesson in self.lessons.items() if command in lesson.commands]


@cache
def built_in() -> Catalog:
    folders = [files("lessons") / name.replace("-", "_") for name in COURSE]
    return Catalog(
        [import_module(f"lessons.{folder.name}.lab").LAB for folder in folders],
        [(folder / "lesson.toml").read_text(encoding="utf-8") for folder in folders],
    )
