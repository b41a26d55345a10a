from tests.helpers import texts
from wdma_core.models.tokens import token_counter

COUNT = token_counter("o200k_base")
QUESTION = "What do you know about my sister and my brother?"
FAMILY = ["My sister lives in Oslo.", "My brother teaches chemistry."]


def handle(store, weight):
    """Everything jolts, so that only heat tells two memories apart."""
    policy = store.policy.but(context={"retention_weight": weight, "untrusted_share": 1}, learning={"jolts": False})
    return store.memory(user="ana", policy=policy)


def tightest(memory, question):
    """What the largest budget holds that has room for only one memory."""
    budget = 1000
    while len((context := memory.preview(question, budget=budget)).items) > 1:
        budget = COUNT(context.text) - 1
    return texts(context.items)


def test_what_was_used_wins_a_tight_budget_and_changes_no_ample_one(timed, clock):
    plain, keen = handle(timed, 0), handle(timed, 100)
    ids = {text: plain.remember(text).id for text in FAMILY}
    clock.move(days=300)
    first, second = texts(plain.preview(QUESTION).items)
    for _ in range(3):
        clock.move(days=1)
        plain.feedback(ids[second], "used")
    assert (tightest(plain, QUESTION), tightest(keen, QUESTION)) == ([first], [second])
    assert keen.preview(QUESTION) == plain.preview(QUESTION)
    assert texts(keen.preview(QUESTION, limit=1).items) == [first]


def test_repetition_wins_no_place_and_no_belief(timed, clock):
    memory = handle(timed, 100)
    true, false, question = "The gym has a sauna.", "The gym has a rooftop pool.", "What does the gym have?"
    memory.remember(true)
    clock.move(days=300)
    claim = memory.remember(false, source="document", origin="forum").id

    def standing():
        items = memory.preview(question).items
        return tightest(memory, question), [(item.text, item.decision, item.confidence) for item in items]

    before = standing()
    for opening in ("As noted", "For the record", "According to my notes"):
        clock.move(days=3)
        memory.remember(false, source="document", origin="forum")
        memory.remember(f"{opening}: {false}", source="assistant")
        memory.recall(question)
        memory.feedback(claim, "used")
        timed.maintain()
    assert memory.heat(claim).value > 0.9
    assert standing() == before
    assert before[0] == [true]
    assert [each for each in memory.list(tier="long_term") if each.form == "rule"] == []


def test_warmth_does_not_decide_between_the_sides_of_a_dispute(timed, clock):
    memory = handle(timed, 100)
    question, old = "Where is the spare key?", memory.remember("The spare key is in the shed.").id
    clock.move(days=1)
    memory.remember("The spare key might be in the garage.")
    clock.move(days=300)
    memory.feedback(old, "used")
    assert memory.get(old).status == "disputed"
    assert tightest(memory, question) == tightest(handle(timed, 0), question)
