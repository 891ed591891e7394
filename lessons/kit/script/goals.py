"""What a step asks for, and the words for each part that an experiment misses."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from lessons.kit.lab import Call, Lab, LabState
from lessons.kit.script.conditions import Requirement, fill
from lessons.kit.script.format import Requirements, Script, Step
from lessons.kit.text import listed, number, quoted

DATASET = "dataset"  # the setting, and its command, in the labs that have several datasets
ANY = "any"  # any value will do. As a step's need, it lifts the lesson's
ALL = "*"
BOUNDS = {
    "at_least": "at least {}",
    "above": "more than {}",
    "at_most": "at most {}",
    "below": "less than {}",
}
Known = Mapping[str, object]
Read = Callable[[str], Call]


@dataclass(frozen=True)
class Goal:
    """What a step asks for. Each method returns a sentence for every part that is missed."""

    step: Step
    needs: Requirements
    about: Requirements
    names: Mapping[str, str]

    def unmet_needs(self, facts: Known) -> list[str]:
        return self.missed(self.needs, facts)

    def off_topic(self, facts: Known) -> list[str]:
        """Lists the reasons why a run on this experiment doesn't count for the step."""
        return self.missed(self.needs | self.about, facts)

    def missed(self, parts: Requirements, known: Known) -> list[str]:
        sentences = (
            fill(part.says, known) if part.says else self._worded(name, part, known)
            for name, part in parts.items()
            if part.equals != ANY and not part.holds(known.get(name), known)
        )
        return list(dict.fromkeys(sentences))

    def _worded(self, name: str, part: Requirement, known: Known) -> str:
        what = self.names.get(name, name.removeprefix("option_").replace("_", " ").capitalize())
        wanted, found = listed(list(_wanted(part, known))), _written(known.get(name))
        return f"{what}: this step needs {wanted}, and you have {found}."


def _wanted(part: Requirement, known: Known) -> Iterator[str]:
    if choices := [part.equals] if part.equals is not None else part.one_of:
        yield listed(list(map(_written, choices)), "or")
    yield from map(_written, part.members)
    scale, offset = known.get(part.times or "", 1), known.get(part.plus or "", 0)
    for test, words in BOUNDS.items():
        if (bound := getattr(part, test)) is not None:
            if isinstance(scale, int | float) and isinstance(offset, int | float):
                bound = bound * scale + offset
            yield words.format(_written(bound))


def _written(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int | float):
        return number(value)
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return quoted(value) if value else "none"


def goals_of(script: Script, lab: Lab, fresh: LabState, read: Read) -> dict[str, Goal]:
    goals, names = {}, {each.name: each.label for each in lab.settings} | script.names
    for step, datasets in zip(script.steps, _datasets(script, fresh, read), strict=True):
        needs, about = script.needs or {}, step.about
        if script.needs is None and step.needs is None and not about and step.do:
            needs, about = datasets
        named = about | step.done_when | step.also_when
        needs = {name: need for name, need in needs.items() if name not in named}
        if step.needs == {} or ALL in (step.needs or {}) or not step.do:
            needs = {}
        needs |= step.needs or {}
        needs = {name: need for name, need in needs.items() if need.equals != ANY}
        goals[step.id] = Goal(step, needs, about, names)
    return goals


def _datasets(
    script: Script, fresh: LabState, read: Read
) -> Iterator[tuple[Requirements, Requirements]]:
    """Yields each step's default `needs` and `about`: the dataset that the steps lead to."""
    first = current = {getattr(fresh, DATASET, None)}
    for step in script.steps:
        before, changes, current = current, False, set()
        for way in (step.do, *step.or_do):
            chosen = before
            for command, options in map(read, way):
                if command.name in (DATASET, "reset", "load"):
                    changes = True
                    chosen = first if command.name == "reset" else {options.given().get("name")}
            current |= chosen
        if DATASET in step.done_when:  # the author has said which data will do
            allowed = step.done_when[DATASET]
            current |= set(allowed.one_of) if allowed.one_of else {allowed.equals}
        if None in current or DATASET in step.done_when:
            yield {}, {}
            continue
        data = {DATASET: Requirement(one_of=sorted(map(str, current)))}
        yield ({}, data) if changes else (data, {})
