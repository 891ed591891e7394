from itertools import islice

import numpy as np
import pytest

from engine.transformer import attention, network
from engine.transformer.generation import Sampling, generate
from engine.transformer.network import Switches, forward, logits
from engine.transformer.parameters import Architecture, Transformer, initialize
from engine.transformer.training import UNSCORED, batch_of, gradient, loss, train

SMALL = Architecture(vocabulary=7, context=6, width=6, heads=2, layers=2)
BATCH = batch_of([[0, 3, 3, 5, 1, 0], [0, 6, 0], [2, 4, 1, 1]])
SWITCHES = [
    Switches(),
    Switches(positions=False, causal=False, heads_off=frozenset({(0, 1), (1, 0)})),
]


@pytest.fixture
def model():
    """Every number is random, so that no gain of 1 or bias of 0 hides a mistake."""
    return Transformer(SMALL, np.random.default_rng(0).normal(0, 0.5, SMALL.parameter_count))


def scores(model, tokens, switches=network.ALL_ON):
    return logits(model, forward(model, np.array([tokens]), switches).outputs)[0]


def test_attention_by_hand():
    queries, keys = np.full((2, 4), np.log(3) / 2), np.array([[0.0] * 4, [1.0] * 4])
    values = np.array([[4.0], [8.0]])
    masked = attention.forward(queries, keys, values)
    assert masked.weights == pytest.approx(np.array([[1, 0], [0.25, 0.75]]))
    assert masked.outputs.ravel() == pytest.approx([4, 7])
    assert attention.forward(queries, keys, values, causal=False).outputs == pytest.approx(7)


def test_a_batch_pairs_each_token_with_the_next():
    tokens, targets = batch_of([[4, 5, 6], [1, 2]])
    assert tokens.tolist() == [[4, 5], [1, 2]]
    assert targets.tolist() == [[5, 6], [2, UNSCORED]]


@pytest.mark.parametrize("switches", SWITCHES)
def test_gradients_agree_with_finite_differences(model, switches):
    def loss_at(flat):
        return loss(Transformer(SMALL, flat), BATCH, switches)

    nudges = 1e-6 * np.eye(len(model.flat))
    slopes = [(loss_at(model.flat + each) - loss_at(model.flat - each)) / 2e-6 for each in nudges]
    np.testing.assert_allclose(gradient(model, BATCH, switches), slopes, atol=1e-7)


@pytest.mark.parametrize("switches", SWITCHES)
def test_loss_and_gradients_agree_with_pytorch(model, switches):
    torch = pytest.importorskip("torch")
    functional = torch.nn.functional
    flat = torch.tensor(model.flat, requires_grad=True)
    twin = Transformer(SMALL, flat)
    tokens, targets = map(torch.tensor, BATCH)
    x = twin.token_vectors[tokens] + switches.positions * twin.position_vectors[:5]
    for layer, block in enumerate(twin.blocks):
        normed = functional.layer_norm(x, (6,), *block.attention_norm)
        parts = functional.linear(normed, *block.to_heads).split(6, dim=-1)
        parts = (part.view(3, 5, 2, 3).transpose(1, 2) for part in parts)
        heads = functional.scaled_dot_product_attention(*parts, is_causal=switches.causal)
        kept = [heads[:, head] * ((layer, head) not in switches.heads_off) for head in range(2)]
        x = x + functional.linear(torch.cat(kept, dim=-1), *block.from_heads)
        z = functional.linear(functional.layer_norm(x, (6,), *block.mlp_norm), *block.expand)
        x = x + functional.linear(functional.gelu(z, approximate="tanh"), *block.contract)
    z = functional.layer_norm(x, (6,), *twin.final_norm) @ twin.token_vectors.T
    theirs = functional.cross_entropy(z.flatten(0, 1), targets.flatten(), ignore_index=UNSCORED)
    theirs.backward()
    assert loss(model, BATCH, switches) == pytest.approx(theirs.item())
    np.testing.assert_allclose(gradient(model, BATCH, switches), flat.grad, atol=1e-12)


def test_only_the_mask_keeps_a_token_from_reading_ahead(model):
    one, other, unmasked = [1, 2, 3], [1, 2, 6], Switches(causal=False)
    assert np.allclose(scores(model, one)[:2], scores(model, other)[:2])
    assert not np.allclose(scores(model, one, unmasked)[0], scores(model, other, unmasked)[0])


def test_without_positions_or_the_mask_order_is_lost(model):
    one, other = [1, 2, 3, 4], [3, 1, 2, 4]
    for positions in (True, False):
        switches = Switches(positions=positions, causal=False)
        last = [scores(model, tokens, switches)[-1] for tokens in (one, other)]
        assert np.allclose(*last) != positions


def test_generation_reads_each_token_once_and_scores_as_a_whole_pass_does(model, monkeypatch):
    rows, read = [], []

    def counting(model, tokens, *rest, **named):
        read.append(tokens.shape[1])
        return forward(model, tokens, *rest, **named)

    def choose(row):
        rows.append(row)
        return len(rows)

    monkeypatch.setattr("engine.transformer.generation.forward", counting)
    assert list(generate(model, [5, 0, 6], choose)) == [1, 2, 3, 4]
    assert read == [3, 1, 1, 1]
    np.testing.assert_allclose(rows, scores(model, [5, 0, 6, 1, 2, 3])[2:])


@pytest.mark.parametrize(
    ("sampling", "shares"),
    [
        (Sampling(), [1, 4, 2, 3]),
        (Sampling(temperature=0.5), [1, 16, 4, 9]),
        (Sampling(temperature=0), [0, 1, 0, 0]),
        (Sampling(top_k=3), [0, 4, 2, 3]),
        (Sampling(top_p=0.69), [0, 4, 0, 3]),
        (Sampling(top_p=0.71), [0, 4, 2, 3]),
        (Sampling(top_k=2, top_p=0.55), [0, 1, 0, 0]),
    ],
)
def test_sampling_by_hand(sampling, shares):
    assert sampling.chances(np.log([1, 4, 2, 3])) == pytest.approx(np.divide(shares, sum(shares)))


def test_it_learns_a_text_by_heart_in_single_precision():
    model, text = initialize(SMALL, np.random.default_rng(0)), [0, 3, 3, 5, 3, 1]
    assert list(train(model, [batch_of([text])] * 150, rate=0.03))[-1] == 150
    assert list(islice(generate(model, text[:1], np.argmax), 5)) == text[1:]
    assert forward(model, np.array([text])).outputs.dtype == np.float32
