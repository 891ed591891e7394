"""What the gradebook adds to the service."""

from bot.classes.gradebook import commands
from bot.service.context import Feature, for_teachers
from lessons.kit.reply import Button

FEATURE = Feature(
    commands.COMMANDS,
    home=[
        for_teachers(
            Button(label="Class progress", line="/class progress"),
            Button(label="Gradebook", line="/class gradebook"),
        )
    ],
)
