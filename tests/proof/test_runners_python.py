import shutil
import sys

import pytest
from pydantic import TypeAdapter

from kanban_desktop.proof.results import RunnerReport
from tests.proof.watching import Project, files, needs

OF_EVERY_KIND = {
    "tests/test_a.py": """
        import pytest

        def test_fails(): assert 1 + 1 == 3, "bad sum"
        def test_passes(): pass
        @pytest.mark.skip(reason="later")
        def test_skipped(): pass
        @pytest.mark.xfail
        def test_expected_to_fail(): assert False
        @pytest.mark.xfail
        def test_passes_unexpectedly(): pass
        @pytest.mark.parametrize("value", [1, __file__])
        def test_rows(value): pass
        @pytest.fixture
        def leaky():
            yield
            raise OSError("in teardown")
        def test_teardown(leaky): pass
        def test_subtests(subtests):
            with subtests.test(): assert False
        """,
    "tests/test_broken.py": "import no_such_module",
}
PASSING = {"test_a.py": "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass"}


@pytest.mark.parametrize("line", ["pytest -x", "pytest -x -p xdist -n 1 --dist loadgroup"])
def test_pytest_reports_every_test_although_told_to_stop(tmp_path, line):
    result = Project(tmp_path, OF_EVERY_KIND).run(line)
    assert result.outcomes == {
        "tests/test_a.py::test_fails": "failed",
        "tests/test_a.py::test_passes": "passed",
        "tests/test_a.py::test_skipped": "skipped",
        "tests/test_a.py::test_expected_to_fail": "skipped",
        "tests/test_a.py::test_passes_unexpectedly": "skipped",
        "tests/test_a.py::test_rows[1]": "passed",
        "tests/test_a.py::test_rows[<project>/tests/test_a.py]": "passed",
        "tests/test_a.py::test_teardown": "failed",
        "tests/test_a.py::test_subtests": "failed",
        "tests/test_broken.py": "failed",
    }
    assert result.code == 1
    assert result.report.is_complete
    assert result["tests/test_a.py::test_fails"].message.startswith("AssertionError: bad sum")
    assert result["tests/test_a.py::test_rows[1]"].family == "tests/test_a.py::test_rows"
    assert [one.file for one in result.report.results if one.is_load_error] == ["tests/test_broken.py"]
    adapter = TypeAdapter(RunnerReport)
    assert adapter.validate_json(adapter.dump_json(result.report)) == result.report


def test_pytest_is_narrowed_to_tests_or_to_nothing(tmp_path):
    project = Project(tmp_path, OF_EVERY_KIND)
    wanted = project.run("pytest").only("tests/test_a.py::test_passes", "tests/test_a.py::test_rows[1]")
    narrowed = project.run("pytest -p xdist -n 2", wanted)
    assert (narrowed.code, list(narrowed.outcomes)) == (0, [test.id for test in wanted.tests])
    empty = project.run("pytest", files("web/a.test.js"))
    assert (empty.code, empty.outcomes) == (0, {})


def test_the_projects_own_options_and_sitecustomize_hold_and_tests_see_nothing_of_ours(tmp_path):
    project = Project(
        tmp_path,
        {
            "api/pytest.ini": "[pytest]\naddopts = -W error -p no:cacheprovider --junitxml=own.xml t",
            "api/own/sitecustomize.py": "IS_THEIRS = True",
            "api/inner/test_inner.py": "def test_inner(): assert False",
            "api/t/test_outer.py": """
                import os, subprocess, sys, pytest, sitecustomize

                def test_outer():
                    assert sitecustomize.IS_THEIRS
                    assert os.environ["PYTHONPATH"] == "own"
                    assert "scratch" not in str([os.environ, sys.path])
                    assert subprocess.call(["pytest", "-o", "addopts=", "inner"]) == 1
                    assert pytest.main(["-o", "addopts=", "inner"]) == 1
                """,
        },
    )
    result = project.run("PYTHONPATH=own pytest", cwd="api")
    assert result.outcomes == {"api/t/test_outer.py::test_outer": "passed"}
    assert "test_outer" in (project.folder / "api/own.xml").read_text()


def test_a_test_that_ends_the_process_has_failed_whatever_the_exit_code(tmp_path):
    result = Project(tmp_path, {"test_a.py": "import os\ndef test_a(): os._exit(0)\ndef test_b(): pass"}).run(
        "pytest"
    )
    assert result.outcomes == {"test_a.py::test_a": "failed"}
    assert not result.report.is_complete


def test_a_conftest_that_cannot_be_imported_is_a_load_error(tmp_path):
    result = Project(tmp_path, PASSING | {"conftest.py": "import no_such_module"}).run("pytest")
    assert result["conftest.py"].is_load_error
    assert "no_such_module" in result["conftest.py"].message
    assert not result.report.is_complete


@needs("make", "uv")
@pytest.mark.parametrize(
    "recipe", ["PYTHONPATH=src python -m unittest", "PYTHONPATH=src uv run --no-project python -m unittest"]
)
def test_a_wrapper_that_sets_its_own_python_path_is_seen_through(tmp_path, recipe):
    result = Project(tmp_path, PASSING | {"Makefile": f"test:\n\t{recipe}\n"}).run("make test")
    assert result.outcomes == {"test_a.py::A.test_a": "passed"}


def test_a_test_that_runs_twice_has_failed_if_it_ever_did(tmp_path):
    test = "import os, unittest\nclass A(unittest.TestCase):\n    def test_a(self): os.environ['MODE']"
    result = Project(tmp_path, {"test_a.py": test}).run("python -m unittest; MODE=1 python -m unittest")
    assert result.outcomes == {"test_a.py::A.test_a": "failed"}


@pytest.mark.parametrize("line", ["python -c 'import unittest'", "pytest --version", "sh -c 'exit 3'"])
def test_a_command_that_runs_no_tests_has_no_report(tmp_path, line):
    assert Project(tmp_path, PASSING).run(line).report is None


def test_unittest_reports_every_test(tmp_path):
    project = Project(
        tmp_path,
        {
            "test_a.py": """
                import unittest

                class A(unittest.TestCase):
                    def test_fails(self): self.assertEqual(1, 2)
                    def test_passes(self):
                        unittest.TextTestRunner().run(unittest.FunctionTestCase(lambda: 1 / 0))
                    @unittest.skip("later")
                    def test_skipped(self): pass
                    @unittest.expectedFailure
                    def test_expected(self): self.fail()
                    def test_subtests(self):
                        with self.subTest(row=7): self.fail()

                class B(unittest.TestCase):
                    @classmethod
                    def setUpClass(cls): raise OSError("no database")
                    def test_kept_back(self): pass
                """,
            "test_broken.py": "def (",
        },
    )
    result = project.run("python -m unittest --failfast")
    assert result.outcomes == {
        "test_a.py::A.test_fails": "failed",
        "test_a.py::A.test_passes": "passed",
        "test_a.py::A.test_skipped": "skipped",
        "test_a.py::A.test_expected": "skipped",
        "test_a.py::A.test_subtests": "failed",
        "test_a.py::B.test_kept_back": "failed",
        "test_broken.py": "failed",
    }
    assert result["test_a.py::A.test_fails"].message.startswith("AssertionError: 1 != 2")
    assert "row=7" in result["test_a.py::A.test_subtests"].message
    assert "no database" in result["test_a.py::B.test_kept_back"].message
    assert result["test_broken.py"].is_load_error
    narrowed = project.run("python -m unittest", result.only("test_a.py::A.test_passes"))
    assert (narrowed.code, narrowed.outcomes) == (0, {"test_a.py::A.test_passes": "passed"})
    assert project.run("python -m unittest test_broken")["test_broken.py"].is_load_error


JUNIT = """\
<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="all"><testsuite name="Cart">
  <testcase classname="shop.Cart" name="adds[1]" file="CartTest.java"/>
  <testcase classname="shop.Cart" name="removes"><failure message="expected 1">at line 4</failure></testcase>
  <testcase classname="shop.Cart" name="removes"><error message="boom"/></testcase>
  <testcase classname="shop.Cart" name="café"><skipped/></testcase>
</testsuite></testsuite></testsuites>
"""


@pytest.mark.parametrize("named", ["out/TEST-a.xml", "out/*.xml", "out"])
def test_a_junit_file_counts_only_if_the_run_wrote_it(tmp_path, named):
    project = Project(tmp_path, {"made.xml": "\ufeff" + JUNIT, "out/TEST-a.xml": JUNIT, "CartTest.java": ""})
    assert project.run("true", junit=named).report is None
    result = project.run("cp made.xml out/TEST-a.xml", junit=named)
    assert result.outcomes == {
        "CartTest.java::shop.Cart::adds[1]": "passed",
        "shop.Cart::removes": "failed",
        "shop.Cart::removes #2": "failed",
        "shop.Cart::café": "skipped",
    }
    assert result["shop.Cart::removes"].message == "expected 1\nat line 4"
    assert result["CartTest.java::shop.Cart::adds[1]"].family == "CartTest.java::shop.Cart::adds"


def test_a_junit_file_that_is_cut_short_says_so(tmp_path):
    result = Project(tmp_path, {"made.xml": JUNIT[:150]}).run("cp made.xml out.xml", junit="out.xml")
    assert "out.xml cannot be read as JUnit XML" in result["out.xml"].message
    assert not result.report.is_complete


def test_ids_are_the_same_in_another_folder_and_behind_a_link(tmp_path):
    first, second = Project(tmp_path / "one", OF_EVERY_KIND), Project(tmp_path / "two", {})
    shutil.copytree(first.folder, tmp_path / "two" / "real")
    second.folder.symlink_to("real")
    assert first.run(f"'{sys.executable}' -m pytest").outcomes == second.run("pytest").outcomes
