"""What live questions add to the service."""

from bot.classes.live import joining, leading, posts
from bot.classes.live import opening as asking
from bot.service.context import Feature, for_teachers
from lessons.kit.reply import Button

FEATURE = Feature(
    (*asking.COMMANDS, *leading.COMMANDS, *joining.COMMANDS),
    chores=[posts.counts_to_refresh],
    home=[for_teachers(Button(label="Live class", line="/live ask"), in_lesson=True)],
)
