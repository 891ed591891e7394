"""A run as files that work without the bot: scripts from the templates here, data and weights.

Only numbers and the lab's own names go into a script: never a learner's text.
"""

import io
import zlib
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.data.datasets import Dataset, balancing_weights
from engine.mlp.training import BLOW_UP
from lessons.mlp_lab.model import Model, hyperparameters_for
from lessons.mlp_lab.recipe import TRAINING_STREAM, Recipe
from lessons.mlp_lab.state import Run

if TYPE_CHECKING:
    import jinja2
SCRIPTS = {
    "train.py": "Repeats the run from its first weights, with NumPy alone.",
    "model_pytorch.py": "The same model in PyTorch.",
    "model_keras.py": "The same model in Keras.",
}
SPREADS = {
    "he": "np.sqrt(2 / inputs)",
    "xavier": "np.sqrt(2 / (inputs + outputs))",
    "small": "0.01",
    "large": "1.0",
    "zero": "0.0",
}
PENALTIES = {"l1": "l1 * np.sign(net[name])", "l2": "l2 * net[name]"}
OPTIONAL = ("l1", "l2", "max_norm", "augment", "patience", "class_weights")


def data_archive(data: Dataset) -> bytes:
    """Packs the examples as the network reads them: (value - input_mean) / input_scale."""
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
    """Packs the weights for test time, with classic dropout's scaling multiplied in."""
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


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    return jinja2.Environment(
        loader=jinja2.FunctionLoader(
            lambda name: (files(__package__) / name).read_text(encoding="utf-8")
        ),
        trim_blocks=True,
        keep_trailing_newline=True,
    )


def write_scripts(run: Run, data: Dataset, *, saves_weights: bool = False) -> dict[str, str]:
    facts = facts_of(run, data) | {"saves_weights": saves_weights}
    return {name: render(name, facts) for name in SCRIPTS}


def render(script: str, facts: dict[str, object]) -> str:
    return _templates().get_template(f"{script}.jinja").render(facts)


def facts_of(run: Run, data: Dataset) -> dict[str, object]:
    last, recipes = run.recipe, [stage.recipe for stage in run.stages]
    float32 = data.train.x.dtype == np.float32
    used = [name for name in OPTIONAL if any(getattr(each, name) for each in recipes)]
    used = [name for name in used if name != "class_weights" or data.class_names]
    drops = any(each.drops for each in recipes)
    scalings = {each.scaling for each in recipes if each.drops} - {"inverted"}
    mistakes = {each.mistake for each in recipes if each.drops} - {"none"}
    of_dropout = {"dropout": drops, "scaling": scalings, "mistake": mistakes}
    used += [name for name, found in of_dropout.items() if found]
    if any(each.schedule != "constant" for each in recipes):
        used.append("schedule")
    # A resumed run doesn't record whether an earlier part of it diverged.
    guarded = run.diverged_at is not None or len(run.stages) > 1
    return {
        "number": run.number,
        "seed": recipes[0].seed,
        "stream": zlib.crc32(TRAINING_STREAM.encode()),
        "task": data.task,
        "sizes": list(hyperparameters_for(last, data).architecture.sizes),
        "activation": last.activation,
        "batch_norm": last.batch_norm and bool(last.layers),
        "init": last.init,
        "spread": SPREADS[last.init],
        "float32": float32,
        "dtype": ", np.float32" if float32 else "",
        "optimizers": list(dict.fromkeys(each.optimizer for each in recipes)),
        "stages": [
            {"seed": stage.recipe.seed, "stage": place, "epochs": stage.epochs}
            | _arguments(stage.recipe, used, float32)
            for place, stage in enumerate(run.stages)
        ],
        "used": used,
        "penalty": " + ".join(text for name, text in PENALTIES.items() if name in used),
        "drops": drops,
        "scalings": scalings,
        "mistakes": mistakes,
        "guarded": guarded,
        "keeps": guarded or "patience" in used,
        "blow_up": BLOW_UP,
        "last": last,
        "balancing": balancing_weights(data.train.y).tolist() if "class_weights" in used else [],
        "epochs": run.epochs,
        "rates": [last.input_dropout, *last.hidden_rates],
        "classic_at_end": last.scaling == "classic",
    }


def _arguments(recipe: Recipe, used: list[str], float32: bool) -> dict[str, str]:
    def written(value: object) -> str:
        # The engine rounds its settings to the data's precision, and the last digit matters.
        return f"np.float32({value})" if float32 and isinstance(value, float) else repr(value)

    settings = recipe.settings() | {"dropout": [recipe.input_dropout, *recipe.hidden_rates]}
    return {
        "batch_size": written(recipe.batch),
        "optimizer": recipe.optimizer,
        "rate": written(recipe.lr),
        **{name: written(settings[name]).replace("'", '"') for name in used},
    }
