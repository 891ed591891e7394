"""Optimizers: rules that turn a gradient into a step. The formulas are PyTorch's.

step() changes the parameters in place. The rate is a number, or has the shape (runs, 1).
A schedule changes the rate as training goes on.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from engine.arrays import Array

# From the number of epochs or steps that are done, to the share of the first rate to use next.
Schedule = Callable[[int], float]


def cosine_decay(length: int) -> Schedule:
    """Falls from 1 to 0 along half a cosine wave:  (1 + cos(pi * done / length)) / 2"""
    return lambda done: (1 + math.cos(math.pi * done / length)) / 2


def inverse_decay(decay: float) -> Schedule:
    """Falls for ever, so it needs no length:  1 / (1 + decay * done)"""
    return lambda done: 1 / (1 + decay * done)


class Optimizer(ABC):
    def __init__(self, parameters: Array, rate: Array | float) -> None:
        self.parameters = parameters
        self.rate = self.first_rate = rate
        self.schedule: Schedule | None = None
        self.periods = 0  # the epochs or steps that the schedule has given a rate for

    def follow_schedule(self) -> None:
        """Sets the rate for the next epoch or step. Without a schedule, it stays as it is."""
        if self.schedule:
            self.rate = self.first_rate * self.schedule(self.periods)
            self.periods += 1

    @abstractmethod
    def step(self, gradient: Array) -> None: ...


class SGD(Optimizer):
    """Plain descent:  w -= rate * g"""

    def step(self, gradient: Array) -> None:
        self.parameters -= self.rate * gradient


class Momentum(Optimizer):
    """Keep some of the last step's speed:  v = beta * v + g;  w -= rate * v"""

    def __init__(self, parameters: Array, rate: Array | float, beta: float = 0.9) -> None:
        super().__init__(parameters, rate)
        self.beta = beta
        self.velocity = np.zeros_like(parameters)

    def step(self, gradient: Array) -> None:
        self.velocity *= self.beta
        self.velocity += gradient
        self.parameters -= self.rate * self.velocity


class AdaGrad(Optimizer):
    """Slow down where gradients have been large:  s += g^2;  w -= rate * g / sqrt(s)"""

    EPSILON = 1e-10

    def __init__(self, parameters: Array, rate: Array | float) -> None:
        super().__init__(parameters, rate)
        self.squares = np.zeros_like(parameters)

    def step(self, gradient: Array) -> None:
        self.squares += gradient * gradient
        self.parameters -= self.rate * gradient / (np.sqrt(self.squares) + self.EPSILON)


class RMSProp(Optimizer):
    """AdaGrad that forgets:  s = 0.99 s + 0.01 g^2;  w -= rate * g / sqrt(s)"""

    DECAY = 0.99
    EPSILON = 1e-8

    def __init__(self, parameters: Array, rate: Array | float) -> None:
        super().__init__(parameters, rate)
        self.squares = np.zeros_like(parameters)

    def step(self, gradient: Array) -> None:
        self.squares += (1 - self.DECAY) * (gradient * gradient - self.squares)
        self.parameters -= self.rate * gradient / (np.sqrt(self.squares) + self.EPSILON)


class Adam(Optimizer):
    """Momentum and RMSProp together:  w -= rate * mean(g) / sqrt(mean(g^2))

    Both running means start at zero, so at step t each is divided by 1 - decay^t.
    """

    MEAN_DECAY = 0.9
    SQUARE_DECAY = 0.999
    EPSILON = 1e-8

    def __init__(self, parameters: Array, rate: Array | float) -> None:
        super().__init__(parameters, rate)
        self.mean = np.zeros_like(parameters)
        self.squares = np.zeros_like(parameters)
        self.steps = 0

    def step(self, gradient: Array) -> None:
        self.steps += 1
        self.mean += (1 - self.MEAN_DECAY) * (gradient - self.mean)
        self.squares += (1 - self.SQUARE_DECAY) * (gradient * gradient - self.squares)
        mean_share = 1 - self.MEAN_DECAY**self.steps
        size_share = math.sqrt(1 - self.SQUARE_DECAY**self.steps)
        size = np.sqrt(self.squares) / size_share + self.EPSILON
        self.parameters -= self.rate / mean_share * self.mean / size


OPTIMIZERS: dict[str, type[Optimizer]] = {
    "sgd": SGD,
    "momentum": Momentum,
    "adagrad": AdaGrad,
    "rmsprop": RMSProp,
    "adam": Adam,
}
