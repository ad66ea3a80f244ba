"""Where things are in a board's folder, and how a new one is made."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from kanban_desktop.bundled import resource_text
from kanban_desktop.model.by_value import ByValue
from kanban_desktop.model.columns import DEFAULT_COLUMNS
from kanban_desktop.model.errors import BoardError, NoBoardError
from kanban_desktop.model.message import Message
from kanban_desktop.process import checkouts
from kanban_desktop.store import columns_file, disk, folder_setting

# The board's folder, unless a setting names another. The check profile is always here.
NAME = ".mwnn"
ATTACHMENTS = "attachments"
TEMPLATES = "templates"
_PROFILE = "verification.json"
# A file in git's own folder for each worktree that the app has made.
WORKTREE_MARK = "kanban-worktree"
# A file in git's own folder -> the command that is halfway.
UNFINISHED_GIT = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_GITATTRIBUTES = "journal/*.jsonl merge=union\narchive/*.md merge=union\n"
# The project and folder of each board that this process has open, by the id of what opened it.
# Such a board stays where it is while git or an agent changes the setting.
_OPEN: dict[int, tuple[Path, str]] = {}


def _in_main_checkout(here: Path, *, from_a_card_too: bool = True) -> Path | None:
    """From a linked worktree, the place that has the one real board. Without starting git, which is slow."""
    top = checkouts.top_of(here)
    if not top or not (top / ".git").is_file():
        return None
    with suppress(OSError, ValueError, KeyError):
        own = top / os.fsdecode((top / ".git").read_bytes()).removeprefix("gitdir:").strip()
        if (own / WORKTREE_MARK).exists():
            return (
                Path(json.loads((own / WORKTREE_MARK).read_bytes())["project"]) if from_a_card_too else None
            )
        common = (own / os.fsdecode((own / "commondir").read_bytes()).strip()).resolve()
        return common.parent / here.relative_to(top) if common.name == ".git" else None
    return None


def _use_of(root: Path) -> int:
    """2 for a board that this app has worked on, 1 for any other, and 0 for no board."""
    if os.path.exists(root / "local" / "remote"):
        return 2
    if not os.path.exists(root / "columns.json"):
        return 0
    return 2 if os.path.exists(root / "journal") else 1


def _project_above(root: Path) -> Path | None:
    """The project whose setting names this board's folder."""
    if not _use_of(root) or (root.name == NAME and os.path.exists(root / _PROFILE)):
        return None
    top = checkouts.top_of(root.parent)
    for project in root.parents[1 if root.name == NAME else 0 :]:
        if top and not project.is_relative_to(top):
            break
        if BoardFolder(project).root == root:
            return project
    return None


@dataclass(frozen=True, eq=False, repr=False)
class BoardFolder(ByValue):
    """The paths of one project's board, which need not exist."""

    project: Path
    # The top of the person's own linked worktree, if they came to the board from one.
    opened_from: Path | None = field(default=None, compare=False)

    @classmethod
    def at(cls, path: Path) -> "BoardFolder":
        """`path` is the project's folder or its board's."""
        path = Path(os.path.expanduser(path)).absolute()
        if path.name == NAME:
            project = disk.typed_path(str(path.parent))
            return cls(_project_above(project / NAME) or project)
        path = disk.typed_path(str(path))
        # A project can have a columns.json of its own.
        return cls(path if _use_of(path / NAME) else _project_above(path) or path)

    @classmethod
    def find(cls, start: Path) -> "BoardFolder":
        here = cls.at(start).project
        # A project's own tests that run `kanban` in a worktree must not reach the real board.
        main = None if "KANBAN_CHECK" in os.environ else _in_main_checkout(here)
        passed = []
        for start in filter(None, (main, here)):
            for project in (start, *start.parents):
                if (found := cls(project)).exists():
                    outer = _project_above(found.root) if found.name == NAME else None
                    return (cls(outer) if outer else found).seen_from(here)
                passed.append(found)
        for found in passed:
            found.refuse_bad_setting()
        raise NoBoardError(
            Message("There is no board in {here} or above it. Make one with `kanban init`.", here=here)
        )

    def seen_from(self, here: Path) -> "BoardFolder":
        main = _in_main_checkout(here, from_a_card_too=False)
        if main and checkouts.top_of(main) == checkouts.top_of(self.project.resolve()):
            return BoardFolder(self.project, checkouts.top_of(here))
        return self

    @property
    def entrance(self) -> Path:
        """The project's folder in the checkout that the person came from."""
        top = checkouts.top_of(self.project)
        return self.opened_from / self.project.relative_to(top) if self.opened_from and top else self.project

    @cached_property
    def setting(self) -> folder_setting.NamedFolders:
        return folder_setting.read(self.project)

    @cached_property
    def name(self) -> str:
        """From the project to the board's folder, with forward slashes."""
        for project, name in list(_OPEN.values()):
            if project == self.project and os.path.isdir(project / name / "local"):
                return name
        if named := self.setting.names:
            # A setting must not hide the cards that this app has kept elsewhere.
            return max((*named, NAME), key=lambda name: _use_of(self.project / name))
        if _use_of(self.project / NAME):
            return NAME
        # No clone has the user's settings, so they only find a board, and never place a new one.
        users = folder_setting.named_by_the_user(self.project)
        return next((name for name in users if _use_of(self.project / name)), NAME)

    @property
    def own_names(self) -> tuple[str, ...]:
        """As `name`, of each folder that is the board's and so no card's work."""
        return tuple(dict.fromkeys((self.name, NAME)))

    def keep_in_place(self, owner: object) -> None:
        """Until `let_go`, every `BoardFolder` of this project has this one's root."""
        _OPEN[id(owner)] = self.project, self.name

    def let_go(self, owner: object) -> None:
        _OPEN.pop(id(owner), None)

    def refuse_bad_setting(self) -> None:
        """For a project with no board: it may have one where the setting points."""
        if self.setting.faults and not self.setting.names:
            raise NoBoardError(self.setting.faults[0])

    def setting_problems(self) -> list[str]:
        names = (*self.setting.names, *folder_setting.named_by_the_user(self.project), NAME)
        others = [self.project / name for name in dict.fromkeys(names) if name != self.name]
        return [
            *self.setting.faults,
            *(
                Message(
                    "{other} has a board too. This app uses the one in {root}.", other=other, root=self.root
                )
                for other in others
                if _use_of(other)
            ),
        ]

    @cached_property
    def root(self) -> Path:
        return self.project / self.name

    @cached_property
    def columns(self) -> Path:
        return self.root / "columns.json"

    @cached_property
    def cards(self) -> Path:
        return self.root / "cards"

    @cached_property
    def journals(self) -> Path:
        return self.root / "journal"

    @property
    def attachments(self) -> Path:
        return self.root / ATTACHMENTS

    @property
    def templates(self) -> Path:
        return self.root / TEMPLATES

    @cached_property
    def local(self) -> Path:
        return self.root / "local"

    @property
    def leases(self) -> Path:
        return self.local / "leases"

    @property
    def stop_request(self) -> Path:
        """Among the leases, since those are watched."""
        return self.leases / "stop"

    @property
    def sessions(self) -> Path:
        return self.local / "sessions"

    @property
    def runs(self) -> Path:
        return self.local / "runs"

    @property
    def settings(self) -> Path:
        return self.root / "settings.toml"

    @property
    def profile(self) -> Path:
        """MWNN Kanban looks for it here wherever its board is."""
        return self.project / NAME / _PROFILE

    def journal(self, card_id: str) -> Path:
        return self.journals / f"{card_id}.jsonl"

    # These two are text, since a scan asks for every card's and making a Path costs more than looking at it.
    def card_path(self, file: str) -> str:
        return f"{self._prefix}cards{os.sep}{file}"

    def journal_path(self, card_id: str) -> str:
        return f"{self._prefix}journal{os.sep}{card_id}.jsonl"

    @cached_property
    def _prefix(self) -> str:
        return f"{self.root}{os.sep}"

    def archive(self, card_id: str) -> Path:
        return self.root / "archive" / f"{card_id}.md"

    @property
    def remote_mark(self) -> Path:
        """Its cards are on a server. Which one is not written here, since a clone could choose that."""
        return self.local / "remote"

    def exists(self) -> bool:
        return self.columns.exists() or self.remote_mark.exists()

    def is_git_halfway(self) -> bool:
        """Whether a merge, a rebase, a bisect or the like has the checkout. Without starting git."""
        if not (top := checkouts.top_of(self.project)):
            return False
        own = top / ".git"
        with suppress(OSError, ValueError):
            own = top / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()
        return any((own / name).exists() for name in (*UNFINISHED_GIT, "BISECT_LOG"))

    def refuse_links(self) -> None:
        """A clone could use a link to make us write anywhere."""
        inner = list(self.local.iterdir()) if self.local.is_dir() else []
        outer = [self.project / above for above in Path(self.name).parents[:-1]]
        own = (self.root, self.profile.parent, self.cards, self.journals, self.root / "archive", self.local)
        for path in (*outer, *own, *inner):
            if path.is_symlink():
                raise BoardError(
                    Message("{path} is a link. A board's folders must be real folders.", path=path)
                )

    def prepare_local(self) -> None:
        self.local.mkdir(exist_ok=True)
        if not disk.size_of(self.local / ".gitignore"):
            (self.local / ".gitignore").write_text("*\n", encoding="utf-8")

    def prepare_journals(self) -> None:
        """A board made elsewhere gets the merge rule along with its first journal."""
        if not self.journals.exists() and not self.has_merge_rule():
            self.add_merge_rule()

    def has_merge_rule(self) -> bool:
        path = self.root / ".gitattributes"
        return path.is_file() and b"merge=union" in disk.read_beginning(path)

    def add_merge_rule(self) -> None:
        disk.append_text(self.root / ".gitattributes", _GITATTRIBUTES)

    def create(self) -> None:
        if self.columns.exists():
            raise BoardError(Message("{project} already has a board.", project=self.project))
        self.refuse_bad_setting()
        self.refuse_links()
        self._refuse_other_files()
        with disk.saving(Message("the board")):
            self.cards.mkdir(parents=True, exist_ok=True)
            self.prepare_journals()
        self._write_missing("README.md", resource_text("board-readme.md"))
        # Last, because its presence is what makes the folder a board.
        disk.replace_text(self.columns, columns_file.render(DEFAULT_COLUMNS))

    def _refuse_other_files(self) -> None:
        """All that is in a board's folder is left out of the cards' work."""
        own = {"cards", "journal", "local", "README.md", self.settings.name, _PROFILE}
        present = os.listdir(self.root) if self.name != NAME and self.root.is_dir() else []
        if any(name not in own and not name.startswith(".") for name in present):
            raise BoardError(
                Message(
                    "`mwnn-kanban.boardFolder` names {root}, which has other files. A board needs a "
                    "folder of its own.",
                    root=self.root,
                )
            )

    def _write_missing(self, name: str, text: str) -> None:
        if not (self.root / name).exists():
            disk.replace_text(self.root / name, text)
