"""What live questions add to the service."""

from bot.classes.live import asking, joining, leading, posts
from bot.service.context import Feature

FEATURE = Feature(
    (*asking.COMMANDS, *leading.COMMANDS, *joining.COMMANDS), chores=[posts.counts_to_refresh]
)
