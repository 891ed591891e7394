"""The commands of #embeddings-3d."""

from lessons.embeddings_3d.commands.compare import near, odd, similarity
from lessons.embeddings_3d.commands.space import analogy, animate, train, words
from lessons.embeddings_3d.views.parts import PARTS
from lessons.kit.commands.shared import inspect_command

COMMANDS = (near, similarity, odd, words, analogy, animate, train, inspect_command(PARTS))
