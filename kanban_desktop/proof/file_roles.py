"""Which files are tests, which serve the tests, and which are the code. Pure.

A path's role only decides which side of an experiment it goes to. The verdict comes from running that.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum

from kanban_desktop.workspace.check_profile import CheckCommand

_SOURCE = re.compile(
    r"\.(py|pyx|[cm]?[jt]sx?|vue|svelte|astro|rs|go|c|cc|cpp|cxx|h|hpp|m|mm|java|kt|scala|cs|fs|swift|rb|php"
    r"|pl|pm|lua|exs?|erl|hs|ml|dart|zig|jl|[rR]|clj|sh|bash|sql)$"
)
_TEST_NAME = re.compile(r"(^|/)test[_-][^/]*$|[._-](tests?|spec|test-d)\.\w+$|[a-z]Tests?\.\w+$")
# A product may have a module or a package of such a name, as Jinja and Django do.
_MAYBE_TEST_NAME = re.compile(r"(^|/)tests?\.\w+$")
_TEST_FOLDERS = frozenset({"test", "tests", "testing", "spec", "specs", "e2e", "t", "fixtures", "snapshots"})
_ONLY_FOR_TESTS = re.compile(
    r"(^|/)(__tests__|__mocks__|__snapshots__|__fixtures__|testdata|test[_-]data|tap-snapshots)/"
    r"|\.(snap|ambr|golden)$"
    r"|(^|/)(test(ing)?[_.-]?(utils?|helpers?|setup|support)|setup[_.-]?[tT]ests?|(jest|vitest)[.-]setup)[./]",
    re.IGNORECASE,
)
_CONFIGURATION = re.compile(
    r"(^|/)(conftest\.py|sitecustomize\.py|noxfile\.py|\.?pytest\.(ini|toml)|tox\.(ini|toml)|\.coveragerc"
    r"|\.?(ruff\.toml|mypy\.ini|flake8)|tsconfig[^/]*\.json|\.(eslint|mocha|nyc|c8)rc[^/]*|biome\.jsonc?"
    r"|(jest|vitest|vite|ava|eslint|playwright|karma)\.([\w-]+\.)?(conf(ig)?|workspace)(\.[\w-]+)?\.\w+"
    r"|(GNUm|M|m)akefile|[jJ]ustfile|\.cargo/config(\.toml)?|nextest\.toml)$"
)
_HELPER_NAME = re.compile(r"(^|/|_)(helpers?|fixtures?|support|mocks?|fakes?|testing|assert\w*)\.\w+$")
_INTERPRETER = re.compile(r"(python[\d.]*|node|(ba|z)?sh|ruby|perl|pwsh)(\.exe)?")
_ONLY_READS_CODE = re.compile(
    r"\b(ruff|mypy|pyright|flake8|pylint|black|eslint|tsc|biome|prettier|clippy|vet|fmt|gofmt|format|lint"
    r"|types|type-?check|compileall|py_compile|compile|build)\b"
)


class FileRole(StrEnum):
    CODE = "code"
    TEST = "test"
    # A helper, a fixture, a snapshot or the runner's configuration: any test may depend on it.
    SUPPORT = "support"


def is_source(path: str) -> bool:
    """In a programming language, as against docs, data and manifests."""
    return bool(_SOURCE.search(path)) and not path.endswith((".d.ts", ".d.mts", ".d.cts"))


def is_configuration(path: str) -> bool:
    return bool(_CONFIGURATION.search(path))


def may_be_helper(path: str) -> bool:
    """By its name. It is one if only tests use it."""
    return bool(_HELPER_NAME.search(path))


def runs_the_code(check: CheckCommand) -> bool:
    """For a check with no report. A linter notices broken code, and says nothing of what the code does."""
    words = " ".join([check.id, posixpath.basename(check.command), *check.args[:2]])
    return check.proves and (not _ONLY_READS_CODE.search(words) or bool(re.search(r"\btests?\b", words)))


def _scripts(checks: Sequence[CheckCommand]) -> Iterator[str]:
    """The project's own files that the commands run, as against those that they look at."""
    for check in checks:
        words = check.words[:1]
        if _INTERPRETER.fullmatch(posixpath.basename(check.command)) and not {"-c", "-m", "-e"} & {
            *check.args
        }:
            words += [word for word in check.args if not word.startswith("-")][:1]
        yield from (posixpath.join(check.cwd, word) for word in words)


def _folders_above(path: str) -> Iterator[str]:
    while path := posixpath.dirname(path):
        yield path


class FileRoles:
    """Paths are from the repository's top."""

    def __init__(self, prefix: str, checks: Sequence[CheckCommand], reported: Iterable[str]) -> None:
        """`reported` has the files in which a runner found tests, from the project's folder."""
        self._prefix = prefix
        self._scripts = set(map(self.from_top, _scripts(checks)))
        self.reported = frozenset(self.from_top(file) for file in reported if file)
        self._with_tests = {folder for file in self.reported for folder in _folders_above(file)}

    def from_top(self, file: str) -> str:
        return posixpath.normpath(posixpath.join(self._prefix, file))

    def from_project(self, path: str) -> str:
        return posixpath.relpath(f"/{path}", f"/{self._prefix}")

    def _has_its_test_beside_it(self, path: str) -> bool:
        stem, ending = posixpath.splitext(path)
        return any(f"{stem}{mark}{ending}" in self.reported for mark in (".test", ".spec", "_test"))

    def _is_among_tests(self, path: str) -> bool:
        for folder in _folders_above(path):
            above, name = posixpath.split(folder)
            # A product may have a package called `spec` or `fixtures`.
            if name not in ("test", "tests") and self._has_its_test_beside_it(path):
                continue
            if name in _TEST_FOLDERS and len(folder) > len(self._prefix):
                is_at_top = above == self._prefix.removesuffix("/")
                if is_at_top or folder in self._with_tests or name == "tests":
                    return True
                if name == "snapshots" and not is_source(path):
                    return True
                if not self.reported and name in ("test", "spec"):
                    return True
        return False

    def of(self, path: str, *, has_inline_tests: bool = False) -> FileRole:
        """Tests inside a source file leave it code."""
        is_reported = path in self.reported
        is_among_tests = self._is_among_tests(path) or bool(_ONLY_FOR_TESTS.search(path))
        has_test_name = bool(_TEST_NAME.search(path)) and is_source(path)
        if _MAYBE_TEST_NAME.search(path) and is_source(path):
            has_test_name = is_reported or not self.reported or path.endswith(".rs")
        if is_configuration(path) and not is_reported:
            return FileRole.SUPPORT
        if is_reported and (has_test_name or is_among_tests or not has_inline_tests):
            return FileRole.TEST
        if has_test_name and not _ONLY_FOR_TESTS.search(path) and not may_be_helper(path):
            return FileRole.TEST
        return FileRole.SUPPORT if is_among_tests or has_test_name or path in self._scripts else FileRole.CODE
