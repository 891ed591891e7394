"""A lesson.toml that is beyond what can be parsed cheaply."""

import pytest

from lessons.catalog import built_in
from lessons.kit.script.lesson import ScriptError
from tests.bot.classes.helpers import SMALL_LESSON

BEYOND = {
    "dotted key": ("a." * 16_000 + "a = 1", "line 2, column 2: A key can have up to 12 dotted"),
    "quoted parts": ("\"a\" . 'b'." * 500 + "a = 1", "line 2.*up to 12 dotted"),
    "dotted header": ("[" + "a." * 500 + "a]", "line 2.*up to 12 dotted"),
    "arrays": ("a = " + "[" * 50 + "]" * 50, "line 2, column 17: .* up to 12 deep"),
    "tables": ("a = " + "{a = " * 50 + "1" + "}" * 50, "line 2.*up to 12 deep"),
    "many values": ("steps = [" + "{}," * 11_000 + "]", "line 2.*up to 30,000"),
    "long number": ("a = " + "9" * 5000, "line 2, column 5: A number .* up to 100"),
    "hexadecimal": ("a = 0x" + "f" * 5000, "line 2, column 5: A number .* up to 100"),
}


@pytest.mark.parametrize("name", BEYOND)
def test_it_is_refused_with_its_place_and_the_limit(name):
    line, said = BEYOND[name]
    with pytest.raises(ScriptError, match=said):
        built_in().load(f"title = 'T'\n{line}")


@pytest.mark.parametrize("text", ['"\\"{}"', "'{}'", '"""a "" \n{}""""', "'''a ''\n{}''''"])
def test_texts_and_comments_do_not_count(text):
    words = "a." * 20 + "[" * 20 + "9" * 120
    source = SMALL_LESSON.replace('"Hello."', f"{text.format(words)} # it's {words}")
    assert words in built_in().load(source).script.intro
    with pytest.raises(ScriptError, match="up to 100"):
        built_in().load(source.replace('"Bye."', "9" * 5000))
