"""The replies about distilgpt2: one head on a text, all heads by habit, and heads switched off."""

import numpy as np

from engine.parts.losses import softmax
from engine.transformer.network import ALL_ON
from lessons.attention import probes
from lessons.attention.charts import grids as charts
from lessons.attention.state import HABIT, HEAD, LAYER, NO_HEADS, AttentionState
from lessons.kit.commands.line import write_line
from lessons.kit.lab import Outcome, Picture, Turn
from lessons.kit.reply import Button
from lessons.kit.text import counted, listed, percent
from lessons.language_lab.distilgpt2 import language_model
from lessons.language_lab.writing import candidate, shown, visible

LOOKS_AT = {
    "previous": "the token just before",
    "copying": "what followed the same token earlier",
    "first": "the first token",
}
WHERE = {"copying": " over the tokens that repeat"}
CLEAR_HABIT, LEADERS = 0.5, 6
OWN_TEXT = Button.asking("Try my own text", "/attention", "text", "layer", "head")
SWITCH_OFF = Button.asking("Switch heads off", "/heads", "off")
ALL_BACK_ON = Button(label="All heads on", line=f"/heads off:{NO_HEADS}")
OFF_NOTE = "Switched off: {}. Such a head still looks, but hands nothing on."


def head_view(turn: Turn[AttentionState]) -> Outcome:
    state, model = turn.state, language_model(turn.host)
    reading = probes.read(model, state.prompt, state.real_switches)
    weights, pieces = reading.attention[state.layer - 1, state.head - 1], model.pieces(state.prompt)
    habits = {habit: probes.share_of(habit, state.prompt, weights) for habit in HABIT.names}
    shares = {habit: None if share is None else float(share) for habit, share in habits.items()}
    most, best = int(weights[-1].argmax()), int(reading.next_scores.argmax())
    favourite, chance = candidate(model, state.prompt, best), softmax(reading.next_scores)[best]
    title = f"Layer {state.layer}, head {state.head}"
    finding = (
        f"The last token, {shown(pieces[-1])}, looks most at token {most + 1}, "
        f"{shown(pieces[most])}, with {weights[-1, most]:.0%} of its attention."
    )
    clear = [
        f"It gives {share:.0%} to {LOOKS_AT[habit]}, on average{WHERE.get(habit, '')}."
        for habit, share in shares.items()
        if share and share > CLEAR_HABIT
    ]
    lines = [
        f"**{title}.** {finding}",
        *clear[:1],
        f"The whole model's guess for the next token is {shown(favourite)}, at "
        f"{percent(float(chance))}.",
    ]
    if state.off != NO_HEADS:
        lines.append(OFF_NOTE.format(state.off))
    if len(pieces) > charts.MOST_DRAWN:
        lines.append(f"The chart has the first {charts.MOST_DRAWN} of your {len(pieces)} tokens.")
    text = model.decode(state.prompt)
    layer, head = divmod(((state.layer - 1) * HEAD.high + state.head), HEAD.high)
    onward = write_line("attention", text, layer=layer % LAYER.high + 1, head=head + 1)
    return Outcome(
        text="\n".join(lines),
        results={
            "layer": state.layer,
            "head": state.head,
            "tokens": pieces,
            "token_count": len(pieces),
            "weights": weights,
            **{f"{habit}_share": share for habit, share in shares.items()},
            "favourite": visible(favourite.removeprefix(" ")),
            "favourite_chance": float(chance),
        },
        pictures=[Picture(f"{title}. {finding}", lambda: charts.head(title, pieces, weights))],
        buttons=[
            Button(label="Next head", line=onward),
            Button.asking("Pick a head", write_line("attention", text), "layer", "head"),
            OWN_TEXT,
        ],
    )


def map_view(turn: Turn[AttentionState]) -> Outcome:
    state = turn.state
    reading = probes.read(language_model(turn.host), probes.TWICE, state.real_switches)
    scores = probes.share_of(state.find, probes.TWICE, reading.attention)
    assert scores is not None  # the random tokens repeat, so each habit has its places
    order = (divmod(int(k), HEAD.high) for k in np.argsort(-scores, axis=None)[:LEADERS])
    leaders = {f"{layer + 1}.{head + 1}": float(scores[layer, head]) for layer, head in order}
    title = f"Attention on {LOOKS_AT[state.find]}"
    named = listed([f"{name} with {score:.0%}" for name, score in leaders.items()])
    off = state.real_switches.heads_off
    text = (
        f"**Which heads look at {LOOKS_AT[state.find]}?** I gave the model "
        f"{probes.RANDOM_TOKENS} random tokens, twice over. Each square is one head, with the "
        "percentage of its attention that went there."
    )
    return Outcome(
        text=f"{text}\n{OFF_NOTE.format(state.off)}" if off else text,
        results={"find": state.find, "scores": scores, "leaders": list(leaders)},
        pictures=[
            Picture(f"{title}. As layer.head: {named}.", lambda: charts.heads(title, scores, off))
        ],
        buttons=[OWN_TEXT, SWITCH_OFF, ALL_BACK_ON] if off else [OWN_TEXT, SWITCH_OFF],
    )


def damage_view(turn: Turn[AttentionState]) -> Outcome:
    state, model = turn.state, language_model(turn.host)
    whole, now = probes.losses(model, ALL_ON), probes.losses(model, state.real_switches)
    count = len(state.real_switches.heads_off)
    lead = f"{counted(count, 'head')} off: {state.off}." if count else "All heads are on."
    finding = " ".join(
        f"{test}, the loss is {after:.2f}"
        + (f", against {before:.2f} with all on." if count else ".")
        for test, before, after in zip(
            ("On copying random tokens", "On one ordinary sentence"), whole, now, strict=True
        )
    )
    tests = {
        "Copying random tokens": (whole.copying, now.copying),
        "An ordinary sentence": (whole.ordinary, now.ordinary),
    }
    return Outcome(
        text=f"**{lead}**\n{finding} Lower is better.",
        results={
            "heads_off": count,
            "copying_loss": now.copying,
            "ordinary_loss": now.ordinary,
            "usual_copying_loss": whole.copying,
            "usual_ordinary_loss": whole.ordinary,
        },
        pictures=[Picture(f"Bars of the loss. {finding}", lambda: charts.damage(tests, count))],
        buttons=[SWITCH_OFF, ALL_BACK_ON] if count else [SWITCH_OFF],
    )
