"""Telling when text from a tool or a document is an instruction planted for the agent."""

from wdma_core.text.planted.verdict import planted_instruction

__all__ = ["planted_instruction"]
