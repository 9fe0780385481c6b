"""Named values into articles: a row of a sheet, a JSON object, or front matter."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from functions.ingest.importing import values
from functions.ingest.importing.reading import Reading
from functions.ingest.importing.text import clean, one_line
from shared.core.errors import Invalid

_FIELDS = values.synonyms(
    id="id article_id",
    title="title titles question questions q question_text faq faqs frequently_asked_questions zawhna",
    content="content contents answer answers a ans answer_text body text response reply chhanna",
    language="language lang",
    category="category",
    tags="tags tag keywords",
    url="url source_url source_link link",
    region="region",
    valid_from="valid_from effective_from",
    valid_until="valid_until valid_to valid_till expires expiry expires_at expires_on expiry_date",
    public="public is_public",
    active="active is_active",
    draft="draft",
    sample="sample",
    details="details",
    phrasings="phrasings phrasing also_asked other_questions similar_questions alternative_questions",
    chosen_passages="chosen_passages",
    stale_figures="stale_figures",
    deleted="deleted_at",
    # Bookkeeping columns, which are dropped without a warning.
    ignored="embedding created_at updated_at no s_no sl_no sr_no sno",
)
DATES = ("valid_from", "valid_until")
# A question may hold commas, so only one after a question mark separates two.
_BETWEEN_QUESTIONS = r"[;|\r\n]|(?<=\?)\s*,"


class Column(NamedTuple):
    field: str
    language: str | None = None


@lru_cache(maxsize=1024)
def column(name: str) -> Column | None:
    """`Question (Mizo)` and `title_lus` both hold the Mizo title."""
    words = values.key(name).split("_")
    language = next((values.LANGUAGES[word] for word in words if word in values.LANGUAGES), None)
    if language:
        words = [word for word in words if word not in values.LANGUAGES and word != "in"]
    field = _FIELDS.get("_".join(words)) if any(words) or language else "ignored"
    if field == "phrasings":
        return Column(field)  # They belong to the id, whatever their language.
    if field is None or (language and field not in ("title", "content", "ignored")):
        return None
    return Column(field, language)


def describes_articles(names: Iterable[str]) -> bool:
    return {"title", "content"} <= {found.field for name in names if (found := column(name))}


def add_records(reading: Reading, records: list[tuple[str, Mapping[str, Any]]]) -> None:
    """Add an article for each record and language. A record comes with its place, such as "row 4"."""
    dates = values.Dates(
        value.strip()
        for _, record in records
        for name, value in record.items()
        if isinstance(value, str) and (found := column(name)) and found.field in DATES
    )
    unknown: dict[str, None] = {}
    incomplete, deleted = [], []
    for place, record in records:
        reading.says |= {found.field for name in record if (found := column(name))}
        try:
            fields = read_fields(record, dates, unknown)
            if fields.pop(Column("deleted"), None):
                deleted.append(place)
            elif not _add_languages(reading, fields):
                incomplete.append(place)
        except Invalid as problem:
            raise Invalid(f"In {place}: {problem}") from None
    warn_of_unknown(reading, unknown)
    if incomplete:
        reading.warnings.append(f"Left out for want of a question or an answer: {values.some(incomplete)}.")
    if deleted:
        reading.warnings.append(f"Left out as deleted: {values.some(deleted)}.")


def warn_of_unknown(reading: Reading, unknown: Iterable[str]) -> None:
    if names := values.some(map(values.shown, unknown)):
        reading.warnings.append(f"Not part of an article, so left out: {names}.")


def read_fields(
    record: Mapping[str, Any], dates: values.Dates, unknown: dict[str, None]
) -> dict[Column, Any]:
    """The filled values by field. Names that are no field are added to `unknown`."""
    fields: dict[Column, Any] = {}
    for name, value in record.items():
        found = column(name)
        if _is_blank(value, found):
            continue
        if found is None:
            unknown[name] = None
        elif found.field != "ignored":
            try:
                value = _convert(found.field, value, dates)
            except Invalid as problem:
                raise Invalid(f"{one_line(name)}: {problem}") from None
            if found.field == "phrasings":
                fields.setdefault(found, []).extend(value)
            elif fields.setdefault(found, value) != value:
                raise Invalid(f"{values.shown(name)} gives a second {found.field}. Remove or rename one.")
    if fields.pop(Column("draft"), False):
        fields[Column("active")] = False
    return fields


def _is_blank(value: Any, found: Column | None) -> bool:
    if not isinstance(value, str):
        return value is None
    is_text = found and found.field in ("id", "title", "content")
    return value.strip() in ("", "NULL", "\\N") if is_text else values.is_blank(value)


def _convert(field: str, value: Any, dates: values.Dates) -> Any:
    if field == "tags":
        tags = values.items(value.strip()) if isinstance(value, str) else value
        if not isinstance(tags, list) or not all(isinstance(tag, str) for tag in tags):
            raise Invalid("should be a list of words.")
        return [tag for tag in map(one_line, tags) if tag]
    if field == "phrasings":
        listed = values.items(value.strip(), _BETWEEN_QUESTIONS) if isinstance(value, str) else value
        if not isinstance(listed, list) or not all(isinstance(text, str) for text in listed):
            raise Invalid("should be a list of questions. Put quotes around one that holds a colon.")
        return [text for text in map(one_line, listed) if text]
    if field == "details" and isinstance(value, dict):
        return {
            one_line(str(k)): clean(v) if isinstance(v, str) else v for k, v in value.items() if v is not None
        }
    if not isinstance(value, str):
        return value  # The article's own check names a wrong type.
    if field == "content":
        return clean(value).strip()
    text = one_line(value)
    if field in DATES:
        return dates.read(text)
    if field in ("public", "active", "draft", "sample"):
        return values.yes_or_no(text)
    if field == "url" and text.startswith("www."):
        return f"https://{text}"
    return values.language(text) if field == "language" else text


def _add_languages(reading: Reading, fields: dict[Column, Any]) -> bool:
    """Add the record's text in each language, under one id. False if it lacks a title or content."""
    titles = {key.language: value for key, value in fields.items() if key.field == "title"}
    contents = {key.language: value for key, value in fields.items() if key.field == "content"}
    if not titles or not contents:
        return False
    common = {key.field: value for key, value in fields.items() if key.language is None}
    main_title = titles.get(None) or titles.get("en") or next(iter(titles.values()))
    if isinstance(common.get("id"), str) and common["id"].isdigit():
        reading.derived_ids.add(common["id"])
    for language, content in sorted(contents.items(), key=lambda item: item[0] or ""):
        text = {"title": titles.get(language, main_title), "content": content}
        if not isinstance(content, str):
            raise Invalid("content: should be text.")
        reading.add(common | text | ({"language": language} if language else {}), named_after=str(main_title))
    return True
