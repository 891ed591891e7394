"""Finds what to change after a training that failed, by trying each likely change first."""

from collections.abc import Iterator, Sequence

from lessons.kit.lab import Suggestion
from lessons.neuron.learning import ENOUGH_EPOCHS, learn, learning_seconds
from lessons.neuron.state import HIDDEN_NAMES, NeuronState

MOST = len(HIDDEN_NAMES)
GOOD_RATE = 0.1
NO_SINGLE_CHANGE = Suggestion("See which cases it gets wrong.", "/inspect cases")


def remedy(tries: Sequence[NeuronState], epochs: int) -> Suggestion | None:
    """Suggests the first change with which more of these tries solve their puzzle.

    Gives None where all did, or where the puzzle plainly needs hidden neurons.
    """
    state, solved = tries[0], sum(bool(each.marks.all()) for each in tries)
    if solved == len(tries) or not state.puzzle:
        return None
    if not state.puzzle.one_line_will_do and state.hidden < 2:
        return None
    if not state.puzzle.one_line_will_do and state.activation == "linear":
        return Suggestion("Linear neurons add up to one line.", "/activation tanh")
    for suggestion, changed in _changes(state, epochs, len(tries)):
        trials = learn(changed, ENOUGH_EPOCHS, len(tries))
        if sum(bool(each.state.marks.all()) for each in trials) > solved:
            return suggestion
    return NO_SINGLE_CHANGE


def trial_seconds(tries: int) -> float:
    """Estimates what it costs to try all four changes."""
    return 4 * learning_seconds(ENOUGH_EPOCHS, tries)


def _changes(
    state: NeuronState, epochs: int, tries: int
) -> Iterator[tuple[Suggestion, NeuronState]]:
    """Yields each change worth trying, with the state that it leads to."""
    if epochs < ENOUGH_EPOCHS:
        line = f"/train {ENOUGH_EPOCHS}" + (f" tries:{tries}" if tries > 1 else "")
        yield Suggestion("Give it longer.", line), state
    if not 0.05 <= state.lr <= 0.5:
        text = f"Try a middling learning rate, and train for {ENOUGH_EPOCHS} epochs."
        yield Suggestion(text, f"/lr {GOOD_RATE}"), state.changed(lr=GOOD_RATE)
    if 0 < state.hidden < MOST:
        text = f"An unlucky start gets stuck. Add neurons, and train for {ENOUGH_EPOCHS} epochs."
        yield Suggestion(text, f"/layers {MOST}"), state.with_hidden(MOST)
    seed = (state.seed + 1) % 2**31
    text = f"Try another random start, and train for {ENOUGH_EPOCHS} epochs."
    yield Suggestion(text, f"/seed {seed}"), state.changed(seed=seed)
