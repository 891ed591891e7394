import pytest

from tests.bot.classes.helpers import MONDAY


@pytest.fixture
def clock(service):
    service.resources.clock.set(MONDAY)
    return service.resources.clock


@pytest.fixture
async def room(classroom, clock):
    """In #dropout as the teacher, at noon on a Monday, with the time zone set."""
    await classroom.do("@teacher", "/class timezone UTC")
    return classroom
