"""The notebooks that learners have handed in."""

from bot.storage.coursework import HandIn, Source
from bot.storage.database import Transaction, fetch, matching, upsert
from bot.storage.tables import hand_ins


def load_hand_ins(
    transaction: Transaction, server: str, learner: str | None = None
) -> list[HandIn]:
    """Loads them without their code. Of one learner's for one notebook, the best comes last."""
    return fetch(transaction, HandIn, hand_ins, *matching(hand_ins, server=server, learner=learner))


def save_hand_in(transaction: Transaction, server: str, new: HandIn, source: str) -> int:
    """Saves it in place of any with the same score, and returns the learner's best score."""
    theirs = [
        e for e in load_hand_ins(transaction, server, new.learner) if e.notebook == new.notebook
    ]
    values = new.model_dump() | {"source": source}
    if old := next((each for each in theirs if each.passed == new.passed), None):
        ever = dict.fromkeys(f"{old.mistakes_ever} {new.mistakes}".split())
        values |= {"first_at": old.first_at, "mistakes_ever": " ".join(ever)}
    key = {name: values.pop(name) for name in ("learner", "notebook", "passed")}
    upsert(transaction, hand_ins, {"server": server, **key}, **values)
    return max(each.passed for each in (new, *theirs))


def load_sources(transaction: Transaction, server: str, learner: str | None = None) -> list[Source]:
    """Loads the functions of each hand-in, in the same order."""
    return fetch(transaction, Source, hand_ins, *matching(hand_ins, server=server, learner=learner))
