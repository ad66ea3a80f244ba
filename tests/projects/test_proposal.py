import json

import pytest

from kanban_desktop.projects.check_proposal import NO_TESTS, propose
from kanban_desktop.workspace import check_profile
from tests.projects.helpers import BASE_PYTHON, commit, write

PYTEST = {"tests/test_a.py": "def test_a(): pass"}
UNITTEST = "import unittest\nclass Test(unittest.TestCase): pass"
DECLARED = {"pyproject.toml": '[dependency-groups]\ndev = ["pytest"]'}
CI = ".github/workflows/ci.yml"


def package(**scripts):
    return {"scripts": scripts}


def venv(folder, *installed):
    write(folder, {"pyvenv.cfg": "version = 3.11.0\n", "bin/activate": ""})
    (folder / "bin/python").symlink_to(BASE_PYTHON)
    for name in ("pip", *installed):
        (folder / f"lib/python3.11/site-packages/{name}-1.dist-info").mkdir(parents=True)


def lines(project):
    found = propose(project).profile
    return [one.text for one in found.to_run()] if found else []


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        (PYTEST | DECLARED | {"uv.lock": ""}, ["uv run pytest -q"]),
        (
            PYTEST
            | {"uv.lock": "", "pyproject.toml": '[project.optional-dependencies]\ntest = ["pytest>=8"]'},
            ["uv run --extra test pytest -q"],
        ),
        (
            PYTEST | {"pyproject.toml": '\ufeff[tool.poetry.group.dev.dependencies]\r\npytest = "*"'},
            ["poetry run pytest -q"],
        ),
        ({"package.json": "\ufeff" + json.dumps(package(test="jest"))}, ["npm test"]),
        (
            {
                "pyproject.toml": DECLARED["pyproject.toml"] + '\n[tool.uv.workspace]\nmembers = ["p/*"]',
                "p/a/pyproject.toml": "",
                "p/a/test_a.py": "",
            },
            ["uv run pytest -q  (in p/a)"],
        ),
        ({"package.json": package(test="vitest")}, ["npm test -- --run"]),
        ({"package.json": package(test="vitest run"), "pnpm-lock.yaml": ""}, ["pnpm test"]),
        (
            {"package.json": package(test="jest --watchAll"), "yarn.lock": ""},
            ["yarn test --watch=false --watchAll=false"],
        ),
        (
            {"package.json": package(test="npm run dev", dev="jest --watch", **{"test:ci": "jest"})},
            ["npm run test:ci"],
        ),
        ({"package.json": package(test="node --test --watch")}, ["node --test"]),
        ({"package.json": package(test="jest") | {"packageManager": "yarn@4.1.0"}}, ["yarn test"]),
        (
            {
                "package.json": {"workspaces": ["p/*"]},
                "pnpm-lock.yaml": "",
                "p/a/package.json": package(test="jest"),
                "p/b/package.json": {},
            },
            ["pnpm test  (in p/a)"],
        ),
        (
            {
                "package.json": package(test="jest") | {"workspaces": ["p/*"]},
                "p/a/package.json": package(test="jest"),
            },
            ["npm test"],
        ),
        ({"Cargo.toml": "", "Makefile": "test:\n", "fuzz/Cargo.toml": ""}, ["cargo test"]),
        (
            {"Cargo.toml": '[package]\n[workspace]\nmembers = ["a"]', "a/Cargo.toml": ""},
            ["cargo test --workspace"],
        ),
        (
            {"go.mod": "", "a/a_test.go": "", "b/go.mod": "", "b/b_test.go": ""},
            ["go test ./...", "go test ./...  (in b)"],
        ),
        ({"Makefile": "all:\r\ncheck: all\r\n"}, ["make check"]),
        ({"package.json": package(test='echo "Error: no test specified" && exit 1')}, []),
        (
            {
                "go.mod": "",
                "Makefile": "test := 1\n",
                "main.py": "",
                "examples/a/package.json": package(test="jest"),
            },
            [],
        ),
    ],
)
def test_the_projects_own_test_run_is_proposed(project, only_programs, contents, expected):
    only_programs("uv", "poetry", "npm", "pnpm", "yarn", "cargo", "go", "make")
    write(project, contents)
    assert lines(project) == expected


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ({"Cargo.toml": ""}, "need cargo, which is not on your PATH"),
        ({"go.mod": "", "a_test.go": "", "Makefile": "test:\n"}, "need go,"),
        ({"web/package.json": package(test="jest"), "web/pnpm-lock.yaml": ""}, "in web/ need pnpm,"),
        ({"package.json": package(test="nodemon test.js")}, "waits for changes"),
        ({"package.json": "{,}"}, "not valid JSON"),
        (
            PYTEST | {"uv.lock": "", "pyproject.toml": '[project]\ndependencies = ["pytest", "coins"]'},
            "uv is not on your PATH",
        ),
        (PYTEST | {"requirements.txt": "coins\r\n".encode("utf-16")}, "not installed: coins"),
        ({"README.md": ""}, NO_TESTS),
    ],
)
def test_what_stands_in_the_way_is_said(project, only_programs, contents, cause):
    only_programs("npm", "make")
    write(project, contents)
    found = propose(project)
    assert found.profile is None
    assert cause in found.problems[0]


def test_a_lockfile_whose_tool_is_missing_falls_back_on_what_is_installed(project, only_programs):
    only_programs("npm")
    write(
        project,
        PYTEST
        | DECLARED
        | {"uv.lock": "", "yarn.lock": "", "package.json": package(test="jest"), "node_modules/jest/a": ""},
    )
    venv(project / ".venv", "pytest")
    assert lines(project) == [".venv/bin/python -m pytest -q", "npm test"]


@pytest.mark.parametrize(
    ("contents", "arguments"),
    [
        ({"test_a.py": UNITTEST}, ""),
        ({"tests/test_a.py": UNITTEST}, " -s tests"),
        ({"tests/test_a.py": UNITTEST, "tests/__init__.py": ""}, ""),
    ],
)
def test_unittest_is_proposed_where_it_is_enough(project, contents, arguments):
    write(project, contents)
    venv(project / "venv")
    assert lines(project) == [f"venv/bin/python -m unittest discover{arguments}"]


def test_several_parts_give_one_portable_profile(project, only_programs):
    only_programs("npm")
    write(
        project,
        {"后端/pyproject.toml": "", "后端/test_a.py": "", "front end/package.json": package(test="jest")},
    )
    commit(project)
    venv(project / ".venv", "pytest")
    found = propose(project)
    assert [part.text for part in found.parts] == ["Python (pip) in 后端/", "Node (npm) in front end/"]
    assert lines(project) == ["../.venv/bin/python -m pytest -q  (in 后端)", "npm test  (in front end)"]
    assert all(name.isascii() for name in check_profile.parse(found.profile.as_text()).default_checks)


def test_a_crate_in_a_subfolder_is_a_check_only_if_it_has_tests(project, only_programs):
    only_programs("cargo")
    crates = {f"{folder}Cargo.toml": "[package]" for folder in ("", "test-apps/null/", "derive/")}
    write(project, crates | {"test-apps/null/src/main.rs": "fn main() {}", "derive/src/lib.rs": "#[test]"})
    assert lines(project) == ["cargo test", "cargo test  (in derive)"]


def test_linters_are_proposed_as_ci_runs_them_and_only_if_installed(project, only_programs):
    only_programs("npm")
    scripts = package(test="jest", lint="eslint .", typecheck="tsc --noEmit")
    steps = ["uv run ruff check src/", "mypy src", "npm run lint", "npm run typecheck"]
    write(project, PYTEST | {"package.json": scripts, "node_modules/.bin/eslint": ""})
    write(project, {CI: "".join(f"      - run: {line}\n" for line in steps)})
    venv(project / ".venv", "pytest", "ruff")
    assert lines(project)[2:] == [".venv/bin/python -m ruff check src/", "npm run lint"]
    assert propose(project).profile.default_checks == ["pytest", "npm-test"]
    write(project, {CI: "      - run: npm test\n"})
    assert lines(project)[2:] == []
