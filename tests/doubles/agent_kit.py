"""What the tests' scripted agents import. Importing it records the launch."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

stage = os.environ["KANBAN_STAGE"]
card_file = Path(os.environ.get("KANBAN_CARD_FILE", ""))
agent_folder = Path(sys.argv[0]).parent
prompt = sys.stdin.buffer.read().decode()
title = prompt.partition("Title:\n> ")[2].partition("\n")[0]
_variables = {name: value for name, value in os.environ.items() if name.startswith("KANBAN_")}
_launch = {"stage": stage, "title": title, "prompt": prompt, "env": _variables}
# In one write, or the lines of agents that run at once could mix.
with (agent_folder / "launches").open("ab", buffering=0) as _log:
    _log.write(f"{json.dumps(_launch)}\n".encode())
launch = len((agent_folder / "launches").read_text().splitlines())

GOOD = {
    "definition": {"description": "Defined by the agent.", "acceptance_criteria": ["First", "Second"]},
    "triage": {"assignee": "ai", "reason": "It is code."},
    "implementation": {
        "decision": "completed",
        "solution_summary": "It works now.",
        "completed_steps": ["Did it"],
        "evidence": ["Tests pass"],
        "criteria_met": list(range(1, len(re.findall(r"^> \d+\. \[", prompt, re.MULTILINE)) + 1)),
    },
    "verification": {"verdict": "pass", "reason": "All hold."},
}


def say(text):
    sys.stdout.buffer.write(text.encode() + b"\n")
    sys.stdout.flush()


def report(**values):
    say(json.dumps(values or GOOD[stage]))


def ask(*questions):
    report(decision="uncertain", completed_steps=["Read the code"], clarification_questions=list(questions))


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, encoding="utf-8")


def append(text):
    with card_file.open("a", encoding="utf-8") as file:
        file.write(f"\n{text}\n")


def _note_pid(pid):
    with (agent_folder / "pids").open("a") as file:
        print(pid, file=file)


def stubborn_child(**options):
    """In its own session, deaf to SIGTERM, and holding our stdout."""
    # Inherited, so that it is deaf from its first moment.
    before = signal.signal(signal.SIGTERM, signal.SIG_IGN)
    command = [sys.executable, "-S", "-c", "import time; time.sleep(300)"]
    _note_pid(subprocess.Popen(command, start_new_session=True, **options).pid)
    signal.signal(signal.SIGTERM, before)


def pause():
    """Until the test lets go."""
    _note_pid(os.getpid())
    (agent_folder / "paused").touch()
    while not (agent_folder / "go").exists():
        time.sleep(0.02)
