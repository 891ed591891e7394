"""Builds the lab of a lesson on multilayer networks."""

from collections.abc import Callable, Sequence

from lessons.kit.lab import Lab, LabCommand, Outcome, Turn
from lessons.mlp_lab.challenge import NetworkChallenge
from lessons.mlp_lab.commands import COMMANDS
from lessons.mlp_lab.state import MlpState
from lessons.mlp_lab.views.runs import show


def network_lab(
    name: str,
    state: type[MlpState],
    commands: Sequence[LabCommand] = (),
    first_look: Callable[[Turn[MlpState]], Outcome] = show,
) -> Lab:
    """Adds a lesson's commands to the shared ones, which they replace where names are equal."""

    def opening(turn: Turn[MlpState]) -> Outcome:
        # The full picture means something only after a run.
        return show(turn) if turn.state.runs else first_look(turn)

    by_name = {each.name: each for each in (*COMMANDS, *commands)}
    return Lab(
        name=name,
        state=state,
        commands=tuple(by_name.values()),
        show=show,
        opening=opening,
        challenge=NetworkChallenge,
    )
