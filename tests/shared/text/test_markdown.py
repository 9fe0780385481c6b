import html
import re

import pytest
from bs4 import BeautifulSoup

from functions.ingest.importing.html import markdown as imported
from shared.text import markdown, sentences


@pytest.mark.parametrize(
    "typed",
    [
        "Dial *99*1*3# from your phone.",
        "You owe 500*2 - 500*1.",
        "Dial *123*PIN*amount# or *121#, then *#06# or *#*#4636#*#*.",
        "Dial *99*<amount>*1#",
        "It is rate*days plus (fee)*2 or 3*(deposit), or 2*₹50 and 3*₹20.",
        "2**3 and 4**2",
        "Cards ****1234 and 5678****, phones 98******45 and 97******11.",
        "> 60 years: free",
        ">= ₹500: no charge",
        "+ 91 98450 12345",
        "# 12, MG Road",
        "See you~~ and thanks~~",
    ],
)
def test_signs_that_were_typed_as_text_are_shown(typed):
    assert markdown.to_html(typed) == f"<p>{html.escape(typed)}</p>\n"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("*Do* **come** ***now***", "<em>Do</em> <strong>come</strong> <em><strong>now</strong></em>"),
        ("**₹500**ah, *5* or **#1**", "<strong>₹500</strong>ah, <em>5</em> or <strong>#1</strong>"),
        ("**Dial *99*1#** now", "<strong>Dial *99*1#</strong> now"),
        ("***99*1#**", "*<strong>99*1#</strong>"),
        ("`*99*1#`", "<code>*99*1#</code>"),
        ("costs~~₹120~~₹180", "costs<s>₹120</s>₹180"),
        ("~~**Old.** Gone.~~New", "<s><strong>Old.</strong> Gone.</s>New"),
        ("> Be kind.", "<blockquote>"),
        ("# 2027 events", "<h1>"),
        ("```\n> 5\n```", "<code>&gt; 5"),
    ],
)
def test_markdown_that_was_meant_still_works(written, shown):
    assert shown in markdown.to_html(written)


def numbers_shown(text):
    shown = []
    for ordered in BeautifulSoup(markdown.to_html(text), "lxml").find_all("ol"):
        number = int(ordered.get("start", 1)) - 1
        for item in ordered.find_all("li", recursive=False):
            shown.append(number := int(item.get("value", number + 1)))
    return shown


def test_list_items_keep_their_numbers():
    assert numbers_shown("3. a\n8. b\n9. c\n15. d\n15. e\n1. f") == [3, 8, 9, 15, 15, 1]
    assert numbers_shown("1. a\n   - x\n\n   2. y\n   7. z\n4. b") == [1, 4, 2, 7]
    assert numbers_shown("1. a\n1. b\n1. c") == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("It costs ~~₹120~~ ₹180 an hour.", "It costs ₹180 an hour."),
        ("It costs **~~₹120~~** ₹180.", "It costs ₹180."),
        ("5~~0~~7", "5 7"),
        ("~~Free.\nAll year.~~ Pay ₹5.", "Pay ₹5."),
        ("1. Tea\n2. ~~Cake~~\n3. Rice", "1. Tea\n3. Rice"),
        ("| Tea | ~~5~~ 6 |\n| ~~Cake~~ | ~~9~~ |\n| Rice | 7 |", "| Tea | 6 |\n| Rice | 7 |"),
        ("About ~~5 km.\n\nSee you~~", "About ~~5 km.\n\nSee you~~"),
    ],
)
def test_struck_text_is_left_out(text, left):
    assert markdown.without_struck(text) == left


def test_no_sentence_is_cut_out_of_a_struck_stretch():
    pieces = sentences.split("Hello. ~~It is free. Bring a friend. Come early.~~ It is ₹5. Do come.")
    assert [*map(markdown.without_struck, pieces)] == ["Hello. ", "It is ₹5. ", "Do come."]


def test_what_a_page_strikes_out_stays_struck():
    page = "<del><p>Free.</p><ul><li>No <s>old</s> card</li></ul></del><p><strike>₹1</strike> ₹2</p>"
    text = imported(BeautifulSoup(page, "lxml"))
    assert re.findall(r"\w+", markdown.without_struck(text)) == ["2"]
    assert "~~" not in markdown.to_html(text)
