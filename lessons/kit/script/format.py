"""The format of lesson.toml, a lesson's other half. docs/lessons.md describes it for authors."""

from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, model_validator

from lessons.kit.script.conditions import Claim, Condition, Requirement, ScriptPart, names_in
from lessons.kit.script.exercises import Exercise
from lessons.kit.script.parts import Id, Line, Lines, Paragraph, Title
from lessons.kit.script.questions import Prediction, Question

Requirements = dict[str, Requirement]
Phrasing = Annotated[str, Field(min_length=1, max_length=120)]


class Faq(ScriptPart):
    """A question that learners ask, in several of their ways, with its answer."""

    asked: Annotated[list[Phrasing], Field(min_length=1, max_length=12)]  # the first is its title
    answer: Paragraph
    step: str | None = None  # the id of the step that shows it; it may since have been cut
    line: Line | None = None  # or an experiment
    only_here: bool = False  # it is about this lesson's example, so other channels don't get it


class Step(ScriptPart):
    id: Id
    title: Title
    text: Paragraph
    deeper: bool = False  # it is offered after the main path
    simply: Paragraph | None = None  # for Explain: the text again, in simpler words
    do: Annotated[list[Line], Field(max_length=8)] = []  # without any, it is only read
    or_do: Annotated[list[Lines], Field(max_length=4)] = []
    try_first: Annotated[list[str], Field(max_length=5)] = []  # options that the learner fills in
    needs: Requirements | None = None  # true before its commands, and after
    about: Requirements = {}  # made true by its commands. A run without it is free play
    usual: Requirements = {}  # facts with which its claims are sure to hold. They refuse nobody
    setup: Annotated[list[Line], Field(max_length=8)] = []
    # Without done_when or an effect, the learner has to run each line of `do` as written.
    done_when: Requirements = {}
    also_when: Requirements = {}  # of a second run, before or after that one
    done_by: list[str] = []  # commands that can finish the step, besides that of the last line
    hint: Annotated[str, Field(max_length=400)] = ""
    predict: Prediction | None = None
    explain: Annotated[str, Field(max_length=900)] = ""
    otherwise: Paragraph | None = None  # in place of `explain`, where a claim doesn't hold
    worked: Paragraph | None = None  # for Explain: `explain` again, worked on the run's numbers
    claims: Annotated[list[Claim], Field(max_length=10)] = []

    @model_validator(mode="after")
    def _has_what_its_kind_needs(self) -> Self:
        if not self.do:
            allowed = {"id", "title", "text", "hint", "deeper", "simply"}
            keys = self.model_dump(exclude_defaults=True).keys() - allowed
            if keys:
                raise ValueError(f"a step without do is only read, so it can't have {min(keys)}")
        elif not self.hint or not self.explain:
            raise ValueError("a step with do needs a hint and an explain")
        if (self.or_do or self.done_by or self.also_when or self.try_first) and not self.judged:
            raise ValueError("or_do, done_by, also_when and try_first need done_when or an effect")
        for part in (*self.done_when.values(), *self.also_when.values(), *self.claims):
            if part.resume not in (None, *self.do):
                raise ValueError(f"resume must be one of the lines of do, and {part.resume} isn't")
        return self

    @property
    def effect(self) -> list[Claim]:
        """The claims that a run must bear out, unless it is the step's own commands."""
        return [claim for claim in self.claims if claim.missed]

    @property
    def judged(self) -> set[str]:
        """The results that decide whether a run finishes it."""
        return {*self.done_when, *(claim.result for claim in self.effect)}

    @property
    def references(self) -> list[str]:
        """The results that this step reads: `name` is its own, `step-id.name` an earlier step's."""
        conditions = [*self.done_when.values(), *self.also_when.values(), *self.claims]
        compared = [name for condition in conditions for name in condition.references]
        texts = [self.explain, self.otherwise, *(claim.missed for claim in self.claims)]
        worded = names_in(" ".join(filter(None, texts)))
        return [*self.done_when, *self.also_when, *compared, *worded]

    @property
    def compared_with(self) -> set[str]:
        """The ids of the earlier steps whose results it reads."""
        return {name.partition(".")[0] for name in self.references if "." in name}


class Shortcut(ScriptPart):
    label: Title
    line: Line


class Script(ScriptPart):
    format: Literal[1] = 1
    name: Id
    lab: Id
    title: Title
    summary: Annotated[str, Field(min_length=1, max_length=100)]
    intro: Paragraph
    outro: Paragraph
    next: Id | None = None
    defaults: dict[str, JsonValue] = {}
    locked: list[str] = []
    limits: dict[str, Condition] = {}
    needs: Requirements | None = None  # of every step, unless it says otherwise
    usual: Requirements = {}  # likewise
    names: dict[str, Title] = {}  # plain words for the facts and results that steps require
    buttons: Annotated[list[Shortcut], Field(max_length=3)] = []
    steps: Annotated[list[Step], Field(min_length=1, max_length=25)]
    questions: Annotated[list[Question], Field(max_length=40)] = []
    exercises: Annotated[list[Exercise], Field(max_length=10)] = []
    glossary: Annotated[dict[Title, Paragraph], Field(max_length=60)] = {}
    synonyms: Annotated[dict[Title, Title], Field(max_length=100)] = {}  # to a glossary term
    faq: Annotated[dict[Id, Faq], Field(max_length=60)] = {}

    @property
    def main_path(self) -> list[Step]:
        """The steps that finish the lesson."""
        return [step for step in self.steps if not step.deeper]

    @model_validator(mode="after")
    def _main_path_is_first(self) -> Self:
        if self.steps[0].deeper or self.steps[: len(self.main_path)] != self.main_path:
            raise ValueError("the main path comes first, and then the steps with deeper = true")
        return self

    @model_validator(mode="after")
    def _ids_are_sound(self) -> Self:
        ids = [part.id for parts in (self.steps, self.questions, self.exercises) for part in parts]
        for repeated, count in Counter(ids).items():
            if count > 1:
                raise ValueError(f"the id {repeated} is used {count} times")
        for position, step in enumerate(self.steps):
            earlier = {each.id for each in self.steps[:position]}
            for name in (*step.references, *names_in(step.worked or "")):
                if "." in name and name.partition(".")[0] not in earlier:
                    raise ValueError(f"step {step.id} reads {name}, which is no earlier step")
        return self
