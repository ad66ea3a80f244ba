"""Telling from a failure which of the checkout's ignored files a worktree lacks."""

import pytest

from kanban_desktop.projects.ignored_inputs import asked_for
from tests.projects.helpers import commit, write

IGNORED = {
    "collected/staticfiles.json": "",
    "web/local_settings.py": "",
    "web/data/big file.csv": "",
    "tmp/notes.txt": "",
    "build/a.js": "",
    "node_modules/left/index.js": "",
    ".env": "export SECRET_KEY=1\n",
}


@pytest.mark.parametrize(
    ("failure", "expected"),
    [
        ("ValueError: Missing staticfiles manifest entry for 'css/styles.css'", ["collected"]),
        ("ModuleNotFoundError: No module named 'web.local_settings'", ["web/local_settings.py"]),
        ("ENOENT: no such file or directory, open '/tmp/tree/web/data/big file.csv'", ["web/data"]),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'data/big file.csv'", ["web/data"]),
        ("KeyError: 'SECRET_KEY'", [".env"]),
        ("No such file or directory: '/tmp/other.txt'", []),
        ("The build is missing", []),
        ("Cannot find module './node_modules/left'", []),
        ("AssertionError: 'tmp/notes.txt' != 'notes.txt'", []),
    ],
)
def test_only_what_the_failure_asks_for_is_named(project, failure, expected):
    ignored = "collected\nlocal_settings.py\ndata\ntmp\nbuild\nnode_modules\n.env\n"
    write(project, IGNORED | {".gitignore": ignored, "web/app.py": ""})
    commit(project)
    assert asked_for(project, [failure], []) == expected
    assert asked_for(project, [failure], expected) == []
