"""The code that the lesson shows is run by PyTorch, and must do what the bot said."""

import re
import warnings
from itertools import permutations, product

import numpy as np
import pytest

from lessons.catalog import built_in
from lessons.mlp_lab.data import load_data
from lessons.pytorch.training import train, untrained
from tests.support.bench import Bench

torch = pytest.importorskip("torch")
nn = torch.nn

EPOCHS = 2
JOBS = [("zero_grad",), ("forward", "softmax"), ("loss", "flat-loss"), ("backward",), ("step",)]
EVERY_LOOP = [
    lines for count in range(6) for jobs in permutations(JOBS, count) for lines in product(*jobs)
]


def blocks(text, language="python"):
    return re.findall(rf"```{language}\n(.*?)\n```", text, re.DOTALL)


def bench_with(**settings):
    return Bench(lesson="pytorch", **{"points": 12, "batch": 5, "layers": [4, 3]} | settings)


def traceback_line(error):
    """Leaves out the hint on debugging that follows one of PyTorch's errors."""
    return f"{type(error).__name__}: {error}".partition(" Hint: ")[0]


class RealRun:
    """Runs the shown code in PyTorch, on the first weights, batches and masks that the bot has."""

    def __init__(self, bench, monkeypatch):
        self.state, self.data = bench.state, load_data(bench.state, bench.arrays)
        self.setup = compile(blocks(bench.do(f"/lr {bench.state.lr}").text)[0], "shown", "exec")
        self.first = untrained(self.state, self.data).layers
        monkeypatch.setattr(nn.functional, "dropout", self.dropout)

    def dropout(self, x, p, training, inplace):
        if not training:
            return x
        draws = self.masks[torch.is_grad_enabled()].random(tuple(x.shape), dtype=np.float32)
        return x * torch.tensor(draws >= np.float32(p)) / (1 - p)

    def tensors(self, split):
        x, y = (torch.tensor(each, dtype=torch.float32) for each in split)
        if self.data.task == "regression":
            return x, y
        return x, y.argmax(1) if y.shape[1] > 1 else y[:, 0].long()

    def run(self, epoch_code):
        """Returns the training losses, the validation losses and the error."""
        state, names, train_loss, val_loss = self.state, {"torch": torch, "nn": nn}, [], []
        self.masks = {True: state.rng("training masks"), False: state.rng("checking masks")}
        exec(self.setup, names)
        linears = [each for each in names["model"] if isinstance(each, nn.Linear)]
        for linear, layer in zip(linears, self.first, strict=True):
            # Through .data, so that PyTorch doesn't count this as a change.
            linear.weight.data.copy_(torch.tensor(layer.weights[0].T))
            linear.bias.data.copy_(torch.tensor(layer.biases[0, 0]))
        (x, y), (x_val, y_val) = self.tensors(self.data.train), self.tensors(self.data.validation)

        @torch.no_grad()
        def check(model):
            val_loss.append(names["loss_fn"](model(x_val), y_val).item())

        order = state.rng("batches")
        for _ in range(EPOCHS):
            parts = torch.tensor(order.permutation(len(x))).split(state.batch)
            names |= {"batches": [(x[at], y[at]) for at in parts], "losses": [], "check": check}
            try:
                exec(epoch_code, names)
            except (NameError, RuntimeError) as error:
                return train_loss, val_loss, traceback_line(error)
            train_loss.append(np.mean(names["losses"]))
        return train_loss, val_loss, None


def assert_agrees(bench, real, lines, calls_eval=True):
    shown = bench.do(f"/loop {' '.join(lines) or 'none'} eval:{calls_eval}").text
    train_loss, val_loss, error = real.run(blocks(shown)[0])
    ours, _ = train(bench.state, real.data, bench.state.loop, EPOCHS)
    assert ours.error == error, lines
    assert ours.train_loss == pytest.approx(train_loss, rel=2e-4), lines
    assert ours.val_loss == pytest.approx(val_loss, rel=2e-4), lines
    return error


@pytest.mark.filterwarnings("ignore:Using a target size")
@pytest.mark.parametrize(
    "settings",
    [
        {"dataset": "moons", "dropout": 0.3},
        {"dataset": "curve", "dropout": 0.3, "optimizer": "momentum"},
        {"dataset": "three-classes", "layers": [], "batch": 12},
    ],
    ids=lambda settings: settings["dataset"],
)
def test_every_loop_gives_pytorchs_losses_or_its_error(settings, monkeypatch):
    bench = bench_with(**{"lr": 0.05} | settings)
    real, endings = RealRun(bench, monkeypatch), set()
    for lines, calls_eval in product(EVERY_LOOP, (True, False)):
        error = assert_agrees(bench, real, lines, calls_eval)
        endings.add(error and error.split(":")[0])
    assert len(EVERY_LOOP) == 1060
    assert endings == {None, "NameError", *(["RuntimeError"] if bench.state.layers else [])}


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adagrad", "rmsprop", "adam"])
def test_each_optimizer_and_activation_is_pytorchs(optimizer, monkeypatch):
    for activation in ("relu", "sigmoid", "tanh", "leaky-relu", "gelu", "linear"):
        bench = bench_with(optimizer=optimizer, activation=activation, dataset="penguins", batch=64)
        real = RealRun(bench, monkeypatch)
        assert not assert_agrees(bench, real, ["zero_grad", "forward", "loss", "backward", "step"])
        assert not assert_agrees(bench, real, ["forward", "loss", "backward", "step"])
        assert assert_agrees(bench, real, ["forward", "loss", "step", "backward"])


def test_the_reply_has_pytorchs_numbers_and_its_warning(monkeypatch):
    bench = bench_with(dataset="curve")
    real = RealRun(bench, monkeypatch)
    reply = bench.do("/loop zero_grad forward flat-loss backward step", f"/train {EPOCHS}")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        train_loss, val_loss, _ = real.run(blocks(reply.text)[0])
    assert traceback_line(caught[0].message).startswith(blocks(reply.text, "text")[0])
    assert reply.results["train_loss"] == pytest.approx(train_loss[-1], rel=2e-4)
    assert reply.results["val_loss"] == pytest.approx(val_loss[-1], rel=2e-4)
    usual = blocks(bench.do("/loop zero_grad forward loss backward step").text)[0]
    assert reply.results["usual_val_loss"] == pytest.approx(real.run(usual)[1][-1], rel=2e-4)


def test_a_layer_gives_pytorchs_shape_or_its_error():
    bench = bench_with()
    for sizes in product((1, 2, 7), repeat=4):
        reply, names = bench.do("/shapes {} {} {} {}".format(*sizes)), {"torch": torch, "nn": nn}
        *making, last = blocks(reply.text)[0].splitlines()
        exec("\n".join(making), names)
        try:
            assert f"the shape {tuple(eval(last, names).shape)}" in reply.text
        except RuntimeError as error:
            assert blocks(reply.text, "text") == [traceback_line(error)]
        assert reply.results["parameters"] == sum(p.numel() for p in names["layer"].parameters())


def test_the_first_weights_are_as_many_and_as_large_as_pytorchs():
    torch.manual_seed(0)
    bench, names = bench_with(dataset="breast-cancer"), {"torch": torch, "nn": nn}
    reply = bench.do("/layers 200")
    exec(blocks(reply.text)[0], names)
    assert reply.results["parameters"] == sum(p.numel() for p in names["model"].parameters())
    ours = untrained(bench.state, load_data(bench.state, bench.arrays)).layers
    for layer, linear in zip(ours, names["model"][::2], strict=True):
        assert np.abs(layer.weights).max() == pytest.approx(linear.weight.abs().max().item(), 0.03)


def test_the_code_in_the_lessons_prose_runs():
    """Runs each quoted call, after filling a question's placeholders with a number."""
    quoted = set(re.findall(r"`([^`\n]+)`", built_in().sources["pytorch"]))
    pieces = {each for each in quoted if re.match(r"(nn|torch|model|optimizer|loss|y)\.|x @", each)}
    assert len(pieces) > 12
    for piece in pieces:
        layer, x = nn.Linear(3, 2), torch.ones(4, 3)
        names = {"torch": torch, "nn": nn, "x": x, "y": torch.ones(4), "loss": layer(x).sum()}
        names |= {"layer": layer, "model": layer, "optimizer": torch.optim.SGD(layer.parameters())}
        value = eval(re.sub(r"\{\w+\}", "3", piece), names)
        if piece.startswith("x @"):
            assert torch.allclose(value, layer(x)) and layer.weight.shape == (2, 3)
