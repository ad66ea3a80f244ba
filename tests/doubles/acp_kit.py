"""What the tests' scripted ACP agents import. `serve(turn)` calls `turn(prompt)` for each prompt."""

import json
import os
import sys
import time
from pathlib import Path

stage = os.environ.get("KANBAN_STAGE", "")
agent_folder = Path(sys.argv[0]).parent
DONE = {"decision": "completed", "solution_summary": "It works now.", "evidence": ["Tests pass"]}
options = {"model": "small", "thought_level": "low"}
_CHOICES = {"model": ["small", "large"], "thought_level": ["low", "high"]}
session = {"id": "", "is_resumed": False}


class RequestFailed(Exception):
    """Its arguments are a code and a message."""


def _send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(kind, /, **values):
    _send(
        method="session/update",
        params={"sessionId": session["id"], "update": {"sessionUpdate": kind, **values}},
    )


def say(*chunks):
    for chunk in chunks:
        update("agent_message_chunk", content={"type": "text", "text": chunk})


def report(**values):
    say(json.dumps(values or DONE))


def costs(dollars):
    update("usage_update", used=900, size=1000, cost={"amount": dollars, "currency": "USD"})


def may(kind, title, *paths):
    call = {"toolCallId": f"call-{time.monotonic_ns()}", "kind": kind, "title": title}
    call["locations"] = [{"path": os.path.abspath(path)} for path in paths]
    kinds = ("allow_always", "reject_once", "allow_once")
    offered = [{"optionId": f"id-{one}", "name": one, "kind": one} for one in kinds]
    _send(
        id="ask",
        method="session/request_permission",
        params={"sessionId": session["id"], "toolCall": call, "options": offered},
    )
    while (reply := json.loads(sys.stdin.readline())).get("id") != "ask":
        pass
    return reply["result"]["outcome"].get("optionId") == "id-allow_once"


def wait_for_cancel():
    (agent_folder / "paused").touch()
    while json.loads(sys.stdin.readline()).get("method") != "session/cancel":
        pass
    return "cancelled"


def pause():
    """Until the test lets go."""
    (agent_folder / "paused").touch()
    while not (agent_folder / "go").exists():
        time.sleep(0.02)


def _config():
    def option(category):
        choices = [{"value": value, "name": value.title()} for value in _CHOICES[category]]
        about = {"id": f"my-{category}", "name": category, "category": category, "type": "select"}
        return about | {"currentValue": options[category], "options": choices}

    return {"configOptions": list(map(option, options))}


def _answer(method, params, turn):
    if method == "initialize":
        return {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}}
    if method == "session/new":
        session["id"] = f"session-{os.getpid()}"
        return {"sessionId": session["id"], **_config()}
    if method == "session/load":
        session.update(id=params["sessionId"], is_resumed=True)
        say("This is history, and ", json.dumps(DONE))
        return _config()
    if method == "session/set_config_option":
        options[params["configId"].removeprefix("my-")] = params["value"]
        return _config()
    prompt = params["prompt"][0]["text"]
    title = prompt.partition("Title:\n> ")[2].partition("\n")[0]
    with (agent_folder / "launches").open("a") as log:
        print(json.dumps({"stage": stage, "title": title, "prompt": prompt, **session, **options}), file=log)
    usage = {"inputTokens": 1000, "outputTokens": 200, "totalTokens": 1200}
    return {"stopReason": turn(prompt) or "end_turn", "usage": usage}


def serve(turn):
    while line := sys.stdin.readline():
        if "id" in (request := json.loads(line)):
            try:
                _send(id=request["id"], result=_answer(request["method"], request["params"], turn))
            except RequestFailed as failure:
                _send(id=request["id"], error=dict(zip(("code", "message"), failure.args, strict=True)))
