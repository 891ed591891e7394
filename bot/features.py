"""Every feature, in the order in which Discord is given their commands."""

from bot.classes.authoring.feature import FEATURE as AUTHORING
from bot.classes.datasets.feature import FEATURE as DATASETS
from bot.classes.gradebook.feature import FEATURE as GRADEBOOK
from bot.classes.homework.feature import FEATURE as HOMEWORK
from bot.classes.inbox.feature import FEATURE as INBOX
from bot.classes.live.feature import FEATURE as LIVE
from bot.classes.privacy.feature import FEATURE as PRIVACY
from bot.classes.setup.feature import FEATURE as SETUP
from bot.learning.ask.feature import FEATURE as ASK
from bot.learning.code.feature import FEATURE as CODE
from bot.learning.controls.feature import CANCEL
from bot.learning.controls.feature import FEATURE as CONTROLS
from bot.learning.exercises.feature import FEATURE as EXERCISES
from bot.learning.explain.feature import FEATURE as EXPLAIN
from bot.learning.help.feature import FEATURE as HELP
from bot.learning.home.feature import FEATURE as HOME
from bot.learning.quiz.feature import FEATURE as QUIZ
from bot.learning.sharing.feature import FEATURE as SHARING
from bot.learning.steps.feature import FEATURE as STEPS

FEATURES = (
    *(STEPS, HOME, CONTROLS, QUIZ, EXERCISES, CODE, EXPLAIN, ASK, HELP, SHARING, CANCEL),
    *(SETUP, GRADEBOOK, AUTHORING, DATASETS, LIVE, HOMEWORK, INBOX, PRIVACY),
)
