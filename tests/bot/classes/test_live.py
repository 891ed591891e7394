import pytest

from bot.service.guild import NotDone
from tests.support.checks import button_commands, button_lines
from tests.support.classroom import Classroom

ANN_VOTES = ("@Ann", "[>/live-vote A]", "@teacher")
OWN = '/live ask experiment:"/lr 0.01; /train 3" question:"Will it, @everyone?" answers:"Yes|No"'


async def test_votes_stay_hidden_can_change_and_count_once(room):
    await room.do("/live ask", "[>/live ask 4]")
    await room.do("@Ann", "[>/live-vote A]", "[>/live-vote A]", "[>/live-vote B]")
    reply = await room.do("@Bo", "[>/live-vote B]")
    assert "2 voted" in reply.text and "█" not in reply.text
    tally = await room.do("@teacher", "[>/live-move tally]")
    assert "`██████████` 2" in tally.text
    await room.refused("/live tally", "leading.move")
    await room.do("@Cy")
    await room.refused("[>/live-vote A]", "session._press")


async def test_the_chart_has_each_learners_own_number_once(room):
    await room.do(OWN, "@Ann", "[>/live-vote B]", "@teacher", "/live run")
    assert "Nobody has run" in (await room.refused("/live results", "leading.move")).text
    mine = [(await room.do(f"@{name}", "[>/live-try]")).results["val_loss"] for name in "ABCA"]
    assert len(set(mine)) == 3
    results = await room.do("@teacher", "/live results")
    assert sorted(results.results["values"]) == sorted(set(mine))
    assert results.results["votes"] == [[0, 1]]
    assert results.files and "@everyone" not in results.text
    assert "What 4 runs showed" in (await room.do("@Late", "[>/live-try]")).text


async def test_a_run_leaves_the_learners_own_experiment_alone(room):
    await room.do(OWN, "/live run", "@Ann", "/lr 0.2", "[>/live-try]")
    assert (await room.do("/show")).results["lr"] == 0.2


async def test_a_result_that_is_no_number_is_counted(room):
    await room.do(f"{OWN} measure:diverged", "/live run", "@Ann", "[>/live-try]", "@teacher")
    assert "Diverged: no in 1" in (await room.do("/live results")).text


async def test_after_a_restart_the_question_is_still_there(room, service):
    await room.do("/live ask 4", "@Ann", "[>/live-vote B]")
    again = Classroom(service)
    assert "2 voted" in (await again.do("@Bo", "/live show", "[>/live-vote A]")).text


async def test_an_earlier_questions_buttons_do_nothing(room):
    old = (await room.do("/live ask 4")).buttons[-1].line
    await room.refused("/live ask 4", "opening.replace")
    await room.do("/live ask 5", "@Ann")
    await room.refused(old, "joining._pressed")


async def test_a_post_that_fails_can_be_sent_again(room, monkeypatch):
    async def fail(channel, message):
        raise NotDone("Discord didn't answer.")

    with monkeypatch.context() as patch:
        patch.setattr(room.board, "post", fail)
        assert button_lines(await room.do("/live ask 4")) == ["/live post"]
    assert "/live-vote" in button_commands(await room.do("[>/live post]"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("/live ask 1", "has no question"),
        ('/live ask experiment:"/train 3"', "Give either"),
        (OWN.replace("Yes|No", "Yes"), "2 to 5 answers"),
        (OWN.replace("/lr 0.01", "/seed 1"), "seed of their own"),
        (OWN.replace("/lr 0.01", "/class end"), "no command"),
        (OWN.replace("/train 3", "/resample"), "What shall I chart"),
        (f"{OWN} measure:luck", "no result `luck`"),
        (OWN.replace("/lr 0.01; /train 3", "/layers 512,512,512; /train 2000"), "seconds"),
    ],
)
async def test_a_bad_question_is_refused_before_the_class_sees_it(room, line, cause):
    assert (
        cause
        in (
            await room.refused(
                line,
                "declaration.command_name",
                "opening._planned",
                "perform.cost_of",
                "question.choose_measure",
                "question.from_teacher",
            )
        ).text
    )
    await room.refused("/live show", "leading.open_question")


async def test_only_the_first_tally_asks_for_a_discussion(room):
    assert "Find someone" in (await room.do(OWN, *ANN_VOTES, "/live tally")).text
    assert "Find someone" not in (await room.do("/live revote", *ANN_VOTES, "/live tally")).text


async def test_a_new_question_asks_before_it_closes_a_vote(room):
    await room.do("/live ask 4", "@Ann", "[>/live-vote B]", "@teacher")
    await room.refused(OWN, "opening._ask_before_closing")
    assert "2 voted" in (await room.do("@Bo", "[>/live-vote A]")).text
    assert "Will it" in (await room.do("@teacher", "[>/live-replace]")).text
    close = (
        (await room.refused("/live ask 5", "opening._ask_before_closing")).buttons[0].line
    )  # the teacher's own words would go
    await room.do(close, "/live ask 4", *ANN_VOTES)
    await room.refused(close, "opening._ask_before_closing")
    assert "1 voted" in (await room.do("/live show")).text


async def test_an_old_control_never_closes_a_later_vote(room):
    tally = (await room.do("/live ask 4")).buttons[0].line
    await room.do(tally, "[>/live-move revote]")
    await room.refused(tally, "leading.move")
    await room.do("/live ask 5")
    await room.refused(tally, "leading.move")
    assert (await room.do("/live show")).results["phase"] == "first-vote"


async def test_an_empty_revote_is_shown_as_empty(room):
    await room.do(OWN, *ANN_VOTES, "/live tally", "/live revote")
    assert "`░░░░░░░░░░` 0 (first vote: 1)" in (await room.do("/live tally")).text


async def test_a_teachers_vote_and_run_are_not_counted(room):
    await room.do(OWN, *ANN_VOTES, "[>/live-vote B]")
    assert "1 voted" in (await room.do("/live show")).text
    await room.do("/live run", "[>/live-try]", "@Ann", "[>/live-try]", "@teacher")
    results = (await room.do("/live results")).results
    assert (results["runs"], results["votes"]) == (1, [[1, 0]])


@pytest.mark.parametrize(
    "answers", ["Oak\nElm\nAsh", "Oak\r\n\r\nElm \r\nAsh\r\n", "Oak | Elm\nAsh"]
)
async def test_a_polls_answers_may_have_a_line_each(room, answers):
    await room.do("/live ask", "[Poll]")
    poll = await room.fill(question="Which tree?", answers=answers)
    assert "**A**  Oak\n**B**  Elm\n**C**  Ash\n" in poll.text
