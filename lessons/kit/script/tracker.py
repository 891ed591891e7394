"""Keeps a learner's place in the steps, and judges each command against them."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from lessons.kit.commands.typed import as_typed
from lessons.kit.lab import Call, LabCommand, LabState
from lessons.kit.reply import Results
from lessons.kit.script.finding import Finding, to_keep, why_not_comparable
from lessons.kit.script.format import Step
from lessons.kit.script.goals import Goal
from lessons.kit.script.lesson import Lesson
from lessons.kit.script.parts import Answer
from lessons.kit.script.progress import DoneStep, Effort, Progress
from lessons.kit.script.settings import settings_of


class Judged(NamedTuple):
    """What one command did for the steps."""

    known: Results
    finished: Step | None = None
    missed: Sequence[str] = ()  # what it lacks for the learner's own step
    follows: bool = False  # it was that step's next line, and more are to come
    is_own_way: bool = False  # it ended the step's own lines, numbers and all
    is_off_topic: bool = False
    was_told: bool = False  # the command before it missed too


class Tracker:
    """Follows a learner's steps, and changes their progress. `state` is their experiment now."""

    def __init__(self, lesson: Lesson, progress: Progress, state: LabState | None = None) -> None:
        self.lesson, self.progress = lesson, progress
        self.steps, self.state = lesson.script.steps, state or lesson.fresh
        # After an edit of the lesson, the count may be of another step's lines.
        removed = progress.step not in (None, self.step.id)
        if removed or (progress.followed >= len(self.step.do) and not self.is_done(self.step)):
            progress.followed = 0

    @property
    def position(self) -> int:
        ids = [step.id for step in self.steps]
        return ids.index(self.progress.step) if self.progress.step in ids else 0

    @property
    def step(self) -> Step:
        return self.steps[self.position]

    @property
    def goal(self) -> Goal:
        return self.lesson.goals[self.step.id]

    @property
    def next_line(self) -> str:
        lines = self.step.do
        return self.lesson.typeable(lines[min(self.progress.followed, len(lines) - 1)])

    @property
    def is_finished(self) -> bool:
        """Whether their step has nothing more to run. One that they came back to has."""
        return self.progress.followed >= len(self.step.do)

    @property
    def has_done_main_path(self) -> bool:
        return all(map(self.is_done, self.lesson.script.main_path))

    @property
    def own_places(self) -> list[int]:
        """Where their step has a line for the learner to fill in, unless they asked to be shown."""
        lines = () if self.progress.effort.shown else self.step.do
        return [place for place, line in enumerate(lines) if self._own_options(line)]

    def lines_from(self, place: int) -> list[str]:
        """Lists the step's lines from there, up to the next that is the learner's to fill in."""
        end = next((each for each in self.own_places if each >= place), None)
        return [self.lesson.typeable(line) for line in self.step.do[place:end]]

    def following(self, call: Call) -> list[str]:
        """Lists the lines that show what comes of the call, if it is their own try at the step."""
        progress = self.progress
        is_try = not progress.activity and progress.followed in self.own_places
        return self.lines_from(progress.followed + 1) if is_try and self._is_own_try(call) else []

    def present(self, command: LabCommand) -> dict[str, str]:
        """Gives the values now of the options that their step leaves to them."""
        if self.progress.followed not in self.own_places:
            return {}
        call, settings = self.lesson.read(self.next_line), settings_of(self.lesson)
        values = settings.values(self.state)
        known: dict[str, object] = dict(self.state.facts())
        for name, (verb, option) in settings.places.items():
            if verb is command and name in values:
                known[option.name] = values[name]
        known |= self.state.present(call)
        asked = self._own_options(self.next_line) if call.command is command else []
        return {name: as_typed(known[name]) for name in asked if known.get(name) is not None}

    def is_done(self, step: Step) -> bool:
        return step.id in self.progress.done

    def guess_of(self, step: Step) -> Answer | None:
        """The learner's guess, unless the lesson no longer offers that answer."""
        guess = self.progress.guesses.get(step.id)
        return guess.among(step.predict.answers) if guess and step.predict else None

    @property
    def awaits_guess(self) -> bool:
        return bool(self.step.predict and not (self.guess_of(self.step) or self.is_done(self.step)))

    def go_to(self, position: int) -> None:
        step, progress = self.steps[position], self.progress
        progress.step, progress.followed = step.id, 0
        progress.effort = Effort(revising=self.is_done(step))

    def mark_read(self, now: datetime) -> None:
        if not self.step.do:
            self.progress.done.setdefault(self.step.id, DoneStep(at=now))

    def known(self, call: Call, results: Results) -> Results:
        """All that a step can read: facts, options, results, and those of finished steps."""
        options: Results = {
            f"option_{name}": value
            for name, value in call.options
            if isinstance(value, int | float | str | None)
        }
        return self.state.facts() | options | results | self._earlier()

    def _earlier(self) -> Results:
        return {
            f"{step}.{name}": value
            for step, done in self.progress.done.items()
            for name, value in done.results.items()
        }

    def judge(self, call: Call, results: Results, now: datetime) -> Judged:
        """Records a command, and any step that it finishes."""
        known, progress = self.known(call, results), self.progress
        # Someone who types their way on without /next has still done the next step.
        if self.is_finished and self._begins(self.position + 1, call, known):
            self.mark_read(now)
            self.go_to(self.position + 1)
        found = Judged(known) if self.is_finished else self._follow(call, known)
        if not (found.finished or found.follows):  # it may do all of an earlier, skipped step
            # One run can't be both sides of a comparison.
            compared = self.step.compared_with if found.missed else set()
            skipped = (
                e for e in self.steps[: self.position] if not (self.is_done(e) or e.id in compared)
            )
            caught_up = (each for each in skipped if self._finishes(each, call, known))
            found = found._replace(finished=next(caught_up, None))
        if step := found.finished:
            at = progress.done[step.id].at if self.is_done(step) else now
            kept = to_keep(self.lesson, step, found.known, self.state)
            progress.done[step.id] = DoneStep(at=at, results=kept)
        return found

    def _follow(self, call: Call, known: Results) -> Judged:
        step, progress, effort = self.step, self.progress, self.progress.effort
        off_topic, follows = self.goal.off_topic(self.state.facts()), self._counts_as_line(call)
        is_own_way = self.is_finished and self._is_own_way(call)
        was_told, effort.missed = bool(effort.missed), []
        if self.is_finished or self._is_try(step, call, known):
            effort.missed = off_topic or self._missed(known, is_excused=is_own_way)
            if not effort.missed:
                progress.step, progress.followed = step.id, len(step.do)
                return Judged(known | (effort.met_goal or {}), step, is_own_way=is_own_way)
        tried = progress.followed - 1
        is_poor = (
            effort.missed and tried in self.own_places and self.goal.line_toward(known) == tried
        )
        follows = follows and not (self.is_finished or self._is_at_own_work or is_poor)
        if effort.missed and not follows:
            effort.has_missed = effort.has_missed or not off_topic
            self._fall_back(None if off_topic else known)
        return Judged(known, None, effort.missed, follows, is_own_way, bool(off_topic), was_told)

    def _begins(self, position: int, call: Call, known: Results) -> bool:
        step = self.steps[position] if position < len(self.steps) else None
        if not (step and step.do) or self.lesson.goals[step.id].unmet_needs(self.state.facts()):
            return False
        return call == self.lesson.read(step.do[0]) or self._finishes(step, call, known)

    def _counts_as_line(self, call: Call) -> bool:
        """Counts the step's next line. A command that overrides an earlier line takes it back."""
        progress, facts = self.progress, self.state.facts()
        as_written = call == self.lesson.read(self.next_line) and not self.goal.unmet_needs(facts)
        if as_written or (self._is_own_try(call) and not self.goal.off_topic(facts)):
            if progress.followed in self.own_places:
                so_far = progress.effort.chose and progress.followed > self.own_places[0]
                progress.effort.chose = so_far or not as_written
            progress.step, progress.followed = self.step.id, progress.followed + 1
            return True
        for place, line in reversed(list(enumerate(self.step.do[: progress.followed]))):
            earlier = self.lesson.read(line)
            if call.command.undoes or (call.command is earlier.command and call != earlier):
                progress.followed = 0 if call.command.undoes else place
                return progress.followed in self.own_places and self._counts_as_line(call)
        return False

    def _is_own_way(self, call: Call) -> bool:
        """Whether the lines that have all been run now were the step's own, numbers and all."""
        last, effort = self.step.do[-1], self.progress.effort
        chose = effort.chose and not effort.shown and self.own_places != [len(self.step.do) - 1]
        is_chance = self._is_at_own_work and not self.progress.started
        chose = chose or bool(self.own_places and self.goal.unusual(self.state.facts()))
        return call == self.lesson.read(last) and not chose and not is_chance

    @property
    def _is_at_own_work(self) -> bool:
        """Whether a set-up would put their own table, picture or formula away."""
        facts, goal = self.state.facts(), self.goal
        return bool(self.state.way_to_own and (goal.off_topic(facts) or goal.unusual(facts)))

    def _fall_back(self, known: Results | None) -> None:
        """Picks the line to offer after a miss. `known` is None where it was about other things."""
        place = 0 if known is None else self.goal.line_toward(known)
        if place is None and self.is_finished:
            place = next((at for at, line in enumerate(self.step.do) if self._own_options(line)), 0)
        elif place is None:
            place = max(
                (at for at in self.own_places if at <= self.progress.followed), default=None
            )
        self.progress.followed = self.progress.followed if place is None else place

    def _missed(self, known: Results, *, is_excused: bool) -> list[str]:
        """Judges a run by the step's goal. Of a goal in two runs, it remembers each half."""
        step, effort = self.step, self.progress.effort
        main, also = (self.goal.missed(parts, known) for parts in (step.done_when, step.also_when))
        if not (main or is_excused):
            main = self._unseen(step, known)
        if not step.also_when:
            return main
        if not also:
            effort.met_also = True
        if not main:
            effort.met_goal = {name: known[name] for name in step.references if name in known}
        return [*(main if effort.met_goal is None else ()), *(() if effort.met_also else also)]

    def obstacle_to(self, step: Step, *, has_run: bool = True) -> Finding | None:
        """Says why a step can't be compared with an earlier one. Data counts once it has run."""
        facts = self.state.facts() if has_run else {}
        return why_not_comparable(self.lesson, step, facts | self._earlier())

    def _not_comparable(self, step: Step, known: Results) -> Finding | None:
        compares = any("." in name for claim in step.effect for name in claim.references)
        return why_not_comparable(self.lesson, step, known) if compares else None

    def _unseen(self, step: Step, known: Results) -> list[str]:
        if obstacle := self._not_comparable(step, known):
            return [f"{obstacle.text} Do that step first: `/start {obstacle.to_redo}`."]
        return self.lesson.goals[step.id].unseen(known)

    def _own_options(self, line: str) -> list[str]:
        """The options in a line of the step that are the learner's to choose."""
        given = self.lesson.read(line).options.given()
        return [name for name in self.step.try_first if name in given]

    def _is_own_try(self, call: Call) -> bool:
        """Whether this is the step's next line with the learner's own numbers."""
        command, options = self.lesson.read(self.next_line)
        if not self.step.try_first or self.progress.effort.shown or call.command is not command:
            return False
        own = self._own_options(self.next_line)
        fixed, given = options.given().keys() - own, call.options.given().keys()
        if not own:  # the last line is judged by what it shows
            return self.progress.followed < len(self.step.do) - 1
        same = (getattr(call.options, name) == getattr(options, name) for name in fixed & given)
        return bool(given & own) and all(same)

    def _is_try(self, step: Step, call: Call, known: Results) -> bool:
        """Whether this is the kind of command that ends the step, whatever came of it."""
        if not step.judged:
            return [call] == list(map(self.lesson.read, step.do))
        last = [self.lesson.read(way[-1]).command.name for way in (step.do, *step.or_do)]
        return call.command.name in (*last, *step.done_by) and step.judged <= known.keys()

    def _finishes(self, step: Step, call: Call, known: Results) -> bool:
        """Whether this one command does the whole of a step that the learner isn't on."""
        goal = self.lesson.goals[step.id]
        return (
            self._is_try(step, call, known)
            and not step.also_when
            and not goal.off_topic(self.state.facts())
            and not goal.missed(step.done_when, known)
            and not self._unseen(step, known)
        )
