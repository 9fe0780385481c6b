"""Markdown with front matter and plain text, in; and articles back out as Markdown."""

import re
import tomllib
from typing import Any, ClassVar

import yaml

from functions.ingest.importing import records, values
from functions.ingest.importing.reading import Reading, check_length
from functions.ingest.importing.text import clean
from shared.core.errors import Invalid
from shared.knowledge.article import Article
from shared.text.decoding import decode

# The first line must look like a key, since a document may also open with a rule.
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n"
    r"""(?=(?:[ \t]*(?:\#[^\n]*)?\n)*+[ \t]*["']?[\w-]+(?:[ ][\w-]+)?["']?[ \t]*[:=])"""
)
_MAX_FRONT_MATTER = 500_000


class _Loader(yaml.SafeLoader):
    """Reads values as they are typed. YAML would make `id: 010` the number 8, and `region: no` false."""

    yaml_implicit_resolvers: ClassVar[Any] = {  # type: ignore[misc]
        first: [resolver for resolver in resolvers if resolver[0].endswith(":null")]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            names = [key.value for key, _ in node.value]
            raise Invalid(f"The front matter repeats {values.shown(max(names, key=names.count))}.")
        return mapping


def read(data: bytes, reading: Reading) -> None:
    front, body = split(data, reading.warnings)
    add(reading, front, body, says_all=bool(front))


def split(data: bytes, warnings: list[str]) -> tuple[dict[str, Any], str]:
    """The front matter, and the text below it."""
    text = decode(data, warnings)
    check_length(len(text) - text.count("\r") - _MAX_FRONT_MATTER)
    front, body = _split(re.sub("\r\n?", "\n", text))
    return front, text.partition("\n---\n\n")[2] if front.get("verbatim") else body


def add(reading: Reading, front: dict[str, Any], body: str, *, says_all: bool) -> None:
    """With `says_all`, a field that `front` leaves out is cleared."""
    if says_all:
        reading.says |= Article.model_fields.keys()
    if front.pop("verbatim", None):
        reading.add({**front, "content": body})
        return
    unknown: dict[str, None] = {}
    fields = records.read_fields(front, values.Dates(), unknown)
    used = {key.field: value for key, value in fields.items() if key.field not in ("content", "deleted")}
    unknown |= {key.field: None for key in fields if key.field not in used}
    records.warn_of_unknown(reading, unknown)
    reading.add_document(body, **used)


def write(article: Article) -> bytes:
    """A file that reads back as exactly this article."""
    fields = article.model_dump(mode="json", exclude_defaults=True, exclude={"content"})
    if article.phrasings:
        fields["phrasings"] = article.phrasings
    if article.chosen_passages:
        fields["chosen_passages"] = [passage.model_dump() for passage in article.chosen_passages]
    if article.stale_figures:
        fields["stale_figures"] = article.stale_figures
    tidy = _file(fields, f"{article.content}\n")
    check = Reading("article.md")
    try:
        read(tidy, check)
    except Invalid:
        check.articles.clear()
    # Reading tidies white space. `verbatim` turns that off for the few articles that it would change.
    return tidy if check.articles == [article] else _file({**fields, "verbatim": True}, article.content)


def _file(fields: dict[str, Any], body: str) -> bytes:
    front = yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=10_000)
    if clean(front) != front:
        front = yaml.safe_dump(fields, sort_keys=False, width=10_000)
    return f"---\n{front}---\n\n{body}".encode()


def _split(text: str) -> tuple[dict[str, Any], str]:
    opening = _FRONT_MATTER.match(text, 0, _MAX_FRONT_MATTER)
    if not opening:
        return {}, text
    fence = re.compile(rf"^(?:{re.escape(opening[1])}|\.\.\.)[ \t]*$", re.MULTILINE)
    closing = fence.search(text, opening.end(), _MAX_FRONT_MATTER)
    if not closing:
        raise Invalid(f"The front matter never ends. Put a line with {opening[1]} after it.")
    source = clean(text[opening.end() : closing.start()])
    try:
        front = yaml.load(source.expandtabs(2), _Loader) if opening[1] == "---" else tomllib.loads(source)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" on line {mark.line + 1 + opening[0].count(chr(10))}" if mark else ""
        raise Invalid(
            f"The front matter cannot be read{where}. Put quotes around a value that holds a colon, "
            "and line up the names."
        ) from None
    if not isinstance(front, dict):
        raise Invalid("The front matter should have a name, a colon, a space and a value on each line.")
    return {str(name): value for name, value in front.items()}, text[closing.end() :]
