"""Pin the JSON that a store holds, with its defaults: python -m tools.schemas"""

import json
from pathlib import Path

from pydantic.json_schema import models_json_schema

from wdma_core import Policy
from wdma_core.models.identity import EmbedderIdentity
from wdma_core.pipeline.features import COLLECTIONS
from wdma_core.records.memory import Record
from wdma_core.storage.owners import OwnerState

PINNED = Path(__file__).parent.parent / "tests" / "storage" / "schemas.json"


def without_prose(node):
    if isinstance(node, dict):
        prose = {key for key in ("title", "description") if isinstance(node.get(key), str)}
        return {key: without_prose(value) for key, value in node.items() if key not in prose}
    return [without_prose(each) for each in node] if isinstance(node, list) else node


def stored():
    collections = {name: collection.model for name, (collection, _) in sorted(COLLECTIONS.items())}
    models = [(model, "validation") for model in (Record, OwnerState, EmbedderIdentity, *collections.values())]
    types = without_prose(models_json_schema(models, ref_template="{model}")[1]["$defs"])
    return {
        "collections": {name: model.__name__ for name, model in collections.items()},
        # Traces hash the policy's JSON, so the order of its settings counts too.
        "policy": [f"{name}.{setting}" for name, section in Policy() for setting, _ in section],
        **types,
    }


if __name__ == "__main__":
    lines = (f"{json.dumps(name)}: {json.dumps(schema)}" for name, schema in stored().items())
    PINNED.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
