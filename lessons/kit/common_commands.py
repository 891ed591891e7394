"""The commands that every lab has, and the wording of those that several labs share."""

from dataclasses import replace
from typing import Annotated, Any

from lessons.kit.declaration import Options, option
from lessons.kit.lab import SEED, Lab, LabCommand, LabState, Outcome, Turn, command

# Discord shows one description for a verb in every channel, so labs that share a verb take it here.
SHARED_SUMMARIES = {
    "train": "Let the network learn from its examples",
    "dataset": "Choose the examples to learn from",
    "layers": "Set how many hidden neurons each layer has",
    "activation": "Choose the bend that each neuron applies",
    "optimizer": "Choose the rule that turns gradients into steps",
    "lr": "Set the learning rate: the size of each step",
    "tune": "Change this lesson's other settings",
    "step": "Move on by some steps and see the arithmetic",
    "animate": "Watch it happen, as a GIF",
    "inspect": "Take a closer look at one part",
}


class SeedOptions(Options):
    number: Annotated[int, SEED] = option("Any whole number. The same one repeats a run exactly")


def common_commands(lab: Lab) -> list[LabCommand]:
    def shown(turn: Turn[Any], state: LabState, lead: str) -> Outcome:
        outcome = lab.show(replace(turn, state=state))
        return replace(outcome, state=state, text=f"{lead}\n{outcome.text}")

    @command("show", "See your experiment as it is now")
    def show(turn: Turn[Any], options: Options) -> Outcome:
        return lab.show(turn)

    @command("reset", "Go back to this lesson's first settings. Your data, runs and progress stay")
    def reset(turn: Turn[Any], options: Options) -> Outcome:
        lead = "**Back to the first settings.** `/undo` takes this back."
        return shown(turn, turn.state.reset(turn.fresh), lead)

    @command("seed", "Change the luck: the number behind every random choice")
    def seed(turn: Turn[Any], options: SeedOptions) -> Outcome:
        lead = f"**Seed {options.number}.** Random choices now come out differently."
        if options.number == turn.state.seed:
            lead = f"**Seed {options.number}**, as before."
        return shown(turn, turn.state.changed(seed=options.number), lead)

    # The service hands this command the earlier state.
    @command("undo", "Take back your last change")
    def undo(turn: Turn[Any], options: Options) -> Outcome:
        return shown(turn, turn.state, "**Your last change is undone.**")

    @command("opening", "See this lesson's first picture", buttons_only=True)
    def opening(turn: Turn[Any], options: Options) -> Outcome:
        return (lab.opening or lab.show)(turn)

    return [show, reset, seed, undo, opening]
