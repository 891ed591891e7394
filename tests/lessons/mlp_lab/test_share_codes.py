import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessons.kit.reply import Refusal
from lessons.mlp_lab.recipe import Recipe
from lessons.mlp_lab.share_codes import PREFIX, pack, read_code, unpack, write_code
from lessons.mlp_lab.state import Stage
from tests.support.bench import Bench, write_flats
from tests.support.checks import refused_by

CODE = "mlp1-56tr5nodffqvycya"


async def test_a_code_repeats_a_run_for_someone_else(classroom):
    tuning = "/tune l2:0.001 features:squares layer_dropout:0.1,0.4"
    theirs = await classroom.do("#dropout", "/dataset xor", "/seed 9", tuning, "/train 7")
    code = (await classroom.do("/history")).results["code"]
    await classroom.do("@friend", "/lr 0.5", f"/load {code}")
    assert (await classroom.do("[/train 7]")).results["val_loss"] == theirs.results["val_loss"]


async def test_a_code_carries_nothing_of_an_uploaded_table(classroom, tmp_path):
    theirs = await classroom.do("#dropout", write_flats(tmp_path), "/dropout 0.2", "/train 3")
    code = (await classroom.do("/history")).results["code"]
    await classroom.do("@owner of other flats", write_flats(tmp_path, seed=1), "/dropout 0.2")
    assert (await classroom.do("/train 3", "/history")).results["code"] == code
    assert b"arrays" not in unpack(code)

    await classroom.do("@friend")
    await classroom.refused(f"/load {code}", "settings.loaded")
    ours = await classroom.do(write_flats(tmp_path), f"/load {code}", "/train 3")
    assert ours.results["val_loss"] == theirs.results["val_loss"]


def test_a_code_that_was_handed_out_keeps_its_meaning():
    (stage,) = read_code(CODE)
    recipe = stage.recipe
    assert (recipe.dataset, recipe.points, recipe.noise, recipe.seed) == ("moons", 40, 0.3, 0)
    assert (recipe.layers, recipe.activation, recipe.init) == ((8, 8), "relu", "he")
    assert (recipe.optimizer, recipe.lr, recipe.batch, recipe.dropout) == ("adam", 0.03, 8, 0.3)
    assert (stage.epochs, recipe.schedule) == (60, "constant")


def test_a_code_carries_each_stages_schedule(host):
    theirs = Bench(host)
    first = theirs.do("/train 5", "/tune schedule:cosine", "/train 5")
    assert "5 epochs, cosine schedule" in first.text
    assert "rate schedule constant → cosine" in first.text
    last = theirs.do("/tune schedule:constant", "/train 5 resume:yes")
    code = theirs.do("/history").results["code"]
    assert [each.recipe.schedule for each in read_code(code)] == ["cosine", "constant"]
    ours = Bench(host).do(f"/load {code}", "/train 5 resume:yes")
    assert ours.results["val_loss"] == last.results["val_loss"]


@pytest.mark.parametrize("pasted", [CODE.upper(), f"`/load {CODE}`", f" {CODE}. "])
def test_what_was_copied_around_a_code_does_no_harm(pasted):
    assert read_code(pasted) == read_code(CODE)


def test_the_largest_recipe_fits(host):
    rates = tuple(0.9 / (layer + 1.1) for layer in range(20))
    recipe = Recipe(layers=tuple(range(20, 40)), layer_dropout=rates, l1=1 / 3, lr=1 / 7, seed=9**9)
    assert (
        Bench(host).do(f"/load {write_code(Stage(recipe=recipe, epochs=9))}").state.recipe == recipe
    )


def test_any_cut_or_changed_letter_is_refused():
    for place in range(len(PREFIX), len(CODE)):
        for damaged in (CODE[:place], CODE[:place] + "z" + CODE[place + 1 :]):
            with pytest.raises(Refusal):
                read_code(damaged)


@pytest.mark.parametrize(
    "payload",
    [
        b'{"epochs":60,"layers":[100000]}',
        b'{"epochs":60,"lr":NaN}',
        b'{"epochs":1e99}',
        b'{"epochs":60,"mistake":"drops-at-test"}',
        b'{"epochs":60,"runs":[]}',
        b'{"epochs":60,"table":["arrays:0",80,4,1]}',
        b'{"epochs":60,"dataset":"penguins","rows":1}',
        b'{"epochs":60,"dataset":"../secret"}',
        b'{"epochs":60,"layer_dropout":[0.5]}',
        b'{"epochs":60,"batch":1,"batch_norm":true}',
        b'{"epochs":60}' + b" " * 400_000,
        b"[" * 1900,
        b"[]",
        b'{"epochs":60,"before":[{"layers":[3]}]}',
        b'{"epochs":60,"before":7}',
        b"\xff\xfe\xfd",
    ],
    ids=lambda payload: repr(payload[:40]),
)
def test_a_well_formed_code_with_bad_contents_is_refused(host, payload):
    with pytest.raises(Refusal):
        Bench(host).do(f"/load {pack(payload)}")


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(["epochs", *Recipe.model_fields]), ANYTHING, max_size=2))
def test_any_contents_give_a_sound_recipe_or_a_refusal(settings):
    try:
        (stage,) = read_code(pack(json.dumps({"epochs": 5} | settings).encode()))
    except Refusal:
        return
    assert read_code(write_code(stage)) == (stage,)


def test_a_code_cannot_change_what_the_teacher_locked(host):
    bench = Bench(host)
    bench.lesson.script = bench.lesson.script.model_copy(update={"locked": ["dropout"]})
    with refused_by("lesson.check_change"):
        bench.do(f"/load {CODE}")


@pytest.mark.parametrize("between", ["/show", "/lr 0.01"])
async def test_a_shared_resumed_run_is_the_same_run(classroom, between):
    theirs = await classroom.do("/train 45", between, "/train 20 resume:yes")
    loaded = await classroom.do("@friend", (await classroom.do("[>/share]")).buttons[0].line)
    ours = await classroom.do(f"[{loaded.buttons[0].label}]")
    assert ours.results["val_loss"] == theirs.results["val_loss"]
