"""A lab is a lesson's Python half: a state, and commands from (state, options) to an outcome."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict

from lessons.kit.array_store import ArrayStore
from lessons.kit.challenge import Challenge
from lessons.kit.class_table import ClassTables
from lessons.kit.commands.declaration import Declaration, Options, model_of
from lessons.kit.commands.values import Whole
from lessons.kit.cost import Cost
from lessons.kit.explained import Figure
from lessons.kit.reply import Attachment, Button, Menu, Results

if TYPE_CHECKING:
    from lessons.kit.charts.key import Drawing

SEED = Whole(0, 2**31 - 1)


class Record(BaseModel):
    """A state, or a part of one. It is saved as JSON, so every number in it must be finite."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class LabState(Record):
    """One learner's experiment."""

    # The fields that hold the learner's work, such as tables and runs. /reset leaves them alone.
    kept: ClassVar[tuple[str, ...]] = ()
    # For a setting, another that takes its place. A lock on the first holds both.
    overridden_by: ClassVar[dict[str, str]] = {}
    # The fields that say what is being measured. Where one differs, /ask compares no numbers.
    subject: ClassVar[tuple[str, ...]] = ()

    seed: Annotated[int, SEED] = 0

    @property
    def is_personal(self) -> bool:
        """Whether a reply may show the learner's own photo, table or sentences."""
        return False

    @property
    def shareable(self) -> tuple[str, ...]:
        """Lists the fields that can't hold anyone's file, table or text.

        While the others are untouched, learners share the results of equal commands.
        """
        return ()

    @property
    def way_to_own(self) -> str | None:
        """The line that returns to the learner's own table, picture or formula, if in use."""
        return None

    def belongings(self) -> list[str]:
        """Names what the learner has made or brought, so that /undo can say what it takes away."""
        return []

    def present(self, call: "Call") -> Mapping[str, object]:
        """Gives the values that the call's options have now, where no setting or fact has them."""
        return {}

    def facts(self) -> Results:
        """Returns what a step can need: the settings, and whatever a lab adds to them."""
        return self.model_dump(mode="json", exclude=set(self.kept))

    @property
    def data_key(self) -> str | None:
        """Names the examples in use, however the learner came by them."""
        return None

    def reset(self, fresh: Self) -> Self:
        """Returns the lesson's first settings, with the learner's work."""
        return fresh.changed(**{name: getattr(self, name) for name in self.kept})

    def changed(self, **changes: object) -> Self:
        return self.model_validate({**dict(self), **changes})

    def rng(self, purpose: str, *counters: int) -> np.random.Generator:
        """Returns a random stream that depends only on the seed and these arguments."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode()), *counters])


State = TypeVar("State", bound=LabState, covariant=True)


@dataclass(frozen=True)
class Host:
    """Where the machine that runs a command keeps downloaded models, and what a job brought."""

    data_dir: Path
    chosen: Mapping[str, Path] = field(default_factory=dict)  # by the setting of each Download
    tables: Mapping[str, bytes] = field(default_factory=dict)  # a class's, for walking its lesson


class DownloadFailed(Exception):
    """The message is for the host: it says what went wrong and how to mend it."""


@dataclass(frozen=True)
class Download:
    """Files that a lab fetches once."""

    title: str  # such as "the word vectors"
    setting: str  # with "word_vectors", CHALKNET_WORD_VECTORS names a host's own copy
    is_ready: Callable[[Host], bool]  # there and whole. It is asked often, so it must be quick
    fetch: Callable[[Host], object]  # raises DownloadFailed
    # For `chalknet doctor`: what keeps it from working, and how to mend that.
    problem: Callable[[Host], str | None] = lambda host: None
    share_done: Callable[[Host], float] | None = None  # while it is being fetched, from 0 to 1
    has_files: Callable[[Host], bool] = lambda host: False  # in the data folder, whole or not

    def is_damaged(self, host: Host) -> bool:
        return self.has_files(host) and not self.is_ready(host)


@dataclass(frozen=True)
class Turn(Generic[State]):
    """All that a command may read."""

    state: State
    fresh: State  # the lesson's defaults
    arrays: ArrayStore
    host: Host
    uses: Mapping[str, int]  # how often each of `Lab.counted` was used; /reset leaves it alone
    # Long work calls this with the share of it that is done, from 0 to 1. It is cheap.
    report: Callable[[float], None] = lambda share_done: None
    memory: str = ""  # what the lab last gave as an outcome's `memory`
    # The rest is the lesson's, and `perform` fills it in.
    locked: Sequence[str] = ()  # the settings that a teacher has locked
    allows: Callable[[str, LabState], bool] = lambda line, after: True  # a line, and its state
    set_up: Callable[["Turn[Any]", Any], "Outcome"] | None = None


class Picture(NamedTuple):
    """A chart that is drawn only if it will be seen. `alt` gives the finding, with its numbers."""

    alt: str
    draw: Callable[[], "Drawing"]
    name: str = "chart.png"


class Suggestion(NamedTuple):
    text: str
    line: str
    label: str = ""  # for its button, in place of the line

    @property
    def button(self) -> Button:
        if self.label:
            return Button(label=self.label, line=self.line, primary=True)
        return Button.typing(self.line, primary=True)

    @property
    def aside(self) -> Button:
        """Its button, for a reply whose main button is another."""
        return self.button.model_copy(update={"primary": False})


@dataclass(frozen=True, kw_only=True)
class Outcome:
    text: str  # what changed and what that means
    state: LabState | None = None  # None leaves it as it was
    results: Mapping[str, object] = field(default_factory=dict)  # the numbers behind the reply
    figures: Sequence[Figure] = ()  # the numbers that it shows, explained. The main one is first
    pictures: Sequence[Picture] = ()
    files: Sequence[Attachment] = ()
    buttons: Sequence[Button] = ()
    menus: Sequence[Menu] = ()
    memory: str | None = None  # what it must know from now on, whatever is reset or undone
    try_next: Suggestion | None = None  # shown unless the lesson's step says what comes next


def quick(state: Any, options: Any) -> Cost:
    return Cost(0.1)


@dataclass(frozen=True, kw_only=True, eq=False)
class LabCommand(Declaration):
    run: Callable[[Turn[Any], Any], Outcome]
    # Its cost, from (state, options). It runs before the command queues, so it must be instant. It
    # may raise a Refusal. Memory matters only beyond what its seconds and `overhead` suggest.
    estimate: Callable[[Any, Any], Cost] = quick
    # True where the reply must stay private and unsaved. It then has no Share button.
    confidential: Callable[[Any], bool] = lambda options: False
    # True where the command is handed the state before the last change, which is then forgotten.
    undoes: bool = False
    # What it can't run without. That is fetched when a learner first needs it.
    download: Download | None = None
    # True where it works out what to try, so that it is off for data that is set as graded work.
    advises: bool = False


class Call(NamedTuple):
    command: LabCommand
    options: Options


def command(
    name: str, summary: str, **details: Any
) -> Callable[[Callable[[Turn[Any], Any], Outcome]], LabCommand]:
    """Declares a function of (turn, options) as a command. See LabCommand for the details."""
    return lambda run: LabCommand(
        name=name, summary=summary, model=model_of(run), run=run, **details
    )


class Setting(NamedTuple):
    """A line of the Settings form. The command of its name sets it, or else /tune or /set."""

    name: str
    label: str  # in plain words, up to 45 characters
    # Gives its value, where that isn't the state's field of this name. "" is "not set", and None
    # leaves it out, for a setting that means nothing just now.
    read: Callable[[Any], object] | None = None
    via: str = ""  # another command and its option, such as "picture zoom"
    group: str = ""  # the heading that it is listed under

    def value_in(self, state: LabState) -> object:
        return self.read(state) if self.read else getattr(state, self.name)


SEED_SETTING = Setting("seed", "Seed (the luck)", group="Luck")


@dataclass(frozen=True, kw_only=True, eq=False)
class Lab:
    name: str
    state: type[LabState]
    commands: Sequence[LabCommand]
    # The picture of a state. /show, /reset, /seed and /undo answer with it.
    show: Callable[[Turn[Any]], Outcome]
    # A simpler picture for /start, where the usual one would be too much.
    opening: Callable[[Turn[Any]], Outcome] | None = None
    # Given a state and the locked settings: buttons for the lesson's first card, to choose data by.
    choices: Callable[[Any, Sequence[str]], Sequence[Button]] = lambda state, locked: ()
    # A form's changes are made in this order, so put first those that reset others.
    settings: Sequence[Setting] = ()
    runs_with: str = ""  # the command that a form may end with: "train" gives "Apply and train"
    # Tools has an entry for each command. These take the place of their commands' entries.
    tools: Sequence[Button] = ()
    # Given a state and a reply's results: the line with which others take over that run's settings.
    load_line: Callable[[Any, Mapping[str, Any]], str | None] = lambda state, results: None
    # Where it has one, a teacher can set "make it overfit, then fix it".
    challenge: type[Challenge[Any]] | None = None
    # Where it has them, a teacher can give a channel a table, and hold a competition on it.
    tables: ClassTables[Any] | None = None
    download: Download | None = None  # every command needs it, so the bot fetches it as it starts
    extras: Sequence[Download] = ()  # the lesson works without them, until `chalknet models`
    # What any command may take in this state, such as to hold and draw a large network.
    overhead: Callable[[Any], Cost] = lambda state: Cost()
    counted: Sequence[str] = ()  # the commands whose uses its commands may read

    def counts_in(self, uses: Mapping[str, int]) -> dict[str, int]:
        return {name: uses.get(name, 0) for name in self.counted}

    def downloads_for(self, commands: Iterable[LabCommand]) -> list[Download]:
        """Lists what must be there before these commands can run."""
        wanted = (self.download, *(each.download for each in commands))
        return list(dict.fromkeys(each for each in wanted if each))


def fetch_missing(downloads: Iterable[Download], host: Host) -> None:
    """Waits for those that aren't there yet. Raises DownloadFailed."""
    for download in downloads:
        if not download.is_ready(host):
            download.fetch(host)
