"""A learner's list, the models that they built from it, and their last prompt."""

from typing import Annotated, ClassVar, Literal, TypeAlias

from engine.transformer.generation import Sampling
from lessons.kit.commands.values import Choice, Number, Rate, Whole
from lessons.kit.lab import LabState, Record
from lessons.kit.reply import Results

EPOCHS = Whole(1, 300)
NETWORK = Choice("mlp", "transformer")
DATASET = Choice("names", "mine")
TEMPERATURE = Number(0, 3, ("0", "0.5", "1", "2"))
TOP_K = Whole(0, 1000)
TOP_P = Rate(1)

Kind: TypeAlias = Literal["pairs", "mlp", "transformer"]
View: TypeAlias = Literal["list", "model", "invented", "tokens", "prompt", "written"]


class OwnList(Record):
    reference: str  # to its entries
    entries: int
    longest: int


class Built(Record):
    """A model of one list. A loss curve starts before the first epoch; counts have one point."""

    kind: Kind
    dataset: str
    weights: str  # a reference
    parameters: int
    train_loss: tuple[float, ...]
    val_loss: tuple[float, ...]
    train_accuracy: float
    val_accuracy: float


class NextWordState(LabState):
    kept: ClassVar[tuple[str, ...]] = ("own", "built")

    view: View = "list"
    dataset: Annotated[str, DATASET] = "names"
    own: OwnList | None = None
    model: Annotated[Kind, NETWORK] = "mlp"  # which one /train trains
    built: tuple[Built, ...] = ()  # the latest of each kind for each list, the newest last

    temperature: Annotated[float, TEMPERATURE] = 1
    top_k: Annotated[int, TOP_K] = 0
    top_p: Annotated[float, TOP_P] = 1
    draws: int = 0  # how often text was drawn, so that each time gives another

    prompt: tuple[int, ...] = ()  # token ids, as are the next two
    watched: tuple[int, ...] = ()
    written: tuple[tuple[int, float], ...] = ()  # each with the chance that the model gave it

    @property
    def shareable(self) -> tuple[str, ...]:
        sampling = ("temperature", "top_k", "top_p", "draws")
        return ("seed", "view", "dataset", "model", "built", *sampling)

    @property
    def own_in_use(self) -> OwnList | None:
        return self.own if self.dataset == "mine" else None

    @property
    def is_personal(self) -> bool:
        """Whether replies stay private. A model's text does, until the learner shares it."""
        return self.own_in_use is not None or self.view not in ("list", "model")

    @property
    def way_to_own(self) -> str | None:
        return "/dataset mine" if self.own_in_use else None

    def facts(self) -> Results:
        return super().facts() | {"newest": self.models[-1].kind if self.models else None}

    @property
    def sampling(self) -> Sampling:
        return Sampling(self.temperature, self.top_k, self.top_p)

    @property
    def models(self) -> list[Built]:
        """The models of the list in use, the newest last."""
        return [each for each in self.built if each.dataset == self.dataset]

    def having_built(self, new: Built) -> "NextWordState":
        others = [old for old in self.built if (old.kind, old.dataset) != (new.kind, new.dataset)]
        return self.changed(view="model", built=(*others, new))
