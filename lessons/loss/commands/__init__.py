"""The commands of the #loss lab: score answers by hand, then those of a trained network."""

from typing import Annotated

from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import (
    EPOCHS_OPTION,
    SET_VALUES,
    Part,
    SetByName,
    SetValues,
    inspect_command,
    shared_command,
)
from lessons.kit.commands.values import Choice, Whole
from lessons.kit.cost import Cost
from lessons.kit.lab import Outcome, Turn, command
from lessons.kit.reply import Button, Refusal
from lessons.kit.text import listed
from lessons.loss.digits import training_seconds
from lessons.loss.state import (
    ANSWER,
    CHANCE,
    CLASSES,
    EXAMPLES,
    GUESS,
    LOGITS,
    MOST_EPOCHS,
    SCORE,
    TEMPERATURE,
    YES_NO,
    LossState,
    View,
)
from lessons.loss.views import by_hand, digits, shown

LOGITS_KEPT = 10


class GuessOptions(Options):
    value: Annotated[float, GUESS] = option("One guess for all the examples", label="Your guess")
    examples: Annotated[tuple[float, ...] | None, EXAMPLES] = option(
        "Your own numbers to guess, with spaces between", None
    )


@command("guess", "Guess a number, and see its squared error")
def guess(turn: Turn[LossState], options: GuessOptions) -> Outcome:
    examples = options.examples or turn.state.examples
    return shown(turn.state.changed(view="guess", guess=options.value, examples=examples))


class ChanceOptions(Options):
    value: Annotated[float, CHANCE] = option("Such as 0.8 or 80%", label="Chance of rain")
    right: Annotated[str | None, ANSWER] = option(
        "The right answer: yes if it rained, or no", None, label="Did it rain?"
    )


@command("chance", "Forecast the chance of rain, and see what it costs")
def chance(turn: Turn[LossState], options: ChanceOptions) -> Outcome:
    answer = options.right or turn.state.answer
    return shown(turn.state.changed(view="chance", chance=options.value, answer=answer))


class LogitsOptions(Options):
    scores: Annotated[tuple[float, ...], LOGITS] = option(
        "One number for yes or no, or one for each class, with spaces between", label="Logits"
    )
    right: Annotated[str | None, Choice(*YES_NO, *CLASSES)] = option(
        "The right answer: yes or no, or a class such as B", None, label="Right answer"
    )


@command("logits", "Turn scores into chances, with a sigmoid or softmax")
def logits(turn: Turn[LossState], options: LogitsOptions) -> Outcome:
    state, count, note = turn.state, len(options.scores), ""
    names = YES_NO if count == 1 else CLASSES[:count]
    changes: dict[str, object] = {"view": "logits", "logits": options.scores}
    if state.right not in CLASSES[:count]:
        changes["right"] = "a"
        if count > 1 and not options.right:
            note = f"There is no class {state.right.upper()} now, so A is the right one."
    if options.right:
        # Yes and no stand for A and B, since Settings sends the old answer with new logits.
        place = (YES_NO if options.right in YES_NO else CLASSES).index(options.right)
        if place >= len(names):
            choices = listed([f"`right:{each}`" for each in names], "or")
            raise Refusal(f"These logits have no class {options.right.upper()}. Use {choices}.")
        changes["logit_answer" if count == 1 else "right"] = names[place]
    if options.scores != state.logits:
        changes["earlier_logits"] = (state.logits, *state.earlier_logits)[:LOGITS_KEPT]
    return by_hand.logits(state.changed(**changes), note)


class SetOptions(SetByName):
    w1: Annotated[float | None, SCORE] = option("The weight on its first input", None)
    bias: Annotated[float | None, SCORE] = option("The number that it adds to its sum", None)
    values: SetValues = option(SET_VALUES, None)


@shared_command("set")
def set_neuron(turn: Turn[LossState], options: SetOptions) -> Outcome:
    state = turn.state.changed(view="rain", **options.model_dump(exclude_none=True))
    return by_hand.rain_neuron(state, turn.state)


class TrainOptions(Options):
    epochs: Annotated[int, Whole(1, MOST_EPOCHS)] = option(EPOCHS_OPTION)


@shared_command("train", estimate=lambda state, options: Cost(training_seconds(options.epochs)))
def train(turn: Turn[LossState], options: TrainOptions) -> Outcome:
    state = turn.state.changed(view="training", epochs=options.epochs, temperature=1)
    note = "" if turn.state.temperature == 1 else "The temperature is back at 1."
    return digits.training(state, note)


def _retraining_cost(state: LossState, options: Options) -> Cost:
    """Estimates training the network again from its seed. Refuses if it was never trained."""
    if not state.epochs:
        raise Refusal(
            "This is about the network that reads digits. Train it first.",
            Button.typing("/train 100", primary=True),
        )
    return Cost(training_seconds(state.epochs))


class TuneOptions(Options):
    temperature: Annotated[float | None, TEMPERATURE] = option(
        "The number that logits are divided by. Above 1 makes a network less sure", None
    )


@shared_command("tune", estimate=_retraining_cost)
def tune(turn: Turn[LossState], options: TuneOptions) -> Outcome:
    return shown(turn.state.changed(view="calibration", **options.model_dump(exclude_none=True)))


def _part(view: View) -> Part:
    return Part(lambda turn: shown(turn.state.changed(view=view)), _retraining_cost)


inspect = inspect_command({"mistakes": _part("mistakes"), "calibration": _part("calibration")})

COMMANDS = (guess, chance, logits, set_neuron, train, inspect, tune)
