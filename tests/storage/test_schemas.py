"""Rows leave out default values, so the stored types' fields and defaults are part of the store's format."""

import json

import pytest

from tools import schemas
from wdma_core.records.revision import RevisionState


def test_the_stored_types_and_their_defaults_are_as_pinned():
    pinned = json.loads(schemas.PINNED.read_text(encoding="utf-8"))
    assert schemas.stored() == pinned, "If released stores still read the same, run: python -m tools.schemas"


def test_a_copy_with_a_misspelt_field_fails_at_once():
    with pytest.raises(TypeError, match="RevisionState has no field 'hedge'"):
        RevisionState().but(hedge=True)
