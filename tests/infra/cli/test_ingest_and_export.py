import pytest

from shared.knowledge import store
from shared.knowledge.article import Article


@pytest.fixture
def folder(tmp_path):
    files = {
        "fees.md": "The fee is 500.",
        "events/fees.md": "The ticket is 100.",
        "faq.csv": "question,answer\nWhen is it?,In March\nWhere is it?,In the hall",
        ".DS_Store": "x",
        "~$draft.docx": "x",
    }
    for name, text in files.items():
        (tmp_path / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "docs" / name).write_text(text)
    return tmp_path / "docs"


async def ids(services):
    return {row["id"] for row in await services.db.all("select id from helpdesk.articles")}


async def test_a_folder_goes_in_with_a_line_for_each_file_and_a_summary(helpdesk, folder, services):
    (folder / "old.doc").write_text("x")
    status, output = await helpdesk("ingest", folder)
    assert status == 1
    assert "refused   old.doc: A .doc file cannot be read. Save it as Word" in output
    assert output.endswith("Files: 3 read, 1 refused. Articles: 4 created.\n")
    assert await ids(services) == {"fees", "events-fees", "when-is-it", "where-is-it"}


async def test_a_file_keeps_its_article_when_imported_alone_or_moved(helpdesk, folder):
    await helpdesk("ingest", folder)
    assert "Articles: 1 unchanged." in (await helpdesk("ingest", folder / "events/fees.md"))[1]
    assert "Articles: 4 unchanged." in (await helpdesk("ingest", folder.rename(folder.with_name("new"))))[1]


async def test_prune_deletes_only_what_has_left_the_folder(helpdesk, folder, services):
    other = folder.with_name("docs-2")
    other.mkdir()
    (other / "other.md").write_text("From another folder.")
    await helpdesk("ingest", folder, other)
    await store.save(services, [Article(id="typed", title="Typed", content="In the console.")])
    (other / "other.md").unlink()
    (folder / "events/fees.md").unlink()
    (folder / "fees.md").write_text("")  # Refused, which is not the same as gone.
    (folder / "faq.csv").write_text("question,answer\nWhen is it?,In April")
    before = await ids(services)

    assert 'still in use: "where-is-it"' in (await helpdesk("ingest", folder))[1]
    assert "2 deleted" in (await helpdesk("ingest", folder, "--prune", "--dry-run"))[1]
    assert "no files" in (await helpdesk("ingest", other, "--prune"))[1]
    assert await ids(services) == before
    await helpdesk("ingest", folder, "--prune")
    assert await ids(services) == {"fees", "when-is-it", "other", "typed"}


async def test_a_dry_run_says_what_a_real_one_does(helpdesk, folder, services):
    _, rehearsed = await helpdesk("ingest", folder, "--dry-run")
    assert await ids(services) == set()
    assert rehearsed.startswith((await helpdesk("ingest", folder))[1])


async def test_what_is_imported_is_embedded(gemini, helpdesk, folder, services):
    await helpdesk("ingest", folder)
    assert await services.db.value("select bool_and(embedding is not null) from helpdesk.vectors")


async def test_a_missing_path_is_named(helpdesk, tmp_path):
    status, output = await helpdesk("ingest", tmp_path / "nowhere")
    assert (status, "nowhere: No such file" in output) == (1, True)


async def test_an_export_imports_back_unchanged(helpdesk, articles, services, tmp_path):
    await store.save(services, [Article(id="../Odd", title="null", content=" Two\r\nlines\n", active=False)])
    assert (await helpdesk("export", tmp_path / "out"))[0] == 0
    assert (await helpdesk("ingest", tmp_path / "out")) == (
        0,
        "Files: 5 read, 0 refused. Articles: 5 unchanged.\n",
    )


async def test_an_export_does_not_overwrite_an_edited_file_unasked(helpdesk, articles, tmp_path):
    (tmp_path / "fees.en.md").write_text("My edit")
    assert (await helpdesk("export", tmp_path))[0] == 1
    assert (tmp_path / "fees.en.md").read_text() == "My edit"
    assert (await helpdesk("export", tmp_path, "--overwrite"))[0] == 0
    assert "₹500" in (tmp_path / "fees.en.md").read_text()


async def edit(admin, id, **fields):
    text = (await admin.get(f"/admin/articles/{id}")).json()["texts"][0]
    await admin.request("PUT", f"/admin/articles/{id}", json={"texts": [text | fields]})


async def test_an_export_brings_back_only_what_was_changed_in_it(
    helpdesk, articles, admin, services, tmp_path
):
    await edit(admin, "office", content="Open on Sundays.")
    await helpdesk("export", tmp_path)
    await edit(admin, "football", content="It is cancelled.")
    file = tmp_path / "office.en.md"
    file.write_text(file.read_text().replace("Sundays", "Mondays"))
    assert "3 unchanged, 1 updated" in (await helpdesk("ingest", tmp_path))[1]
    assert (await store.get(services, "football"))[0].content == "It is cancelled."


async def test_a_conflict_is_reported_and_replace_settles_it(helpdesk, folder, admin, services):
    await helpdesk("ingest", folder)
    await edit(admin, "fees", content="The fee is 600.")
    moved = folder.rename(folder.with_name("new"))
    (moved / "fees.md").write_text("The fee is 700.")
    for _ in range(2):
        assert "conflict  fees.md" in (await helpdesk("ingest", moved))[1]
    assert "1 updated" in (await helpdesk("ingest", moved, "--replace"))[1]
    assert (await store.get(services, "fees"))[0].content == "The fee is 700."


async def test_prune_asks_about_edited_work_and_a_file_that_returns_is_as_it_was(
    helpdesk, folder, admin, services
):
    await helpdesk("ingest", folder)
    await edit(admin, "fees", content="The fee is 600.")
    await edit(admin, "events-fees", active=False)
    (folder / "fees.md").unlink()
    away = (folder / "events").rename(folder.with_name("away"))
    assert "1 deleted, 1 in conflict" in (await helpdesk("ingest", folder, "--prune"))[1]
    [conflict] = (await admin.get("/admin/conflicts")).json()["conflicts"]
    await admin.post(f"/admin/conflicts/{conflict['conflict']}", {"keep": "desk"})
    away.rename(folder / "events")
    assert "Articles: 1 created, 2 unchanged." in (await helpdesk("ingest", folder, "--prune"))[1]
    assert not (await store.get(services, "events-fees"))[0].active
    assert "fees" in await ids(services)


async def test_a_renamed_file_and_a_reworded_row_keep_their_articles(helpdesk, folder, services):
    await helpdesk("ingest", folder)
    before = await ids(services)
    charges = (folder / "fees.md").rename(folder / "charges.md")
    (folder / "faq.csv").write_text("question,answer\nWhen is it held?,In April\nWhere is it?,In the hall")
    await helpdesk("ingest", folder)
    charges.write_text("The fee is 700.")
    assert "1 updated" in (await helpdesk("ingest", folder, "--prune"))[1]
    assert await ids(services) == before


@pytest.mark.parametrize("newer", [0, 1])
async def test_another_desk_withholds_what_the_exporting_one_did(
    helpdesk, articles, services, tmp_path, newer
):
    text = (await store.get(services, "fees"))[newer]
    await store.save(services, [text.model_copy(update={"content": text.content.replace("₹500", "₹600")})])
    await helpdesk("export", tmp_path)
    await services.db.run("truncate helpdesk.articles, helpdesk.article_versions, helpdesk.imports cascade")
    await helpdesk("ingest", tmp_path)
    texts = await store.get(services, "fees")
    assert (texts[newer].stale_figures, texts[1 - newer].stale_figures) == ([], ["₹500"])
