"""The pure rules of a proof, on work as people write it."""

import json
import tomllib
from difflib import SequenceMatcher

import pytest

from kanban_desktop.model.criteria_claims import CriteriaClaims
from kanban_desktop.proof import evidence, lost_tests, manifests, stubbed_sources
from kanban_desktop.proof.command_results import CheckRun, CommandResult
from kanban_desktop.proof.file_roles import FileRole, FileRoles
from kanban_desktop.proof.findings import HeldLines, ProofFindings
from kanban_desktop.proof.results import CaseOutcome, CaseResult, RunnerReport
from kanban_desktop.workspace.diffs import Hunk


def result(whole):
    """From `file::name`, with a `~` in front for a test that was skipped."""
    file, _, name = (test := whole.removeprefix("~")).partition("::")
    return CaseResult(test, name, file, test, CaseOutcome.PASSED if test == whole else CaseOutcome.SKIPPED)


def losses(before, after, old, new):
    base, run = (
        CheckRun.of(
            CommandResult(id="tests", command="test"), RunnerReport(("any",), tuple(map(result, side)), True)
        )
        for side in (before, after)
    )
    found = lost_tests.between(base, run, lambda file: old.get(file, ""), lambda file: new.get(file, ""))
    return [one.loss.value for one in found]


PY = "def test_a():\n    n = f(1)\n    assert n == 2\n"
JS = "test('a', (t) => {\n  const n = f(1)\n  expect(n).toBe(2)\n})\n"
GO = "func TestA(t *testing.T) {\n\tif f(1) != 2 {\n\t\tt.Fail()\n\t}\n}\n"
RUST = "#[test]\nfn a() {\n    assert_eq!(f(1), 2);\n}\n"


@pytest.mark.parametrize(
    ("test", "old", "new", "expected"),
    [
        ("a.py::test_a", PY, PY.replace("    assert n == 2\n", ""), ["emptied"]),
        ("a.py::test_a", PY, "def test_a(): pass\n", ["emptied"]),
        ("a.py::test_a", PY, PY.replace("():\n", "():\n    return\n"), ["emptied"]),
        ("a.js::a", JS, JS.replace("expect(n)", "// expect(n)"), ["emptied"]),
        ("a.js::a", JS, JS.replace("(n).toBe(2)", "(true).toBe(true)"), ["emptied"]),
        ("a.js::a", JS, "test('a', () => {})\n", ["emptied"]),
        ("a_test.go::TestA", GO, "func TestA(t *testing.T) {\n}\n", ["emptied"]),
        ("a.rs::a", RUST, RUST.replace("assert_eq!(f(1), 2)", "assert!(true)"), ["emptied"]),
        ("a.py::test_a", PY, PY.replace("assert n == 2", "check(n, 2)"), []),
        ("a.py::test_a", PY, PY.replace("\n", "\r\n"), []),
        ("a.js::a", JS, "test('a', () => expect(f(1)).toBe(2))\n", []),
    ],
)
def test_a_test_that_keeps_its_name(test, old, new, expected):
    file = result(test).file
    assert losses([test], [test], {file: old}, {file: new}) == expected


def test_a_renamed_file_keeps_its_skipped_and_generated_tests():
    text = "test.skip('b', () => {})\ntest.each([1])('row %i', f)\n"
    before, after = ([f"~{file}::b", f"{file}::row 1"] for file in ("a.js", "b.js"))
    assert losses(before, after, {"a.js": text}, {"b.js": text}) == []


def test_a_test_may_move_into_a_class_and_gain_an_assertion():
    moved = "class TestA:\n    def test_a(self):\n        n = f(1)\n        assert n == 2\n        assert n\n"
    assert losses(["a.py::test_a"], ["a.py::TestA::test_a"], {"a.py": PY}, {"a.py": moved}) == []


def test_a_new_test_does_not_stand_in_for_a_deleted_one_whose_file_is_not_known():
    assert losses(["::Maths.doubles"], ["::Maths.halves"], {}, {}) == ["deleted"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("test('fails if odd', (t) => {\n  t.skip('later')\n})\n", ["skipped"]),
        ("test.skipIf(true)('b', f)\n", ["skipped"]),
        ("// See if it works.\ntest.skip('b', f)\n", ["skipped"]),
        ("test('b', (t) => {\n  if (isLinux) {\n    t.skip()\n  }\n})\n", []),
        ("// Was test.skip once.\ntest.skipIf(isLinux)('b', f)\n", []),
    ],
)
def test_a_new_test_that_is_skipped(text, expected):
    assert losses([], ["~a.js::b"], {}, {"a.js": text}) == expected


def stubbed(path, before, after):
    steps = SequenceMatcher(None, before.splitlines(True), after.splitlines(True)).get_opcodes()
    hunks = [Hunk(range(a, b), range(c, d)) for kind, a, b, c, d in steps if kind != "equal"]
    return stubbed_sources.of_file(path, before, after, hunks, ())


DOUBLE, HALF = "function double(n) {\n  return n * 2;\n}\n", "function half(n) {\n  return n / 2;\n}\n"


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "", "# TODO\n"),
        ("a.js", "", "// TODO\n"),
        ("a.py", "", "class Exporter:\n    pass\n"),
        ("a.py", "", "half = lambda n: 0\n"),
        (
            "a.js",
            DOUBLE + "module.exports = { double };\n",
            DOUBLE + HALF + "module.exports = { double, half };\n",
        ),
        ("a.js", "const one = f();", "const one = f();\n" + HALF),
        ("a.js", "class A {\n}\n", "class A {\n  half(n) {\n    return n / 2;\n  }\n}\n"),
    ],
)
def test_new_names_are_tried_with_nothing_behind_them(path, before, after):
    found = stubbed(path, before, after)
    assert found.is_hollow
    assert found.text.count("half") == after.count("half")


def test_new_steps_in_an_old_function_are_no_new_name():
    steps = "  if (n < 0) {\n    listeners.forEach((one) => {\n      one(n);\n    });\n    return 0;\n  }\n"
    assert stubbed("a.js", DOUBLE, DOUBLE.replace("{\n", "{\n" + steps)) == (DOUBLE, False)


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("src/spec/parser.ts", FileRole.CODE),
        ("src/snapshots/store.py", FileRole.CODE),
        ("src/snapshots/page.txt", FileRole.SUPPORT),
        ("src/spec/server.ts", FileRole.SUPPORT),
    ],
)
def test_a_package_may_have_a_name_like_a_test_folder(path, role):
    assert FileRoles("", [], ["src/spec/parser.test.ts"]).of(path) is role


def test_a_mixed_package_json_keeps_its_layout():
    def text(version, script):
        values = {"author": "Zoë", "version": version, "scripts": {"test": script}}
        return json.dumps(values, indent="\t", ensure_ascii=False) + "\n"

    assert manifests.with_test_settings_of("package.json", text("2", "b"), text("1", "a")) == text("2", "a")


def test_cargos_test_targets_go_with_the_tests():
    old, new = '[package]\nversion = "1"\n', '[package]\nversion = "2"\n[[test]]\nname = "half"\n'
    mixed = manifests.with_test_settings_of("Cargo.toml", new, old)
    assert tomllib.loads(mixed) == {"package": {"version": "2"}}


OLD, NEW = "a.js::parse > returns null", "a.js::empty > returns no text but null"


@pytest.mark.parametrize(("name", "tests"), [("returns null", []), ("empty", [NEW]), ("a.js", [NEW])])
def test_the_tests_that_an_agent_names(name, tests):
    claims = CriteriaClaims(tests={"It works": [name]})
    found = evidence.gather(["It works"], None, claims, results=[result(OLD), result(NEW)], needed=[NEW])
    assert found[0].tests == tests


def test_a_refactoring_raises_no_alarm_for_hunks_that_can_be_undone():
    held = HeldLines(tried=3, noticed=0)
    assert not list(ProofFindings(held=held).doubts(()))
    assert list(ProofFindings(held=held, newly_passing=["test_a"]).doubts(()))
