"""The #is-it-einstein lab."""

from lessons.is_it_einstein.commands import COMMANDS
from lessons.is_it_einstein.finder import FACE_MODELS
from lessons.is_it_einstein.state import FaceState
from lessons.is_it_einstein.views import show
from lessons.kit.lab import SEED_SETTING, Lab, Setting
from lessons.kit.reply import Button

SETTINGS = (
    Setting("scanner", "What the scanner compares"),
    Setting(
        "portraits",
        "Portraits to learn from",
        lambda s: s.portraits if s.scanner == "descriptor" else None,
    ),
    Setting(
        "copies_of", "Photo to learn from", lambda s: s.copies_of if s.scanner == "pixels" else None
    ),
    Setting("threshold", "Threshold"),
    SEED_SETTING,
)
TOOLS = (
    Button.asking(
        "Scan a face from the gallery", "/scan", "face", "blur", "rotate", "cover", "map"
    ),
    Button.asking("Scan a photo of your own", "/scan", "photo", "blur", "rotate", "cover", "map"),
)

LAB = Lab(
    name="is-it-einstein",
    state=FaceState,
    commands=COMMANDS,
    show=show,
    extras=[FACE_MODELS],
    settings=SETTINGS,
    tools=TOOLS,
)
