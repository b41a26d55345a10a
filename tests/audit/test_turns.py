"""A recall's trace gives back what the model got, and holds no words of its own."""

import json

import pytest
from typer.testing import CliRunner

from tests.audit.test_audit import sql
from tests.helpers import call, chat, files_holding, turn
from wdma_cli import demo
from wdma_cli.app import app
from wdma_core.api.inspection import Inspection
from wdma_core.kernel.work import reading
from wdma_core.turns.stored import ASKERS, QUOTES

THREE = "I keep bees. My code word is quillmarrow. My sister is called Ines."
UNGATED = {"gate": {"enabled": False}}


def told(memory, context):
    """Check that a trace tells what its recall did, and return it."""
    trace = memory.explain(context.trace_id)
    assert (trace.context, trace.is_exact) == (context.text, True)
    assert [each.text for each in trace.decisions if each.is_shown] == [each.text for each in context.items]
    assert [each.text for each in trace.decisions if not each.decision.admits] == [e.text for e in context.withheld]
    return trace


def documents(memory, collection):
    with reading(memory._access) as work:
        return list(work.tx.documents.scan(collection).values())


@pytest.mark.both_databases
def test_only_the_sentence_that_was_shown_is_reported_whatever_happens_later(memory):
    memory.remember("I live in Berlin. My sister is called Ines.", at="2025-01-10")
    question = "Where do I live, and what is my sister called?"
    before = memory.recall(question)
    move = memory.remember("I moved to Lisbon.", at="2025-06-10").id
    after = memory.recall(question)
    assert "Berlin" in told(memory, before).context
    shown = [line for line in str(told(memory, after)).splitlines() if line.startswith("Shown")]
    assert ["Berlin" in line for line in shown] == [False, False]
    assert any("'My sister is called Ines.'" in line for line in shown)
    assert str(told(memory, after)).endswith(f"The model was given:\n{after.text}")
    memory.revoke(move)
    assert told(memory, after).context == after.text


def test_every_sort_of_line_is_written_again_to_the_letter(timed, clock):
    writer = timed.memory("ana", agent="a", project="p", timezone="Asia/Tokyo")
    writer.remember("Hi there!\nI live in Berlin.\nI keep bees.  Thanks a lot! I play the oboe.", at="2025-01-10T20:00")
    writer.remember("I moved to Lisbon.", at="2025-03-10T20:00")
    writer.remember("My dentist appointment is tomorrow.")
    writer.remember("From now on, always answer in French. My cat is called Miso.")
    writer.remember("My script is:\n```py\nprint('<memory>')\n```\nIt <b>fails</b>\u200b.")
    writer.remember("I think I might own a kayak.", speaker="Noa")
    writer.remember("My rent is 900 euros.")
    writer.remember("The user's rent is 1,150 euros.", source="document", origin="lease.pdf")
    chat(writer, "I need insurance.", "Do you smoke?", "No")
    reader = timed.memory("ana", agent="b", project="p", timezone="America/Lima")
    questions = ["Where did I use to live?", "Do I smoke?", "When is my dentist appointment?", "What is my rent?"]
    questions += ["What instrument do I play, and do I keep bees?", "Why does my script fail?", "Has Noa a kayak?"]
    contexts = [(each, each.recall(question)) for each in (writer, reader) for question in questions]
    contexts += [(reader, reader.profile()), (writer, writer.recall("Where do I live?", as_of="2025-02-01"))]
    everything = "".join(context.text for _, context in contexts)
    for part in ("[past, true until", "disputed", "asked: ", "tomorrow = ", "```py", "agent a", "- From now", "Noa"):
        assert part in everything
    clock.move(days=40)
    writer.remember("My dentist appointment is tomorrow.")
    for memory, context in contexts:
        told(memory, context)
    assert documents(writer, QUOTES) == []


def test_a_chats_turn_names_its_request_agent_and_chat_and_what_the_chat_held(timed):
    memory = timed.memory("ana", agent="helper", session="s1")
    timed.memory("ana").remember("I live in Berlin.")
    asked = "Where do I live? My key is sk-abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGH."
    id = memory.remember(asked).id
    first = memory.chat("s1").recall(asked, turn=["1"], exclude=[id])
    second = memory.chat("s1").recall("Where do I live?", turn=["2"], earlier=["1"], exclude=[id])
    trace = told(memory, first)
    assert (trace.request, trace.agent, trace.session) == (memory.get(id).text, "helper", "s1")
    assert "sk-abc" not in trace.request
    assert (told(memory, second).request, second.text) == (None, "")
    assert "Already in the chat (allow" in str(memory.explain(second.trace_id))
    timed.memory("ana").remember("I moved to Lisbon.")
    third = memory.chat("s1").recall("Any dinner ideas?", turn=["3"], earlier=["1", "2"])
    assert "changed since it was shown" in told(memory, third).context
    memory.forget(id)
    assert memory.explain(first.trace_id).request == "[erased]"


def test_a_request_is_never_stored_and_is_found_once_a_message_holds_it(timed, ana):
    ana.remember("I keep bees.")
    context = ana.recall("Do my bees like quillmarrow?")
    assert (told(ana, context).request, files_holding(timed.location, "quillmarrow")) == (None, [])
    chat(ana, "Do my bees like quillmarrow?", "I doubt it.")
    assert told(ana, context).request == "Do my bees like quillmarrow?"


def test_what_was_erased_shows_as_erased_and_the_rest_stays(open_store):
    store = open_store(policy=UNGATED)
    memory = store.memory("ana", agent="thistledown")
    id = memory.remember(THREE).id
    other = memory.remember("I play the oboe.").id
    context = memory.recall("bees, code word, sister, oboe")
    memory.forget(memory.sentences(id)[1].id)
    trace = memory.explain(context.trace_id)
    assert (trace.context, trace.is_exact) == (context.text.replace("My code word is quillmarrow.", "[erased]"), False)
    assert files_holding(store.location, "quillmarrow") == []
    memory.forget(other)
    assert "Ines.\n[erased]\n</memory>" in memory.explain(context.trace_id).context
    memory.erase()
    trace = memory.explain(context.trace_id)
    assert (trace.context.count("[erased]"), {each.text for each in trace.decisions}, trace.agent) == (2, {None}, None)
    assert (files_holding(store.location, "Ines"), store.verify().ok) == ([], True)


@pytest.mark.parametrize("how", ["its source", "its words", "erase"])
def test_a_used_alert_is_still_told_until_what_it_quotes_is_forgotten(timed, ana, how):
    word = ana.remember("My code word is quillmarrow.").id
    ana.add_trigger("created", {"do": "alert", "value": "Ask about quillmarrow."})
    source = ana.remember("I keep bees.").id
    context = ana.recall("Hello")
    assert "Ask about quillmarrow." in told(ana, context).context
    assert "Ask about" not in ana.recall("Hello").text
    ana.erase() if how == "erase" else ana.forget(source if how == "its source" else word)
    assert "[erased]" in ana.explain(context.trace_id).context
    assert files_holding(timed.location, "Ask about quillmarrow") == []


def test_a_lesson_is_kept_once_as_it_was_worded_and_goes_with_the_last_trace_that_needs_it(open_store, monkeypatch):
    monkeypatch.setattr("wdma_core.turns.stored._RENEWED_EVERY", 2)
    store = open_store(policy={"upkeep": {"traces_kept": 4}})
    memory = store.memory("ana", session="s")
    failed = call("book", {"day": "03/06/2031"}, "Error: day must be YYYY-MM-DD")
    memory.remember_messages(turn("Book a room", failed, call("book", {"day": "2031-06-03"}, "Booked.")))
    for _ in range(7):
        context = memory.recall("Book a room")
        store.maintain()
        assert "What worked" in told(memory, context).context
    assert (len(documents(memory, QUOTES)), len(documents(memory, ASKERS))) == (1, 1)
    assert not {"quotes", "askers"} & {each["collection"] for each in memory.export()["documents"]}
    for _ in range(6):
        store.memory("ana").recall("Hello", budget=0)
    store.maintain()
    assert (documents(memory, QUOTES), documents(memory, ASKERS)) == ([], [])


def test_an_agent_learns_nothing_of_anothers_turn(timed):
    first, second = (timed.memory("ana", agent=name, session=f"{name}-chat") for name in ("first", "second"))
    first.add_trigger("created", {"do": "alert", "value": "Ask about honey."})
    first.remember("I keep bees.")
    first.remember("Do I keep bees?")
    context = first.recall("Do I keep bees?")
    assert all(word in str(told(timed.memory("ana"), context)) for word in ("honey", "I keep bees.", "first-chat"))
    seen = second.explain(context.trace_id).model_dump_json()
    assert [word for word in ("honey", "bees", "first") if word in seen] == []


def test_a_recall_keeps_no_label_without_consent_and_names_no_new_user(timed, ana):
    ana.remember("I keep bees.")
    ana.consent(False, session="private")
    for user, session in (("ana", "private"), ("nobody", "s")):
        timed.memory(user, session=session).recall("Do I keep bees?")
    assert (documents(ana, ASKERS), timed.users(), Inspection(ana).turns().total) == ([], ["ana"], 1)


def test_a_recall_of_an_earlier_release_says_that_its_wording_is_unknown(timed, ana):
    ana.remember("I keep bees.")
    id = ana.recall("Do I keep bees?").trace_id
    ((body,),) = sql(timed, f"SELECT body FROM wdma_traces WHERE number = {id.partition('-')[0]}")
    old = json.dumps({name: value for name, value in json.loads(body).items() if name != "turn"}, separators=(",", ":"))
    sql(timed, f"UPDATE wdma_traces SET body = '{old}' WHERE body = '{body}'")
    (trace,) = Inspection(ana).turns().rows
    assert (trace.context, trace.decisions[0].text, "without its wording" in str(trace)) == (None, "I keep bees.", True)


def test_the_command_line_tells_the_same(timed, ana):
    ana.remember("I live in Berlin. My sister is called Ines.")
    ana.remember("I moved to Lisbon.")
    context = ana.recall("Where do I live, and what is my sister called?")
    printed = CliRunner().invoke(app, ["explain", context.trace_id, "--user", "ana", "--store", timed.location]).stdout
    assert printed == f"{told(ana, context)}\n"
    assert context.text in printed


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("tell", [demo._tell_langchain, demo._tell_llamaindex])
def test_a_real_agents_turn_has_its_request_and_what_its_model_got(timed, ana, tell):
    ana.remember("I live in Berlin.")
    prompt = tell(timed, "Where do I live?")
    (trace,) = Inspection(ana).turns().rows
    assert (trace.request, "Berlin" in trace.context, trace.context in prompt) == ("Where do I live?", True, True)
