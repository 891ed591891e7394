"""What homework adds to the service."""

from bot.classes.homework import (
    assigning,
    challenge,
    doing,
    home,
    moving,
    posts,
    standing,
    submitting,
    zones,
)
from bot.service.context import Feature

FEATURE = Feature(
    (
        zones.timezone,
        doing.list_homework,
        standing.open_homework,
        doing.begin_lesson,
        challenge.load_points,
        submitting.submit,
        standing.leaderboard,
        *assigning.COMMANDS,
        *moving.COMMANDS,
        *standing.COMMANDS,
    ),
    chores=[posts.reminders_to_post],
    home=[home.homework_section],
    grades_data=challenge.is_challenge_data,
)
