import io

import pptx
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from functions.ingest.importing import read
from tests.documents import LINK


def slide(deck, title, layout=5):
    added = deck.slides.add_slide(deck.slide_layouts[layout])
    added.shapes.title.text = title
    return added


def reading_of(deck):
    deck.save(file := io.BytesIO())
    return read("talk.pptx", file.getvalue())


def test_slides_keep_their_headings_lists_tables_and_charts():
    deck = pptx.Presentation()
    slide(deck, "Camp", 0).placeholders[1].text = "For all members"
    frame = slide(deck, "Paying", 1).placeholders[1].text_frame
    frame.text = "It costs "
    for text, look in (("90", {"strike": "sngStrike"}), (" 75", {}), ("1", {"baseline": "30000"})):
        run = frame.paragraphs[0].add_run()
        run.text = text
        run.font._rPr.attrib.update(look)
    below = frame.add_paragraph()
    below.level, below.text = 1, "Online"
    below.runs[0].hyperlink.address = LINK
    shapes = slide(deck, "Fees").shapes
    table = shapes.add_table(2, 2, 0, 2_000_000, 4_000_000, 900_000).table
    for cell, text in zip(table.iter_cells(), ["Who", "Fee", "Child", "20"], strict=True):
        cell.text = text
    figures = CategoryChartData()
    figures.categories = ["May"]
    figures.add_series("Places", [40])
    shapes.add_chart(XL_CHART_TYPE.PIE, 0, 4_000_000, 4_000_000, 900_000, figures)
    (article,) = reading_of(deck).articles
    assert article.title == "Camp"
    assert article.content == (
        f"# Camp\n\nFor all members\n\n## Paying\n\n- It costs ~~90~~ 75^1\n    - [Online]({LINK})\n\n"
        "## Fees\n\n| Who | Fee |\n| --- | --- |\n| Child | 20 |\n\n"
        "|  | Places |\n| --- | --- |\n| May | 40 |"
    )


def test_a_heading_stays_with_the_text_below_it():
    deck = pptx.Presentation()
    shapes = slide(deck, "Packing").shapes
    for column, row, text in ((1, 3, "Glass"), (0, 2, "Bring"), (1, 2, "Leave"), (0, 3, "Towel")):
        shapes.add_textbox(column * 4_000_000, row * 1_000_000, 3_000_000, 800_000).text = text
    assert reading_of(deck).articles[0].content.split() == [
        "#",
        "Packing",
        "Bring",
        "Towel",
        "Leave",
        "Glass",
    ]


def test_what_the_audience_is_not_shown_is_left_out_and_reported():
    deck = pptx.Presentation()
    slide(deck, "Camp").notes_slide.notes_text_frame.text = "Private"
    slide(deck, "Old fees").element.set("show", "0")
    reading = reading_of(deck)
    assert reading.articles[0].content == "# Camp"
    assert [warning[-2] for warning in reading.warnings] == ["2", "1"]
