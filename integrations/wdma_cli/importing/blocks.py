"""A message's content: its words, and the reasoning, tool calls, results and files that stand beside them."""

import base64
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from wdma_cli.importing.decoding import tidy
from wdma_cli.importing.rows import UnreadableRowError
from wdma_cli.importing.shapes import label_of, object_of, objects_in, text_of

Block = Mapping[str, Any]

REASONING = ("thinking", "redacted_thinking", "reasoning", "reasoning_text", "summary_text", "thought", "thoughts")
_CALLS = ("tool_call", "tool_use", "server_tool_use", "mcp_tool_use")
_RESULTS = ("tool_result", "mcp_tool_result")
_FILES = ("document", "text-plain", "file", "input_file")
_NOT_WORDS = (*REASONING, *_RESULTS, *_FILES, "citation", "citable")
_UNNAMED_FILE = "attachment"


def blocks_of(content: object) -> list[Block]:
    """Return any content as a list of blocks."""
    if isinstance(content, dict) and "parts" in content:
        content = content["parts"]
    if content is None:
        return []
    if isinstance(content, dict):
        return [content]
    if isinstance(content, list):
        return [block if isinstance(block, dict) else {"text": block} for block in content]
    if isinstance(content, str):
        return [{"text": content}] if content.strip() else []
    raise UnreadableRowError(f"its content is {json.dumps(content):.40}, not text")


def kind_of(block: Block) -> str:
    """Return a block's type, however its library names that."""
    if block.get("thought") is True:
        return "thought"
    return text_of(block.get("type") or block.get("block_type") or block.get("content_type")).lower()


def words_in(blocks: Sequence[Block]) -> str:
    """Return what the message's author said."""
    texts = (block.get("text") for block in blocks if kind_of(block) not in _NOT_WORDS)
    return tidy("\n".join(text for text in texts if isinstance(text, str))).strip()


def is_result(block: Block) -> bool:
    """Tell whether a block is what a tool returned."""
    return kind_of(block) in _RESULTS


def result_of(block: Block) -> dict[str, Any]:
    """Return a tool's result as a message. Older Claude exports tie it to its call by name alone."""
    return {
        "role": "tool",
        "tool_call_id": label_of(block.get("tool_use_id")),
        "name": label_of(block.get("name")),
        "content": words_in(blocks_of(block.get("content"))),
        "status": "refused" if block.get("status") == "refused" else "error" if block.get("is_error") else None,
    }


def calls_in(fields: Mapping[str, Any], blocks: Sequence[Block]) -> Iterator[dict[str, Any]]:
    """Yield the tool calls that a message lists or, if it lists none, those among its blocks."""
    inline = [block for block in blocks if kind_of(block) in _CALLS]
    legacy = [fields["function_call"]] if fields.get("function_call") else []
    calls = fields.get("tool_calls") or inline or legacy
    if not isinstance(calls, list) or not all(isinstance(call, dict) for call in calls):
        raise UnreadableRowError("its tool_calls are not a list of calls")
    for call in calls:
        function = call["function"] if isinstance(call.get("function"), dict) else call
        given = (function[name] for name in ("arguments", "args", "tool_kwargs", "input") if name in function)
        arguments: object = next(given, {})
        yield {
            "id": label_of(call.get("id") or call.get("tool_call_id")) or "",
            "type": "function",
            "function": {
                "name": label_of(function.get("name") or function.get("tool_name")) or "",
                "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False),
            },
        }


def files_in(fields: Mapping[str, Any], blocks: Sequence[Block]) -> Iterator[tuple[str, str]]:
    """Yield the name and text of each attached file. The text is empty where the export does not hold it."""
    for file in objects_in(fields.get("attachments")) + objects_in(fields.get("files")):
        yield label_of(file.get("file_name")) or _UNNAMED_FILE, text_of(file.get("extracted_content"))
    for block in blocks:
        if kind_of(block) in _FILES:
            file = {**block, **object_of(block.get("file")), **object_of(block.get("source"))}
            yield label_of(file.get("title") or file.get("filename")) or _UNNAMED_FILE, _file_text(file)


def _file_text(file: Mapping[str, Any]) -> str:
    """Anthropic and LangChain give a text file as text, and OpenAI as a data URL."""
    header, _, encoded = text_of(file.get("file_data")).partition(";base64,")
    if header.startswith("data:text/"):
        try:
            return base64.b64decode(encoded).decode()
        except ValueError:
            return ""
    return text_of(file.get("data") if file.get("type") == "text" else file.get("text"))
