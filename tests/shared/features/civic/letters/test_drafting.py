from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shared.core import desk as desks
from shared.features.civic.letters import drafting, letter_intent
from shared.features.civic.letters.letter import NEEDED, Letter, Rule
from shared.text import intent

DESK = desks.load("bma")
TODAY = date(2027, 3, 10)
LETTER = Letter(language="en", date=TODAY, recipient="The Executive Committee")
SAID = ["my name is lalṭhanzami. Koramangalaah ka awm", "I paid ₹500 twice on 3 March, please refund me"]
FEES = Rule(id="fees", title="Fees")
PASSAGES = [
    (FEES, "The Finance Desk refunds within 14 days."),
    (Rule(id="hall", title="Hall"), "It costs ₹900."),
]
QUOTES = {"facts_quote": "paid ₹500 twice", "action_quote": "Please refund me", "rules": [1]}


def checked(letter=LETTER, **proposed):
    return drafting.checked(DESK, TODAY, letter, QUOTES | proposed, SAID, PASSAGES)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("sender", "Lalṭhanzami"),
        ("place", "Koramangala"),
        ("recipient", "The Finance Desk"),
        ("subject", "Refund Of A Double Payment"),
        ("facts", "On 3 March I paid Rs 500 twice in Koramangala. Nobody has replied."),
        ("action", "I ask the Committee to refund ₹500 within 14 days."),
    ],
)
def test_a_field_that_rests_on_the_member_or_a_cited_rule_is_kept(name, text):
    assert checked(**{name: text})[name] == text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("sender", "Lalṭhanzami Hmar"),
        ("sender", "Executive Committee"),
        ("sender", "[my name]"),
        ("place", "12 Koramangala"),
        ("place", "the"),
        ("recipient", "The Chief Minister"),
        ("subject", "Refund of ₹700"),
        ("facts", "I paid twice on 4 March."),
        ("facts", "I waited 14 days."),
        ("facts", "I paid twice, as Mr. Sharma saw."),
        ("facts", "I paid twice on [date]."),
        ("action", "Refund ₹900."),
        ("action", "Call me on 9876543210."),
    ],
)
def test_a_made_up_field_is_left_out(name, text):
    assert name not in checked(**{name: text})


def test_facts_and_action_need_the_members_own_words_behind_them():
    invented = {"facts": "I was insulted.", "action": "Dismiss him.", "subject": "An insult"}
    assert checked(**invented, facts_quote="he insulted me", action_quote="", rules=[]) == {}


def test_only_passages_that_were_given_become_rules_and_earlier_ones_stay():
    assert "rules" not in checked(rules=[0, 3, -1])
    earlier = LETTER.model_copy(update={"rules": [Rule(id="bylaws", title="Bylaws"), FEES]})
    assert [rule["id"] for rule in checked(earlier, rules=[2, 2])["rules"]] == ["bylaws", "hall"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.dictionaries(
        st.sampled_from([*NEEDED, "rules", "date", "language"]),
        st.one_of(st.text(), st.sampled_from(SAID), st.integers(), st.lists(st.integers(-1, 3)), st.none()),
    )
)
def test_whatever_is_proposed_the_letter_stays_valid(proposed):
    letter = Letter(**dict(LETTER) | checked(**proposed))
    assert (letter.date, letter.language) == (TODAY, "en")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Can you write a letter for me?", {"asks", "bare"}),
        ("Please draft a letter from what I have told you.", {"asks", "bare"}),
        ("Lehkha min ziah sak rawh.", {"asks", "bare"}),
        ("I want to file a complaint about the broken hall roof", {"asks"}),
        ("How do I write a complaint?", {"asks"}),
        ("How do I get a recommendation letter?", set()),
        ("Do not write a letter", set()),
        ("yes please", {"agrees", "bare"}),
        ("Aw le", {"agrees", "bare"}),
        ("Yes, I live at house no 5", {"agrees"}),
        ("Yes but not now", set()),
        ("Yes? What does it cost?", set()),
        ("No thanks", {"declines", "bare"}),
        ("Ka duh lo", {"declines", "bare"}),
    ],
)
def test_asking_agreeing_and_declining_are_read_by_rules(text, expected):
    wish = letter_intent.read(DESK, text, intent.read(DESK, text))
    assert {name for name, found in vars(wish).items() if found} == expected
