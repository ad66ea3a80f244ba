"""Trees that are made folder by folder, against those that git makes through an index."""

import asyncio
import random
from contextlib import closing

import pytest

from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.workspace import diffs, git, git_objects, git_trees, shared_look, worktree_status
from kanban_desktop.workspace.repository import Repository
from tests.helpers import commit_all

NAMES = ("a", "a.b", "[a]*", "é ü", "-x")


@pytest.fixture
def repository(project):
    (project / "first").write_text("first")
    commit_all(project)
    return Repository.of(project)


def through_an_index(repository, tree, files, index):
    env, gone = {"GIT_INDEX_FILE": str(index)}, ("0", "0" * len(tree))
    ordered = sorted(files.items(), key=lambda pair: pair[1] is not None)
    lines = "".join(f"{' '.join(entry or gone)}\t{path}\0" for path, entry in ordered)
    git.git(repository.top, "-c", "core.protectNTFS=false", "read-tree", tree, env=env)
    update = ("-c", "core.protectNTFS=false", "update-index", "--replace", "-z", "--index-info")
    git.git(repository.top, *update, env=env, stdin=lines.encode())
    return git.git(repository.top, "write-tree", env=env)


@pytest.mark.parametrize("most_paths", [0, 200])
def test_files_and_folders_take_each_others_places_as_in_git(repository, tmp_path, monkeypatch, most_paths):
    monkeypatch.setattr(git, "_MOST_PATHS", most_paths)
    chance, tree = random.Random(1), repository.empty_tree
    entries = [git_trees.stored(repository, mode, mode) for mode in ("100644", "100755", "120000")]
    entries.append(git_trees.TreeEntry("160000", repository.resolve("HEAD")))
    for _ in range(15):
        present = git_trees.paths_in(repository, tree)
        files = dict.fromkeys(chance.sample(present, len(present) // 3))
        for name in chance.sample(NAMES, 3):
            files["/".join([name, *chance.choices(NAMES[:2], k=chance.randrange(3))])] = chance.choice(
                entries
            )
        wanted = through_an_index(repository, tree, files, tmp_path / "index")
        tree = git_trees.with_files(repository, tree, files)
        assert tree == wanted
        assert git_trees.files_at(repository, tree, files) == {
            path: one for path, one in files.items() if one
        }


def test_a_tree_that_was_collected_as_garbage_is_made_again(repository):
    files = {"new/file": git_trees.files_at(repository, "HEAD", ["first"])["first"]}
    git_trees.with_files(repository, "HEAD", files)
    git.git(repository.top, "gc", "--quiet", "--prune=now")
    assert "new/file" in git_trees.paths_in(repository, git_trees.with_files(repository, "HEAD", files))


def test_a_look_is_shared_only_until_git_may_have_changed_a_file(repository):
    top = repository.top
    with shared_look.block():
        first = worktree_status.of(top)
        git.git(top, "ls-files")
        assert worktree_status.of(top) is first
        git.git(top, "rm", "--quiet", "first")
        assert worktree_status.of(top).has_edits
    (top / "new").touch()
    assert worktree_status.of(top).untracked == ["new"]


def test_a_task_that_a_block_wakes_does_not_inherit_its_look(repository):
    top = repository.top

    async def edit_and_look():
        (top / "first").write_text("edited")
        return await asyncio.to_thread(worktree_status.of, top)

    with closing(asyncio.new_event_loop()) as loop:
        with shared_look.block():
            worktree_status.of(top)
            # As a change of the board wakes the loop.
            woken = asyncio.run_coroutine_threadsafe(edit_and_look(), loop)
        assert loop.run_until_complete(asyncio.wrap_future(woken, loop=loop)).has_edits


def test_untracked_ignored_and_deleted_files_are_told_apart(project, repository):
    (project / ".gitignore").write_text("*.log\nbuild/\ncache/*\n!cache/kept\n!wanted.log\n")
    (project / "old").mkdir()
    (project / "old" / "setup.py").touch()
    git.git(project, "add", "--all")
    (project / "old" / "setup.py").unlink()
    for path in (
        "a.log",
        "wanted.log",
        "build/setup.py",
        "cache/x",
        "cache/kept",
        "new/in/setup.py",
        "new/b.log",
    ):
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).touch()
    tree = ProjectTree(project)
    assert [path for path in tree.untracked if not tree.is_in_board(path)] == ["cache/", "new/", "wanted.log"]
    assert [path for path in tree.ignored if not tree.is_in_board(path)] == [
        "a.log",
        "build/",
        "cache/x",
        "new/b.log",
    ]
    assert tree.folders_with("setup.py") == ["new/in"]


@pytest.mark.parametrize("is_sparse", [False, True])
def test_a_diff_goes_by_attributes_that_are_not_checked_out_too(tmp_path, is_sparse):
    (tmp_path / "far").mkdir()
    (tmp_path / "far/.gitattributes").write_text("*.dat binary\n")
    commit_all(tmp_path)
    (tmp_path / "far/table.dat").write_text("1 2 3\n")
    commit_all(tmp_path)
    if is_sparse:
        git.git(tmp_path, "sparse-checkout", "set", "--no-cone", "*.dat")
    [change] = diffs.changes(Repository.of(tmp_path), diffs.Span("HEAD~", "HEAD"))
    assert change.binary


def test_a_name_is_asked_about_again_and_an_id_only_once(repository):
    for name in ("second", "third"):
        (repository.top / name).touch()
        commit_all(repository.top)
        assert diffs.paths_changed(repository, diffs.Span("HEAD~", "HEAD")) == [name]
    commit = repository.resolve("HEAD")
    question = (repository.top, "ls-tree", "--name-only", commit)
    assert git_objects.ask(*question, about=[commit]) is git_objects.ask(*question, about=[commit])


def test_a_tree_tracks_a_file_and_its_folders_but_no_name_that_only_begins_alike(tmp_path):
    for path in ("lib.py", "lib-old/a.py", "lib/deep/b.py", "lib0", "é/c.py"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()
    commit_all(tmp_path)
    (tmp_path / "lib/new.py").touch()
    tracked = ["", "lib", "lib.py", "lib/deep", "lib/deep/b.py", "lib0", "é"]
    others = ["li", "lib/dee", "lib/new.py", "lib.py/x", "ü"]
    assert list(filter(ProjectTree(tmp_path).tracks, [*tracked, *others])) == tracked
