"""What /ask and /glossary add to the service."""

from bot.learning.ask import answering, glossary
from bot.service.context import Feature

FEATURE = Feature((answering.ask, answering.show, glossary.glossary))
