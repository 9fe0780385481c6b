from types import SimpleNamespace

from infra.cli import main
from infra.local import samples
from shared.core import desk


async def test_articles_added_after_a_first_start_with_none_are_loaded(services, tmp_path):
    main(["init", str(tmp_path)])
    (tmp_path / "postgres").mkdir()
    services.desk = desk.load(str(tmp_path))
    folder = SimpleNamespace(path=tmp_path, is_public=False, holds=lambda url: True)
    await samples.load_once(services, folder)
    (tmp_path / "articles/hall.md").write_text("# Hall\n\nIt seats 80 people.")
    await samples.load_once(services, folder)
    assert await services.db.all("select title from helpdesk.articles") == [{"title": "Hall"}]
