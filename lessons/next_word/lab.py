"""The #next-word lab."""

from lessons.kit.lab import SEED_SETTING, Lab, Setting
from lessons.kit.reply import Button
from lessons.next_word.commands import COMMANDS
from lessons.next_word.commands.letters import BRING
from lessons.next_word.state import NextWordState
from lessons.next_word.views import show

SETTINGS = (
    Setting("dataset", "List to learn from", lambda state: state.dataset if state.own else None),
    Setting("temperature", "Temperature", via="sampling temperature"),
    Setting("top_k", "Top-k", via="sampling top_k"),
    Setting("top_p", "Top-p", via="sampling top_p"),
    SEED_SETTING,
)
TOOLS = (
    Button.asking("Train a network on the list", "/train 5", "epochs", "model"),
    Button.asking("See the next token's chances", "/prompt", "text", "words"),
    *BRING,
)

LAB = Lab(
    name="next-word",
    state=NextWordState,
    commands=COMMANDS,
    show=show,
    settings=SETTINGS,
    tools=TOOLS,
)
