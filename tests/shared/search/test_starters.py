import pytest

from shared import desk as desks
from shared.importing import read
from shared.knowledge import store
from tests.knowledge import find


@pytest.mark.parametrize("name", sorted(file.parent.name for file in desks.SEEDS.glob("*/desk.toml")))
async def test_every_starter_is_answered_with_no_embedder(services, name):
    desk = services.desk = desks.load(name)
    files = sorted((desk.folder / "articles").glob("*.md"))
    await store.save(services, [one for file in files for one in read(file.name, file.read_bytes()).articles])
    refused = [
        (starter, language)
        for starters in desk.starters.values()
        for starter in starters
        for language in desk.languages
        if not (await find(services, starter, language)).answerable
    ]
    assert refused == []
