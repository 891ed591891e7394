"""The data and the weights, as NumPy archives."""

import io
from typing import Any

import numpy as np

from engine.data.datasets import Dataset
from lessons.mlp_lab.model import Model


def data_archive(data: Dataset) -> bytes:
    """The inputs are as the network reads them: (value - input_mean) / input_scale."""
    arrays: dict[str, Any] = {"input_names": data.input_names, "target_name": data.target_name}
    for name, split in (("train", data.train), ("val", data.validation), ("test", data.test)):
        arrays |= {f"x_{name}": split.x, f"y_{name}": split.y}
    if data.input_scales:
        arrays["input_mean"], arrays["input_scale"] = zip(*data.input_scales, strict=True)
    if data.class_names:
        arrays["class_names"] = data.class_names
    else:
        arrays |= {"target_mean": data.target_mean, "target_scale": data.target_scale}
    return _packed(arrays)


def weights_archive(model: Model) -> bytes:
    """Ready for test time: classic dropout's scaling is multiplied into the weights."""
    network, recipe = model.network, model.recipe
    arrays: dict[str, Any] = {}
    rates = (recipe.input_dropout, *recipe.hidden_rates)
    for depth, (layer, rate) in enumerate(zip(network.layers, rates, strict=True)):
        share = 1 - rate if recipe.scaling == "classic" else 1
        arrays |= {
            f"weights{depth}": layer.weights[0] * share,
            f"biases{depth}": layer.biases[0, 0],
        }
        if layer.gains is not None:
            parts = {"gains": layer.gains, **network.running[depth]._asdict()}
            arrays |= {f"{name}{depth}": values[0, 0] for name, values in parts.items()}
    return _packed(arrays)


def _packed(arrays: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()
