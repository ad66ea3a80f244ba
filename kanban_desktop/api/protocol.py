"""Teaching a project's agents the board: a block in AGENTS.md, a skill, and the MCP server's entry."""

import json
import os
import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from kanban_desktop.bundled import resource_text
from kanban_desktop.model.errors import BoardError, UnreadableError
from kanban_desktop.ops.declarations import Help, Here, runs_here
from kanban_desktop.store import disk

# agent-kanban's, so that its block is replaced and not joined by a second.
BEGIN, END = "<!-- agent-kanban:begin -->", "<!-- agent-kanban:end -->"
_SKILLS = (".claude/skills/kanban/SKILL.md", ".agents/skills/kanban/SKILL.md")
_SERVER = {"command": "kanban", "args": ["mcp"]}


class FileState(StrEnum):
    CURRENT = "current"
    OUTDATED = "outdated"
    WRITTEN = "written"


def _lines_with(marker: str, text: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?m)(?:^|(?<=\A\ufeff))[ \t]*{marker}(?=[ \t]*\r?$)", text))


def _with_block(text: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    block = f"{BEGIN}\n{resource_text('protocol/block.md')}{END}".replace("\n", newline)
    begins, ends = _lines_with(BEGIN, text), _lines_with(END, text)
    if not (begins or ends):
        gap = ""
        if text.lstrip("\ufeff"):
            gap = newline if text.endswith("\n") else newline * 2
        return f"{text}{gap}{block}{newline}"
    if len(begins) != 1 or len(ends) != 1 or ends[0].start() < begins[0].start():
        raise UnreadableError(f"it needs one {BEGIN} and, after it, one {END}")
    return text[: begins[0].start()] + block + text[ends[0].end() :]


def _skill(text: str) -> str:
    wanted = resource_text("protocol/skill.md") + resource_text("protocol/block.md")
    return text if text.replace("\r\n", "\n") == wanted else wanted


def _with_server(text: str) -> str:
    try:
        values = json.loads(text.removeprefix("\ufeff").strip() or "{}")
        # An entry that is there may have been given a path or variables on purpose.
        if "kanban" in values.setdefault("mcpServers", {}):
            return text
        values["mcpServers"]["kanban"] = _SERVER
    except (ValueError, AttributeError, TypeError) as error:
        raise UnreadableError("it is not a JSON object with `mcpServers`") from error
    return json.dumps(values, indent=2, ensure_ascii=False) + "\n"


@runs_here("protocol.install", "install-protocol")
def install(
    at: Here,
    file: Annotated[str, Help("the file in the project; AGENTS.md by default", ("--file",))] = "AGENTS.md",
    check: Annotated[bool, Help("write nothing; exit with 2 if anything is outdated", ("--check",))] = False,
    skill: Annotated[bool, Help("also install the agent skill", ("--skill",))] = False,
    mcp: Annotated[bool, Help("also register the MCP server in .mcp.json", ("--mcp",))] = False,
) -> dict[str, Any]:
    """Teach the project's agents to use the board, in one marked block of AGENTS.md."""
    project, edits = at.board.folder.project, {file: _with_block}
    if skill:
        edits |= dict.fromkeys(_SKILLS, _skill)
    if mcp:
        edits[".mcp.json"] = _with_server
    outdated: dict[Path, str] = {}
    files = []
    if_changed = FileState.OUTDATED if check else FileState.WRITTEN
    for name, edit in edits.items():
        # AGENTS.md is often a link to CLAUDE.md. One that came with a clone may lead anywhere.
        path = disk.typed_path(name, project)
        if not (path.is_relative_to(project) or os.path.isabs(os.path.expanduser(name))):
            raise BoardError(f"{name} leads out of the project, to {path}. Nothing was written.")
        try:
            old = disk.read_text(path) if os.path.lexists(path) else ""
            if (new := edit(old)) != old:
                outdated[path] = new
        except UnreadableError as error:
            raise BoardError(f"{name} was left as it is, and nothing was written: {error}.") from error
        files.append({"file": name, "state": FileState.CURRENT if new == old else if_changed})
    if not check:
        for path, text in outdated.items():
            disk.replace_text(path, text)
    return {"ok": not (check and outdated), "files": files}
