import pytest

from lessons.catalog import built_in
from tests.support.example import WITH_EXAMPLE


@pytest.fixture(autouse=True)
def example_in_the_course(monkeypatch):
    """The service and its workers share one catalog, so it is that one which gains the example."""
    for name, value in vars(WITH_EXAMPLE).items():
        monkeypatch.setattr(built_in(), name, value)
