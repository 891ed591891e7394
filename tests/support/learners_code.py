"""Code as learners write it, apart from the project's own: right in three ways, and wrong."""

RIGHT = {
    "dense": [
        """
def dense_forward(x, w, b):
    return x @ w + b

def dense_backward(grad, x, w):
    dx = grad @ w.T
    dw = x.T @ grad
    db = grad.sum(axis=0)
    return dx, dw, db
""",
        """
def dense_forward(x, w, b):
    return np.einsum("ni,io->no", x, w).astype(np.float32) + b[None]

def dense_backward(grad, x, w):
    db = np.sum(grad, axis=0, keepdims=True)
    return [np.einsum("no,io->ni", grad, w), np.einsum("no,ni->io", grad, x), db]
""",
        """
def neuron(example, weights, bias):
\treturn np.dot(example, weights) + bias

def dense_forward(x, w, b):
\treturn np.array([neuron(row, w, b) for row in x])

def dense_backward(grad, x, w):
\tdw, db = np.zeros_like(w), np.zeros(w.shape[1])
\tfor row, g in zip(x, grad):  # día a día
\t\tdw += np.outer(row, g)

\t\tdb += g
\treturn np.dot(w, grad.T).T, dw, db
""",
    ],
    "softmax": [
        """
def softmax(scores):
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)

def softmax_loss(scores, labels):
    n = len(labels)
    p = softmax(scores)
    loss = -np.log(p[np.arange(n), labels]).mean()
    p[np.arange(n), labels] -= 1
    return loss, p / n
""",
        """
def softmax(scores):
    return np.exp(scores - np.logaddexp.reduce(scores, axis=-1)[:, None])

def softmax_loss(scores, labels):
    totals, right = np.logaddexp.reduce(scores, axis=1), np.eye(scores.shape[1])[labels]
    grad = np.exp(scores.T - totals).T - right
    return float(np.mean(totals - (scores * right).sum(1))), grad / len(scores)
""",
        """
def softmax(scores):
    for row in scores:
        row -= max(row)
        row[:] = np.exp(row) / (np.exp(row).sum() + 1e-9)
    return scores

def softmax_loss(scores, labels):
    grad, loss = softmax(scores), 0
    for row, label in zip(grad, labels):
        loss -= np.log(row[label] + 1e-7) / len(labels)
        row[label] -= 1
    return loss, grad / len(labels)
""",
    ],
    "dropout": [
        """
def dropout_forward(x, p, rng, training):
    if not training:
        return x, None
    mask = rng.random(x.shape) >= p
    return x * mask / (1 - p), mask

def dropout_backward(grad, mask, p):
    return grad * mask / (1 - p)
""",
        """
def dropout_forward(x, p, rng, training):
    mask = np.random.binomial(1, 1 - p, x.shape) / (1 - p) if training else 1
    x *= mask
    return x, mask

def dropout_backward(grad, mask, p):
    return grad * mask
""",
        """
def dropout_forward(x, p, rng, training):
    off = rng.permutation(x.size)[: round(p * x.size * training)]
    out = x.flatten() / (1 - p * training)
    out[off] = 0
    return out.reshape(x.shape), off

def dropout_backward(grad, mask, p):
    dx = grad.astype(np.float32) / (1 - p)
    dx.flat[mask] = 0
    return dx
""",
    ],
    "momentum": [
        """
def momentum_step(w, grad, v, lr, beta):
    v = beta * v + grad
    return w - lr * v, v
""",
        """
def momentum_step(w, grad, v, lr, beta):
    v *= beta
    v -= lr * grad
    w += v
    return w, v
""",
        """
def momentum_step(w, grad, v, lr, beta):
    v = v + (1 - beta) * (grad - v)
    return w - lr * v, v
""",
    ],
    "adam": [
        """
def adam_step(w, grad, m, v, t, lr, beta1, beta2, eps):
    m = beta1 * m + (1 - beta1) * grad
    v = beta2 * v + (1 - beta2) * grad**2
    m_hat = m / (1 - beta1**t)
    v_hat = v / (1 - beta2**t)
    return w - lr * m_hat / (np.sqrt(v_hat) + eps), m, v
""",
        """
def adam_step(w, grad, m, v, t, lr, beta1, beta2, eps):
    m += (grad - m) * (1 - beta1)
    v += (np.square(grad) - v) * (1 - beta2)
    w -= lr * (1 - beta2**t) ** 0.5 / (1 - beta1**t) * m / (v**0.5 + eps)
    return w, m, v
""",
        """
def running(old, new, share):
    return share * old + (1 - share) * new

def adam_step(w, grad, m, v, t, lr, beta1, beta2, eps):
    m, v = running(m, grad, beta1), running(v, grad * grad, beta2)
    return w - lr * m / (1 - pow(beta1, t)) / np.sqrt(v / (1 - pow(beta2, t)) + eps), m, v
""",
    ],
    "batch-norm": [
        """
def batch_norm_forward(x, gamma, beta, running_mean, running_var, training, momentum, eps):
    mean, var = running_mean, running_var
    if training:
        mean, var = x.mean(axis=0), x.var(axis=0)
        running_mean = (1 - momentum) * running_mean + momentum * mean
        running_var = (1 - momentum) * running_var + momentum * var
    return gamma * (x - mean) / np.sqrt(var + eps) + beta, running_mean, running_var

def batch_norm_backward(grad, x, gamma, eps):
    spread = np.sqrt(x.var(axis=0) + eps)
    n = (x - x.mean(axis=0)) / spread
    g = grad * gamma
    dx = (g - g.mean(axis=0) - n * (g * n).mean(axis=0)) / spread
    return dx, (grad * n).sum(axis=0), grad.sum(axis=0)
""",
        """
def batch_norm_forward(x, gamma, beta, running_mean, running_var, training, momentum, eps):
    if not training:
        scale = gamma * (running_var + eps) ** -0.5
        return x * scale + beta - running_mean * scale, running_mean, running_var
    running_mean += momentum * (np.mean(x, 0) - running_mean)
    running_var += momentum * (np.var(x, 0, ddof=1) - running_var)
    return (x - x.mean(0)) * (x.var(0) + eps) ** -0.5 * gamma + beta, running_mean, running_var

def batch_norm_backward(grad, x, gamma, eps):
    count, centred, inverse = len(x), x - x.mean(0), (x.var(0) + eps) ** -0.5
    dvar = np.sum(grad * gamma * centred, 0) * -0.5 * inverse**3
    dcentred = grad * gamma * inverse + dvar * 2 * centred / count
    return dcentred - dcentred.mean(0), np.sum(grad * centred * inverse, 0), np.sum(grad, 0)
""",
        """
def moments(x):
    mean = x.sum(0, keepdims=True) / len(x)
    return mean, (x * x).sum(0, keepdims=True) / len(x) - mean**2

def batch_norm_forward(x, gamma, beta, running_mean, running_var, training, momentum, eps):
    running = [running_mean, running_var]
    used = moments(x) if training else running
    running = [old * (1 - momentum) + new * momentum for old, new in zip(running, used)]
    return (beta + gamma * (x - used[0]) / (used[1] + eps) ** 0.5, *running)

def batch_norm_backward(grad, x, gamma, eps):
    mean, var = moments(x)
    n = (x - mean) / (var + eps) ** 0.5
    dgamma, dbeta = (grad * n).sum(0), grad.sum(0)
    return gamma / (var + eps) ** 0.5 * (grad - (dbeta + n * dgamma) / len(x)), dgamma, dbeta
""",
    ],
    "attention": [
        """
def attention(q, k, v):
    seen = np.tri(len(q), dtype=bool)
    scores = q @ k.T / np.sqrt(k.shape[1])
    scores = np.where(seen, scores, -np.inf)
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    weights = powers / powers.sum(axis=1, keepdims=True)
    return weights @ v, weights
""",
        """
def softmax(scores):
    powers = np.exp(scores - scores.max(-1)[:, None])
    return powers / powers.sum(-1)[:, None]

def attention(q, k, v):
    q /= q.shape[-1] ** 0.5
    weights = softmax(np.inner(q, k) + np.triu(np.full((len(q), len(q)), -1e9), 1))
    return np.dot(weights, v), weights
""",
        """
def attention(q, k, v):
    weights = np.zeros((len(q), len(q)))
    for i, query in enumerate(q):
        powers = np.exp(k[: i + 1] @ query / np.sqrt(len(query)))
        weights[i, : i + 1] = powers / sum(powers)
    return np.einsum("ij,jd->id", weights, v), weights
""",
    ],
}

# For each notebook: the ids to be named, then pairs of old and new text in its first solution.
WRONG = {
    "dense": [
        ("no-bias", " + b", ""),
        ("bias-averaged", "grad.sum(axis=0)", "grad.mean(axis=0)"),
        ("bias-axis", "axis=0", "axis=1"),
        ("bias-not-summed", "grad.sum(axis=0)", "grad"),
        ("divided-twice", "x.T @ grad", "x.T @ grad / len(x)"),
        ("divided-twice", "x.T @ grad", "x.T @ grad / len(x)", "grad.sum", "grad.mean"),
        ("divided-twice", "    dx =", "    grad = grad / x.shape[0]\n    dx ="),
        ("bias-averaged bias-axis", "grad.sum(axis=0)", "grad.mean(axis=1)"),
    ],
    "softmax": [
        ("whole-matrix", "powers.sum(axis=1, keepdims=True)", "powers.sum()"),
        ("whole-matrix", "(axis=1, keepdims=True)", "()"),
        ("wrong-axis", "axis=1", "axis=0"),
        ("one-maximum", "scores.max(axis=1, keepdims=True)", "np.max(scores)"),
        ("overflow", " - scores.max(axis=1, keepdims=True)", ""),
        ("loss-summed", ".mean()", ".sum()"),
        ("gradient-summed", "p / n", "p"),
        ("overflow gradient-summed", " - scores.max(axis=1, keepdims=True)", "", "p / n", "p"),
    ],
    "dropout": [
        ("randn", "rng.random(x.shape)", "np.random.randn(*x.shape)"),
        ("randn", "rng.random(x.shape) >= p", "rng.normal(size=x.shape) < 1 - p"),
        ("keep-for-drop", ">= p", "< p"),
        ("keep-for-drop", ">= p", "< p", "(1 - p)", "p"),
        ("fixed-half", ">= p", "> 0.5"),
        ("fixed-half", "/ (1 - p)", "* 2"),
        ("none-dropped", "x * mask /", "x /"),
        ("no-scaling", "x * mask / (1 - p)", "x * mask"),
        ("scaled-down", "/ (1 - p)", "* (1 - p)"),
        ("no-mask-back", "grad * mask", "grad"),
        ("no-scale-back", "grad * mask / (1 - p)", "grad * mask"),
        ("no-mask-back no-scale-back", "grad * mask / (1 - p)", "grad"),
        ("scaled-twice", "(1 - p), mask", "(1 - p), mask / (1 - p)"),
        ("on-at-test", "    if not training:\n        return x, None\n", ""),
        ("scaled-at-test", "return x, None", "return x * (1 - p), None"),
        ("one-mask", "rng.random(x.shape)", "rng.random(x.shape[1])"),
        ("whole-examples", "rng.random(x.shape)", "rng.random((len(x), 1))"),
        ("same-mask", "rng.random", "np.random.default_rng(7).random"),
    ],
    "momentum": [
        ("velocity-reset", "    v =", "    v = np.zeros_like(w)\n    v ="),
        ("old-velocity", "    v =", "    w = w - lr * v\n    v =", "return w - lr * v", "return w"),
        ("beta-on-gradient", "beta * v + grad", "v + beta * grad"),
        ("beta-on-gradient", "beta * v + grad", "(1 - beta) * v + beta * grad"),
        ("uphill", "w - lr", "w + lr"),
    ],
    "adam": [
        ("no-correction", "lr * m_hat", "lr * m", "(v_hat)", "(v)"),
        ("no-correction", "(v_hat)", "(v)"),
        ("t-off-by-one", "    m =", "    t += 1\n    m ="),
        ("t-off-by-one", "**t", "**(t - 1)"),
        ("no-power", "**t", ""),
        ("corrected-stored", "eps), m, v", "eps), m_hat, v_hat"),
        ("no-root", "np.sqrt(v_hat)", "v_hat"),
        ("no-epsilon", " + eps", ""),
        ("no-power corrected-stored", "**t", "", "eps), m, v", "eps), m_hat, v_hat"),
    ],
    "batch-norm": [
        ("batch-at-test", "= running_mean, running_var", "= x.mean(0), x.var(0)"),
        ("batch-at-test updated-at-test", "if training:", "if True:"),
        ("no-gamma", "grad * gamma", "grad"),
        ("epsilon-twice", "np.sqrt(var + eps)", "(np.sqrt(var + eps) + eps)"),
        ("epsilon-twice", "x.mean(axis=0), x.var(axis=0)", "x.mean(axis=0), x.var(axis=0) + eps"),
        ("epsilon-outside", "np.sqrt(var + eps)", "(np.sqrt(var) + eps)"),
        ("no-root", "np.sqrt", ""),
        ("sample-variance", "x.mean(axis=0), x.var(axis=0)", "x.mean(0), x.var(0, ddof=1)"),
        ("momentum-swapped", "    if training:", "    momentum = 1 - momentum\n    if training:"),
        ("fixed-statistics", " - g.mean(axis=0) - n * (g * n).mean(axis=0)", ""),
        ("averaged", ".sum(axis=0)", ".mean(axis=0)"),
    ],
    "attention": [
        ("wrong-width", "k.shape[1]", "v.shape[1]"),
        ("wrong-width", "k.shape[1]", "k.shape[0]"),
        ("no-scale", " / np.sqrt(k.shape[1])", ""),
        ("no-root", "np.sqrt", ""),
        ("wrong-axis", "axis=1", "axis=0"),
        (
            "masked-after",
            "np.where(seen, scores, -np.inf)",
            "scores",
            "= powers /",
            "= seen * powers /",
        ),
        ("masked-with-zero", "np.where(seen, scores, -np.inf)", "scores * seen"),
        ("no-mask", "np.where(seen, scores, -np.inf)", "scores"),
        ("past-masked", "dtype=bool)", "dtype=bool).T"),
    ],
}


def wrong_codes(name):
    """Yields each wrong solution, with the ids of its mistakes."""
    for ids, *changes in WRONG[name]:
        code = RIGHT[name][0]
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert old in code, old
            code = code.replace(old, new)
        yield code, set(ids.split())


def wrong_code(name, mistake):
    return next(code for code, ids in wrong_codes(name) if ids == {mistake})
