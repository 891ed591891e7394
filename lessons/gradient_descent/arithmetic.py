"""The last update of a walk, written out in numbers."""

import numpy as np

from engine.gradients.descent import Descent
from engine.parts.optimizers import AdaGrad, Adam, Momentum, RMSProp
from lessons.kit.sums import figure, term


def last_update(run: Descent) -> str:
    optimizer, gradient = run.optimizer, run.gradient
    lines = [f"gradient = ({figure(gradient[0])}, {figure(gradient[1])})"]
    rule, pushes = "gradient", [term(each) for each in gradient]
    if isinstance(optimizer, Momentum):
        rule, pushes = "speed", [term(each) for each in optimizer.velocity]
        lines.append(f"speed = {optimizer.beta:g} × old speed + gradient")
        lines += [
            f"{name}: {figure(speed - slope)} + {term(slope)} = {figure(speed)}"
            for name, speed, slope in zip("xy", optimizer.velocity, gradient, strict=True)
        ]
    elif isinstance(optimizer, AdaGrad | RMSProp | Adam):
        tops, squares = gradient, optimizer.squares
        rule = "gradient ÷ size"
        lines.append(
            f"size = √({'sum' if isinstance(optimizer, AdaGrad) else 'mean'} of gradient²)"
        )
        if isinstance(optimizer, Adam):
            rule = "mean gradient ÷ size"
            tops = optimizer.mean / (1 - Adam.MEAN_DECAY**optimizer.steps)
            squares = squares / (1 - Adam.SQUARE_DECAY**optimizer.steps)
        sizes = np.sqrt(squares) + optimizer.EPSILON
        pushes = [f"{term(top)} ÷ {term(size)}" for top, size in zip(tops, sizes, strict=True)]
    lines.append(f"new = old − rate × {rule}")
    lines += [
        f"{name}: {figure(old)} − {optimizer.rate:g} × {push} = {figure(new)}"
        for name, old, push, new in zip("xy", run.points[-2], pushes, run.points[-1], strict=True)
    ]
    return "\n".join([f"Step {run.steps:,} in numbers:", "```", *lines, "```"])
