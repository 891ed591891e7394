"""The #neuron lab."""

from collections.abc import Callable

from lessons.kit.lab import SEED_SETTING, Lab, Setting
from lessons.kit.reply import Button
from lessons.neuron.commands import COMMANDS
from lessons.neuron.state import NeuronState
from lessons.neuron.views import opening, show


def _of_single_neuron(place: int) -> Callable[[NeuronState], float | None]:
    """Makes a reader of w1, w2 or the bias, which hides it if there are hidden neurons."""
    return lambda s: None if s.hidden else (*s.neurons[0].weights, s.neurons[0].bias)[place]


SETTINGS = (
    Setting("dataset", "Puzzle"),
    Setting("layers", "Hidden neurons", lambda s: s.hidden),
    Setting("activation", "Activation function"),
    Setting("w1", "First weight (w1)", _of_single_neuron(0)),
    Setting("w2", "Second weight (w2)", _of_single_neuron(1)),
    Setting("bias", "Bias", _of_single_neuron(2)),
    Setting("x1", "First input (x1)"),
    Setting("x2", "Second input (x2)"),
    Setting("lr", "Learning rate"),
    SEED_SETTING,
)
TOOLS = (Button.asking("Set one neuron's weights and bias", "/set", "neuron", "weights", "bias"),)

LAB = Lab(
    name="neuron",
    state=NeuronState,
    commands=COMMANDS,
    show=show,
    opening=opening,
    settings=SETTINGS,
    runs_with="train",
    tools=TOOLS,
)
