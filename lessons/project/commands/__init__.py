"""The commands that only #project has, and those to which it adds."""

from dataclasses import replace
from typing import Annotated

from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import Part, inspect_command
from lessons.kit.commands.values import OwnText
from lessons.kit.lab import Outcome, Turn, command
from lessons.kit.reply import Button
from lessons.mlp_lab.commands import runs, use
from lessons.mlp_lab.commands.why import why
from lessons.project.state import ProjectState, Tested
from lessons.project.views.report import report_outcome
from lessons.project.views.table import show_table
from lessons.project.views.without_cutoff import without_cutoff

DRAWING_SECONDS = 0.5


def choose_cutoff(turn: Turn[ProjectState], options: use.CutoffOptions) -> Outcome:
    """The lesson's step must work on any table, so other targets get what stands in for it."""
    predictor = use.predictor_in(turn)
    if predictor.data.task != "two-class":
        return without_cutoff(predictor)
    outcome = use.cutoff.run(turn, options)
    return replace(outcome, results={**outcome.results, "has_cutoff": True})


def ask_why(turn: Turn[ProjectState], options: Options) -> Outcome:
    """Keeps the advice's button, where the lesson's Next would take its place."""
    outcome = why.run(turn, options)
    advice = [Button.typing(outcome.try_next.line)] if outcome.try_next else []
    return replace(outcome, buttons=[*outcome.buttons, *advice])


def last_look(turn: Turn[ProjectState], options: Options) -> Outcome:
    outcome, run = runs.last_look.run(turn, options), use.run_to_use(turn.state)
    tested = Tested(run=run.number, cutoff=run.cutoff)
    return replace(outcome, state=turn.state.changed(tested=tested))


class ReportOptions(Options):
    notes: Annotated[str | None, OwnText(600)] = option(
        "Your own conclusion, for the top of the page", None, label="What did you find?"
    )


def report_seconds(state: ProjectState, options: ReportOptions) -> float:
    parts = use.importance_seconds(state, options), runs.baseline.estimate(state, options)
    return DRAWING_SECONDS + sum(parts)


@command("report", "Download a one-page report of your project", estimate=report_seconds)
def report(turn: Turn[ProjectState], options: ReportOptions) -> Outcome:
    return report_outcome(turn, use.predictor_in(turn), options.notes)


COMMANDS = (
    inspect_command({"data": Part(show_table)} | use.PARTS),
    replace(use.cutoff, run=choose_cutoff),
    replace(runs.last_look, run=last_look),
    replace(why, run=ask_why),
    report,
)
