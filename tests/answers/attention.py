import numpy as np

from engine.transformer import attention


def mixed(scores, values, asker=-1):
    """The output of one token, among tokens that score so for every query."""
    keys = np.array(scores, float)[:, None]
    trace = attention.forward(np.ones_like(keys), keys, np.array(values, float)[:, None])
    return trace.outputs[asker, 0]


def match(n):
    score = attention.match(np.array([[n["q1"], n["q2"]]]), np.array([[n["k1"], n["k2"]]]))
    return score.item() * np.sqrt(2)


ANSWERS = {
    "match": match,
    "output": lambda n: mixed(np.log([n["w"], n["rest"]]), [n["a"], n["b"]]),
    "softmax-weight": lambda n: mixed(np.log([n["a"], n["b"], n["c"]]), [1, 0, 0]),
    "visible-pairs": lambda n: np.isinf(attention.hide_the_future(np.eye(int(n["n"])))).sum(),
    "even-mix": lambda n: mixed([1] * 4, [n[name] for name in "abcd"], asker=2),
}
