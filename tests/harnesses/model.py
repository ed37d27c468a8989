"""A model on the loopback, which makes a list of tool calls in each harness's protocol."""
import http.server
import json
import threading


def for_claude(request, call):
    tool, arguments, name = call or (None, None, None)
    block = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": name, "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"for_{name}", "type": "message", "role": "assistant", "content": [],
               "model": request["model"], "usage": usage}
    return [{"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "usage": usage,
             "delta": {"stop_reason": "tool_use" if call else "end_turn"}},
            {"type": "message_stop"}]


def for_codex(request, call):
    item = {"type": "message", "role": "assistant",
            "content": [{"type": "output_text", "text": "Done."}]}
    if call:
        tool, arguments, name = call
        item = {"type": "function_call", "arguments": json.dumps(arguments)}
        if isinstance(arguments, str):
            item = {"type": "custom_tool_call", "input": arguments}
        item.update(name=tool, call_id=name)
    return [{"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "response"}}]


def for_gemini(request, call):
    part = {"functionCall": dict(zip(("name", "args", "id"), call))} if call else {"text": "Done."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]},
                             "finishReason": "STOP"}]}]


def find_result(value, name):
    """Returns, as JSON, the part of a request that answers the call."""
    if isinstance(value, dict):
        owner = value.get("tool_use_id") or value.get("call_id") or value.get("id")
        if str(owner).endswith(name) and value.keys() & {"content", "output", "response"}:
            return json.dumps(value)
        value = list(value.values())
    found = (find_result(item, name) for item in value) if isinstance(value, list) else ()
    return next(filter(None, found), None)


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        request = json.loads(text)
        protocol = (for_claude if "messages" in request else
                    for_codex if "input" in request else for_gemini)
        self.server.heard += text
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in protocol(request, self.server.next_call(request)):
            label = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{label}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *words):
        pass


class Model(http.server.ThreadingHTTPServer):
    """`calls` are pairs of a tool and its arguments. `results` gets the answer to each, and `heard`
    all that the harness sent."""

    def __init__(self, calls):
        super().__init__(("127.0.0.1", 0), Handler)
        self.calls, self.results, self.heard = calls, [], ""
        self.address = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, request):
        if result := find_result(request, f"call_{len(self.results)}"):
            self.results.append(result)
        done = len(self.results)
        return (*self.calls[done], f"call_{done}") if done < len(self.calls) else None
