import csv
import io
from datetime import date, datetime, time, timedelta
from zipfile import ZipFile

import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from functions.ingest.importing import read
from functions.ingest.importing.sheets.number_formats import show
from shared.core.errors import Invalid
from tests.documents import LINK, archive, excel

QUESTIONS = [
    ["Question", "Answer", "Tags"],
    ["How much, in all?", 'It is ₹5,000; we call it "life".\nPay once.', "fees, life"],
    ["Khawi aṭangin nge?", "Office aṭangin.", ""],
]


def saved(rows, delimiter=",", encoding="utf-8"):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(rows)
    return file.getvalue().encode(encoding)


def content(name, data):
    (article,) = read(name, data).articles
    return article.content


def test_a_sheet_of_questions_is_one_article_a_row():
    first, second = read("faq.csv", saved(QUESTIONS)).articles
    assert (first.id, first.title, first.content) == ("how-much-in-all", *QUESTIONS[1][:2])
    assert first.tags == ["fees", "life"]
    assert second.id == "khawi-atangin-nge"


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_sheet_as_people_save_it_gives_the_same_articles(delimiter, encoding):
    header, first, second = QUESTIONS
    untidy = [
        ["Questions, 2027"],
        [],
        [f" {name.upper()} " for name in header],
        first,
        ["", ""],
        header,
        second,
    ]
    reading = read("faq.csv", saved(untidy, delimiter, encoding))
    assert (
        reading.articles
        == read("faq.csv", saved(QUESTIONS)).articles
        == read("faq.xlsx", excel(untidy)).articles
    )
    assert reading.warnings == []


words = st.text("abṭ ,;\t|\"'\n1", max_size=12).map(lambda text: f"x{text}x".replace("\n", "x\n"))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(words, min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_answer_survives_any_delimiter(answers, delimiter):
    rows = [["question", "answer"], *([f"q{n}", answer] for n, answer in enumerate(answers))]
    assert [article.content for article in read("faq.csv", saved(rows, delimiter)).articles] == answers


def test_a_guessed_encoding_is_reported():
    reading = read("faq.csv", "question,answer\nMan?,Chhûng 5 €".encode("cp1252"))
    assert reading.articles[0].content == "Chhûng 5 €"
    assert "guessed" in reading.warnings[0]


def test_a_knowledge_base_export_gives_both_languages_under_one_id():
    header = "id,title_en,title_lus,content_en,content_lus,category,tags,"
    header += "embedding_en,source_url,is_active,deleted_at"
    reading = read(
        "knowledge_base_rows.csv",
        f"""{header}
a1,Fees,Man,It is 500.,500 a ni.,membership,"{{fees,""life plan""}}","[0.1,0.2]",{LINK},t,
b2,Old,NULL,Retired.,NULL,,"[""x""]",,,false,NULL
c3,Gone,,Deleted.,,,,,,true,2026-01-01 10:00:00+00""".encode(),
    )
    assert [(a.id, a.language, a.title, a.active, a.tags) for a in reading.articles] == [
        ("a1", "en", "Fees", True, ["fees", "life plan"]),
        ("a1", "lus", "Man", True, ["fees", "life plan"]),
        ("b2", "en", "Old", False, ["x"]),
    ]
    assert reading.articles[0].url == LINK
    assert reading.warnings == ["Left out as deleted: row 4."]


def test_what_is_left_out_of_a_sheet_is_named():
    reading = read("faq.csv", b"Q,A,Checked by\nWhen?,Today,Mawii\nWhere?,,\n")
    assert len(reading.articles) == 1
    assert '"Checked by"' in reading.warnings[0]
    assert "row 3" in reading.warnings[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("q,a\nFee?,It is 5,000", "row 2: there are more cells"),
        ('q,a\nFee?,"500\nWhen?,Now', "row 2: a double quote"),
        ("q,a,valid until\nFee?,500,01/02/2027", "row 2: valid until: .* day or the month"),
        ("q,a,valid until\nFee?,500,46000", "not a date"),
        ("q,a,public\nFee?,500,maybe", "neither yes nor no"),
        ("q,a,a\nFee?,500,600", "second content"),
        ("question,answer\n", "No article"),
    ],
)
def test_a_doubtful_sheet_is_refused_with_the_cause(text, cause):
    with pytest.raises(Invalid, match=cause):
        read("faq.csv", text.encode())


@pytest.mark.parametrize(
    "typed", ["2027-02-01", "1 Feb 2027", "February 1st, 2027", "01/02/2027", "1-Feb-27"]
)
def test_dates_are_read_in_the_order_that_the_other_rows_show(typed):
    rows = [["q", "a", "Valid Until"], ["One", "x", typed], ["Two", "y", "31/03/2027"]]
    assert read("faq.csv", saved(rows)).articles[0].valid_until == date(2027, 2, 1)


def test_any_other_table_stays_a_table_under_its_title():
    assert content("fees.csv", b"Fees, 2027\n\nPlan;;Fee\nLife|Gold;;5,5\n;;\nChild;;0\n") == (
        "Fees, 2027\n\n| Plan | Fee |\n| --- | --- |\n| Life\\|Gold | 5,5 |\n| Child | 0 |"
    )


def test_a_note_above_a_table_is_not_its_header():
    assert content("a.csv", b"Exported,1 March\nPlan,Fee,Term,Who\nLife,5,,All").startswith(
        "Exported 1 March\n\n| Plan | Fee | Term | Who |"
    )


def test_a_header_in_two_rows_becomes_one():
    rows = [["Plan", "Fee"], [None, "Adult", "Child"], ["Life", 5000, 0]]
    book = excel(rows, lambda sheet: sheet.merge_cells("B1:C1"))
    assert content("a.xlsx", book).startswith("| Plan | Fee Adult | Fee Child |\n")


def test_a_sheet_that_is_nearly_questions_and_answers_says_what_to_rename():
    assert '"question" and "answer"' in read("a.csv", b"Question,What we say\nWhen?,Now").warnings[0]


def test_a_second_table_on_a_sheet_gets_its_own_header():
    rows = [["Plan", "Fee"], ["Life", 5000], [], ["Hours"], ["Day", "Opens"], ["Saturday", 10]]
    assert "| Life | 5000 |\n\nHours\n\n| Day | Opens |\n| --- | --- |" in content("a.xlsx", excel(rows))


def with_total(result):
    """openpyxl saves a formula without its result, where Excel saves both."""

    def formats(sheet):
        sheet["B2"].number_format, sheet["C2"].number_format = "d mmm yyyy", "00000000000"

    rows = [["Fee", "Due", "Phone", "Total"], [0, date(2027, 3, 1), 8025550100, "=A2+1500"]]
    book = ZipFile(io.BytesIO(excel(rows, formats)))
    parts = {name: book.read(name).replace(b"<v/>", b"<v></v>") for name in book.namelist()}
    return archive({name: xml.replace(b"<v></v>", b"<v>%b</v>" % result) for name, xml in parts.items()})


def test_cells_are_imported_as_the_sheet_shows_them():
    assert content("fees.xlsx", with_total(b"1500")).endswith("| 0 | 1 Mar 2027 | 08025550100 | 1500 |")


def test_a_formula_with_no_result_is_refused_rather_than_left_blank():
    with pytest.raises(Invalid, match="formula in D2"):
        read("fees.xlsx", with_total(b""))


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (919876543210, "General", "919876543210"),
        (5000.0, "General", "5000"),
        (0.185, "0%", "19%"),
        (1234.5, '"₹"#,##0.00', "₹1,234.50"),
        (-1234, "[$₹-4009] #,##0;[Red](#,##0)", "(1,234)"),
        (-5, "0.0#", "-5.0"),
        (0, '_(* #,##0_);_(* (#,##0);_(* "-"_);_(@_)', "0"),
        (0, '0;-0;"Free"', "Free"),
        (500, 'Rs. 0"/-"', "Rs. 500/-"),
        (2500000, r"[>=10000000]##\,##\,##\,##0;[>=100000]##\,##\,##0;##,##0", "25,00,000"),
        (9876543210, r'"+91 "00000\ 00000', "+91 98765 43210"),
        (2500000, '0.0,," M"', "2.5 M"),
        (1.5, "# ?/?", "1 1/2"),
        (12345, "0.00E+00", "1.23E+04"),
        (datetime.fromisoformat("2027-03-01 14:05"), "dd/mm/yyyy h:mm AM/PM", "01/03/2027 2:05 PM"),
        (datetime.fromisoformat("2027-03-01"), "mm-dd-yy", "2027-03-01"),
        (datetime.fromisoformat("2027-03-01"), "[$-F800]dddd, mmmm dd, yyyy", "Monday, March 01, 2027"),
        (time(9, 30), "hh:mm", "09:30"),
        (timedelta(hours=26, minutes=5), "[h]:mm", "26:05"),
    ],
)
def test_number_formats(value, number_format, shown):
    assert show(value, number_format) == shown


def test_merged_cells_and_links_survive_and_hidden_cells_are_announced():
    def change(sheet):
        sheet.merge_cells("A1:C1")
        sheet.merge_cells("A3:A4")
        sheet["B3"].hyperlink = LINK
        sheet.column_dimensions["C"].hidden = True
        sheet["A1000000"].number_format = "0"
        sheet.parent.create_sheet("Salaries").sheet_state = "hidden"

    rows = [["Fees"], ["Plan", "How", "Note"], ["Life", "Online", "private"], [None, "Cash"]]
    reading = read("fees.xlsx", excel(rows, change))
    assert reading.articles[0].content == (
        f"Fees\n\n| Plan | How |\n| --- | --- |\n| Life | [Online]({LINK}) |\n| Life | Cash |"
    )
    assert "column C" in reading.warnings[0]
    assert "Salaries" in reading.warnings[1]


def test_a_workbook_knows_which_date_it_shows():
    def change(sheet):
        sheet["C2"].number_format = "dd/mm/yy"

    book = excel([["q", "a", "expires"], ["When?", "Soon", date(2027, 2, 1)]], change)
    assert read("faq.xlsx", book).articles[0].valid_until == date(2027, 2, 1)


def test_an_old_workbook_shows_its_cells_like_a_new_one():
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Fees")
    cells = {"Fee": (0, "General"), "Due": (date(2027, 3, 1), "d mmm yyyy"), "Tax": (0.18, "0%")}
    for column, (name, (value, number_format)) in enumerate(cells.items()):
        sheet.write(0, column, name)
        sheet.write(1, column, value, xlwt.easyxf(num_format_str=number_format))
    book.save(file)
    assert content("fees.xls", file.getvalue()).endswith("| 0 | 1 Mar 2027 | 18% |")


def test_ticks_and_struck_and_raised_text_mean_what_they_show():
    def look(sheet):
        sheet["B2"] = CellRichText(
            TextBlock(InlineFont(strike=True), "90"),
            " 75",
            TextBlock(InlineFont(vertAlign="superscript"), "2"),
        )
        sheet["C2"].font = Font(name="Wingdings 2")

    new = excel([["Trip", "Fare", "Tea"], ["Lake", "", "P"]], look)
    book, old = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Trips")
    for row, column, text in ((0, 0, "Trip"), (0, 1, "Fare"), (0, 2, "Tea"), (1, 0, "Lake")):
        sheet.write(row, column, text)
    struck, raised = xlwt.easyfont("struck_out on"), xlwt.easyfont("escapement superscript")
    sheet.write_rich_text(1, 1, [("90", struck), (" 75", xlwt.Font()), ("2", raised)])
    sheet.write(1, 2, "P", xlwt.easyxf("font: name Wingdings 2"))
    book.save(old)
    for name, data in (("a.xlsx", new), ("a.xls", old.getvalue())):
        assert content(name, data).endswith("| Lake | ~~90~~ 75^2 | ✓ |")


def test_a_struck_question_is_no_article():
    def look(sheet):
        sheet["A2"].font = sheet["B2"].font = Font(strike=True)

    reading = read("a.xlsx", excel([["question", "answer"], ["Bus?", "Yes"], ["Tea?", "No"]], look))
    assert [article.title for article in reading.articles] == ["Tea?"]
    assert reading.warnings == ["Struck out, so left out: row 2."]


@pytest.mark.parametrize(
    ("rows", "headers"),
    [
        ("Hall,Rent/Big,40/Small,15//Item,Deposit/Lamp,25", ["Hall | Rent", "Item | Deposit"]),
        ("Hall,Rent/Big,40//Item,Deposit,Days/Lamp,25,2", ["Hall | Rent", "Item | Deposit | Days"]),
        ("Stop,At,,Guide,Phone/Gate,7:10,,Asha,123/Mill,7:40,,Ben,456", ["Stop | At", "Guide | Phone"]),
        ("Hall,Rent/Big,40/Small,15//Yard,Free/Roof,9", ["Hall | Rent"]),
        ("Hall,Rent//Big,40//Small,15//Roof,9", ["Hall | Rent"]),
        ("Hall,Seats,,Day,Night/Big,90,,40,50/Small,20,,15,25", ["Hall | Seats | Day | Night"]),
    ],
)
def test_tables_on_one_sheet_keep_their_own_headers(rows, headers):
    cells = [[cell or None for cell in row.split(",")] for row in rows.split("/")]
    text = content("a.xlsx", excel(cells))
    assert [table.split("\n")[0].strip("| ") for table in text.split("\n\n")] == headers
    assert content("a.csv", saved(cells)) == text
