"""An article, as the member who was shown it as a source may read it."""

from datetime import date

from shared.core.models import Model
from shared.http import Call
from shared.knowledge import store
from shared.members.members import scope_of
from shared.text import markdown


class Readable(Model):
    id: str
    title: str
    language: str
    html: str
    url: str | None
    sample: bool
    valid_until: date | None


async def read_article(call: Call, id: str) -> Readable:
    """Read an article, in the language of `?language=` if it has one."""
    article = await store.read(call.services, id, call.language, scope_of(call.services, call.member))
    return Readable(**article.model_dump(), html=markdown.to_html(article.content))
