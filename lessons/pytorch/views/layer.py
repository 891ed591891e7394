"""The reply to /shapes: one layer's product, or PyTorch's error."""

from engine.torch_loop import product_error
from lessons.kit.explained import Figure
from lessons.kit.lab import Outcome, Picture, Turn
from lessons.kit.reply import Button
from lessons.kit.text import counted, figure, term
from lessons.pytorch import code
from lessons.pytorch.charts.layer import Matrices, draw_layer
from lessons.pytorch.state import TorchState

OTHER_SHAPES = Button.asking("Other shapes", "/shapes", "rows", "columns", "inputs", "outputs")


def layer_outcome(turn: Turn[TorchState], state: TorchState) -> Outcome:
    rows, columns = state.x_rows, state.x_columns
    inputs, neurons = state.layer_inputs, state.layer_outputs
    error = product_error((rows, columns), (inputs, neurons))
    matrices = _example(state, has_outputs=error is None)
    parameters, shape = (inputs + 1) * neurons, f"({rows}, {neurons})"
    if error:
        finding = f"x has {counted(columns, 'column')}, but the layer takes {inputs}."
        details = code.block(error, "text")
        how = "PyTorch writes x's shape and then the weights', each as rows x columns."
        figures = [Figure("The two shapes", f"{rows}x{columns} and {inputs}x{neurons}", how)]
    else:
        finding = f"The outputs have the shape {shape}."
        details = f"The layer has {parameters:,} parameters."
        if matrices.is_small:
            details += f" With the picture's example numbers, the first output is {_sum(matrices)}."
        how = f"{inputs} × {neurons} weights, and a bias for each neuron."
        figures = [
            Figure("Output shape", shape, "A row for each example, and a column for each neuron."),
            Figure("Parameters", f"{parameters:,}", how),
        ]
    source = code.block(code.layer_code(rows, columns, inputs, neurons))
    alt = f"x, of shape ({rows}, {columns}), goes into nn.Linear({inputs}, {neurons}). {finding}"
    return Outcome(
        text=f"**{finding}**\n{source}\n{details}",
        state=state,
        results={
            "x_rows": rows,
            "x_columns": columns,
            "layer_inputs": inputs,
            "layer_outputs": neurons,
            "fits": error is None,
            "error": error,
            "parameters": parameters,
            "outputs": matrices.outputs if matrices.is_small else None,
        },
        figures=figures,
        pictures=[Picture(alt, lambda: draw_layer(matrices))],
        buttons=[OTHER_SHAPES],
    )


def unsolved_outcome(state: TorchState) -> Outcome:
    """Shows x and the layer without their outputs, whose shape the first step asks for."""
    matrices, shape = _example(state, has_outputs=False), f"({state.x_rows}, {state.x_columns})"
    text = f"x, of shape {shape}, goes into nn.Linear({state.layer_inputs}, {state.layer_outputs})."
    return Outcome(
        text=text,
        figures=[Figure("Shape of x", shape, "Its rows, and then its columns.")],
        pictures=[Picture(text, lambda: draw_layer(matrices))],
    )


def _example(state: TorchState, has_outputs: bool) -> Matrices:
    """Fills the matrices with small whole numbers, which can be multiplied in one's head."""
    x = state.rng("x").integers(1, 5, (state.x_rows, state.x_columns)).astype(float)
    rng = state.rng("layer")
    weights = rng.choice([-1.0, 1, 2, 3], (state.layer_inputs, state.layer_outputs))
    biases = rng.choice([1.0, 2], (1, state.layer_outputs))
    return Matrices(x, weights, biases, x @ weights + biases if has_outputs else None)


def _sum(matrices: Matrices) -> str:
    x, weights, biases, outputs = matrices
    assert outputs is not None
    products = (f"{term(a)}×{term(b)}" for a, b in zip(x[0], weights[:, 0], strict=True))
    return f"{' + '.join(products)} + {term(biases[0, 0])} = {figure(outputs[0, 0])}"
