"""What a runtime tells those who have subscribed to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kanban_desktop.loop.status import FinishedJob, RunStatus
from kanban_desktop.ops.declarations import Change

if TYPE_CHECKING:
    from kanban_desktop.delivery.pull_request_following import PullNews
    from kanban_desktop.links.syncing import SyncConflict


@dataclass(frozen=True)
class RunChanged:
    """The run's status is new, whichever process it runs in."""


@dataclass(frozen=True)
class RunEnded:
    status: RunStatus


@dataclass(frozen=True)
class JobsChanged:
    """Checks or a landing outside a run have got further."""


@dataclass(frozen=True)
class JobEnded:
    """Checks, a landing or other work in git has ended, outside a run."""


@dataclass(frozen=True)
class LandingEnded:
    """Outside a run. A run has its landings in its history."""

    job: FinishedJob


@dataclass(frozen=True)
class TryChanged:
    """A card that is being tried has a new status, or none any more."""

    card: str


@dataclass(frozen=True)
class TryServing:
    """The program of a card that is being tried can now be opened in a browser."""

    card: str


@dataclass(frozen=True)
class LinksChanged:
    """The links, or how they stand."""


@dataclass(frozen=True)
class SyncConflicts:
    """Only those that have not been told before."""

    conflicts: Sequence["SyncConflict"]


@dataclass(frozen=True)
class PullRequestsChanged:
    """What has become of them, and errors that have not been told before."""

    news: Sequence["PullNews"]


@dataclass(frozen=True)
class Recovered:
    """A run was cut off, and the work that it left on these cards has been settled."""

    cards: Sequence[str]


@dataclass(frozen=True)
class SettingsProblems:
    problems: Sequence[str]


@dataclass(frozen=True)
class CardsAssigned:
    """Cards were given to AI so that they could be run, which the person may want to undo."""

    change: Change


@dataclass(frozen=True)
class Failed:
    """Work in the background has raised: a BoardError is a refusal, and anything else a bug."""

    error: BaseException


RuntimeEvent = (
    RunChanged
    | RunEnded
    | JobsChanged
    | JobEnded
    | LandingEnded
    | TryChanged
    | TryServing
    | LinksChanged
    | SyncConflicts
    | PullRequestsChanged
    | Recovered
    | SettingsProblems
    | CardsAssigned
    | Failed
)
