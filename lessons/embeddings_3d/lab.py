"""The #embeddings-3d lab."""

from lessons.embeddings_3d.commands import COMMANDS
from lessons.embeddings_3d.download import DOWNLOAD
from lessons.embeddings_3d.state import WordsState
from lessons.embeddings_3d.views import show
from lessons.kit.lab import Lab

LAB = Lab(name="embeddings-3d", state=WordsState, commands=COMMANDS, show=show, download=DOWNLOAD)
