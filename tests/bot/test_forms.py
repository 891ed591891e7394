from bot.service.forms import form_for
from bot.service.request import Request
from lessons.kit.reply import Button
from tests.support.requests import caller


async def send(service, line, filled=None, **who):
    return await service.handle(Request(caller(**who), line, filled=filled))


async def test_a_refused_form_opens_again_with_what_was_typed(service):
    button = Button.asking("Data", "/dataset xor sample:3", "name", "points", "noise")
    form = (await send(service, button.line)).form
    assert [(each.name, each.value) for each in form.fields] == [
        ("name", "xor"),
        ("points", ""),
        ("noise", ""),
    ]
    assert "moons" in form.fields[0].choices

    refused = await send(service, form.line, {"name": "moons", "points": "lots", "noise": ""})
    form = (await send(service, refused.buttons[-1].line)).form
    assert [each.value for each in form.fields] == ["moons", "lots", ""]

    results = (
        await send(service, form.line, {"name": "moons", "points": "50", "noise": ""})
    ).results
    assert (results["dataset"], results["points"], results["sample"]) == ("moons", 50, 3)


async def test_a_form_needs_the_rights_of_its_command(service):
    line = Button.asking("Set homework", "/homework assign").line
    assert not (await send(service, line)).ok
    assert (await send(service, line, manages_server=True)).form


async def test_no_description_title_or_tool_is_cut(service):
    texts = [option.description for verb in service.verbs.values() for option in verb.options]
    for name, lesson in service.resources.catalog.lessons.items():
        texts += [each.label for each in (await send(service, "/tools", channel=name)).controls]
        for command in (*lesson.commands.values(), *service.resources.commands.values()):
            if command.options:
                texts.append(form_for(command, {}, (), "").form.title)
    assert len(texts) > 500 and not {each for each in texts if each.endswith("…")}
