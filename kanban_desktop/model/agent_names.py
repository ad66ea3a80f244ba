"""The names by which cards and settings speak of agents and models."""

import re
from collections.abc import Iterable

from kanban_desktop.model.message import Message

# Those that a card's `preferredModel.<cli>` may name in MWNN Kanban, in its order.
CLIS = ("copilot", "codex", "claude-code", "cursor")
# The same program as `cursor`, drawing on its other usage pool.
CURSOR_OTHER = "cursor-other"
# These speak the Agent Client Protocol. A custom agent of the same name takes the place of one.
ACP_PRESETS = ("gemini", "opencode", "qwen")
NATIVE = (*CLIS, CURSOR_OTHER)
BUILT_IN = (*NATIVE, *ACP_PRESETS)
# Those that a card may name a model for.
ON_CARDS = (*CLIS, *ACP_PRESETS)
ASK, ORCHESTRATOR, CHAT = "ask", "orchestrator", "chat"
RESERVED = (ASK, ORCHESTRATOR, CHAT)

# Safe as one argument, even through a Windows .cmd shim.
_ARGUMENT = r"[A-Za-z0-9][A-Za-z0-9_.:/@+\[\]=,-]{0,199}"
ARGUMENT_WORDS = Message("a name with no spaces that starts with a letter or digit")


def is_argument(text: str) -> bool:
    """Names come from card files, which anyone may have written. None may pass for a flag."""
    return re.fullmatch(_ARGUMENT, text) is not None


def only_one(found: Iterable[str]) -> str:
    """The CLI to take unasked, if any. Installing an ACP agent does not change what a script gets."""
    names = [name for name in found if name in ON_CARDS]
    names = [name for name in names if name in CLIS] or names
    return names[0] if len(names) == 1 else ""


def per_cli(values: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
    """With a bare `preferredModel` spread over each CLI that has no value of its own."""
    named = dict(values)
    bare = named.pop("", "")
    return tuple(sorted(((dict.fromkeys(CLIS, bare) if bare else {}) | named).items()))
