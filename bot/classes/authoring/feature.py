"""What teachers' own lessons add to the service."""

from bot.classes.authoring import removing, uploading
from bot.service.context import Feature

FEATURE = Feature(
    (uploading.download, uploading.upload, uploading.place, removing.remove, removing.confirm)
)
