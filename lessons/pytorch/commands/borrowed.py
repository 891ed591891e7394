"""The network lab's commands for data and settings, with replies that suit this lab."""

from dataclasses import replace
from typing import Annotated, Any

from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import shared_command
from lessons.kit.lab import LabCommand, Outcome, Suggestion, Turn
from lessons.kit.reply import Refusal
from lessons.mlp_lab.commands import data, settings
from lessons.mlp_lab.commands.columns import columns, how_it_was_read
from lessons.mlp_lab.recipe import ABOUT, BATCH, CLASS
from lessons.pytorch.state import TorchState
from lessons.pytorch.views.network import network_outcome


def _showing_code(original: LabCommand) -> LabCommand:
    """Makes a setting's command answer with the network as PyTorch code."""

    def run(turn: Turn[TorchState], options: Any) -> Outcome:
        state = original.run(turn, options).state
        assert isinstance(state, TorchState)
        return network_outcome(turn, state.changed(view="network"))

    return replace(original, run=run)


def _leading_to_code(original: LabCommand) -> LabCommand:
    """Makes a command about data suggest /show, since this lab has no /baseline or /test."""

    def run(turn: Turn[TorchState], options: Any) -> Outcome:
        if isinstance(options, data.DatasetOptions) and options.name == CLASS:
            raise Refusal("This lesson has no table for the class. `/upload` takes your own.")
        outcome = original.run(turn, options)
        onward = outcome.try_next and Suggestion("See the network for this data.", "/show")
        state = outcome.state and outcome.state.changed(view="network")
        return replace(outcome, state=state, try_next=onward)

    return replace(original, run=run)


class TuneOptions(Options):
    batch: Annotated[int | None, BATCH] = option(ABOUT["batch"].help, None)


@shared_command("tune")
def tune(turn: Turn[TorchState], options: TuneOptions) -> Outcome:
    if options.batch is None:
        raise Refusal("Give a batch size, as in `/tune batch:16`.")
    return network_outcome(turn, turn.state.changed(batch=options.batch, view="network"))


BORROWED = (
    _showing_code(settings.set_layers),
    _showing_code(settings.set_activation),
    _showing_code(settings.set_dropout),
    _showing_code(settings.set_optimizer),
    _showing_code(settings.set_learning_rate),
    tune,
    _leading_to_code(data.set_dataset),
    _leading_to_code(data.upload),
    _leading_to_code(columns),
    how_it_was_read,
)
