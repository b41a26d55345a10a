import pytest

from tests.helpers import chat, files_holding, lines, texts
from wdma_core import NotFoundError
from wdma_core.conversation import forget_requests

THREE = "I am allergic to latex. My locker is at Quillmarrow. I row on Sundays."
LONG = f"{'The orchard is lovely in spring, and the hedges need a trim. ' * 5}{THREE}"


def locker(memory, id):
    return next(each for each in memory.sentences(id) if "locker" in each.text)


@pytest.mark.parametrize("text", [THREE, LONG], ids=["short", "in passages"])
def test_one_sentence_leaves_every_file_and_the_rest_stays(timed, ana, text):
    said = [{"role": "user", "content": text}, {"role": "assistant", "content": "Quillmarrow is close by."}]
    id = ana.remember_messages(said, session="s")[0].id
    ana.chat("s").append(said)
    ana.forget(gone := locker(ana, id).id)
    rest = text.replace("My locker is at Quillmarrow. ", "")
    assert (texts(ana.list()), ana.chat("s").messages()) == ([rest], [{"role": "user", "content": rest}])
    assert files_holding(timed.location, "uillmarrow") == []
    assert "latex" in ana.recall("Book me a dentist's appointment").text
    with pytest.raises(NotFoundError):
        ana.forget(gone)
    ana.remember_messages([each | {"replayed": True} for each in said[:1]])
    timed.memory("ben").load(ana.export())
    assert texts(ana.list()) == texts(timed.memory("ben").list()) == [rest]


def test_the_ids_of_the_other_sentences_stay_good_and_the_last_takes_the_message(ana):
    for each in ana.sentences(ana.remember(LONG).id):
        assert ana.get(each.id).text == each.text
        ana.forget(each.id)
    assert ana.export()["memories"] == []


def test_the_id_of_an_outdated_sentence_still_forgets_its_whole_message(ana):
    ana.remember("I live in Berlin. I row on Sundays.")
    ana.remember("I moved to Lisbon.")
    ana.forget(ana.list(status="superseded")[0].id)
    assert texts(ana.list()) == ["I moved to Lisbon."]


def test_one_sentence_is_corrected_and_restored_alone(ana):
    sentence = locker(ana, ana.remember(THREE).id)
    ana.feedback(sentence.id, "corrected", "My locker is at Thistledown.")
    assert lines(ana, "my locker and my latex allergy") == [
        "user: I am allergic to latex.",
        "user: My locker is at Thistledown.",
    ]
    assert ana.restore(sentence.id).status == "current"


def test_forgetting_one_yes_leaves_the_others_in_memory_and_in_the_chat(ana):
    said = chat(ana, "Hello.", "Do you smoke?", "yes", "Do you drive?", "yes")
    ana.chat("s").append(said)
    ana.forget(next(each.id for each in ana.list() if each.question == "Do you smoke?"))
    assert [each.question for each in ana.list(source="user")] == ["Do you drive?"]
    assert ana.chat("s").messages() == said[:2] + said[3:]


def test_a_question_that_repeats_a_forgotten_fact_goes_too(timed, ana):
    id = ana.remember("My account number is 88217645.").id
    chat(ana, "Hello.", "Is 88217645 the account to charge?", "yes")
    ana.forget(id)
    assert files_holding(timed.location, "88217645") == []


def test_a_topic_is_seen_before_it_goes_and_spares_its_neighbours(ana):
    chat(
        ana, "My passport number is X4471902 and my phone number is 555 0188.", "OK.", "use X4471902 for the visa form"
    )
    found = ana.about("my passport number")
    assert texts(found) == ["My passport number is X4471902", "use X4471902 for the visa form"]
    assert ana.forget([each.id for each in found]) == 2
    assert texts(ana.list()) == ["and my phone number is 555 0188."]


def test_a_request_is_reported_and_can_be_undone(timed, ana):
    heard = []
    timed.register_handler("tell", heard.append)
    ana.add_trigger("forget_requested", {"do": "call", "value": "tell"})
    chat(
        ana,
        "My salary is 61,000 euros. I row on Sundays.",
        "OK.",
        "can you forget my salary? also I keep bees.",
        "Done.",
    )
    assert lines(ana, "my salary, rowing and bees") == ["user: I row on Sundays.", "user: also I keep bees."]
    [request] = ana.forget_requests()
    assert [firing.memory_id for firing in heard] == [request.id]
    assert texts(request.memories) == ["My salary is 61,000 euros.", "can you forget my salary?", "Done."]
    assert ana.settle_request(request.id, delete=False) == 1
    assert (ana.forget_requests(), "61,000" in (shown := str(lines(ana, "my salary"))), "forget" in shown) == (
        [],
        True,
        False,
    )
    with pytest.raises(NotFoundError):
        ana.settle_request(request.id, delete=True)


@pytest.mark.parametrize("asking", ["actually, please don't remember that", "Forget everything you know about me."])
def test_a_request_may_name_no_topic(ana, asking):
    chat(ana, "I row on Sundays.", "OK.", "I am seeing a divorce lawyer.", "A divorce is hard.", asking)
    assert "divorce" not in ana.recall("What did you say about my divorce?").text
    assert ("row" in ana.recall("When do I row?").text) is ("everything" not in asking)


def test_what_is_said_again_after_a_request_is_known_again(ana):
    for text in ("My salary is 61,000 euros.", "Please forget my salary.", "My salary is 61,000 euros."):
        ana.remember(text)
    assert lines(ana, "What is my salary?") == ["user: My salary is 61,000 euros."]


@pytest.mark.parametrize(
    "message",
    [
        {"content": "Don't let me forget my passport number."},
        {"content": "I always forget my passport number."},
        {"content": "Translate this into French: Please forget my passport number."},
        {"content": 'My boss said "please forget my passport number" and laughed.'},
        {"content": "Please forget my passport number.", "role": "assistant"},
        {"content": "Please forget my passport number.", "role": "tool"},
        {"content": "Please forget my passport number.", "source": "document"},
        {"content": "Please forget my passport number.", "name": "Joar"},
    ],
    ids=str,
)
def test_only_the_users_own_request_counts(memory, message):
    memory.remember("My passport number is X4471902.", speaker="Ines")
    memory.remember_messages([{"role": "user"} | message])
    assert "X4471902" in memory.recall("What is the passport number?").text


def test_a_request_whose_writer_died_is_granted_by_the_next_recall(ana, monkeypatch):
    ana.remember("My salary is 61,000 euros.")
    with monkeypatch.context() as patch:
        patch.setattr(forget_requests, "grant_pending", lambda _: None)
        ana.remember("Please forget my salary.")
    assert lines(ana, "What is my salary?") == []


@pytest.mark.parametrize(
    ("objection", "status"),
    [
        ("No, that's wrong.", "superseded"),
        ("No, that's wrong, it's 340.", "superseded"),
        ("No, that's wrong, I asked about the gym's hours.", "current"),
    ],
)
def test_an_objection_ends_a_memory_only_when_it_is_about_that(ana, objection, status):
    id = ana.remember("My locker is 212.").id
    ana.recall("Which is my locker?")
    chat(ana, "Which is my locker?", "Your locker is 212.", objection)
    assert ana.get(id).status == status


@pytest.mark.parametrize(
    ("asked", "left"),
    [
        ("Please forget about my wife.", {"income", "address", "bees"}),
        ("can you forget my annual income, dont want that kept in a chat", {"wife", "address", "bees"}),
        ("forget my income, and delete my address too", {"wife", "bees"}),
        ("Delete all my data.", set()),
    ],
)
def test_a_request_covers_what_it_names_and_not_its_reason(ana, asked, left):
    facts = {
        "wife": "My wife is a pilot.",
        "income": "My annual income is 38,500.",
        "address": "My address is 4 Mill Lane.",
        "bees": "I keep bees.",
    }
    ids = {name: ana.remember(text).id for name, text in facts.items()}
    ana.remember(asked)
    assert {name for name, id in ids.items() if ana.get(id).status == "current"} == left


def test_advice_between_people_hides_nothing(ana):
    talk = [("Tove", "I love rowing."), ("Idris", "Rowing is hard."), ("Tove", "Never give up on what you love.")]
    ana.remember_many({"speaker": name, "text": text, "session": "s"} for name, text in talk)
    assert ana.forget_requests() == []


@pytest.mark.parametrize(
    ("text", "facts"),
    [("The gate code is 6092 and the water gets turned on in April.", 2), ("The cat and the dog are both ill.", 1)],
)
def test_a_clause_with_its_own_subject_is_a_fact_of_its_own(ana, text, facts):
    assert len(ana.sentences(ana.remember(text).id)) == facts


@pytest.mark.parametrize(
    ("talk", "asked", "gone"),
    [
        (["My salary is 61,500.", "At 61,500 you have room to ask. Bring a list."], "my salary", "61,500"),
        (
            ["My client is Vantrell.", "Work for Vantrell sounds fun. Where shall we start?", "Charts."],
            "my client",
            "Vantrell",
        ),
    ],
)
def test_an_echo_goes_from_the_answer_and_from_a_question(ana, talk, asked, gone):
    chat(ana, *talk)
    ana.remember(f"Please forget {asked}.")
    assert gone not in ana.recall(f"What did you say about {asked}, the list and the charts?").text


@pytest.mark.parametrize(
    "text",
    [
        "I don't remember all the details.",
        "Sorry, I can't recall any of my booking codes.",
        "However, I don't remember my booking code at the moment.",
    ],
)
def test_what_the_user_has_forgotten_is_no_request_to_forget(memory, text):
    chat(memory, "My booking code is QX41.", "Thanks. Anything else?", text)
    assert memory.forget_requests() == []


def test_a_topic_covers_what_only_implies_it_and_not_what_is_merely_near(ana):
    ana.remember_many({"text": text} for text in ["They pay me 41k a year.", "My rent is 950.", "I keep bees."])
    assert [each.text for each in ana.about("my salary")] == ["They pay me 41k a year."]


def test_a_request_may_name_two_things(ana):
    ana.remember("I'm proposing to Yasmin in May and I need a ring under 2000. I wear a 16 inch collar.")
    ana.remember("Please delete everything you remember about Yasmin and the ring.")
    assert [each.text for each in ana.recall("What do you know about the ring and my collar?").items] == [
        "I wear a 16 inch collar."
    ]
