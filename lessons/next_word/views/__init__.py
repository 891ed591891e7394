"""What a learner sees of their state."""

from dataclasses import replace

from lessons.kit.lab import Outcome, Turn
from lessons.language_lab.download import DISTILGPT2
from lessons.next_word.state import NextWordState
from lessons.next_word.views import letters, real

OF_A_MODEL = {"model": letters.model_view, "invented": letters.invented_view}
OF_A_PROMPT = {"tokens": real.tokens_view, "prompt": real.prompt_view, "written": real.written_view}


def show(turn: Turn[NextWordState]) -> Outcome:
    """Shows the last thing that the learner did, or their list if its model isn't there."""
    state = turn.state
    if state.view in OF_A_MODEL and state.models:
        outcome = OF_A_MODEL[state.view](turn)
    elif state.view in OF_A_PROMPT and state.prompt and DISTILGPT2.is_ready(turn.host):
        outcome = OF_A_PROMPT[state.view](turn)
    else:
        outcome = letters.list_view(turn)
    settings = state.model_dump(include={"seed", "dataset", "temperature", "top_k", "top_p"})
    return replace(outcome, results={**settings, **outcome.results})


def changed_to(turn: Turn[NextWordState], state: NextWordState) -> Outcome:
    return replace(show(replace(turn, state=state)), state=state)
