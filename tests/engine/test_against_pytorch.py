from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from engine.mlp.hyperparameters import Hyperparameters
from engine.mlp.network import raw_outputs
from engine.mlp.training import Trainer
from engine.parts import dropout
from engine.parts.activations import ACTIVATIONS
from engine.parts.losses import LOSSES
from engine.parts.optimizers import OPTIMIZERS
from tests.support.networks import architecture, dataset, loss_and_gradient, problem, streams

torch = pytest.importorskip("torch")
nn = torch.nn

THEIR_ACTIVATIONS = {
    "relu": nn.ReLU,
    "sigmoid": nn.Sigmoid,
    "tanh": nn.Tanh,
    "leaky-relu": nn.LeakyReLU,
    "gelu": partial(nn.GELU, approximate="tanh"),
    "linear": nn.Identity,
}
THEIR_LOSSES = {
    "two-class": nn.BCEWithLogitsLoss(),
    "many-class": nn.CrossEntropyLoss(),
    "regression": nn.MSELoss(),
}
THEIR_OPTIMIZERS = {
    "sgd": torch.optim.SGD,
    "momentum": partial(torch.optim.SGD, momentum=0.9),
    "adagrad": torch.optim.Adagrad,
    "rmsprop": torch.optim.RMSprop,
    "adam": torch.optim.Adam,
}


class Twin(nn.Module):
    """The same network, made of PyTorch's own layers."""

    def __init__(self, network):
        super().__init__()
        self.activation = THEIR_ACTIVATIONS[network.architecture.activation]()
        self.blocks, self.in_our_order = nn.ModuleList(), []
        for weights, biases, gains in network.layers:
            block = nn.Sequential(nn.Linear(*weights.shape[1:], bias=gains is None))
            if gains is not None:
                block.append(nn.BatchNorm1d(gains.size))
            self.blocks.append(block.double())
            pairs = [(block[0].weight, weights[0].T), (block[-1].bias, biases[0, 0])]
            pairs += [] if gains is None else [(block[1].weight, gains[0, 0])]
            for theirs, ours in pairs:
                theirs.data.copy_(torch.tensor(ours))
                self.in_our_order.append(theirs)

    def forward(self, x, gates=None):
        x = torch.tensor(x)
        for depth, block in enumerate(self.blocks):
            x = self.activation(x) if depth else x
            x = block(x * torch.tensor(gates[depth]) if gates else x)
        return x

    def flat(self, part):
        return np.concatenate([getattr(each, part).numpy().T.ravel() for each in self.in_our_order])


@pytest.mark.parametrize("batch_norm", [False, True])
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("task", LOSSES)
def test_loss_gradients_and_test_time_outputs(task, activation, batch_norm):
    network, batch, gates = problem(task, activation, batch_norm)
    twin = Twin(network)
    loss, gradient = loss_and_gradient(network, task, batch, gates)
    outputs = twin(batch.x[0], [gate[0] for gate in gates])
    theirs = THEIR_LOSSES[task](outputs, torch.tensor(batch.y[0]))
    theirs.backward()
    assert loss == pytest.approx(theirs.item(), rel=1e-12)
    np.testing.assert_allclose(gradient, twin.flat("grad"), atol=1e-12)
    at_test_time = twin.eval()(batch.x[0]).detach()
    np.testing.assert_allclose(raw_outputs(network, batch.x)[0], at_test_time, atol=1e-12)


@pytest.mark.parametrize("schedule", ["constant", "cosine"])
@pytest.mark.parametrize("batch_norm", [False, True])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_whole_run_with_dropout_and_penalties(optimizer, batch_norm, schedule):
    data, rates = dataset("many-class"), (0.2, 0.3, 0.4)
    shape = architecture("many-class", "tanh", batch_norm)
    run = Hyperparameters(
        shape, 5, 10, optimizer, learning_rate=0.02, dropout=rates, l1=0.003, l2=0.01
    )
    trainer = Trainer([replace(run, schedule=schedule)], [streams(3)], data)
    twin = Twin(trainer.network)
    (result,) = trainer.train()

    weights = [block[0].weight for block in twin.blocks]
    others = [each for each in twin.parameters() if each.dim() == 1]
    groups = [{"params": weights, "weight_decay": run.l2}, {"params": others}]
    stepper, loss = THEIR_OPTIMIZERS[optimizer](groups, lr=0.02), THEIR_LOSSES["many-class"]
    cosine = torch.optim.lr_scheduler.CosineAnnealingLR(stepper, run.epochs)
    luck, curve = streams(3), []
    for _ in range(run.epochs):
        order = luck.order.permutation(24)
        inputs = dropout.draw_mask(luck.input_masks, 24, np.full(4, rates[0]))
        hidden = dropout.draw_mask(luck.hidden_masks, 24, np.repeat(rates[1:], (6, 5)))
        masks = (inputs, hidden[:, :6], hidden[:, 6:])
        for rows in np.split(np.arange(24), (10, 20)):
            gates = [mask[rows] / (1 - p) for mask, p in zip(masks, rates, strict=True)]
            outputs = twin.train()(data.train.x[order[rows]], gates)
            l1 = run.l1 * sum(each.abs().sum() for each in weights)
            stepper.zero_grad()
            (loss(outputs, torch.tensor(data.train.y[order[rows]])) + l1).backward()
            stepper.step()
        if schedule == "cosine":
            cosine.step()
        curve.append(loss(twin.eval()(data.validation.x), torch.tensor(data.validation.y)).item())
    np.testing.assert_allclose(result.network.flat[0], twin.flat("data"), atol=1e-9)
    np.testing.assert_allclose(result.val_loss[1:], curve, atol=1e-9)


@pytest.mark.parametrize("p", [0.2, 0.5, 0.7])
def test_dropout_drops_and_scales_as_theirs_does(p):
    torch.manual_seed(0)
    theirs = nn.Dropout(p)(torch.ones(400, 100, dtype=torch.float64)).numpy()
    rates = np.full(100, p)
    ours = dropout.training_gate(dropout.draw_mask(np.random.default_rng(0), 400, rates), rates)
    np.testing.assert_allclose(np.unique(ours), np.unique(theirs))
    assert (ours == 0).mean() == pytest.approx((theirs == 0).mean(), abs=0.015)
