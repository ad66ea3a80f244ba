"""Give a board a past: make_history.py PROJECT_DIR CARDS. About ten events for each card, over 120 days."""

import random
import sys
import time
from dataclasses import replace
from pathlib import Path

from kanban_desktop.model.card import AI, HUMAN, Card
from kanban_desktop.model.events import Actor, Event
from kanban_desktop.model.reducer import apply, changes_between, whole
from kanban_desktop.store import card_file, journal
from kanban_desktop.store.folder import BoardFolder

MINUTE, DAY = 60_000, 86_400_000
AGENTS = [("Claude Code", "opus", 0.85), ("Claude Code", "sonnet", 0.7), ("Codex", "", 0.75)]
VERBS, THINGS = ["Export", "Cache", "Validate", "Paginate"], ["invoices", "webhooks", "refunds", "tax rates"]
PERSON, APP = Actor("person", "ada"), Actor("loop", "The app")


def steps(rng, number):
    """(minutes since the step before, type, actor, fields, data)"""
    name, model, skill = rng.choice(AGENTS)
    agent, checks = Actor("agent", name, f"s-{number}"), {"checks": [{"id": "tests"}]}
    yield rng.expovariate(1 / 9000), "moved", PERSON, {"column": "col-ready"}, {}
    yield 5, "edited", PERSON, {"assignee": AI}, {}
    yield rng.expovariate(1 / 3000), "moved", APP, {"column": "col-in-progress"}, {}
    if rng.random() < 0.2:
        yield 1, "blocked", agent, {"blocked": "Which format?"}, {}
        yield rng.expovariate(1 / 900), "answered", PERSON, {"blocked": ""}, {}
    while True:
        yield 1, "started", agent, {}, {"stage": "implementation", "model": model}
        yield rng.uniform(3, 25), "implemented", agent, {"criteria": "- [x] It works"}, {}
        if rng.random() < skill:
            break
        yield 1, "check_failed", APP, {}, checks | {"proof": "failed"}
    yield 1, "checked", APP, {"proof": "1 check passed"}, checks | {"proof": "passed"}
    yield 1, "moved", APP, {"column": "col-verify", "assignee": HUMAN}, {}
    yield rng.expovariate(1 / 3500), "note", PERSON, {}, {"text": "Looks right."}
    yield 1, "moved", PERSON, {"column": "col-done"}, {}


def write_history(project, count, seed=1):
    (folder := BoardFolder.at(project)).create()
    folder.journals.mkdir()
    rng, now = random.Random(seed), time.time_ns() // 1_000_000
    for number in range(count):
        at = now - round(120 * DAY * (1 - number / count))
        title = f"{rng.choice(VERBS)} {rng.choice(THINGS)}, part {number}"
        card = Card(f"card-gen-{number}", title, "col-backlog", 1000.0 * number, created_at=at, updated_at=at)
        card = replace(card, description="What is wanted, and why. " * 40, criteria="- [ ] It works")
        events = [Event(card.id, "created", at, PERSON, data={"card": whole(card)})]
        for minutes, kind, actor, fields, data in steps(rng, number):
            if (at := at + round(minutes * MINUTE)) > now:
                break
            events.append(
                Event(card.id, kind, at, actor, changes_between(card, replace(card, **fields)), data=data)
            )
            card = apply(card, events[-1])
        folder.journal(card.id).write_text("".join(map(journal.line, events)), encoding="utf-8")
        (folder.cards / f"{card.id}.md").write_text(card_file.fresh(card), encoding="utf-8")


if __name__ == "__main__":
    write_history(Path(sys.argv[1]), int(sys.argv[2]))
