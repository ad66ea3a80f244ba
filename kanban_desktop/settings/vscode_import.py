"""A project's MWNN Kanban settings in .vscode/settings.json, as settings of ours."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import json5

from kanban_desktop.model.agent_names import ASK, CLIS, NATIVE
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.settings import declared
from kanban_desktop.settings.declared import Setting
from kanban_desktop.settings.files import Key, Settings, SettingScope, checked, key_of

_PREFIX = "mwnn-kanban."
_MAX_BYTES = 256 * 1024
_PLAIN: dict[str, Setting[Any]] = {
    "aiLoopProvider": declared.AGENT,
    "aiLoopVerifyCards": declared.VERIFY_CARDS,
    "aiLoopReviewFreshDefinitions": declared.REVIEW_DEFINITIONS,
    "aiLoopMaxDispatches": declared.MAX_DISPATCHES,
    "aiLoopCliFallbackOrder": declared.FALLBACK,
    "usageOrchestratorExcludedClis": declared.EXCLUDED,
    "aiLoopModelEscalationEnabled": declared.ESCALATE,
    "aiLoopModelEscalationOverridesCardModel": declared.ESCALATE_CARD_MODELS,
}
_PER_AGENT: dict[str, Setting[Any]] = {
    "agentCliModels": declared.MODELS,
    "agentCliThinkingLevels": declared.THINKING,
    "aiLoopModelEscalationLadder": declared.LADDER,
    "agentCliPaths": declared.PATH,
}
_PER_STAGE = {
    "agentCliStageModels": declared.STAGE_MODEL,
    "agentCliStageThinkingLevels": declared.STAGE_THINKING,
}
_FALLBACK_ON = "aiLoopCliFallbackEnabled"
# It is read where it is, each time the board is looked for.
_BOARD_FOLDER = "boardFolder"


class VsCodeImport(NamedTuple):
    # For the board's settings. What the board sets already is not among them.
    values: dict[Key, Any]
    # What cannot be taken over, each with its reason.
    left_out: list[str]


def _entries(value: Any) -> list[tuple[str, Any]]:
    if not isinstance(value, dict):
        raise UsageError(Message("it should be an object."))
    return list(value.items())


def _translated(name: str, value: Any) -> Iterator[tuple[Key, Any]]:
    if name in _PLAIN:
        yield key_of(_PLAIN[name]), ASK if value == "prompt" else value
    elif setting := _PER_AGENT.get(name):
        for agent, names in _entries(value):
            yield key_of(setting, agent=agent), [names] if isinstance(names, str) else names
    elif setting := _PER_STAGE.get(name):
        for stage, rule in _entries(value):
            # The old form has one value for a stage, which holds for every CLI.
            for agent, agent_value in (rule if isinstance(rule, dict) else dict.fromkeys(CLIS, rule)).items():
                yield key_of(setting, stage=stage, agent=agent), agent_value
    elif name not in (_FALLBACK_ON, _BOARD_FOLDER):
        raise UsageError(Message("there is no such setting here."))


def _read(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(Message("it is over the limit of 256 KB"))
    text = path.read_text(encoding="utf-8-sig")
    values = json5.loads(text) if _PREFIX in text else {}
    return {name.removeprefix(_PREFIX): value for name, value in _entries(values) if name.startswith(_PREFIX)}


def _usable(key: Key, value: Any) -> tuple[Any, list[str]]:
    """What counts of a value, and why the rest does not. One bad entry leaves its list's others."""
    try:
        return checked(key, value, SettingScope.BOARD, list(NATIVE)), []
    except UsageError as error:
        entries = value if isinstance(value, list) and len(value) > 1 else []
        return [item for entry in entries for item in _usable(key, [entry])[0] or ()] or None, [str(error)]


def offer(project: Path, settings: Settings) -> VsCodeImport:
    path, found = project / ".vscode" / "settings.json", VsCodeImport({}, [])
    try:
        theirs = _read(path)
    except (OSError, ValueError, RecursionError, UsageError) as error:
        return VsCodeImport({}, [Message("{path} cannot be read: {error}", path=path, error=error)])
    if theirs.get(_FALLBACK_ON) is not True and theirs.pop("aiLoopCliFallbackOrder", None):
        found.left_out.append(f"{_PREFIX}aiLoopCliFallbackOrder: " + Message("fallback is turned off there."))
    for name, value in theirs.items():
        try:
            pairs = list(_translated(name, value))
        except UsageError as error:
            found.left_out.append(f"{_PREFIX}{name}: " + str(error))
            continue
        for key, their_value in pairs:
            counted, reasons = _usable(key, their_value)
            found.left_out.extend(f"{_PREFIX}{name}: " + reason for reason in reasons)
            if counted is not None and key not in settings.board:
                found.values[key] = counted
    return found
