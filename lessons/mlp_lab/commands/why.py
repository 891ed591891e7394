"""/why: finds out by experiment what holds the last run back."""

from lessons.kit.commands.declaration import Options
from lessons.kit.cost import Cost
from lessons.kit.lab import Outcome, Turn, command
from lessons.kit.reply import Refusal
from lessons.mlp_lab.model import current_model
from lessons.mlp_lab.remedies import Remedy, likely_remedies
from lessons.mlp_lab.state import MlpState, Run
from lessons.mlp_lab.symptoms import heavy_rows
from lessons.mlp_lab.trials import affordable_stage, aimed_seconds, experiment
from lessons.mlp_lab.views.pictures import train_next
from lessons.mlp_lab.views.why import advice_lines, why_outcome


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

    likely = likely_remedies(run)
    allowed = list(filter(is_allowed, likely))
    found = experiment(run, allowed, model, turn.report)
    return why_outcome(run, found, model.data, heavy_rows(model), len(likely) - len(allowed))
