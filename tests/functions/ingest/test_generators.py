"""Folders that are the source of a site."""

import pytest

from functions.ingest.importing.files import found_at
from functions.ingest.intake import take_in


@pytest.fixture
def imported(services, tmp_path):
    async def run(files, inside="", **options):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        outcome = await take_in(services, found_at([tmp_path / inside]), **options)
        assert [result.error for result in outcome.files if result.error] == []
        rows = await services.db.all("select * from helpdesk.articles")
        return {row["title"]: row for row in rows}, outcome

    return run


async def test_mkdocs_pages_are_found_from_their_own_folder(imported):
    fees = """# Fees {#fees}

![](img/logo.png)

!!! warning "Late payment"
    It costs <b>₹50</b> more. See [the hall](../hall/index.md#hire){ .md-button }.

<p style="color: red">Pay by {{ deadline }}.<br>Write <your name> on it.</p>

```html
<p>{% raw %}</p>
```"""
    articles, outcome = await imported(
        {
            "mkdocs.yml": "site_url: https://club.org/help/\nextra: {deadline: 5 May}\nx: !!python/name:a.b",
            "docs/money/fees.md": fees,
            "docs/hall/index.md": "Wi-Fi :material-check: Stage :x:",
            "docs/img/logo.png": "x",
            "docs/extra.css": "p {}",
        },
        "docs",
    )
    assert articles["Fees"]["content"] == (
        "# Fees\n\n**Late payment**\n\n"
        "It costs **₹50** more. See [the hall](https://club.org/help/hall/#hire).\n\n"
        "Pay by 5 May.\nWrite <your name> on it.\n\n```html\n<p>{% raw %}</p>\n```"
    )
    assert articles["Hall"]["content"] == "Wi-Fi ✓ Stage ✗"
    assert articles["Hall"]["url"] == "https://club.org/help/hall/"
    assert outcome.passed_over == ["extra.css", "img/logo.png"]


async def test_jekyll_shows_the_branch_that_holds_and_says_what_it_could_not_fill_in(imported):
    page = """---
title: Tickets
layout: page
permalink: /tickets/
---
<h2>{{ page.title }}</h2>{% comment %}₹1{% endcomment %}
<p>{% if site.on_sale %}On sale{% else %}Sold out{% endif %}. Ask {{ site.email }}.</p>
{% for post in site.posts %}{{ post.title }}{% endfor %}"""
    articles, outcome = await imported(
        {
            "_config.yml": "email: a@club.org\non_sale: false\npermalink: pretty\nexclude: [NOTES.md]",
            "tickets.html": page,
            "_posts/2027-01-05-new-hall.md": "---\npublished: false\n---\nWe moved.\n{: .lead}",
            "_layouts/page.html": "---\nlayout: base\n---\n<p>Menu</p>",
            "NOTES.md": "Not for the site.",
        },
        base_url="https://club.org",
    )
    assert articles.keys() == {"Tickets", "New hall"}
    assert articles["Tickets"]["content"] == "## Tickets\n\nSold out. Ask a@club.org."
    assert articles["Tickets"]["url"] == "https://club.org/tickets/"
    post = articles["New hall"]
    assert (post["url"], post["active"]) == ("https://club.org/2027/01/05/new-hall/", False)
    assert "for post in site.posts" in outcome.files[-1].warnings[0]
    again, _ = await imported({})
    assert again["Tickets"]["url"] == "https://club.org/tickets/"


async def test_hugo_keeps_what_shortcodes_wrap_and_passes_over_bare_lists(imported):
    text = '{{% note %}}Bring [ID]({{< ref "id.md" >}}).{{% /note %}}'
    articles, outcome = await imported(
        {
            "hugo.toml": 'baseURL = "https://club.org/"',
            "content/docs/_index.md": "---\ntitle: Docs\n---\n{{< children >}}",
            "content/docs/Visit.md": f'+++\ntitle = "Visit"\nurl = "/come/"\n+++\n{text}',
            "content/rules/id.md": "Any card will do.",
        }
    )
    assert articles["Visit"]["content"] == "Bring [ID](https://club.org/rules/id/)."
    assert articles["Visit"]["url"] == "https://club.org/come/"
    assert "content/docs/_index.md" in outcome.passed_over


async def test_an_obsidian_note_is_called_by_its_name(imported):
    note = "# Intro\n\n> [!tip] Keys\n> See [[Door codes|the codes]]. %%ask Bo%%\n\n![[plan.png]]"
    articles, _ = await imported(
        {".obsidian/app.json": "{}", "Our building.md": note, "Door codes.md": "Ask."}
    )
    assert articles["Our building"]["content"].rstrip() == "# Intro\n\n> **Keys**\n> See the codes."


async def test_other_markdown_keeps_its_blanks_and_an_export_keeps_everything(imported):
    export = "---\nid: tags\ntitle: Tags\nlanguage: en\n---\n\nType <b>this</b>."
    slip = "Before {% if x %} after."
    articles, _ = await imported({"letter.md": "Dear {{ name }}, a < b.", "tags.md": export, "slip.md": slip})
    assert {title: row["content"] for title, row in articles.items()} == {
        "Letter": "Dear {{ name }}, a < b.",
        "Tags": "Type <b>this</b>.",
        "Slip": "Before  after.",
    }
