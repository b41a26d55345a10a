import pytest
from hypothesis import given
from hypothesis import strategies as st

from wdma_core.text.sentences import sentence_spans


@pytest.mark.parametrize(
    "sentences",
    [
        ["I moved.", "Did you?", "Yes!"],
        ["Dr. Okoye works at Acme Inc. in St. Louis.", "She is 1.8 m tall."],
        ["J. R. R. Tolkien wrote it, e.g. in 1937.", "We use v2.1.0 from example.com now."],
        ["I chose plan B.", "It costs less."],
        ["I live in the U.S. these days.", "my flat is small.", "it has no lift"],
        ['She said "Stop!" and left.', "Well... that was that."],
        ["Run `a. B()` first.", "Then wait."],
        ["1. Buy milk.", "Then go home."],
        ["我住在北京。", "你呢？"],
        ["मैं दिल्ली में रहता हूँ।", "आप कहाँ हैं?"],
    ],
)
def test_a_text_splits_into_its_sentences(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


def test_a_fenced_block_is_one_span():
    text = "Look here: ```python\nx = 1. # One. Two\n\ny = 2\n```\nIt fails."
    pieces = [text[start:end] for start, end in sentence_spans(text)]
    assert pieces == ["Look here:", "```python\nx = 1. # One. Two\n\ny = 2\n```", "It fails."]


@given(st.text(alphabet=' \n\r.!?`~"。aB1', max_size=60) | st.text(max_size=60))
def test_the_spans_cover_every_visible_character_once(text):
    covered = "".join(text[start:end] for start, end in sentence_spans(text))
    assert "".join(covered.split()) == "".join(text.split())
