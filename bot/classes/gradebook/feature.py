"""What the gradebook adds to the service."""

from bot.classes.gradebook import commands
from bot.service.context import Feature

FEATURE = Feature(commands.COMMANDS)
