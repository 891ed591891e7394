"""What live questions add to the service."""

from bot.classes.live import joining, leading, opening, posts
from bot.service.context import Feature, for_teachers
from lessons.kit.reply import Button

FEATURE = Feature(
    (
        opening.ask,
        opening.ask_instead,
        leading.tally,
        leading.revote,
        leading.run,
        leading.results,
        leading.move_on,
        leading.post_again,
        joining.vote,
        joining.try_it,
        joining.show,
    ),
    chores=[posts.counts_to_refresh],
    home=[for_teachers(Button(label="Live class", line="/live ask"), in_lesson=True)],
)
