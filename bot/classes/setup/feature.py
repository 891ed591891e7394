"""What set-up adds to the service."""

from bot.classes.setup import building, channel
from bot.service.context import Feature

FEATURE = Feature((building.setup, channel.channel_settings))
