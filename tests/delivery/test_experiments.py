"""What the experiments find in honest and in sloppy work, with the real test runners."""

import sys
from textwrap import dedent

import pytest

from kanban_desktop.delivery import check_blame
from kanban_desktop.delivery.change_split import ChangeSplit
from kanban_desktop.delivery.check_job import job_context_for
from kanban_desktop.delivery.check_runner import CheckRunner
from kanban_desktop.delivery.experiments import Experiments
from kanban_desktop.model.waivers import Waiver
from kanban_desktop.settings import files
from kanban_desktop.workspace import narrow_switch, spare_files
from kanban_desktop.workspace.check_profile import CheckCommand
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.repository import Repository
from tests.helpers import commit_all, configure, git
from tests.proof.watching import PATH, needs

PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]


class Trial:
    def __init__(self, board):
        self.board, self.project = board, board.folder.project

    def commit(self, texts):
        for name, text in texts.items():
            (path := self.project / name).parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                path.unlink()
            else:
                path.write_text(dedent(text))
        commit_all(self.project)
        return git(self.project, "rev-parse", "HEAD^{tree}").strip()

    def __call__(self, words, base, change, waivers=()):
        """The doubts, with `failed` or `unshown` first where those apply."""
        span, repository = Span(self.commit(base), self.commit(change)), Repository.of(self.project)
        context = job_context_for(self.board, "card", "checks", files.load())
        with CheckRunner(repository, "card", [CheckCommand.of("tests", *words)], context) as runner:
            judged = check_blame.judge(runner, *span)
            assert judged[0].base.command_result.passed, judged[0].base.command_result.output
            if judged[0].command_result.is_blamed:
                return f"failed: {judged[0].command_result.account()}"
            reported = {test.file for run in (judged[0].run, judged[0].base) for test in run.results}
            made = Experiments(runner, ChangeSplit(repository, span, runner.checks, reported), judged)
            made.make(waivers)
        self.findings = made.findings
        unshown = ["unshown"] if made.findings.is_unshown(waivers) else []
        return " ".join([*unshown, *made.findings.doubts(waivers)])


@pytest.fixture
def trial(board, monkeypatch):
    monkeypatch.setenv("PATH", PATH)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    configure("loop.held_lines_minutes", 0)
    configure("worktrees.environment", False)
    return Trial(board)


CODE = "def double(n):\n    return n * 2\n"
HALF = CODE + "\n\ndef half(n):\n    return n / 2\n"
NEGATIVE = "def double(n):\n    return max(n, 0) * 2\n"
ROWS = """\
@pytest.mark.parametrize("row", [[1, 2], [2, 4]])
def test_rows(row):
    assert same(double(row[0]), row[1])
"""
ZERO = "def test_zero():\n    assert double(0) == 0\n"
TESTS = f"import pytest\nfrom helpers import same\nfrom maths import double\n\n{ROWS}\n{ZERO}"
PYTHON = {
    "maths.py": CODE,
    "helpers.py": "def same(a, b):\n    return a == b\n",
    "test_maths.py": TESTS,
    "pyproject.toml": '[project]\nname = "maths"\nversion = "1"\n',
}
WITH_HALF = TESTS.replace("import double", "import double, half")
TEST_HALF = "def test_half():\n    assert half(4) == 2\n"
TEST_WRONG = "def test_odd():\n    assert half(3) == 1\n"
SHOWN = {"maths.py": HALF, "test_half.py": f"from maths import half\n{TEST_HALF}"}
DESELECT = "[tool.pytest.ini_options]\naddopts = \"-k 'not {}'\"\n"
FIXTURE = "import pytest\n@pytest.fixture(params=[2, 4])\ndef n(request): return request.param\n"
PYTHON_CASES = {
    "a row that shifts the others' ids": (
        {"maths.py": NEGATIVE, "test_maths.py": TESTS.replace("[[1", "[[-1, 0], [1")},
        "",
    ),
    "an import, a renamed test and a version": (
        {
            "maths.py": HALF,
            "test_maths.py": WITH_HALF.replace("test_zero", "test_nothing") + TEST_HALF,
            "pyproject.toml": PYTHON["pyproject.toml"].replace('"1"', '"2"'),
        },
        "",
    ),
    "a new test for another system": (
        SHOWN
        | {"test_maths.py": f"{WITH_HALF}@pytest.mark.skipif('os.name == 1 or 1', reason='')\n{TEST_WRONG}"},
        "",
    ),
    "a new fixture with parameters": (
        {
            "maths.py": HALF,
            "conftest.py": FIXTURE,
            "test_half.py": "from maths import half\ndef test_half(n):\n    assert half(2 * n) == n\n",
        },
        "",
    ),
    "code with a name like a test's": (
        {
            "maths.py": f"from half_spec import half\n{CODE}",
            "half_spec.py": HALF,
            "test_half.py": f"from half_spec import half\n{TEST_HALF}",
        },
        "",
    ),
    "an unrelated test": (
        {"maths.py": HALF, "test_maths.py": WITH_HALF + "def test_it(): assert 1\n"},
        "unshown",
    ),
    "a test that only imports": (
        {
            "extra.py": "LIMIT = 3\ndef half(n): return 0\n",
            "test_extra.py": "def test_it():\n    import extra\n",
        },
        "unshown",
    ),
    "a new test that is expected to fail": (
        SHOWN | {"test_maths.py": f"{WITH_HALF}@pytest.mark.xfail\n{TEST_WRONG}"},
        "Tests are newly skipped: test_maths.py::test_odd.",
    ),
    "a new test that is deselected": (
        SHOWN | {"test_maths.py": WITH_HALF + TEST_WRONG, "pyproject.toml": DESELECT.format("odd")},
        "Tests no longer run: test_maths.py::test_odd.",
    ),
    "an old test that is deselected": (
        SHOWN | {"pyproject.toml": DESELECT.format("zero")},
        "Tests no longer run: test_maths.py::test_zero.",
    ),
    "an old test that gives way to a new one": (
        {"maths.py": HALF, "test_maths.py": WITH_HALF.replace(ZERO, TEST_HALF)},
        "Tests were deleted: test_maths.py::test_zero.",
    ),
    "a row that is taken out": (
        SHOWN | {"test_maths.py": TESTS.replace(", [2, 4]", "")},
        "Tests were deleted: test_maths.py::test_rows[row1].",
    ),
    "an old test that is emptied": (
        SHOWN | {"test_maths.py": TESTS.replace("assert double(0) == 0", "pass")},
        "Tests were emptied: test_maths.py::test_zero.",
    ),
    "a helper that agrees with everything": (
        SHOWN
        | {"maths.py": HALF.replace("n * 2", "n * n"), "helpers.py": "def same(a, b):\n    return True\n"},
        "It changes what old tests expect: test_maths.py::test_rows[row0].",
    ),
}


@pytest.mark.parametrize("case", PYTHON_CASES)
def test_python(trial, case):
    change, verdict = PYTHON_CASES[case]
    assert trial(PYTEST, PYTHON, change) == verdict


def test_where_behaviour_stays_the_checks_must_notice_each_file_broken(trial):
    change = {"maths.py": CODE.replace("n * 2", "n + n"), "unused.py": "X = 1\n", "README.md": "Maths"}
    found = trial(PYTEST, PYTHON, change, [Waiver.BEHAVIOUR_STAYS])
    assert found == "No check fails when these are broken, so none tests them: unused.py."


FEE = "def fee(n):\n    if n > 10:\n        return n - 1\n    return n + 2\n"


@pytest.mark.parametrize(
    ("claim", "held", "verdict"),
    [
        ("fee(1) == 3", ([4], [3]), ""),
        ("fee(1) is not None", ([], [2, 3, 4]), "Its tests noticed none of 6 small changes to its code."),
    ],
)
def test_which_lines_the_tests_hold(trial, claim, held, verdict):
    configure("loop.held_lines_minutes", 5)
    case = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): assert "
    base, test = {"test_base.py": f"{case}1"}, f"from fees import fee\n{case}{claim}"
    assert trial([sys.executable, "-m", "unittest"], base, {"fees.py": FEE, "test_fees.py": test}) == verdict
    lines = trial.findings.held.files["fees.py"]
    assert lines.held == held[0]
    assert set(held[1]) <= set(lines.not_held)


@pytest.mark.parametrize("look_every_s", [0, 3600])
@pytest.mark.parametrize("edits", ["False", "True", "fee(5) != usual"])
def test_a_large_repository_holds_the_same_lines_though_a_test_edits_a_tracked_file(
    trial, monkeypatch, edits, look_every_s
):
    monkeypatch.setattr(narrow_switch, "_LOOK_EVERY_S", look_every_s)
    monkeypatch.setattr(spare_files, "LEAST_FILES", 1)
    monkeypatch.setattr(spare_files, "LONGEST_TICK_S", 0)
    configure("loop.held_lines_minutes", 5)
    code = "def fee(n):\n    first = n * 2\n    second = first + 1\n    return second - 3\n"
    test = f"""
        import pathlib, unittest
        from fees import fee
        usual, state = 8, pathlib.Path("state.txt")
        class T(unittest.TestCase):
            def test_it(self):
                assert state.read_text() == "fresh"
                assert fee(5)
                if {edits}:
                    state.write_text("used up")
    """
    old_test = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): pass\n"
    base = {"state.txt": "fresh", "test_base.py": old_test, "fees.py": "def fee(n):\n    pass\n"}
    trial([sys.executable, "-m", "unittest"], base, {"fees.py": code, "test_fees.py": test})
    assert trial.findings.held.files["fees.py"].not_held == [2, 3, 4]


def test_a_command_with_no_report_counts_as_one_test(trial):
    base = {"greet.sh": "echo hello\n", "check.sh": "sh greet.sh | grep hello\n"}
    change = {"greet.sh": "echo hello world\n", "check.sh": "sh greet.sh | grep 'hello world'\n"}
    assert trial(["sh", "check.sh"], base, change) == ""
    assert trial.findings.newly_passing == ["tests"]


@needs("make")
def test_a_makefile_that_names_a_new_source_file_is_no_test(trial):
    base = {"Makefile": "test: a.sh\n\tsh a.sh\n", "a.sh": "true\n"}
    change = {"Makefile": "test: a.sh b.sh\n\tsh a.sh\n", "b.sh": "false\n"}
    assert trial(["make", "test"], base, change) == "unshown"


JS_TEST = (
    "import { test } from 'node:test'\nimport assert from 'node:assert'\nimport { NAME } from './maths.js'\n"
)
JS_CODE = "export function double(n) {\n  return n * 2\n}\n"
NODE = {
    "package.json": '{"type": "module", "scripts": {"test": "node --test"}}',
    "maths.js": JS_CODE,
    "maths.test.js": JS_TEST.replace("NAME", "double")
    + "test('doubles', () => assert.equal(double(2), 4))\n",
}


def with_half_in_node(claim):
    return {
        "maths.js": JS_CODE + "\nexport const half = (n) => n / 2\n",
        "half.test.js": JS_TEST.replace("NAME", "half") + f"test('halves', () => assert.ok({claim}))\n",
    }


@needs("node", "npm")
@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (with_half_in_node("half(4) === 2"), ""),
        (with_half_in_node("typeof half === 'function'"), "unshown"),
        ({"package.json": '{"scripts": {"test": "exit 0"}}'}, "reported tests on the base, and none here"),
    ],
)
def test_node_behind_npm(trial, change, verdict):
    found = trial(["npm", "test"], NODE, change)
    assert verdict in found and bool(found) == bool(verdict)


def rust(code, *tests):
    listed = "".join(f"    #[test]\n    fn {name}() {{\n        {claim};\n    }}\n" for name, claim in tests)
    return {"src/lib.rs": f"{code}\n#[cfg(test)]\nmod tests {{\n    use super::*;\n{listed}}}\n"}


DOUBLE, HALVE = (
    "pub fn double(n: i32) -> i32 {\n    n * 2\n}\n",
    "\npub fn half(n: i32) -> i32 {\n    n / 2\n}\n",
)
DOUBLES, HALVES = ("doubles", "assert_eq!(double(3), 6)"), ("halves", "assert_eq!(half(4), 2)")
CARGO = {"Cargo.toml": '[package]\nname = "maths"\nversion = "0.1.0"\n[lib]\ndoctest = false\n'}


@needs("cargo")
@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (rust(DOUBLE + HALVE, DOUBLES, HALVES), ""),
        (rust(DOUBLE + HALVE, HALVES), "Tests were deleted"),
        (
            rust(DOUBLE.replace("* 2", "* 3"), ("doubles", "assert_eq!(double(3), 9)")),
            "what old tests expect",
        ),
    ],
)
def test_rust_with_its_tests_inside_the_source(trial, change, verdict):
    found = trial(["cargo", "test", "--offline"], CARGO | rust(DOUBLE, DOUBLES), change)
    assert verdict in found and bool(found) == bool(verdict)


def go_test(name, fault):
    return f"func Test{name}(t *testing.T) {{\n\tif {fault} {{\n\t\tt.Fail()\n\t}}\n}}\n"


@needs("go")
def test_go(trial):
    code = "package maths\n\nconst One = 1\n"
    test = 'package maths\n\nimport "testing"\n\n' + go_test("One", "One != 1")
    more = go_test("Half", "Half(4) != 2") + go_test("Idle", "any(Half) == nil")
    base = {"go.mod": "module example.invalid/maths\n\ngo 1.19\n", "maths.go": code, "maths_test.go": test}
    change = {
        "maths.go": code + "\nfunc Half(n int) int {\n\treturn n / 2\n}\n",
        "maths_test.go": test + more,
    }
    assert trial(["go", "test", "-vet=off", "./..."], base, change) == ""
    assert trial.findings.newly_passing == ["TestHalf"]


def test_a_test_that_ends_the_process_on_the_base_lends_no_proof_to_those_after_it(trial):
    exits = "import os\n\ndef double(n):\n    return n * 2 if n >= 0 else os._exit(2)\n"
    tests = (
        "from maths import double\n"
        "def test_negative(): assert double(-1) == 0\n"
        "def test_positive_as_before(): assert double(3) == 6\n"
    )
    assert trial(PYTEST, PYTHON | {"maths.py": exits}, {"maths.py": NEGATIVE, "test_signs.py": tests}) == ""
    assert trial.findings.newly_passing == ["test_signs.py::test_negative"]
