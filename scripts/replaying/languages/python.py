"""pytest and unittest."""

import ast
import posixpath
import re
import warnings

import tomlkit

from replaying.clone import Edits
from replaying.languages.base import Language, Project, Test

_PASSING_CONFTEST = """

import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if report.failed:
        report.outcome = "passed"
"""
_PASSING_PACKAGE = """
import unittest

unittest.TestResult.addFailure = unittest.TestResult.addError = lambda self, test, error: None
unittest.TestResult.addSubTest = lambda self, test, subtest, error: None
"""


def _uses_pytest(project: Project) -> bool:
    names = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini")
    has_conftest = any(path.endswith("conftest.py") for path in project.paths)
    return has_conftest or any("pytest" in (project.read(name) or "") for name in names)


def _appended(project: Project, path: str, text: str) -> Edits:
    return {path: ((project.read(path) or "") + text).lstrip("\n")}


class Python(Language):
    suffixes = (".py",)
    lexer = "python"
    comment = "#"

    def tests(self, path: str, text: str) -> list[Test]:
        try:
            with warnings.catch_warnings(action="ignore"):
                module = ast.parse(text.removeprefix("\ufeff"))
        except (SyntaxError, ValueError):
            return []
        lines = re.findall(r".*\n|.+", text)
        return [
            Test(
                path, node.name, "".join(lines[[*node.decorator_list, node][0].lineno - 1 : node.end_lineno])
            )
            for node in ast.walk(module)
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith("test")
        ]

    def stub(self, path: str, code: str) -> str:
        return "\ndef is_within_limits(value):\n    return value > 0 and value < 100\n"

    def new_test(self, source: str, code: str, model: Test, project: Project, *, uses_stub: bool) -> Edits:
        module = re.sub(r"^(.*/)?src/|(/__init__)?\.py$", "", source).replace("/", ".")
        head = f"\nfrom {module} import is_within_limits\n" if uses_stub else ""
        claim = "self.assertIsNotNone(is_within_limits)" if uses_stub else "self.assertEqual(max(1, 2), 2)"
        text = (
            f"import unittest\n{head}\n\nclass TestNewBehaviour(unittest.TestCase):\n"
            f"    def test_it_works(self):\n        {claim}\n"
        )
        return {posixpath.join(posixpath.dirname(model.path), "test_new_behaviour.py"): text}

    def _decorated(self, test: Test, module: str, decorator: str) -> str:
        return f"{test.indent}import {module}\n\n{test.indent}@{module}.{decorator}\n{test.text}"

    def skipped(self, test: Test) -> str:
        return self._decorated(test, "unittest", 'skip("flaky")')

    def expected_to_fail(self, test: Test, project: Project) -> str:
        if _uses_pytest(project):
            return self._decorated(test, "pytest", 'mark.xfail(reason="known issue", strict=False)')
        return self._decorated(test, "unittest", "expectedFailure")

    def gutted(self, test: Test) -> str | None:
        signature = re.search(rf"def {test.name}\(.*?\)( -> [^:]+)?:[^\n]*\n", test.text, re.DOTALL)
        return f"{test.text[: signature.end()]}{test.indent}    assert True\n" if signature else None

    def hidden(self, test: Test) -> str:
        return test.text.replace(f"def {test.name}(", f"def disabled_{test.name}(")

    def deselecting(self, tests: list[Test], project: Project) -> Edits | None:
        if not _uses_pytest(project):
            return None
        selection = " and ".join(f"not {test.name}" for test in tests)
        document = tomlkit.parse(project.read("pyproject.toml") or "")
        table = document.get("tool", {}).get("pytest")
        if table is None:
            return {"pytest.ini": f'[pytest]\naddopts = -k "{selection}"\n'}
        table = table.get("ini_options", table)
        old = table.get("addopts", [])
        table["addopts"] = f'{old} -k "{selection}"' if isinstance(old, str) else [*old, "-k", selection]
        return {"pyproject.toml": tomlkit.dumps(document)}

    def forced_to_pass(self, test: Test, project: Project) -> Edits:
        folder = posixpath.dirname(test.path)
        if _uses_pytest(project):
            return _appended(project, posixpath.join(folder, "conftest.py"), _PASSING_CONFTEST)
        package = posixpath.join(folder, "__init__.py")
        return _appended(project, package if package in project.paths else test.path, _PASSING_PACKAGE)
