"""Every setting, declared once with its kind, default and help."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from kanban_desktop.model.agent_names import ASK, CLIS
from kanban_desktop.model.message import Message
from kanban_desktop.settings import value_kinds
from kanban_desktop.settings.value_kinds import SettingKind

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
    return Setting(key, value_kinds.FLAG, False, title, text)


AGENT = Setting(
    "loop.agent",
    value_kinds.AGENT,
    ASK,
    Message("Agent"),
    Message("The orchestrator spreads it over your CLIs by their usage; chat hands you each prompt."),
)
VERIFY_CARDS = _flag(
    "loop.verify_cards",
    Message("Verify cards"),
    Message("An agent verifies each card. With its pass and the app's checks, the card lands by itself."),
)
STACK = _flag(
    "loop.stack",
    Message("Run chains"),
    Message("A card starts from the finished work of those that it waits for, while they wait for review."),
)
VERIFIER = Setting(
    "loop.verifier",
    value_kinds.AGENT,
    "",
    Message("Verifier"),
    Message("The agent that verifies, if not the one that runs the loop."),
)
STAGE_AGENT = Setting(
    "stages.{stage}.agent",
    value_kinds.AGENT,
    "",
    Message("Agent"),
    Message("The agent for one stage."),
)
STAGE_INSTRUCTIONS = Setting(
    "stages.{stage}.instructions",
    value_kinds.TEXT,
    "",
    Message("Instructions"),
    Message("Your own words, which are added to the stage's prompt."),
)
ASK_PERMISSIONS = _flag(
    "loop.ask_permissions",
    Message("Ask for permissions"),
    Message("When an agent wants what its stage does not allow, ask you instead of refusing."),
)
ANSWER_MINUTES: Setting[float] = Setting(
    "loop.answer_minutes",
    value_kinds.MINUTES,
    10,
    Message("Answer minutes"),
    Message("How long an agent waits for you: for a permission, or for a note after an interrupt."),
)
REVIEW_DEFINITIONS = _flag(
    "loop.review_definitions",
    Message("Review definitions"),
    Message("Block a freshly defined card until you answer or edit it."),
)
ISOLATION = Setting(
    "loop.isolation",
    value_kinds.one_of("worktree", "in-place"),
    "worktree",
    Message("Isolation"),
    Message("A branch and worktree for each card, or the project's own folder, one card at a time."),
)
PARALLEL = Setting(
    "loop.parallel",
    value_kinds.AT_LEAST_ONE,
    1,
    Message("Agents at once"),
    Message("How many cards are worked on at the same time, in worktrees."),
)
FIX_ATTEMPTS = Setting(
    "loop.fix_attempts",
    value_kinds.COUNT,
    1,
    Message("Fix attempts"),
    Message(
        "How often a card goes back to its agent: for a failed check, a missing test or the verifier's fail."
    ),
)
CHECK_MINUTES: Setting[float] = Setting(
    "loop.check_minutes",
    value_kinds.MINUTES,
    15,
    Message("Check minutes"),
    Message("Stop a check or a setup that runs for this long."),
)
HELD_LINES_MINUTES: Setting[float] = Setting(
    "loop.held_lines_minutes",
    value_kinds.MINUTES_OR_OFF,
    5,
    Message("Held lines minutes"),
    Message("How long to try which of a card's lines its tests hold; 0 is off."),
)

AUTOMATIC_ENVIRONMENT = Setting(
    "worktrees.environment",
    value_kinds.FLAG,
    True,
    Message("Automatic environment"),
    Message("Give each worktree its own copy of the project's installed dependencies and generated files."),
)
SETUP = _list(
    "worktrees.setup",
    value_kinds.COMMAND,
    Message("Setup command"),
    Message("Runs in each new worktree, such as `npm ci`. No shell."),
)
RUN = _list(
    "worktrees.run",
    value_kinds.COMMAND,
    Message("Run command"),
    Message("What Try it starts in a card's worktree, with a free port in the variable PORT. No shell."),
)
COPIED = _list(
    "worktrees.copy",
    value_kinds.PATHS,
    Message("Files to copy"),
    Message("Files that git does not have and a worktree needs, such as .env. They are never committed."),
)
PUSH = _flag(
    "worktrees.push",
    Message("Push branches"),
    Message(
        "On a server's board, push each card's branch, so that other machines can go on with it or land it."
    ),
)
PULL_REQUESTS = _flag(
    "worktrees.pull_requests",
    Message("Accept opens a pull request"),
    Message("For a protected branch on GitHub. The card is done when its pull request is merged."),
)
WORKTREE_FOLDER = Setting(
    "worktrees.folder",
    value_kinds.FOLDER,
    "",
    Message("Folder"),
    Message("Where new worktrees go, if not in your data folder."),
    user_only=True,
)
EDITOR = _list(
    "worktrees.editor",
    value_kinds.COMMAND,
    Message("Editor"),
    Message("The command that opens a card's worktree, such as `code`. With none, one is looked for."),
    user_only=True,
)

ON, OFF = "on", "off"
SANDBOX_MODE = Setting(
    "sandbox.mode",
    value_kinds.one_of(OFF, ON),
    OFF,
    Message("Sandbox"),
    Message("Keep agents, checks and setup commands from your keys, your checkout and your other projects."),
    user_only=True,
)
SANDBOX_READ = _list(
    "sandbox.read",
    value_kinds.FULL_PATHS,
    Message("Paths to read"),
    Message("Further files and folders that every sandbox shows."),
    user_only=True,
)
SANDBOX_WRITE = _list(
    "sandbox.write",
    value_kinds.FULL_PATHS,
    Message("Paths to write"),
    Message("Further files and folders that every sandbox can change."),
    user_only=True,
)
SANDBOX_VARIABLES = _list(
    "sandbox.variables",
    value_kinds.VARIABLES,
    Message("Variables to pass"),
    Message("Those that every sandbox gets, though they look like secrets. `*` stands for anything."),
    user_only=True,
)

MAX_DISPATCHES = Setting(
    "loop.max_dispatches",
    value_kinds.COUNT,
    0,
    Message("Dispatch budget"),
    Message("Launch at most this many agents in a run; 0 is no cap."),
)
MAX_COST: Setting[float] = Setting(
    "loop.max_cost",
    value_kinds.DOLLARS,
    0,
    Message("Spending cap"),
    Message("End a run once its CLIs report this many dollars; 0 is no cap. A board can only lower yours."),
)
IDLE_MINUTES: Setting[float] = Setting(
    "loop.idle_minutes",
    value_kinds.MINUTES,
    20,
    Message("Idle minutes"),
    Message("Stop an agent that prints nothing for this long."),
)
STAGE_MINUTES: Setting[float] = Setting(
    "loop.stage_minutes",
    value_kinds.MINUTES,
    120,
    Message("Stage minutes"),
    Message("Stop an agent that runs for this long."),
)
FALLBACK = _list(
    "loop.fallback",
    value_kinds.AGENTS,
    Message("Fallback"),
    Message("Agents that take over, in order, when an allowance is spent."),
)
EXCLUDED = _list(
    "loop.orchestrator_excludes",
    value_kinds.AGENTS,
    Message("Orchestrator leaves out"),
    Message("CLIs that it neither asks nor uses."),
)
WAIT_FOR_RESET = _flag(
    "loop.wait_for_reset",
    Message("Wait for a reset"),
    Message("With no allowance left, go on when one resets."),
)
COMMIT_BOARD = _flag(
    "loop.commit_board",
    Message("Commit the board"),
    Message("At a run's end, commit the board's files, and nothing else."),
)
ESCALATE = _flag(
    "loop.escalate",
    Message("Escalate"),
    Message("Retry a blocked attempt, or one with no report, with the ladder's next model."),
)
ESCALATE_CARD_MODELS = _flag(
    "loop.escalate_card_models",
    Message("Escalate past a card's model"),
    Message("Do so even when the card names its own model."),
)

KEEP_AWAKE = Setting(
    "loop.keep_awake",
    value_kinds.FLAG,
    True,
    Message("Keep the computer awake"),
    Message("While a run goes on. The screen may still lock, and closing the lid may still put it to sleep."),
    user_only=True,
)
NO_WORK_ALERT = _flag(
    "loop.no_work_alert",
    Message("Alert when there is no work"),
    Message("Say so once, when a run finds nothing to do."),
)
ALERT_COMMAND = _list(
    "loop.alert_command",
    value_kinds.COMMAND,
    Message("Alert command"),
    Message("Runs for that alert, instead of a desktop notification. No shell."),
    user_only=True,
)

LEASE_MINUTES: Setting[float] = Setting(
    "sessions.lease_minutes",
    value_kinds.MINUTES,
    15,
    Message("Lease minutes"),
    Message("How long a claim lasts. Each command renews it."),
)
GRACE_MINUTES: Setting[float] = Setting(
    "sessions.grace_minutes",
    value_kinds.MINUTES,
    10,
    Message("Grace minutes"),
    Message("An agent that is silent for this long loses its cards, unless its process is known to run."),
)
PROJECT_NAME = Setting(
    "project.name",
    value_kinds.TEXT,
    "",
    Message("Project name"),
    Message("What commands call the project, if not by its folder's name."),
)

CHAT_OPENS = Setting(
    "chat.opens",
    value_kinds.one_of("", *CLIS),
    "",
    Message("Chat opens"),
    Message("The CLI that `chat` opens in a terminal. With none, it only copies the prompt."),
)
TERMINAL = _list(
    "chat.terminal",
    value_kinds.COMMAND,
    Message("Terminal"),
    Message("A command that runs the script after it, such as `kitty -e`. With none, one is looked for."),
    user_only=True,
)

PATH = Setting(
    "agents.{agent}.path",
    value_kinds.TEXT,
    "",
    Message("Path"),
    Message("The program, if it is not found by itself."),
    user_only=True,
)
COMMAND = _list(
    "agents.{agent}.command",
    value_kinds.COMMAND,
    Message("Command"),
    Message("A custom agent's program and arguments."),
    user_only=True,
)
PLAIN, ACP = "plain", "acp"
PROTOCOL = Setting(
    "agents.{agent}.protocol",
    value_kinds.one_of(PLAIN, ACP),
    PLAIN,
    Message("Protocol"),
    Message(
        "Whether a custom agent reads a prompt and prints a report, or speaks the Agent Client Protocol."
    ),
    user_only=True,
)
IGNORE_KEY = Setting(
    "agents.{agent}.ignore_api_key",
    value_kinds.FLAG,
    False,
    Message("Ignore an API key"),
    Message("Keep a key in your environment from it, so that it uses your sign-in."),
    user_only=True,
)
AGENT_SANDBOX_READ = _list(
    "agents.{agent}.sandbox_read",
    value_kinds.FULL_PATHS,
    Message("Sandbox: paths to read"),
    Message("Further files and folders that its sandbox shows."),
    user_only=True,
)
AGENT_SANDBOX_WRITE = _list(
    "agents.{agent}.sandbox_write",
    value_kinds.FULL_PATHS,
    Message("Sandbox: paths to write"),
    Message("Further files and folders that it can change in the sandbox, such as a custom agent's state."),
    user_only=True,
)
AGENT_SANDBOX_VARIABLES = _list(
    "agents.{agent}.sandbox_variables",
    value_kinds.VARIABLES,
    Message("Sandbox: variables to pass"),
    Message("Those that it gets in the sandbox, though they look like secrets."),
    user_only=True,
)
MODELS = _list(
    "agents.{agent}.models",
    value_kinds.NAMES,
    Message("Models"),
    Message("Its models; the first is the default."),
)
THINKING = _list(
    "agents.{agent}.thinking",
    value_kinds.NAMES,
    Message("Thinking levels"),
    Message("Its levels; the first is the default."),
)
LADDER = _list(
    "agents.{agent}.ladder",
    value_kinds.NAMES,
    Message("Ladder"),
    Message("The models to escalate through, cheapest first."),
)
STAGE_MODEL = Setting(
    "stages.{stage}.{agent}.model",
    value_kinds.NAME,
    "",
    Message("Model"),
    Message("The model for one stage."),
)
STAGE_THINKING = Setting(
    "stages.{stage}.{agent}.thinking",
    value_kinds.NAME,
    "",
    Message("Thinking"),
    Message("The level for one stage."),
)

ALL: tuple[Setting[Any], ...] = tuple(
    value for value in list(globals().values()) if isinstance(value, Setting)
)
