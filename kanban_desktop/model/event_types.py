"""Every type of event in the journal, and one table of what each means to the code that reads it."""

from enum import Flag, StrEnum, auto
from functools import cache
from typing import NamedTuple

from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import Tone


class EventType(StrEnum):
    """`Event.type` is a str, since a later version may write a type that is not here."""

    CREATED = "created"
    ADOPTED = "adopted"
    DELETED = "deleted"
    RESTORED = "restored"
    NOTE = "note"
    ATTACHED = "attached"
    DETACHED = "detached"
    HANDOFF = "handoff"
    SENT_BACK = "sent_back"
    DISMISSED = "dismissed"
    ANSWERED = "answered"
    MIGRATED = "migrated"
    ARCHIVED = "archived"
    STARTED = "started"
    TOOK_OVER = "took_over"
    ESCALATED = "escalated"
    INTERRUPTED = "interrupted"
    NOT_APPLIED = "not_applied"
    REPAIR = "repair"
    IMPLEMENTED = "implemented"
    VERIFIED = "verified"
    BLOCKED = "blocked"
    FAILED = "failed"
    STOPPED = "stopped"
    BUDGET = "budget"
    BRANCHED = "branched"
    STACKED = "stacked"
    CHECKPOINT = "checkpoint"
    CAUGHT_UP = "caught_up"
    OVERRULED = "overruled"
    REPAIRED = "repaired"
    HELD = "held"
    NOTICED = "noticed"
    MEANWHILE = "meanwhile"
    OVERLAP = "overlap"
    NOTES_SENT = "notes_sent"
    TURN_INTERRUPTED = "turn_interrupted"
    ALLOWED = "allowed"
    REFUSED = "refused"
    SANDBOX_REFUSED = "sandbox_refused"
    SPENT = "spent"
    QUESTIONED = "questioned"
    CHECKED = "checked"
    CHECK_FAILED = "check_failed"
    TEST_WANTED = "test_wanted"
    VERIFIER_FAILED = "verifier_failed"
    WAIVED = "waived"
    OUTDATED = "outdated"
    ACCEPTED = "accepted"
    CONFLICT = "conflict"
    LANDED = "landed"
    NOT_LANDED = "not_landed"
    UNLANDED = "unlanded"
    REVERTED = "reverted"
    REWOUND = "rewound"
    DISCARDED = "discarded"
    PULL_REQUEST = "pull_request"
    PULL_REQUEST_UPDATED = "pull_request_updated"
    PULL_REQUEST_HEARD = "pull_request_heard"
    PULL_REQUEST_COMMENT = "pull_request_comment"
    PULL_REQUEST_TAKEN_IN = "pull_request_taken_in"
    PULL_REQUEST_CLOSED = "pull_request_closed"
    PULL_REQUEST_MERGED_IN_PART = "pull_request_merged_in_part"
    PULL_REQUEST_REOPENED = "pull_request_reopened"
    CLAIMED = "claimed"
    RELEASED = "released"
    RECLAIMED = "reclaimed"
    HANDOFF_READ = "handoff_read"
    UNBLOCKED = "unblocked"
    REVIEW = "review"
    DONE = "done"
    FORCED = "forced"
    CANCELLED = "cancelled"
    REOPENED = "reopened"
    PLAN = "plan"
    PLAN_ATTACHED = "plan_attached"
    REBUILT = "rebuilt"
    MERGED = "merged"
    CUT_OFF = "cut_off"
    TIMED = "timed"
    NOT_PUSHED = "not_pushed"
    PULLED = "pulled"
    CLASH = "clash"
    REPLIED = "replied"
    LINKED = "linked"
    UNLINKED = "unlinked"
    VANISHED = "vanished"
    COMPACTED = "compacted"
    EDITED = "edited"
    MOVED = "moved"
    OUTSIDE = "outside"
    UNDONE = "undone"
    DEFINED = "defined"
    TRIAGED = "triaged"
    PROGRESS = "progress"
    COLUMNS = "columns"
    IMPORTED = "imported"
    SPLIT_PROPOSED = "split_proposed"
    SPLIT = "split"
    SPLIT_DECLINED = "split_declined"
    FOUND_WORK = "found_work"
    READ_AHEAD = "read_ahead"
    ASKED_AHEAD = "asked_ahead"


class Trait(Flag):
    NONE = 0
    # It carries the whole card, and the file text that its unknown keys live in.
    WHOLE_CARD = auto()
    STARTS_ATTEMPT = auto()
    ENDS_ATTEMPT = auto()
    # Its actor holds the card from then on, and has been given its handoffs.
    TAKES_CARD = auto()
    # One more launch within an attempt.
    RELAUNCH = auto()
    USES_FIX_ATTEMPT = auto()
    # The next implementation has to deal with it.
    FEEDBACK = auto()
    # Finished work came back, which counts against the agent that did it.
    REWORK = auto()
    CHECK_RESULT = auto()
    # Its actor says that the work is finished.
    REPORTS_WORK = auto()
    DROPS_WORK = auto()
    # From a person, it means that they have seen the card, and take on what happened before.
    LOOKS_AT_CARD = auto()
    # Undo passes over it: it is the app's bookkeeping, or a plan's version.
    NOT_UNDONE = auto()
    # Plan versions are numbered by their places, a landing can be reverted, a deleted card restored, and
    # what a card has cost added up.
    OUTLASTS_COMPACTION = auto()
    # The app wrote its `text`. Without this trait a person or an agent did, and it is never translated.
    APP_TEXT = auto()


class EventTraits(NamedTuple):
    # What the actor did. What is in braces comes from the event's data. If empty, its changes tell.
    wording: str = ""
    tone: Tone = Tone.QUIET
    flags: Trait = Trait.NONE


# Following a pull request goes by these events, and no undo reaches GitHub.
_FOLLOWED = Trait.APP_TEXT | Trait.NOT_UNDONE

TRAITS: dict[str, EventTraits] = {
    EventType.CREATED: EventTraits(Message("created the card"), Tone.QUIET, Trait.WHOLE_CARD),
    EventType.ADOPTED: EventTraits(
        Message("had this card on the board already"), Tone.QUIET, Trait.WHOLE_CARD | Trait.NOT_UNDONE
    ),
    EventType.DELETED: EventTraits(Message("deleted the card"), Tone.BAD, Trait.OUTLASTS_COMPACTION),
    EventType.RESTORED: EventTraits(Message("restored the card"), Tone.QUIET, Trait.WHOLE_CARD),
    EventType.NOTE: EventTraits(Message("added a note"), Tone.QUIET),
    EventType.HANDOFF: EventTraits(Message("wrote a handoff"), Tone.ACCENT),
    EventType.SENT_BACK: EventTraits(
        Message("sent it back"), Tone.WARNING, Trait.FEEDBACK | Trait.REWORK | Trait.LOOKS_AT_CARD
    ),
    EventType.DISMISSED: EventTraits(Message("dismissed its warning"), Tone.QUIET),
    EventType.ANSWERED: EventTraits(Message("answered"), Tone.GOOD, Trait.LOOKS_AT_CARD),
    EventType.MIGRATED: EventTraits(
        Message("spread the card's preferred model over each CLI"), Tone.QUIET, Trait.NOT_UNDONE
    ),
    EventType.ARCHIVED: EventTraits(
        Message("moved older Activity to the archive"), Tone.QUIET, Trait.NOT_UNDONE
    ),
    EventType.STARTED: EventTraits(
        Message("started {stage}"), Tone.ACCENT, Trait.STARTS_ATTEMPT | Trait.TAKES_CARD | Trait.APP_TEXT
    ),
    EventType.TOOK_OVER: EventTraits(
        Message("took over {stage}"), Tone.ACCENT, Trait.STARTS_ATTEMPT | Trait.TAKES_CARD | Trait.APP_TEXT
    ),
    EventType.ESCALATED: EventTraits(
        Message("started {stage} again, with a stronger model"),
        Tone.ACCENT,
        Trait.STARTS_ATTEMPT | Trait.TAKES_CARD | Trait.APP_TEXT,
    ),
    EventType.INTERRUPTED: EventTraits(
        Message("ran out of usage during {stage}"), Tone.WARNING, Trait.ENDS_ATTEMPT | Trait.APP_TEXT
    ),
    EventType.NOT_APPLIED: EventTraits(
        Message("ran the agent again without the thinking level"),
        Tone.WARNING,
        Trait.RELAUNCH | Trait.APP_TEXT,
    ),
    EventType.REPAIR: EventTraits(
        Message("asked the agent to correct its report"), Tone.WARNING, Trait.RELAUNCH | Trait.APP_TEXT
    ),
    EventType.IMPLEMENTED: EventTraits(
        Message("finished the implementation"), Tone.GOOD, Trait.ENDS_ATTEMPT | Trait.REPORTS_WORK
    ),
    EventType.VERIFIED: EventTraits(Message("gave the verdict “{verdict}”"), Tone.ACCENT, Trait.ENDS_ATTEMPT),
    EventType.BLOCKED: EventTraits(Message("needs an answer"), Tone.WARNING, Trait.ENDS_ATTEMPT),
    EventType.FAILED: EventTraits(
        Message("did not finish {stage}"), Tone.BAD, Trait.ENDS_ATTEMPT | Trait.APP_TEXT
    ),
    EventType.STOPPED: EventTraits(
        Message("was stopped during {stage}"), Tone.WARNING, Trait.ENDS_ATTEMPT | Trait.APP_TEXT
    ),
    EventType.BUDGET: EventTraits(Message("reached its dispatch budget"), Tone.WARNING, Trait.APP_TEXT),
    EventType.BRANCHED: EventTraits(Message("made a branch for it"), Tone.QUIET, Trait.APP_TEXT),
    EventType.STACKED: EventTraits(Message("gave it a new start"), Tone.QUIET, Trait.APP_TEXT),
    EventType.CHECKPOINT: EventTraits(Message("left the work at commit {short}"), Tone.QUIET, Trait.APP_TEXT),
    EventType.CAUGHT_UP: EventTraits(
        Message("merged the base branch into its work"), Tone.QUIET, Trait.APP_TEXT
    ),
    EventType.OVERRULED: EventTraits(
        Message("took the base branch's side in files that cannot be merged"),
        Tone.WARNING,
        Trait.FEEDBACK | Trait.APP_TEXT,
    ),
    EventType.REPAIRED: EventTraits(Message("made its worktree again"), Tone.WARNING, Trait.APP_TEXT),
    EventType.HELD: EventTraits(Message("held it for a person"), Tone.WARNING, Trait.APP_TEXT),
    EventType.NOTICED: EventTraits(
        Message("noticed something that you should know"), Tone.WARNING, Trait.APP_TEXT
    ),
    EventType.MEANWHILE: EventTraits(Message("saw changes outside its worktree"), Tone.QUIET, Trait.APP_TEXT),
    EventType.OVERLAP: EventTraits(
        Message("found that another open card changes the same files"), Tone.WARNING, Trait.APP_TEXT
    ),
    EventType.NOTES_SENT: EventTraits(Message("gave the agent the new notes"), Tone.ACCENT, Trait.RELAUNCH),
    EventType.TURN_INTERRUPTED: EventTraits(
        Message("interrupted the agent, as a person asked"), Tone.WARNING, Trait.APP_TEXT
    ),
    EventType.ALLOWED: EventTraits(
        Message("was given a permission"), Tone.GOOD, Trait.NOT_UNDONE | Trait.APP_TEXT
    ),
    EventType.REFUSED: EventTraits(
        Message("was refused a permission"), Tone.WARNING, Trait.NOT_UNDONE | Trait.APP_TEXT
    ),
    EventType.SANDBOX_REFUSED: EventTraits(
        Message("found that the sandbox refused something"), Tone.WARNING, Trait.NOT_UNDONE | Trait.APP_TEXT
    ),
    EventType.SPENT: EventTraits(
        Message("used {spent}"), Tone.QUIET, Trait.NOT_UNDONE | Trait.OUTLASTS_COMPACTION
    ),
    EventType.QUESTIONED: EventTraits(Message("asked the agent a question"), Tone.QUIET, Trait.NOT_UNDONE),
    EventType.CHECKED: EventTraits(
        Message("ran the checks"), Tone.ACCENT, Trait.CHECK_RESULT | Trait.LOOKS_AT_CARD | Trait.APP_TEXT
    ),
    EventType.CHECK_FAILED: EventTraits(
        Message("sent a failed check back to the agent"),
        Tone.WARNING,
        Trait.USES_FIX_ATTEMPT | Trait.FEEDBACK | Trait.REWORK | Trait.CHECK_RESULT | Trait.APP_TEXT,
    ),
    EventType.TEST_WANTED: EventTraits(
        Message("asked the agent for a test that shows the change"),
        Tone.ACCENT,
        Trait.USES_FIX_ATTEMPT | Trait.FEEDBACK | Trait.REWORK | Trait.CHECK_RESULT | Trait.APP_TEXT,
    ),
    EventType.VERIFIER_FAILED: EventTraits(
        Message("sent it back to the agent that implemented it"),
        Tone.WARNING,
        Trait.USES_FIX_ATTEMPT | Trait.FEEDBACK | Trait.REWORK,
    ),
    EventType.WAIVED: EventTraits(Message("said what its proof need not show"), Tone.ACCENT, Trait.APP_TEXT),
    EventType.OUTDATED: EventTraits(
        Message("found that the checks' result is stale"), Tone.WARNING, Trait.APP_TEXT
    ),
    EventType.ACCEPTED: EventTraits(Message("accepted it"), Tone.GOOD, Trait.APP_TEXT),
    EventType.CONFLICT: EventTraits(
        Message("found a conflict with the base branch"), Tone.WARNING, Trait.FEEDBACK | Trait.APP_TEXT
    ),
    EventType.LANDED: EventTraits(
        Message("landed it"), Tone.GOOD, Trait.OUTLASTS_COMPACTION | Trait.APP_TEXT
    ),
    EventType.NOT_LANDED: EventTraits(
        Message("did not land it"), Tone.BAD, Trait.NOT_UNDONE | Trait.APP_TEXT
    ),
    EventType.UNLANDED: EventTraits(
        Message("found that the base branch no longer has its work"), Tone.BAD, Trait.APP_TEXT
    ),
    EventType.REVERTED: EventTraits(
        Message("reverted its landing"),
        Tone.WARNING,
        Trait.OUTLASTS_COMPACTION | Trait.REWORK | Trait.APP_TEXT,
    ),
    EventType.REWOUND: EventTraits(
        Message("rewound its work to commit {short}"),
        Tone.WARNING,
        Trait.DROPS_WORK | Trait.LOOKS_AT_CARD | Trait.APP_TEXT,
    ),
    EventType.DISCARDED: EventTraits(
        Message("discarded its work"), Tone.WARNING, Trait.DROPS_WORK | Trait.LOOKS_AT_CARD | Trait.APP_TEXT
    ),
    EventType.PULL_REQUEST: EventTraits(Message("opened a pull request"), Tone.ACCENT, _FOLLOWED),
    EventType.PULL_REQUEST_UPDATED: EventTraits(Message("updated its pull request"), Tone.ACCENT, _FOLLOWED),
    EventType.PULL_REQUEST_HEARD: EventTraits(Message("has news of its pull request"), Tone.QUIET, _FOLLOWED),
    EventType.PULL_REQUEST_COMMENT: EventTraits(
        Message("brought a comment from its pull request"), Tone.QUIET, Trait.FEEDBACK | Trait.NOT_UNDONE
    ),
    EventType.PULL_REQUEST_MERGED_IN_PART: EventTraits(
        Message("merged its pull request without its latest work"), Tone.WARNING, _FOLLOWED
    ),
    EventType.PULL_REQUEST_TAKEN_IN: EventTraits(
        Message("took in what others pushed to its pull request"), Tone.QUIET, _FOLLOWED
    ),
    EventType.PULL_REQUEST_CLOSED: EventTraits(Message("closed its pull request"), Tone.BAD, Trait.APP_TEXT),
    EventType.PULL_REQUEST_REOPENED: EventTraits(Message("reopened its pull request"), Tone.ACCENT),
    EventType.CLAIMED: EventTraits(Message("claimed it"), Tone.ACCENT, Trait.TAKES_CARD),
    EventType.RELEASED: EventTraits(Message("released it"), Tone.QUIET),
    EventType.RECLAIMED: EventTraits(Message("found that its holder was lost"), Tone.WARNING, Trait.APP_TEXT),
    EventType.HANDOFF_READ: EventTraits(Message("read the handoff"), Tone.QUIET),
    EventType.UNBLOCKED: EventTraits(Message("lifted the block"), Tone.GOOD),
    EventType.REVIEW: EventTraits(Message("asked for a review"), Tone.GOOD, Trait.REPORTS_WORK),
    EventType.DONE: EventTraits(Message("finished it"), Tone.GOOD),
    EventType.FORCED: EventTraits(Message("forced it to Done, without checks or a review"), Tone.BAD),
    EventType.CANCELLED: EventTraits(Message("cancelled it"), Tone.WARNING),
    EventType.REOPENED: EventTraits(Message("reopened it"), Tone.WARNING),
    EventType.PLAN: EventTraits(
        Message("saved a version of the plan"), Tone.ACCENT, Trait.OUTLASTS_COMPACTION | Trait.NOT_UNDONE
    ),
    EventType.PLAN_ATTACHED: EventTraits(
        Message("chose which version of the plan is in force"),
        Tone.ACCENT,
        Trait.OUTLASTS_COMPACTION | Trait.NOT_UNDONE | Trait.APP_TEXT,
    ),
    EventType.REBUILT: EventTraits(Message("rebuilt it from the journal"), Tone.WARNING, Trait.APP_TEXT),
    EventType.MERGED: EventTraits(Message("merged two versions of the card"), Tone.ACCENT),
    EventType.CUT_OFF: EventTraits(
        Message("found that the run had been cut off"), Tone.WARNING, Trait.APP_TEXT
    ),
    EventType.TIMED: EventTraits(Message("timed their work"), Tone.QUIET),
    EventType.NOT_PUSHED: EventTraits(Message("could not push its branch"), Tone.WARNING, Trait.APP_TEXT),
    EventType.PULLED: EventTraits(Message("changed its ticket"), Tone.QUIET),
    EventType.CLASH: EventTraits(
        Message("changed the same field of its ticket, and that value won"), Tone.WARNING
    ),
    EventType.REPLIED: EventTraits(
        Message("replied on its ticket"), Tone.GOOD, Trait.FEEDBACK | Trait.LOOKS_AT_CARD
    ),
    EventType.LINKED: EventTraits(Message("made a ticket for it"), Tone.ACCENT),
    EventType.UNLINKED: EventTraits(Message("took it off its link"), Tone.QUIET),
    EventType.VANISHED: EventTraits(Message("no longer lists its ticket"), Tone.WARNING, Trait.APP_TEXT),
    EventType.COMPACTED: EventTraits(
        Message("moved its older events to a snapshot"), Tone.QUIET, Trait.WHOLE_CARD | Trait.APP_TEXT
    ),
    EventType.SPLIT_PROPOSED: EventTraits(Message("proposed a split"), Tone.ACCENT, Trait.NOT_UNDONE),
    EventType.SPLIT: EventTraits(Message("split it into cards"), Tone.ACCENT),
    EventType.SPLIT_DECLINED: EventTraits(Message("kept it as one card"), Tone.QUIET),
    EventType.FOUND_WORK: EventTraits(
        Message("noticed other work, which now has cards"), Tone.ACCENT, Trait.OUTLASTS_COMPACTION
    ),
    EventType.READ_AHEAD: EventTraits(Message("read it, and had no questions"), Tone.QUIET, Trait.NOT_UNDONE),
    EventType.ASKED_AHEAD: EventTraits(Message("has questions before the work begins"), Tone.WARNING),
    EventType.EDITED: EventTraits(),
    EventType.MOVED: EventTraits(),
    EventType.ATTACHED: EventTraits(),
    EventType.DETACHED: EventTraits(),
    EventType.OUTSIDE: EventTraits(flags=Trait.NOT_UNDONE),
    EventType.UNDONE: EventTraits(),
    EventType.DEFINED: EventTraits(flags=Trait.ENDS_ATTEMPT),
    EventType.TRIAGED: EventTraits(flags=Trait.ENDS_ATTEMPT),
    EventType.PROGRESS: EventTraits(),
    EventType.COLUMNS: EventTraits(),
    EventType.IMPORTED: EventTraits(flags=Trait.NOT_UNDONE | Trait.APP_TEXT),
}


def traits_of(event_type: str) -> EventTraits:
    """An unknown type has none."""
    return TRAITS.get(event_type) or EventTraits()


@cache
def types_with(traits: Trait) -> frozenset[str]:
    """Those that have any of these."""
    return frozenset(event_type for event_type, known in TRAITS.items() if known.flags & traits)
