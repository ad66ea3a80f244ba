"""Every setting, declared once with its kind, default and help."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from kanban_desktop.model.agent_names import ASK, CLIS
from kanban_desktop.settings import kinds
from kanban_desktop.settings.kinds import SettingKind

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Setting(Generic[T]):
    # `{agent}` and `{stage}` stand for a name.
    key: str
    kind: SettingKind
    default: T
    title: str
    help: str
    # A board arrives with a clone, so it has no say in what program runs.
    user_only: bool = False


def _list(
    key: str, kind: SettingKind, title: str, text: str, *, user_only: bool = False
) -> Setting[list[str]]:
    return Setting(key, kind, [], title, text, user_only)


def _flag(key: str, title: str, text: str) -> Setting[bool]:
    return Setting(key, kinds.FLAG, False, title, text)


AGENT = Setting(
    "loop.agent",
    kinds.AGENT,
    ASK,
    "Agent",
    "The orchestrator spreads it over your CLIs by their usage; chat hands you each prompt.",
)
VERIFY_CARDS = _flag(
    "loop.verify_cards",
    "Verify cards",
    "An agent verifies each card. With its pass and the app's checks, the card lands by itself.",
)
VERIFIER = Setting(
    "loop.verifier",
    kinds.AGENT,
    "",
    "Verifier",
    "The agent that verifies, if not the one that runs the loop.",
)
REVIEW_DEFINITIONS = _flag(
    "loop.review_definitions",
    "Review definitions",
    "Block a freshly defined card until you answer or edit it.",
)
ISOLATION = Setting(
    "loop.isolation",
    kinds.one_of("worktree", "in-place"),
    "worktree",
    "Isolation",
    "A branch and worktree for each card, or the project's own folder, one card at a time.",
)
PARALLEL = Setting(
    "loop.parallel",
    kinds.AT_LEAST_ONE,
    1,
    "Agents at once",
    "How many cards are worked on at the same time, in worktrees.",
)
FIX_ATTEMPTS = Setting(
    "loop.fix_attempts",
    kinds.COUNT,
    1,
    "Fix attempts",
    "How often a card goes back to its agent: for a failed check, a missing test or the verifier's fail.",
)
CHECK_MINUTES: Setting[float] = Setting(
    "loop.check_minutes",
    kinds.MINUTES,
    15,
    "Check minutes",
    "Stop a check or a setup that runs for this long.",
)
HELD_LINES_MINUTES: Setting[float] = Setting(
    "loop.held_lines_minutes",
    kinds.MINUTES_OR_OFF,
    5,
    "Held lines minutes",
    "How long to try which of a card's lines its tests hold; 0 is off.",
)

AUTOMATIC_ENVIRONMENT = Setting(
    "worktrees.environment",
    kinds.FLAG,
    True,
    "Automatic environment",
    "Give each worktree its own copy of the project's installed dependencies and generated files.",
)
SETUP = _list(
    "worktrees.setup",
    kinds.COMMAND,
    "Setup command",
    "Runs in each new worktree, such as `npm ci`. No shell.",
)
COPIED = _list(
    "worktrees.copy",
    kinds.PATHS,
    "Files to copy",
    "Files that git does not have and a worktree needs, such as .env. They are never committed.",
)
PUSH = _flag(
    "worktrees.push",
    "Push branches",
    "On a server's board, push each card's branch, so that other machines can go on with it or land it.",
)
WORKTREE_FOLDER = Setting(
    "worktrees.folder",
    kinds.FOLDER,
    "",
    "Folder",
    "Where new worktrees go, if not in your data folder.",
    True,
)

MAX_DISPATCHES = Setting(
    "loop.max_dispatches",
    kinds.COUNT,
    0,
    "Dispatch budget",
    "Launch at most this many agents in a run; 0 is no cap.",
)
IDLE_MINUTES: Setting[float] = Setting(
    "loop.idle_minutes", kinds.MINUTES, 20, "Idle minutes", "Stop an agent that prints nothing for this long."
)
STAGE_MINUTES: Setting[float] = Setting(
    "loop.stage_minutes", kinds.MINUTES, 120, "Stage minutes", "Stop an agent that runs for this long."
)
FALLBACK = _list(
    "loop.fallback", kinds.AGENTS, "Fallback", "Agents that take over, in order, when an allowance is spent."
)
EXCLUDED = _list(
    "loop.orchestrator_excludes",
    kinds.AGENTS,
    "Orchestrator leaves out",
    "CLIs that it neither asks nor uses.",
)
WAIT_FOR_RESET = _flag(
    "loop.wait_for_reset", "Wait for a reset", "With no allowance left, go on when one resets."
)
COMMIT_BOARD = _flag(
    "loop.commit_board", "Commit the board", "At a run's end, commit the board's files, and nothing else."
)
ESCALATE = _flag(
    "loop.escalate",
    "Escalate",
    "Retry a blocked attempt, or one with no report, with the ladder's next model.",
)
ESCALATE_CARD_MODELS = _flag(
    "loop.escalate_card_models",
    "Escalate past a card's model",
    "Do so even when the card names its own model.",
)

NO_WORK_ALERT = _flag(
    "loop.no_work_alert", "Alert when there is no work", "Say so once, when a run finds nothing to do."
)
ALERT_COMMAND = _list(
    "loop.alert_command",
    kinds.COMMAND,
    "Alert command",
    "Runs for that alert, instead of a desktop notification. No shell.",
    user_only=True,
)

LEASE_MINUTES: Setting[float] = Setting(
    "sessions.lease_minutes",
    kinds.MINUTES,
    15,
    "Lease minutes",
    "How long a claim lasts. Each command renews it.",
)
GRACE_MINUTES: Setting[float] = Setting(
    "sessions.grace_minutes",
    kinds.MINUTES,
    10,
    "Grace minutes",
    "An agent that is silent for this long loses its cards, unless its process is known to run.",
)
PROJECT_NAME = Setting(
    "project.name",
    kinds.TEXT,
    "",
    "Project name",
    "What commands call the project, if not by its folder's name.",
)

CHAT_OPENS = Setting(
    "chat.opens",
    kinds.one_of("", *CLIS),
    "",
    "Chat opens",
    "The CLI that `chat` opens in a terminal. With none, it only copies the prompt.",
)
TERMINAL = _list(
    "chat.terminal",
    kinds.COMMAND,
    "Terminal",
    "A command that runs the script after it, such as `kitty -e`. With none, one is looked for.",
    user_only=True,
)

PATH = Setting(
    "agents.{agent}.path", kinds.TEXT, "", "Path", "The program, if it is not found by itself.", True
)
COMMAND = _list(
    "agents.{agent}.command",
    kinds.COMMAND,
    "Command",
    "A custom agent's program and arguments.",
    user_only=True,
)
MODELS = _list("agents.{agent}.models", kinds.NAMES, "Models", "Its models; the first is the default.")
THINKING = _list(
    "agents.{agent}.thinking", kinds.NAMES, "Thinking levels", "Its levels; the first is the default."
)
LADDER = _list(
    "agents.{agent}.ladder", kinds.NAMES, "Ladder", "The models to escalate through, cheapest first."
)
STAGE_MODEL = Setting("stages.{stage}.{agent}.model", kinds.NAME, "", "Model", "The model for one stage.")
STAGE_THINKING = Setting(
    "stages.{stage}.{agent}.thinking", kinds.NAME, "", "Thinking", "The level for one stage."
)

ALL: tuple[Setting[Any], ...] = tuple(
    value for value in list(globals().values()) if isinstance(value, Setting)
)
