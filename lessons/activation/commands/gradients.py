"""/gradients: how large the gradient is in each layer, measured."""

from lessons.activation.charts.flow import flow_chart
from lessons.activation.measuring import judge, measure_flow
from lessons.activation.state import ActivationState, Flow
from lessons.activation.wording import cure, size
from lessons.kit.declaration import Options
from lessons.kit.lab import Outcome, Picture, Suggestion, Turn, command
from lessons.kit.reply import Button, Refusal
from lessons.mlp_lab.cost import training_seconds
from lessons.mlp_lab.model import baseline_loss, current_model
from lessons.mlp_lab.state import MlpState
from lessons.mlp_lab.views.pictures import train_next

MEANINGS = {
    "healthy": "Every layer gets a gradient of a workable size.",
    "vanishing": "That is a **vanishing gradient**: too faint to learn from.",
    "exploding": "That is an **exploding gradient**: plain steps along it would overshoot wildly.",
    "blocked": "Exactly 0 means that it is **blocked**, as by a layer whose neurons are all dead.",
    "settled": "They are small because it has learned its examples: little is left to correct.",
}
# A training loss under this share of a blind guess's means that the examples are learned.
LEARNED_SHARE = 0.1


def one_pass(state: MlpState, options: Options) -> float:
    if not state.layers:
        raise Refusal(
            "This network has no hidden layers to look into.", Button.typing("/layers 16,16")
        )
    return 0.1 + training_seconds(state, 1)


@command("gradients", "Measure how strong the gradient is in each layer", estimate=one_pass)
def gradients(turn: Turn[ActivationState], options: Options) -> Outcome:
    state: ActivationState = turn.state
    model, run = current_model(turn), state.current_run
    flow = measure_flow(model)
    verdict: str = judge(flow)
    trained = run is not None and run.kept_epoch > 0
    if run and trained:
        flow = flow.model_copy(update={"label": f"{flow.label}, run {run.number}"})
        learned = run.scores["train_loss"] < LEARNED_SHARE * baseline_loss(model.data)
        verdict = "settled" if learned and verdict == "vanishing" else verdict
    if verdict == "vanishing" and 0 in flow.gradients:
        verdict = "blocked"
    before = state.last_flow if state.last_flow != flow else None
    when = "after your last run" if trained else "before training"
    finding = _finding(flow)
    return Outcome(
        text=f"**Gradient size, {when}.** {finding} {MEANINGS[verdict]}",
        state=state.changed(last_flow=flow),
        results=state.settings() | _results(flow) | {"verdict": verdict, "trained": trained},
        pictures=[
            Picture(
                f"Gradient size by layer for {flow.label}: {verdict}. {finding}".replace("**", ""),
                lambda: flow_chart(flow, before),
            )
        ],
        try_next=_next(state, flow, verdict, trained),
    )


def _finding(flow: Flow) -> str:
    first, last, depth = flow.gradients[0], flow.gradients[-1], len(flow.gradients)
    if depth == 1:
        return f"It is **{size(first)}** in the one hidden layer."
    text = f"It is **{size(last)}** in layer {depth} and **{size(first)}** in layer 1"
    if first and last > 10 * first:
        return f"{text}: {size(last / first)} times weaker."
    if last and first > 10 * last:
        return f"{text}: {size(first / last)} times stronger."
    return f"{text}."


def _results(flow: Flow) -> dict[str, object]:
    signals, sizes = flow.signals, flow.gradients
    steps = len(sizes) - 1

    def factor(start: float, end: float) -> float | None:
        """What each layer multiplies by, on average."""
        return (end / start) ** (1 / steps) if start and steps else None

    return {
        "depth": len(sizes),
        "signals": signals,
        "gradients": sizes,
        "smallest_gradient": min(sizes),
        "largest_gradient": max(sizes),
        "signal_factor": factor(signals[0], signals[-1]),
        "gradient_factor": factor(sizes[-1], sizes[0]),
    }


def _next(state: MlpState, flow: Flow, verdict: str, trained: bool) -> Suggestion:
    if verdict in ("healthy", "settled"):
        also = Suggestion("Look for dead neurons too.", "/inspect dead")
        return also if trained else train_next(state)
    if verdict == "blocked":
        return Suggestion("Look for dead neurons.", "/inspect dead")
    if trained and state.lr > 0.03:
        return Suggestion("Large steps can ruin the weights. Take smaller ones.", "/lr 0.01")
    return cure(state, flow)
