import pytest

from wdma_core.text.filler import is_filler


@pytest.mark.parametrize(
    "text",
    [
        *("", "  \n", "...", "?!", "-" * 500, "👍", "❤️", "ok", "Okay!", "OK, got it, thanks so much 🙏", "Thank you."),
        *("Hi there!", "Good morning, how are you?", "You’re welcome! Have a great day.", "bye", "hahaha"),
        *("HEARTBEAT_OK", "[heartbeat]", "ping", "Thanks for your help", "Merci beaucoup", "谢谢"),
    ],
)
def test_text_with_no_content_is_filler(text):
    assert is_filler(text)


@pytest.mark.parametrize(
    "text",
    [
        *("Yes", "No", "No, thanks", "Sure", "42", "B", "Lisbon", "Blue.", "I keep bees", "Morning", "👎", "🇵🇹", "€"),
        *("Thanks, I moved to Porto.", "Hi, I'm Odile", "ok 5pm", "Not ok", "Thanks for the bike", "Great Britain"),
        *("My heartbeat is 110", "Ich wohne in Köln", "我对花生过敏", "Привет, я врач", "Nice, France"),
    ],
)
def test_a_short_fact_or_answer_is_never_filler(text):
    assert not is_filler(text)
