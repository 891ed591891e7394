import pytest

from bot.learning.ask.feature import IN_GENERAL
from lessons.kit.ask import model

TWO_RUNS = ("/start", "/dropout 0", "/train 20", "/dropout 0.3", "/train 20")


@pytest.fixture(autouse=True, params=["meaning", "words"])
def either_way(request, monkeypatch):
    if request.param == "words":
        monkeypatch.setattr(model, "is_ready", lambda host: False)


async def asked(classroom, question, entry):
    results = (await classroom.do(f"/ask {question}")).results
    assert (results["answered"], results["entry"]) == (True, entry), question
    return results


async def first_offered(classroom, question):
    reply = await classroom.do(f"/ask {question}")
    assert not reply.results["answered"], question
    return (await classroom.do(reply.buttons[0].line)).results


async def test_an_answer_to_part_of_the_question_is_only_the_first_button(classroom):
    await classroom.do(*TWO_RUNS)
    for question in ("why is the orange line so spiky", "i cant see the blue line"):
        assert (await first_offered(classroom, question))["entry"] == "screen:mark"


async def test_marks_are_found_by_colour_shape_place_and_axis(classroom):
    key = (await classroom.do(*TWO_RUNS)).files[0].key
    for question, fits in {
        "what is the orange line": lambda mark: "orange" in mark.colours,
        "whats the oragne curve": lambda mark: "orange" in mark.colours,
        "why are some circles dark": lambda mark: "black circle" in mark.look,
        "what are the violet dots": lambda mark: mark.look == "purple circles",
        "whats the thing at the top": lambda mark: "top" in mark.place,
        "x axis?": lambda mark: "left to right" in mark.shapes,
    }.items():
        found = (await asked(classroom, question, "screen:mark"))["key"]
        assert [each["meaning"] for each in found] == [e.meaning for e in key if fits(e)], question


async def test_a_mark_that_is_not_there_is_not_described(classroom):
    key = (await classroom.do("/start")).files[0].key
    results = await first_offered(classroom, "what is the green star")
    assert len(results["key"]) == len(key)


async def test_no_other_lessons_chart_is_described(classroom):
    await classroom.do(*TWO_RUNS, "#neuron")
    assert (await first_offered(classroom, "what is the orange line"))["key"] == []
    results = (await classroom.do("/ask what is the orange line")).results
    assert all(
        each.startswith(("screen:", "neuron/", "general/", "term:")) for each in results["related"]
    )


async def test_a_number_is_found_however_it_is_typed(classroom):
    figures = {each.name: each.shown for each in (await classroom.do(*TWO_RUNS)).figures}
    loss, share = figures["Validation loss"], figures["Validation accuracy"]
    for question, name in {
        f"what does {loss} mean": "Validation loss",
        f"where does {loss.replace('.', ',')} come from": "Validation loss",
        f"why {float(share[:-1]):.0f}": "Validation accuracy",
        "what is my training loss": "Training loss",
    }.items():
        numbers = (await asked(classroom, question, "screen:number"))["numbers"]
        assert [each["name"] for each in numbers] == [name]
    assert not (await classroom.do("/ask what does 7654.3 mean")).results["answered"]


async def test_a_change_gives_what_differed(classroom):
    before = await classroom.do(*TWO_RUNS[:3])
    after = await classroom.do("/lr 0.001", *TWO_RUNS[3:])
    reply = await classroom.do("/ask why did my loss get worse")
    results, main = reply.results, after.figures[0]
    assert results["entry"] == "screen:change"
    assert results["moved"][main.name] == [before.figures[0].shown, main.shown]
    assert {name: new for name, (_, new) in results["settings"].items()} == {
        "Dropout": "0.3",
        "Learning rate": "0.001",
    }
    assert results["lines"][-2:] == list(TWO_RUNS[3:])
    assert "/why" in [each.line for each in reply.buttons]


async def test_a_first_run_has_no_change_to_tell(classroom):
    results = (await classroom.do("/train 5", "/ask what just changed")).results
    assert "moved" not in results


@pytest.mark.parametrize("question", ["I don't get it", "huh?", "what should I do now", "???"])
async def test_who_is_lost_gets_the_step_and_a_way_back(classroom, question):
    reply = await classroom.do("/start", f"/ask {question}")
    assert reply.results["entry"] == "screen:step"
    assert (await classroom.do(f"[{reply.buttons[0].label}]")).results["step"] == 1


async def test_a_topic_is_not_taken_for_a_mark(classroom):
    await classroom.do(*TWO_RUNS)
    for question in ("what is a saddle point", "why are neural networks called black boxes"):
        results = (await classroom.do(f"/ask {question}")).results
        assert results["answered"] and not results["entry"].startswith("screen:")


async def test_a_button_keeps_to_the_chart_that_was_asked_about(classroom):
    reply = await classroom.do(
        "/start", "/ask why do the red lines fan out like a peacock tail feather"
    )
    button = reply.buttons[reply.results["related"].index("screen:key")]
    before = await classroom.do(button.line)
    assert (await classroom.do("/dataset moons", button.line)).results == before.results


async def test_each_phrase_and_each_colour_gets_its_mark(classroom):
    await classroom.do(*TWO_RUNS)
    for question in (
        "what is the purple thing next to the orange line",
        "what are the purple and orange lines",
    ):
        looks = [each["look"] for each in (await asked(classroom, question, "screen:mark"))["key"]]
        assert "purple circles" in looks and any("orange" in each for each in looks)


async def test_an_older_number_is_only_offered_under_a_newer_chart(classroom):
    old = (await classroom.do(*TWO_RUNS[:3])).figures[0].shown
    results = (await classroom.do(*TWO_RUNS[3:], f"/ask where does {old} come from")).results
    assert not results["answered"] and "screen:number" in results["related"]


async def test_a_question_that_matches_nothing_is_offered_the_step_and_the_key(classroom):
    results = (await classroom.do(*TWO_RUNS, "/ask how do I cook rice")).results
    assert not results["answered"] and results["related"][-2:] == ["screen:step", "screen:key"]


async def test_a_number_is_explained_alone_and_one_left_out_makes_it_unsure(classroom):
    old = (await classroom.do(*TWO_RUNS[:3])).figures[0].shown
    new = (await classroom.do(*TWO_RUNS[3:])).figures[0].shown
    text = (await classroom.do(f"/ask why {new}")).text
    assert new in text and old not in text
    assert not (await classroom.do(f"/ask why {new} and 7654.3")).results["answered"]


@pytest.mark.parametrize(
    "question",
    [
        "why did the loss go down in the first 10 epochs",
        "why did the loss go up after epoch 12",
        "what is my training accuracy",
        "what is my test accuracy",
        "what was my loss in run 1",
        "did I beat the linear model",
        "is my learning rate too high",
        "is it stuck in a local minimum",
        "are my neurons dead",
        "what if dropout is 0.1",
        "what if the sum is above 0",
        "why does less data help",
        "why is the boundary not straight",
        "why is the accuracy low at the start",
        "what is the dotted line on the loss chart",
        "what is the grey dashed line",
        "what is the vertical line",
        "what was the loss at the start",
        "what happens if dropout is too low",
        "why is my test score better than my validation score",
    ],
)
async def test_no_sure_answer_is_to_an_opposite_or_about_what_is_not_shown(classroom, question):
    assert not (await classroom.do(*TWO_RUNS, f"/ask {question}")).results["answered"]


async def test_a_comparison_is_read_the_right_way_round(classroom):
    await classroom.do("/start")
    await asked(
        classroom, "why is training loss lower than validation loss", "overfitting/gap-size"
    )
    await asked(classroom, "why is validation loss lower than training loss", "dropout/below")


async def test_markers_that_are_all_off_the_chart_are_not_in_its_key(classroom):
    key = (await classroom.do("#gradient-descent", "/lr 1.5", "/step 6")).files[0].key
    assert not [each for each in key if "red dots" in each.look and "walk" in each.meaning]


async def test_a_written_cause_is_marked_as_unchecked(classroom):
    reply = await classroom.do(*TWO_RUNS, "/ask Why does the loss curve jump up and down?")
    assert reply.results["entry"] == "gradient-descent/wobble" and IN_GENERAL in reply.text


async def test_a_variable_is_told_from_its_gradient_and_from_the_article(classroom):
    graph = '/graph "a*b + c" values:"a=4 b=-2 c=2"'
    await classroom.do("#backpropagation", graph, "/step 2 phase:forward", "/step 2 phase:backward")
    for question in ("what is the gradient of a", "why is the gradient of a 4"):
        found = await asked(classroom, question, "screen:number")
        assert [each["name"] for each in found["numbers"]] == ["Gradient of a"]
    for question in ("what is the value of b", "what is -4"):
        assert not (await classroom.do(f"/ask {question}")).results["answered"], question


async def test_a_rising_loss_is_not_explained_as_a_falling_one(classroom):
    await classroom.do("#gradient-descent", "/start", "/lr 1.5", "/step 8")
    for question in ("why does the loss go up", "why does the loss not go down"):
        assert (await classroom.do(f"/ask {question}")).results["entry"] != "gradient-descent/falls"


async def test_a_change_of_setting_is_found_without_a_run_to_compare(classroom):
    await classroom.do("#overfitting", "/start", "/train 5", "/layers 4")
    assert (await asked(classroom, "what just changed", "screen:change"))["settings"]


async def test_a_bare_number_and_a_weight_mean_what_they_do_in_this_lesson(classroom):
    reply = await classroom.do("/dropout 0.9", "/train 5", "/ask what does 0.9 mean")
    assert reply.results["entry"] != "neuron/sigmoid-output"
    await classroom.do("#attention", "/start")
    for question in ("why do the weights add up to 1", "can a weight be negative"):
        reply = await classroom.do(f"/ask {question}")
        assert reply.results["entry"] in ("attention/weight-range", None)


async def test_a_demonstration_is_not_taken_for_the_learners_own_run(classroom):
    own = (await classroom.do(*TWO_RUNS[:3])).figures[0]
    await classroom.do("/ask why is validation loss lower than training loss", "[>/see-step]")
    assert "not from your own" in (await classroom.do("/ask what is my training loss")).text
    await classroom.do("/train 30")
    moved = (await asked(classroom, "what just changed", "screen:change"))["moved"]
    assert moved[own.name][0] == own.shown


async def test_scores_on_other_data_are_not_compared(classroom):
    await classroom.do(*TWO_RUNS[:3], "/dataset circles", "/train 20")
    found = await asked(classroom, "what just changed", "screen:change")
    assert found["settings"] and not found["moved"]


async def test_a_comparison_says_that_a_hidden_text_may_differ(classroom):
    lists = (",".join(first + a + b for a in "aeiou" for b in "lmnrs") for first in "bd")
    await classroom.do("#next-word", *(f'/names entries:"{each}"' for each in lists))
    reply = await classroom.do("/ask what just changed")
    assert "dal" not in reply.text and "may differ" in reply.text


async def test_a_flat_curve_is_no_flat_loss_and_a_pale_area_may_be_white(classroom):
    await classroom.do("#activation", "/start", "/activation sigmoid")
    assert (await classroom.do("/ask why is the curve flat")).results[
        "entry"
    ] != "general/flat-loss"
    reply = await classroom.do("#gradient-descent", "/start", "/ask what is the pale area")
    assert any("high loss" in each["meaning"] for each in reply.results["key"])


async def test_one_name_for_two_measures_is_not_compared(classroom):
    await classroom.do("#loss", "/guess 8", "/chance 0.8 right:no")
    assert not (await asked(classroom, "what just changed", "screen:change"))["moved"]


async def test_a_diverged_run_and_a_flipped_verdict_are_compared(classroom):
    await classroom.do("#overfitting", "/train 20", "/lr 10", "/train 30")
    assert (await asked(classroom, "what just changed", "screen:change"))["settings"]
    await classroom.do("#is-it-einstein", "/scan einstein", "/threshold 0.1", "/scan einstein")
    moved = (await asked(classroom, "what just changed", "screen:change"))["moved"]
    assert moved["Verdict"] == ["YES", "NO"]
