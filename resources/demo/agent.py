"""The demo's agent: a script, not an AI.

It is an ordinary custom agent. It reads the prompt, really edits the code and adds a test, and prints its
report as its last line. It knows only the demo's cards.
"""

import json
import os
import re
import sys
import time
import unittest
from pathlib import Path
from typing import NamedTuple


class Work(NamedTuple):
    module: str
    old: str
    new: str
    topic: str
    test: str


WORK = {
    "Reject negative quantities": Work(
        "cart",
        r"    return .*\n",
        '    if quantity < 0:\n        raise ValueError("negative quantity")\n    return price * quantity\n',
        "quantities",
        "self.assertRaises(ValueError, cart.line_total, 2.5, -1)",
    ),
    "Round totals to whole cents": Work(
        "tax",
        r"    return .*\n",
        "    return round(amount * 1.19, 2)\n",
        "rounding",
        "self.assertEqual(tax.with_tax(9.99), 11.89)",
    ),
    "Thank the customer on the receipt": Work(
        "receipt",
        r"    return .*\n",
        # Its test does not look for the thanks, so the margin shows a line that no test holds.
        '    lines = [f"Total: {total:.2f}"]\n    lines.append("Thank you, and come again!")\n'
        '    return " - ".join(lines)\n',
        "footer",
        'self.assertIn("5.00", receipt.footer(5))',
    ),
    "Take 10% off with the code WELCOME": Work(
        "cart",
        r"\Z",
        "\n\ndef with_code(price: float, quantity: int, code: str) -> float:\n"
        '    return line_total(price, quantity) * (0.9 if code == "WELCOME" else 1)\n',
        "codes",
        'self.assertEqual(cart.with_code(25, 2, "WELCOME"), 45)\n'
        '        self.assertRaises(ValueError, cart.with_code, 25, -1, "")',
    ),
    "Ship large orders for free": Work(
        "shipping",
        r"    return .*\n",
        "    return 0 if amount >= LIMIT else 4.9\n",
        "free_shipping",
        "self.assertEqual(shipping.cost(LIMIT), 0)",
    ),
}
LOGO = "Choose a logo for the receipt"
TEST = """import unittest

import {module}


class Test(unittest.TestCase):
    def test_{topic}(self):
        {test}
"""


def say(text: str) -> None:
    print(text, flush=True)
    # Slow enough to follow by eye.
    time.sleep(float(os.environ.get("DEMO_PAUSE", "1.2")))


def tests_pass() -> bool:
    say("Running the tests")
    # In this process: the machine may have no Python to start.
    result = unittest.defaultTestLoader.discover(".").run(unittest.TestResult())
    say(f"{result.testsRun} ran, {len(result.failures) + len(result.errors)} failed")
    return result.wasSuccessful()


def implement(work: Work, prompt: str) -> dict[str, object]:
    code = Path(f"{work.module}.py")
    say(f"Reading {code}")
    if "LIMIT" in work.new:
        if not (amounts := re.findall(r"Answer from [^:]*: \D*(\d+)", prompt)):
            say("The card does not say what a large order is.")
            question = "From what amount does an order ship for free? Give a number, such as 50."
            return {
                "decision": "uncertain",
                "completed_steps": [f"Read {code}"],
                "clarification_questions": [question],
            }
        work = Work(*(part.replace("LIMIT", str(int(amounts[-1]))) for part in work))
    if work.topic == "rounding" and "checks on your work" not in prompt:
        # A mistake on purpose, for the app's check to catch.
        work = work._replace(new="    return round(amount * 1.19)\n")
    say(f"Editing {code}")
    if work.new not in (text := code.read_text(encoding="utf-8")):
        code.write_text(re.sub(work.old, lambda _: work.new, text, count=1), encoding="utf-8")
    say(f"Adding test_{work.topic}.py")
    Path(f"test_{work.topic}.py").write_text(TEST.format(**work._asdict()), encoding="utf-8")
    return {
        "decision": "completed",
        "solution_summary": f"Changed {code}, and added a test.",
        "completed_steps": [f"Edited {code}", f"Added test_{work.topic}.py"],
        "evidence": ["It looks right. The tests were not run."],
        "criteria_tests": [{"criterion": 1, "tests": [f"test_{work.topic}.Test.test_{work.topic}"]}],
    }


def report(stage: str, title: str, prompt: str) -> dict[str, object]:
    if (stage, title) == ("definition", LOGO):
        return {
            "description": "Receipts have no logo.",
            "acceptance_criteria": ["The owner has picked a logo"],
        }
    if (stage, title) == ("triage", LOGO):
        return {"assignee": "human", "reason": "Only the owner can make this choice."}
    if stage == "implementation" and title in WORK:
        return implement(WORK[title], prompt)
    if stage == "verification" and title in WORK:
        return {"verdict": "pass" if tests_pass() else "fail", "reason": "Ran the tests."}
    sys.exit("The demo's script knows only the demo's cards. Choose a real agent for this one.")


def main() -> None:
    prompt = sys.stdin.buffer.read().decode("utf-8")
    title = prompt.partition("Title:\n> ")[2].partition("\n")[0]
    say("This agent is a script, not an AI.")
    print(json.dumps(report(os.environ["KANBAN_STAGE"], title, prompt)))


if __name__ == "__main__":
    main()
