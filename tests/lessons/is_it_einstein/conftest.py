import pytest


@pytest.fixture
async def learner(classroom):
    await classroom.do("#is-it-einstein")
    return classroom


@pytest.fixture
def live_scanner(host):
    pytest.importorskip("dlib")
    if not host.chosen:
        pytest.skip("needs the face models of the package face-recognition-models")
