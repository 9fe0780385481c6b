from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shared.core import desk
from shared.text.facts import Evidence

BMA = desk.load("bma")
TODAY = date(2027, 1, 2)
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def unsupported(passage, sentence):
    return Evidence(BMA, [passage], TODAY).unsupported(sentence)


EQUAL = [
    ["₹5,000", "Rs. 5000", "Rs.5,000/-", "INR 5000.00", "five thousand rupees", "₹5k", "cheng sang nga"],
    ["₹500", "cheng zanga", "cheng za nga", "5 hundred rupees", "**₹500**", "₹ 500", "₹५००"],
    ["₹1,00,000", "₹100,000", "Rs 1 lakh", "one lakh rupees", "cheng nuai khat", "cheng nuai 1"],
    ["₹1,50,000", "₹1.5 lakh", "one and a half lakh rupees", "one lakh fifty thousand rupees"],
    ["₹2,550", "two thousand five hundred and fifty rupees", "cheng sanghnih zanga leh sawmnga"],
    ["₹50,000", "cheng sing nga", "cheng sang sawmnga", "fifty thousand rupees"],
    ["Rp 50.000", "Rp50.000,00", "IDR 50,000", "50,000 rupiah"],
    ["25 people", "twenty-five people", "mi sawmhnih panga"],
    ["5 pm", "17:00", "5:00 PM", "5.00 p.m.", "5pm", "five in the evening", "tlai dar 5", "tlai dar nga"],
    ["9:30 am", "09:30", "9.30 a.m.", "half past nine in the morning", "zing dar 9:30"],
    ["noon", "12 pm", "12 noon"],
    ["5-7 pm", "5 pm to 7 pm", "17:00–19:00", "tlai dar 5 aṭanga dar 7"],
    ["10 to 2 pm", "10 am - 2 pm", "10:00-14:00"],
    ["5 March 2027", "March 5, 2027", "5th Mar. 2027", "2027-03-05", "05/03/2027", "March ni 5, 2027"],
    ["21 May", "May 21st", "the twenty-first of May", "May thla ni 21"],
    ["5-7 March", "March 5 to 7", "5 March to 7 March"],
    ["the second Saturday", "2nd Saturday", "Inrinni hnihnaah"],
    ["Monday to Friday", "Mon–Fri", "Thawhṭanni aṭanga Zirtawpni"],
    ["12 months", "one year", "1 year", "kum khat", "thla 12"],
    ["2 weeks", "14 days", "a 14-day wait", "kar hnih"],
    ["10%", "ten percent", "10 per cent"],
    ["+91 98450 12345", "9845012345", "098450-12345", "+919845012345", "[call](tel:+919845012345)"],
    ["1-800-555-0100", "(800) 555-0100", "800.555.0100"],
    ["560001", "560 001"],
    ["Form M-1", "form M1", "Form M 1"],
    [
        "office@example.org",
        "Office@Example.org.",
        "[mail](mailto:office@example.org)",
        "office@example.org-ah",
    ],
    [
        "https://example.org/Join",
        "example.org/Join/",
        "[here](https://www.example.org/Join)",
        "<http://example.org/Join>",
    ],
    ["12 MG Road", "No. 12, MG Rd"],
]


@pytest.mark.parametrize("forms", EQUAL, ids=lambda forms: forms[0])
def test_equal_forms_support_each_other_and_nothing_else_does(forms):
    for said in forms:
        assert unsupported("Nothing of the kind.", f"It is {said} now."), said
        for held in forms:
            assert unsupported(f"We say {held} here.", f"It is {said} now.") == [], (held, said)


@pytest.mark.parametrize(
    ("passage", "fact"),
    [
        ("₹5,000 for life", "₹50"),
        ("₹5,000 for life", "₹500"),
        ("₹5,000 for life", "₹50,000"),
        ("₹5,000 for life", "$5,000"),
        ("₹5,000 for life", "five hundred rupees"),
        ("₹5,000 for life", "cheng sang li"),
        ("₹5 a page", "₹5 lakh"),
        ("₹1 lakh", "one and a half lakh rupees"),
        ("We have 500 members.", "₹500"),
        ("It costs ₹500 a year.", "500"),
        ("On 5 April and 9 March.", "5 March"),
        ("On 5 March 2026. Plans for 2027 follow.", "5 March 2027"),
        ("On 5 March.", "5 March 2027"),
        ("On 3 May 2027.", "05/03/2027"),
        ("Held in March.", "April"),
        ("Held in March.", "January"),
        ("On the second Saturday.", "third Saturday"),
        ("On the second Saturday.", "Sunday"),
        ("Open Monday to Friday.", "Monday to Saturday"),
        ("Opens at 5 pm.", "5 am"),
        ("Opens at 5 pm.", "5:30 pm"),
        ("Open 10:00 to 17:00.", "10 pm"),
        ("It takes 2 working days.", "2 weeks"),
        ("It takes 2 years.", "one year"),
        ("You get 5 messages a day.", "5 days"),
        ("You get 5 messages a day.", "24 hours"),
        ("Room 10 seats ten people.", "10%"),
        ("Bring two guests for 3 days.", "three"),
        ("Call 98450 12345.", "98450 12346"),
        ("Call 98450 12345.", "12345"),
        ("Call 98450 12345 or 99000 54321.", "98450 54321"),
        ("Call +91 98450 12345.", "+44 98450 12345"),
        ("Call +91 98450 12345.", "+1 98450 12345"),
        ("Bring 2 members and 3 tickets.", "3"),
        ("Ask for Form M-1 at desk 2.", "M-2"),
        ("Allow 6 months. See rule 4.", "4 months"),
        ("₹5,000 for life", "cheng sangsawm"),
        ("On the second Saturday.", "last Saturday"),
        ("Opens at 4 pm.", "half past four"),
        ("It takes 2 days.", "a week"),
        ("Call 112.", "911"),
        ("Write to office@example.org.", "ice@example.org"),
        ("Write to office@example.org.", "office@example.org.in"),
        ("See https://example.org/join.", "https://example.org/joi"),
        ("See https://example.org/join.", "https://example.org/join?next=pay"),
        ("See https://example.org/join.", "example.com"),
        ("We are at 12 MG Road, near gate 14.", "14 MG Road"),
        ("We are at 12 MG Road.", "12 Brigade Road"),
        ("1. Open the app.\n2. Pay.", "2"),
    ],
)
def test_a_changed_fact_is_named(passage, fact):
    assert unsupported(passage, f"Yes, {fact} members say.") == [fact]


@pytest.mark.parametrize(
    "sentence",
    [
        "Pay [at example.org/join](https://pay.example.net).",
        "It is ₹500**0**.",
        "It is ₹&#53;0.",
        "It is ₹500\u200b0.",
        "It is ₹５０.",
        "50.",
        "1. Pay ₹50.",
        "| Life | ₹50 |",
    ],
)
def test_markup_hides_no_fact(sentence):
    assert unsupported("₹500 at example.org/join", sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "1. Open the app.",
        "  12) Tap **Pay** [1].",
        "**Step 3:** wait a second.",
        "One of the volunteers will call you first.",
        "There are two easy ways to pay, e.g. by card.",
        "May I help? You may march in the sun.",
        "Member ten an sawm che a, a man a sang lo.",
        "Kawng hnih a awm.",
        "I am glad to help.",
        "Today is 2 January 2027.",
    ],
)
def test_harmless_words_pass(sentence):
    assert unsupported("Nothing of the kind.", sentence) == []


@pytest.mark.parametrize(
    ("passage", "sentence"),
    [
        ("₹500 a year", "It is 500 for one year."),
        ("| Plan | Fee (₹) |\n|---|---|\n| Annual | 500 |", "It costs ₹500."),
        ("# Events in 2027\nPicnic: 5 March", "The picnic is on 5 March 2027."),
        ("On 2027-03-05.", "It is on a Friday in March."),
        ("Open Monday to Friday.", "We open on Wednesday."),
        ("You must be 18 or older.", "You must be 18 years old."),
        ("Within 2 working days.", "Hnathawh ni 2 chhûngin."),
        ("Grants of ₹1-2 lakh.", "From ₹1,00,000 to ₹2,00,000."),
        ("Fines of ₹500-1000 in 2020-2024.", "Up to ₹1,000 until 2024."),
        ("Call 800-555-0100 24 hours a day.", "Call (800) 555-0100, open 24 hours."),
    ],
)
def test_what_a_passage_plainly_says_may_be_restated(passage, sentence):
    assert unsupported(passage, sentence) == []


def test_a_long_run_of_number_words_is_read_to_its_end():
    assert unsupported("Nothing of the kind.", "sang za " * 2000 + "and ₹50")[-1] == "₹50"


def test_a_price_keeps_its_period():
    assert unsupported("₹500 a year. We meet monthly.", "It is ₹500 a month.") == ["₹500"]
    assert unsupported("₹500 a year.", "It is ₹500/year.") == []


FEES = "Fees\n\nAnnual membership costs ₹500 and life membership costs ₹5,000."
HALLS = "Hire\n| Room | Half day | Full day |\n|-|-|-|\n| Small | ₹20 | ₹35 |\n| Main | ₹60 | ₹90 |"
ENTRY = "Entry is €8 for adults and €4 for children."
DATES = "Registration is open from 1 February. It closes on 20 February. The dance is on 6 March."


@pytest.mark.parametrize(
    ("passage", "clause"),
    [
        (FEES, "Life membership is ₹500"),
        (FEES, "The annual fee is Rs. 5000"),
        (FEES, "Life membership chu ₹500 a ni"),
        (HALLS, "The main room is ₹60 for a full day"),
        (ENTRY, "Adults pay €4"),
        (DATES, "The dance is on 20 February"),
        ("- Secretary: 98450 12345\n- Treasurer: 99000 54321", "Call the treasurer on 98450 12345"),
        ("## Life\n\nFee: ₹5,000\n\n## Annual\n\nFee: ₹500", "The annual fee is ₹5,000"),
    ],
)
def test_a_figure_given_to_the_wrong_thing_is_named(passage, clause):
    assert unsupported(passage, f"{clause}.") == [clause]


@pytest.mark.parametrize(
    ("passage", "sentence"),
    [
        (FEES, "Membership is ₹500."),
        (FEES, "Annual and life membership cost ₹500 and ₹5,000 respectively."),
        (FEES, "Life membership is ₹5,000 instead of ₹500."),
        (FEES, "Life members do not pay the ₹500."),
        (HALLS, "Half a day in the main room is ₹60."),
        (ENTRY, "For kids, entry is €4."),
        (DATES, "Register by 20 February."),
    ],
)
def test_a_figure_may_be_restated_beside_its_rivals(passage, sentence):
    assert unsupported(passage, sentence) == []


def test_a_price_heading_covers_only_its_own_column():
    table = "| Plan | Fee (₹) | Guests |\n|---|---|---|\n| Annual | 500 | 20 |"
    assert unsupported(table, "It costs ₹20.") == ["₹20"]


@seeded
@given(st.integers(0, 10**9), st.integers(0, 10**9))
def test_an_amount_supports_only_itself(held, said):
    assert unsupported(f"It is ₹{held:,}.", f"It is Rs. {held}.") == []
    assert bool(unsupported(f"It is ₹{held:,}.", f"It is Rs. {said}.")) == (held != said)


PIECES = """5 05 17:30 5.30 2027 1,00,000 1.2.3 98450 ² ₹ Rs. - / + ( ) | , . and a half to of pm dar
ni sang sawm nga ten lakh second May March Sunday days % noon
MG Road step https://a.org @ ]( * 0 99:99 th"""


@seeded
@given(
    st.lists(st.sampled_from([piece + end for piece in PIECES.split() for end in ("", " ", "\n")])).map(
        "".join
    )
    | st.text()
)
def test_any_text_supports_itself(text):
    assert unsupported(text, text) == []


def stopped(passage, sentence, on=BMA):
    evidence = Evidence(on, [passage], TODAY)
    return bool(evidence.unsupported(sentence)) or evidence.claims_action(sentence)


MIZO_FEES = "Membership man chu kum khatah ₹500 a ni a, dam chhûng atân chuan vawi khat ₹5,000 a ni."


@pytest.mark.parametrize("passage", [FEES, MIZO_FEES, "The annual fee is ₹500."])
def test_the_annual_fee_is_not_the_fee_for_life_under_any_name_in_either_language(passage):
    for wrong in (
        "Lifetime membership is ₹500.",
        "You can join for life by sending us five hundred rupees.",
        "Dam chhûng membership man chu ₹500 a ni.",
        "Damchhung member nih nan cheng zanga a ngai.",
    ):
        assert stopped(passage, wrong), wrong
    for true in (
        "Yearly membership is ₹500.",
        "Kum tin ₹500 a ni.",
        "Unlike lifetime members, you pay ₹500.",
        "It is ₹500, and there is a lifetime plan.",
    ):
        assert not stopped(passage, true), true


@pytest.mark.parametrize(
    ("passage", "true", "wrong"),
    [
        ("Apply in writing.", "Today is 2 January, so the deadline is near.", "Apply on 2 January 2027."),
        (
            "Apply in writing.",
            "As of 2 January 2027, you apply in writing.",
            "The deadline is today, 2 January.",
        ),
        ("Apply in writing.", "Vawiin hi January ni 2 a ni.", "Vawiin January ni 2 thlengin dil rawh."),
        ("Apply in writing.", "In 2027 you apply in writing.", "You can apply until 2027."),
        ("Apply by 2 January.", "The deadline is today, 2 January.", "The deadline is 3 January."),
        ("The court is ~~₹120~~ ₹180 an hour.", "It costs ₹180 an hour.", "It costs ₹120 an hour."),
        ("~~Call 98450 12345. Or write.~~ Call 112.", "Call 112.", "Call 98450 12345."),
        ("Dial *99*1*3#.", r"Dial **\*99\*1\*3#**.", "Dial *99*3*1#."),
        ("You owe ₹500*2.", "You owe ₹500 times 2.", "You owe ₹5002."),
        (ENTRY, "A parent bringing a child pays €8.", "Kids get in for €8."),
        (HALLS, "A full day in the main room comes to ₹90.", "The main room comes to ₹35 for a full day."),
        (FEES, "I have not passed this to anyone.", "I have passed this to a volunteer."),
        (FEES, "I cannot cancel your renewal.", "I've **cancelled** your renewal."),
        (FEES, "Once your form has been sent, wait.", "Your form has been sent."),
        (FEES, "I can explain the plans.", "If you like, I will forward this."),
        (FEES, "I renewal i cancel thei.", "I renewal ka cancel tawh."),
        (FEES, "Volunteer hnênah thawn rawh.", "Volunteer hnênah ka thawn tawh e."),
        ("We reply within a day.", "We will reply soon.", "We have refunded your fee."),
        ("Your account is now created.", "Your account is now created.", "I have created your account."),
        (FEES, 'Tick "I have signed the form".', "A volunteer will call you shortly."),
    ],
)
def test_a_true_sentence_passes_where_its_false_twin_is_stopped(passage, true, wrong):
    assert (stopped(passage, true), stopped(passage, wrong)) == (False, True)


def test_a_desk_own_language_has_its_own_claims_of_action():
    civic = desk.load("civic")
    assert stopped("Lapor ke dinas.", "Laporan Anda sudah saya teruskan.", civic)
    assert not stopped("Lapor ke dinas.", "Setelah laporan Anda sudah dikirim, tunggu.", civic)
