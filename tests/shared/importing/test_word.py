import pytest

from shared.errors import Invalid
from shared.importing import read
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
