"""How a link stands, in a few words and in full."""

from typing import Any

from kanban_desktop.links.connectors import SPECS
from kanban_desktop.model.text import counted
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts import times


def in_short(statuses: list[dict[str, Any]]) -> tuple[str, bool]:
    """For the top bar, and whether something is amiss."""
    name = SPECS[statuses[0]["kind"]].label if len(statuses) == 1 else tr("Links")
    waiting, has_problem = (
        sum(len(one["waiting"]) for one in statuses),
        any(one["problem"] for one in statuses),
    )
    if statuses[0]["is_syncing"]:
        return tr("{name}: syncing…", name=name), False
    if waiting:
        return tr("{name}: {waiting} to send", name=name, waiting=f"{waiting:,}"), has_problem
    return (tr("{name}: not in sync", name=name) if has_problem else name), has_problem


def in_full(status: dict[str, Any]) -> str:
    cards, at = translate(counted(status["cards"], "card", "cards")), status["synced_at"]
    return (
        tr("{cards}. Last sync: {exact}.", cards=cards, exact=times.exact(at))
        if at
        else tr("{cards}. Not synced yet.", cards=cards)
    )
