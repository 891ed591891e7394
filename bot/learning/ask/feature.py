"""What /ask adds to the service."""

from bot.learning.ask import answering
from bot.service.context import Feature

FEATURE = Feature((answering.ask, answering.show))
