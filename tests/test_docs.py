"""The manual's links and the files that it names are alive, and it names every setting."""

import re
from pathlib import Path

import pytest

from shared.core import desk
from shared.core.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "seeds/README.md", *sorted(ROOT.glob("docs/*.md"))]

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@every_page
def test_every_link_leads_somewhere(page):
    def is_alive(link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r'(?:\]\(|<img src=")(?!https?:)([^)"]+)', prose(page))
    assert [link for link in links if not is_alive(link)] == []


@every_page
def test_every_file_and_module_that_is_named_exists(page):
    text = page.read_text("utf-8")
    files = re.findall(r"(?<![\w/])(?:functions|infra|shared|tests)/[\w/.-]+\.\w+", text)
    files += [f"{name.replace('.', '/')}.py" for name in re.findall(r"python -m ([\w.]+\w)", text)]
    assert [file for file in files if not (ROOT / file).exists()] == []


def test_every_setting_and_key_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    sections = (desk.Desk, desk.Contact, desk.Limits, desk.Features, desk.Handover, desk.Links)
    not_from_the_file = {"folder", "logo", "corrections"}
    keys = {key for section in sections for key in section.model_fields} - not_from_the_file
    assert keys - set(re.findall(r"\w+", (ROOT / "docs/desks.md").read_text("utf-8"))) == set()
    assert {name.upper() for name in Settings.model_fields} - set(re.findall(r"\w+", manual)) == set()


def test_the_template_of_settings_is_valid_as_it_stands():
    template = dict(re.findall(r"(?m)^(\w+)=(.*)", (ROOT / "infra/deploy/settings.env").read_text("utf-8")))
    only_for_scheduling = {"QSTASH_URL", "QSTASH_TOKEN"}
    assert set(template) - {name.upper() for name in Settings.model_fields} == only_for_scheduling
    assert Settings.read(template).model_dump() == Settings().model_dump()
