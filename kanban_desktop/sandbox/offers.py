"""Which refusals a button may allow. A person who means it can open most of the rest by a command."""

from pathlib import Path

from kanban_desktop.model.sandboxing import Opening, OpeningKind
from kanban_desktop.process.bubblewrap import real_path
from kanban_desktop.sandbox import git_mounts, openings, system_folders, toolchains, variables
from kanban_desktop.sandbox.places import Places

# What is written there, the person's desktop, shell or git runs.
_OBEYED = tuple(f"$XDG_CONFIG_HOME/{name}" for name in ("autostart", "systemd", "fish", "git"))
_WITH_LOGINS = (
    "$CLAUDE_CONFIG_DIR",
    "$CODEX_HOME",
    "$COPILOT_HOME",
    "$QWEN_HOME",
    "$HOME/.gemini",
    "$HOME/.cursor",
)
_START_UP_ENDINGS = ("rc", "profile", "env", "login", "aliases")


def _is_a_shells_file(path: Path, places: Places) -> bool:
    """Or any other hidden file at the top of the home folder, such as a history."""
    is_dotfile = path.parent == real_path(places.home) and path.name.startswith(".") and not path.is_dir()
    return is_dotfile and (path.exists() or path.name.endswith(_START_UP_ENDINGS))


def _protected_from(kind: OpeningKind, project: Path | None, places: Places) -> list[Path]:
    folders = [*system_folders.keys(places), *places.all(_WITH_LOGINS)]
    if kind is OpeningKind.WRITE:
        folders += [*system_folders.SYSTEM, *toolchains.found(places), *places.all(_OBEYED)]
        folders += [git_mounts.top_of(project) or project] if project else []
    return [folder for folder in map(real_path, folders) if not places.is_too_wide(folder)]


def can_allow(opening: Opening, project: Path | None, places: Places) -> bool:
    if not (named := openings.path_of(opening)):
        return opening.name not in variables.OF_THE_DESKTOP
    path = real_path(named)
    if places.is_too_wide(path) or path.is_socket() or _is_a_shells_file(path, places):
        return False
    protected = _protected_from(opening.kind, project, places)
    overlaps = any(path.is_relative_to(folder) or folder.is_relative_to(path) for folder in protected)
    return not overlaps and not openings.is_forbidden(opening, project)
