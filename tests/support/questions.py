"""A small lesson with each kind of question, and answering them."""

import re

from tests.bot.classes.helpers import SMALL_LESSON

TYPED = """
[[questions]]
id = "scale"
topic = "Scaling"
text = "With dropout {p}, a kept neuron has {value}. What does it pass on?"
numbers = { p = { from = 0.1, to = 0.7, step = 0.1 }, value = { from = 2, to = 30 } }
answer = "value / (1 - p)"
why = "It is {answer}."
mistakes = [{ value = "value / p", why = "Divide by the chance of being kept." }]
"""
CHART = """
[[questions]]
id = "dark"
text = "Are any dark?"
variants = [{ p = 0.5 }, { p = 0.7 }]
chart = ["/dropout {p}"]
claims = [{ says = "Some are.", result = "dropped", at_least = 1 }]
answers = [{ text = "Some", right = true, why = "Look." }, { text = "None", why = "Look." }]
"""
WITH_QUESTIONS = SMALL_LESSON + TYPED


def right_number(card):
    p, value = map(float, re.findall(r"dropout ([\d.]+), a kept neuron has (\d+)", card.text)[-1])
    return str(value / (1 - p))


def letter_of(card, text):
    return "ABCDE"[card.results["choices"].index(text)]


def right_answer(script, learner, number, misses=0):
    """What to type for a built-in question, by the seed that the quiz deals with."""
    question = script.questions[number - 1]
    dealt = question.deal(f"{learner}/{question.id}" + "/again" * misses)
    if question.answer:
        return repr(dealt.numbers["answer"])
    return "ABCDE"[[each.right for each in dealt.answers].index(True)]


EXERCISE = """
[[exercises]]
id = "rate"
title = "Keep so many"
text = "Keep {kept} of {neurons}."
numbers = { kept = { from = 6, to = 60 }, neurons = "64", rate = "1 - kept / neurons" }
defaults = { layers = [32, 32] }
commands = ["dropout rate", "train epochs"]
solution = ["/dropout {rate}"]
goal.dropout = { at_least = -0.001, at_most = 0.001, plus = "rate" }
tries = 3
hints = ["It is the share dropped.", "Subtract."]
explain = "It is {rate}."
"""


def right_rate(card):
    return f"/dropout {1 - int(re.findall(r'Keep ([0-9]+) of', card.text)[-1]) / 64}"
