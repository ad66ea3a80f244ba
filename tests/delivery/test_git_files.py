"""What is read from git's files is what git itself would say."""

import shutil

import pytest

from kanban_desktop.model.errors import BoardError
from kanban_desktop.workspace import git_files
from kanban_desktop.workspace.repository import Repository
from tests.helpers import commit_all, git


@pytest.fixture(params=["main", "worktree", "relative link", "submodule", "separate folder"])
def checkout(request, project, tmp_path):
    commit_all(project)
    other = tmp_path / "other one"
    match request.param:
        case "main":
            return project
        case "submodule":
            git(tmp_path, "init", "-q", "outer")
            git(tmp_path / "outer", "-c", "protocol.file.allow=always", "submodule", "add", project, "inner")
            return tmp_path / "outer" / "inner"
        case "separate folder":
            git(tmp_path, "clone", "-q", "--separate-git-dir", tmp_path / "apart", project, other)
        case _:
            git(project, "worktree", "add", "-q", "--detach", other)
    if request.param == "relative link":
        (other / ".git").write_bytes(b"gitdir: ../my project/.git/worktrees/other-one\r\n")
    return other


def test_a_checkout_is_known_by_its_link(checkout, tmp_path):
    repository = Repository.of(checkout)
    assert git_files.own_folder(checkout).samefile(git(checkout, "rev-parse", "--absolute-git-dir").strip())
    assert repository.owns(checkout) and not repository.owns(checkout / ".mwnn")
    git(tmp_path, "init", "-q", "stranger")
    assert not repository.owns(tmp_path / "stranger")
    shutil.rmtree(git_files.own_folder(checkout))
    assert not repository.owns(checkout)


@pytest.mark.parametrize("packed", [False, True])
def test_refs_are_found_however_they_are_kept(checkout, packed):
    repository, head = Repository.of(checkout), git(checkout, "rev-parse", "HEAD").strip()
    for name in ("a/b", "v1.2", "分支"):
        git(checkout, "branch", name)
    git(checkout, "symbolic-ref", "refs/heads/alias", "refs/heads/a/b")
    if packed:
        git(checkout, "pack-refs", "--all")
    assert {repository.tip_of(name) for name in ("a/b", "v1.2", "分支", "alias")} == {head}
    for name in ("a", "a/b/c", "absent", "a/b^0", "../../HEAD"):
        with pytest.raises(BoardError, match="does not exist"):
            repository.tip_of(name)
    child = repository.commit(repository.tree_of("refs/heads/a/b"), [head], "Child")
    assert repository.parent_of("refs/heads/a/b") == ""
    repository.set_ref("refs/heads/a/b", child)
    assert (repository.tip_of("a/b"), repository.parent_of("refs/heads/a/b")) == (child, head)
    repository.set_ref("refs/heads/a/b", "")
    assert repository.resolve("refs/heads/a/b") == repository.tree_of("refs/heads/a/b") == ""
