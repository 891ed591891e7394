"""/compare, /sweep and /why: one thing changes, and everything else is held still."""

import re
from typing import Annotated

from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import check_unlocked
from lessons.kit.commands.typed import BadValue, tidy
from lessons.kit.commands.values import Choice, Text
from lessons.kit.cost import Cost
from lessons.kit.lab import Outcome, Turn, command
from lessons.kit.reply import Button, Refusal
from lessons.kit.text import quoted
from lessons.mlp_lab.cost import (
    check_fits,
    repeat_seconds,
    seconds_within_budget,
    training_megabytes,
)
from lessons.mlp_lab.data import size_of
from lessons.mlp_lab.model import current_model
from lessons.mlp_lab.recipe import ABOUT, EPOCHS, KINDS, for_dataset
from lessons.mlp_lab.remedies import Remedy, likely_remedies, plain_network
from lessons.mlp_lab.repeats import SEEDS, paired_seeds, repeat
from lessons.mlp_lab.state import RUN_NUMBER, MlpState, Run, Stage, run_numbered, usual_epochs
from lessons.mlp_lab.symptoms import heavy_rows
from lessons.mlp_lab.trials import affordable_stage, aimed_seconds, experiment
from lessons.mlp_lab.views.comparisons import (
    REPLAY_SECONDS,
    pair_outcome,
    repeated_pair_outcome,
    why_not_repeatable,
)
from lessons.mlp_lab.views.pictures import train_next
from lessons.mlp_lab.views.repeats import sweep_outcome
from lessons.mlp_lab.views.why import advice_lines, why_outcome
from lessons.mlp_lab.wording import written

MOST_VALUES = 7
USUAL_VALUES = {name: about.sweep for name, about in ABOUT.items() if about.sweep}
SWEPT = Choice(*sorted(USUAL_VALUES, key=lambda name: "dropout" not in name))
# One value of these is itself a list with commas.
LISTS = ("layers", "features")


def run_to_explain(state: MlpState) -> Run:
    if run := state.current_run:
        return run
    raise Refusal(
        "`/why` explains a run, and these settings haven't been trained yet.",
        train_next(state).button,
    )


@command(
    "why",
    "Find out by experiment what holds your last run back",
    estimate=lambda state, options: Cost(aimed_seconds(run_to_explain(state))),
    advises=True,
)
def why(turn: Turn[MlpState], options: Options) -> Outcome:
    run, model = run_to_explain(turn.state), current_model(turn)
    stage = affordable_stage(run)

    def is_allowed(remedy: Remedy) -> bool:
        changed = remedy.applied(stage)
        after = turn.state.changed(**changed.recipe.settings())
        return all(turn.allows(line, after) for line in advice_lines(remedy, changed))

    likely, plain = likely_remedies(run, turn.state.comparable_run), plain_network(run.recipe)
    allowed = list(filter(is_allowed, likely))
    found = experiment(run, allowed, plain if is_allowed(plain) else None, model, turn.report)
    barred = sum(not each.adds_stopping for each in likely if each not in allowed)
    return why_outcome(run, found, model.data, heavy_rows(model), barred)


class CompareOptions(Options):
    first: Annotated[int | None, RUN_NUMBER] = option("A run's number, from /history", None)
    second: Annotated[int | None, RUN_NUMBER] = option("Another run. Usually your last", None)
    seeds: Annotated[int, SEEDS] = option("Repeat both on this many seeds, such as 20", 1)


def chosen_runs(state: MlpState, options: CompareOptions) -> tuple[Run, Run]:
    if len(state.runs) < 2:
        raise Refusal(
            "Comparing takes two runs. Train, change one setting, and train again.",
            Button.typing("/train 60", primary=True),
            Button(label="Repeat on several seeds", line="/inspect seeds"),
        )
    named = [run_numbered(state, each) for each in (options.first, options.second) if each]
    if len(named) == 2:
        if named[0] is named[1]:
            raise Refusal("Name two different runs. `/history` lists them.")
        return named[0], named[1]
    last = state.runs[-1]
    return named[0] if named and named[0] is not last else state.runs[-2], last


def compare_cost(state: MlpState, options: CompareOptions) -> Cost:
    first, second = chosen_runs(state, options)
    stages = [*first.stages, *second.stages]
    if options.seeds == 1:
        return Cost(min(repeat_seconds(stages, 1), REPLAY_SECONDS))
    if reason := why_not_repeatable(first, second):
        raise Refusal(reason)
    return Cost(seconds_within_budget(stages, options.seeds))


@command("compare", "Put two runs side by side, and see what differs", estimate=compare_cost)
def compare(turn: Turn[MlpState], options: CompareOptions) -> Outcome:
    first, second = chosen_runs(turn.state, options)
    if options.seeds > 1:
        stages = {f"Run {run.number}": run.stages[0] for run in (first, second)}
        old, new = repeat(turn, stages, paired_seeds(second.recipe, options.seeds))
        return repeated_pair_outcome(first, second, old, new)
    return pair_outcome(turn, first, second)


def read_values(setting: str, typed: str | None) -> list[object]:
    """Reads a sweep's values. Spaces separate them, or commas if that is unambiguous."""
    usual = USUAL_VALUES[setting]
    words = [word.strip(",") for word in re.split(r"[\s;]+", tidy(typed or usual).strip("[]()"))]
    if len(words) == 1 and setting not in LISTS:
        words = words[0].split(",")
    how = f"Give 2 to {MOST_VALUES} different values with spaces between them, such as `{usual}`."
    try:
        values = [KINDS[setting].parse(word) for word in words if word]
    except BadValue as error:
        raise Refusal(f"{error} {how}") from None
    if not 2 <= len(values) <= MOST_VALUES or len(set(map(written, values))) < len(values):
        raise Refusal(f"I can't sweep over {quoted(typed)}. {how}")
    return sorted(values) if isinstance(values[0], int | float) else values


class SweepOptions(Options):
    setting: Annotated[str, SWEPT] = option("The setting to vary, such as dropout")
    values: Annotated[str | None, Text(200)] = option("What to try, such as 0 0.2 0.5", None)
    seeds: Annotated[int, SEEDS] = option("Repeat each value on this many seeds, such as 20", 1)
    epochs: Annotated[int | None, EPOCHS] = option("Usually as many as in your last run", None)


def values_to_try(state: MlpState, options: SweepOptions) -> dict[str, object]:
    """Returns the sweep's values by label."""
    values = read_values(options.setting, options.values)
    if options.setting == "points":
        # A table has only so many rows.
        values = [size_of(state.with_setting("points", value)).train for value in values]
        if len(set(values)) < 2:
            raise Refusal(f"This table has {values[0]} training rows. Give smaller `values`.")
    return {written(value): value for value in values}


def stages_by_label(state: MlpState, options: SweepOptions) -> dict[str, Stage]:
    epochs = options.epochs or usual_epochs(state)
    return {
        label: Stage(recipe=state.recipe.with_setting(options.setting, value), epochs=epochs)
        for label, value in values_to_try(state, options).items()
    }


def sweep_cost(state: MlpState, options: SweepOptions) -> Cost:
    stages = list(stages_by_label(state, options).values())
    for stage in stages:
        check_fits(stage.recipe)
    megabytes = max(training_megabytes(each.recipe) for each in stages)
    return Cost(seconds_within_budget(stages, options.seeds), megabytes)


@command(
    "sweep",
    "Try several values of one setting, and see which does best",
    estimate=sweep_cost,
)
def sweep(turn: Turn[MlpState], options: SweepOptions) -> Outcome:
    stages, values = stages_by_label(turn.state, options), values_to_try(turn.state, options)
    check_unlocked(turn, *for_dataset(turn.state, {options.setting: 0}))
    for label, value in values.items():
        if not turn.allows("/show", turn.state.with_setting(options.setting, value)):
            raise Refusal(
                f"This lesson doesn't allow {quoted(label)} for `{options.setting}`. "
                "Give other `values`."
            )
    swept = repeat(turn, stages, paired_seeds(turn.state, options.seeds))
    typed = options.model_dump(include={"values", "epochs"}, exclude_none=True)
    return sweep_outcome(options.setting, values, list(stages.values()), swept, typed)
