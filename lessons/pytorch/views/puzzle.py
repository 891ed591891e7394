"""The reply to /diagnose: four curves, and how the learner's answers fared."""

from collections.abc import Sequence

from lessons.kit.commands.line import write_line
from lessons.kit.explained import Figure
from lessons.kit.lab import Outcome, Picture, Turn
from lessons.kit.reply import Button
from lessons.kit.text import listed, number
from lessons.pytorch.charts.curves import TRAINING, draw_puzzle
from lessons.pytorch.puzzle import LETTERS, SUSPECTS, bugs_of, curves_of
from lessons.pytorch.state import ANSWER_OPTIONS, CASE, TorchState

NAME_THEM = Button.asking("Name the bugs", "/diagnose", *ANSWER_OPTIONS)
CASES_ON = 7  # shares no factor with 24, so every order comes up before one returns


def puzzle_outcome(
    turn: Turn[TorchState], state: TorchState, answers: Sequence[str] = ()
) -> Outcome:
    bugs, by_bug = bugs_of(state.case), curves_of(state.seed, turn.arrays)
    curves = {letter: by_bug[bug] for letter, bug in zip(LETTERS, bugs, strict=True)}
    ends = {letter: number(curve[-1]) for letter, curve in curves.items()}
    titled = {f"{letter}: ends at {ends[letter]}": curve for letter, curve in curves.items()}
    alt = " ".join(
        f"{letter} starts at {number(curve[0])}, stays between {number(curve.min())} and "
        f"{number(curve.max())}, and ends at {ends[letter]}."
        for letter, curve in curves.items()
    )
    text = f"**Which is which?** The four loops are {listed([f'`{name}`' for name in SUSPECTS])}."
    results: dict[str, object] = {"last_losses": [curve[-1] for curve in curves.values()]}
    button = NAME_THEM
    if answers:
        missed = {bug for given, bug in zip(answers, bugs, strict=True) if given != bug}
        wrong = [name for name in SUSPECTS if name in missed]  # the curves' order would tell
        results["named_right"] = len(bugs) - len(wrong)
        signs = (SUSPECTS[name].sign for name in wrong)
        text = "\n".join([f"**You named {len(bugs) - len(wrong)} of {len(bugs)} right.**", *signs])
        if not wrong:
            following = (state.case - 1 + CASES_ON) % CASE.high + 1
            button = Button(label="Shuffle them", line=write_line("diagnose", case=following))
    return Outcome(
        text=text,
        state=state,
        results=results,
        figures=[Figure(f"Last loss of {letter}", end, TRAINING) for letter, end in ends.items()],
        pictures=[Picture(f"Four curves of training loss. {alt}", lambda: draw_puzzle(titled))],
        buttons=[button],
    )
