"""Settings in words, and how two sets of them differ."""

from collections.abc import Sequence

from lessons.kit.commands.typed import as_typed
from lessons.kit.text import counted, listed, number
from lessons.mlp_lab.recipe import (
    ABOUT,
    CLASS,
    CURES,
    DATA_SETTINGS,
    FOR_TOYS_ONLY,
    UPLOAD,
    ColumnChoice,
    Recipe,
)
from lessons.mlp_lab.state import Run

# What a run differs in, besides the settings that a learner sets by name.
OTHER_NAMES = {"rows": "limit on training rows", "column_use": "columns"}
DATASET_TITLES = {"mnist": "MNIST", UPLOAD: "Your table", CLASS: "The class's table"}


def dataset_title(recipe: Recipe) -> str:
    return DATASET_TITLES.get(recipe.dataset, recipe.dataset.replace("-", " ").capitalize())


def name_of(setting: str) -> str:
    return ABOUT[setting].name if setting in ABOUT else OTHER_NAMES.get(setting, setting)


def some_of(items: Sequence[str], most: int) -> str:
    """Lists the first items, and counts the rest."""
    return listed([*items[:most], f"{len(items) - most:,} more"] if len(items) > most else items)


def written(value: object) -> str:
    if value is None:
        return "as they came"
    if isinstance(value, ColumnChoice):
        parts = [f"{len(value.inputs)} used"]
        if codes := {*value.categories} & {*value.inputs}:
            parts.append(f"{len(codes)} as codes")
        return ", ".join([*parts, "regrouped"] if value.regroups else parts)
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple):
        if len(value) > 4 and len(set(value)) == 1:
            return f"{len(value)} of {written(value[0])}"
        return ",".join(map(written, value)) or "none"
    return f"{value:g}" if isinstance(value, float) else str(value)


def describe_changes(before: Recipe, after: Recipe, most: int = 4) -> str:
    """Lists what differs, such as "dropout 0 → 0.3 and seed 1 → 2"."""
    return in_words(_changed_values(before, after), most, "other setting")


def _changed_values(before: Recipe, after: Recipe) -> dict[str, tuple[str, str]]:
    return {
        name_of(name): (written(getattr(before, name)), written(getattr(after, name)))
        for name in before.differences(after)
        if name != "table"
    }


def dropout_label(recipe: Recipe) -> str:
    rates = set(recipe.hidden_rates)
    if not recipe.drops:
        return "no dropout"
    if not any(rates):
        return f"input dropout {number(recipe.input_dropout)}"
    return f"dropout {number(rates.pop())}" if len(rates) == 1 else "dropout by layer"


def cure_labels(recipe: Recipe) -> list[str]:
    """Lists the cures for overfitting that are switched on."""
    labels = [cure_label(name, value) for name in CURES if (value := getattr(recipe, name))]
    return [dropout_label(recipe), *labels] if recipe.drops else labels


def cure_label(setting: str, value: object) -> str:
    """Names a cure with its strength. Early stopping goes without, as patience is no strength."""
    return name_of(setting) if setting == "patience" else f"{name_of(setting)} {written(value)}"


def training_labels(recipe: Recipe) -> list[str]:
    """Lists what sets a run apart from plain training."""
    others = (name_of(name) for name in ("batch_norm", "class_weights") if getattr(recipe, name))
    schedule = [] if recipe.schedule == "constant" else [f"{recipe.schedule} schedule"]
    return [*cure_labels(recipe), *others, *schedule]


def cures_label(recipe: Recipe, without: str) -> str:
    """Names the cures briefly enough for a chart's title."""
    labels = training_labels(recipe) or [without]
    text = listed(labels)
    kind = "cures" if labels == cure_labels(recipe) else "extras"
    return f"{len(labels)} {kind} at once" if len(text) > 24 and len(labels) > 1 else text


def describe_settings(recipe: Recipe, usual: Recipe) -> str:
    """Lists the main settings, and any others that differ from the lesson's."""
    main = ["dataset", "layers", "dropout"]
    unsaid = (*main, "table", *(() if recipe.is_toy else (*FOR_TOYS_ONLY, "features")))
    others = [name for name in recipe.differences(usual) if name not in unsaid]
    return " · ".join(f"{name_of(name)} {written(getattr(recipe, name))}" for name in main + others)


def describe_suiting(before: Recipe, after: Recipe) -> str:
    """Says which settings were changed to suit new data, and which cures are still on."""
    same_data = before.changed(**{name: getattr(after, name) for name in DATA_SETTINGS})
    if not (changes := describe_changes(same_data, after, most=8)):
        return ""
    if left_on := cure_labels(after):
        return f"To suit it, I changed {changes}. Still on: {listed(left_on)}."
    return f"To suit it, I changed {changes}."


def differences(first: Run, second: Run) -> dict[str, tuple[str, str]]:
    """Maps each thing that differs to its value, in words, in the first run and the second."""
    found = _changed_values(first.recipe, second.recipe)
    if first.epochs != second.epochs:
        found["epochs"] = str(first.epochs), str(second.epochs)
    if first.stages[:-1] != second.stages[:-1]:
        found["start"] = _start(first), _start(second)
    return found


def in_words(found: dict[str, tuple[str, str]], most: int, noun: str = "other change") -> str:
    parts = [f"{name} {old} → {new}" for name, (old, new) in found.items()]
    if len(parts) > most:
        parts[most - 1 :] = [counted(len(parts) - most + 1, noun)]
    return listed(parts)


def _start(run: Run) -> str:
    earlier = sum(stage.epochs for stage in run.stages[:-1])
    return f"resumed at epoch {earlier}" if earlier else "afresh"


def line_that_sets(setting: str, value: object) -> str:
    text = as_typed(value)
    return f"/tune {setting}:{text}" if ABOUT[setting].help else f"/{setting} {text}"
