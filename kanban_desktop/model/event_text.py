"""Events in plain words."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from kanban_desktop.model import criteria
from kanban_desktop.model.activity import unstamped
from kanban_desktop.model.card import short_id
from kanban_desktop.model.columns import Columns
from kanban_desktop.model.events import Actor, Event, decode
from kanban_desktop.model.text import counted, quoted

FIELD_WORDS = {
    "depends_on": "dependencies",
    "estimate_ms": "estimate",
    "models": "preferred model",
    "thinking": "thinking level",
    "criteria": "acceptance criteria",
    "activity": "Activity",
    "blocked": "block",
    "stopped": "state",
    "finished": "state",
    "lands_on": "base branch",
    "proof": "checks' result",
}
# type -> (what the actor did, tone). What is in braces comes from the event's data.
_TOLD = {
    "created": ("created the card", "quiet"),
    "adopted": ("had this card on the board already", "quiet"),
    "deleted": ("deleted the card", "bad"),
    "restored": ("restored the card", "quiet"),
    "note": ("added a note", "quiet"),
    "handoff": ("wrote a handoff", "accent"),
    "sent_back": ("sent it back", "warning"),
    "dismissed": ("dismissed its warning", "quiet"),
    "answered": ("answered", "good"),
    "migrated": ("spread the card's preferred model over each CLI", "quiet"),
    "archived": ("moved older Activity to the archive", "quiet"),
    "started": ("started {stage}", "accent"),
    "took_over": ("took over {stage}", "accent"),
    "escalated": ("started {stage} again, with a stronger model", "accent"),
    "interrupted": ("ran out of usage during {stage}", "warning"),
    "not_applied": ("ran the agent again without the thinking level", "warning"),
    "repair": ("asked the agent to correct its report", "warning"),
    "implemented": ("finished the implementation", "good"),
    "verified": ("gave the verdict “{verdict}”", "accent"),
    "blocked": ("needs an answer", "warning"),
    "failed": ("did not finish {stage}", "bad"),
    "stopped": ("was stopped during {stage}", "warning"),
    "budget": ("reached its dispatch budget", "warning"),
    "branched": ("made a branch for it", "quiet"),
    "checkpoint": ("left the work at commit {short}", "quiet"),
    "caught_up": ("merged the base branch into its work", "quiet"),
    "overruled": ("took the base branch's side in files that cannot be merged", "warning"),
    "repaired": ("made its worktree again", "warning"),
    "held": ("held it for a person", "warning"),
    "noticed": ("noticed something that you should know", "warning"),
    "meanwhile": ("saw changes outside its worktree", "quiet"),
    "overlap": ("found that another open card changes the same files", "warning"),
    "notes_sent": ("gave the agent the new notes", "accent"),
    "checked": ("ran the checks", "accent"),
    "check_failed": ("sent a failed check back to the agent", "warning"),
    "test_wanted": ("asked the agent for a test that shows the change", "accent"),
    "verifier_failed": ("sent it back to the agent that implemented it", "warning"),
    "waived": ("said what its proof need not show", "accent"),
    "outdated": ("found that the checks' result is stale", "warning"),
    "accepted": ("accepted it", "good"),
    "conflict": ("found a conflict with the base branch", "warning"),
    "landed": ("landed it", "good"),
    "not_landed": ("did not land it", "bad"),
    "unlanded": ("found that the base branch no longer has its work", "bad"),
    "reverted": ("reverted its landing", "warning"),
    "rewound": ("rewound its work to commit {short}", "warning"),
    "discarded": ("discarded its work", "warning"),
    "pull_request": ("opened a pull request", "accent"),
    "claimed": ("claimed it", "accent"),
    "released": ("released it", "quiet"),
    "reclaimed": ("found that its holder was lost", "warning"),
    "handoff_read": ("read the handoff", "quiet"),
    "unblocked": ("lifted the block", "good"),
    "review": ("asked for a review", "good"),
    "done": ("finished it", "good"),
    "forced": ("forced it to Done, without checks or a review", "bad"),
    "cancelled": ("cancelled it", "warning"),
    "reopened": ("reopened it", "warning"),
    "plan": ("saved a version of the plan", "accent"),
    "plan_attached": ("chose which version of the plan is in force", "accent"),
    "rebuilt": ("rebuilt it from the journal", "warning"),
    "merged": ("merged two versions of the card", "accent"),
    "cut_off": ("found that the run had been cut off", "warning"),
    "timed": ("timed their work", "quiet"),
    "not_pushed": ("could not push its branch", "warning"),
    "pulled": ("changed its ticket", "quiet"),
    "clash": ("changed the same field of its ticket, and that value won", "warning"),
    "replied": ("replied on its ticket", "good"),
    "linked": ("made a ticket for it", "accent"),
    "unlinked": ("took it off its link", "quiet"),
    "vanished": ("no longer lists its ticket", "warning"),
    "compacted": ("moved its older events to a snapshot", "quiet"),
}
# These are told by their changes alone.
_PLAIN = ("edited", "moved", "outside", "undone", "defined", "triaged", "progress", "columns", "imported")
KNOWN_TYPES = frozenset((*_TOLD, *_PLAIN))
_TONE_OF_PROOF = {"passed": "good", "failed": "bad", "unproven": "warning"}


class EventLine(NamedTuple):
    who: str
    what: str
    tone: str
    detail: str


def who(actor: Actor, reader: Actor | None = None) -> str:
    if actor.kind == "person" and reader and actor.name == reader.name:
        return "You"
    return actor.name or {"outside": "Someone outside the app", "loop": "Loop"}.get(actor.kind, "Someone")


def _criteria(old: str, new: str) -> Iterator[str]:
    before, after = dict(criteria.listed(old)), dict(criteria.listed(new))
    phrases = [
        f"{'ticked' if done else 'unticked'} {quoted(text)}"
        for text, done in after.items()
        if before.get(text, done) != done
    ]
    added, removed = after.keys() - before.keys(), before.keys() - after.keys()
    if added and not removed:
        phrases.append(f"added {counted(len(added), 'criterion', 'criteria')}")
    elif removed and not added:
        phrases.append(f"removed {counted(len(removed), 'criterion', 'criteria')}")
    elif added or not phrases:
        phrases.append("changed the acceptance criteria")
    yield from phrases


def _phrases(name: str, old: Any, new: Any, columns: Columns) -> Iterator[str]:
    def title(column: str) -> str:
        found = columns.find(column)
        return found.title if found else "a column that is gone"

    match name:
        case "column":
            yield f"moved it from {title(old)} to {title(new)}"
        case "title":
            yield f"renamed it to {quoted(new)}"
        case "assignee":
            assignee = decode(name, new)
            to = assignee and (assignee.name or ("AI" if assignee.kind == "ai" else "a person"))
            yield f"assigned it to {to}" if to else "unassigned it"
        case "priority":
            yield f"set the priority to P{new}"
        case "progress" if new >= 0:
            yield f"put its progress at {new}%"
        case "labels":
            yield f"set the labels to {', '.join(new)}" if new else "removed the labels"
        case "depends_on":
            yield f"made it wait for {', '.join(map(short_id, new))}" if new else "removed its dependencies"
        case "description":
            yield "changed the description" if old else "wrote the description"
        case "criteria":
            yield from _criteria(old, new)
        case "blocked" | "cancelled":
            yield f"marked it {name}" if new else f"took the {name} mark off"
        case "parent" | "estimate_ms" | "models" | "thinking" | "activity":
            yield f"changed the {FIELD_WORDS.get(name, name)}"


def _sentence(parts: Sequence[str], say: Callable[[str], str]) -> str:
    phrases = list(map(say, parts))
    return say(" and ").join(filter(None, [say(", ").join(phrases[:-1]), *phrases[-1:]]))


def tell(
    event: Event, columns: Columns, reader: Actor | None = None, say: Callable[[str], str] = str
) -> EventLine:
    """`say` may put each phrase into another language."""
    what, tone = _TOLD.get(event.type, ("", "quiet"))
    words = {key: event.data.get(key, "") for key in ("stage", "verdict")}
    parts = [what.format(**words, short=str(event.data.get("commit", ""))[:7])] if what else []
    tone = "quiet" if event.data.get("calm") else _TONE_OF_PROOF.get(str(event.data.get("proof")), tone)
    for name, (old, new) in event.changes.items():
        if not (name in ("blocked", "cancelled", "models") and what):
            parts += _phrases(name, old, new, columns)
    detail = str(event.data.get("text", ""))
    # The loop's entries only repeat what its event says.
    if event.type == "progress":
        parts = parts or ["reported progress"]
    elif not what and event.appended and not (parts and event.actor.kind == "loop"):
        parts.append("added to Activity")
        detail = detail or unstamped(event.appended)
    if not what and event.retracted:
        parts.append("took back an Activity entry")
    if not parts:
        parts = ["reordered it" if "position" in event.changes else "updated the card"]
    sentence = _sentence(parts, say)
    if "undoes" in event.data:
        sentence = say("redid a change: " if event.data.get("redo") else "undid a change: ") + sentence
    if holder := event.data.get("overrode"):
        sentence += say(f", overriding {holder}")
    return EventLine(who(event.actor, reader), sentence, tone, detail)
