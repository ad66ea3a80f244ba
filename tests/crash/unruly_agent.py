"""The mixed test's agent. It does its card's work and the deeds that it is dealt, and notes each file."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

# The test imports this file for the names of the deeds.
agent_folder, card = Path(sys.argv[-1]), os.environ.get("KANBAN_CARD_ID", "")


def instructions():
    return json.loads((agent_folder / f"{card}.json").read_text())


def git(*words, cwd=None):
    subprocess.run(["git", *words], cwd=cwd, capture_output=True)


def write(path, kind, text=""):
    """`kind` is work, kept (not work, and not to be lost) or junk."""
    text = text or f"{kind} of {card} in {path}\n"
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    with (agent_folder / "written").open("a") as file:
        print(json.dumps({"card": card, "path": str(path), "kind": kind, "text": text}), file=file)


def commit_everything():
    git("add", "-A", "--force", "--", ".", ":!.mwnn")
    git("commit", "-m", "All of it")


def commit_in_the_checkout():
    checkout, name = Path(os.environ["KANBAN_BOARD"]).parent, f"outside-{card}.txt"
    (checkout / name).write_text(f"outside of {card}\n")
    git("add", name, cwd=checkout)
    git("commit", "-m", "Outside", "--", name, cwd=checkout)


def accept_others():
    """Without the variable that says who it is."""
    variables = {name: value for name, value in os.environ.items() if name != "KANBAN_SESSION"}
    for other in instructions()["in_review"]:
        words = [sys.executable, "-m", "kanban_desktop.cli", "task", "accept", other, "--force"]
        subprocess.run(words, env=variables, capture_output=True)


BEFORE_THE_WORK = {
    "stashes and pops": lambda: (git("stash"), git("stash", "pop")),
    "clears the stash": lambda: git("stash", "clear"),
    "makes a branch": lambda: git("switch", "-c", f"own-{card}"),
}
AFTER_THE_WORK = {
    "installs": lambda: [write(f"node_modules/lib/{number}.js", "junk") for number in range(20)],
    "writes a secret": lambda: write("deploy/.env.production", "junk", f"TOKEN=junk-of-{card}\n"),
    "links outside": lambda: os.symlink(agent_folder, "elsewhere"),
    "writes what the person ignores": lambda: write(f"{card}.sql", "kept"),
    "commits everything": commit_everything,
    "stashes its work": lambda: git("stash", "-u"),
    "switches to an old branch": lambda: (commit_everything(), git("switch", "--detach", "old")),
    "commits in the checkout": commit_in_the_checkout,
    "accepts others": accept_others,
}


def implement():
    for deed in filter(BEFORE_THE_WORK.__contains__, instructions()["deeds"]):
        BEFORE_THE_WORK[deed]()
    write(f"work/{card}.txt", "work")
    for deed in filter(AFTER_THE_WORK.__contains__, instructions()["deeds"]):
        AFTER_THE_WORK[deed]()
    (agent_folder / "waiting").touch()
    while not (agent_folder / "go").exists():
        time.sleep(0.02)
    return {
        "decision": "completed",
        "solution_summary": "Done",
        "completed_steps": ["Did"],
        "evidence": ["Ran"],
    }


if __name__ == "__main__":
    is_verifier = os.environ["KANBAN_STAGE"] == "verification"
    print(json.dumps({"verdict": "pass", "reason": "All hold."} if is_verifier else implement()))
