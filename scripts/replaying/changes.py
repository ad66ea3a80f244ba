"""A commit as a change to its first parent, split into code and tests."""

import posixpath
import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice

from replaying import languages
from replaying.clone import Clone, Edits
from replaying.programs import ReplayError

_TEST_PATH = re.compile(
    r"(^|/)(tests?|testing|specs?|testdata|__tests__|__snapshots__|__mocks__)/"
    r"|(^|/)(test_[^/]*\.py|conftest\.py|tests?\.\w+)$|[._](test|spec|test-d)\.\w+$"
)
_BESIDE_THE_PRODUCT = re.compile(
    r"(^|/)(\.[^/]*|docs?|examples?|bench\w*|fuzz|scripts|tools)/|\.(d\.[cm]?ts|bench\.\w+|config\.\w+)$"
)


def is_test(path: str) -> bool:
    return bool(_TEST_PATH.search(path))


def is_source(path: str) -> bool:
    return bool(languages.of(path)) and not is_test(path) and not _BESIDE_THE_PRODUCT.search(path)


class Change:
    def __init__(self, clone: Clone, commit: str, base: str) -> None:
        self.clone, self.commit, self.base = clone, commit, base
        self.short = commit[:7]
        self._old_modes, self._new_modes = clone.modes(base), clone.modes(commit)
        named = clone.git("diff-tree", "-r", "-z", "--name-only", base, commit).split("\0")
        self.paths = [path for path in named if path in self._old_modes or path in self._new_modes]
        self._texts: dict[str, str] = {}

    def _message(self, part: str) -> str:
        return self.clone.git("show", "-s", "--no-show-signature", f"--format={part}", self.commit).strip()

    @cached_property
    def subject(self) -> str:
        return self._message("%s") or self.short

    @cached_property
    def body(self) -> str:
        return self._message("%b")

    def _text(self, name: str) -> str:
        if name not in self._texts:
            self._texts[name] = self.clone.raw_git("cat-file", "blob", name)
        return self._texts[name]

    def before(self, path: str) -> str | None:
        return self._text(f"{self.base}:{path}") if path in self._old_modes else None

    def after(self, path: str) -> str | None:
        return self._text(f"{self.commit}:{path}") if path in self._new_modes else None

    @property
    def files(self) -> Iterable[str]:
        return self._new_modes.keys()

    def tree(self, edits: Edits) -> str:
        """The base with these edits."""
        return self.clone.tree(self.base, edits, self._new_modes)

    @cached_property
    def edits(self) -> Edits:
        return {path: self.after(path) for path in self.paths}

    def mixed(self, *, code: Edits, tests: Edits) -> Edits:
        """The code of one change with the tests of another. No edits stand for the base."""
        mixed: dict[str, str | None] = {}
        for path in {**code, **tests}:
            with_code, with_tests = code.get(path, self.before(path)), tests.get(path, self.before(path))
            language = languages.of(path)
            if is_test(path):
                mixed[path] = with_tests
            elif language and with_code is not None:
                mixed[path] = language.split(with_code)[0] + language.split(with_tests or "")[1]
            else:
                mixed[path] = with_code
        return {path: text for path, text in mixed.items() if text != self.before(path)}

    @cached_property
    def code_edits(self) -> Edits:
        return self.mixed(code=self.edits, tests={})

    @cached_property
    def test_edits(self) -> Edits:
        return self.mixed(code={}, tests=self.edits)

    def added_lines(self, path: str) -> list[int]:
        """The numbers, from 0, of the lines that it adds to a file's code."""
        if path not in self.code_edits:
            return []
        old, new = ((text or "").split("\n") for text in (self.before(path), self.code_edits[path]))
        steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        return [line for step, _, _, start, end in steps if step != "equal" for line in range(start, end)]

    @cached_property
    def sources(self) -> list[str]:
        """The product's source files that it writes, with the most changed first."""
        paths = [path for path, text in self.code_edits.items() if text and is_source(path)]
        return sorted(paths, key=lambda path: -len(self.added_lines(path)))

    @cached_property
    def sources_and_neighbours(self) -> list[str]:
        """Those, and then the largest source file that it leaves alone in their folders."""
        folders = {posixpath.dirname(path) for path in self.sources}
        near = (path for path in self.files if posixpath.dirname(path) in folders and is_source(path))
        others = sorted(set(near) - set(self.sources), key=lambda path: (-len(self.after(path) or ""), path))
        return self.sources + others[:1]


def read(clone: Clone, revision: str) -> Change:
    commit = clone.commit_of(revision)
    parents = clone.git("rev-parse", f"{commit}^@").split()
    if not parents:
        raise ReplayError(f"{revision} has no parent in this clone, so there is nothing to replay it on.")
    return Change(clone, commit, parents[0])


def _is_wanted(change: Change, only: str | None) -> bool:
    if only == "tested":
        return bool(change.sources and change.test_edits)
    return bool(change.sources if only == "code" else change.paths)


def latest(clone: Clone, count: int, only: str | None) -> list[Change]:
    """The oldest comes first."""
    commits = clone.git("rev-list", "--first-parent", "--min-parents=1", clone.head).split()
    read_ones = (read(clone, commit) for commit in commits)
    found = list(islice((change for change in read_ones if _is_wanted(change, only)), count))
    if not found:
        raise ReplayError("The clone has no such commit with a parent. If it is shallow, fetch its history.")
    return found[::-1]
