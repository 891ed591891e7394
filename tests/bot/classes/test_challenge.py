import numpy as np
import pytest

from lessons.kit.array_store import ArrayStore
from lessons.mlp_lab import challenge
from lessons.mlp_lab.data import load_data
from lessons.mlp_lab.model import Model
from tests.bot.classes.helpers import everything
from tests.support.classroom import labels

LOAD = ("/homework open 1", "[>/homework-points]")
OVERFIT = ("/layers 32,32", "/train 200")
SUBMIT = '/homework submit 1 "Smaller **weights**, @everyone"'


@pytest.fixture
async def ann(room):
    await room.do("/homework assign challenge friday attempts:2 leaderboard:yes", "@Ann", *LOAD)
    return room


async def test_each_learner_has_stable_points_of_their_own(ann):
    samples = [(await ann.do(f"@{name}", "/reset", *LOAD)).results["sample"] for name in "ABA"]
    assert samples[0] == samples[2] != samples[1]


async def test_one_members_attempts_are_reviewed_page_by_page(ann, monkeypatch):
    monkeypatch.setattr("bot.classes.homework.review.PAGE_CHARACTERS", 1)
    await ann.do(*OVERFIT, SUBMIT, "/tune l2:0.01", "/train 40", SUBMIT, "@Bo", "/start")
    last = await ann.do("@teacher", "/homework review 1 member:Ann", "[>/homework review]")
    assert (last.results["learners"], last.results["pages"]) == (1, 2)
    assert "Smaller" in last.text


async def test_overfit_then_fix_within_the_attempts(ann):
    await ann.do("/train 20")
    assert "doesn't overfit" in (await ann.refused(SUBMIT, "challenge.hand_in")).text
    assert (await ann.do(*OVERFIT, SUBMIT)).results == {"overfitted": True, "attempts_used": 0}
    await ann.do("/tune l2:0.01", "/train 40")
    await ann.refused("/homework submit 1", "challenge.lacking_explanation")
    good = (await ann.do(SUBMIT)).results
    assert good["points"] == pytest.approx(3 + 7 * min(good["gain"], 1), abs=0.006)
    assert good["gain"] > 0.3
    assert (await ann.do(SUBMIT)).results == good  # the same run counts once
    poor = (await ann.do("/lr 0.000001", "/train 1", SUBMIT)).results
    assert poor["gain"] < good["gain"] and poor["points"] == good["points"]
    await ann.do("/train 2")
    assert "used your 2 attempts" in (await ann.refused(SUBMIT, "challenge.check_limit")).text
    review = await ann.do("@teacher", "/homework review 1")
    assert r"Smaller \*\*weights\*\*" in review.text and "@everyone" not in review.text

    board = await ann.do("@Bo", "/homework leaderboard 1")
    assert "Ann" not in board.text
    await ann.do("@Ann", "/homework leaderboard 1", "[>/homework leaderboard]")
    assert "**1.** Ann" in (await ann.do("@Bo", "/homework leaderboard 1")).text
    assert "Ann" not in (await ann.do("@Ann", "[>/homework leaderboard]")).text


async def test_only_a_run_on_ones_own_points_is_scored(ann, saved):
    await ann.do(*OVERFIT, "/homework submit 1")
    table = "x,y,label\n" + "".join(f"{i % 7},{i % 5},{'ab'[i % 2]}\n" for i in range(60))
    for change in (
        "/tune points:500",
        "/tune noise:0",
        "/dataset moons",
        f"/upload {saved(table)} label",
    ):
        await ann.do(*LOAD, change, "/train 1")
        assert labels(await ann.refused(SUBMIT, "scored_run.counting_run")) == ["Load my points"]
        await ann.do("[>/homework-points]")
        await ann.refused(SUBMIT, "scored_run.counting_run")
        await ann.refused("/train 1 resume:yes", "runs.run_to_resume")


async def test_the_secret_is_in_nothing_that_a_learner_or_teacher_gets(ann, service):
    (row,) = everything(service)["homework"]
    secret = row[-1]
    assert len(secret) == 64
    await ann.do(*OVERFIT, "/homework submit 1")
    for line in (SUBMIT, "/test", "/export", "/history", "/mydata export"):
        reply = await ann.enter(line)
        seen = reply.model_dump_json().encode() + b"".join(file.data for file in reply.files)
        assert secret.encode() not in seen and str(int(secret, 16)).encode() not in seen


def test_hidden_points_depend_on_the_secret_and_are_in_no_visible_split():
    start = challenge.variant(5)
    data, hidden = load_data(start, ArrayStore()), challenge.hidden_points(start, 2**255)
    visible = np.concatenate([data.train.x, data.validation.x, data.test.x])
    assert not np.isin(hidden.x, visible).any()
    assert not np.isin(hidden.x, challenge.hidden_points(start, 2**255 + 1).x).any()


def test_the_verdict_agrees_with_scikit_learn_and_the_reference_gets_full_marks():
    metrics = pytest.importorskip("sklearn.metrics")
    start, arrays = challenge.variant(7), ArrayStore()
    run, hidden = challenge.reference_run(start, arrays), challenge.hidden_points(start, 99)
    chances = Model.saved(run, load_data(start, arrays), arrays).predict(hidden.x)
    verdict = challenge.judge(run, arrays, start, 99)
    assert verdict.loss == pytest.approx(metrics.log_loss(hidden.y, chances), rel=1e-4)
    assert verdict.accuracy == metrics.accuracy_score(hidden.y, chances > 0.5)
    assert verdict.gain == 1


async def test_a_challenge_and_a_lock_on_its_points_exclude_each_other(ann):
    await ann.do("@teacher")
    assert (
        "still open"
        in (await ann.refused("/class channel lock:noise", "protection.check_change")).text
    )
    await ann.do("/homework withdraw 1", "/class channel lock:sample")
    assert (
        "unlocked"
        in (
            await ann.refused("/homework assign challenge friday", "protection.check_can_open")
        ).text
    )


async def test_a_leaderboard_is_off_unless_the_teacher_offers_it(room):
    await room.do("/homework assign challenge friday", "@Ann")
    await room.refused("/homework leaderboard 1 join:yes", "standing.find")


async def test_no_points_for_a_mostly_right_network_is_explained(ann):
    reply = await ann.do(*OVERFIT, SUBMIT, SUBMIT)
    assert reply.results["gain"] == 0 and "so sure when wrong" in reply.text


def main_button(reply):
    return next(button for button in reply.buttons if button.primary)


@pytest.mark.parametrize("channel", ["dropout", "overfitting", "activation"])
async def test_main_buttons_keep_to_ones_points(room, channel):
    await room.do(f"#{channel}", "/homework assign challenge friday", "@Ann", "/start 3")
    mine = (await room.do(*LOAD)).results["sample"]
    for lines in (["/dropout 0.3", "/train 20"], ["/dropout 0", *OVERFIT], ["/tune patience:5"]):
        reply = await room.do(*lines)
        for _ in range(3):
            if not any(button.primary for button in reply.buttons):
                break
            reply = await room.enter(main_button(reply).line)
            shown = (await room.do("/show")).results
            assert (shown["sample"], shown["points"]) == (mine, challenge.POINTS)
    assert (await room.do("/homework open 1")).results["points"] == 3


async def test_leaving_ones_points_is_said_and_the_lesson_can_be_gone_back_to(ann):
    assert main_button(await ann.do("/tune points:200")).label == "Load my points"
    await ann.do("[>/homework-points]", "/start 4", "[A]")
    assert "/train 60" in [each.line for each in (await ann.do("/dropout 0")).buttons]


async def test_loading_ones_points_again_keeps_the_fix(ann):
    await ann.do("/layers 32,32", "/tune l2:0.01", "/tune points:200", "/dropout 0.2")
    back = (await ann.do(*LOAD)).results
    assert [back[name] for name in ("layers", "l2", "dropout", "points")] == [
        [32, 32],
        0.01,
        0.2,
        60,
    ]
    first = await ann.do("@Bo", "/dropout 0.2", *LOAD)
    assert first.results["dropout"] == 0 and "dropout 0.2 → 0" in first.text


async def test_a_hand_in_says_which_run_counts_for_which_part(ann):
    taken = await ann.do(*OVERFIT, SUBMIT)
    assert "Run 1" in taken.text and "haven't kept your explanation" in taken.text
    both = await ann.do("@Bo", *LOAD, *OVERFIT, "/tune l2:0.01", "/train 40", SUBMIT)
    assert "Run 1 overfits" in both.text and "Part 2: run 2" in both.text


async def test_a_teacher_is_not_ranked(ann):
    await ann.do("@teacher", *LOAD, *OVERFIT, SUBMIT, SUBMIT, "/homework leaderboard 1 yes")
    assert (await ann.do("@Ann", "/homework leaderboard 1")).results["listed"] == 0


async def test_an_old_hand_in_button_does_not_send_a_later_run(ann):
    good = await ann.do(*OVERFIT, "/homework submit 1", "/tune l2:0.01", "/train 20")
    await ann.do("/lr 0.000001", "/train 1")
    line = main_button(good).line.partition(" ")[2]
    await ann.refused(f"{line} explanation:Smaller", "submitting.submit")
    assert (await ann.do("[>run:3 explanation:Smaller]")).results["attempts_used"] == 1


async def test_handing_in_leaves_a_learner_on_the_steps(ann):
    await ann.do(*OVERFIT, "/homework submit 1", "/tune l2:0.01", "/train 20", "/start", SUBMIT)
    assert all("homework" not in each.line for each in (await ann.do("/train 2")).buttons)


async def test_an_exercise_only_interrupts_the_challenge(ann):
    await ann.do(*OVERFIT, "/homework submit 1", "/tune l2:0.01", "/train 20", "/exercise", SUBMIT)
    assert "/homework submit" in main_button(await ann.do("/train 2")).line


async def test_a_refused_hand_in_offers_the_way_out_of_an_exercise(ann):
    await ann.do("/train 1", "/exercise")
    for line in ("/homework submit 1", "/homework submit 1 run:7"):
        assert main_button(await ann.enter(line)).line == "/homework-points 1"


async def test_a_table_is_not_shown_with_the_challenges_points(ann):
    assert "noise" in (await ann.do("/show")).text
    assert "noise" not in (await ann.do("/dataset penguins", "/show")).text


async def test_a_step_does_not_compare_runs_on_other_points(room):
    await room.do("/start 4", "/dropout 0", "/train 60", "/dataset moons sample:7", "/dropout 0.3")
    assert "/start 4" in [each.line for each in (await room.do("/train 60")).buttons]


async def test_typing_goes_to_an_exercise_that_interrupts_the_challenge(ann):
    own = await ann.do("/show")
    assert "reached" in (await ann.do("/exercise 1", "/show")).results
    assert (await ann.do("/start", "/show")).results == own.results


async def test_opening_the_challenge_leaves_an_exercise(ann):
    assert "`/exercise`" in (await ann.do("/exercise 1", "/homework open 1")).text
    assert "reached" not in (await ann.do("/show")).results
