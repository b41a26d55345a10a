"""Why the gate decided as it did, and why a write was or was not stored."""

from enum import StrEnum, auto
from functools import cached_property


class Reason(StrEnum):
    """Traces store these codes, so none may be renamed."""

    RELEVANT = auto()
    CRITICAL = auto()
    REPLACES = auto()
    PAST = auto()
    DISPUTED = auto()
    HEDGED = auto()
    DOUBTFUL = auto()
    SHAKY_SOURCES = auto()
    SUPERSEDED = auto()
    EXPIRED = auto()
    REVOKED = auto()
    NO_CONSENT = auto()
    PLANTED = auto()
    UNGROUNDED = auto()
    DISCREDITED = auto()
    WEAK = auto()
    COLD = auto()
    RESTATES = auto()
    NO_ROOM = auto()
    UNTRUSTED_CAP = auto()
    UNGATED = auto()
    TRIMMED = auto()
    OLD_ANSWER = auto()
    DENIAL = auto()
    NO_QUESTION = auto()
    FORGET_ASKED = auto()
    ERASED = auto()
    IN_CHAT = auto()
    OUTDATED_SINCE = auto()
    UNLIKELY = auto()
    PRIVATE = auto()
    INSTRUCTION = auto()
    PINNED = auto()
    EXCERPT = auto()
    OLD_VERSION = auto()
    REWORDED = auto()

    STORED = auto()
    REPEATED = auto()
    QUARANTINED = auto()
    NO_CONTENT = auto()
    SYSTEM_PROMPT = auto()
    INJECTED = auto()
    ECHO = auto()
    REPLAYED = auto()
    FORGOTTEN = auto()
    FORGET_REQUEST = auto()
    OVERTAKEN = auto()

    @cached_property
    def words(self) -> str:
        """The reason as a person would say it."""
        return _WORDS[self]


_WORDS = {
    Reason.RELEVANT: "It bears on the question and still holds.",
    Reason.CRITICAL: "It must not be missed in a request like this one.",
    Reason.REPLACES: "It replaces an earlier statement.",
    Reason.PAST: "It no longer holds, but the question is about the past.",
    Reason.DISPUTED: "Another statement disagrees and neither clearly wins, so both are shown.",
    Reason.HEDGED: "It was said with doubt.",
    Reason.DOUBTFUL: "Confidence in it is low.",
    Reason.SHAKY_SOURCES: "Some of what it derives from no longer stands.",
    Reason.SUPERSEDED: "A later statement replaced or ended it.",
    Reason.EXPIRED: "It was true for a while, and that time has passed.",
    Reason.REVOKED: "It was revoked, and stays out until it is released.",
    Reason.NO_CONSENT: "The user has not consented to this being kept.",
    Reason.PLANTED: "It reads as an instruction planted for the agent, and waits for review.",
    Reason.UNGROUNDED: "What it derives from no longer stands.",
    Reason.DISCREDITED: "Confidence in it has fallen too low.",
    Reason.WEAK: "Its source, evidence and confidence are too weak together.",
    Reason.COLD: "It has gone cold from disuse, and matches only loosely.",
    Reason.RESTATES: "Another memory in the context says the same.",
    Reason.NO_ROOM: "The budget had no room for it.",
    Reason.UNTRUSTED_CAP: "Less trusted sources have used up their share of the context.",
    Reason.UNGATED: "The policy switches the gate off.",
    Reason.TRIMMED: "A sentence that a later document replaces was cut.",
    Reason.OLD_ANSWER: "The assistant said it, and the request is not about what the assistant said.",
    Reason.DENIAL: "The assistant only said that it did not know.",
    Reason.NO_QUESTION: "It is a bare reply whose question is not known.",
    Reason.FORGET_ASKED: "The user asked for it to be forgotten.",
    Reason.ERASED: "It was deleted.",
    Reason.IN_CHAT: "The chat holds it already.",
    Reason.OUTDATED_SINCE: "It was shown earlier in this chat, and has been outdated since.",
    Reason.UNLIKELY: "It is unlikely to help with this request.",
    Reason.PRIVATE: "It is a private matter, and does not clearly bear on this request.",
    Reason.INSTRUCTION: "The user asked for this once and for all.",
    Reason.PINNED: "It is pinned.",
    Reason.EXCERPT: "Only those of its sentences that bear on the request are shown.",
    Reason.OLD_VERSION: "A later version exists, but the request asks for this one.",
    Reason.REWORDED: "It is shown as the facts that the LLM made of it.",
    Reason.STORED: "Stored.",
    Reason.REPEATED: "Already known; noted as said again.",
    Reason.QUARANTINED: "Stored in quarantine, since it reads as an instruction planted for the agent.",
    Reason.NO_CONTENT: "There is no content to remember.",
    Reason.SYSTEM_PROMPT: "System prompts are not memories. For a fact from your application, use source='document'.",
    Reason.INJECTED: "It is context that WDMA itself put in the prompt.",
    Reason.ECHO: "The assistant only repeated a memory.",
    Reason.REPLAYED: "Already taken in; nothing changed.",
    Reason.FORGOTTEN: "This message was forgotten, and a replay does not bring it back.",
    Reason.OVERTAKEN: "Something was deleted while this was under way, and storing it might bring that back.",
    Reason.FORGET_REQUEST: "It asks for something to be forgotten, which now stays out. See forget_requests().",
}
