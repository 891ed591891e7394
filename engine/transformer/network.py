"""The transformer's forward pass, and the backward pass that mirrors it.

    x = the token's vector + its position's vector
    in each block:  x += attention(norm(x))      tokens read from each other
                    x += mlp(norm(x))            each token works on what it has read
    logits = norm(x) . every token's vector

Tokens are whole numbers of the shape (texts, tokens), and x is (texts, tokens, width).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import Array
from engine.parts import dense, layer_norm
from engine.parts.activations import gelu, gelu_slope
from engine.transformer import attention
from engine.transformer.attention import join_heads, split_heads
from engine.transformer.parameters import Block, Transformer


@dataclass(frozen=True)
class Switches:
    """Parts that can be left out, to see what they are for."""

    positions: bool = True
    causal: bool = True  # without the mask, a token can read the ones after it
    heads_off: frozenset[tuple[int, int]] = frozenset()  # (layer, head), counted from 0

    def gates(self, layer: int, heads: int) -> Array:
        """Whether each of a layer's heads is on, shape (heads, 1, 1)."""
        return np.array([[[(layer, head) not in self.heads_off]] for head in range(heads)])


ALL_ON = Switches()


class BlockTrace(NamedTuple):
    """What one block computed. The backward pass needs it again."""

    attention_norm: layer_norm.Trace
    heads: attention.Trace
    gates: Array
    fetched: Array  # the heads' outputs, side by side
    mlp_norm: layer_norm.Trace
    z: Array  # the MLP's hidden layer, before the activation
    hidden: Array


class Trace(NamedTuple):
    tokens: Array
    switches: Switches
    blocks: list[BlockTrace]
    final: layer_norm.Trace

    @property
    def outputs(self) -> Array:
        """Each token's last vector, shape (texts, tokens, width)."""
        return self.final.outputs

    @property
    def attention(self) -> Array:
        """Every head's weights, shape (texts, layers, heads, tokens, tokens).

        A head that is off still has weights. It only hands nothing on.
        """
        return np.stack([block.heads.weights for block in self.blocks], axis=1)

    @property
    def length(self) -> int:
        """How many tokens have been read, with those of the passes that this one continues."""
        return int(self.blocks[0].heads.keys.shape[-2])


def forward(
    model: Transformer, tokens: Array, switches: Switches = ALL_ON, after: Trace | None = None
) -> Trace:
    """Reads the tokens. With `after` they continue that pass, and reuse its keys and values."""
    start = after.length if after else 0
    x = model.token_vectors[tokens]
    if switches.positions:
        x = x + model.position_vectors[start + np.arange(tokens.shape[1])]
    traces = []
    for layer, block in enumerate(model.blocks):
        gates = switches.gates(layer, model.architecture.heads)
        earlier = after.blocks[layer].heads if after else None
        x, trace = _block_forward(block, x, gates, switches.causal, earlier)
        traces.append(trace)
    return Trace(tokens, switches, traces, layer_norm.forward(model.final_norm, x))


def logits(model: Transformer, outputs: Array) -> Array:
    """Scores every token as the next one, by how well its vector matches: (..., vocabulary)."""
    return dense.scores(model.token_vectors, outputs)


def _block_forward(
    block: Block, x: Array, gates: Array, causal: bool, earlier: attention.Trace | None
) -> tuple[Array, BlockTrace]:
    attention_norm = layer_norm.forward(block.attention_norm, x)
    all_three = dense.forward(block.to_heads, attention_norm.outputs)
    queries, keys, values = np.split(split_heads(all_three, 3 * len(gates)), 3, axis=1)
    if earlier:
        keys = np.concatenate([earlier.keys, keys], axis=-2)
        values = np.concatenate([earlier.values, values], axis=-2)
    heads = attention.forward(queries, keys, values, causal=causal)
    fetched = join_heads(heads.outputs * gates)
    x = x + dense.forward(block.from_heads, fetched)

    mlp_norm = layer_norm.forward(block.mlp_norm, x)
    z = dense.forward(block.expand, mlp_norm.outputs)
    hidden = gelu(z)
    x = x + dense.forward(block.contract, hidden)
    return x, BlockTrace(attention_norm, heads, gates, fetched, mlp_norm, z, hidden)


def backward(model: Transformer, trace: Trace, gradient: Array) -> Transformer:
    """Applies the chain rule, last block first, to a pass that began at the first token.

    gradient starts as d loss / d logits. The result holds each parameter's gradient in its place.
    """
    into = Transformer.zeros(model.architecture, model.flat.dtype)
    into.token_vectors[...] = dense.rows(gradient).T @ dense.rows(trace.outputs)
    gradient = gradient @ model.token_vectors
    gradient = layer_norm.backward(model.final_norm, trace.final, gradient, into.final_norm)
    for layer in reversed(range(len(model.blocks))):
        block, result = model.blocks[layer], into.blocks[layer]
        gradient = _block_backward(block, trace.blocks[layer], gradient, result)
    # The tokens' vectors are used twice, at the start and at the end, so both gradients add up.
    np.add.at(into.token_vectors, trace.tokens, gradient)
    if trace.switches.positions:
        into.position_vectors[: trace.length] = gradient.sum(axis=0)
    return into


def _block_backward(block: Block, trace: BlockTrace, of_x: Array, into: Block) -> Array:
    """Goes back through one block. Each half added to x, so its gradient adds to that of x."""
    gradient = dense.backward(block.contract, trace.hidden, of_x, into.contract)
    gradient *= gelu_slope(trace.z, trace.hidden)
    gradient = dense.backward(block.expand, trace.mlp_norm.outputs, gradient, into.expand)
    of_x = of_x + layer_norm.backward(block.mlp_norm, trace.mlp_norm, gradient, into.mlp_norm)

    gradient = dense.backward(block.from_heads, trace.fetched, of_x, into.from_heads)
    gradient = split_heads(gradient, len(trace.gates)) * trace.gates
    gradient = join_heads(np.concatenate(attention.backward(trace.heads, gradient), axis=1))
    normed = trace.attention_norm
    gradient = dense.backward(block.to_heads, normed.outputs, gradient, into.to_heads)
    return of_x + layer_norm.backward(block.attention_norm, normed, gradient, into.attention_norm)
