"""What set-up adds to the service."""

from bot.classes.setup import building, channel
from bot.service.context import Feature, for_teachers
from lessons.kit.reply import Button

FEATURE = Feature(
    (building.setup, channel.channel_settings),
    home=[
        for_teachers(Button(label="Set up the course", line="/class setup")),
        for_teachers(
            Button.asking(
                "This channel's rules", "/class channel", "replies", "lock", "unlock", "lesson"
            ),
            in_lesson=True,
        ),
    ],
)
