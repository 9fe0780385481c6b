import textwrap

import pytest
from PIL import Image
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import ListFlowable, Paragraph, Table

from functions.ingest.importing import pdf, read
from shared.core.errors import Invalid
from tests.documents import LINK, drawn_pdf, typeset_pdf

STYLES = getSampleStyleSheet()
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
FEES = [
    ["Plan", "Fee", "Lasts"],
    ["Annual membership", "500", "12 months"],
    ["Life membership", "5,000", "For life"],
]
FEES_TABLE = (
    "| Plan | Fee | Lasts |\n| --- | --- | --- |\n"
    "| Annual membership | 500 | 12 months |\n| Life membership | 5,000 | For life |"
)
STORIES = [
    "The yearly festival takes place in March and every member may bring two guests, who pay at the gate "
    "and are asked to arrive before the dancing begins at four in the afternoon.",
    "Students who need a room should write to the welfare secretary, who keeps a list of landlords that "
    "other members have rented from and will go with them to see the place.",
    "Football teams of seven register by the end of June and must bring their own shirts, though the "
    "association provides the balls, the referee and water for all of the players.",
]


def content(data):
    return read("a.pdf", data).articles[0].content


def picture(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 20, 20, 550, 800)


def test_headings_lists_links_and_footnote_marks_survive():
    text = content(
        typeset_pdf(
            [
                Paragraph("Joining", STYLES["Title"]),
                Paragraph(STORIES[0]),
                Paragraph("How to pay", STYLES["Heading2"]),
                Paragraph(f'Pay 500<super>1</super> on <a href="{LINK}">our page</a>.', STYLES["BodyText"]),
                ListFlowable([Paragraph(STORIES[1]), Paragraph("By card")], bulletType="bullet"),
                ListFlowable([Paragraph("Sign in"), Paragraph("Choose a plan")], bulletFormat="%s."),
            ]
        )
    )
    assert text == (
        f"# Joining\n\n{STORIES[0]}\n\n## How to pay\n\nPay 500^1 on [our page]({LINK}).\n\n"
        f"- {STORIES[1]}\n- By card\n\n1. Sign in\n\n2. Choose a plan"
    )


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("drawn_across", [False, True])
def test_columns_are_read_in_order_however_they_were_drawn(count, drawn_across):
    lines = [
        (40 + 175 * column, 700 - 12 * row, line)
        for column, story in enumerate(STORIES[:count])
        for row, line in enumerate(textwrap.wrap(story, 34))
    ]
    if drawn_across:
        lines.sort(key=lambda line: -line[1])
    across = "This line of the newsletter runs across the whole page, over the top of each and every column."
    text = content(drawn_pdf([(40, 730, across), *lines, (40, 590, "Notices"), (40, 575, across)]))
    assert " ".join(text.split()) == " ".join([across, *STORIES[:count], "Notices", across])


@pytest.mark.parametrize("style", [GRID, [], [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")]])
def test_a_table_stays_a_table_with_or_without_rules(style):
    text = content(typeset_pdf([Paragraph(STORIES[0]), Table(FEES, style=style), Paragraph(STORIES[1])]))
    assert text == f"{STORIES[0]}\n\n{FEES_TABLE}\n\n{STORIES[1]}"


@pytest.mark.parametrize("alignment", ["TOP", "MIDDLE", "BOTTOM"])
def test_wrapped_cells_stay_in_their_rows_without_rules(alignment):
    rows = [
        ["Topic", "What happens"],
        *(zip(["Festival", "Rooms", "Football"], STORIES, strict=True)),
    ]
    table = Table(
        [list(map(Paragraph, row)) for row in rows],
        [90, 300],
        style=[("VALIGN", (0, 0), (-1, -1), alignment)],
    )
    text = content(typeset_pdf([table, Paragraph("Next", STYLES["Heading2"]), Table(FEES)]))
    assert text.endswith(f"| Rooms | {STORIES[1]} |\n| Football | {STORIES[2]} |\n\n# Next\n\n{FEES_TABLE}")


def test_drawn_bullets_make_a_nested_list():
    def page(canvas):
        for x, y, text in ((50, 700, "Fees"), (70, 688, "Annual"), (70, 676, "Life"), (50, 664, "Events")):
            canvas.circle(x - 8, y + 3, 1.5, fill=1)
            canvas.drawString(x, y, text)

    assert content(drawn_pdf(page)) == "- Fees\n  - Annual\n  - Life\n- Events"


def test_wordy_rows_are_not_taken_for_columns():
    rows = [[f"Annual membership for {who}", f"Rs {n}00 for each year"] for n, who in enumerate("ABCD", 1)]
    assert "| Annual membership for C | Rs 300 for each year |" in content(typeset_pdf([Table(rows)]))


@pytest.mark.parametrize("repeated", [0, 1])
def test_a_table_over_several_pages_keeps_one_header(repeated):
    rows = [["Name", "Phone"], *([f"Member {n}", f"0{n:04}"] for n in range(90))]
    lines = content(typeset_pdf([Table(rows, style=GRID, repeatRows=repeated)])).splitlines()
    assert lines == [
        "| Name | Phone |",
        "| --- | --- |",
        *(f"| {name} | {phone} |" for name, phone in rows[1:]),
    ]


def test_a_page_on_its_side_reads_as_an_upright_one():
    def sideways(canvas):
        canvas.rotate(90)
        table = Table(FEES, style=GRID)
        table.wrapOn(canvas, 500, 500)
        table.drawOn(canvas, 100, -300)

    assert content(drawn_pdf(sideways)) == FEES_TABLE


def test_page_numbers_go_and_a_running_header_is_kept_once():
    def page(n):
        return [(40, 810, "Call 080 5550"), (40, 700, f"Rule {n} applies."), (280, 30, f"Page {n} of 3")]

    assert content(drawn_pdf(*map(page, (1, 2, 3)))).split("\n\n") == [
        "Call 080 5550",
        *(f"Rule {n} applies." for n in (1, 2, 3)),
    ]


def test_a_scan_is_refused_even_with_a_scanners_stamp():
    def stamped(canvas):
        picture(canvas)
        canvas.drawString(400, 10, "Scanned with a phone")

    with pytest.raises(Invalid, match=r"scanned.*OCR"):
        read("a.pdf", drawn_pdf(picture, stamped))


def test_a_partly_scanned_file_lists_its_unread_pages():
    reading = read("a.pdf", drawn_pdf([(40, 700, "Typed.")], picture, [], picture))
    assert reading.articles[0].content == "Typed."
    assert "not read: 2, 4." in reading.warnings[0]


def test_an_encrypted_file_is_refused_with_advice():
    with pytest.raises(Invalid, match="password"):
        read("a.pdf", drawn_pdf([(40, 700, "Secret")], encrypt="open sesame"))


def test_too_many_pages_are_refused():
    with pytest.raises(Invalid, match="1,001 pages"):
        read("a.pdf", drawn_pdf(*[[]] * (pdf.MAX_PAGES + 1)))


def test_struck_words_are_marked_and_underlined_ones_are_not():
    text = "It costs <strike>Rs 200</strike> <u>Rs 350</u> a day."
    assert content(typeset_pdf([Paragraph(text)])) == "It costs ~~Rs 200~~ Rs 350 a day."

    def reviewed(canvas):
        canvas.drawString(40, 700, "No dogs are allowed.")
        corners = PDFArray([40, 709, 53, 709, 40, 698, 53, 698])
        mark = {"Subtype": PDFName("StrikeOut"), "Rect": PDFArray([40, 698, 53, 709]), "QuadPoints": corners}
        canvas._addAnnotation(PDFDictionary(mark))

    assert content(drawn_pdf(reviewed)) == "~~No~~ dogs are allowed."


@pytest.mark.parametrize("shift", [0, 0.3, 1])
@pytest.mark.parametrize("by_letter", [False, True])
def test_text_drawn_twice_is_read_once(shift, by_letter):
    line = "All fees fall to 1100 till noon."
    letters = [(40 + stringWidth(line[:at], "Helvetica", 10), letter) for at, letter in enumerate(line)]
    pieces = letters if by_letter else [(40, line)]
    assert content(drawn_pdf([(x + d, 700 - d, text) for x, text in pieces for d in (0, shift)])) == line


@pytest.mark.parametrize("ruled", [False, True])
@pytest.mark.parametrize("angle", [90, 60])
def test_turned_headings_stay_over_their_columns(ruled, angle):
    def page(canvas):
        if ruled:
            canvas.grid([40, 140, 200, 260], [760, 700, 680, 660])
        for x, name in ((160, "Day pass"), (220, "Year")):
            canvas.saveState()
            canvas.translate(x, 706)
            canvas.rotate(angle)
            canvas.drawString(0, 0, name)
            canvas.restoreState()
        for y, row in ((706, ["Place"]), (686, ["Pool", "50", "900"]), (666, ["Gym", "30", "700"])):
            for x, cell in zip((45, 150, 210), row, strict=False):
                canvas.drawString(x, y, cell)

    assert content(drawn_pdf(page)) == (
        "| Place | Day pass | Year |\n| --- | --- | --- |\n| Pool | 50 | 900 |\n| Gym | 30 | 700 |"
    )


def test_a_filled_in_form_keeps_its_values_and_ticks():
    def page(canvas):
        canvas.drawString(40, 700, "Fee:")
        canvas.acroForm.textfield(value="450", x=62, y=696, height=14)
        for y, name in ((670, "Tea"), (655, "Bus")):
            canvas.acroForm.checkbox(checked=name == "Tea", x=40, y=y - 2, size=10)
            canvas.drawString(54, y, name)

    assert content(drawn_pdf(page)) == "Fee: 450\n\n- ☑ Tea\n- ☐ Bus"


def test_fonts_that_draw_other_signs_than_their_letters():
    def page(canvas):
        canvas.drawString(40, 700, "Fees")
        canvas.setFont("Courier", 10)
        canvas.drawString(70, 700, "ü")

    data = drawn_pdf(page).replace(b"/Courier", b"/%s")
    assert content(data.replace(b"/%s", b"/ABCDEF+Wingdings-Regular")) == "Fees ✓"
    reading = read("a.pdf", data.replace(b"/%s", b"/ABCDEF+DevLys010"))
    assert reading.articles[0].content == "Fees [unreadable font]"
    assert "font" in reading.warnings[0]


def test_a_numbered_footer_set_high_on_the_page_is_kept_once_at_the_end():
    pages = [
        [(40, 700, story[:60]), (40, 95, f"Riverside Club Page {n}")] for n, story in enumerate(STORIES, 1)
    ]
    assert content(drawn_pdf(*pages)).split("\n\n") == [
        *(story[:60].strip() for story in STORIES),
        "Riverside Club",
    ]


def test_letters_set_wide_apart_make_words():
    def page(canvas):
        canvas.drawString(40, 700, "Grades are D B C A", charSpace=0)
        text = canvas.beginText(40, 600)
        for letter in "Riverside":
            text.textOut(letter)
            text.moveCursor(stringWidth(letter, "Helvetica", 10) + 3, 0)
        canvas.drawText(text)

    assert content(drawn_pdf(page)) == "Grades are D B C A\n\nRiverside"


@pytest.mark.parametrize("number", ["1.{}.", "1.{}", "2.1.{}"])
def test_numbered_clauses_are_no_table(number):
    lines = []
    for n, story in enumerate(STORIES, 1):
        lines.append((40, 750 - 50 * n, number.format(n)))
        lines += [(80, 750 - 50 * n - 12 * row, line) for row, line in enumerate(textwrap.wrap(story, 80))]
    assert content(drawn_pdf(lines)).split("\n\n") == [
        f"{number.format(n)} {s}" for n, s in enumerate(STORIES, 1)
    ]


def test_a_table_of_contents_goes_and_a_price_list_stays():
    topics = ["Festival", "Rooms", "Football"]
    listed = [Paragraph(f"{topic} {'.' * 20} {n}") for n, topic in enumerate(topics, 2)]
    body = [
        part
        for topic, story in zip(topics, STORIES, strict=True)
        for part in (Paragraph(topic, STYLES["Heading2"]), Paragraph(story))
    ]
    assert content(typeset_pdf([Paragraph("Contents", STYLES["Heading2"]), *listed, *body])) == content(
        typeset_pdf(body)
    )
    assert "...." in content(typeset_pdf([Paragraph("Prices", STYLES["Heading2"]), *listed, *body]))
    assert "Rooms" in content(typeset_pdf([Paragraph("Contents", STYLES["Heading2"]), *listed]))


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("RC grants-policy.pdf", "Policy on grants"),
        ("scan0042.pdf", "Riverside Club"),
        ("yearly_festival.pdf", "Yearly festival"),
    ],
)
def test_the_files_name_tells_the_title_from_the_letterhead(name, title):
    lines = [("Riverside Club", "Title"), ("Policy on grants", "Heading2"), (STORIES[0], "Normal")]
    data = typeset_pdf([Paragraph(text, STYLES[style]) for text, style in lines])
    assert read(name, data).articles[0].title == title
