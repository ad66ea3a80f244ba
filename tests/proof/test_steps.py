import json

import pytest

from kanban_desktop.proof.command_steps import goes_on_after_tests


def package(**scripts):
    return {"package.json": json.dumps({"scripts": scripts})}


@pytest.mark.parametrize(
    ("line", "files", "goes_on"),
    [
        (".venv/bin/python -m pytest -q", {}, False),
        ("cd api && pytest && echo done", {}, False),
        ("pytest && npm test", {}, True),
        ("npm test", package(pretest="tsc", test="eslint . && jest"), False),
        ("npm test", package(test="npm run unit && tsc", unit="vitest run"), True),
        ("pnpm test", package(test="jest", posttest="eslint ."), True),
        ("yarn test", package(test="yarn workspaces run test"), True),
        ("npm test", package(test="npm test"), False),
        ("make test", {"Makefile": "build:\n\tcc a.c\ntest: build\n\t@go test ./...\n"}, False),
        ("make check", {"Makefile": "check: unit\r\n\tmypy .\r\nunit:\r\n\tpytest\r\n"}, True),
        ("./ci.sh", {"./ci.sh": "#!/bin/sh\nset -e\npytest \\\n  -q\n"}, False),
        ("sh ci.sh", {"ci.sh": "set -e\npytest\nmypy .\n"}, True),
    ],
)
def test_whether_a_check_goes_on_after_its_tests(line, files, goes_on):
    assert goes_on_after_tests(line, lambda name: files.get(name, "")) == goes_on
