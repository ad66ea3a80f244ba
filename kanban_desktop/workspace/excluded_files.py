"""Which new files are no work: installed things, build output, secrets, huge files and links that leave."""

import os
import posixpath
import re
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from enum import StrEnum
from functools import lru_cache
from itertools import islice
from pathlib import Path

from kanban_desktop.workspace import content_filters, secret_detection
from kanban_desktop.workspace.git import entries, git

HUGE_BYTES = 10_000_000
# Nobody writes more files than this into one folder for one card.
MOST_FILES = 500


class ExclusionReason(StrEnum):
    # The app put it there.
    SUPPLIED = "supplied"
    INSTALLED = "installed"
    OUTPUT = "output"
    # An editor's, an agent's or the system's.
    DROPPING = "dropping"
    SECRET = "secret"
    HUGE = "huge"
    LINK = "link"
    # A folder that is named like build output, with too many files to be anything else.
    CROWDED = "crowded"
    IGNORED_BY_PERSON = "ignored_by_person"
    IGNORED_BY_PROJECT = "ignored_by_project"
    SUBMODULE = "submodule"


_INSTALLED = re.compile(
    r"(^|/)(node_modules|bower_components|jspm_packages|site-packages|__pypackages__|\.venv|\.pnpm-store|\.npm"
    r"|\.tox|\.nox|\.eggs|\.pixi|\.terraform|\.m2|\.yarn/(cache|unplugged)|vendor/(bundle|cache)"
    r"|\.cargo/(registry|git)|pkg/mod|[^/]+\.dist-info)$"
)
_OUTPUT = re.compile(
    r"__pycache__|\.[\w-]*cache|\.hypothesis|htmlcov|\.nyc_output|lcov-report|.+\.egg-info|\.next|\.nuxt|\.turbo"
    r"|\.svelte-kit|\.angular|\.gradle|\.dart_tool|\.stack-work|CMakeFiles|\.ipynb_checkpoints"
)
# A folder that has one of these was made by a tool, whatever it is called.
_MARKS = {
    **dict.fromkeys(("pyvenv.cfg", "conda-meta", "composer/installed.json"), ExclusionReason.INSTALLED),
    **dict.fromkeys(
        ("CACHEDIR.TAG", "CMakeCache.txt", ".rustc_info.json", "project.assets.json"), ExclusionReason.OUTPUT
    ),
}
_MAYBE_MADE = re.compile(
    r"_?build|dist|out|target|obj|coverage|_site|vendor|venv|Pods|deps|cmake-build-.*|storybook-static"
)
_OUTPUT_FILE = re.compile(
    r".*\.(py[cod]|o|a|so|dylib|class|rlib|gcda|gcno|tsbuildinfo)|\.coverage(\..+)?|\.eslintcache"
    r"|(npm-debug|yarn-error)\.log|nohup\.out"
)
_DROPPING = re.compile(r"\.DS_Store|Thumbs\.db|[Dd]esktop\.ini|\._.+|\..+\.sw[a-p]|.+~|\.#.+|#.+#")
# Only where git ignores them. Where it does not, a project may want them.
_IGNORED_NOISE = re.compile(
    r"(^|/)(\.idea|\.vscode|\.vs|\.fleet|\.zed|\.history|\.direnv|\.aider[^/]*|\.claude|\.codex|\.cursor"
    r"|\.husky/_|coverage|\.Trash[^/]*)(/|$)"
    r"|\.(log|tmp|bak|orig|rej|pid|iml|sw[a-p]|map|sublime-\w+)$|(^|/)(tags|TAGS|coverage\.xml|\.directory)$"
)
_PROGRAM_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


def folders_above(path: str) -> Iterator[str]:
    """The outermost first."""
    return (path[: slash.start()] for slash in re.finditer("/", path))


def is_under(path: str, paths: Collection[str]) -> bool:
    return path in paths or any(folder in paths for folder in folders_above(path))


def is_noise(ignored_path: str) -> bool:
    return bool(_IGNORED_NOISE.search(ignored_path))


def may_be_made(folder: str) -> bool:
    return bool(_MAYBE_MADE.fullmatch(posixpath.basename(folder)))


def is_crowded(folder: Path) -> bool:
    names = (name for _, _, names in os.walk(folder) for name in names)
    return bool(list(islice(names, MOST_FILES, MOST_FILES + 1)))


def leaves(top: Path, path: str) -> bool:
    """Whether a link would lead out of the repository's files in another checkout."""
    target = os.readlink(top / path)
    first = posixpath.normpath(posixpath.join(posixpath.dirname(path), target)).split("/")[0]
    if os.path.isabs(target) or first in ("..", ".git"):
        return True
    return not Path(os.path.realpath(top / path)).is_relative_to(os.path.realpath(top))


@lru_cache(maxsize=8)
def _folders_in(top: Path, commit: str) -> frozenset[str]:
    return frozenset(entries(git(top, "ls-tree", "-rdz", "--name-only", "--full-tree", commit)))


class FileClassifier:
    """For one look at a worktree, and for paths that the commit `start` does not have.

    `counted` are those that a person wants as work whatever they look like.
    """

    def __init__(
        self, repository_top: Path, top: Path, start: str, supplied: Collection[str], counted: Collection[str]
    ) -> None:
        self.top, self.counted = top, frozenset(counted)
        self._repository_top, self._start, self._supplied = repository_top, start, frozenset(supplied)
        self._folders: dict[str, tuple[str, ExclusionReason] | None] = {"": None}
        self._copied_secrets: set[bytes] = set()
        for path in filter(secret_detection.has_secret_name, self._supplied):
            with suppress(OSError):
                self._copied_secrets.add((top / path).read_bytes())

    def _is_new(self, folder: str) -> bool:
        return folder not in self.counted and folder not in _folders_in(self._repository_top, self._start)

    def _reason_of_folder(self, folder: str) -> ExclusionReason | None:
        if folder in self._supplied:
            return ExclusionReason.SUPPLIED
        if not self._is_new(folder):
            return None
        if _OUTPUT.fullmatch(posixpath.basename(folder)):
            return ExclusionReason.OUTPUT
        if secret_detection.is_fixture(folder) or is_under(folder, self.counted):
            return None
        if _INSTALLED.search(folder):
            return ExclusionReason.INSTALLED
        for mark, reason in _MARKS.items():
            if os.path.lexists(f"{self.top}/{folder}/{mark}"):
                return reason
        return ExclusionReason.CROWDED if may_be_made(folder) and is_crowded(self.top / folder) else None

    def of_folder(self, folder: str) -> tuple[str, ExclusionReason] | None:
        """The outermost folder that is no work, with a slash at its end, and why."""
        if folder not in self._folders:
            found = self.of_folder(folder.rpartition("/")[0])
            if not found and (reason := self._reason_of_folder(folder)):
                found = f"{folder}/", reason
            self._folders[folder] = found
        return self._folders[folder]

    def _reason_in_content(self, path: str) -> ExclusionReason | None:
        facts = (file := self.top / path).lstat()
        if stat.S_ISLNK(facts.st_mode):
            return ExclusionReason.LINK if leaves(self.top, path) else None
        if not stat.S_ISREG(facts.st_mode):
            return None
        if facts.st_size > HUGE_BYTES:
            return None if content_filters.of_file(self.top, path) else ExclusionReason.HUGE
        if facts.st_size >= secret_detection.SHORTEST and facts.st_size in map(len, self._copied_secrets):
            return ExclusionReason.SECRET if file.read_bytes() in self._copied_secrets else None
        if secret_detection.is_key_file(file, path) and not self._is_encrypted(path):
            return ExclusionReason.SECRET
        if facts.st_mode & stat.S_IXUSR and not secret_detection.is_fixture(path):
            with file.open("rb") as opened:
                return ExclusionReason.OUTPUT if opened.read(4) in _PROGRAM_STARTS else None
        return None

    def _is_encrypted(self, path: str) -> bool:
        return self.top.is_dir() and bool(
            re.search("crypt|sops|age", content_filters.of_file(self.top, path))
        )

    def _reason_of_file(self, path: str) -> ExclusionReason | None:
        name = posixpath.basename(path)
        if _DROPPING.fullmatch(name):
            return ExclusionReason.DROPPING
        if _OUTPUT_FILE.fullmatch(name) and not secret_detection.is_fixture(path):
            return ExclusionReason.OUTPUT
        if secret_detection.has_secret_name(path) and not self._is_encrypted(path):
            return ExclusionReason.SECRET
        # It may be only in a commit by now.
        with suppress(OSError):
            return self._reason_in_content(path)
        return None

    def of_file(self, path: str) -> tuple[str, ExclusionReason] | None:
        """What is no work, be it the file or a folder above it, and why."""
        found = self.of_folder(path.rpartition("/")[0])
        if path in self._supplied or (found and found[1] is ExclusionReason.SUPPLIED):
            return found or (path, ExclusionReason.SUPPLIED)
        if path in self.counted:
            return None
        if not found and (reason := self._reason_of_file(path)):
            return path, reason
        return found

    def doubtful_folder(self, path: str) -> str:
        """A new folder above the file that may hold source as well as a tool's output."""
        if is_under(path, self.counted):
            return ""
        for folder in folders_above(path):
            if (may_be_made(folder) or _INSTALLED.search(folder)) and self._is_new(folder):
                return f"{folder}/"
        return ""
