"""The closed sets of words that files, the journal and JSON hold. Each member equals its stored string."""

from enum import StrEnum


class Stage(StrEnum):
    """What a card is held for."""

    # An agent that the loop started does these four.
    DEFINITION = "definition"
    TRIAGE = "triage"
    IMPLEMENTATION = "implementation"
    VERIFICATION = "verification"
    # The app holds a card for these three. The cards with the last two are the landing queue.
    CHECKS = "checks"
    ACCEPTED = "accepted"
    LANDING = "landing"
    # Held by someone whom the loop did not start: an agent in a terminal, or a person.
    CLAIM = "claim"


AGENT_STAGES = (Stage.DEFINITION, Stage.TRIAGE, Stage.IMPLEMENTATION, Stage.VERIFICATION)
# The stages that need the card's code, and a card that is assigned to AI.
CODE_STAGES = (Stage.IMPLEMENTATION, Stage.VERIFICATION)


class Outcome(StrEnum):
    """How an agent's attempt ended."""

    DONE = "done"
    BLOCKED = "blocked"
    FAILED = "failed"
    UNLAUNCHABLE = "unlaunchable"
    # Its report is kept, but could not be written to the card.
    UNRECORDED = "unrecorded"
    # Its allowance is spent.
    INTERRUPTED = "interrupted"
    STOPPED = "stopped"
    BUDGET = "budget"


class Cause(StrEnum):
    """Why an attempt gave no result."""

    # These are read from what the agent's CLI printed.
    ALLOWANCE = "allowance"
    RATE_LIMIT = "rate_limit"
    SIGN_IN = "sign_in"
    NETWORK = "network"
    MODEL = "model"
    THINKING = "thinking"
    ERROR = "error"
    # The loop finds these by itself.
    BLOCKED = "blocked"
    NO_EVIDENCE = "no_evidence"
    CANCELLED = "cancelled"
    COST_CAP = "cost_cap"
    # The card's worktree could not be prepared.
    WORKSPACE = "workspace"


class VerifierVerdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    HUMAN = "human"


class Role(StrEnum):
    """What a column is for. MWNN Kanban resets a board that has any other."""

    BACKLOG = "backlog"
    READY = "ready"
    IN_PROGRESS = "in-progress"
    VERIFY = "verify"
    DONE = "done"
    CUSTOM = "custom"


class Status(StrEnum):
    """A card's `status` in JSON: its column's role, unless it is blocked or cancelled."""

    BACKLOG = "backlog"
    TODO = "todo"
    DOING = "doing"
    BLOCKED = "blocked"
    REVIEW = "review"
    DONE = "done"
    CANCELLED = "cancelled"


class ActorKind(StrEnum):
    PERSON = "person"
    AGENT = "agent"
    LOOP = "loop"
    # An edit that was found in a file.
    OUTSIDE = "outside"


class AssigneeKind(StrEnum):
    AI = "ai"
    HUMAN = "human"


class Tone(StrEnum):
    """The colour in which something is shown."""

    QUIET = "quiet"
    ACCENT = "accent"
    GOOD = "good"
    WARNING = "warning"
    BAD = "bad"


class CardState(StrEnum):
    """What a card's status line says."""

    # Its file was deleted while the drawer shows it.
    GONE = "gone"
    BROKEN = "broken"
    # Another file has its id.
    TWIN = "twin"
    # Its column does not exist.
    LOST = "lost"
    RUNNING = "running"
    # Its agent waits for a permission.
    ASKS = "permission"
    CANCELLED = "cancelled"
    IDLE = "idle"
    UNLANDED = "unlanded"
    FORCED = "forced"
    FAILED = "failed"
    DONE = "done"
    BLOCKED = "blocked"
    # Its agent ran out of usage.
    ALLOWANCE = "allowance"
    REVIEW = "review"
    # It waits for its pull request to be merged.
    PULL_REQUEST = "pull-request"
    # For another card.
    WAITING = "waiting"
    # For its children.
    PARENT = "parent"
    ON_HOLD = "on-hold"
    FINISHED = "finished"
    UNCHECKED = "unchecked"
    # Someone holds its ticket at the source.
    ELSEWHERE = "elsewhere"
    # Its ticket is gone, or someone else's.
    TICKET_LOST = "ticket-lost"
    # It has an unread handoff.
    HANDED = "handed"
    # It is assigned to a person.
    YOURS = "yours"
    QUEUED = "queued"
    UNDEFINED = "undefined"
    STOPPED = "stopped"
    UNTRIAGED = "untriaged"


class BlockKind(StrEnum):
    """Why a card waits for a person."""

    # An agent's or a person's own words. Only an answer, or an edit of the card, lifts it.
    QUESTION = "question"
    # The fix attempts are used up. Checks that no longer fail lift it too.
    CHECK_FAILED = "check_failed"
    DEFINITION_REVIEW = "definition_review"
    NO_VALID_REPORT = "no_valid_report"
    # Its ticket is blocked at the source.
    TICKET = "ticket"
    # Definition proposes to split it. Adding or declining the split lifts it too.
    TOO_BIG = "too_big"
    # An agent's questions from before the work. They can be answered one at a time.
    EARLY_QUESTION = "early_question"


class StopKind(StrEnum):
    """Why a card's last attempt, or its landing, ended early."""

    FAILED = "failed"
    # A person stopped the run or the card.
    REQUESTED = "requested"
    # The app was asked to end, as at a shutdown or when its terminal closes.
    SHUTDOWN = "shutdown"
    # The lease lapsed or was taken away, as when the server is out of reach for too long.
    LEASE_LOST = "lease_lost"
    # The card was moved, reassigned or deleted, or someone took its ticket.
    WITHDRAWN = "withdrawn"
    OUT_OF_USAGE = "out_of_usage"
    BUDGET = "budget"
    # The app was killed during the attempt.
    CUT_OFF = "cut_off"
    NO_VALID_REPORT = "no_valid_report"
    # Its file was edited to move it on while the agent still worked.
    UNCONFIRMED = "unconfirmed"
    NOT_LANDED = "not_landed"


class TicketLoss(StrEnum):
    """Why a card's ticket is no longer ours to work on."""

    # Deleted or archived, or in a project that we have left.
    GONE = "gone"
    REASSIGNED = "reassigned"


class TokenRole(StrEnum):
    ADMIN = "admin"
    PROJECT = "project"


class LandingOutcome(StrEnum):
    """Each is also the type of the event that records it."""

    LANDED = "landed"
    PULL_REQUEST = "pull_request"
    CONFLICT = "conflict"
    NOT_LANDED = "not_landed"


class PullRequestState(StrEnum):
    # It has all of the card's work.
    OPEN = "open"
    # It is open, and the card has been sent back or has newer work. The next accept updates it.
    OUTDATED = "outdated"
    CLOSED = "closed"
    MERGED = "merged"


class ProofState(StrEnum):
    """A task's `proof` in JSON."""

    PASSED = "passed"
    FAILED = "failed"
    UNPROVEN = "unproven"


class ProofKind(StrEnum):
    """What the app's checks showed."""

    PASSED = "passed"
    FAILED = "failed"
    UNPROVEN = "unproven"
    # Unproven, and no cause for alarm: a refactoring, docs or a new version number.
    NOTHING_BROKE = "nothing_broke"
    # A check fails on its base too. It is checked again when the base or the profile changes.
    WAITS_FOR_BASE = "waits_for_base"

    @property
    def state(self) -> ProofState:
        return ProofState(self) if self in (ProofKind.PASSED, ProofKind.FAILED) else ProofState.UNPROVEN
