"""The learner's network as nn.Sequential, with its picture."""

from lessons.kit.explained import Figure
from lessons.kit.lab import Outcome, Picture, Turn
from lessons.kit.reply import Button
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import Model
from lessons.pytorch import code
from lessons.pytorch.charts.network import draw_sequential
from lessons.pytorch.state import TorchState
from lessons.pytorch.training import untrained

YOUR_LOOP = Button(label="Your loop", line="/loop")


def network_outcome(turn: Turn[TorchState], state: TorchState) -> Outcome:
    data = load_data(state, turn.arrays)
    network = untrained(state, data)
    sizes, parameters = network.architecture.sizes, network.architecture.parameter_count
    batch = min(state.batch, len(data.train.x))
    ending = "a logit for each class" if data.class_names else "one amount"
    finding = f"Your network has {parameters:,} parameters, and gives {ending}."
    source = code.block(f"{code.model_code(state, data)}\n{code.tools_code(state, data)}")
    how = "Each nn.Linear has inputs × outputs weights, and a bias for each output."
    alt = f"A network with layers of {', '.join(map(str, sizes))}. {finding}"
    return Outcome(
        text=f"**{finding}** A batch goes in with the shape ({batch}, {sizes[0]}).\n{source}",
        state=state,
        results={
            "parameters": parameters,
            "sizes": sizes,
            "linear_layers": len(sizes) - 1,
            "inputs": sizes[0],
            "outputs": sizes[-1],
        },
        figures=[
            Figure("Parameters", f"{parameters:,}", how),
            Figure("Batch shape", f"({batch}, {sizes[0]})", "Examples, and inputs for each."),
        ],
        pictures=[Picture(alt, lambda: draw_sequential(Model(state, data, network), batch))],
        buttons=[YOUR_LOOP],
    )
