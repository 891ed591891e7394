"""The manual's example lesson, and a catalog that has it after the course."""

from examples.line_fit.lab import LAB
from lessons.catalog import Catalog, built_in
from tests.support.reference import ROOT

FOLDER = ROOT / "examples" / "line_fit"
WITH_EXAMPLE = Catalog(
    [*built_in().labs.values(), LAB],
    [*built_in().sources.values(), (FOLDER / "lesson.toml").read_text(encoding="utf-8")],
)
LESSONS = WITH_EXAMPLE.lessons
