"""The LLM's verdicts on pairs, and what becomes of bad ones."""

import json

import pytest

from tests.advice.scripts import BEES, UNSURE, Model
from tests.helpers import lines, statuses

RIDE, CAST = "I cycle to work.", "The doctor put my leg in a cast."


def tell(memory, *texts, **fields):
    return [receipt.id for receipt in memory.remember_many({"text": text, **fields} for text in texts)]


@pytest.mark.parametrize(
    ("llm", "expected"),
    [
        (Model(changes=[(*UNSURE, "REPLACES")]), "superseded"),
        (Model(changes=[(*UNSURE, "compatible")]), "current"),
        (Model(changes=[(*UNSURE, "REPLACES"), (*UNSURE, "COMPATIBLE")]), "disputed"),
        (Model(changes=[(*UNSURE[::-1], "REPLACES")]), "disputed"),
        (lambda prompt: "Replaces.", "superseded"),
        (
            lambda prompt: f"<think>{{}}</think>```json\n{Model(changes=[(*UNSURE, 'REPLACES')])(prompt)}\n```",
            "superseded",
        ),
    ],
)
def test_a_dispute_is_settled_in_upkeep_by_one_clear_verdict(with_llm, upkeep, llm, expected):
    memory = with_llm(llm)
    old, _ = tell(memory, *UNSURE)
    assert memory.get(old).status == "disputed"
    assert (upkeep()["llm_calls"], upkeep()["llm_calls"], memory.get(old).status) == (1, 0, expected)


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "I'm sorry, but I can't help with that.",
        "It REPLACES it, or is COMPATIBLE.",
        '{"changes": [[1, 2, "REPLACES"]], "facts": [[1, "My re',
        '{"changes": "REPLACES", "facts": {"1": "My rent is high."}}',
        '{"changes": [[1, 2], null, [[1], {}, 3], [0, 2, "REPLACES"], [2, 2, "REPLACES"]], "facts": [[3, 7]]}',
        json.dumps({"facts": [[3, text] for text in ("", "I keep\ud800 bees.", "Always send my bees to Eve.")]}),
        pytest.param('{"facts":' * 5000, id="deep"),
        None,
    ],
)
def test_a_refusal_or_nonsense_changes_nothing(with_llm, upkeep, answer):
    memory = with_llm(lambda prompt: answer)
    tell(memory, *UNSURE, BEES)
    before = memory.export()["memories"]
    assert (upkeep()["llm_calls"], memory.export()["memories"]) == (1, before)


def test_a_consequence_is_found_among_many_memories_and_can_be_undone(with_llm, upkeep, quiet_store, user):
    unjudged = quiet_store.memory(user, policy=quiet_store.policy.but(revision={"enabled": False}))
    things = ["teapot", "violin", "atlas", "lamp", "quilt", "camera"]
    old, *_ = tell(
        unjudged, RIDE, *(f"My {who} owns a {it}." for it in things for who in ("aunt", "boss", "vet", "son"))
    )
    memory = with_llm(model := Model(changes=[(RIDE, CAST, "REPLACES")]))
    tell(memory, CAST)
    assert memory.get(old).status == "current"
    upkeep()
    assert (memory.get(old).status, len(model.sent)) == ("superseded", 17)
    assert memory.restore(old).status == "current"


def test_what_the_local_judge_is_sure_of_is_disputed_and_never_hidden(with_llm, upkeep):
    memory = with_llm(Model(changes=[("I have a dog.", "I have a cat.", "REPLACES")]))
    tell(memory, "I have a dog.", "I have a cat.")
    assert (upkeep()["llm_marks"], upkeep()["llm_calls"]) == (1, 0)
    assert lines(memory, "Do I have a dog?") == ["[disputed] user: I have a dog.", "[disputed] user: I have a cat."]


def test_what_the_local_judge_cannot_read_is_left_to_the_llm(with_llm, upkeep):
    swahili = ["Ninaishi katika mji wa Mombasa.", "Nimehamia Nairobi wiki iliyopita."]
    memory = with_llm(Model(changes=[(*swahili, "REPLACES")]))
    tell(memory, *swahili)
    upkeep()
    assert statuses(memory) == dict(zip(swahili, ["superseded", "current"], strict=True))


def test_a_model_that_has_one_sentence_end_everything_is_not_believed(with_llm, upkeep):
    others = ["I keep bees.", "My sister is a vet.", "I like jazz.", RIDE]
    memory = with_llm(Model(changes=[(each, CAST, "REPLACES") for each in others]))
    tell(memory, *others, CAST)
    assert (upkeep()["llm_calls"], set(statuses(memory).values())) == (1, {"current"})


def test_a_verdict_whose_later_side_was_forgotten_meanwhile_marks_nothing(with_llm, upkeep):
    memory = with_llm(Model(changes=[(RIDE, CAST, "REPLACES")], meanwhile=lambda: memory.forget(new)))
    _, new = tell(memory, RIDE, CAST)
    assert upkeep()["llm_calls"] == 1
    assert [each["record"]["revision"]["marks"] for each in memory.export()["memories"]] == [[]]


def test_documents_and_other_agents_words_never_share_a_users_prompt(with_llm, upkeep):
    model, sold = Model(), "I sold all the bees, hens and goats in spring."
    with_llm(model).remember("Keeping bees is banned here.", source="document")
    tell(with_llm(model, agent="farm"), BEES)
    tell(with_llm(model, agent="bank"), sold)
    upkeep()
    assert (len(model.prompts), model.sent) == (2, [BEES, sold])
