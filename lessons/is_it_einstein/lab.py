"""The #is-it-einstein lab."""

from lessons.is_it_einstein.commands import COMMANDS
from lessons.is_it_einstein.finder import FACE_MODELS
from lessons.is_it_einstein.state import FaceState
from lessons.is_it_einstein.views import show
from lessons.kit.lab import Lab

LAB = Lab(
    name="is-it-einstein", state=FaceState, commands=COMMANDS, show=show, extras=[FACE_MODELS]
)
