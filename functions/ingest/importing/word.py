"""Word documents. mammoth converts them, once the parts that it would pass over are rewritten."""

import io
import re
from zipfile import ZipFile

import mammoth
from bs4 import BeautifulSoup
from lxml import etree

from functions.ingest.importing import formatting, html, office
from functions.ingest.importing.reading import Reading, check_length
from functions.ingest.importing.word_styles import Lists, Styles, W, is_on

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_BODY = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_UNREAD = re.compile(r"word/(?:media/.|embeddings/.|charts/chart|afchunk)")
_LIST_NUMBER = re.compile(r"(\d{1,9})\. ")  # The only kind that Markdown's lists have.
_BESIDE_BODY = re.compile(r"word/(?:header\d*|footer\d*|diagrams/data\d*)\.xml")


def read(data: bytes, reading: Reading) -> None:
    archive = office.open_archive(data)
    rewritten, beside = io.BytesIO(), []
    styles, lists = _part(archive, "styles"), _part(archive, "numbering")
    with ZipFile(rewritten, "w") as copy:
        for name in sorted(set(archive.namelist())):
            if _BODY.fullmatch(name):
                root = _parse(archive.read(name))
                _simplify(root)
                _write_out_looks(root, Styles(styles))
                _write_out_numbers(root, Styles(styles), Lists(lists))
                copy.writestr(name, etree.tostring(root))
            elif _BESIDE_BODY.fullmatch(name):
                beside += _paragraphs(_parse(archive.read(name)))
            elif name.endswith((".xml", ".rels")):
                copy.writestr(name, archive.read(name))
    result = mammoth.convert_to_html(rewritten, style_map=_style_map(styles), convert_image=lambda image: [])
    page = BeautifulSoup(result.value, "lxml")
    for way_back in page.find_all("a", string="↑"):
        way_back.clear()
    for item in page.select("ol > li"):
        if (text := item.find(string=True)) and text.parent is item and (found := _LIST_NUMBER.match(text)):
            item["value"] = found[1]
            text.replace_with(text[found.end() :])
    if not page.find(["h2", "h3"]):
        _promote_bold_lines(page)
    body = html.markdown(page)
    # A letterhead often has the only phone number, though alone it is no article.
    reading.add_printed(body and "\n\n".join([body, *dict.fromkeys(beside)]))
    if unread := sum(bool(_UNREAD.match(name)) for name in archive.namelist()):
        reading.warnings.append(f"Pictures, charts and embedded files were not read ({unread}).")


def _part(archive: ZipFile, name: str) -> etree._Element:
    path = f"word/{name}.xml"
    return _parse(archive.read(path) if path in archive.namelist() else b"<none/>")


def _style_map(styles: etree._Element) -> str:
    """mammoth knows Word's own headings. A template's are known by their outline level."""
    rules = ["p[style-name='Title'] => h1:fresh"]
    for outline in styles.findall(f"{W}style/{W}pPr/{W}outlineLvl"):
        style, level = outline.getparent().getparent().get(f"{W}styleId", ""), int(outline.get(f"{W}val"))
        if level < 6 and re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", style):
            rules.append(f"p.{style} => h{level + 1}:fresh")
    return "\n".join(rules)


def _promote_bold_lines(page: BeautifulSoup) -> None:
    """Most people make a heading by making a line bold."""
    for bold in page.select("body > p > strong"):
        text = bold.get_text().strip()
        if bold.parent and 0 < len(text) < 120 and text[-1] != "." and text == bold.parent.get_text().strip():
            bold.parent.name = "h2"
            bold.unwrap()


def _parse(xml: bytes) -> etree._Element:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))


def _simplify(root: etree._Element) -> None:
    check_length(sum(len(text.text or "") for text in root.iter(f"{W}t")))
    for fallback in list(root.iter(_FALLBACK)):  # Word saves a text box twice, for old and new readers.
        if fallback.getparent().find(f"{{*}}Choice//{W}txbxContent") is not None:
            fallback.clear()
    for box in reversed(list(root.iter(f"{W}txbxContent"))):
        if (paragraph := next(box.iterancestors(f"{W}p"), None)) is not None:
            for block in reversed(box):
                paragraph.addnext(block)
    for field in list(root.iter(f"{W}fldSimple")):
        field.tag = f"{W}smartTag"
        field.insert(0, _run("fldChar", fldCharType="separate"))
        field.insert(0, _run("instrText", field.get(f"{W}instr")))
        field.insert(0, _run("fldChar", fldCharType="begin"))
        field.append(_run("fldChar", fldCharType="end"))
    for formula in list(root.iter("{*}oMathPara", "{*}oMath")):
        formula[:] = [_run("t", " ".join(text.text or "" for text in formula.iter("{*}t")))]
        formula.tag = f"{W}smartTag"
    for mark in root.iter(f"{W}cr", f"{W}ptab", f"{W}br"):
        mark.tag = f"{W}br"
        mark.attrib.clear()  # mammoth drops a page break, which joins the words around it.


def _write_out_looks(root: etree._Element, styles: Styles) -> None:
    """mammoth reads only a run's own settings, and neither fonts nor double lines."""
    for run in list(root.iter(f"{W}r")):
        look = styles.look(run)
        if is_on(look.get("vanish")):
            etree.strip_elements(run, f"{W}t", f"{W}sym")
        font = look["rFonts"].get(f"{W}ascii", "") if "rFonts" in look else ""
        for text in run.iterchildren(f"{W}t"):
            text.text = formatting.in_font(text.text or "", font)
        for symbol in run.findall(f"{W}sym"):
            symbol.tag = f"{W}t"
            symbol.text = formatting.in_font(
                chr(int(symbol.get(f"{W}char", "20"), 16)), symbol.get(f"{W}font", "")
            )
        if is_on(look.get("strike")) or is_on(look.get("dstrike")):
            _set(run, "rPr", "strike")
        shift, align = (look[n].get(f"{W}val", "") if n in look else "" for n in ("position", "vertAlign"))
        if align == "superscript" or (shift.isdecimal() and int(shift) > 4):  # In half points.
            _set(run, "rPr", "vertAlign").set(f"{W}val", "superscript")


def _write_out_numbers(root: etree._Element, styles: Styles, lists: Lists) -> None:
    """mammoth would start every list at 1, and leave headings without their numbers."""
    for paragraph in list(root.iter(f"{W}p")):
        if paragraph.find(f"{W}pPr/{W}rPr/{W}del") is not None:
            continue
        label = lists.next_label(*styles.list_of(paragraph))
        if label and any(text.text for text in paragraph.iter(f"{W}t")):
            paragraph.insert(0, _run("t", f"{label} "))
            if label not in formatting.TICKS and not _LIST_NUMBER.fullmatch(f"{label} "):
                no_list = _set(paragraph, "pPr", "numPr")
                no_list.extend(etree.Element(f"{W}{name}", {f"{W}val": "0"}) for name in ("ilvl", "numId"))


def _set(element: etree._Element, group: str, name: str) -> etree._Element:
    """A new, empty setting in place of the old."""
    if (settings := element.find(f"{W}{group}")) is None:
        settings = etree.SubElement(element, f"{W}{group}")
    etree.strip_elements(settings, f"{W}{name}")
    return etree.SubElement(settings, f"{W}{name}")


def _run(tag: str, text: str | None = None, **attributes: str) -> etree._Element:
    run = etree.Element(f"{W}r")
    etree.SubElement(
        run, f"{W}{tag}", {f"{W}{name}": value for name, value in attributes.items()}
    ).text = text
    return run


def _paragraphs(root: etree._Element) -> list[str]:
    texts = (
        "".join(part.text or " " for part in paragraph.iter("{*}t", "{*}tab", "{*}br")).strip()
        for paragraph in root.iter("{*}p")
        if paragraph.find(".//{*}p") is None
    )
    return [
        text for text in texts if not re.fullmatch(r"(?i)(page|of|[\W\d]){0,16}", text) or _has_number(text)
    ]


def _has_number(text: str) -> bool:
    return sum(map(str.isdigit, text)) > 6  # A phone number, where fewer digits are a page number.
