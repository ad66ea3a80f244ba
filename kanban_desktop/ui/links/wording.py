"""How a link stands, in a few words and in full."""

from typing import Any

from kanban_desktop.links.link import LABELS
from kanban_desktop.model.text import counted
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts import times
from kanban_desktop.ui.sentences import said


def in_short(standings: list[dict[str, Any]]) -> tuple[str, bool]:
    """For the top bar, and whether something is amiss."""
    name = LABELS[standings[0]["kind"]] if len(standings) == 1 else tr("Links")
    waiting, has_problem = (
        sum(len(one["waiting"]) for one in standings),
        any(one["problem"] for one in standings),
    )
    if standings[0]["is_syncing"]:
        return tr("%1: syncing…", name), False
    if waiting:
        return tr("%1: %2 to send", name, f"{waiting:,}"), has_problem
    return (tr("%1: not in sync", name) if has_problem else name), has_problem


def in_full(standing: dict[str, Any]) -> str:
    cards, at = said(counted(standing["cards"], "card")), standing["synced_at"]
    return tr("%1. Last sync: %2.", cards, times.exact(at)) if at else tr("%1. Not synced yet.", cards)
