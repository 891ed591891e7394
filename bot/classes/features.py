"""Every class feature, in the order in which Discord is given their commands."""

from bot.classes.authoring.feature import FEATURE as AUTHORING
from bot.classes.datasets.feature import FEATURE as DATASETS
from bot.classes.gradebook.feature import FEATURE as GRADEBOOK
from bot.classes.homework.feature import FEATURE as HOMEWORK
from bot.classes.live.feature import FEATURE as LIVE
from bot.classes.privacy.feature import FEATURE as PRIVACY
from bot.classes.questions.feature import FEATURE as QUESTIONS
from bot.classes.setup.feature import FEATURE as SETUP

FEATURES = (SETUP, GRADEBOOK, AUTHORING, DATASETS, LIVE, HOMEWORK, QUESTIONS, PRIVACY)
