"""The commands of #next-word."""

from lessons.next_word.commands import drawing, letters

COMMANDS = (
    *(letters.count, letters.train, drawing.invent, letters.names, letters.dataset),
    *(drawing.tokens, drawing.prompt, drawing.generate, drawing.sampling),
)
