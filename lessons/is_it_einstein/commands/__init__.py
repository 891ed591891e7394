"""Lists the commands, with those that change the scanner or look into it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Literal

from lessons.is_it_einstein import state as kinds
from lessons.is_it_einstein.commands.scan import scan
from lessons.is_it_einstein.scanner import Scanner, examples_of, load_scanner, train_autoencoder
from lessons.is_it_einstein.state import FaceState
from lessons.is_it_einstein.views import scanner as views
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import EPOCHS_OPTION, Part, inspect_command, shared_command
from lessons.kit.commands.values import Whole
from lessons.kit.cost import Cost
from lessons.kit.lab import Outcome, Turn, command
from lessons.kit.reply import Button, Refusal

SECONDS_AN_EPOCH = 2e-4  # for one of the networks


class ThresholdOptions(Options):
    distance: Annotated[float | Literal["auto"], kinds.Threshold()] = option(
        "The largest distance that counts as Einstein, such as 0.4, or auto"
    )


@command("threshold", "Set how close a face must be to count as Einstein")
def set_threshold(turn: Turn[FaceState], options: ThresholdOptions) -> Outcome:
    state = turn.state.changed(threshold=options.distance)
    return replace(views.trade_off(load_scanner(replace(turn, state=state))), state=state)


class TuneOptions(Options):
    portraits: Annotated[tuple[int, ...] | None, kinds.Portraits()] = option(
        "Which of Einstein's six portraits to learn from, such as 1,2,5 or all", None
    )
    scanner: Annotated[str | None, kinds.SCANNER] = option(
        "What to compare: a face's descriptor, or its raw pixels", None
    )
    copies_of: Annotated[str | None, kinds.COPIES_OF] = option(
        "The photo whose shifted copies the pixel scanner learns from", None
    )


@shared_command("tune")
def tune(turn: Turn[FaceState], options: TuneOptions) -> Outcome:
    """Changes the examples, and resets the autoencoder and the threshold."""
    if not options.given():
        raise Refusal(
            "Name a setting: `portraits`, `scanner` or `copies_of`.",
            *map(Button.typing, ("/tune portraits:1,2", "/tune scanner:pixels")),
        )
    scanners = {options.scanner} if options.scanner else set()
    if options.portraits:
        scanners.add("descriptor")
    if options.copies_of:
        scanners.add("pixels")
    if len(scanners) > 1:
        raise Refusal(
            "`portraits` is for the descriptor scanner, and `copies_of` for the pixel one."
        )
    before = turn.state
    state = before.changed(**options.given() | {"scanner": scanners.pop()})
    state = state.changed(autoencoder=None, threshold="auto")
    lead = "**It has learned afresh.**"
    if before.autoencoder or before.threshold != "auto":
        lead = "**It has learned afresh,** with the plain average and its own threshold."
    if state.scanner != before.scanner:
        lead += f" It is now the `{state.scanner}` scanner."
    return replace(views.gallery(load_scanner(replace(turn, state=state)), lead), state=state)


class TrainOptions(Options):
    epochs: Annotated[int, Whole(1, 2000)] = option(EPOCHS_OPTION)


def _training_cost(state: FaceState, options: TrainOptions) -> Cost:
    return Cost(0.1 + SECONDS_AN_EPOCH * options.epochs * (len(examples_of(state)) + 1))


@shared_command("train", estimate=_training_cost)
def train(turn: Turn[FaceState], options: TrainOptions) -> Outcome:
    state = turn.state.changed(
        autoencoder=train_autoencoder(turn, options.epochs), threshold="auto"
    )
    outcome = views.trained(load_scanner(replace(turn, state=state)))
    if turn.state.threshold != "auto":
        outcome = replace(outcome, text=f"{outcome.text}\nThat replaces the threshold you set.")
    return replace(outcome, state=state)


def _part(show: Callable[[Scanner], Outcome]) -> Part:
    return Part(lambda turn: show(load_scanner(turn)))


PARTS = {
    "gallery": _part(views.gallery),
    "portraits": _part(views.examples),
    "errors": _part(views.trade_off),
    "limits": _part(views.limits),
}
COMMANDS = (scan, set_threshold, tune, train, inspect_command(PARTS))
