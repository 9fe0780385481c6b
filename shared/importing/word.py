"""Word documents. mammoth converts them, once the parts that it would pass over are rewritten."""

import io
import re
from zipfile import ZipFile

import mammoth
from bs4 import BeautifulSoup
from lxml import etree

from shared.importing import html, office
from shared.importing.reading import Reading, check_length

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_BODY = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_UNREAD = re.compile(r"word/(?:media/.|embeddings/.|charts/chart|afchunk)")
_BESIDE_BODY = re.compile(r"word/(?:header\d*|footer\d*|diagrams/data\d*)\.xml")


def read(data: bytes, reading: Reading) -> None:
    archive = office.open_archive(data)
    rewritten, beside = io.BytesIO(), []
    with ZipFile(rewritten, "w") as copy:
        for name in sorted(set(archive.namelist())):
            if _BODY.fullmatch(name):
                copy.writestr(name, _simplify(_parse(archive.read(name))))
            elif _BESIDE_BODY.fullmatch(name):
                beside += _paragraphs(_parse(archive.read(name)))
            elif name.endswith((".xml", ".rels")):
                copy.writestr(name, archive.read(name))
    result = mammoth.convert_to_html(rewritten, style_map=_style_map(archive), convert_image=lambda image: [])
    page = BeautifulSoup(result.value, "lxml")
    for way_back in page.find_all("a", string="↑"):
        way_back.clear()
    if not page.find(["h2", "h3"]):
        _promote_bold_lines(page)
    body = html.markdown(page)
    # A letterhead often has the only phone number, though alone it is no article.
    reading.add_document(body and "\n\n".join([body, *dict.fromkeys(beside)]))
    if unread := sum(bool(_UNREAD.match(name)) for name in archive.namelist()):
        reading.warnings.append(f"Pictures, charts and embedded files were not read ({unread}).")


def _style_map(archive: ZipFile) -> str:
    """mammoth knows Word's own headings. A template's are known by their outline level."""
    rules = ["p[style-name='Title'] => h1:fresh"]
    if "word/styles.xml" in archive.namelist():
        for outline in _parse(archive.read("word/styles.xml")).findall(f"{_W}style/{_W}pPr/{_W}outlineLvl"):
            style, level = (
                outline.getparent().getparent().get(f"{_W}styleId", ""),
                int(outline.get(f"{_W}val")),
            )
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


def _simplify(root: etree._Element) -> bytes:
    check_length(sum(len(text.text or "") for text in root.iter(f"{_W}t")))
    for fallback in list(root.iter(_FALLBACK)):  # Word saves a text box twice, for old and new readers.
        if fallback.getparent().find(f"{{*}}Choice//{_W}txbxContent") is not None:
            fallback.clear()
    for box in reversed(list(root.iter(f"{_W}txbxContent"))):
        if (paragraph := next(box.iterancestors(f"{_W}p"), None)) is not None:
            for block in reversed(box):
                paragraph.addnext(block)
    for field in list(root.iter(f"{_W}fldSimple")):
        field.tag = f"{_W}smartTag"
        field.insert(0, _run("fldChar", fldCharType="separate"))
        field.insert(0, _run("instrText", field.get(f"{_W}instr")))
        field.insert(0, _run("fldChar", fldCharType="begin"))
        field.append(_run("fldChar", fldCharType="end"))
    for formula in list(root.iter("{*}oMathPara", "{*}oMath")):
        formula[:] = [_run("t", " ".join(text.text or "" for text in formula.iter("{*}t")))]
        formula.tag = f"{_W}smartTag"
    for mark in root.iter(f"{_W}cr", f"{_W}ptab", f"{_W}br"):
        mark.tag = f"{_W}br"
        mark.attrib.clear()  # mammoth drops a page break, which joins the words around it.
    for hidden in root.findall(f".//{_W}r/{_W}rPr/{_W}vanish"):
        if hidden.get(f"{_W}val") not in ("0", "false"):
            etree.strip_elements(hidden.getparent().getparent(), f"{_W}t")
    return bytes(etree.tostring(root))


def _run(tag: str, text: str | None = None, **attributes: str) -> etree._Element:
    run = etree.Element(f"{_W}r")
    etree.SubElement(
        run, f"{_W}{tag}", {f"{_W}{name}": value for name, value in attributes.items()}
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
