"""Pick out what a text asserts, leaving out its questions and suppositions."""

import re

from wdma_core.text.sentences import sentence_spans

PERSONAL = re.compile(r"\b(?:i|me|my|mine|we|us|our|mum|mom|dad|user)(?!\w)")
"""A word for the speaker or somebody close to them."""
_LONGEST_SENTENCE = 600
_QUESTION = re.compile(
    r"(?:what|which|who|how|why|where|when|is|are|am|can|could|do(?! not)|does|did|should|would)\b(?!')"
)
_SUPPOSED = re.compile(r"(?:what if|if i (?:were|was|had)|imagine|suppose|pretend|i wish)\b")


def statements(text: str) -> list[str]:
    """Return the sentences that assert something, in lower case. A question keeps the clauses that do."""
    found = []
    for start, end in sentence_spans(text):
        sentence = " ".join(text[start:end][:_LONGEST_SENTENCE].lower().replace("’", "'").split())
        if sentence.endswith("?"):
            clauses = re.split(r", | - | since | because | as | given ", sentence)
            asserted = [clause for clause in clauses if PERSONAL.match(clause) and not _QUESTION.match(clause)]
            sentence = ", ".join(asserted)
        if sentence and not _SUPPOSED.match(sentence):
            found.append(sentence)
    return found
