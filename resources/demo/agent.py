"""The demo's agent: a script, not an AI.

It is an ordinary custom agent. It reads the prompt, really edits shop.py and runs the tests, and prints its
report as its last line. It knows only the demo's cards.
"""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

# title -> (old code, new code, its tests)
FIXES = {
    "Reject negative quantities": (
        "    return price * quantity\n",
        '    if quantity < 0:\n        raise ValueError("negative quantity")\n    return price * quantity\n',
        "Quantities",
    ),
    "Round totals to whole cents": (
        "    return amount * 1.19\n",
        "    return round(amount * 1.19, 2)\n",
        "Rounding",
    ),
    "Take 10% off with the code WELCOME": (
        "    return amount\n",
        '    return amount * 0.9 if code == "WELCOME" else amount\n',
        "Discounts",
    ),
    "Ship large orders for free": (
        "    return 4.9\n",
        "    return 0 if amount >= LIMIT else 4.9\n",
        "Shipping",
    ),
}
DEFINITIONS = {
    "Round totals to whole cents": (
        "`with_tax` returns fractions of a cent, such as 11.8881. Round its result to two places.",
        ["9.99 with tax is 11.89", "The Rounding tests pass"],
    ),
    "Choose a logo for the receipt": (
        "Receipts have no logo. The owner picks one.",
        ["The owner has picked a logo"],
    ),
}
UNKNOWN = "The demo's script knows only the demo's cards. Choose a real agent for this one."


def say(text: str) -> None:
    print(text, flush=True)
    # Slow enough to follow by eye.
    time.sleep(float(os.environ.get("DEMO_PAUSE", "0.9")))


def run_tests(name: str) -> bool:
    say(f"$ python -m unittest test_shop.{name}")
    command = [sys.executable, "-B", "-m", "unittest", f"test_shop.{name}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    say(done.stderr.strip().splitlines()[-1])
    return done.returncode == 0


def implement(title: str, prompt: str) -> dict[str, object]:
    old, new, tests = FIXES[title]
    if "LIMIT" in new:
        amounts = re.findall(r"Answer from [^:]*: \D*(\d+)", prompt)
        if not amounts:
            say("The card does not say what a large order is.")
            question = "From what amount does an order ship for free? Give a number, such as 50."
            return {
                "decision": "uncertain",
                "completed_steps": ["Read shop.py"],
                "clarification_questions": [question],
            }
        new = new.replace("LIMIT", str(int(amounts[-1])))
    run_tests(tests)
    say("Editing shop.py")
    shop = Path("shop.py")
    shop.write_text(shop.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    if not run_tests(tests):
        sys.exit(f"The {tests} tests still fail.")
    return {
        "decision": "completed",
        "solution_summary": f"Changed shop.py so that the {tests} tests pass.",
        "completed_steps": ["Ran the tests", "Edited shop.py"],
        "evidence": [f"python -m unittest test_shop.{tests}: OK"],
        "criteria_met": [1, 2],
    }


def report(stage: str, title: str, prompt: str) -> dict[str, object]:
    if stage == "definition" and title in DEFINITIONS:
        return dict(zip(("description", "acceptance_criteria"), DEFINITIONS[title], strict=True))
    if stage == "triage" and title in DEFINITIONS:
        if title in FIXES:
            return {"assignee": "ai", "reason": "A small change to the code, with a test."}
        return {"assignee": "human", "reason": "Only the owner can make this choice."}
    if stage == "implementation" and title in FIXES:
        return implement(title, prompt)
    if stage == "verification" and title in FIXES:
        return {
            "verdict": "pass" if run_tests(FIXES[title][2]) else "fail",
            "reason": "Ran the card's tests.",
        }
    sys.exit(UNKNOWN)


def main() -> None:
    prompt = sys.stdin.buffer.read().decode("utf-8")
    title = prompt.partition("Title:\n> ")[2].partition("\n")[0]
    say("This agent is a script, not an AI.")
    print(json.dumps(report(os.environ["KANBAN_STAGE"], title, prompt)))


if __name__ == "__main__":
    main()
