import unicodedata

import pytest

from shared.text.grammar import grammar
from shared.text.tokeniser import fold, question_key, words


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_mizo_words_match_with_or_without_their_marks(form):
    assert words(unicodedata.normalize(form, "Ṭanpuina tûr â ê î ô, ţha")) == words(
        "tanpuina tur a e i o tha"
    )


def test_words_survive_web_text():
    assert words("Mem\u00adber te’n\u00a0Delhi-ah") == ["member", "ten", "delhi", "ah"]
    assert fold("“It’s”") == '"it\'s"'


def test_only_mizo_reads_a_backslash_as_a_letter():
    typed = r"\halai (\ÂNPUINA) in\hen \ha\hum."
    assert grammar(None, "lus").words(typed) == ["thalai", "tanpuina", "inthen", "thathum"]
    assert grammar(None, "en").words(r"either\and") == ["either", "and"]


@pytest.mark.parametrize("language", ["en", "lus"])
@pytest.mark.parametrize(
    "path",
    [
        r"C:\Users\admin",
        r"(d:\home\u)",
        r"C:\Program Files (x86)\app",
        r"C:\My Music\hla",
        r"\\host\area",
        r"..\images",
        r"%TEMP%\a",
        r"Users\admin",
        r"home\pictures\easter",
        r"OFFICE\admin",
        r"help\index.html",
    ],
)
def test_a_file_path_keeps_its_words(path, language):
    words_of = grammar(None, language).words
    assert words_of(path) == words_of(path.replace("\\", " "))


def test_mizo_is_repaired_beside_a_path():
    assert grammar(None, "lus").words(r"C:\hla ah \halai") == ["c", "hla", "ah", "thalai"]


def test_other_scripts_keep_their_vowels():
    assert words("सदस्यता शुल्क।") == ["सदस्यता", "शुल्क"]


def test_repeats_of_a_question_share_a_key():
    assert question_key(" A man  ENG ZÂT nge ?! ") == question_key("a man engzat nge")


@pytest.mark.parametrize(("one", "other"), [("Is it 1 5?", "Is it 15?"), ("₹1.5", "₹15"), ("$5", "₹5")])
def test_different_figures_make_different_keys(one, other):
    assert question_key(one) != question_key(other)
