import pytest

from functions.ingest.importing import read
from shared.core.errors import Invalid

LINKS = '<a href="/">Home</a> <a href="/about">About</a>'
TEXT = "<h1>Fees</h1><p>Life membership costs 5,000 and is paid once, at the office or online.</p>"


def article(html):
    return read("page.html", html.encode()).articles[0]


@pytest.mark.parametrize(
    "page",
    [
        f"<header>Our site {LINKS}</header><main>{TEXT}<nav>{LINKS}</nav></main><footer>Copyright</footer>",
        f"<nav>{LINKS}</nav>{TEXT}<aside>{LINKS}</aside><footer>Copyright</footer><script>x()</script>",
        f'<form><p class="top-menu">{LINKS}<div class="has-sidebar">{TEXT}</div><p id="footer">©</form>',
        f'<table><tr><td><div id="nav">{LINKS}</div><td>{TEXT}<tr><td><!-- note --></table>',
        f"<body><h1>Fees</h1></body></html>{TEXT.partition('</h1>')[2]}",
        f"<!doctype html><meta charset=utf-8><title>Club</title><nav>{LINKS}</nav><main>{TEXT}</main>",
        f"<title>Club</title><style>p {{ margin: 0 }}</style><article>{TEXT}</article>",
    ],
)
def test_menus_and_footers_go_and_the_text_stays(page):
    assert article(page).content == article(TEXT).content
    assert article(page).title == "Fees"


def test_folded_answers_and_a_canteens_menu_are_text():
    page = """<div class="accordion-header"><button>Is there parking?</button></div><div hidden>Yes.</div>
        <details><summary>Pets?</summary>No.</details><ul class="menu"><li>Bai<li>Sawhchiar</ul>"""
    assert " ".join(article(page).content.split()) == "Is there parking? Yes. Pets? No. - Bai - Sawhchiar"


def test_links_keep_targets_that_a_member_can_follow():
    found = article(
        '<link rel="canonical" href="https://example.org/help/fees"><p><a href="pay (new)">Pay</a>, '
        '<a href="javascript:x()">run</a>, <a href="#top">top</a>, <a href="mailto:a@example.org">write</a>'
    )
    assert (
        found.content
        == "[Pay](https://example.org/help/pay%20%28new%29), run, top, [write](mailto:a@example.org)"
    )
    assert found.url == "https://example.org/help/fees"


def test_lists_keep_their_numbers_and_nesting():
    page = "<ol start=3><li>Pay<ul><li>Card<ol><li>Debit</ol></ul><li>Wait</ol>"
    assert article(page).content == "3. Pay\n   - Card\n     1. Debit\n4. Wait"


def test_merged_cells_are_repeated_in_each_row():
    table = """<table><tr><th>Plan<th>Who<th>Fee<tr><td rowspan=2>Life<td>Adult<td>5<sup>1</sup>
        <tr><td><p>Child</p><p>or student</p><td>0</table>"""
    assert article(table).content.endswith("| Life | Adult | 5^1 |\n| Life | Child or student | 0 |")


@pytest.mark.parametrize("head", ["", '<meta charset="iso-8859-1">', '<meta charset="utf-8">'])
def test_a_page_from_windows_keeps_its_letters(head):
    assert (
        read("a.html", f"{head}<p>Chhûng très 5 €".encode("cp1252")).articles[0].content == "Chhûng très 5 €"
    )


def test_a_page_that_scripts_would_fill_is_refused_with_advice():
    with pytest.raises(Invalid, match="Print it to PDF"):
        article('<div id="app"></div><script src="app.js"></script>')


def test_items_keep_the_numbers_and_letters_that_they_show():
    page = "<ol><li>Pay<li value=8>Wait<ol type=a start=2><li>Sit</ol><li>Go</ol>So<ol reversed><li>A<li>B"
    assert article(page).content == "1. Pay\n8. Wait\n   - b. Sit\n9. Go\n\nSo\n\n2. A\n1. B"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<input type=checkbox checked> Tea <input type=checkbox>Bus", "☑ Tea ☐ Bus"),
        ('<ul><li><i class="fa fa-check"></i>Tea<li><img src="/i/cross.png">Bus</ul>', "- ✓ Tea\n- ✗ Bus"),
        ('<ul><li><img src="red-cross.png">First aid</ul>', "- First aid"),
        ('Tea <font face="Wingdings">ü</font>', "Tea ✓"),
        ('Fee <b style="text-decoration:underline line-through">9</b> 5', "Fee ~~**9**~~ 5"),
        (
            "<style>p{top:0}.c1{text-decoration:line-through}</style>Fee <u class=c1>9",
            "Fee ~~9~~",
        ),
        ("<ul><li class=line-through>Tea<li>Bus</ul>", "- ~~Tea~~\n- Bus"),
        ('Fee 75<span style="vertical-align: super">2</span> by 4<sup>th</sup>', "Fee 75^2 by 4th"),
        ('Fee <font face="DevLys 010">lnL; rk</font>', "Fee [unreadable font]"),
    ],
)
def test_what_the_look_of_a_page_says_is_kept(html, text):
    assert article(html).content == text


def test_a_table_keeps_its_pictured_answers_and_struck_rows():
    table = """<table><tr><th>Has<th>Day<th>Year
        <tr><td>Pool<td><img alt=No><td><svg aria-label=Included></svg>
        <tr style="text-decoration: line-through"><td>Gym<td>5<td>50</table>"""
    assert article(table).content.endswith("| Pool | No | Included |\n| ~~Gym~~ | ~~5~~ | ~~50~~ |")


@pytest.mark.parametrize(
    ("start", "line", "shown"),
    [
        ("", "<font size=2><p>Rule {}", "Rule {}"),
        ("", "<div>Rule {}", "Rule {}"),
        ("", "<span><font>Rule {}<br>", "Rule {}"),
        ("<ul>", "<li><font>Rule {}", "- Rule {}"),
        ("<table>", "<tr><td><div>Rule<td><div>{}", "| Rule | {} |"),
    ],
)
def test_tags_left_open_lose_nothing(start, line, shown):
    text = article(start + "".join(map(line.format, range(700)))).content
    lines = [line.strip() for line in text.split("\n") if line.strip(" |-")]
    assert lines == list(map(shown.format, range(700)))


def test_a_banner_above_the_main_part_is_the_pages_opening():
    found = article(f"<nav>{LINKS}</nav><section>{TEXT}</section><main><h2>More</h2><p>Ask us.</main>")
    assert (found.title, found.content) == ("Fees", f"{article(TEXT).content}\n\n## More\n\nAsk us.")


def test_a_heading_at_the_foot_of_a_page_is_not_its_title():
    assert (
        article(f"<title>Hire</title>{'<p>The hall is for hire.' * 40}<h1>Write to us</h1>").title == "Hire"
    )


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('<p>Yoga<i class="material-icons">more_vert</i>', "Yoga"),
        ('<ul><li><span class="material-symbols-outlined">check</span>Tea</ul>', "- ✓ Tea"),
        ('Write to <a href=/x data-cfemail="102371507e3e7f62">[email protected]</a>', "Write to 3a@n.or"),
        ('Write to <a href="mailto:a@example.org"><img src=m.png></a>', "Write to a@example.org"),
        (
            "<form>Book here.<p><label for=n>Your name</label><input id=n><p><label>Guests, at 50 each<input>"
            "</label><p><label><input type=checkbox checked> Tea</label><button>Send</button></form>",
            "Book here.\n\nGuests, at 50 each\n\n☑ Tea",
        ),
        ("<ul><li><span class=card-title>Yoga</span><h4> </h4><p>Mondays</ul>", "#### Yoga\n\nMondays"),
        ("Hello<div class=modal><h3>Sign in</h3><input type=password></div>", "Hello"),
        ("<h6><span>Mill Lane</h5><h6>Leeds</h6>", "###### Mill Lane\n\n###### Leeds"),
        (
            '<a href="https://example.org/a b.pdf"><h3>Form</h3><p>Get it</p></a>',
            "### Form\n\n[Get it](https://example.org/a%20b.pdf)",
        ),
        (
            "<table><tr><td>Post<td>Held<br>By<tr><td>Trustees<td>Ann Lee<br>Bo Ray</table>",
            "| Post | Held By |\n| --- | --- |\n| Trustees | Ann Lee; Bo Ray |",
        ),
    ],
)
def test_icons_forms_and_cards_give_only_their_meaning(html, text):
    assert article(html).content == text
