"""What Word shows but does not store with the text: the look that styles give, and automatic numbers."""

import re
from collections.abc import Iterator

from lxml import etree

from functions.ingest.importing import formatting, numbering

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_KINDS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}
_LEVELS = 9


def value(element: etree._Element | None, name: str, default: str = "") -> str:
    found = None if element is None else element.find(f"{W}{name}")
    return default if found is None else str(found.get(f"{W}val", "1"))


def is_on(setting: etree._Element | None) -> bool:
    return setting is not None and setting.get(f"{W}val") not in ("0", "false", "off")


class Styles:
    def __init__(self, root: etree._Element) -> None:
        self._styles = {style.get(f"{W}styleId"): style for style in root.iter(f"{W}style")}
        self._usual = next(
            (
                name
                for name, style in self._styles.items()
                if style.get(f"{W}default") == "1" and style.get(f"{W}type") == "paragraph"
            ),
            "",
        )
        self._defaults = root.findall(f"{W}docDefaults/{W}rPrDefault/{W}rPr")
        self._looks: dict[tuple[str, str], dict[str, etree._Element]] = {}

    def look(self, run: etree._Element) -> dict[str, etree._Element]:
        """A run's settings by name: its own, over its style's, over its paragraph's style's."""
        own, paragraph = run.find(f"{W}rPr"), next(run.iterancestors(f"{W}p"), run)
        names = value(own, "rStyle"), value(paragraph.find(f"{W}pPr"), "pStyle", self._usual)
        if names not in self._looks:
            layers = [style.find(f"{W}rPr") for name in names for style in self._lineage(name)]
            self._looks[names] = _settings([*layers, *self._defaults])
        return self._looks[names] | _settings([own])

    def list_of(self, paragraph: etree._Element) -> tuple[str, int]:
        """The id of the paragraph's list, and its level in it."""
        styles = self._lineage(value(paragraph.find(f"{W}pPr"), "pStyle"))
        layers = [holder.find(f"{W}pPr/{W}numPr") for holder in (paragraph, *styles)]
        list_id, level = (
            next(filter(None, (value(layer, name) for layer in layers)), "0") for name in ("numId", "ilvl")
        )
        return list_id, int(level)

    def _lineage(self, name: str) -> Iterator[etree._Element]:
        seen = set()
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = value(self._styles[name], "basedOn")


def _settings(layers: list[etree._Element | None]) -> dict[str, etree._Element]:
    return {
        name: setting
        for layer in reversed(layers)
        if layer is not None
        for setting in layer.iterchildren(f"{W}*")
        # Fonts that name none for Latin letters leave that one as it was.
        if (name := setting.tag.removeprefix(W)) != "rFonts" or any("ascii" in key for key in setting.attrib)
    }


class Lists:
    """Counts a document's numbered paragraphs, which must be given in order."""

    def __init__(self, root: etree._Element) -> None:
        self._lists = {found.get(f"{W}numId"): found for found in root.iter(f"{W}num")}
        self._designs = {found.get(f"{W}abstractNumId"): found for found in root.iter(f"{W}abstractNum")}
        linked = {value(design, "styleLink", "-"): design for design in self._designs.values()}
        for key, design in self._designs.items():
            self._designs[key] = linked.get(value(design, "numStyleLink"), design)
        # Lists of one design count on from each other, unless one says where it starts.
        self._counts: dict[etree._Element, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def next_label(self, list_id: str, depth: int) -> str:
        """Such as "3.", "2.1" or "(b)". A bullet has none, unless it is a tick or a box."""
        if (level := self._level(list_id, depth)) is None:
            return ""
        counts = self._counts.setdefault(self._design(list_id), {})
        restart = value(self._override(list_id, depth), "startOverride")
        if restart and (list_id, depth) not in self._begun:
            counts[depth] = int(restart)
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else int(value(level, "start", "1"))
        self._begun.add((list_id, depth))
        for deeper in [at for at in counts if at > depth]:
            if depth < int(value(self._level(list_id, deeper), "lvlRestart", str(_LEVELS))):
                del counts[deeper]
        if value(level, "numFmt") == "bullet":
            font = level.find(f"{W}rPr/{W}rFonts")
            sign = formatting.in_font(
                value(level, "lvlText"), "" if font is None else font.get(f"{W}ascii", "")
            )
            return sign if sign in formatting.TICKS else ""

        def number(found: re.Match[str]) -> str:
            above = self._level(list_id, at := int(found[1]) - 1)
            count = counts.setdefault(at, int(value(above, "start", "1")))
            if (kind := value(above, "numFmt")) == "none":
                return ""
            return numbering.written(count, "1" if is_on(level.find(f"{W}isLgl")) else _KINDS.get(kind, "1"))

        return re.sub(r"%([1-9])", number, value(level, "lvlText", f"%{depth + 1}.")).strip()

    def _design(self, list_id: str) -> etree._Element | None:
        return self._designs.get(value(self._lists.get(list_id), "abstractNumId"))

    def _override(self, list_id: str, depth: int) -> etree._Element | None:
        return self._lists[list_id].find(f"{W}lvlOverride[@{W}ilvl='{depth}']")

    def _level(self, list_id: str, depth: int) -> etree._Element | None:
        if (design := self._design(list_id)) is None:
            return None
        override = self._override(list_id, depth)
        level = None if override is None else override.find(f"{W}lvl")
        return design.find(f"{W}lvl[@{W}ilvl='{depth}']") if level is None else level
