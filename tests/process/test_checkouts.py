from kanban_desktop.process import checkouts
from tests.helpers import git


def test_an_empty_git_folder_above_a_project_is_no_checkout(tmp_path):
    (tmp_path / ".git").mkdir()
    (inner := tmp_path / "project" / "src").mkdir(parents=True)
    assert checkouts.top_of(inner) != tmp_path
    git(inner.parent, "init")
    assert checkouts.top_of(inner) == inner.parent
