"""The commands that only #pytorch has, and its own /train and /export."""

from typing import Annotated, Any

from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import EPOCHS_OPTION, shared_command
from lessons.kit.commands.typed import BadValue
from lessons.kit.commands.values import Choice, YesNo
from lessons.kit.cost import MEGABYTE, Cost
from lessons.kit.lab import Outcome, Turn, command
from lessons.kit.reply import MOST_FILE_BYTES, Attachment, Refusal
from lessons.kit.text import counted
from lessons.mlp_lab.commands import runs
from lessons.mlp_lab.cost import check_fits, scoring_seconds, training_seconds
from lessons.mlp_lab.data import load_data, size_of
from lessons.mlp_lab.recipe import EPOCHS
from lessons.pytorch import training
from lessons.pytorch.commands.borrowed import BORROWED
from lessons.pytorch.faults import faults_of
from lessons.pytorch.notebook import write_notebook
from lessons.pytorch.puzzle import SUSPECTS
from lessons.pytorch.state import (
    ANSWER_OPTIONS,
    CASE,
    LINE,
    NOT_SURE,
    PLACES,
    SIZE,
    USUAL_LOOP,
    Lines,
    TorchState,
)
from lessons.pytorch.views.layer import layer_outcome
from lessons.pytorch.views.loop import loop_outcome
from lessons.pytorch.views.puzzle import NAME_THEM, puzzle_outcome
from lessons.pytorch.views.run import Trial, run_outcome

SECONDS_TO_PACK_A_NUMBER, BYTES_TO_PACK_A_NUMBER = 0.3e-6, 40
Size = Annotated[int | None, SIZE]
Line = Annotated[str | None, LINE]
Bug = Annotated[str | None, Choice(*SUSPECTS, NOT_SURE)]


class ShapesOptions(Options):
    rows: Size = option("How many examples x has", None, label="Rows of x")
    columns: Size = option("How many numbers each example has", None, label="Columns of x")
    inputs: Size = option("The first number in nn.Linear", None, label="The layer's inputs")
    outputs: Size = option("The second number in nn.Linear", None, label="The layer's outputs")


@command("shapes", "Send a tensor through one PyTorch layer, and see whether the shapes fit")
def shapes(turn: Turn[TorchState], options: ShapesOptions) -> Outcome:
    state = turn.state
    state = state.changed(
        view="layer",
        x_rows=options.rows or state.x_rows,
        x_columns=options.columns or state.x_columns,
        layer_inputs=options.inputs or state.layer_inputs,
        layer_outputs=options.outputs or state.layer_outputs,
    )
    return layer_outcome(turn, state)


def _place(name: str) -> Any:
    return option(f"The loop's {name} line", None, label=f"{name.capitalize()} line")


class LoopOptions(Options):
    first: Line = _place("first")
    second: Line = _place("second")
    third: Line = _place("third")
    fourth: Line = _place("fourth")
    fifth: Line = _place("fifth")
    eval: Annotated[bool | None, YesNo()] = option(
        "Whether model.eval() comes before each check", None, label="Call model.eval()"
    )


@command("loop", "Put the lines of a PyTorch training loop in order", is_tweak=True)
def loop(turn: Turn[TorchState], options: LoopOptions) -> Outcome:
    """Replaces all the lines with those that are given, if any are."""
    given = [line for place in PLACES if (line := getattr(options, place))]
    try:
        lines = Lines().parse(given or turn.state.lines)
    except BadValue as problem:
        raise Refusal(str(problem)) from None
    calls_eval = turn.state.calls_eval if options.eval is None else options.eval
    return loop_outcome(turn.state.changed(lines=lines, calls_eval=calls_eval))


class TrainOptions(Options):
    epochs: Annotated[int, EPOCHS] = option(EPOCHS_OPTION)


def train_cost(state: TorchState, options: TrainOptions) -> Cost:
    """Allows for the usual loop's run as well."""
    check_fits(state)
    return Cost(2 * training_seconds(state, options.epochs) + scoring_seconds(state))


@shared_command("train", estimate=train_cost)
def train(turn: Turn[TorchState], options: TrainOptions) -> Outcome:
    state = turn.state.changed(epochs=options.epochs, view="network")
    data = load_data(state, turn.arrays)
    faults = faults_of(state.loop, bool(data.class_names), state.has_dropout)
    share = 0.5 if faults else 1
    own, network = training.train(
        state, data, state.loop, state.epochs, lambda done: turn.report(share * done)
    )
    usual = None
    if faults and not own.error:
        usual, _ = training.train(
            state, data, USUAL_LOOP, state.epochs, lambda done: turn.report(0.5 + done / 2)
        )
    return run_outcome(
        state.changed(overflowed=own.diverged), data, Trial(own, network, faults, usual)
    )


class DiagnoseOptions(Options):
    curve_a: Bug = option("The loop that drew curve A", None, label="Curve A")
    curve_b: Bug = option("The loop that drew curve B", None, label="Curve B")
    curve_c: Bug = option("The loop that drew curve C", None, label="Curve C")
    curve_d: Bug = option("The loop that drew curve D", None, label="Curve D")
    case: Annotated[int | None, CASE] = option("Another order of the curves, from 1 to 24", None)


@command("diagnose", "Find the bugs in four training loops from their curves")
def diagnose(turn: Turn[TorchState], options: DiagnoseOptions) -> Outcome:
    answers = [getattr(options, name) for name in ANSWER_OPTIONS]
    if any(answers) and not all(answers):
        raise Refusal("Name a loop for each of the four curves.", NAME_THEM)
    state = turn.state.changed(view="puzzle", case=options.case or turn.state.case)
    return puzzle_outcome(turn, state, answers if all(answers) else ())


def export_cost(state: TorchState, options: Options) -> Cost:
    size = size_of(state)
    numbers = (size.train + 2 * size.validation) * (size.inputs + size.outputs)
    return Cost(
        0.1 + numbers * SECONDS_TO_PACK_A_NUMBER, numbers * BYTES_TO_PACK_A_NUMBER / MEGABYTE
    )


@command("export", runs.export.summary, estimate=export_cost)
def export(turn: Turn[TorchState], options: Options) -> Outcome:
    state, data = turn.state, load_data(turn.state, turn.arrays)
    has_fault = bool(faults_of(state.loop, bool(data.class_names), state.has_dropout))
    notebook = write_notebook(state, data, USUAL_LOOP.lines if has_fault else state.lines)
    if len(notebook) > MOST_FILE_BYTES:
        raise Refusal(
            "With this data inside, the notebook is too large to send. `/columns` can leave some "
            "columns out, or you can `/upload` fewer rows."
        )
    lines = [
        f"**Your notebook trains your network for {counted(state.epochs, 'epoch')}.** Your "
        "examples are inside it. Open colab.research.google.com, upload it, and choose Run all.",
        *(["Your loop has a fault, so the notebook has the usual one."] if has_fault else []),
    ]
    if state.overflowed:
        lines.append(
            "⚠️ Your last run here overflowed. With the same settings the notebook may too, so "
            "lower `/lr` and `/train` again first."
        )
    alt = "A Jupyter notebook that trains your network in PyTorch."
    return Outcome(
        text="\n".join(lines),
        results={"has_own_loop": not has_fault, "epochs": state.epochs},
        files=[Attachment(name="my_network.ipynb", data=notebook, alt=alt)],
    )


COMMANDS = (shapes, loop, train, diagnose, export, *BORROWED)
