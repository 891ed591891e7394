import re

import pytest

from bot.settings import Settings
from lessons.cnn_filters.state import SIDE
from scripts.reference import PAGE, reference
from tests.support.reference import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_command_reference_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r'(?:\]\(|src=")(?!https?:)([\w./-]+)', page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_hosting_page_has_every_setting():
    page = (ROOT / "docs" / "hosting.md").read_text(encoding="utf-8")
    names = [f"CHALKNET_{name.upper()}" for name in Settings.model_fields if name != "token"]
    assert [name for name in names if name not in page] == []


def test_the_privacy_page_gives_the_size_of_the_picture_that_is_kept():
    page = (ROOT / "docs" / "privacy.md").read_text(encoding="utf-8")
    assert re.search(rf"`/picture`.* {SIDE} pixels", page)
