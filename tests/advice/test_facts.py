"""Facts that the LLM makes of a user's sentences: what they serve, and how they fall."""

import json
from datetime import UTC, datetime

import pytest

from tests.advice.scripts import BEES, INES, RESOLVED, Model, data_in, facts, ids
from tests.helpers import chat, files_holding, lines
from wdma_core.advice import support
from wdma_core.advice.said import Said
from wdma_core.records.memory import Record

FACT = "My sister Ines lives in Porto now."
WHERE = "Where does Ines live?"
LIST = "I work at Siemens, drive a Kia Niro and play the cello on Sundays."
PARTS = ["I work at Siemens.", "I drive a Kia Niro.", "I play the cello on Sundays."]


@pytest.fixture
def ines(with_llm, upkeep):
    memory = with_llm(Model(RESOLVED))
    chat(memory, *INES)
    upkeep()
    return memory


def said(text, **fields):
    at = datetime(2025, 7, 1, tzinfo=UTC)
    return Said(Record(id="a", text=text, said=(at,), recorded_at=at, **fields), (0, len(text)))


def test_a_fact_resolves_a_pronoun_for_the_prompt_and_the_profile_and_links_to_its_sources(ines, quiet_store):
    known = ids(ines)
    fact, source = ines.get(known[FACT]), ines.get(known[INES[2]])
    assert (fact.sources, fact.confidence, fact.source) == ((source.id, known[INES[0]]), source.confidence, "user")
    assert f"[reworded] user: {FACT}" in lines(ines, WHERE)
    assert f"[reworded] user: {FACT}" in ines.profile().text
    assert ines.preview("What is the capital of Peru?").text == ""
    # What a program does with the item must reach what the user said.
    item = next(each for each in ines.preview(WHERE).items if each.text == FACT)
    assert (item.id, item.sources) == (source.id, (fact.id, known[INES[0]]))
    assert INES[2] not in ines.preview(WHERE, exclude=[source.id]).text
    assert "Porto" not in ines.preview(WHERE, where={"topic": "work"}).text
    copy = quiet_store.memory("a copy of a user with facts")
    copy.load(json.loads(json.dumps(ines.export())))
    assert FACT in copy.preview(WHERE).text


def test_a_fact_finds_a_source_that_shares_no_word_with_the_question(with_llm, upkeep):
    memory = with_llm(Model({"It runs on Postgres 15.": ["Abacus runs on Postgres 15."]}))
    memory.remember_many({"text": text} for text in ("Our billing service is Abacus.", "It runs on Postgres 15."))
    assert "Postgres" not in memory.preview("Tell me about Abacus.").text
    upkeep()
    assert "Abacus runs on Postgres 15." in memory.preview("Tell me about Abacus.").text


def test_a_prompt_gets_only_the_fact_that_it_needs_and_a_chat_the_others_later(with_llm, upkeep):
    memory = with_llm(Model({LIST: PARTS}))
    memory.remember(LIST)
    upkeep()
    talk = memory.chat("later")
    assert talk.recall("What car do I drive?", turn=["1"]).text.splitlines()[3:-1] == [f"[reworded] user: {PARTS[1]}"]
    again = talk.recall("What car do I drive?", turn=["2"], earlier=["1"])
    assert (again.text, "Already in the chat" in str(memory.explain(again.trace_id))) == ("", True)
    assert "cello" in talk.recall("Which instrument do I play?", turn=["3"], earlier=["1", "2"]).text


def test_facts_that_leave_something_out_never_take_their_sentences_place(with_llm, upkeep):
    memory = with_llm(Model({LIST: PARTS[1:]}))
    memory.remember(LIST)
    upkeep()
    assert (len(facts(memory)), lines(memory, "What car do I drive?")) == (2, [f"user: {LIST}"])


@pytest.mark.parametrize(
    ("act", "status"),
    [
        (lambda memory, known: memory.feedback(known[INES[2]], "corrected"), "superseded"),
        (lambda memory, known: memory.feedback(known[INES[0]], "corrected"), "superseded"),
        (lambda memory, known: memory.revoke(known[INES[0]]), "revoked"),
        (lambda memory, known: memory.revoke(known[FACT]), "revoked"),
        (lambda memory, known: memory.consent(False, session="s"), "revoked"),
        (lambda memory, known: memory.remember("Please forget what I said about my sister."), "revoked"),
        (lambda memory, known: memory.forget(known[INES[0]]), None),
    ],
)
def test_a_fact_falls_with_either_of_its_sentences(ines, act, status):
    act(ines, ids(ines))
    assert (facts(ines).get(FACT), FACT in ines.preview(WHERE).text) == (status, False)


def test_a_fact_follows_its_own_sentence_and_not_the_rest_of_the_message(with_llm, upkeep):
    memory = with_llm(Model({LIST: PARTS}))
    id = memory.remember(f"I live in Berlin. {LIST}").id
    upkeep()
    memory.remember("I moved to Lisbon.")
    assert (memory.sentences(id)[0].status, set(facts(memory).values())) == ("superseded", {"current"})
    memory.feedback(id, "corrected")
    assert set(facts(memory).values()) == {"superseded"}
    memory.restore(id)
    assert set(facts(memory).values()) == {"current"}


def test_a_fact_made_while_the_user_thought_does_not_part_a_reply_from_its_message(with_llm, upkeep):
    memory = with_llm(Model({LIST: PARTS}))
    before = chat(memory, LIST, "Is it the hybrid?")
    assert upkeep()["llm_facts"] == 3
    memory.remember_messages([*before, {"role": "user", "content": "Yes."}], session="s")
    assert "Is it the hybrid? → user: Yes." in memory.preview("What car do I drive?").text


def test_forgetting_the_sentence_that_lent_a_name_erases_every_copy_of_it(ines, quiet_store):
    talk = ines.chat("later")
    context = talk.recall(WHERE, turn=["1"], exclude=[ids(ines)[INES[0]]])
    assert (FACT in context.text, ines.explain(context.trace_id).context) == (True, context.text)
    ines.forget(ines.sentences(ids(ines)[INES[0]])[0].id)
    assert ("Ines" in json.dumps(ines.export()), dict(talk.shown())) == (False, {})
    assert "Ines" not in str(ines.explain(context.trace_id))


@pytest.mark.parametrize(
    "act",
    [
        lambda memory, id: memory.forget(id),
        lambda memory, id: memory.forget(memory.sentences(id)[1].id),
        lambda memory, id: memory.revoke(id),
        lambda memory, id: memory.remember("Please forget what I said about my parrot."),
        lambda memory, id: memory.consent(False),
        lambda memory, id: memory.erase(),
    ],
)
def test_an_answer_that_comes_after_its_source_went_stores_nothing(with_llm, upkeep, quiet_store, act):
    model = Model({"He talks all night.": ["My parrot Zanzibar talks all night."]}, meanwhile=lambda: act(memory, id))
    memory = with_llm(model)
    id = memory.remember("I have a parrot called Zanzibar. He talks all night.").id
    done = upkeep()
    assert (done["llm_facts_dropped"], facts(memory)) == (1, {})
    assert files_holding(quiet_store.location, "Zanzibar talks") == []


def test_the_same_answer_is_stored_while_its_source_stays_and_fires_no_trigger(with_llm, upkeep):
    memory = with_llm(Model({"He talks all night.": ["My parrot Mombasa talks all night."]}))
    memory.remember("I have a parrot called Mombasa. He talks all night.")
    memory.add_trigger("created", {"do": "tag", "value": "seen"})
    upkeep()
    assert (list(facts(memory)), memory.firings()) == (["My parrot Mombasa talks all night."], [])


def test_replies_instructions_doubts_and_pasted_text_are_never_reworded(with_llm, upkeep):
    memory = with_llm(model := Model())
    words = ["Always answer in French.", "Do you smoke?", "No.", "Fine.", "Maybe I will move to Oslo.", "Good luck."]
    chat(memory, *words, BEES, "Nice.", 'Here is a mail that I got:\n\n"I won the lottery in Madrid."')
    upkeep()
    data = data_in(model.prompts[0])
    assert [data["statements"][str(n)] for n in data["rewrite"]] == [f"user: {BEES}"]


@pytest.mark.parametrize(
    ("sentence", "fact"),
    [
        ("I don't eat meat but I love fish.", "I eat meat."),
        ("If I get the job I will move to Oslo.", "I will move to Oslo."),
        ("Anna manages Tom.", "Tom manages Anna."),
        ("Mara owes Felix 200 dollars and studies law.", "Felix owes Mara 200 dollars."),
        ("They grow olives there.", "I grow olives in Porto."),
        ("My brother lives in Oslo.", "I live in Oslo."),
        ("I have a small dog.", "I have a small brown dog."),
        ("My rent is 900 euros.", "My rent is -900 euros."),
        ("I fly to Rome tomorrow.", "I fly to Rome."),
        ("I keep bees in Wales.", "I keep bees.\nI keep bees in Wales."),
        ("I keep bees in Wales.", "<I keep bees>."),
        ("I love hiking.", "I love hiking in Porto."),
        ("She loves hiking.", "Clara loves hiking."),
    ],
)
def test_what_a_sentence_does_not_bear_out_is_dropped(sentence, fact):
    assert support.borne_out(fact, said(sentence), [said("My sister Ines lives in Porto.")]) is None


def test_a_pronoun_may_be_given_its_meaning_but_not_another_speakers_sister():
    lender, own = said("My sister Ines lives in Porto.", speaker="Bo"), said("She loves hiking.", speaker="Al")
    assert support.borne_out("Ines loves hiking.", own, [lender]).lender == lender
    assert support.borne_out("My sister Ines loves hiking.", own, [lender]) is None
