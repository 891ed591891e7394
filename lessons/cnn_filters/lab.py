"""The #cnn-filters lab."""

from collections.abc import Callable

from lessons.cnn_filters.commands import COMMANDS
from lessons.cnn_filters.state import CnnState
from lessons.cnn_filters.views import show
from lessons.cnn_filters.views.reading import ANOTHER_PHOTO
from lessons.kit.lab import SEED_SETTING, Lab, Setting
from lessons.kit.reply import Button


def _filter_setting(name: str, usual: object) -> Callable[[CnnState], object]:
    """Makes a reader of one filter setting. It hides that of a stack, which /filter would lose."""

    def read(state: CnnState) -> object:
        if len(state.layers) > 1:
            return None
        if not state.layers:
            return usual
        layer = state.layers[0]
        return layer.weights if name == "name" and layer.name == "custom" else getattr(layer, name)

    return read


SETTINGS = (
    Setting("picture", "Picture", lambda s: s.settings()["picture"], via="picture name"),
    Setting("zoom", "Zoom", via="picture zoom"),
    Setting("channel", "Colour channel", via="picture channel"),
    Setting("filter", "Filter", _filter_setting("name", "")),
    Setting("stride", "Stride", _filter_setting("stride", 1), via="filter stride"),
    Setting("padding", "Padding", _filter_setting("padding", 0), via="filter padding"),
    Setting("relu", "ReLU", _filter_setting("relu", False), via="filter relu"),
    Setting("pool", "Pooling", _filter_setting("pool", 1), via="filter pool"),
    SEED_SETTING,
)
TOOLS = (
    Button.asking("Use a picture of your own", "/picture", "file"),
    Button.asking("Look closely at one pixel", "/picture zoom:32", "column", "row", "zoom"),
    Button.asking("Slide a 3 × 3 filter over the picture", "/filter"),
    Button.asking("Put another filter on top", "/filter stack:yes"),
    ANOTHER_PHOTO,
)

LAB = Lab(
    name="cnn-filters", state=CnnState, commands=COMMANDS, show=show, settings=SETTINGS, tools=TOOLS
)
