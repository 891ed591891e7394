"""Menus and forms against `chalknet run`. The fixtures hold each request to the rules."""

from bot.discord_app.forms import modal_of
from bot.service.forms import form_for
from lessons.catalog import COURSE, built_in
from lessons.kit.reply import FORM_FIELDS
from tests.support.classroom import SERVICE_COMMANDS
from tests.support.loopback import rules
from tests.support.loopback.member import Member
from tests.support.loopback.payloads import EPHEMERAL
from tests.support.processes import until


def make_old(message, *buttons):
    """Turns it into what 0.1.0 sent: an embed, and a row of buttons."""
    row = [{"type": 2, "style": 2, "label": label, "custom_id": key} for label, key in buttons]
    message.payload |= {
        "flags": message.payload["flags"] & EPHEMERAL,
        "embeds": [{"type": "rich", "description": "From 0.1.0"}],
        "components": [{"type": 1, "components": row}],
    }


async def test_forms_and_menus_outlast_a_kill(bot, learner, tmp_path):
    table = tmp_path / "marks.csv"
    table.write_text("\n".join(["Hours,Mark", *(f"{row},{row * 7 % 50}.5" for row in range(60))]))
    settings, tools = await learner.type("/settings"), await learner.type("/tools")
    opening = await learner.tap(settings, "Change")
    await opening.opened()
    bot.kill()
    await bot.start()

    assert (await learner.submit(opening, dropout="30%")).private
    assert "dropout 0.3" in (await learner.type("/train 1")).text
    opening = await learner.choose(tools, "Learn from a table of your own")
    asked = await learner.submit(opening, file=table)
    assert "60 rows" in (await (await learner.choose(asked, "Mark")).answer()).text


async def test_messages_from_the_first_release_are_pressed_and_edited(bot, discord, learner):
    await until(lambda: "Ready in" in bot.log)
    chart = await learner.type("/dropout 0.4")
    make_old(chart, ("Resample", f"{learner.id}|/resample"))
    assert await learner.press(chart, "Resample") is chart
    assert "A new draw" in chart.text and chart.payload["embeds"] == []

    await Member(discord, 1, teacher=True).type("/live ask step:4")
    question = discord.posts[-1]
    make_old(question, *question.buttons.items())
    await learner.press(question, "Vote A")
    await until(lambda: "1 voted" in question.text)
    assert question.payload["embeds"] == []


async def test_a_welcome_is_deleted_and_a_member_is_told(bot, discord):
    await until(lambda: "Ready in" in bot.log)
    teacher, ada = Member(discord, 1, teacher=True), Member(discord, 10**17)
    await teacher.type("/class setup", "/class timezone UTC")
    await teacher.type('/homework assign quiz due:"in 2 days"')
    await ada.type("/homework open 1")
    await teacher.type(f'/homework extend 1 due:"in 9 days" member:{ada.id}')
    (told,) = discord.direct[str(ada.id)]
    assert "omework 1" in told.text
    await teacher.press(await teacher.type("/class end"), "Erase the class")
    assert [post.channel for post in discord.posts if post.deleted] == list(COURSE)


async def test_every_option_of_every_command_makes_a_form_that_discord_takes():
    value = str(10**17)  # text to a text field, and an id to a list of members or roles
    lessons = built_in().lessons.values()
    every = [*SERVICE_COMMANDS.values(), *(c for each in lessons for c in each.commands.values())]
    forms = {
        form_for(command, dict.fromkeys(names, value), names, "x" * 75).form
        for command in every
        for start in range(0, len(command.options), FORM_FIELDS)
        if (names := list(command.options)[start : start + FORM_FIELDS])
    }
    modals = [modal_of(form, 2**63, own_message=True).to_dict() for form in forms]
    assert [problem for modal in modals for problem in rules.modal_problems(modal)] == []
    for modal in modals if rules.SPEC_FILE.exists() else ():
        body = {"type": 9, "data": modal}
        assert rules.spec_problems("POST", "/interactions/1/token/callback", body) == []
