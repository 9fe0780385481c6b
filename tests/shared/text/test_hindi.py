"""The shipped Hindi, in both scripts. All of these messages are model-written."""

from datetime import date

import pytest

from shared.core import desk
from shared.text import intent, wording
from shared.text.detect import language_of
from shared.text.facts import Evidence
from shared.text.grammar import grammar
from shared.text.wording import placeholders


def offering(*languages):
    return desk.load("bma").model_copy(update={"languages": list(languages)})


ONE, BOTH = offering("en", "hi"), offering("en", "lus", "hi", "hi-Latn")


@pytest.mark.parametrize("code", ["hi", "hi-Latn"])
def test_each_text_that_it_has_can_stand_in_for_the_english(code):
    english, texts = wording.of(ONE, "en").texts, wording.of(ONE, code).texts
    assert not [key for key in english if placeholders.fault(key, texts[key], english[key])]
    assert texts["chat.urgent"] != english["chat.urgent"]


@pytest.mark.parametrize(
    "text",
    [
        "मेरे पिताजी बेहोश हो गए हैं",
        "मैं अब जीना नहीं चाहती।",
        "घर में आग लग गई है, क्या करूँ?",
        "बच्चे ने जहर खा लिया",
        "माँ को सांस नहीं आ रही",
        "पिछले साल सब ठीक था। आज भाई का एक्सीडेंट हो गया।",
        "mera pati mujhe roz maarta hai",
        "mujhe marna hai",
        "bachaao",
        "papa ko seene me bahut dard ho raha hai",
        "meri beti kal se ghar nahi aayi",
    ],
)
def test_trouble_is_urgent_in_either_script_whichever_is_offered(text):
    for each in (ONE, BOTH, offering("hi-Latn")):
        assert intent.read(each, text).classification == "urgent"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("सदस्यता शुल्क कितना है?", "question"),
        ("क्या दुर्घटना बीमा मिलता है?", "question"),
        ("अगर किसी सदस्य की मौत हो जाए तो क्या मदद मिलती है?", "question"),
        ("mera payment fas gaya hai", "question"),
        ("How do I renew?", "question"),
        ("नमस्ते जी।", "greeting"),
        ("bahut dhanyavaad", "thanks"),
        ("मुझे किसी इंसान से बात करनी है", "person"),
        ("hindi mein batao", "language"),
    ],
)
def test_other_messages_are_not(text, kind):
    read = intent.read(ONE, text)
    assert (read.kind, read.classification == "urgent") == (kind, False)


@pytest.mark.parametrize(
    ("text", "one", "both"),
    [
        ("Membership का शुल्क कितना है?", "hi", "hi"),
        ("membership fee kitni hai?", "hi", "hi-Latn"),
        ("How much is the fee?", "en", "en"),
    ],
)
def test_a_message_is_answered_in_its_own_script_where_that_is_offered(text, one, both):
    assert (language_of(ONE, text), language_of(BOTH, text)) == (one, both)


PASSAGE = """Joining
Annual membership costs ₹500. Life membership costs ₹5,000. Call 98450 12345.
The office is open from 10 am to 5:30 pm on Saturday. Apply by 15 March 2027. A card takes 2 weeks."""


@pytest.mark.parametrize(
    ("sentence", "right", "wrong"),
    [
        ("वार्षिक शुल्क ₹{} है।", "५००", "६००"),
        ("वार्षिक शुल्क {} रुपये है।", "पाँच सौ", "पाँच हज़ार"),
        ("{} पर फ़ोन करें।", "९८४५० १२३४५", "९८४५० १२३४६"),
        ("Call {}.", "٩٨٤٥٠ ١٢٣٤٥", "٩٨٤٥٠ ١٢٣٤٦"),
        ("It costs ₹{}.", "৫০০", "৫০১"),
        ("१५ {} २०२७ तक आवेदन करें।", "मार्च", "मई"),
        ("दफ़्तर {} को खुलता है।", "शनिवार", "रविवार"),
        ("दफ़्तर {} 10 बजे से शाम साढ़े पाँच बजे तक खुला है।", "सुबह", "रात"),
        ("Card mein do {} lagte hain.", "hafte", "mahine"),
        ("What do you need? Fee {} rupaye hai.", "paanch sau", "teen sau"),
    ],
)
def test_the_check_reads_other_digits_and_hindi_figures(sentence, right, wrong):
    evidence = Evidence(ONE, [PASSAGE], date(2027, 1, 2))
    assert evidence.unsupported(sentence.format(right)) == []
    assert evidence.unsupported(sentence.format(wrong))


def test_an_answer_claims_no_action():
    evidence = Evidence(ONE, [PASSAGE], date(2027, 1, 2))
    assert evidence.claims_action("मैंने आपका अनुरोध भेज दिया है।")
    assert evidence.claims_action("Aapki membership cancel ho gayi hai.")
    assert not evidence.claims_action("आप फ़ॉर्म भेज सकते हैं।")


def test_search_joins_hindi_spellings_and_leaves_the_terms_of_other_languages_alone():
    assert grammar(ONE, "hi").terms("फ़ीस ५०० पाँच") == grammar(ONE, "hi").terms("फीस 500 पांच")
    assert grammar(ONE, "en").terms("fee ५००") == ["fee", "५००"]
