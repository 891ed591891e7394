"""Loss surfaces over two weights, x and y. Each loss stands beside its gradient."""

from abc import ABC, abstractmethod

import numpy as np

from engine.arrays import Array
from engine.data.datasets import Split
from engine.mlp.network import backward, forward, raw_outputs
from engine.mlp.parameters import Architecture, Network, initialize
from engine.parts.losses import binary_cross_entropy, binary_cross_entropy_gradient
from engine.parts.optimizers import Adam


class LossSurface(ABC):
    examples = 0  # how many examples the loss is a mean over; 0 for a bare formula
    has_ceiling = False  # True where the loss can't grow without bound
    # Along x and along y, where they are the same everywhere and the two weights don't interact.
    curvatures: tuple[float, float] | None = None

    @abstractmethod
    def loss(self, x: Array, y: Array) -> Array:
        """The loss at many points at once: x, y and the result have one shape."""

    @abstractmethod
    def gradient(self, x: float, y: float, batch: Array | None = None) -> Array:
        """(d loss / dx, d loss / dy). A batch lists the examples to use instead of all."""


class Quadratic(LossSurface):
    """a x^2 + b y^2: a round bowl when a = b, and a ravine when they differ a lot."""

    def __init__(self, a: float, b: float) -> None:
        self.a, self.b = a, b
        self.curvatures = (2 * a, 2 * b)

    def loss(self, x: Array, y: Array) -> Array:
        return self.a * x**2 + self.b * y**2

    def gradient(self, x: float, y: float, batch: Array | None = None) -> Array:
        return np.array([2 * self.a * x, 2 * self.b * y])


class Saddle(LossSurface):
    """Flat at (0, 0), where it curves up along y but down along x, towards two minima."""

    def loss(self, x: Array, y: Array) -> Array:
        return (x**2 - 1) ** 2 / 4 + y**2

    def gradient(self, x: float, y: float, batch: Array | None = None) -> Array:
        return np.array([x * (x**2 - 1), 2 * y])


class FourMinima(LossSurface):
    """Four hollows near (±1, ±1), tilted so that each has another depth."""

    def loss(self, x: Array, y: Array) -> Array:
        return (x**2 - 1) ** 2 + (y**2 - 1) ** 2 + 0.3 * x + 0.2 * y + 0.6

    def gradient(self, x: float, y: float, batch: Array | None = None) -> Array:
        return np.array([4 * x * (x**2 - 1) + 0.3, 4 * y * (y**2 - 1) + 0.2])


class Rosenbrock(LossSurface):
    """A narrow, bent valley. Its lowest point is (1, 1)."""

    def loss(self, x: Array, y: Array) -> Array:
        return (1 - x) ** 2 + 100 * (y - x**2) ** 2

    def gradient(self, x: float, y: float, batch: Array | None = None) -> Array:
        return np.array([-2 * (1 - x) - 400 * x * (y - x**2), 200 * (y - x**2)])


class LineFit(LossSurface):
    """The mean squared error of the line  x * input + y."""

    def __init__(self, rng: np.random.Generator, examples: int) -> None:
        self.examples = examples
        # Inputs that average zero keep the slope and the intercept from interacting.
        self.inputs = np.linspace(-2, 2, examples)
        self.targets = 1.5 * self.inputs + 0.5 + rng.standard_normal(examples)
        self.curvatures = (2 * float(np.mean(self.inputs**2)), 2.0)

    def loss(self, x: Array, y: Array) -> Array:
        errors = x[..., None] * self.inputs + y[..., None] - self.targets
        return np.mean(errors**2, axis=-1)

    def gradient(self, x: float, y: float, batch: Array | None = None) -> Array:
        chosen = slice(None) if batch is None else batch
        inputs = self.inputs[chosen]
        errors = x * inputs + y - self.targets[chosen]
        return 2 * np.array([errors @ inputs, errors.sum()]) / len(inputs)


class NetworkSlice(LossSurface):
    """A trained network's loss as its first hidden neuron's two weights move. The rest stay."""

    SHAPE = Architecture((2, 4, 1), "tanh")
    has_ceiling = True  # however large the two weights get, tanh stays between -1 and 1

    def __init__(self, rng: np.random.Generator, data: Split) -> None:
        self.data, self.examples = data, len(data.x)
        self.network = initialize(self.SHAPE, [rng], "xavier")
        optimizer = Adam(self.network.flat, 0.05)
        for _ in range(150):
            optimizer.step(self._all_gradients(self.network, data).flat)

    def loss(self, x: Array, y: Array) -> Array:
        outputs = raw_outputs(self._networks_at(x.ravel(), y.ravel()), self.data.x)
        return binary_cross_entropy(outputs, self.data.y).reshape(x.shape)

    def gradient(self, x: float, y: float, batch: Array | None = None) -> Array:
        data = self.data if batch is None else Split(self.data.x[batch], self.data.y[batch])
        network = self._networks_at(np.array([x]), np.array([y]))
        return self._all_gradients(network, data).layers[0].weights[0, :, 0]

    def _networks_at(self, x: Array, y: Array) -> Network:
        copies = self.network.select([0] * len(x))
        copies.layers[0].weights[:, :, 0] = np.column_stack([x, y])
        return copies

    def _all_gradients(self, network: Network, data: Split) -> Network:
        gradients = Network.zeros(self.SHAPE, 1)
        traces = forward(network, data.x, training=True)
        at_outputs = binary_cross_entropy_gradient(traces[-1].outputs, data.y)
        backward(network, traces, at_outputs, gradients.layers)
        return gradients
