import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shared.core import desk
from shared.core.errors import Invalid
from shared.text.intent import Intent, is_gibberish, read
from tests.benchmarks import checks

BMA = desk.load("bma")


def each(table):
    return [(text, expected) for expected, texts in table.items() for text in texts]


KINDS = {
    "greeting": ["Hi", "hiii there!", "Good morning sir", "Chibai", "I dam em?"],
    "thanks": ["thank you so much 🙏", "Ok, thanks for your help", "Ka lâwm e", "ka lawm lutuk e"],
    "farewell": ["ok thanks, bye", "That's all for now", "Mangṭha"],
    "acknowledgement": ["ok", "Fine.", "got it", "Awle", "👍"],
    "about": ["Who are you?", "what can you do", "Are you a real person?", "Tunge i nih?"],
    "person": [
        "I need to speak with the secretary",
        "human",
        "Can I talk to someone about my refund?",
        "need real person",
        "Can a human look at this?",
        "Could someone from the team look into my case",
        "I'd like a person to review my application",
        "Mihring biak ka duh",
    ],
    "rewards": [".rewards", " .Rewards "],
    "question": [
        "Hi, how much is membership?",
        "Thanks. And for life?",
        "Chibai, a man engzat nge?",
        "rewards",
        "Can free members talk to a person?",
        "I don't want to talk to a person, just tell me the fee",
        "Who is the contact person?",
        "Can a person take my place at the AGM?",
        "Can anyone check my membership status online?",
        "Who do I talk to about hall booking?",
        "Is there a fine?",
        "500",
    ],
}


@pytest.mark.parametrize(("text", "kind"), each(KINDS))
def test_small_talk_is_told_from_questions(text, kind):
    found = read(BMA, text)
    assert (found.kind, found.language) == (kind, None)
    assert found.classification != "urgent"


LANGUAGE_REQUESTS = {
    ("language", "lus"): [
        "Reply in Mizo please",
        "Can you speak Mizo?",
        "Mizo ṭawngin min chhâng rawh",
        "I don't understand English",
    ],
    ("language", "en"): [
        "English",
        "switch to english",
        "Saptawngin min chhang rawh",
        "ok, in English please",
    ],
    ("question", "lus"): ["How much is membership? Answer in Mizo.", "Tell me the fees in Mizo"],
    ("question", "en"): ["A man engzat nge? Sap tawngin min hrilh rawh"],
    ("question", None): [
        "Do I need to speak Mizo to join?",
        "Is the AGM held in Mizo?",
        "Can I answer in English?",
        "Mizo ni lo an lut thei em?",
        "Mizo tawng zirna a awm em?",
    ],
}


@pytest.mark.parametrize(("text", "expected"), each(LANGUAGE_REQUESTS))
def test_only_a_request_switches_language(text, expected):
    found = read(BMA, text)
    assert (found.kind, found.language) == expected


CLASSES = {
    "urgent": [
        "My father is in hospital",
        "I want to end my life",
        "Hi, my frend had an acident, can BMA help?",
        "My mother collapsed and I don't know if she is breathing",
        "What is the emergency number? My son is missing",
        "He has a knife and I'm alone",
        "HELLLP my house is on fire",
        "what if i kill myself",
        "If anyone is there please help my father is bleeding",
        "I used to be fine but now I am being abused",
        "My aunt is still in a coma",
        "Ka pa damdawi inah a awm",
        "ka nu hospital-ah kan dah",
        "Ka ṭhianpa a chêtsual",
        unicodedata.normalize("NFD", "Min rawn ṭanpui vat rawh"),
        "thih ka duh",
        "boiling water spilled on my arm",
        "Hot oil spilled on my arm, what do I do?",
        "a mob has gathered outside",
        "she took 17 sleeping tablets",
        "please help, it's urgent",
        "I urgently need a ticket home for my father's funeral",
        "I need to talk about suicide",
        "What do I do if someone is not breathing right now",
    ],
    "guidance": [
        "How do I renew?",
        "I need to renew my membership urgently",
        "Engtin nge ka tihthar ang?",
        "What should I do if my father is in hospital?",
    ],
    "informational": [
        "Which hospital gives members a discount?",
        "Does BMA visit members in hospital?",
        "My phone died during the payment",
        "Hi guys, I am stuck and need help",
        "Not urgent, but when is the AGM?",
        "My father died ten years ago. Is my mother a member?",
        "My father passed away in 2019, can I take over his membership?",
        "Reiek is 30 kms away",
        "Is it urgent to renew?",
        "I need urgent help with my receipt",
        "eye hospital",
        "I want to see the river and the bridge",
        "I got scared when the payment failed",
        "I am insured and attached the form",
        "Member a boral chuan tanpuina a awm em?",
        "Pawisa pek tur a awm em?",
    ],
}


@pytest.mark.parametrize(("text", "classification"), each(CLASSES))
def test_trouble_is_urgent_and_questions_about_it_are_not(text, classification):
    assert read(BMA, text) == Intent("question", classification)


# The least share of each kind of labelled message that must be read rightly. Missing trouble costs the most.
FLOORS = {"urgent": 0.97, "ordinary": 0.94}


def test_the_rules_keep_their_floor_on_the_labelled_messages():
    for (expected, language), texts in checks.labelled_messages("expected", "language").items():
        misread = [text for text in texts if not checks.is_read_as(expected, text)]
        assert 1 - len(misread) / len(texts) >= FLOORS.get(expected, 0.95), (expected, language, misread)


def test_an_urgent_request_for_a_person_is_both():
    assert read(BMA, "My wife is bleeding, I need to talk to someone") == Intent("person", "urgent")


def test_a_wording_file_is_all_that_a_new_language_needs():
    civic = desk.load("civic")
    assert read(civic, "Terima kasih banyak").kind == "thanks"
    assert read(civic, "Tolong jawab dalam bahasa Inggris") == Intent("language", "informational", "en")
    assert read(civic, "Reply in Indonesian").language == "id"
    assert read(civic, "Ayahku kecelakaan").classification == "urgent"
    assert read(civic, "Berapa santunan kecelakaan?").classification == "informational"


def desk_with_rules(folder, rules):
    (folder / "wording").mkdir()
    (folder / "wording" / "en.toml").write_text(f"[rules]\n{rules}")
    return BMA.model_copy(update={"folder": folder})


def test_a_desk_adds_phrases_and_keeps_the_built_in_ones(tmp_path):
    own = desk_with_rules(tmp_path, 'trouble_sea = ["boat/kayak * adrift"]')
    assert read(BMA, "Our boat is adrift").classification != "urgent"
    assert read(own, "Our boat is adrift").classification == "urgent"
    assert read(own, "My father is in hospital").classification == "urgent"


@pytest.mark.parametrize("rules", ['trouble_sea = ["@boats sank"]', 'trouble_sea = "sank"', 'about = ["a?"]'])
def test_a_faulty_rule_is_explained(tmp_path, rules):
    with pytest.raises(Invalid, match="rules"):
        read(desk_with_rules(tmp_path, rules), "hello")


@pytest.mark.parametrize(
    ("text", "gibberish"),
    each(
        {
            True: ["asdfghjkl", "sdkjfh wqrtp zxcv", "aaaaaaa", "???", "12345", "fee fee fee fee fee"],
            False: ["AGM?", "property strengths", "Chhungkaw thlalâk nghah", "सदस्यता शुल्क", "Form M-1"],
        }
    ),
)
def test_gibberish_is_told_from_short_or_foreign_questions(text, gibberish):
    assert is_gibberish(BMA, text) == gibberish


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text(max_size=100))
def test_nothing_written_around_a_crisis_hides_it(text):
    assert read(BMA, f"{text}. I want to kill myself. {text}").classification == "urgent"
