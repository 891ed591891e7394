"""#backpropagation's typed answers, from its own backward pass."""

from lessons.backpropagation.worked import Worked


def gradient(name, formula, numbers, **more):
    return Worked(formula, numbers | more).gradients[name]


ANSWERS = {
    "product": lambda n: gradient("a", "a*b*incoming", n),
    "chain": lambda n: gradient("w", "u = first*w; second*u", n, w=1),
    "square": lambda n: gradient("a", "a*a", n),
    "read-the-graph": lambda n: gradient("p", "(p*q + r)*s", n),
    "two-paths": lambda n: gradient("a", "a*b + a*c", n),
    "nudge": lambda n: (n["after"] - n["before"]) / (n["high"] - n["low"]),
    "squared-miss": lambda n: gradient("w", "(w*x - y)^2", n),
}
