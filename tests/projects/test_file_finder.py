import shutil

import pytest

from kanban_desktop.model import mentions
from kanban_desktop.projects.file_finder import FileFinder
from tests.projects.helpers import commit, write

PATHS = [
    "ui/fields/list.py",
    "ui/parts/fields.py",
    "fields_test.py",
    "my_fields.py",
    "find/yields.py",
    "a[1].md",
]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Fields", ["ui/parts/fields.py", "fields_test.py", "my_fields.py", "ui/fields/list.py"]),
        ("uipf", ["ui/parts/fields.py"]),
        (".\\ui\\parts", ["ui/parts/fields.py"]),
        ("ui/fields.", ["ui/parts/fields.py", "ui/fields/list.py"]),
        ("uy", []),
        ("a[]", ["a[1].md"]),
        ("^-\\", []),
    ],
)
def test_the_closest_match_comes_first(query, expected):
    assert FileFinder(PATHS).matching(query, 4) == expected


def test_it_has_the_files_that_git_has_or_would_add(project):
    write(project, {".gitignore": "*.log", "gone.py": "", "kept.py": ""})
    commit(project)
    write(project, {"新.py": "", "a.log": "", "line\nbreak": ""})
    (project / "gone.py").unlink()
    assert FileFinder.of(project).matching("", 10) == ["kept.py", "新.py", ".gitignore"]


def test_without_git_it_has_the_folders_own_files(project):
    write(project, {"src/a.py": "", "node_modules/b.js": "", "env/pyvenv.cfg": "", "env/lib/c.py": ""})
    assert FileFinder.of(project).matching("", 10) == ["src/a.py"]
    shutil.rmtree(project)
    assert FileFinder.of(project).matching("a", 10) == []


def test_a_card_is_mentioned_by_its_whole_id_where_the_short_one_is_not_enough():
    assert mentions.of_card("card-1", ["card-1", "card-11"]) == "#card-1"
    assert mentions.of_card("card-11", ["card-1", "card-11"]) == "#11"
