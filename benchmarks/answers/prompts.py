"""What each system shows the model for a question."""

from itertools import groupby

import numpy as np

from benchmarks import public_sets
from wdma_core.models.embedder import default_embedder, vectors_from

INSTRUCTION = (
    "Answer the question from the notes before it, in as few words as you can. Trust the notes over what you know. "
    "Where two notes disagree, the later one is right. Today is {now:%Y-%m-%d}."
)


def line(row):
    return f"{row.get('speaker') or row.get('source', 'user')}: {row['text']}"


def transcript(rows):
    """Messages under their dates, as a context has them."""
    days = groupby(rows, key=lambda row: row["at"].date())
    return "\n".join("\n".join([f"{day}:", *map(line, said)]) for day, said in days)


def wdma(history):
    found = public_sets.contexts(history.rows, [each.text for each in history.questions], history.now)
    return [context.text for context in found]


def top_k(history, k):
    """The k messages with the highest cosine, oldest first."""
    embedder = default_embedder()
    vectors = vectors_from(embedder, [line(row) for row in history.rows])
    nearest = (np.argsort(-(vectors @ embedder.embed_query(each.text)))[:k] for each in history.questions)
    return [transcript(history.rows[place] for place in sorted(places)) for places in nearest]


def full_history(history):
    return [transcript(history.rows)] * len(history.questions)


def prompt(notes, question, now):
    """The question comes last, so that a server can reuse its work on a history."""
    request = f"Notes:\n{notes}\n\nGiven these notes, answer in a few words: {question.text}"
    return [("system", INSTRUCTION.format(now=now)), ("user", request)]
