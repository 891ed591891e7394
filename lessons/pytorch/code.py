"""Writes the PyTorch code that replies and the notebook show. No learner's text goes into it."""

from itertools import pairwise

from engine.data.datasets import Dataset
from engine.torch_loop import Loop
from lessons.mlp_lab.recipe import Recipe
from lessons.pytorch.training import architecture_of

LINES = {
    "zero_grad": "optimizer.zero_grad()",
    "forward": "outputs = model(x)",
    "softmax": "outputs = model(x).softmax(1)",
    "loss": "loss = loss_fn(outputs, y)",
    "flat-loss": "loss = loss_fn(outputs, y.flatten())",
    "backward": "loss.backward()",
    "step": "optimizer.step()",
}
ACTIVATIONS = {
    "relu": "nn.ReLU()",
    "sigmoid": "nn.Sigmoid()",
    "tanh": "nn.Tanh()",
    "leaky-relu": "nn.LeakyReLU()",
    "gelu": 'nn.GELU(approximate="tanh")',
    "linear": "nn.Identity()",
}
OPTIMIZERS = {
    "sgd": "SGD(model.parameters(), lr={})",
    "momentum": "SGD(model.parameters(), lr={}, momentum=0.9)",
    "adagrad": "Adagrad(model.parameters(), lr={})",
    "rmsprop": "RMSprop(model.parameters(), lr={})",
    "adam": "Adam(model.parameters(), lr={})",
}


def block(code: str, language: str = "python") -> str:
    return f"```{language}\n{code}\n```"


def layer_code(rows: int, columns: int, inputs: int, outputs: int) -> str:
    return f"x = torch.randn({rows}, {columns})\nlayer = nn.Linear({inputs}, {outputs})\nlayer(x)"


def model_code(recipe: Recipe, data: Dataset) -> str:
    sizes = architecture_of(recipe, data).sizes
    *hidden, last = (f"nn.Linear({inputs}, {outputs})" for inputs, outputs in pairwise(sizes))
    after = [ACTIVATIONS[recipe.activation]]
    if recipe.dropout:
        after.append(f"nn.Dropout({recipe.dropout:g})")
    modules = [*(module for linear in hidden for module in (linear, *after)), last]
    return "\n".join(["model = nn.Sequential(", *(f"    {each}," for each in modules), ")"])


def tools_code(recipe: Recipe, data: Dataset) -> str:
    """Writes the lines that make the loss function and the optimizer."""
    loss = "CrossEntropyLoss" if data.class_names else "MSELoss"
    optimizer = OPTIMIZERS[recipe.optimizer].format(f"{recipe.lr:g}")
    return f"loss_fn = nn.{loss}()\noptimizer = torch.optim.{optimizer}"


def epoch_code(loop: Loop, indent: str = "  ") -> str:
    """Writes one epoch. The narrow indent keeps most lines whole on a phone."""
    return "\n".join(
        [
            "model.train()",
            "for x, y in batches:",
            *(indent + LINES[line] for line in loop.lines),
            f"{indent}losses.append(loss.item())",
            *(["model.eval()"] if loop.calls_eval else []),
            "check(model)",
        ]
    )
