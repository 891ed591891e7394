"""The commands that make a run, score it, list it, film it and export it."""

import math
from dataclasses import replace
from typing import Annotated

from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import EPOCHS_OPTION, shared_command
from lessons.kit.commands.values import YesNo
from lessons.kit.cost import Cost
from lessons.kit.lab import Outcome, Turn, command
from lessons.kit.reply import MOST_FILE_BYTES, Attachment, Refusal
from lessons.kit.script.perform import BUDGET_SECONDS
from lessons.kit.text import listed
from lessons.mlp_lab.cost import (
    DRAWING_SECONDS,
    SCREENING_SECONDS,
    check_fits,
    pass_seconds,
    repeat_seconds,
    scoring_seconds,
    stacked_seconds,
    training_seconds,
)
from lessons.mlp_lab.data import load_data, size_of
from lessons.mlp_lab.export import SCRIPTS, data_archive, weights_archive, write_scripts
from lessons.mlp_lab.export.predicting import predicting_files
from lessons.mlp_lab.last_looks import as_memory, looks_here, remembered
from lessons.mlp_lab.model import baseline_score, score_name
from lessons.mlp_lab.predictor import Predictor
from lessons.mlp_lab.recipe import EPOCHS, FIXED_FOR_A_RUN
from lessons.mlp_lab.runs import train_run
from lessons.mlp_lab.state import (
    MOST_STAGES,
    RUN_NUMBER,
    MlpState,
    Run,
    Stage,
    run_numbered,
    usual_epochs,
)
from lessons.mlp_lab.trials import linear_stage
from lessons.mlp_lab.verdict import standing_of
from lessons.mlp_lab.views.history import (
    FRAMES,
    back_to_last_run,
    export_notes,
    film_outcome,
    history_outcome,
    one_run_outcome,
)
from lessons.mlp_lab.views.pictures import train_next
from lessons.mlp_lab.views.runs import results_of_run, run_outcome
from lessons.mlp_lab.views.scores import baseline_outcome, last_look_outcome
from lessons.mlp_lab.wording import name_of

SECONDS_TO_PACK_A_NUMBER = 5e-7


class TrainOptions(Options):
    epochs: Annotated[int, EPOCHS] = option(EPOCHS_OPTION)
    resume: Annotated[bool, YesNo()] = option(
        "Go on from the last weights instead of the first", False
    )
    batch_loss: Annotated[bool, YesNo()] = option(
        "Also draw the training loss with dropout on", False
    )


def run_to_resume(state: MlpState) -> Run:
    run = state.last_run
    if run is None:
        raise Refusal("There is no run to go on from yet. Leave `resume` out.")
    changed = [name_of(name) for name in state.differences(run.recipe) if name in FIXED_FOR_A_RUN]
    if changed:
        raise Refusal(
            f"You changed {listed(changed)}, so the last weights don't fit. Leave `resume` out."
        )
    if len(run.stages) >= MOST_STAGES:
        raise Refusal(
            f"A run can be resumed {MOST_STAGES - 1} times. Train afresh with more epochs."
        )
    return run


def train_cost(state: MlpState, options: TrainOptions) -> Cost:
    if options.resume:
        run_to_resume(state)
    check_fits(state)
    return Cost(training_seconds(state, options.epochs) + scoring_seconds(state))


@shared_command("train", estimate=train_cost)
def train(turn: Turn[MlpState], options: TrainOptions) -> Outcome:
    state = turn.state
    after = run_to_resume(state) if options.resume else None
    data = load_data(state, turn.arrays)
    run = train_run(state, options.epochs, data, turn.arrays, after, turn.report)
    trained = replace(turn, state=state.with_run(run, turn.uses.get("train", 0)))
    outcome = run_outcome(trained, trained.state.runs[-1], batch_loss=options.batch_loss)
    return replace(outcome, memory=as_memory(remembered(turn)))


@command(
    "baseline",
    "See the scores that a network has to beat: a blind guess's, and a linear model's",
    estimate=lambda state, options: Cost(0.1 + stacked_seconds([linear_stage(state)])),
)
def baseline(turn: Turn[MlpState], options: Options) -> Outcome:
    return baseline_outcome(turn)


@command(
    "test",
    "Take a last look: score your latest run on examples that nothing was tuned on",
    estimate=lambda state, options: Cost(0.1 + (SCREENING_SECONDS if state.table else 0)),
)
def last_look(turn: Turn[MlpState], options: Options) -> Outcome:
    run = turn.state.last_run
    if run is None or not turn.state.has_data_of(run.recipe):
        text = "Train a network on this data first. Then `/test` can score it."
        raise Refusal(text, train_next(turn.state).button, *back_to_last_run(turn.state))
    predictor = Predictor.of(run, turn.arrays)
    model, data, name = predictor.model, predictor.data, score_name(predictor.data)
    scores = run.scores | {
        "test_loss": model.loss(data.test),
        f"test_{name}": model.score(data.test),
        f"test_baseline_{name}": baseline_score(data, data.test),
    }
    if run.diverged_at is not None or not all(map(math.isfinite, scores.values())):
        raise Refusal(f"Run {run.number} diverged, so there is no finished network to test.")
    standing, (looks, others) = standing_of(turn), looks_here(turn)
    looks = looks.after(run, is_settled=standing.is_settled)
    outcome = last_look_outcome(turn.state, predictor, scores, standing, looks)
    return replace(outcome, memory=as_memory([*others, looks]))


class HistoryOptions(Options):
    run: Annotated[int | None, RUN_NUMBER] = option("See one run's settings and share code", None)


@command("history", "List your last runs, with a code to share one")
def history(turn: Turn[MlpState], options: HistoryOptions) -> Outcome:
    if options.run:
        return one_run_outcome(turn, run_numbered(turn.state, options.run))
    return history_outcome(turn)


class AnimateOptions(Options):
    epochs: Annotated[int | None, EPOCHS] = option("Film a new run of this many epochs", None)


def stages_to_film(state: MlpState, options: AnimateOptions) -> tuple[Stage, ...]:
    if state.current_run and not options.epochs:
        return state.current_run.stages
    return (Stage(recipe=state.recipe, epochs=options.epochs or usual_epochs(state)),)


def animate_cost(state: MlpState, options: AnimateOptions) -> Cost:
    """Estimates two trainings: one to learn where the run ends, and one to take the frames."""
    check_fits(state)
    training = repeat_seconds(stages_to_film(state, options), 1)
    return Cost(2 * training + FRAMES * (DRAWING_SECONDS + pass_seconds(state)))


@shared_command("animate", estimate=animate_cost)
def animate(turn: Turn[MlpState], options: AnimateOptions) -> Outcome:
    run = None if options.epochs else turn.state.current_run
    return film_outcome(turn, stages_to_film(turn.state, options), run)


class ExportOptions(Options):
    run: Annotated[int | None, RUN_NUMBER] = option("A run from /history. Usually your last", None)


def run_to_export(state: MlpState, options: ExportOptions) -> Run:
    run = run_numbered(state, options.run) if options.run else state.last_run
    if run is None:
        text = "There is no run to export yet. Train a network first."
        raise Refusal(text, train_next(state).button)
    if run.diverged_at == 0 or "val_loss" not in run.scores:
        raise Refusal(
            f"Run {run.number} overflowed before its first step, so it has nothing to export."
        )
    return run


def export_cost(state: MlpState, options: ExportOptions) -> Cost:
    run = run_to_export(state, options)
    size = size_of(run.recipe)
    packing = 0.3 + (size.train + 2 * size.validation) * size.inputs * SECONDS_TO_PACK_A_NUMBER
    if run.weights:
        return Cost(packing)
    # Only the latest run keeps its weights. A run that fitted in one command fits again.
    again = repeat_seconds(run.stages, 1)
    return Cost(max(again, min(again + packing, BUDGET_SECONDS)))


@command(
    "export",
    "Get your network as Python code, with its data",
    estimate=export_cost,
)
def export(turn: Turn[MlpState], options: ExportOptions) -> Outcome:
    run = run_to_export(turn.state, options)
    predictor = Predictor.of(run, turn.arrays)
    model, data = predictor.model, predictor.data
    archives = [Attachment(name="data.npz", data=data_archive(data), alt="The run's examples.")]
    if len(archives[0].data) > MOST_FILE_BYTES:
        raise Refusal(
            "This table makes a file of more than 10 MB, which Discord won't take. "
            "Use fewer rows, as in `/tune points:2000`, and train again."
        )
    # Weights hardly compress, so there is no need to try.
    weight_bytes = model.network.flat.nbytes + model.network.statistics.nbytes
    weights_fit = weight_bytes < 0.99 * MOST_FILE_BYTES
    if weights_fit:
        archives.append(
            Attachment(name="weights.npz", data=weights_archive(model), alt="The trained weights.")
        )
    scripts = [
        Attachment(name=name, data=text.encode(), alt=SCRIPTS[name])
        for name, text in write_scripts(run, data, saves_weights=not weights_fit).items()
    ]
    return Outcome(
        text="\n".join(export_notes(run, turn.state, weights_fit)),
        results=results_of_run(run),
        files=[*scripts, *archives, *predicting_files(predictor)],
    )
