from infra.doctor import languages
from shared.core import desk


def judged(folder, code, text=None):
    if text is not None:
        (folder / "wording").mkdir()
        (folder / "wording" / f"{code}.toml").write_text(text, "utf-8")
    offering = desk.load("civic").model_copy(update={"folder": folder, "languages": ["en", code]})
    return [f"{each.level}: {each.text} {each.remedy}" for each in languages.judge(offering, code)]


def test_a_language_with_no_file_fails(tmp_path):
    [finding] = judged(tmp_path, "de")
    assert finding.startswith("FAIL")
    assert "helpdesk language de" in finding


def test_each_fault_of_a_file_is_named(tmp_path):
    text = """
        [chat]
        welcome = "Willkommen bei {desk}"
        rewards = "{punkte} Punkte"
        greting = "Hallo"
        [letter_text]
        closing = "مع التحية"
        [rules]
        trouble = ["unfall"]
        probe_emergencies = ["Wir hatten einen Unfall", "Das Haus brennt"]
    """
    found = "\n".join(judged(tmp_path, "de", text))
    for part in (
        "FAIL: chat.rewards in wording/de.toml cannot be shown. The desk cannot fill in {punkte}",
        "FAIL: The rules miss this emergency: Das Haus brennt Add",
        "Is it chat.greeting?",
        "are shown in English",
        "cannot name 'de'",
        "cannot be a PDF",
        "no `despair`",
    ):
        assert part in found
    assert "chat.welcome" not in found


def test_hindi_passes_and_is_called_model_written(tmp_path):
    for code in ("hi", "hi-Latn"):
        [finding] = [each for each in judged(tmp_path, code) if "shown in English" not in each]
        assert finding.startswith("warn")
        assert "model-written" in finding
