"""/train: tiny vectors from a tiny text."""

from dataclasses import replace
from typing import Annotated

from lessons.embeddings_3d import showing, views
from lessons.embeddings_3d.decency import check_decent
from lessons.embeddings_3d.spelling import LONGEST_WORD
from lessons.embeddings_3d.state import EPOCHS, WordsState
from lessons.embeddings_3d.tiny import sentences_in, train_tiny
from lessons.kit.common_commands import SHARED_SUMMARIES
from lessons.kit.declaration import Options, option
from lessons.kit.lab import Outcome, Suggestion, Turn, command
from lessons.kit.reply import Refusal
from lessons.kit.values import OwnText, tidy

WATCH = Suggestion("Watch the words move as they learn.", "/animate")


class TrainOptions(Options):
    epochs: Annotated[int, EPOCHS] = option("How many times to go through the text, such as 100")
    sentences: Annotated[str | None, OwnText(600)] = option(
        "Your own sentences for the tiny text, with full stops between them. Or none",
        None,
    )


def _checked(text: str) -> str:
    sentences = sentences_in(text)
    if text and min(map(len, sentences), default=0) < 2:
        raise Refusal(
            "A word learns from its neighbours, so each sentence needs two or more words."
        )
    for word in {word for sentence in sentences for word in sentence}:
        if len(word) > LONGEST_WORD:
            raise Refusal(f"A word can have up to {LONGEST_WORD} letters.")
        check_decent(word)
    return ". ".join(map(" ".join, sentences))


def estimate(state: WordsState, options: TrainOptions) -> float:
    return 0.1 + options.epochs * (1e-4 + 1e-6 * len(options.sentences or state.sentences))


@command("train", SHARED_SUMMARIES["train"], estimate=estimate)
def train(turn: Turn[WordsState], options: TrainOptions) -> Outcome:
    sentences = before = turn.state.sentences
    if options.sentences is not None:
        sentences = "" if tidy(options.sentences) == "none" else _checked(options.sentences)
    state = turn.state.changed(view="tiny", epochs=options.epochs, sentences=sentences)
    outcome = showing.outcome_of(views.tiny_view(state, train_tiny(state)), state, WATCH)
    if not before or (options.sentences and sentences.startswith(before)):
        return outcome
    note = "Your earlier sentences are out of the text. `/undo` brings them back."
    if options.sentences is None:
        note = "Your own sentences are still in the text. `sentences:none` takes them out."
    return replace(outcome, text=f"{outcome.text}\n{note}")
