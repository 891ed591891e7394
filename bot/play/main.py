"""`chalknet play`."""

import asyncio
import sys
from collections.abc import Iterable, Iterator
from contextlib import AsyncExitStack

from bot.play.output import Output
from bot.play.session import Session
from bot.settings import Settings
from bot.startup import open_service
from lessons.catalog import built_in


def play(settings: Settings, lines: Iterable[str] | None, output: Output) -> None:
    """Runs the lines. Without any, it asks for them at a prompt."""
    # The loop runs only during a command, so Ctrl+C at the prompt is an ordinary interrupt.
    with asyncio.Runner() as runner:
        stack = AsyncExitStack()
        try:
            opening = stack.enter_async_context(open_service(settings, scripted=True))
            session = Session(runner.run(opening))
            for line in _prompted(session) if lines is None else lines:
                if reply := runner.run(session.enter(line)):
                    output.show(reply)
        finally:
            runner.run(stack.aclose())


def _prompted(session: Session) -> Iterator[str]:
    channels = " ".join(f"#{name}" for name in built_in().lessons)
    print(
        f"Lessons: {channels}\nType #name to go to one, /start to begin it, and [Next] to press "
        "a button. Ctrl+C leaves.\n",
        file=sys.stderr,
    )
    while True:
        print(f"#{session.channel} @{session.user}> ", end="", file=sys.stderr, flush=True)
        try:
            yield input()
        except (EOFError, KeyboardInterrupt):
            return
