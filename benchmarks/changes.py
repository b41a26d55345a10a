"""The model-written, model-labelled histories in data/changes, which neither the judge nor the screen was trained on.

A line is a message, `---` ends a chat and `===` a user. `{7}` stands before a sentence that a later one outdates, and
`{7!}` before each that does so.
"""

import re
from datetime import timedelta
from typing import NamedTuple

from benchmarks.judge.examples import DATA
from benchmarks.pairs import START
from wdma_core.text.sentences import sentence_spans

TAG = re.compile(r"\{(\d+!?)\}")


class Life(NamedTuple):
    name: str
    rows: list[dict]
    """For `remember_many`."""
    tags: list[list[tuple[int, str]]]
    """For each message, where each tag stood."""

    @property
    def sentences(self):
        """Each sentence, and whether it has a tag."""
        return [
            (row["text"][start:end], any(start <= position < end for position, _ in tags))
            for row, tags in zip(self.rows, self.tags, strict=True)
            for start, end in sentence_spans(row["text"])
        ]

    def outdates(self, pair, *, anywhere=False):
        """Tell whether the later sentence of a pair outdates the earlier, or `anywhere` in their messages one does."""
        old, new = (self.tags_at(side.record, None if anywhere else side.statement.span) for side in pair[:2])
        return any(f"{tag}!" in new for tag in old)

    def tags_at(self, record, span):
        """Return the tags of a sentence of one of the messages, or of all of it."""
        number = record.metadata["number"]
        start = self.rows[number]["text"].find(record.text)
        return {tag for position, tag in self.tags[number] if not span or span[0] <= position - start < span[1]}


def lives():
    return [
        parsed(f"{path.stem}-{number}", block.strip().splitlines())
        for path in sorted((DATA / "changes").glob("*.txt"))
        for number, block in enumerate(path.read_text(encoding="utf-8").split("\n==="))
        if block.strip()
    ]


def parsed(name, lines):
    rows, tags, chat = [], [], 0
    for line in filter(None, lines):
        if line.startswith("---"):
            chat += 1
            continue
        at, text = START + timedelta(days=3 * chat - 200, minutes=len(rows)), TAG.sub("", line)
        rows.append({"text": text, "at": at, "session": str(chat), "metadata": {"number": len(rows)}})
        tags.append([(len(TAG.sub("", line[: found.start()])), found[1]) for found in TAG.finditer(line)])
    return Life(name, rows, tags)
