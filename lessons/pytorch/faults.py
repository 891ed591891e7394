"""Reads a loop for its faults. Each says what the code does, and not how a run will end."""

from engine.torch_loop import Loop
from lessons.pytorch.state import job_of

FAULTS = {
    "no-outputs": "The loss needs `outputs`, so `outputs = model(x)` must come before it.",
    "no-loss": "The loop uses `loss` before any line has worked it out.",
    "no-backward": "Without `backward()` there are no gradients, so the weights never change.",
    "no-step": "Without `step()`, nothing uses the gradients, so the weights never change.",
    "wiped": "`zero_grad()` removes the gradients before `step()` can use them, so the weights "
    "never change.",
    "early-step": "`step()` changes the weights between the forward pass and `backward()`. Move it "
    "after `backward()`.",
    "no-zero-grad": "Without `zero_grad()`, each step uses the sum of all gradients so far.",
    "softmax-twice": "`CrossEntropyLoss` takes a softmax itself, so yours is a second one.",
    "softmax-of-one": "The softmax of a single output is always 1, whatever the weights are.",
    "broadcast": "The outputs are a column and the targets are flat, so each output is compared "
    "with every target in its batch. PyTorch only warns of that.",
    "no-eval": "Without `eval()`, dropout stays on during the check.",
}


def faults_of(loop: Loop, has_classes: bool, drops: bool) -> list[str]:
    """Lists keys of FAULTS. A fault that stops the first batch hides the others."""
    at = {job_of(line): place for place, line in enumerate(loop.lines)}
    never = len(loop.lines)
    if "loss" not in at or at.get("backward", never) < at["loss"]:
        return ["no-loss"]
    if at.get("forward", never) > at["loss"]:
        return ["no-outputs"]
    found = {
        "softmax-twice": "softmax" in loop.lines and has_classes,
        "softmax-of-one": "softmax" in loop.lines and not has_classes,
        "broadcast": "flat-loss" in loop.lines and not has_classes,
        "no-eval": drops and not loop.calls_eval,
    }
    return [*_faults_of_order(at), *(name for name, applies in found.items() if applies)]


def _faults_of_order(at: dict[str, int]) -> list[str]:
    if missing := [f"no-{job}" for job in ("backward", "step") if job not in at]:
        return missing[:1]
    # The loop goes round, so its first line also comes after its last.
    since_backward = {job: (place - at["backward"]) % len(at) for job, place in at.items()}
    if since_backward.get("zero_grad", len(at)) < since_backward["step"]:
        return ["wiped"]
    if at["forward"] < at["step"] < at["backward"]:
        return ["early-step"]
    return [] if "zero_grad" in at else ["no-zero-grad"]
