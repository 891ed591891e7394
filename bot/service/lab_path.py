"""The path of a lab's command: load the experiment, run it in a worker, save, and reply."""

import zlib
from collections.abc import Mapping, Sequence

from bot.service.activity import Activity, Run
from bot.service.attachments import unfetched
from bot.service.context import Context
from bot.service.request import RawOptions
from bot.storage.database import Transaction
from bot.storage.errors import DiskFull
from bot.storage.experiments import (
    Experiment,
    load_arrays,
    load_experiment,
    load_small_arrays,
    save_experiment,
)
from bot.storage.learners import load_progress
from bot.storage.room import make_room
from bot.work.jobs import LabJob, LabResult
from lessons.kit.array_store import references_in
from lessons.kit.explained import HIDDEN, Origin
from lessons.kit.lab import Call, LabCommand, LabState
from lessons.kit.reply import Refusal, Reply
from lessons.kit.script.lesson import Lesson
from lessons.kit.script.progress import Progress
from lessons.kit.script.settings import settings_of
from lessons.kit.text import listed, quoted


async def run_lab_commands(
    context: Context,
    commands: Sequence[tuple[LabCommand, RawOptions]],
    activity: Activity | None = None,
    *,
    private: bool = False,
) -> Reply:
    """Runs them in a row as one change: all are saved or none, and one /undo takes them back."""
    options = [unfetched(command, raw) for command, raw in commands]
    calls = [Call(each, each.parse(raw)) for (each, _), raw in zip(commands, options, strict=True)]
    is_confidential = any(call.command.confidential(call.options) for call in calls)
    private = private or is_confidential or not await _may_be_public(context, calls)
    await context.wait_for_turn(private=private)
    doing = activity or await context.enter_activity()

    following: list[str] = []
    if activity is None and context.request.filled is not None:
        following = await context.read(lambda tx: doing.following(tx, calls[-1]))
    for line in following:
        calls.append(doing.lesson.read(line))
        options.append(dict(calls[-1].command.bind(line)))

    results: list[LabResult] = []
    try:
        experiment, job, undone = await context.read(lambda tx: _load(tx, doing, calls))
        before = doing.lesson.restore(job.state)
        for call, raw in zip(calls, options, strict=True):
            update = {"command": call.command.name, "options": raw, "draws": call is calls[-1]}
            job = job.model_copy(update=update)
            results.append(await _run(context, doing, job, private=private))
            job = job.after(results[-1])
    except Refusal as refusal:
        refused = calls[len(results)]
        ways_out = await context.read(lambda tx: doing.ways_out(tx, refused))
        raise Refusal(refusal.text, *ways_out, *refusal.buttons[:23], menus=refusal.menus) from None

    result, states = _as_one(results), [doing.lesson.restore(each.state) for each in results]
    replies = [(call, each.reply) for call, each in zip(calls, results, strict=True)]
    if (lead := doing.lead(replies, [before, *states])) is None:
        lead = _what_changed(doing.lesson, before, states[len(commands) - 1], undone, len(calls))
    ran = (
        f"-# Then I ran {listed([quoted(line) for line in following], 'then')}."
        if following
        else ""
    )
    reply = result.reply.changed(
        text="\n".join(filter(None, [lead, ran, result.reply.text])),
        figures=() if is_confidential else result.reply.figures,  # or they would be kept
        origin=None if is_confidential else _origin(doing.lesson, calls, options, states[-1]),
    )
    result = result.model_copy(update={"reply": reply})
    # The state may have turned personal during the wait, and a download is always private.
    private = private or result.is_personal or not all(file.is_image for file in reply.files)
    run = Run(replies, states, result, before, private, is_confidential)

    def save_and_reply(transaction: Transaction, progress: Progress) -> Reply:
        _save(transaction, context, doing, experiment, run)
        return doing.follow(transaction, progress, run)

    return await context.save_progress(save_and_reply)


async def look_at(context: Context, activity: Activity, line: str) -> Reply:
    """Runs the line on the activity's experiment, and saves nothing."""
    call = activity.lesson.read(line)
    _, job, _ = await context.read(lambda transaction: _load(transaction, activity, [call]))
    return (await _run(context, activity, job, private=True)).reply


def _origin(
    lesson: Lesson, calls: Sequence[Call], options: Sequence[Mapping[str, object]], state: LabState
) -> Origin:
    settings = settings_of(lesson)
    lines = (
        command.write({n: HIDDEN if command.options[n].value.personal else raw[n] for n in raw})
        for (command, _), raw in zip(calls, options, strict=True)
        if not command.buttons_only
    )
    values = ((settings.by_name[name].label, each) for name, each in settings.values(state).items())
    subject = repr([state.data_key, *(getattr(state, name) for name in state.subject)])
    return Origin(tuple(lines), tuple(values), subject=zlib.crc32(subject.encode()))


def _what_changed(
    lesson: Lesson, before: LabState, after: LabState, undone: str | None, calls: int
) -> str | None:
    """Says what several commands changed together, or what work /undo took away."""
    had = lesson.restore(undone).belongings() if undone else []
    if gone := [each for each in had if each not in after.belongings()]:
        return f"**Taken away:** {listed(gone)}."
    changes = settings_of(lesson).changes(before, after) if calls > 1 else None
    return f"**Applied:** {' · '.join(changes)}." if changes else None


async def _may_be_public(context: Context, calls: Sequence[Call]) -> bool:
    """Decides before the run, because a public "thinking" message shows the command's options."""

    def is_fit_to_show(transaction: Transaction) -> bool:
        activity = context.activity(transaction)
        return not activity.mark and not activity.state(transaction).is_personal

    given = (call.command.options[name] for call in calls for name in call.options.given())
    if not context.channel.public or any(each.value.personal for each in given):
        return False
    return await context.read(is_fit_to_show)


def _load(
    transaction: Transaction, activity: Activity, calls: Sequence[Call]
) -> tuple[Experiment, LabJob, str | None]:
    """Checks the calls, and loads the experiment and a job. For /undo, it splits off a state."""
    for call in calls:
        activity.check(transaction, call)
    experiment, command = load_experiment(transaction, activity.key), calls[0].command
    undone = None
    if command.undoes:
        if len(experiment.states) < 2:
            raise Refusal("There is nothing to undo.")
        *states, undone = experiment.states
        experiment = experiment._replace(states=states)
    state = experiment.states[-1] if experiment.states else None
    progress = load_progress(transaction, activity.key)  # an exercise has none
    job = LabJob(
        script=activity.lesson.script_json,
        command=command.name,
        state=state,
        blobs=load_small_arrays(transaction, activity.key, state or ""),
        uses=progress.uses,
        memory=progress.memory,
    )
    return experiment, job, undone


async def _run(context: Context, activity: Activity, job: LabJob, *, private: bool) -> LabResult:
    large = " ".join(references_in(job.state or "") - job.blobs.keys() - job.tables_named)

    def load(transaction: Transaction) -> dict[str, object]:
        return {"blobs": job.blobs | load_arrays(transaction, activity.key, large)}

    return await context.work(job, load if large else None, private=private)


def _as_one(results: Sequence[LabResult]) -> LabResult:
    together = {
        "is_change": any(each.is_change for each in results),
        "is_personal": any(each.is_personal for each in results),
        "blobs": {name: data for each in results for name, data in each.blobs.items()},
    }
    return results[-1].model_copy(update=together)


def _save(
    transaction: Transaction, context: Context, activity: Activity, experiment: Experiment, run: Run
) -> None:
    result = run.result
    if result.is_change:
        earlier = experiment.states or [activity.lesson.fresh.model_dump_json()]
        experiment = experiment._replace(states=[*earlier, result.state])
    if result.is_change or any(call.command.undoes for call, _ in run.replies):
        save_experiment(transaction, activity.key, experiment, result.blobs)
    if not make_room(transaction, context.resources.storage_bytes, activity.key) and result.blobs:
        raise DiskFull
