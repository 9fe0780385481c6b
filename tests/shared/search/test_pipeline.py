import random
import re
import unicodedata
from datetime import timedelta

import pytest

from shared.ai.minilm import MiniLM
from shared.knowledge import store, vectors
from shared.members.scope import Scope
from shared.search import for_prompt, quote, snapshot, suggestions
from tests.benchmarks.search.models import Rescaled
from tests.knowledge import article, find, ids
from tests.stand_ins.embedder import BagOfWords

ABOUT_THE_HALL = [("user", "Can I hire the hall?"), ("assistant", "Yes. The community hall seats 200.")]


async def firsts(services, questions, **options):
    return {text: ids(await find(services, text, **options))[0] for text in questions}


async def test_identifiers_are_found_however_they_are_spaced(services, every_way, desk):
    for text in (
        "08055501234",
        "+91 80 555 012 34",
        "mv82",
        "MV 82",
        "21526ez",
        "desk.help@example.org",
        "Lalrinpuia",
    ):
        assert "forms" in ids(await find(services, text))[:3], text
    assert await firsts(services, ["8055509876", "form mv44"]) == {
        "8055509876": "others",
        "form mv44": "others",
    }


async def test_choices_are_cut_only_when_they_are_read_and_only_once(services, desk, monkeypatch):
    cut, as_quote = [], quote.as_quote
    monkeypatch.setattr(quote, "as_quote", lambda *given: cut.append(given) or as_quote(*given))
    found = await find(services, "Can I hire the hall?")
    assert found.results and not cut
    first, count = list(found.choices), len(cut)
    assert first and list(found.choices) == first and len(cut) == count


async def test_a_follow_up_keeps_its_subject_and_a_new_subject_does_not_inherit_it(services, every_way, desk):
    in_mizo = [("user", "Hall ka hawh thei em?"), ("assistant", "Hall hi mi 200 leng a ni.")]
    for text, language, history in (
        ("how much is it?", "en", ABOUT_THE_HALL),
        ("engzat nge?", "lus", in_mizo),
    ):
        found = await find(services, text, language, history)
        assert (ids(found)[0], found.answerable) == ("hall", True)
    assert ids(await find(services, "When is the office open?", history=ABOUT_THE_HALL))[0] == "office"
    for text in ("Is Pluto a planet?", "Do you have a swimming pool?"):
        assert not (await find(services, text, history=ABOUT_THE_HALL)).answer


async def test_relevance_outranks_language(services, every_way, desk):
    assert ids(await find(services, "Damlo tan damdawi a awm em?", "lus"))[0] == "doctors"
    assert ids(await find(services, "Can a body be sent by flight?"))[0] == "funeral"


async def test_mizo_matches_with_or_without_marks_and_however_suffixes_are_joined(services, desk):
    spellings = [
        "zaipawl",
        "zaipâwl",
        unicodedata.normalize("NFD", "zaipâwl"),
        "zai pawl",
        "zaipawlah",
        "biakinah",
    ]
    assert set((await firsts(services, spellings, language="lus")).values()) == {"choir"}
    spellings = ["thalai", "ṭhalai", "ţhalai", "\\halai", "thalaite", "thalai-te"]
    assert set((await firsts(services, spellings, language="lus")).values()) == {"football"}


async def test_english_stop_words_do_not_remove_mizo_words(services, desk):
    await store.save(services, [article("wool", "Be chi hi dawrah a awm.", "Thlai", "lus")])
    assert ids(await find(services, "be ka duh", "lus"))[0] == "wool"


async def test_typos_and_synonyms_need_no_embedder(services, desk):
    expected = {"ofice huors": "office", "memebrship": "fees", "physician": "doctors"}
    assert await firsts(services, expected) == expected
    assert (await find(services, "ofice huors")).answerable


async def test_an_id_comes_once_in_the_language_asked_and_five_come_even_when_unsure(
    services, every_way, desk
):
    for language in ("en", "lus"):
        found = await find(services, "membership", language)
        assert (found.results[0].id, found.results[0].language) == ("fees", language)
    unsure = await find(services, "quantum chromodynamics")
    assert len(set(ids(unsure))) == 5
    assert not unsure.answerable
    assert services.embedder or not unsure.on_topic  # The stand-in's cosines are partly noise.


async def test_only_what_is_in_scope_today_is_found(services, every_way, desk, clock):
    today = services.today
    picnic = article("picnic", "The picnic is at the lake.", valid_from=today, valid_until=today, public=True)
    await store.save(services, [picnic])
    assert ids(await find(services, "picnic membership", audience="guests")) == ["picnic"]
    for days, expected in ((0, True), (-1, False), (1, False)):
        clock.offset = timedelta(days=days)
        assert ("picnic" in ids(await find(services, "Where is the picnic?"))) == expected


async def test_own_regions_come_first_and_another_only_when_they_have_nothing(services, every_way, desk):
    rule = "Loud music is forbidden after ten at night."
    noise = [article(region, rule, "Noise rule", region=region) for region in ("province", "town", "away")]
    elsewhere = [article(f"far-{n}", rule, "Noise rule", region=f"far-{n}") for n in range(40)]
    fishing = article("fishing", "Fishing in the lake needs a permit.", region="away")
    await store.save(services, [*noise, *elsewhere, fishing])
    found = await find(services, "Is loud music forbidden at night?", regions=("town", "province"))
    assert ids(found)[:2] == ["town", "province"]
    assert not any(result.other_region for result in found.results)
    found = await find(services, "Do I need a permit for fishing?", regions=("town", "province"))
    assert (ids(found)[0], found.results[0].other_region, found.answerable) == ("fishing", True, True)


async def test_the_index_finds_what_an_exact_scan_does(services, monkeypatch):
    monkeypatch.setattr(snapshot, "KEPT_PASSAGES", 100)
    services.embedder, dice = BagOfWords(), random.Random(0)
    words = ["".join(dice.choices("bcdfgklmnprstv", k=6)) for _ in range(60)]
    texts = [article(f"a{n}", " ".join(dice.sample(words, 12)), public=n % 2 == 0) for n in range(200)]
    await store.save(services, texts)
    questions = [" ".join(dice.sample(words, 5)) for _ in range(8)]
    indexed = [ids(await find(services, text, audience="guests")) for text in questions]
    await services.db.run("drop index helpdesk.vectors_nearest")
    assert indexed == [ids(await find(services, text, audience="guests")) for text in questions]


async def test_meaning_is_used_whatever_the_range_of_the_cosines(services, desk):
    confidences = []
    for services.embedder in (MiniLM(), Rescaled(MiniLM(), 0.7)):
        await vectors.backfill(services, 60)
        found = await find(services, "I have a fever, who can treat me?")
        assert ids(found)[0] == "doctors"
        stray = await find(services, "Who won the Tour de France?")
        assert not stray.answerable
        confidences.append([found.confidence, stray.confidence])
    assert confidences[0] == pytest.approx(confidences[1], abs=0.02)


async def test_a_warm_search_makes_one_round_trip_at_most(services, every_way, desk, monkeypatch):
    version = await services.db.value("select version from helpdesk.knowledge")
    await find(services, "office hours", version=version)
    taken, connection = [], services.db.connection
    monkeypatch.setattr(services.db, "connection", lambda: taken.append(1) or connection())
    assert ids(await find(services, "hiring the hall", version=version))[0] == "hall"
    assert len(taken) <= 1


async def test_the_model_gets_the_best_passages_that_fit_and_then_those_it_has_not_seen(services, every_way):
    parts = [f"## Part {n}\n\n{f'Nothing of note is said in part {n}. ' * 12}" for n in range(20)]
    parts[12] += "Bicycles are parked behind the library."
    await store.save(services, [article("handbook", "\n\n".join(parts))])
    found, scope = await find(services, "Where are bicycles parked?"), Scope("members", (), services.today)
    [first] = for_prompt(found, scope, 1600)
    assert first.text.startswith("## Part 12")
    assert re.findall(r"Part (\d+)", "".join(first.sections)) == ["11", "12", "13"]
    [second] = for_prompt(found, scope, 1600, [first])
    assert {"11", "12", "13"}.isdisjoint(re.findall(r"Part (\d+)", "".join(second.sections)))


async def test_the_model_gets_each_article_once_in_the_readers_language(services, desk):
    found = await find(services, "Membership man engzat nge?", "lus")
    given = [(one.id, one.language) for one in for_prompt(found, Scope("members", (), services.today), 9000)]
    assert len(given) == 9
    assert {("fees", "lus"), ("office", "en")} <= set(given)


async def test_the_conversations_language_changes_the_text_shown_and_not_the_verdict(
    services, every_way, desk
):
    for text in ("Member fee engzat nge?", "membership fees"):
        english, mizo = [await find(services, text, language) for language in ("en", "lus")]
        assert (ids(english)[0], english.answerable) == ("fees", True)
        assert (ids(english), english.confidence) == (ids(mizo), mizo.confidence)


async def test_an_english_question_never_gets_the_mizo_text_of_an_article_that_has_both(services, every_way):
    mizo = "Picnic chu Nandi Hills-ah a ni.\n\n## Bus\n\nBus fare ₹300, ticket booking online."
    await store.save(
        services, [article("picnic", "The picnic is in May."), article("picnic", mizo, "Picnic", "lus")]
    )
    found = await find(services, "What is the bus fare for the picnic?")
    assert {one.result.language for one in found.answer + found.choices} | {found.results[0].language} == {
        "en"
    }


async def test_suggestions_are_in_the_members_language_and_can_be_answered(services, desk):
    found = await find(services, "How much is membership?")
    offered = suggestions(found, "en", {"fees"})
    assert 1 <= len(offered) <= 3 and "Membership fees" not in offered
    for text in offered:
        again = await find(services, text, history=[("user", "How much is membership?")])
        assert (again.answerable, again.results[0].title, again.results[0].language) == (True, text, "en")


async def test_a_title_made_of_small_words_is_found_after_another_subject(services, desk):
    await store.save(services, [article("about", "Founded in 1990 by students.", "Who we are")])
    found = await find(services, "Who we are", history=ABOUT_THE_HALL)
    assert (ids(found)[0], found.answerable) == ("about", True)


async def test_a_question_at_the_end_of_a_long_message_is_found(services, desk):
    found = await find(services, "So then, as I was saying to you. " * 40 + "When is the office open?")
    assert ids(found)[0] == "office"


async def test_a_language_too_rare_for_the_sample_is_still_searched(services, monkeypatch):
    monkeypatch.setattr(snapshot, "KEPT_PASSAGES", 2)
    notices = [article(f"notice-{n}", f"Notice number {n}.") for n in range(60)]
    await store.save(services, [*notices, article("choir", "Zaipâwl chu Pathianniah an zai.", "Hla", "lus")])
    found = await find(services, "zaipawl engtikah nge an zai", "lus")
    assert (ids(found)[0], found.answerable) == ("choir", True)


async def test_any_message_gets_a_verdict(services, every_way, desk):
    for text in ("?", "🙂", "the", "a " * 1000, "7" * 2000, "%s ' \\ {} NULL", "नमस्ते", "hall " * 400):
        for language in ("en", "lus", "id"):
            assert 0 <= (await find(services, text, language, ABOUT_THE_HALL)).confidence <= 1


@pytest.mark.parametrize(
    "saved", [b"en,lus\nclinic,zzenkawl\n", "\ufeffLUS;EN\n\nZzenkâwl;Clinics\n".encode()]
)
async def test_a_desks_glossary_translates_its_own_words(services, desk, tmp_path, saved):
    assert not (await find(services, "zzenkawl khawnge", "lus")).answerable
    (tmp_path / "glossary.csv").write_bytes(saved)
    services.desk = services.desk.model_copy(update={"folder": tmp_path})
    await store.save(services, [article("new", "A new article.")])
    assert ids(await find(services, "zzenkawl khawnge", "lus"))[0] == "doctors"


async def test_a_new_language_needs_only_its_wording(services, tmp_path):
    (tmp_path / "wording").mkdir()
    (tmp_path / "wording/id.toml").write_text(
        '[rules]\nstemmer = "indonesian"\nstop_words = "di apa saya yang"'
    )
    services.desk = services.desk.model_copy(update={"folder": tmp_path, "languages": ["id", "en"]})
    texts = {"izin": "Saya di sini untuk apa yang perlu.", "sampah": "Dilarang membuang sampah di sungai."}
    await store.save(services, [article(id, text, "Aturan", "id") for id, text in texts.items()])
    assert ids(await find(services, "apa yang saya buang", "id"))[0] == "sampah"
