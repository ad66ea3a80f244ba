"""Merging a card and its ticket three ways, against what each held when they last agreed. Pure."""

from typing import NamedTuple

from kanban_desktop.links.sync_state import Fields, SyncRecord
from kanban_desktop.model import criteria


class TicketMerge(NamedTuple):
    pull: Fields
    push: Fields
    # Our values that gave way.
    lost: Fields


def _with_our_ticks(base: str, ours: str, theirs: str) -> str | None:
    """Nothing if we did more than tick and untick."""
    before, after = criteria.listed(base), criteria.listed(ours)
    if [item.text for item in before] != [item.text for item in after]:
        return None
    ticks = dict(set(after) - set(before))
    for number, item in enumerate(criteria.listed(theirs), 1):
        theirs = criteria.changed(theirs, number, item.text, done=ticks.get(item.text))
    return theirs


def merge(record: SyncRecord, local: Fields, remote: Fields) -> TicketMerge:
    merged = TicketMerge({}, {}, {})
    for name, theirs in remote.items():
        they_changed = theirs != record.remote.get(name)
        ours = local.get(name)
        we_changed = name in record.local and ours != record.local[name]
        if ours == theirs or not (they_changed or we_changed):
            continue
        if not they_changed:
            merged.push[name] = ours
        elif (
            we_changed
            and name == "criteria"
            and (both := _with_our_ticks(record.local[name], str(ours), theirs))
        ):
            merged.pull[name] = merged.push[name] = both
        else:
            merged.pull[name] = theirs
            if we_changed:
                merged.lost[name] = ours
    return merged
