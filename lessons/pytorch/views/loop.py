"""The loop as code, and the menus that change it by taps."""

from collections.abc import Sequence

from lessons.kit.commands.line import write_line
from lessons.kit.lab import Outcome, Suggestion
from lessons.kit.reply import Button, Menu
from lessons.pytorch import code
from lessons.pytorch.state import NO_LINE, PLACES, USUAL_LOOP, VERSION_OF, TorchState, job_of


def loop_outcome(state: TorchState) -> Outcome:
    return Outcome(
        text=f"**Your loop, for each epoch**\n{code.block(code.epoch_code(state.loop))}",
        state=state,
        results={"lines": " ".join(state.lines), "calls_eval": state.calls_eval},
        menus=loop_menus(state),
        try_next=Suggestion("Run it when you are ready.", f"/train {state.epochs}"),
    )


def loop_menus(state: TorchState) -> list[Menu]:
    lines = state.lines
    in_use = {job_of(line): line for line in lines}
    # In the alphabet's order, which doesn't give the right one away.
    on_offer = [in_use.get(job, job) for job in sorted(USUAL_LOOP.lines)]
    without = {line: [each for each in lines if each != line] for line in on_offer}
    versions = [
        _choice(line, [line if job_of(each) == job_of(line) else each for each in lines])
        for pair in VERSION_OF.items()
        for line in pair
        if job_of(line) in in_use and line not in lines
    ]
    evaluating = Button(
        label="Check without model.eval()" if state.calls_eval else "Check after model.eval()",
        line=write_line("loop", eval="no" if state.calls_eval else "yes"),
    )
    menus = {
        "Add a line, or move it last": [_choice(e, [*without[e], e]) for e in on_offer],
        "Take a line out": [_choice(each, without[each]) for each in lines],
        "Use another version": [*versions, evaluating],
    }
    return [Menu(prompt=prompt, choices=tuple(each)) for prompt, each in menus.items() if each]


def _choice(named: str, lines: Sequence[str]) -> Button:
    places = dict(zip(PLACES, lines or [NO_LINE], strict=False))
    return Button(label=code.LINES[named], line=write_line("loop", **places))
