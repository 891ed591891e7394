"""Who sees the answer to a button, in `play`."""

from tests.support.classroom import Classroom


async def test_a_press_is_as_private_as_the_message_that_it_is_on(service):
    room = Classroom(service)
    await room.do("@Ann", "/show", "@teacher", "/class channel replies:public", "@Ann")
    assert (await room.do("[>/resample]")).private
    assert not (await room.do("[>/share]")).private
    assert not (await room.do("/show", "[>/resample]")).private
