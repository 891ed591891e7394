"""The path of a lab's command: load the experiment, run it in a worker, save, and add guidance."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from bot.service.attachments import files_fetched, reading_cost, unfetched
from bot.service.comparing import with_earlier_picture
from bot.service.context import Context, service_command
from bot.service.detours import coaching, enter_exercise, practice_in
from bot.service.request import RawOptions
from bot.service.sharing import with_share_button
from bot.storage.database import Transaction
from bot.storage.errors import DiskFull
from bot.storage.experiments import (
    Experiment,
    load_arrays,
    load_experiment,
    load_small_arrays,
    save_experiment,
)
from bot.storage.learners import changing_progress, load_progress
from bot.storage.room import make_room
from bot.work.jobs import Job, JobResult, LabJob
from bot.work.queue import CANCELLED
from lessons.kit.array_store import references_in
from lessons.kit.commands.declaration import Options
from lessons.kit.lab import LabCommand, LabState
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.script.guide import Guide
from lessons.kit.script.lesson import Call, Lesson
from lessons.kit.script.perform import cost_of
from lessons.kit.script.settings import settings_of
from lessons.kit.script.tracker import Note

SETTINGS = Button(label="Settings", line="/settings")
TOOLS = Button(label="Tools", line="/tools")


class Loaded(NamedTuple):
    experiment: Experiment  # for /undo, already without its last state
    job: LabJob


async def run_lab_commands(
    context: Context, commands: Sequence[tuple[LabCommand, RawOptions]]
) -> Reply:
    """Runs them in a row as one change: all are saved or none, and one /undo takes them back."""
    calls = [Call(command, command.parse(unfetched(command, raw))) for command, raw in commands]
    confidential = any(call.command.confidential(call.options) for call in calls)
    private = confidential or not all([await _may_be_public(context, call) for call in calls])
    private = private or await enter_exercise(context) is not None
    await context.wait_for_turn(private=private)
    if practice := await enter_exercise(context):  # again, after the commands before this one
        for call in calls:
            practice.check(call)
    loaded, result = await compute(context, calls[0], commands[0][1], private=private)
    results, job = [result], loaded.job
    for call, (_, raw) in zip(calls[1:], commands[1:], strict=True):
        if not results[-1].reply.ok:
            break
        job = _following(job, results[-1], call)
        results.append(await _work(context, job, call, raw, private=private))
    if not results[-1].reply.ok:
        return results[-1].reply
    result = _as_one(context.lesson, loaded.job.state, results)
    # Only the state that the job really had, and the files that it made, settle it.
    private |= result.is_personal or not all(file.is_image for file in result.reply.files)

    def save(transaction: Transaction) -> Reply:
        _save_state(transaction, context, loaded, result)
        fits = make_room(transaction, context.resources.storage_bytes, context.experiment_key)
        if result.blobs and not fits:
            raise DiskFull
        with changing_progress(transaction, context.lesson_key, context.now) as progress:
            ran = [(call, each.reply) for call, each in zip(calls, results, strict=True)]
            if context.exercise and (doing := practice_in(context, progress)):
                return doing.judge(ran, result.reply, context.arrived)
            progress.memory = result.memory or progress.memory
            state = context.lesson.restore(result.state or loaded.job.state)
            guide = Guide(context.lesson, progress, state, in_public=not private)
            before = dict(progress.done)
            reply = _with_guidance(transaction, context, guide, ran, loaded, result)
        if finished := [
            step for step, done in progress.done.items() if done is not before.get(step)
        ]:
            personal = result.is_personal or confidential
            reply = with_earlier_picture(
                transaction, context, finished, reply, is_personal=personal
            )
        reply = with_controls(context.lesson, reply)
        if confidential or not private or context.caller.is_direct:
            return reply.changed(private=private)
        return with_share_button(transaction, context, reply, result.reply, state)

    return await context.save(save)


def with_controls(lesson: Lesson, reply: Reply) -> Reply:
    """Puts Settings and Tools under a chart."""
    if not any(file.is_image for file in reply.files):
        return reply
    controls = (SETTINGS, TOOLS) if lesson.lab.settings else (TOOLS,)
    return reply.changed(buttons=(*reply.buttons, *controls))


def current_state(transaction: Transaction, context: Context) -> LabState:
    states = load_experiment(transaction, context.experiment_key).states
    return context.lesson.restore(states[-1] if states else None)


def _following(job: LabJob, result: JobResult, call: Call) -> LabJob:
    after = {"state": result.state or job.state, "memory": result.memory or job.memory}
    blobs = job.blobs | result.blobs
    return job.model_copy(update={"command": call.command.name, "blobs": blobs, **after})


def _as_one(lesson: Lesson, before: str | None, results: Sequence[JobResult]) -> JobResult:
    """Gives the last command's reply, under a list of all that changed."""
    *earlier, last = results
    if not earlier:
        return last
    state = next((each.state for each in reversed(results) if each.state), None)
    changes = settings_of(lesson).changes(lesson.restore(before), lesson.restore(state or before))
    text = f"**Applied:** {' · '.join(changes)}.\n{last.reply.text}" if changes else last.reply.text
    return JobResult(
        reply=last.reply.changed(text=text),
        state=state,
        blobs={name: data for each in results for name, data in each.blobs.items()},
        is_personal=any(each.is_personal for each in results),
        try_next=last.try_next,
        memory=next((each.memory for each in reversed(results) if each.memory), None),
    )


async def _may_be_public(context: Context, call: Call) -> bool:
    """Decides before the run, because a public "thinking" message shows the command's options."""
    options = call.command.options
    if not context.channel.public or any(options[n].value.personal for n in call.options.given()):
        return False
    return not (await context.read(lambda tx: current_state(tx, context))).is_personal


async def compute(
    context: Context, call: Call, raw: RawOptions, *, private: bool = True
) -> tuple[Loaded, JobResult]:
    """Runs the call on the learner's experiment, and saves nothing."""
    loaded = await context.read(lambda transaction: _load(transaction, context, call))
    return loaded, await _work(context, loaded.job, call, raw, private=private)


async def _work(
    context: Context, job: LabJob, call: Call, raw: RawOptions, *, private: bool
) -> JobResult:
    lesson, queue = context.lesson, context.resources.queue
    if call.command.advises:
        await context.read(lambda tx: _refuse_on_graded_data(tx, context, job.state))
    cost = cost_of(lesson, lesson.restore(job.state), call)
    await context.resources.downloads.require(job.downloads)
    job = job.model_copy(update={"options": unfetched(call.command, raw)})
    cost += reading_cost(job)
    with queue.room_for(context.caller.server, sum(map(len, job.blobs.values()))):
        await context.defer(private=private)
        sender = context.request.sender
        async with files_fetched(job, queue, sender) as fetched:
            result = await queue.run(fetched, sender, cost, lambda: _whole(context, fetched))
    if context.channel.table and not (private and context.channel.is_teacher):
        await context.note_shown(result.state or lesson.restore(job.state).model_dump_json())
    return result


async def _whole(context: Context, job: LabJob) -> Job:
    """Adds the tables and large weights, which would fill the memory while they wait."""
    missing = references_in(f"{job.state} {context.channel.table}") - job.blobs.keys()

    def load(transaction: Transaction) -> dict[str, bytes]:
        context.check_not_erased(transaction)
        return load_arrays(transaction, context.experiment_key, " ".join(missing))

    large = await context.read(load) if missing else {}
    return job.model_copy(update={"blobs": job.blobs | large})


def _load(transaction: Transaction, context: Context, call: Call) -> Loaded:
    lesson_key, experiment = (
        context.lesson_key,
        load_experiment(transaction, context.experiment_key),
    )
    if call.command.undoes:
        if len(experiment.states) < 2:
            raise Refusal("There is nothing to undo.")
        experiment = experiment._replace(states=experiment.states[:-1])
    state = experiment.states[-1] if experiment.states else None
    progress = load_progress(transaction, lesson_key)
    job = LabJob(
        script=context.lesson.script_json,
        command=call.command.name,
        state=state,
        blobs=load_small_arrays(transaction, context.experiment_key, state or ""),
        uses=progress.uses,
        memory=progress.memory,
    )
    return Loaded(experiment, job)


def _is_graded(transaction: Transaction, context: Context, state: LabState) -> bool:
    key, features = state.data_key, context.resources.features
    return key is not None and any(each.grades_data(transaction, context, key) for each in features)


def _refuse_on_graded_data(transaction: Transaction, context: Context, state: str | None) -> None:
    if _is_graded(transaction, context, context.lesson.restore(state)):
        raise Refusal(
            "This data is set as graded work, so finding what helps is up to you. "
            "Change one setting at a time, train again, and watch the validation loss."
        )


def _save_state(
    transaction: Transaction, context: Context, loaded: Loaded, result: JobResult
) -> None:
    experiment = loaded.experiment
    if result.state is not None:
        before = experiment.states or [context.lesson.fresh.model_dump_json()]
        experiment = experiment._replace(states=[*before, result.state])
    elif not context.lesson.commands[loaded.job.command].undoes:
        return
    save_experiment(transaction, context.experiment_key, experiment, result.blobs)


def _with_guidance(
    transaction: Transaction,
    context: Context,
    guide: Guide,
    ran: Sequence[tuple[Call, Reply]],
    loaded: Loaded,
    result: JobResult,
) -> Reply:
    """Adds what comes next: on a detour, in the step that was followed, or by the lab's idea."""
    reply, try_next, progress = result.reply, result.try_next, guide.progress
    advises = try_next and any(
        each.advises and try_next.line == f"/{each.name}"
        for each in context.lesson.commands.values()
    )
    if advises and _is_graded(transaction, context, guide.state):
        try_next = None
    done = len(progress.done)
    note = _observe(guide, ran, context.arrived)
    coached = None
    if progress.detour:
        before = context.lesson.restore(loaded.job.state)
        coached = coaching(transaction, context, progress.detour, before, try_next)
    if note and not note.button:  # small print, under a reply that is the lab's own
        reply, note = reply.changed(text=f"{reply.text}\n{note.text}"), None
    last = (guide.way_back,) if guide.way_back and (coached or not note) else ()
    # A step that is done on the way still counts.
    if coached and note and len(progress.done) > done:
        coached = coached._replace(text=f"{note.text}\n\n{coached.text}")
    note = coached or note
    if note is None and try_next is not None:
        note = Note(try_next.text, try_next.button)
    if note is None:
        return reply.changed(buttons=(*reply.buttons, *last))
    return reply.changed(
        text=f"{reply.text}\n\n{note.text}", buttons=(*note.buttons, *reply.buttons, *last)
    )


def _observe(guide: Guide, ran: Sequence[tuple[Call, Reply]], now: datetime) -> Note | None:
    """Gives the last note, after those of the steps that were finished on the way to it."""
    finished, latest = [], None
    for call, reply in ran:
        done = len(guide.progress.done)
        if note := guide.observe(call, reply.results, now):
            latest = note
            finished += [note.text] * (len(guide.progress.done) > done)
    if latest is None:
        return None
    return latest._replace(text="\n\n".join(dict.fromkeys([*finished, latest.text])))


@service_command(
    "cancel", "Stop your command that is waiting or running", ordered=False, open_to_watchers=True
)
async def cancel(context: Context, options: Options) -> Reply:
    if not context.resources.queue.cancel(context.caller.learner):
        raise Refusal("Nothing of yours is waiting or running.")
    return Reply(text=CANCELLED)
