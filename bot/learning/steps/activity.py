"""The usual activity: a lesson's steps, done in the learner's own experiment."""

import hashlib
from collections.abc import Collection
from datetime import datetime

from bot.learning.controls.feature import with_controls
from bot.learning.sharing.feature import with_share_button
from bot.service.activity import Activity, Run
from bot.service.context import Context
from bot.storage.cache import find_picture, forget, keep
from bot.storage.database import Transaction
from bot.storage.learners import load_progress
from lessons.kit.commands.shared import SetupOptions
from lessons.kit.explained import notation_in
from lessons.kit.lab import Call, LabCommand, LabState, Suggestion
from lessons.kit.reply import Attachment, Button, Refusal, Reply
from lessons.kit.script.format import Step
from lessons.kit.script.guide import Guide
from lessons.kit.script.notes import Note, onward
from lessons.kit.script.progress import Progress
from lessons.kit.script.settings import settings_of
from lessons.kit.text import shorten

MOST_BYTES = 500_000  # which leaves out films


def with_earlier_picture(
    transaction: Transaction,
    context: Context,
    guide: Guide,
    finished: Collection[str],
    reply: Reply,
    *,
    is_personal: bool,
) -> Reply:
    """Keeps the picture of the `finished` steps, and adds the earlier one they compare with."""
    steps, owner = context.lesson.script.steps, context.caller.learner
    picture = next((file for file in reply.files if file.is_image), None)
    for step in steps:
        if step.id in finished and any(step.id in later.compared_with for later in steps):
            if picture and not is_personal and len(picture.data) <= MOST_BYTES:
                data = picture.model_dump_json().encode()
                keep(transaction, owner, "picture", data, context.now, _key(context, step))
            else:  # one from an earlier try would no longer match the step's numbers
                forget(transaction, owner, "picture", _key(context, step))
    comparing = [step for step in steps if step.id in finished and not guide.obstacle_to(step)]
    for number, earlier in reversed(list(enumerate(steps, 1))) if picture else ():
        if earlier.id in finished or not any(
            earlier.id in step.compared_with for step in comparing
        ):
            continue
        if saved := find_picture(transaction, owner, _key(context, earlier)):
            return _beside(reply, Attachment.model_validate_json(saved), number)
    return reply


def _key(context: Context, step: Step) -> str:
    return hashlib.sha256(f"{context.lesson.name}/{step.id}".encode()).hexdigest()[:20]


def _beside(reply: Reply, picture: Attachment, step: int) -> Reply:
    name, alt = f"step-{step}-{picture.name}", shorten(f"From step {step}. {picture.alt}", 1024)
    return reply.changed(
        text=f"{reply.text}\n-# The last picture is yours from step {step}, to compare.",
        files=(*reply.files, picture.model_copy(update={"name": name, "alt": alt, "key": ()})),
    )


class Steps(Activity):
    """A lesson's steps. Homework in the same experiment extends this, and gives `next_move`."""

    def __init__(self, context: Context) -> None:
        super().__init__(context.lesson, context.lesson_key)
        self.context = context

    def guide(self, transaction: Transaction, progress: Progress) -> Guide:
        """Gives the guide. What it says to type is for the steps, so this leaves an exercise."""
        progress.leave_exercise()
        guide = Guide(self.lesson, progress, self.state(transaction))
        guide.learner = "/".join(self.key)
        return guide

    def check(self, transaction: Transaction, call: Call) -> None:
        if isinstance(call.options, SetupOptions):
            guide = self.guide(transaction, load_progress(transaction, self.key))
            goal = self.lesson.goals.get(call.options.step_id)
            if goal and goal.step.id != guide.step.id:
                text = "That button sets up another step than the one you are on. Nothing changed."
                raise Refusal(text, *guide.elsewhere(goal.step))
        if call.command.advises and self._is_graded(transaction, self.state(transaction)):
            raise Refusal(
                "This data is set as graded work, so finding what helps is up to you. "
                "Change one setting at a time, train again, and watch the validation loss."
            )

    def hint(self, transaction: Transaction, progress: Progress) -> Reply:
        return self.guide(transaction, progress).hint()

    def present(self, transaction: Transaction, command: LabCommand) -> dict[str, str]:
        return self.guide(transaction, load_progress(transaction, self.key)).present(command)

    def following(self, transaction: Transaction, call: Call) -> list[str]:
        return self.guide(transaction, load_progress(transaction, self.key)).following(call)

    def ways_out(self, transaction: Transaction, call: Call) -> tuple[Button, ...]:
        """Where a step's own line is refused, offers to set the step up."""
        guide = self.guide(transaction, load_progress(transaction, self.key))
        is_on_step = guide.progress.started and guide.step.do
        is_its_line = is_on_step and call in map(self.lesson.read, guide.step.do)
        if is_its_line and settings_of(self.lesson).is_held(call):  # no set-up gets round a lock
            return (onward(guide.step, "Skip"),)
        return (guide.way_out(), onward(guide.step, "Skip", primary=False)) if is_its_line else ()

    def next_move(self, run: Run, suggested: Suggestion | None) -> Note | None:
        """Says what to do next, in place of the step. None leaves that to the step."""
        return None

    def follow(self, transaction: Transaction, progress: Progress, run: Run) -> Reply:
        context, result = self.context, run.result
        progress.leave_exercise()
        progress.memory, done = result.memory, dict(progress.done)
        guide = Guide(self.lesson, progress, run.after)
        reply, is_guided = self._with_guidance(transaction, guide, run)
        if not progress.knows_notation and (notation := notation_in(reply.text)):
            reply, progress.knows_notation = (
                reply.changed(text=f"{reply.text}\n-# {notation.how}"),
                True,
            )
        if finished := [step for step, each in progress.done.items() if each is not done.get(step)]:
            is_personal = result.is_personal or run.is_confidential
            reply = with_earlier_picture(
                transaction, context, guide, finished, reply, is_personal=is_personal
            )
        reply = with_controls(self.lesson, reply)
        # The verdict on a guess is the learner's own, and others are still to guess.
        is_private = run.is_private or any(step in progress.guesses for step in finished)
        if run.is_confidential or not is_private or context.caller.is_direct:
            reply = reply.changed(private=is_private)
        else:
            reply = with_share_button(transaction, context, reply, result.reply, run.after)
        return reply.guided(spare=result.reply.buttons) if is_guided else reply

    def _with_guidance(
        self, transaction: Transaction, guide: Guide, run: Run
    ) -> tuple[Reply, bool]:
        """Adds what comes next, and tells whether the step or homework said so, not the lab."""
        reply, suggested, done = run.result.reply, run.result.try_next, len(guide.progress.done)
        advising = [f"/{each.name}" for each in self.lesson.commands.values() if each.advises]
        if suggested and advising and self._is_graded(transaction, run.after):
            suggested = None if suggested.line in advising else suggested
            reply = reply.changed(buttons=tuple(b for b in reply.buttons if b.line not in advising))
        note = _observe(guide, run, self.context.arrived)
        move = self.next_move(run, suggested) if guide.progress.activity else None
        if note and not note.button:  # small print, under a reply that is the lab's own
            reply, note = reply.changed(text=f"{reply.text}\n{note.text}"), None
        last = (guide.way_back,) if guide.way_back and (move or not note) else ()
        if move and note and len(guide.progress.done) > done:  # a step on the way still counts
            move = move.after(note)
        note = move or note
        is_guided = note is not None
        if note is None and suggested is not None:
            note = Note(suggested.text, suggested.button)
        if note is None:
            return reply.changed(buttons=(*reply.buttons, *last)), False
        return reply.changed(
            text=note.around(reply.text),
            buttons=(*note.buttons, *reply.buttons, *last),
            origin=reply.origin and reply.origin._replace(step=note.step, simply=note.simply),
        ), is_guided

    def _is_graded(self, transaction: Transaction, state: LabState) -> bool:
        key, features = state.data_key, self.context.resources.features
        return key is not None and any(
            each.is_graded_data(transaction, self.context, key) for each in features
        )


def _observe(guide: Guide, run: Run, now: datetime) -> Note | None:
    """Gives the last note, after the findings of the steps that were finished on the way to it."""
    finished: list[Note] = []
    latest = None
    for (call, reply), guide.state in zip(run.replies, run.states, strict=True):
        done = len(guide.progress.done)
        if note := guide.observe(call, reply.results, now):
            latest = note
            if len(guide.progress.done) > done:
                finished.append(note)
    for note in reversed(finished):
        latest = latest.after(note) if latest and note.finding not in latest.finding else latest
    return latest
