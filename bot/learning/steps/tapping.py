"""One tap, one result: a guess, Show me and a step's own button each set it up and run it."""

from collections.abc import Callable, Sequence

from bot.learning.steps.activity import Steps
from bot.service.activity import Run
from bot.service.context import Context
from bot.service.lab_path import run_lab_commands
from bot.storage.database import Transaction
from bot.storage.learners import load_progress
from lessons.kit.commands.shared import SETUP, SetupOptions
from lessons.kit.lab import Call, LabState
from lessons.kit.reply import Reply
from lessons.kit.script.guide import Guide
from lessons.kit.script.progress import Progress
from lessons.kit.script.setup import set_up_text
from lessons.kit.text import listed, quoted

# Records the tap in the guide's progress. It gives a reply only where there is nothing to run.
Tap = Callable[[Guide], Reply | None]


class Tapped(Steps):
    """The steps, for one tap. It is saved together with its run, so a refusal changes nothing."""

    def __init__(self, context: Context, tap: Tap, lines: Sequence[str], tells: bool) -> None:
        super().__init__(context)
        self.tap, self.lines, self.told = tap, lines, lines if tells else ()

    def lead(self, replies: Sequence[tuple[Call, Reply]], states: Sequence[LabState]) -> str | None:
        (_, options), first = replies[0]
        if isinstance(options, SetupOptions) and len(replies) > 1:
            ran, step = first.results["set_up_with"], self.lesson.goals[options.step_id].step
            assert isinstance(ran, list)
            return set_up_text(self.lesson, step, states, [*ran, *self.lines] if ran else self.told)
        lines = listed([quoted(line, 300) for line in self.told], "then")
        return f"-# I ran {lines}." if lines else ""

    def follow(self, transaction: Transaction, progress: Progress, run: Run) -> Reply:
        guide = self.guide(transaction, progress)
        guide.state = run.before
        self.tap(guide)
        return super().follow(transaction, progress, run)


async def tap_and_run(
    context: Context, tap: Tap, *, sets_up: bool = True, tells: bool = True, private: bool = False
) -> Reply:
    """Runs what the step has next. `tells` names the lines, for a button that doesn't."""
    steps = Steps(context)

    def plan(transaction: Transaction) -> list[str]:
        guide = steps.guide(transaction, load_progress(transaction, steps.key))
        return [] if tap(guide) else guide.one_tap(sets_up=sets_up)

    def reply(transaction: Transaction, progress: Progress) -> Reply:
        guide = steps.guide(transaction, progress)
        return (tap(guide) or guide.next_move()).guided()

    if not (lines := await context.read(plan)):
        return await context.save_progress(reply)
    commands = [(command := steps.lesson.read(line).command, command.bind(line)) for line in lines]
    own = [line for line in lines if not line.startswith(f"/{SETUP} ")]
    return await run_lab_commands(
        context, commands, Tapped(context, tap, own, tells), private=private
    )
