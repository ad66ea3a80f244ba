"""The person's clone, which is borrowed and given back.

The replay happens in the clone itself, since that is the folder which an editable install imports from.
"""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from replaying import programs
from replaying.programs import ReplayError, bytes_of, text_of

BOARD = ".mwnn"
BRANCH = "kanban-replay"
_APP_REFS = ("refs/heads/kanban/", "refs/kanban/")
_GIT = ("git", "-c", f"core.hooksPath={os.devnull}", "-c", "submodule.recurse=false", "-c", "gc.auto=0")
_AUTHOR = ("-c", "user.name=Replay", "-c", "user.email=replay@example.invalid")

# The new text for each path, or None for a file that is deleted.
Edits = Mapping[str, str | None]


class Clone:
    def __init__(self, path: Path, scratch: Path) -> None:
        self.path = path.resolve()
        self._scratch = scratch
        if not (self.path / ".git").exists():
            raise ReplayError(f"{path} is not the top folder of a git clone.")
        if self.git("branch", "--list", BRANCH):
            raise ReplayError(
                f"Another replay is using this clone, or was killed. After a kill, check your own branch out "
                f"again, delete the branch {BRANCH} and the folder {BOARD}, and run `git worktree prune`."
            )
        if uncommitted := self.git("status", "--short", "--untracked-files=normal"):
            raise ReplayError(f"The clone has uncommitted work. Commit or stash it first:\n{uncommitted}")
        if self.git("ls-files", "--others", "--", BOARD):
            raise ReplayError("The clone has a board that is in use. Replay a fresh clone.")
        self.head = self.commit_of("HEAD")
        self._own_refs = self._app_refs()

    def git(self, *words: str, given: str = "", **variables: str) -> str:
        return self.raw_git(*words, given=given, **variables).rstrip("\n")

    def raw_git(self, *words: str, given: str = "", **variables: str) -> str:
        done = programs.run([*_GIT, *words], self.path, variables, given=bytes_of(given))
        if done.returncode:
            raise ReplayError(f"git {' '.join(words)} failed: {done.stderr.decode(errors='replace').strip()}")
        return text_of(done.stdout)

    def commit_of(self, revision: str) -> str:
        try:
            return self.git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        except ReplayError:
            raise ReplayError(f"The clone has no commit {revision}.") from None

    def modes(self, commit: str) -> dict[str, str]:
        """The mode of each file, apart from submodules and a committed board."""
        rows = (row.split("\t", 1) for row in self.git("ls-tree", "-rz", commit).split("\0") if row)
        return {
            path: entry.split()[0]
            for entry, path in rows
            if entry.split()[1] == "blob" and not path.startswith(f"{BOARD}/")
        }

    def tree(self, commit: str, edits: Edits, modes: Mapping[str, str]) -> str:
        """The commit's tree with the edits, and without a board whose checks and cards are not ours."""
        index = str(self._scratch / "index")
        self.git("read-tree", commit, GIT_INDEX_FILE=index)
        self.git("rm", "-rfq", "--cached", "--ignore-unmatch", BOARD, GIT_INDEX_FILE=index)
        rows = []
        for path, text in edits.items():
            if text is None:
                rows.append(f"0 {'0' * len(commit)}\t{path}\0")
            else:
                blob = self.git("hash-object", "-w", "--stdin", given=text)
                rows.append(f"{modes.get(path, '100644')} {blob}\t{path}\0")
        self.git("update-index", "-z", "--index-info", given="".join(rows), GIT_INDEX_FILE=index)
        return self.git("write-tree", GIT_INDEX_FILE=index)

    def start_at(self, commit: str) -> str:
        """Checks the commit out on the replay's branch, and returns where that branch is."""
        if self.git("ls-tree", commit, BOARD):
            tree = self.tree(commit, {}, {})
            commit = self.git(*_AUTHOR, "commit-tree", tree, "-p", commit, "-m", "Leave the board out")
        with programs.uninterrupted():
            self.git("checkout", "-q", "--no-overwrite-ignore", "-B", BRANCH, commit)
        return commit

    def _app_refs(self) -> set[str]:
        return set(self.git("for-each-ref", "--format=%(refname)", *_APP_REFS).splitlines())

    def remove_board(self) -> None:
        """Takes away the board, and the worktrees and refs of its cards."""
        shutil.rmtree(self.path / BOARD, ignore_errors=True)
        for row in self.git("worktree", "list", "--porcelain", "-z").split("\0"):
            folder = Path(row.removeprefix("worktree "))
            if row.startswith("worktree ") and folder.is_relative_to(self._scratch):
                # Git refuses to remove a worktree that is half made, but not one that is gone.
                shutil.rmtree(folder, ignore_errors=True)
                self.git("worktree", "remove", "--force", "--force", str(folder))
        for ref in self._app_refs() - self._own_refs:
            self.git("update-ref", "-d", ref)

    def _installed(self) -> dict[str, tuple[int, int]]:
        """The size and time of each file that git ignores. Python writes bytecode wherever it reads."""
        paths = self.git("ls-files", "-z", "--others").split("\0")
        found = {path: (self.path / path).lstat() for path in paths if path and "__pycache__/" not in path}
        return {path: (status.st_size, status.st_mtime_ns) for path, status in found.items()}

    def _git_file(self, name: str) -> Path:
        return self.path / self.git("rev-parse", "--git-path", name)

    def _config(self) -> list[str]:
        """Without the merge driver, which `kanban setup --trust` is meant to add."""
        lines = self.git("config", "--local", "--list").splitlines()
        return [line for line in lines if not line.startswith("merge.kanban-card.")]

    @contextmanager
    def borrowed(self) -> Iterator[list[str]]:
        """After the block, the list names the person's own files that the app changed."""
        branch = self.git("branch", "--show-current")
        files = map(self._git_file, ("config", "info/exclude", "info/attributes", "logs/HEAD"))
        config = self._config()
        saved = {file: file.read_bytes() if file.exists() else None for file in files}
        installed = self._installed()
        changed: list[str] = []
        try:
            yield changed
        finally:
            with programs.uninterrupted():
                if self._config() != config:
                    changed.append(".git/config")
                if self.git("branch", "--list", BRANCH):
                    self.git("checkout", "-q", "--force", *([branch] if branch else ["--detach", self.head]))
                    self.git("branch", "-qD", BRANCH)
                for file, content in saved.items():
                    if content is None:
                        file.unlink(missing_ok=True)
                    else:
                        file.write_bytes(content)
                changed += sorted({path for path, _ in installed.items() ^ self._installed().items()})
