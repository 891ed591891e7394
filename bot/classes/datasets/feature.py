"""What a class's table adds to the service."""

from bot.classes.datasets import giving
from bot.service.context import Feature

FEATURE = Feature((giving.give, giving.take_back), home=[giving.table_section])
