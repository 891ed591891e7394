"""/count, /train, /names and /dataset: building a small model, and choosing its list."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.shared import EPOCHS_OPTION, setting_command, shared_command
from lessons.kit.commands.values import File, OwnText, Upload
from lessons.kit.cost import Cost
from lessons.kit.lab import Outcome, Turn, command
from lessons.kit.reply import Button, Refusal
from lessons.kit.text import quoted
from lessons.next_word import lists
from lessons.next_word.models import MODELS, fit
from lessons.next_word.state import DATASET, EPOCHS, NETWORK, Built, Kind, NextWordState, OwnList
from lessons.next_word.views import changed_to

# Seconds for each name and epoch, and each letter of the longest name.
SECONDS = {"mlp": 2e-6, "transformer": 7e-6}
BRING = (
    Button.asking("Type a list", "/names", "entries"),
    Button.asking("Attach a list", "/names", "file"),
)


def _build(turn: Turn[NextWordState], state: NextWordState, kind: Kind, epochs: int) -> Outcome:
    names = lists.list_of(turn, state)
    model = MODELS[kind](names, state.rng("weights"))
    train, held_out = zip(*fit(model, names, epochs, state.rng("order"), turn.report), strict=True)
    built = Built(
        kind=kind,
        dataset=state.dataset,
        weights=turn.arrays.put(weights=model.weights),
        parameters=model.weights.size,
        train_loss=tuple(score.loss for score in train),
        val_loss=tuple(score.loss for score in held_out),
        train_accuracy=train[-1].accuracy,
        val_accuracy=held_out[-1].accuracy,
    )
    return changed_to(turn, state.having_built(built))


@command("count", "Build a model of names by counting which letter follows which")
def count(turn: Turn[NextWordState], options: Options) -> Outcome:
    return _build(turn, turn.state, "pairs", epochs=0)


class TrainOptions(Options):
    epochs: Annotated[int, EPOCHS] = option(EPOCHS_OPTION)
    model: Annotated[Kind | None, NETWORK] = option("Which network. It stays chosen", None)


def _cost(state: NextWordState, options: TrainOptions) -> Cost:
    own = state.own_in_use
    size = own.entries * own.longest if own else 5000 * 11
    return Cost(0.2 + options.epochs * (0.003 + size * SECONDS[options.model or state.model]))


@shared_command("train", estimate=_cost)
def train(turn: Turn[NextWordState], options: TrainOptions) -> Outcome:
    state = turn.state.changed(model=options.model or turn.state.model)
    return _build(turn, state, state.model, options.epochs)


class NamesOptions(Options):
    entries: Annotated[str | None, OwnText(3000)] = option(
        f"{lists.FEWEST} or more names, towns or other words, with commas between", None
    )
    file: Annotated[Upload | None, File(1)] = option(
        "Or a .txt, .csv or .xlsx file, with one on each line", None
    )


@command(
    "names", "Bring a list of your own to learn from", estimate=lambda state, options: Cost(0.5)
)
def names(turn: Turn[NextWordState], options: NamesOptions) -> Outcome:
    if not options.entries and not options.file:
        raise Refusal(
            "Bring names, towns, dinosaurs or any other words. Hundreds work best.", *BRING
        )
    typed = lists.entries_typed(options.entries or "")
    kept, repeats, unfit, rude = lists.sort_out(
        [*typed, *(lists.entries_in(options.file) if options.file else ())]
    )
    reference = turn.arrays.put(entries=np.array(kept))
    own = OwnList(reference=reference, entries=len(kept), longest=max(map(len, kept)))
    # Models of an earlier list have another alphabet, and can't be compared.
    built = [each for each in turn.state.built if each.dataset != "mine" or own == turn.state.own]
    outcome = changed_to(
        turn, turn.state.changed(view="list", dataset="mine", own=own, built=built)
    )
    notes = [f"Repeats left out: {repeats:,}."] if repeats else []
    if rude:
        notes.append(f"Left out as often rude or hurtful: {rude:,}.")
    if unfit:
        first = quoted(unfit[0])
        notes.append(
            f"Left out as too long or not made of letters: {len(unfit):,}, such as {first}."
        )
    notes.append("`/dataset names` goes back to the first names.")
    return replace(outcome, text=f"{outcome.text}\n{' '.join(notes)}")


@setting_command("dataset", DATASET)
def dataset(turn: Turn[NextWordState], name: str) -> Outcome:
    if name == "mine" and turn.state.own is None:
        raise Refusal("You haven't brought a list yet.", *BRING)
    return changed_to(turn, turn.state.changed(view="list", dataset=name))
