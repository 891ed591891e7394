"""What every kind of job gives back."""

from collections.abc import Callable

from lessons.kit.lab import Suggestion
from lessons.kit.reply import Message, Reply


class JobResult(Message):
    reply: Reply
    # The rest is for a lab's command.
    state: str | None = None  # None where it is as it was
    blobs: dict[str, bytes] = {}  # only the new ones
    is_personal: bool = False  # it may show the learner's own photo, table or sentences
    try_next: Suggestion | None = None


Report = Callable[[float], None]  # is told the share of a job that is done
