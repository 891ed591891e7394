"""The commands that only #dropout has."""

from dataclasses import replace
from typing import Annotated

from lessons.dropout.state import Case, DropoutState
from lessons.dropout.symptoms import BUGS, bug_of, examine
from lessons.dropout.twins import thinning_cost, twins_seconds
from lessons.dropout.views.bug import case_outcome
from lessons.dropout.views.parts import show_co_adaptation, show_code, show_scaling
from lessons.dropout.views.thinning import show_ensemble, show_uncertainty
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import Part, inspect_command
from lessons.kit.commands.values import Choice
from lessons.kit.cost import Cost
from lessons.kit.lab import Outcome, Turn, command
from lessons.kit.reply import Button, Refusal
from lessons.mlp_lab.commands import looks
from lessons.mlp_lab.state import MlpState

PARTS = {
    "code": Part(show_code),
    "scaling": Part(show_scaling, lambda state, options: Cost(twins_seconds(state, 3))),
    "co-adaptation": Part(show_co_adaptation, lambda state, options: Cost(twins_seconds(state, 2))),
    "uncertainty": Part(show_uncertainty, thinning_cost),
}


@command("ensemble", "See the crowd of thinned networks inside yours", estimate=thinning_cost)
def ensemble(turn: Turn[MlpState], options: Options) -> Outcome:
    return show_ensemble(turn)


SHOW = "show"


class BugOptions(Options):
    guess: Annotated[str | None, Choice(*BUGS, SHOW)] = option(
        f"Your answer to the open case, or {SHOW} to be told", None
    )


@command("bug", "Find the bug in a broken version of dropout")
def bug(turn: Turn[DropoutState], options: BugOptions) -> Outcome:
    case = turn.state.case
    if case is None and options.guess:
        raise Refusal("See the symptoms first.", Button.typing("/bug", primary=True))
    if case is None or (case.solved and not options.guess):
        case = Case(number=case.number + 1 if case else 1, seed=turn.state.seed)
    culprit = bug_of(case.seed, case.number)
    guess, right = options.guess, options.guess in (culprit, SHOW)
    symptoms = examine(case.seed, case.number, culprit)
    outcome = case_outcome(case, symptoms, culprit if guess == SHOW else guess, right)
    solved = case.model_copy(update={"solved": case.solved or right})
    return replace(outcome, state=turn.state.changed(case=solved))


COMMANDS = (ensemble, bug, inspect_command(PARTS | looks.PARTS))
