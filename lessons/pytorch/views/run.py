"""The reply to /train: the loop's curve or its error, and what is wrong with its code."""

import re
from typing import NamedTuple

import numpy as np

from engine.data.datasets import Dataset, accuracy
from engine.mlp.network import raw_outputs
from engine.mlp.parameters import Network
from engine.parts.losses import softmax
from engine.torch_loop import History, broadcast_warning
from lessons.kit.explained import Figure
from lessons.kit.lab import Outcome, Picture
from lessons.kit.text import counted, number, percent
from lessons.pytorch import code
from lessons.pytorch.charts.curves import CHECKED, TRAINING, draw_run
from lessons.pytorch.faults import FAULTS
from lessons.pytorch.state import TorchState
from lessons.pytorch.training import as_tensors
from lessons.pytorch.views.loop import loop_menus


class Trial(NamedTuple):
    """The learner's run, and the usual loop's where theirs has a fault and raised no error."""

    own: History
    network: Network
    faults: list[str]
    usual: History | None


def run_outcome(state: TorchState, data: Dataset, trial: Trial) -> Outcome:
    own, usual = trial.own, trial.usual
    results = _results(as_tensors(data), trial)
    finding, figures = _finding(own, results.get("val_accuracy"))
    lines = [code.block(own.error, "text")] if own.error else []
    lines += [FAULTS[name] for name in trial.faults]
    if "broadcast" in trial.faults:
        lines.append(code.block(broadcast_warning(min(state.batch, len(data.train.x))), "text"))
        if state.batch == 1:
            lines.append("A batch of 1 has only its own target, so here that does no harm.")
    if not (state.calls_eval or state.has_dropout):
        lines.append("This network has no dropout, so leaving out `eval()` changes nothing.")
    if usual and usual.diverged:
        lines.append("With these settings, the usual loop overflows.")
    elif usual:
        shown = number(usual.val_loss[-1])
        lines.append(f"From the same start, the usual loop's validation loss ends at {shown}.")
        how = "The five lines in their usual order, on the same first weights and batches."
        figures.append(Figure("The usual loop's validation loss", shown, how))
    lines.append(code.block(code.epoch_code(state.loop)))
    alt = "Training and validation loss by epoch. " + re.sub("[*`]", "", finding)
    has_curve = not own.error and np.isfinite(own.train_loss[0])
    return Outcome(
        text=f"{finding}\n" + "\n".join(lines),
        state=state,
        results=results | {"faults": trial.faults, "is_sound": not trial.faults},
        figures=figures,
        pictures=[Picture(alt, lambda: draw_run(own, usual))] if has_curve else [],
        menus=loop_menus(state),
    )


def _finding(own: History, val_accuracy: object) -> tuple[str, list[Figure]]:
    epochs = len(own.train_loss)
    if own.error:
        return f"**The loop stopped with an error in epoch {epochs + 1}.**", []
    if own.diverged:
        text = (
            f"**The loss overflowed in epoch {epochs}.** PyTorch would go on, and show `inf` or "
            "`nan`. A lower `/lr` often helps."
        )
        return text, [Figure("Overflow", f"epoch {epochs}", "The numbers outgrew 32 bits then.")]
    train, val = number(own.train_loss[-1]), number(own.val_loss[-1])
    text = (
        f"**After {counted(epochs, 'epoch')}, training loss is {train} and validation loss {val}.**"
    )
    figures = [Figure("Validation loss", val, CHECKED), Figure("Training loss", train, TRAINING)]
    if isinstance(val_accuracy, float):
        text += f" Validation accuracy is {percent(val_accuracy)}."
        how = "The share of validation examples whose own class got the largest logit."
        figures.append(Figure("Validation accuracy", percent(val_accuracy), how))
    return text, figures


@np.errstate(all="ignore")
def _results(data: Dataset, trial: Trial) -> dict[str, object]:
    own, usual = trial.own, trial.usual
    results: dict[str, object] = {
        "epochs": len(own.train_loss),
        "error": own.error,
        "stopped": own.error is not None,
        "diverged": own.diverged,
    }
    if own.error or own.diverged or own.val_outputs is None:
        names = ("train_loss", "val_loss", "best_val_loss", "best_epoch", "largest_rise")
        return results | dict.fromkeys(names)
    curve = np.array(own.train_loss)
    results |= {
        "train_loss": own.train_loss[-1],
        "val_loss": own.val_loss[-1],
        "best_val_loss": min(own.val_loss),
        "best_epoch": int(np.argmin(own.val_loss)) + 1,
        "lowest_train_loss": curve.min(),
        "largest_rise": np.max(curve - np.minimum.accumulate(curve)),
        "val_loss_range": np.ptp(own.val_loss),
    }
    if data.class_names:
        outputs = raw_outputs(trial.network, data.train.x)[0]
        results["train_accuracy"] = float(accuracy(softmax(outputs), data.train.y))
        results["val_accuracy"] = float(accuracy(softmax(own.val_outputs), data.validation.y))
    if usual and not usual.diverged:
        results |= {
            "usual_train_loss": usual.train_loss[-1],
            "usual_val_loss": usual.val_loss[-1],
            "usual_best_val_loss": min(usual.val_loss),
        }
    return results
