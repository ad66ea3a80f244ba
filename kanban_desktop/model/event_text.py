"""Events in plain words."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from kanban_desktop.model import criteria
from kanban_desktop.model.activity import unstamped
from kanban_desktop.model.card import short_id
from kanban_desktop.model.columns import Columns
from kanban_desktop.model.events import Actor, Event, decode
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import counted, quoted

FIELD_WORDS = {
    "depends_on": "dependencies",
    "estimate_ms": "estimate",
    "models": Message("preferred model"),
    "thinking": Message("thinking level"),
    "criteria": Message("acceptance criteria"),
    "activity": Message("Activity"),
    "blocked": "block",
    "stopped": "state",
    "finished": "state",
    "lands_on": Message("base branch"),
    "proof": Message("checks' result"),
}
# type -> (what the actor did, tone). What is in braces comes from the event's data.
_TOLD = {
    "created": (Message("created the card"), "quiet"),
    "adopted": (Message("had this card on the board already"), "quiet"),
    "deleted": (Message("deleted the card"), "bad"),
    "restored": (Message("restored the card"), "quiet"),
    "note": (Message("added a note"), "quiet"),
    "handoff": (Message("wrote a handoff"), "accent"),
    "sent_back": (Message("sent it back"), "warning"),
    "dismissed": (Message("dismissed its warning"), "quiet"),
    "answered": ("answered", "good"),
    "migrated": (Message("spread the card's preferred model over each CLI"), "quiet"),
    "archived": (Message("moved older Activity to the archive"), "quiet"),
    "started": (Message("started {stage}"), "accent"),
    "took_over": (Message("took over {stage}"), "accent"),
    "escalated": (Message("started {stage} again, with a stronger model"), "accent"),
    "interrupted": (Message("ran out of usage during {stage}"), "warning"),
    "not_applied": (Message("ran the agent again without the thinking level"), "warning"),
    "repair": (Message("asked the agent to correct its report"), "warning"),
    "implemented": (Message("finished the implementation"), "good"),
    "verified": (Message("gave the verdict “{verdict}”"), "accent"),
    "blocked": (Message("needs an answer"), "warning"),
    "failed": (Message("did not finish {stage}"), "bad"),
    "stopped": (Message("was stopped during {stage}"), "warning"),
    "budget": (Message("reached its dispatch budget"), "warning"),
    "branched": (Message("made a branch for it"), "quiet"),
    "checkpoint": (Message("left the work at commit {short}"), "quiet"),
    "caught_up": (Message("merged the base branch into its work"), "quiet"),
    "overruled": (Message("took the base branch's side in files that cannot be merged"), "warning"),
    "repaired": (Message("made its worktree again"), "warning"),
    "held": (Message("held it for a person"), "warning"),
    "noticed": (Message("noticed something that you should know"), "warning"),
    "meanwhile": (Message("saw changes outside its worktree"), "quiet"),
    "overlap": (Message("found that another open card changes the same files"), "warning"),
    "notes_sent": (Message("gave the agent the new notes"), "accent"),
    "checked": (Message("ran the checks"), "accent"),
    "check_failed": (Message("sent a failed check back to the agent"), "warning"),
    "test_wanted": (Message("asked the agent for a test that shows the change"), "accent"),
    "verifier_failed": (Message("sent it back to the agent that implemented it"), "warning"),
    "waived": (Message("said what its proof need not show"), "accent"),
    "outdated": (Message("found that the checks' result is stale"), "warning"),
    "accepted": (Message("accepted it"), "good"),
    "conflict": (Message("found a conflict with the base branch"), "warning"),
    "landed": (Message("landed it"), "good"),
    "not_landed": (Message("did not land it"), "bad"),
    "unlanded": (Message("found that the base branch no longer has its work"), "bad"),
    "reverted": (Message("reverted its landing"), "warning"),
    "rewound": (Message("rewound its work to commit {short}"), "warning"),
    "discarded": (Message("discarded its work"), "warning"),
    "pull_request": (Message("opened a pull request"), "accent"),
    "claimed": (Message("claimed it"), "accent"),
    "released": (Message("released it"), "quiet"),
    "reclaimed": (Message("found that its holder was lost"), "warning"),
    "handoff_read": (Message("read the handoff"), "quiet"),
    "unblocked": (Message("lifted the block"), "good"),
    "review": (Message("asked for a review"), "good"),
    "done": (Message("finished it"), "good"),
    "forced": (Message("forced it to Done, without checks or a review"), "bad"),
    "cancelled": (Message("cancelled it"), "warning"),
    "reopened": (Message("reopened it"), "warning"),
    "plan": (Message("saved a version of the plan"), "accent"),
    "plan_attached": (Message("chose which version of the plan is in force"), "accent"),
    "rebuilt": (Message("rebuilt it from the journal"), "warning"),
    "merged": (Message("merged two versions of the card"), "accent"),
    "cut_off": (Message("found that the run had been cut off"), "warning"),
    "timed": (Message("timed their work"), "quiet"),
    "not_pushed": (Message("could not push its branch"), "warning"),
    "pulled": (Message("changed its ticket"), "quiet"),
    "clash": (Message("changed the same field of its ticket, and that value won"), "warning"),
    "replied": (Message("replied on its ticket"), "good"),
    "linked": (Message("made a ticket for it"), "accent"),
    "unlinked": (Message("took it off its link"), "quiet"),
    "vanished": (Message("no longer lists its ticket"), "warning"),
    "compacted": (Message("moved its older events to a snapshot"), "quiet"),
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
        return Message("You")
    return actor.name or {"outside": Message("Someone outside the app"), "loop": Message("Loop")}.get(
        actor.kind, Message("Someone")
    )


def _criteria(old: str, new: str) -> Iterator[str]:
    before, after = dict(criteria.listed(old)), dict(criteria.listed(new))
    phrases = [
        f"{'ticked' if done else 'unticked'} {quoted(text)}"
        for text, done in after.items()
        if before.get(text, done) != done
    ]
    added, removed = after.keys() - before.keys(), before.keys() - after.keys()
    if added and not removed:
        phrases.append(Message("added {criteria}", criteria=counted(len(added), "criterion", "criteria")))
    elif removed and not added:
        phrases.append(Message("removed {criteria}", criteria=counted(len(removed), "criterion", "criteria")))
    elif added or not phrases:
        phrases.append(Message("changed the acceptance criteria"))
    yield from phrases


def _phrases(name: str, old: Any, new: Any, columns: Columns) -> Iterator[str]:
    def title(column: str) -> str:
        found = columns.find(column)
        return found.title if found else Message("a column that is gone")

    match name:
        case "column":
            yield Message("moved it from {title} to {other_title}", title=title(old), other_title=title(new))
        case "title":
            yield Message("renamed it to {new}", new=quoted(new))
        case "assignee":
            assignee = decode(name, new)
            to = assignee and (assignee.name or ("AI" if assignee.kind == "ai" else Message("a person")))
            yield Message("assigned it to {to}", to=to) if to else Message("unassigned it")
        case "priority":
            yield Message("set the priority to P{new}", new=new)
        case "progress" if new >= 0:
            yield Message("put its progress at {new}%", new=new)
        case "labels":
            yield (
                Message("set the labels to {new}", new=", ".join(new))
                if new
                else Message("removed the labels")
            )
        case "depends_on":
            yield (
                Message("made it wait for {new}", new=", ".join(map(short_id, new)))
                if new
                else Message("removed its dependencies")
            )
        case "description":
            yield Message("changed the description") if old else Message("wrote the description")
        case "criteria":
            yield from _criteria(old, new)
        case "blocked" | "cancelled":
            yield (
                Message("marked it {name}", name=name)
                if new
                else Message("took the {name} mark off", name=name)
            )
        case "parent" | "estimate_ms" | "models" | "thinking" | "activity":
            yield Message("changed the {field_words}", field_words=FIELD_WORDS.get(name, name))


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
        parts = parts or [Message("reported progress")]
    elif not what and event.appended and not (parts and event.actor.kind == "loop"):
        parts.append(Message("added to Activity"))
        detail = detail or unstamped(event.appended)
    if not what and event.retracted:
        parts.append(Message("took back an Activity entry"))
    if not parts:
        parts = [Message("reordered it") if "position" in event.changes else Message("updated the card")]
    sentence = _sentence(parts, say)
    if "undoes" in event.data:
        sentence = (
            say(Message("redid a change: ") if event.data.get("redo") else Message("undid a change: "))
            + sentence
        )
    if holder := event.data.get("overrode"):
        sentence += say(Message(", overriding {holder}", holder=holder))
    return EventLine(who(event.actor, reader), sentence, tone, detail)
