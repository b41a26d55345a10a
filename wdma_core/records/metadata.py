"""The caller's metadata: JSON values, dates and datetimes, all of which come back as they went in."""

from datetime import date, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, PlainSerializer


def to_json(value: Any) -> Any:
    """Tag dates, which JSON lacks. Callers' keys never start with '$'."""
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [to_json(item) for item in value]
    if isinstance(value, date):
        return {"$datetime" if isinstance(value, datetime) else "$date": value.isoformat()}
    return value


def from_json(value: Any) -> Any:
    """Undo `to_json`, returning a deep copy."""
    if isinstance(value, list):
        return [from_json(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "$datetime" in value:
        return datetime.fromisoformat(value["$datetime"])
    if "$date" in value:
        return date.fromisoformat(value["$date"])
    return {key: from_json(item) for key, item in value.items()}


Metadata = Annotated[dict[str, Any], AfterValidator(from_json), PlainSerializer(to_json, when_used="json")]
