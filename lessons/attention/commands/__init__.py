"""The commands of #attention."""

from lessons.attention.commands import real, small

COMMANDS = (small.mix, small.train, small.dataset, small.tune, real.attention, real.heads)
