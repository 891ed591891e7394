import numpy as np
import pytest

from lessons.attention import probes
from lessons.attention.charts.grids import drawn_places
from lessons.attention.state import HEADS
from lessons.kit.commands.line import write_line
from lessons.kit.commands.typed import BadValue
from lessons.kit.script.practice import exercise_downloads
from tests.support.bench import Bench
from tests.support.gpt2 import reference_gpt2

TEXT = "Mr Zorblat went home. Later, Mr Zor"
SIX = "4.3 4.11 4.12 5.7 5.10 6.10"


@pytest.fixture
def learner(distilgpt2, host):
    return Bench(host, lesson="attention")


def test_weights_and_losses_with_heads_off_agree_with_transformers(learner, host):
    torch, _ = pytest.importorskip("torch"), pytest.importorskip("transformers")
    tokenizer, model = reference_gpt2(host.data_dir, attn_implementation="eager")
    for head in (2, 10):  # a head is off when nothing reads its slice of the outputs
        model.transformer.h[3].attn.c_proj.weight[64 * head : 64 * (head + 1)] = 0
    twice = torch.tensor([probes.TWICE])
    loss = model(twice, labels=twice.masked_fill(torch.arange(30) < 16, -100)).loss
    wanted = model(**tokenizer(TEXT, return_tensors="pt"), output_attentions=True).attentions

    off = learner.see('/heads off:"4.11, 4.3"').results
    assert off["copying_loss"] == pytest.approx(float(loss), abs=1e-3)
    weights = learner.see(f'/attention "{TEXT}" layer:5 head:7').results["weights"]
    np.testing.assert_allclose(weights, wanted[4][0, 6], atol=1e-4)


def test_the_places_of_each_habit():
    def places(habit):
        return np.argwhere(probes.places_of(habit, [7, 8, 9, 7, 8])).tolist()

    assert places("copying") == [[3, 1], [4, 2]]
    assert places("previous") == [[1, 0], [2, 1], [3, 2], [4, 3]]
    assert places("first") == [[1, 0], [2, 0], [3, 0], [4, 0]]


def test_the_maps_find_the_known_heads(learner):
    assert learner.see("/heads find:previous").results["leaders"][0] == "3.12"
    assert learner.see("/heads find:copying").results["leaders"][:2] == ["4.11", "4.3"]
    scores = np.array(learner.see("/heads find:first").results["scores"])
    assert (scores[3:] > 0.45).mean() > 0.75


@pytest.mark.parametrize("typed", ["“6.10 4.1”", "4.1,6.10", "4-1 and 6/10.", "4.1; 6.10; 4.1"])
def test_heads_as_people_type_them(typed):
    assert HEADS.parse(typed) == "4.1 6.10"


@pytest.mark.parametrize("typed", ["4,11", "7.1", "4.13", "0.1", "4", ",", "4.1.2"])
def test_what_is_no_head_is_refused(typed):
    with pytest.raises(BadValue, match="isn't a head"):
        HEADS.parse(typed)


@pytest.mark.parametrize("text", ["a", "`@everyone` **$x^$** 猫🙂 " * 3, "W" * 90 + " _" * 10])
def test_any_text_is_drawn_and_is_private(learner, text):
    results = learner.see(write_line("attention", text)).results
    assert np.sum(results["weights"], axis=1) == pytest.approx([1] * results["token_count"])
    assert learner.state.is_personal


def test_next_head_goes_round_all_layers(learner):
    for start, then in (("layer:2 head:12", (3, 1)), ("layer:6 head:12", (1, 1))):
        results = learner.do(learner.do(f'/attention "a b" {start}').buttons[0].line).results
        assert (results["layer"], results["head"]) == then


def test_no_exercise_needs_the_download():
    lesson = Bench(lesson="attention").lesson
    assert exercise_downloads(lesson, lesson.script.exercises) == []


def test_the_name_is_copied_without_the_six_darkest_heads_but_not_without_two_more(learner):
    assert learner.do('/attention "Mr Smith went home. Later, Mr Zor"').results["favourite"] != "bl"
    assert sorted(learner.do("/heads find:copying").results["leaders"]) == sorted(SIX.split())
    six = learner.see(f'/heads off:"{SIX}"').results
    assert six["name_chance"] > 0.99
    assert six["copying_loss"] > 7 * six["usual_copying_loss"]
    assert learner.do(f'/heads off:"{SIX} 5.1 6.7"').results["name_chance"] < 0.01


def test_an_own_text_shows_its_guess_with_the_heads_off_and_on(learner):
    line = '/attention "My friend Priyanka likes tea. I gave tea to Pri"'
    assert "all heads on" not in learner.do(line).text
    text = learner.do(f'/heads off:"{SIX}"', line).text
    assert "`y`, at 97.8%.\nWith all heads on, it is `y`, at 99.3%.\n" in text
    text = learner.do(f'/heads off:"{SIX} 5.1 6.7"', f'/attention "{TEXT}"').text
    assert "it is `bl`, at 99.9%. That token now has 0.4%." in text


@pytest.mark.parametrize("line", ["/show", "/heads find:copying", '/attention "a b"'])
def test_the_form_starts_from_the_heads_that_are_off(learner, line):
    buttons = learner.do('/heads off:"4.11 4.3"', line).buttons
    assert '?off /heads off:"4.3 4.11"' in [each.line for each in buttons]


def test_a_long_texts_chart_has_the_square_that_its_caption_names():
    weights = np.eye(40)
    weights[-1] = weights[5]
    assert drawn_places(weights) == [0, 5, *range(20, 40)]
    assert drawn_places(np.eye(3)) == [0, 1, 2]
