"""Telling a likely secret by its file's name, or by content that can hardly be anything else."""

import posixpath
import re
from pathlib import Path

from kanban_desktop.workspace import git_files
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.git import attempt, entries, git

SHORTEST = 16
_NAME = re.compile(
    r"\.env([._-].+)?|.+\.env|\.dev\.vars|id_(rsa|dsa|ecdsa|ed25519)|[._]netrc|\.pgpass|\.pypirc|\.htpasswd"
    r"|\.git-credentials|.+\.(p12|pfx|jks|keystore|kdbx|ppk|tfstate(\.backup)?)|master\.key"
    r"|\.?(credentials|secrets?)\.(json|ya?ml|toml|ini)|\.?credentials|\.secrets?|client_secret.*\.json|kubeconfig"
)
_MODEL = re.compile(r"(^|[._-])(examples?|samples?|templates?|tmpl|tpl|dist|defaults?|schema)($|[._-])")
_SOURCE = re.compile(r".+\.([cm]?[jt]sx?|py|rb|go|rs|md)")
_FIXTURE = re.compile(r"(^|/)(_*fixtures?_*|test[_-]?data|__snapshots__|__mocks__)/")
_TEST = re.compile(r"(^|/)(_*tests?_*|specs?|e2e)/|(^|/)test_[^/]*$|[._](test|spec)\.\w+$")
_KEY_FILE = re.compile(r"[^.]+|.+\.(pem|key|p8|json)|\.npmrc|\.envrc")
_KEY_FILE_CONTENT = re.compile(
    rb"\A\s*-----BEGIN [A-Z ]*PRIVATE KEY|\"private_key\": *\"-----BEGIN|^//\S+:_authToken *= *[\w-]{16}",
    re.MULTILINE,
)
# In the syntax that git and Python share.
_TOKEN = (
    r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9_]{30,}|glpat-[A-Za-z0-9_-]{20,}|A[KS]IA[0-9A-Z]{16}"
    r"|xox[abprs]-[0-9][A-Za-z0-9-]{15,}|AIza[A-Za-z0-9_-]{35}|npm_[A-Za-z0-9]{36}|[sr]k_live_[A-Za-z0-9]{16,}"
    r"|sk-(ant|proj)-[A-Za-z0-9_-]{20,}|sk-[A-Za-z0-9]{32,}|pypi-AgE[A-Za-z0-9_-]{30,}|hf_[A-Za-z0-9]{34}"
)
_KEY_START = "-----BEGIN [A-Z ]*PRIVATE KEY-----"
_SURE = re.compile(rf"(?<![A-Za-z0-9])({_TOKEN})|{_KEY_START}(\s|\\n|[\"'+,])*[A-Za-z0-9+/]{{16,}}")
_MADE_UP = re.compile(r"example|fake|dummy|test|sample|your|12345|abcde|(.)\1{5}|PRIVATE KEY", re.IGNORECASE)


def is_fixture(path: str) -> bool:
    return bool(_FIXTURE.search(path))


def _is_for_tests(path: str) -> bool:
    return is_fixture(path) or bool(_TEST.search(path))


def has_secret_name(path: str) -> bool:
    name = posixpath.basename(path)
    if not _NAME.fullmatch(name) or _MODEL.search(name) or _SOURCE.fullmatch(name):
        return False
    # Such a file is as often a workflow or a translation.
    if re.search(r"(^|/)(\.github|locales?|i18n|templates)/", path) and "env" not in name:
        return False
    return not (is_fixture(path) or (_is_for_tests(path) and name != ".env"))


def is_key_file(file: Path, path: str) -> bool:
    if not _KEY_FILE.fullmatch(file.name) or _is_for_tests(path):
        return False
    with file.open("rb") as opened:
        return bool(_KEY_FILE_CONTENT.search(opened.read(4096)))


def _found_in(top: Path, commit: str, path: str) -> set[str]:
    text = attempt(top, "cat-file", "blob", f"{commit}:{path}").stdout.decode("utf-8", "replace")
    return {match[0] for match in _SURE.finditer(text)}


def files_that_gain_one(top: Path, span: Span) -> list[str]:
    flags = ("-r", "-z", "--name-only", "--no-textconv", "--diff-filter=AM", f"-G{_TOKEN}|{_KEY_START}")
    found = []
    for path in entries(git(top, "diff-tree", *flags, *span, env=git_files.without_index(top))):
        new = _found_in(top, span.work, path) - _found_in(top, span.base, path)
        if _is_for_tests(path) or _MODEL.search(posixpath.basename(path)) or path.endswith((".md", ".rst")):
            new = {token for token in new if not _MADE_UP.search(token)}
        if new and not is_fixture(path):
            found.append(path)
    return found
