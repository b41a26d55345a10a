import pytest

from wdma_core.feedback.reactions import Reaction, reaction

STATED = "Your locker is 212."
CHECKED = "Is your locker still 212?"
OFFERED = "Your locker is 212. Shall I open it?"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (STATED, "No, that's wrong."),
        (STATED, "That’s not right"),
        (STATED, "No, it's 340."),
        (STATED, "Hmm, that is out of date."),
        (STATED, "That's my old locker."),
        (OFFERED, "Wrong, I gave that one up."),
        (CHECKED, "No."),
    ],
)
def test_a_correction_is_recognised(answer, message):
    assert reaction(message, answer) is Reaction.CORRECTS


@pytest.mark.parametrize(
    ("answer", "message"),
    [(STATED, "Yes, that's right."), (STATED, "Exactly!"), (STATED, "Thanks, that worked."), (CHECKED, "Yes.")],
)
def test_a_confirmation_is_recognised(answer, message):
    assert reaction(message, answer) is Reaction.CONFIRMS


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (OFFERED, "No."),
        (OFFERED, "No, it's fine."),
        (OFFERED, "Yes, please."),
        (STATED, "Thanks!"),
        (STATED, "No problem."),
        (STATED, "No, it's fine, I'll go myself."),
        (STATED, "No, not now."),
        (STATED, "Is that wrong?"),
        (STATED, "Correct my essay, please."),
        (STATED, "Exactly how big is it?"),
        (STATED, "Wrong turns are my speciality."),
        (STATED, "I meant to ask about the gym too."),
        (STATED, "That's right, but I am moving out of it."),
        ("Your locker is 212. Do you still want me to open it?", "No."),
        ("Your locker is 212. Anything else?", "No, thanks."),
    ],
)
def test_an_ordinary_reply_is_no_verdict(answer, message):
    assert reaction(message, answer) is None
