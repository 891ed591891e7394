"""A step that compares with an earlier one shows that step's picture too.

Only pictures that a later step compares with are kept, and never a personal one.
"""

import hashlib
from collections.abc import Collection

from bot.service.context import Context
from bot.storage.cache import find_picture, forget, keep
from bot.storage.database import Transaction
from lessons.kit.reply import Attachment, Reply
from lessons.kit.script.format import Step
from lessons.kit.text import shorten

MOST_BYTES = 500_000  # which leaves out films


def with_earlier_picture(
    transaction: Transaction,
    context: Context,
    finished: Collection[str],
    reply: Reply,
    *,
    is_personal: bool,
) -> Reply:
    """Keeps the picture of the `finished` steps, and adds the earlier one they compare with."""
    steps, owner = context.lesson.script.steps, context.caller.learner
    picture = next((file for file in reply.files if file.is_image), None)
    for step in steps:
        if step.id in finished and any(_compares(later, step) for later in steps):
            if picture and not is_personal and len(picture.data) <= MOST_BYTES:
                data = picture.model_dump_json().encode()
                keep(transaction, owner, "picture", data, context.now, _key(context, step))
            else:  # one from an earlier try would no longer match the step's numbers
                forget(transaction, owner, "picture", _key(context, step))
    comparing = [step for step in steps if step.id in finished]
    for number, earlier in reversed(list(enumerate(steps, 1))) if picture else ():
        if earlier.id in finished or not any(_compares(step, earlier) for step in comparing):
            continue
        if saved := find_picture(transaction, owner, _key(context, earlier)):
            return _beside(reply, Attachment.model_validate_json(saved), number)
    return reply


def _compares(step: Step, earlier: Step) -> bool:
    return any(name.startswith(f"{earlier.id}.") for name in step.references)


def _key(context: Context, step: Step) -> str:
    return hashlib.sha256(f"{context.lesson.name}/{step.id}".encode()).hexdigest()[:20]


def _beside(reply: Reply, picture: Attachment, step: int) -> Reply:
    name, alt = f"step-{step}-{picture.name}", shorten(f"From step {step}. {picture.alt}", 1024)
    return reply.changed(
        text=f"{reply.text}\n-# The last picture is yours from step {step}, to compare.",
        files=(*reply.files, Attachment(name=name, data=picture.data, alt=alt)),
    )
