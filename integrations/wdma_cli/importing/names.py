"""The many names that files give to the same few fields and roles."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

# Within a field, earlier names win when a row has several.
_FIELDS = {
    "text": "content text memory message messagetext messagecontent messagebody body msg pagecontent blocks parts "
    "utterance fact note notes comment document value description nachricht inhalt texte texto mensaje",
    "role": "role messagerole authorrole sendertype senderrole rolle rol",
    "speaker": "speaker sender from author who name speakername sendername authorname username actorid participant",
    "at": "at timestamp createdat createtime datetime created sentat sent createdon creationdate dateadded datecreated "
    "date ts when time updatedat datum fecha zeit",
    "session": "session sessionid conversationid conversation threadid thread chatid chat runid",
    "owner": "userid user owner ownerid customerid",
    "id": "id messageid uuid msgid memoryid",
    "source": "source",
    "origin": "origin",
    "metadata": "metadata meta",
}
_ROLES = {
    "user": "user human customer client me you person prompter usuario utilisateur benutzer",
    "assistant": "assistant ai bot chatbot model agent gpt chatgpt claude gemini llm asistente assistent",
    "tool": "tool function toolresult observation",
    "system": "system developer",
}
_FIELD_OF = {name: (field, rank) for field, names in _FIELDS.items() for rank, name in enumerate(names.split())}
_ROLE_OF = {name: role for role, names in _ROLES.items() for name in names.split()}

_EXCHANGES = (
    ("user", "assistant"),
    ("usermessage", "assistantmessage"),
    ("human", "ai"),
    ("prompt", "response"),
    ("prompt", "completion"),
    ("question", "answer"),
    ("instruction", "output"),
    ("instruction", "response"),
    ("input", "output"),
)
_REMARKS = frozenset(("note", "notes", "comment", "description", "value", "document"))


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """Reduce "Created At (UTC)", "created_at" and "createdAt" to one spelling."""
    bare = name.partition("(")[0]
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", bare).casefold())


def field_of(name: str) -> str | None:
    """Name the field that a header or key stands for."""
    known = _FIELD_OF.get(plain(name))
    return known[0] if known else None


def role_of(name: object) -> str | None:
    """Name the role that "Human", "AI" or "ToolMessage" stands for."""
    if not isinstance(name, str):
        return None
    return _ROLE_OF.get(plain(name).removesuffix("chunk").removesuffix("message"))


def exchange_among(names: Iterable[str]) -> tuple[str, str] | None:
    """Find the fields that hold a question and its answer in one row. A column of remarks does not outrank them."""
    spelled = {plain(name) for name in names}
    if any(field_of(name) == "text" for name in spelled - _REMARKS):
        return None
    return next((pair for pair in _EXCHANGES if spelled.issuperset(pair)), None)


def known_fields(row: Mapping[str, Any]) -> dict[str, Any]:
    """Pick out the fields that mean something, under their usual names. Blank ones are left out."""
    found = [(*_FIELD_OF[plain(name)], value) for name, value in row.items() if plain(name) in _FIELD_OF]
    found.sort(key=lambda entry: entry[1], reverse=True)
    return {field: value for field, _, value in found if value not in (None, "", [])}
