"""What exporting and erasing add to the service."""

from bot.classes.privacy import ending, erasing, mydata
from bot.service.context import Feature

FEATURE = Feature(
    (ending.end, ending.confirm, mydata.export, mydata.delete, mydata.confirm),
    chores=[erasing.erasures_to_finish],
)
