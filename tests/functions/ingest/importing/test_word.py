import pytest

from functions.ingest.importing import read
from shared.core.errors import Invalid
from tests.documents import LINK, paragraph, run, word, word_table


def content(*blocks, **options):
    return read("a.docx", word("".join(blocks), **options)).articles[0].content


def box(text):
    return f"<w:txbxContent>{paragraph(text)}</w:txbxContent>"


def test_headings_and_lists_survive():
    item = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'
    assert (
        content(
            paragraph("Fees", '<w:pStyle w:val="Heading1"/>'),
            paragraph("Paying", '<w:pStyle w:val="Chapter"/>'),
            paragraph("Sign in", item),
            paragraph("Write to a_b@example.org", item),
        )
        == "# Fees\n\n## Paying\n\n1. Sign in\n2. Write to a_b@example.org"
    )


def test_a_bold_line_is_a_heading_where_there_are_no_others():
    assert content(paragraph(run("Refunds", "<w:b/>")), paragraph("None.")) == "## Refunds\n\nNone."


def test_text_in_links_tables_and_text_boxes_is_all_read_once():
    new_box = f"<w:drawing><wps:txbx>{box('in new box')}</wps:txbx></w:drawing>"
    old_box = f"<w:pict><v:shape><v:textbox>{box('in new box')}</v:textbox></v:shape></w:pict>"
    both = f"<mc:Choice>{new_box}</mc:Choice><mc:Fallback>{old_box}</mc:Fallback>"
    text = content(
        paragraph(f'{run("Pay")}<w:hyperlink r:id="link">{run(" in link ")}</w:hyperlink>{run("now")}'),
        paragraph(f"""<w:fldSimple w:instr='HYPERLINK "{LINK}"'>{run("in field")}</w:fldSimple>"""),
        word_table(["Plan", "Fee"], ["in table", word_table(["in nested", "0"], ["adult", "500"])]),
        paragraph(f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>"),
        paragraph(f"<w:r>{new_box.replace('new', 'lone')}{old_box.replace('new', 'old')}</w:r>"),
        paragraph(f'{run("before")}<w:r><w:br w:type="page"/></w:r>{run("after")}'),
        paragraph("<m:oMath><m:r><m:t>x=2</m:t></m:r></m:oMath>"),
        footer=paragraph("Phone 080 5550 100") + paragraph("Page 1 of 2"),
    )
    assert " ".join(text.split()) == (
        f"Pay [in link]({LINK}) now [in field]({LINK}) "
        "| Plan | Fee | | --- | --- | | in table | in nested, 0; adult, 500 | "
        "in new box in lone box in old box before after x=2 Phone 080 5550 100"
    )


def test_hidden_and_deleted_text_stays_out():
    changes = f"<w:del>{run('400')}</w:del><w:ins>{run('500')}</w:ins>"
    assert content(paragraph(run("Fee ") + changes + run(" private", "<w:vanish/>"))) == "Fee 500"


def test_a_document_with_only_a_letterhead_is_refused():
    with pytest.raises(Invalid, match=r"No text.*OCR"):
        content("<w:p/>", footer=paragraph("The Association"))


def item(text, level=0, list_id=1, style=""):
    return paragraph(text, f'{style}<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>')


def test_numbers_are_those_that_word_shows():
    assert content(
        paragraph("Guests", '<w:pStyle w:val="Rule"/>'),
        item("Sign in", 1),
        item("By day", 2),
        item("By night", 2),
        paragraph("A note."),
        item("Leave", 1),
        item("Fines"),
        item("Keys", 1),
        item("Locks", 2),
        item("Appeals"),
        item("Anew", list_id=2),
    ).split("\n\n") == [
        *("## 1. Guests", "1.1 Sign in", "(a) By day", "(b) By night", "A note.", "1.2 Leave"),
        *("2. Fines", "2.1 Keys", "(a) Locks", "3. Appeals\n1. Anew"),
    ]


def test_ticks_and_boxes_are_kept():
    box = '<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="{}"/></w14:checkbox></w:sdtPr></w:sdt>'
    assert content(
        paragraph(box.format(1) + run(" Tea ") + box.format(0) + run(" Bus")),
        paragraph(run("\uf0fbü", '<w:rFonts w:ascii="Wingdings"/>')),
        paragraph('<w:r><w:sym w:font="Wingdings 2" w:char="F050"/></w:r>'),
    ).split("\n\n") == ["☑ Tea ☐ Bus", "✗✓", "✓"]


def test_struck_and_raised_text_is_marked_however_it_was_set():
    struck = run("9", "<w:dstrike/>") + run("0", '<w:rStyle w:val="Old"/>')
    kept = run(" 50", '<w:rStyle w:val="Old"/><w:strike w:val="0"/>') + run("1", '<w:position w:val="8"/>')
    assert content(paragraph(struck + kept)) == "~~90~~ 50^1"


def test_text_in_a_font_from_before_unicode_is_left_out_and_reported():
    hindi = paragraph(run("lnL;rk 500 #i;s", '<w:rFonts w:ascii="Kruti Dev 010"/>'))
    reading = read("a.docx", word(paragraph("Fees") + hindi))
    assert reading.articles[0].content == "Fees\n\n[unreadable font]"
    assert "font" in reading.warnings[0]
    with pytest.raises(Invalid, match="font"):
        content(hindi)


def test_a_title_leaves_out_what_is_struck():
    heading = paragraph(
        run("Fees ") + run("2026", "<w:strike/>") + run(" 2027"), '<w:pStyle w:val="Heading1"/>'
    )
    assert read("a.docx", word(heading)).articles[0].title == "Fees 2027"
