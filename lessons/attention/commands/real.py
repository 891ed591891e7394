"""/attention and /heads: looking inside distilgpt2, and switching its heads off."""

from typing import Annotated

from lessons.attention.state import HABIT, HEAD, HEADS, LAYER, AttentionState
from lessons.attention.views import changed_to
from lessons.kit.commands.declaration import Options, option
from lessons.kit.cost import Cost
from lessons.kit.lab import Outcome, Turn, command
from lessons.language_lab.distilgpt2 import TextOptions, language_model
from lessons.language_lab.download import DISTILGPT2


class AttentionOptions(TextOptions):
    layer: Annotated[int | None, LAYER] = option("Which layer. It stays chosen", None)
    head: Annotated[int | None, HEAD] = option("Which of that layer's heads", None)


@command(
    "attention",
    "See where one head of a language model looks in your text",
    download=DISTILGPT2,
    estimate=lambda state, options: Cost(0.3),
)
def attention(turn: Turn[AttentionState], options: AttentionOptions) -> Outcome:
    ids = language_model(turn.host).read(options.text).tolist()
    chosen = options.model_dump(exclude={"text"}, exclude_none=True)
    return changed_to(turn, turn.state.changed(view="head", prompt=ids, **chosen))


class HeadsOptions(Options):
    find: Annotated[str | None, HABIT] = option("Score every head for this habit", None)
    off: Annotated[str | None, HEADS] = option(
        "The heads to have off, each as layer.head, such as 4.3 4.11. Or none", None
    )


@command(
    "heads",
    "Find a language model's heads by what they do, or switch some off",
    download=DISTILGPT2,
    estimate=lambda state, options: Cost(0.8),
)
def heads(turn: Turn[AttentionState], options: HeadsOptions) -> Outcome:
    view = "damage" if options.off else "map"
    return changed_to(turn, turn.state.changed(view=view, **options.model_dump(exclude_none=True)))
