import numpy as np
import pytest

from engine.data.datasets import Dataset, Split
from engine.mlp.network import raw_outputs
from engine.mlp.parameters import Architecture, Network
from lessons.activation.measuring import check_health, collapse, diagnose_gradients, measure_layers
from lessons.activation.views.gradients import size
from lessons.kit.array_store import ArrayStore
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import Model
from lessons.mlp_lab.recipe import Recipe


def model_with(**settings):
    recipe = Recipe(dataset="circles", points=64, **settings)
    return Model.untrained(recipe, load_data(recipe, ArrayStore()))


@pytest.mark.parametrize(
    ("activation", "init", "batch_norm", "verdict"),
    [
        ("sigmoid", "he", False, "vanishing"),
        ("sigmoid", "xavier", False, "vanishing"),
        ("relu", "small", False, "vanishing"),
        ("relu", "large", False, "exploding"),
        ("relu", "he", False, "healthy"),
        ("tanh", "xavier", False, "healthy"),
        ("sigmoid", "xavier", True, "healthy"),
    ],
)
def test_twenty_layers_measure_as_in_pytorch(activation, init, batch_norm, verdict):
    torch = pytest.importorskip("torch")
    model = model_with(layers=(16,) * 20, activation=activation, init=init, batch_norm=batch_norm)
    x, y = map(torch.tensor, model.data.train)
    weights = [torch.tensor(each.weights[0], requires_grad=True) for each in model.network.layers]
    signals = []
    for matrix in weights[:-1]:
        x = x @ matrix
        if batch_norm:
            x = torch.nn.functional.batch_norm(x, None, None, training=True)
        x = getattr(torch, activation)(x)
        signals.append(x.var(dim=0, correction=0).mean().sqrt().item())
    torch.nn.functional.binary_cross_entropy_with_logits(x @ weights[-1], y).backward()
    sizes = [matrix.grad.square().mean().sqrt().item() for matrix in weights[:-1]]

    statistics = model.network.statistics.copy()
    flow = measure_layers(model)
    np.testing.assert_allclose(flow.gradients, sizes, rtol=1e-3)
    np.testing.assert_allclose(flow.signals, signals, rtol=1e-2)
    assert diagnose_gradients(flow) == verdict
    assert (model.network.statistics == statistics).all()


@pytest.mark.parametrize(
    ("activation", "dead"),
    [
        ("relu", [False, True, True, False]),
        ("leaky-relu", [False, False, False, False]),
        ("sigmoid", [False, False, True, True]),
    ],
)
def test_dead_neurons_by_hand(activation, dead):
    # Only the last example, in a batch of its own, lifts the first neuron above 0.
    x = np.append(np.zeros(600), 1)[:, None]
    split = Split(x, x)
    network = Network.zeros(Architecture((1, 4, 1), activation), 1)
    network.layers[0].weights[0], network.layers[0].biases[0] = [2, -1, 1, 1], [-1, 0, -30, 30]
    data = Dataset("two-class", split, split, split, ("x",))
    health = check_health(Model(Recipe(layers=(4,), activation=activation), data, network))
    assert health.dead[0].tolist() == dead
    assert health.never_positive[0].tolist() == [False, True, True, False]


def test_two_linear_layers_merge_as_on_paper():
    model = model_with(layers=(1,), activation="linear")
    model.network.flat[0] = [2, -1, 5, 3, 4]  # 3 (2 x - y + 5) + 4
    assert collapse(model).network.flat[0].tolist() == [6, -3, 19]


@pytest.mark.parametrize(
    "settings", [{}, {"batch_norm": True}, {"dropout": 0.3, "input_dropout": 0.2}]
)
def test_twenty_linear_layers_are_one(settings):
    model = model_with(layers=(5,) * 20, activation="linear", scaling="classic", **settings)
    rng = np.random.default_rng(0)
    model.network.flat += 0.1 * rng.standard_normal(model.network.flat.shape)
    model.network.statistics[:] = rng.uniform(0.5, 2, model.network.statistics.shape)
    x = rng.standard_normal((50, 2))
    deep = raw_outputs(model.network, x, model.gates.for_testing())
    np.testing.assert_allclose(raw_outputs(collapse(model).network, x), deep)


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (0, "0"),
        (0.0000123, "0.000012"),
        (0.0996, "0.10"),
        (1234, "1,200"),
        (999_000, "1 million"),
        (1.4e11, "140 billion"),
        (3.21e-40, "3.2 × 10⁻⁴⁰"),
    ],
)
def test_sizes_are_written_for_beginners(value, written):
    assert size(value) == written
