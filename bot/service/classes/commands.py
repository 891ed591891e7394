"""Every command for running a class, in the order in which Discord is given them."""

from bot.service.classes import (
    channel_settings,
    overview,
    own_lessons,
    removing,
    roster,
    setup,
    zones,
)
from bot.service.classes.homework import (
    assigning,
    challenge,
    doing,
    leaderboard,
    marking,
    moving,
    opening,
    submitting,
)
from bot.service.classes.live import asking, joining, leading

COMMANDS = (
    setup.setup,
    channel_settings.channel_settings,
    zones.timezone,
    *overview.COMMANDS,
    *roster.COMMANDS,
    *own_lessons.COMMANDS,
    *removing.COMMANDS,
    *asking.COMMANDS,
    *leading.COMMANDS,
    *joining.COMMANDS,
    doing.list_homework,
    opening.open_homework,
    doing.begin_lesson,
    challenge.load_points,
    submitting.submit,
    leaderboard.leaderboard,
    *assigning.COMMANDS,
    *moving.COMMANDS,
    *marking.COMMANDS,
)
