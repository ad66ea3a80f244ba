"""What only a card's events tell: who ticked what, and when the work began and ended."""

import json
from typing import Any

from kanban_desktop.model import criteria, plans, task_keys
from kanban_desktop.model.card import Card
from kanban_desktop.model.journal_facts import JournalFacts


def of(card: Card, facts: JournalFacts) -> dict[str, Any]:
    """The keys of the task record that neither the columns nor a lease can change.

    The last is `finished_at`, which counts only for a card that is closed.
    """
    items = criteria.listed(card.criteria)
    ticked = {one.text for one in items if one.done and one.text in facts.ticks}

    def item(text: str, done: bool) -> dict[str, Any]:
        at, session, name = facts.ticks[text] if text in ticked else (None, "", "")
        return {
            "text": text,
            "done": done,
            "done_at": at,
            "by": session or name or None,
            "by_name": name or None,
        }

    return {
        **task_keys.listed(card),
        "body": card.description,
        "checklist": [item(*one) for one in items],
        "plan_id": plans.id_of(card.id, facts.plan) if facts.plan else None,
        "created_by": facts.created_by,
        "started_at": facts.started_at,
        "estimate_ms": card.estimate_ms or None,
        "spent_ms": facts.time.total_ms,
        **facts.spent._asdict(),
        "finished_at": facts.moved_at or card.updated_at or None,
    }


def as_text(card: Card, facts: JournalFacts) -> str:
    """As `--json` prints them, so that a list can take them from the index as they are."""
    # A journal's JSON can spell half an emoji, which SQLite refuses. The command prints it as `?` too.
    return json.dumps(of(card, facts), ensure_ascii=False).encode("utf-8", "replace").decode()


def as_unfinished(metrics: bytes) -> bytes:
    """What `as_text` gave, with null for its last value."""
    return metrics[: metrics.rindex(b" ")] + b" null}"
