"""What homework adds to the service."""

from bot.classes.homework import (
    assigning,
    challenge,
    competition,
    doing,
    explanations,
    finding,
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
        competition.load_table,
        submitting.submit,
        standing.leaderboard,
        assigning.assign,
        assigning.withdraw,
        moving.extend,
        moving.confirm,
        standing.score,
        standing.review,
        explanations.judge,
    ),
    chores=[posts.reminders_to_post],
    home=[home.homework_section],
    activity=submitting.find_homework_activity,
    homework_of=finding.own_homework,
    is_graded_data=lambda *asked: (
        challenge.is_challenge_data(*asked) or competition.is_competition_data(*asked)
    ),
)
