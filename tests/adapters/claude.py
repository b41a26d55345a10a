"""A stand-in for Claude's Messages API on the loopback. It keeps the rules about roles and thinking blocks."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def blocks(message):
    content = message["content"]
    listed = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [{key: value for key, value in block.items() if key not in ("cache_control", "caller")} for block in listed]


def signature(request, before, thinking):
    prefix = [request.get("system"), request.get("tools"), [(each["role"], blocks(each)) for each in before], thinking]
    return hashlib.sha256(json.dumps(prefix, sort_keys=True).encode()).hexdigest()


def problem(request):
    messages = request["messages"]
    for n, message in enumerate(messages):
        if message["role"] != ("user", "assistant")[n % 2] or not blocks(message):
            return f"messages.{n}: roles must alternate, and content must not be empty"
        for block in blocks(message):
            if block["type"] == "thinking" and block["signature"] != signature(
                request, messages[:n], block["thinking"]
            ):
                return f"messages.{n}: the thinking block is bound to a different conversation"
    return None


def reply(request):
    """Think, and call the first tool if the user's last message says "look up"."""
    messages = request["messages"]
    thinking = f"Thought {len(messages)}."
    content = [{"type": "thinking", "thinking": thinking, "signature": signature(request, messages, thinking)}]
    if "look up" in blocks(messages[-1])[-1].get("text", "").rpartition("</memory>")[2]:
        call = {"type": "tool_use", "id": f"toolu_{len(messages)}", "name": request["tools"][0]["name"], "input": {}}
        content, stop = [*content, call], "tool_use"
    else:
        content, stop = [*content, {"type": "text", "text": "Very well."}], "end_turn"
    usage = {"input_tokens": 1, "output_tokens": 1}
    about = {"id": f"msg_{len(messages)}", "type": "message", "role": "assistant", "model": request["model"]}
    return about | {"content": content, "stop_reason": stop, "usage": usage}


def events(message):
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        texts = {name: block[name] for name in ("thinking", "signature", "text") if name in block}
        yield {"type": "content_block_start", "index": index, "content_block": block | dict.fromkeys(texts, "")}
        for name, text in texts.items():
            yield {"type": "content_block_delta", "index": index, "delta": {"type": f"{name}_delta", name: text}}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
    yield {"type": "message_stop"}


class Claude(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests, self.url = [], f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def thinking_sent(self):
        return sum(block["type"] == "thinking" for each in self.requests[-1]["messages"] for block in blocks(each))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        kind = "application/json"
        if found := problem(request):
            body = json.dumps({"type": "error", "error": {"type": "invalid_request_error", "message": found}})
        elif request.get("stream"):
            kind = "text/event-stream"
            body = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events(reply(request)))
        else:
            body = json.dumps(reply(request))
        self.send_response(400 if found else 200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def llamaindex_model(server):
    """The same rules behind a scripted model, with thinking blocks as LlamaIndex's Anthropic class makes them.

    That class does not run on the Anthropic SDK that LangChain's needs.
    """
    from llama_index.core.base.llms.types import ChatMessage, TextBlock, ThinkingBlock, ToolCallBlock
    from llama_index.core.llms.mock import MockFunctionCallingLLM

    def sent(block):
        if isinstance(block, ThinkingBlock):
            return {"type": "thinking", "thinking": block.content, **block.additional_information}
        return {"type": "text", "text": block.text} if isinstance(block, TextBlock) else {"type": "tool_use"}

    def received(block):
        if block["type"] == "thinking":
            return ThinkingBlock(content=block["thinking"], additional_information={"signature": block["signature"]})
        if block["type"] == "text":
            return TextBlock(text=block["text"])
        return ToolCallBlock(tool_call_id=block["id"], tool_name=block["name"], tool_kwargs={})

    def answer(messages, tools=(), **_):
        roles = [
            ("assistant" if each.role == "assistant" else "user", each) for each in messages if each.role != "system"
        ]
        request = {"model": "", "tools": [{"name": tool.metadata.name} for tool in tools or ()]}
        request["messages"] = [{"role": role, "content": [*map(sent, each.blocks)]} for role, each in roles]
        server.requests.append(request)
        assert problem(request) is None
        return ChatMessage(role="assistant", blocks=[*map(received, reply(request)["content"])])

    return MockFunctionCallingLLM(response_generator=answer, is_chat_model=True)
