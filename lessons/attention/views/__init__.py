"""What a learner sees of their state."""

from dataclasses import replace

from lessons.attention.state import AttentionState
from lessons.attention.views import hand, real, tiny
from lessons.kit.lab import Outcome, Turn
from lessons.language_lab.download import DISTILGPT2

SMALL = {"hand": hand.hand_view, "task": tiny.task_view, "run": tiny.run_view}
REAL = {"head": real.head_view, "map": real.map_view, "damage": real.damage_view}


def show(turn: Turn[AttentionState]) -> Outcome:
    """Shows the last thing that the learner did, or the three tokens if the model isn't there."""
    state = turn.state
    is_real = state.view in REAL and DISTILGPT2.is_ready(turn.host)
    outcome = (REAL[state.view] if is_real else SMALL.get(state.view, hand.hand_view))(turn)
    settings = state.model_dump(include={"seed", "dataset", "positions", "mask", "off"})
    return replace(outcome, results={**settings, **outcome.results})


def changed_to(turn: Turn[AttentionState], state: AttentionState) -> Outcome:
    return replace(show(replace(turn, state=state)), state=state)
