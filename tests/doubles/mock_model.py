"""Scripted model server for driving real coding-agent CLIs without an account.

It binds 127.0.0.1:

    with MockModel([{"write": "a.txt", "content": "hi\\n"}, {"text": "done"}]) as mock:
        ...  # point the CLI at mock.url, then inspect mock.requests

One step answers one model turn; the last step repeats. The step is picked by counting
the tool results since the last plain model reply, so retries are harmless.

    {"shell": "pytest -q"}               call the CLI's shell tool
    {"write": path, "content": text}     create a file with the CLI's own file tool
    {"tool": name, "args": {...}}        call any tool (MCP tools, StructuredOutput)
    {"mcp": "server/tool", "args": {}}   call an MCP tool, under the name that this CLI gives it
    {"text": "STATUS: DONE"}             final answer
    {"text": ..., "report": {...}}       the same, or through the tool for structured output if there is one
    {"fail": kind}                       HTTP error; kinds are the keys of FAILURES
    {"status": 402, "body": {...}}       any other HTTP error

Instead of a list, give a dict of lists: the last key that the request's text contains picks the list.

Any step may add "headers": {...} and "delay": seconds.
Wire formats: Anthropic Messages, OpenAI Responses, OpenAI chat completions, Gemini.
The error bodies and account endpoints imitate the vendors'; they are not recordings.
"""

import json
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# kind: (HTTP status, Anthropic error type, OpenAI error type/code, message)
FAILURES = {
    "usage_limit": (429, "rate_limit_error", "usage_limit_reached", "The usage limit has been reached"),
    "credits": (
        429,
        "invalid_request_error",
        "insufficient_quota",
        "You exceeded your current quota, please check your plan and billing details.",
    ),
    "payment": (402, "billing_error", "quota_exceeded", "You have no quota"),
    "rate_limit": (
        429,
        "rate_limit_error",
        "rate_limit_exceeded",
        "Rate limit reached for requests per minute. Please try again in 1s.",
    ),
    "auth": (401, "authentication_error", "invalid_api_key", "Invalid API key"),
    "bad_model": (
        404,
        "not_found_error",
        "model_not_found",
        "The model `{model}` does not exist or you do not have access to it.",
    ),
    "server_error": (500, "api_error", "server_error", "Internal server error"),
    "overloaded": (503, "overloaded_error", "server_is_overloaded", "Overloaded"),
}
GEMINI_STATUSES = {
    401: "UNAUTHENTICATED",
    402: "FAILED_PRECONDITION",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
}
SHELL_TOOLS = {  # tool name: its arguments
    "Bash": lambda c: {"command": c},
    "bash": lambda c: {"command": c, "description": "run"},
    "exec_command": lambda c: {"cmd": c},
    "shell_command": lambda c: {"command": c},
    "run_shell_command": lambda c: {"command": c},
}
WRITE_TOOLS = {
    "Write": lambda p, t: {"file_path": p, "content": t},
    "create": lambda p, t: {"path": p, "file_text": t},
    "write_file": lambda p, t: {"file_path": p, "content": t},
    "write": lambda p, t: {"filePath": p, "content": t},
}


def new_id(prefix):
    return prefix + uuid.uuid4().hex[:12]


def walk(node):
    """Yield every dict inside a JSON value, in document order."""
    if isinstance(node, dict):
        yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from walk(child)


def step_index(body):
    """Count tool results since the model last replied without calling a tool."""
    count = 0
    for message in body.get("messages") or body.get("input") or body.get("contents") or []:
        parts = list(walk(message))
        calls = any(p.get("type") == "tool_use" or p.get("tool_calls") or "functionCall" in p for p in parts)
        if message.get("role") in ("assistant", "model") and not calls:
            count = 0
        count += sum(
            p.get("type") in ("tool_result", "function_call_output", "custom_tool_call_output")
            or p.get("role") == "tool"
            or "functionResponse" in p
            for p in parts
        )
    return count


def mcp_call(step, offered):
    server, tool = step["mcp"].split("/")
    arguments, full_name = step.get("args", {}), f"mcp__{server}__{tool}"
    for name in sorted(offered):
        if name.endswith(tool):
            return name, arguments
    # Qwen Code, Claude and Codex may leave MCP tools out of the list.
    if "tool_call" in offered:
        return "tool_call", {"name": full_name, "arguments": arguments}
    return full_name if "Bash" in offered else tool, arguments


def tool_call(step, offered):
    """Translate a step to (tool name, arguments) for whichever CLI is asking."""
    if "tool" in step:
        return step["tool"], step.get("args", {})
    if "report" in step and "StructuredOutput" in offered:
        return "StructuredOutput", {key: value for key, value in step["report"].items() if value is not None}
    if "mcp" in step:
        return mcp_call(step, offered)
    if "shell" in step:
        name = next((n for n in SHELL_TOOLS if n in offered), "exec_command")
        return name, SHELL_TOOLS[name](step["shell"])
    if "write" in step:
        for name, make in WRITE_TOOLS.items():
            if name in offered:
                return name, make(step["write"], step["content"])
        added = "".join(f"+{line}\n" for line in step["content"].splitlines())
        patch = f"*** Begin Patch\n*** Add File: {step['write']}\n{added}*** End Patch\n"
        if "apply_patch" in offered:
            return "apply_patch", patch
        return tool_call({"shell": f"apply_patch <<'EOF'\n{patch}EOF\n"}, offered)
    return None


def anthropic(model, text, call, step):
    if call:
        block = {"type": "tool_use", "id": new_id("toolu_"), "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    message = {
        "id": new_id("msg_"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [],
        "usage": {"input_tokens": 100, "output_tokens": 1},
    }
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if call else "end_turn"},
            "usage": {"output_tokens": 20},
        },
        {"type": "message_stop"},
    ]


def responses(model, text, call, step):
    if not call:
        item = {
            "type": "message",
            "role": "assistant",
            "id": new_id("msg_"),
            "content": [{"type": "output_text", "text": text}],
        }
    elif isinstance(call[1], str):
        item = {"type": "custom_tool_call", "call_id": new_id("call_"), "name": call[0], "input": call[1]}
    else:
        item = {
            "type": "function_call",
            "call_id": new_id("call_"),
            "name": call[0],
            "arguments": json.dumps(call[1]),
        }
    if "namespace" in step:  # Codex groups each MCP server's tools in a namespace
        item["namespace"] = step["namespace"]
    rid = new_id("resp_")
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    return [
        {"type": "response.created", "response": {"id": rid}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {"id": rid, "usage": usage}},
    ]


def chat(model, text, call, step):
    delta = {"role": "assistant", "content": None if call else text}
    if call and isinstance(call[1], str):
        delta["tool_calls"] = [
            {
                "index": 0,
                "id": new_id("call_"),
                "type": "custom",
                "custom": {"name": call[0], "input": call[1]},
            }
        ]
    elif call:
        delta["tool_calls"] = [
            {
                "index": 0,
                "id": new_id("call_"),
                "type": "function",
                "function": {"name": call[0], "arguments": json.dumps(call[1])},
            }
        ]
    head = {"id": new_id("chatcmpl-"), "object": "chat.completion.chunk", "created": 1, "model": model}
    return [
        {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {
            **head,
            "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
        },
        "[DONE]",
    ]


def gemini(model, text, call, step):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": text}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def failure(kind, wire, model):
    """Return (status, body, headers) in the style of the vendor behind `wire`."""
    status, anthropic_type, openai_code, message = FAILURES[kind]
    message, reset = message.format(model=model), int(time.time()) + 3600
    headers = {"retry-after": "1"} if kind == "rate_limit" else {}
    if wire is anthropic:
        if kind == "credits":
            status, message = 400, "Your credit balance is too low to access the Anthropic API."
        elif kind == "overloaded":
            status = 529
        elif kind == "usage_limit":
            fields = {
                "status": "rejected",
                "reset": reset,
                "representative-claim": "five_hour",
                "5h-utilization": 1.0,
                "5h-reset": reset,
            }
            headers = {f"anthropic-ratelimit-unified-{k}": v for k, v in fields.items()}
        return status, {"type": "error", "error": {"type": anthropic_type, "message": message}}, headers
    if wire is gemini:
        error = {"code": status, "status": GEMINI_STATUSES[status], "message": message}
        return status, {"error": error}, headers
    error = {"type": openai_code, "code": openai_code, "message": message}
    if kind == "usage_limit":
        error.update(plan_type="plus", resets_at=reset)
    return status, {"error": error}, headers


def account_reply(path, base_url):
    """Canned allowance figures for the usage probes, or None."""
    now = int(time.time())
    if path.endswith(("/wham/usage", "/api/codex/usage")):

        def window(used, length, left):
            return {
                "used_percent": used,
                "limit_window_seconds": length,
                "reset_after_seconds": left,
                "reset_at": now + left,
            }

        return {
            "plan_type": "plus",
            "credits": {"has_credits": False, "unlimited": False, "balance": "0"},
            "rate_limit": {
                "allowed": True,
                "limit_reached": False,
                "primary_window": window(42, 18000, 3600),
                "secondary_window": window(80, 604800, 172800),
            },
        }
    if path.endswith("/copilot_internal/user"):

        def quota(name, entitlement, remaining):
            return {
                "quota_id": name,
                "entitlement": entitlement,
                "remaining": remaining,
                "quota_remaining": remaining,
                "unlimited": not entitlement,
                "percent_remaining": 100 * remaining / entitlement if entitlement else 100,
                "overage_count": 0,
                "overage_permitted": False,
                "timestamp_utc": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(now)),
            }

        reset = time.strftime("%Y-%m-%d", time.gmtime(now + 10 * 86400))
        return {
            "login": "user",
            "copilot_plan": "individual",
            "chat_enabled": True,
            "is_mcp_enabled": True,
            "endpoints": {"api": base_url, "telemetry": base_url},
            "quota_reset_date": reset,
            "quota_reset_date_utc": reset + "T00:00:00.000Z",
            "quota_snapshots": {
                "chat": quota("chat", 0, 0),
                "completions": quota("completions", 0, 0),
                "premium_interactions": quota("premium_interactions", 300, 120),
            },
        }
    if path == "/models":  # Copilot's catalogue when it is signed in to this mock
        capabilities = {
            "type": "chat",
            "family": "mock",
            "tokenizer": "o200k_base",
            "supports": {"streaming": True, "tool_calls": True, "reasoning_effort": ["low", "high"]},
            "limits": {"max_prompt_tokens": 128000, "max_context_window_tokens": 128000},
        }
        return {
            "data": [
                {
                    "id": "mock",
                    "name": "Mock",
                    "vendor": "OpenAI",
                    "model_picker_enabled": True,
                    "supported_endpoints": ["/chat/completions"],
                    "policy": {"state": "enabled"},
                    "capabilities": capabilities,
                }
            ]
        }
    return None


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *args):
        pass

    def reply(self, status, payload, headers=None, content_type="application/json"):
        data = (payload if isinstance(payload, str) else json.dumps(payload)).encode()
        self.send_response(status)
        for name, value in {
            "content-type": content_type,
            "content-length": len(data),
            **(headers or {}),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        self.server.record(self, None)
        payload = account_reply(self.path.split("?")[0], self.server.url)
        self.reply(200 if payload else 404, payload or {})

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length") or 0))
        try:
            body = json.loads(raw)
        except ValueError:
            return self.reply(400, {"error": {"message": "mock: body is not plain JSON"}})
        self.server.record(self, body)
        routes = {
            "/messages": anthropic,
            "/responses": responses,
            "/chat/completions": chat,
            ":streamGenerateContent": gemini,
        }
        wire = next((w for end, w in routes.items() if self.path.split("?")[0].endswith(end)), None)
        if wire is None:
            return self.reply(404, {})
        steps = self.server.steps
        if isinstance(steps, dict):
            steps = next((steps[key] for key in reversed(steps) if key.encode() in raw), [{"text": "ok"}])
        model = body.get("model") or self.path.rpartition("/")[2].partition(":")[0]
        step = steps[min(step_index(body), len(steps) - 1)]
        time.sleep(step.get("delay", 0))
        if "fail" in step:
            status, payload, headers = failure(step["fail"], wire, model)
            return self.reply(status, payload, {**headers, **step.get("headers", {})})
        if "status" in step:
            return self.reply(step["status"], step.get("body", {}), step.get("headers"))
        declared = [body.get("tools"), [i.get("tools") for i in body.get("input", [])]]
        offered = {d["name"] for d in walk(declared) if isinstance(d.get("name"), str)}
        call = tool_call(step, offered) if offered else None  # no tools: a side request (titles)
        if "mcp" in step:
            step = {"namespace": f"mcp__{step['mcp'].partition('/')[0]}", **step}
        stream = ""
        for event in wire(model, step.get("text", "ok"), call, step):
            if isinstance(event, dict) and "type" in event:
                stream += f"event: {event['type']}\n"
            stream += f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n"
        return self.reply(200, stream, step.get("headers"), "text/event-stream")


class MockModel(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, steps):
        super().__init__(("127.0.0.1", 0), Handler)
        self.steps, self.requests = steps, []
        self.url = f"http://127.0.0.1:{self.server_address[1]}"

    def record(self, request, body):
        about = {
            "method": request.command,
            "path": request.path,
            "authorization": request.headers["authorization"],
        }
        self.requests.append({"time": time.time(), **about, "body": body})

    def handle_error(self, request, client_address):
        """A CLI that a test stops drops its connection."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *exc):
        self.shutdown()
        self.server_close()
