"""Trainers that get dropout wrong on purpose, for #dropout's bug hunt.

They are here because `mistake` is a setting of every recipe, which a lesson's `defaults` can set.
"""

from typing import Literal, TypeAlias

from engine.arrays import Array
from engine.mlp.network import Gates, Trace, raw_outputs
from engine.mlp.training import Trainer

Mistake: TypeAlias = Literal["none", "redrawn-mask", "drops-at-test"]


class RedrawsMask(Trainer):
    def step(self, traces: list[Trace], gradient: Array, gates: Gates) -> None:
        super().step(traces, gradient, _new_gates(self, gradient.shape[1]))


class DropsAtTest(Trainer):
    def at_test_time(self, x: Array) -> Array:
        return raw_outputs(self.network, x, _new_gates(self, len(x)))


def _new_gates(trainer: Trainer, examples: int) -> Gates:
    rngs = [streams.spare for streams in trainer.streams]
    return trainer.gates.for_training(examples, rngs, rngs)


TRAINERS: dict[Mistake, type[Trainer]] = {
    "none": Trainer,
    "redrawn-mask": RedrawsMask,
    "drops-at-test": DropsAtTest,
}
