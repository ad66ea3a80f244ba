"""A large repository's worktrees pass their files on. Here three files count as large."""

import os
import shutil
import stat
import subprocess
import sys
import time

import pytest

from kanban_desktop.delivery import landed_worktrees, rollback, worktree_admin, worktree_setup
from kanban_desktop.delivery.card_workspace import holding
from kanban_desktop.projects import git_listings
from kanban_desktop.workspace import spare_files, worktrees
from kanban_desktop.workspace.git_errors import GitError
from kanban_desktop.workspace.narrow_switch import NarrowSwitch, StrayEditError
from kanban_desktop.workspace.repository import Repository
from tests.helpers import (
    a_test,
    add_for_ai,
    commit_all,
    configure,
    git,
    kanban,
    set_checks,
    titles,
    worktree_of,
)
from tests.projects.helpers import Worktree

posix_only = pytest.mark.skipif(os.name == "nt", reason="It needs modes, links and pipes.")


@pytest.fixture
def repository(shop, monkeypatch):
    monkeypatch.setattr(spare_files, "LEAST_FILES", 3)
    monkeypatch.setattr(spare_files, "LONGEST_TICK_S", 0)
    (shop / "lib" / "deep").mkdir(parents=True)
    for name in ("lib/one.txt", "lib/deep/two.txt", "lib/deep/unused.py", "lib/still.txt"):
        (shop / name).write_bytes(b"'old'\n")
    commit_all(shop)
    return Repository.of(shop)


@pytest.fixture
def writes(shop, tmp_path):
    """Gives how often git has written a file into any checkout."""
    log = tmp_path / "written"
    log.touch()
    git(shop, "config", "filter.count.smudge", f"echo %f >>'{log.as_posix()}'; cat")
    (shop / ".git/info/attributes").write_text("still.txt filter=count\nunused.py filter=count\n")
    return lambda path: log.read_text().splitlines().count(path)


def contents(top):
    """All that a program could tell two checkouts apart by, but for times."""
    found = {}
    for folder, folders, files in os.walk(top):
        for path in (os.path.join(folder, name) for name in (*folders, *files)):
            mode = os.lstat(path).st_mode
            found[os.path.relpath(path, top)] = mode, stat.S_ISREG(mode) and (top / path).read_bytes()
    del found[".git"]
    return found, git(top, "ls-files", "-sv"), git(top, "status", "--porcelain", "--ignored")


def scratch(repository):
    return worktrees.scratch(repository, "test", repository.resolve("HEAD"))


def edit_unseen(top):
    before = (top / "lib/one.txt").stat()
    (top / "lib/one.txt").write_bytes(b"'new'\n")
    os.utime(top / "lib/one.txt", ns=(before.st_atime_ns, before.st_mtime_ns))


def hide_an_edit(top):
    git(top, "update-index", "--skip-worktree", "lib/one.txt")
    git(top, "update-index", "--assume-unchanged", "price.py")
    (top / "lib/one.txt").write_text("hidden")
    (top / "price.py").write_text("hidden")


def leave_files(top):
    (top / ".env").write_text("ignored")
    (top / "lib/deep/new.txt").write_text("untracked")
    (top / "lib/empty").mkdir()
    git(top / "lib", "init", "--quiet")


def commit_and_swap(top):
    (top / "notes.txt").unlink()
    (top / "notes.txt").mkdir()
    (top / "notes.txt/inner").write_text("inner")
    shutil.rmtree(top / "lib/deep")
    (top / "lib/deep").write_text("a file now")
    commit_all(top)


def change_modes(top):
    os.mkfifo(top / "lib/pipe")
    (top / "price.py").chmod(0o755)
    (top / "lib/deep").chmod(0o500)


def link_a_folder(top):
    (top / "lib").rename(outside := top.with_name("outside"))
    (outside / "not ours").touch()
    (top / "lib").symlink_to(outside)


@pytest.mark.parametrize(
    "mess",
    [
        hide_an_edit,
        leave_files,
        commit_and_swap,
        *(pytest.param(one, marks=posix_only) for one in (edit_unseen, change_modes, link_a_folder)),
    ],
)
def test_the_next_worktree_is_as_a_new_one_whatever_was_left(repository, writes, mess):
    with scratch(repository) as top:
        new = contents(top)
        mess(top)
    with scratch(repository) as top:
        assert contents(top) == new
    assert writes("lib/still.txt") == (2 if mess is link_a_folder else 1)
    assert (top.with_name("outside") / "not ours").exists() == (mess is link_a_folder)
    assert "scratch" not in git(repository.top, "worktree", "list")


@posix_only
def test_an_edit_shows_though_the_person_has_git_ignore_it(shop, repository, monkeypatch):
    monkeypatch.setattr(spare_files, "LONGEST_TICK_S", 60)
    for setting in (("trustctime", "false"), ("ignoreStat", "true"), ("splitIndex", "true")):
        git(shop, "config", f"core.{setting[0]}", setting[1])
    with scratch(repository) as top:
        edit_unseen(top)
    with scratch(repository) as top:
        assert (top / "lib/one.txt").read_bytes() == b"'old'\n"


def test_a_submodules_files_do_not_pass_on(shop, repository):
    git(shop, "update-index", "--add", "--cacheinfo", f"160000,{repository.resolve('HEAD')},part")
    git(shop, "commit", "-qm", "A submodule")
    with scratch(repository) as top:
        (top / "part/left.txt").touch()
    with scratch(repository) as top:
        assert os.listdir(top / "part") == []


@pytest.mark.parametrize("where", ["config", "tree", "info"])
def test_files_are_written_anew_when_their_line_endings_are_to_change(shop, repository, where):
    with scratch(repository):
        pass
    if where == "config":
        git(shop, "config", "core.autocrlf", "true")
    else:
        (shop / ("lib/.gitattributes" if where == "tree" else ".git/info/attributes")).write_text(
            "* eol=crlf\n"
        )
        git(shop, "add", "lib/.gitattributes", check=False)
        git(shop, "commit", "--allow-empty", "-qm", "Line endings")
    with scratch(repository) as top:
        assert (top / "lib/one.txt").read_bytes() == b"'old'\r\n"


@pytest.mark.parametrize("name", ["kanban-index", "kanban-checkout.json"])
def test_a_spare_that_was_cut_off_is_dropped(repository, name):
    with scratch(repository) as top:
        new = contents(top)
    [file] = worktrees.spares_of(repository).glob(f"*/{name}")
    file.write_bytes(file.read_bytes()[:20])
    with scratch(repository) as top:
        assert contents(top) == new
    assert not file.parent.exists()


def test_a_copied_build_product_is_older_than_files_that_were_passed_on(shop, repository):
    configure("worktrees.environment", True)
    with scratch(repository):
        pass
    (shop / "_version.py").write_text("VERSION = 1\n")
    top = Worktree(shop).top
    assert (top / "_version.py").stat().st_mtime < (top / "price.py").stat().st_mtime


def test_a_copied_secret_does_not_wait_among_the_spare_files(shop, repository):
    (shop / ".env").write_text("TOKEN=1\n")
    configure("worktrees.copy", [".env"])
    top = Worktree(shop).top
    assert (top / ".env").exists()
    worktree_setup.release(repository, top)
    assert spare_files.keep(worktrees.spares_of(repository), top)
    assert not list(worktrees.spares_of(repository).rglob(".env"))


@pytest.fixture
def earlier(shop, repository):
    """A commit that differs from the last in `lib/one.txt` alone."""
    commit = repository.resolve("HEAD")
    (shop / "lib/one.txt").write_bytes(b"'new'\n")
    commit_all(shop)
    return commit


def test_a_narrow_switch_gives_what_a_hard_reset_does(repository, earlier):
    with scratch(repository) as top:
        (top / "price.py").write_text("edited by a check")
        switch = NarrowSwitch(["lib/one.txt", "price.py"])
        assert switch.to(top, earlier, ["lib/one.txt"])
        switch.confirm()
        found = contents(top), git(top, "rev-parse", "HEAD")
        git(top, "reset", "--hard", earlier)
        assert found == (contents(top), git(top, "rev-parse", "HEAD"))


@pytest.mark.parametrize("look", [("status",), ("describe", "--always", "--dirty"), ("diff",)])
def test_a_test_that_only_asks_git_is_no_edit(repository, earlier, look):
    with scratch(repository) as top:
        switch, last = NarrowSwitch(["lib/one.txt"]), repository.resolve("HEAD")
        assert switch.to(top, earlier, ["lib/one.txt"])
        git(top, *look)
        assert switch.to(top, last, ["lib/one.txt"])
        git(top, *look)
        switch.confirm()


def edit_and_undo(top):
    (top / "lib/still.txt").write_bytes((top / "lib/still.txt").read_bytes())
    os.utime(top / "lib/still.txt", (later := time.time() + 5, later))


def edit_and_restore_with_git(top):
    (top / "lib/still.txt").write_text("edited")
    git(top, "checkout", "--", "lib/still.txt")


def edit_undo_and_ask_git(top):
    edit_and_undo(top)
    git(top, "status")


@pytest.mark.parametrize("mess", [edit_and_undo, edit_and_restore_with_git, edit_undo_and_ask_git])
def test_an_edit_that_was_undone_between_two_looks_is_found(repository, earlier, mess):
    with scratch(repository) as top:
        switch = NarrowSwitch(["lib/one.txt"])
        assert switch.to(top, earlier, ["lib/one.txt"])
        mess(top)
        with pytest.raises(StrayEditError):
            switch.confirm()


@pytest.mark.parametrize("mess", [commit_and_swap, lambda top: (top / "notes.txt").unlink()])
def test_an_edit_to_another_file_is_found_before_a_checkout_can_hide_it(repository, earlier, mess):
    with scratch(repository) as top:
        switch, first = NarrowSwitch(["lib/one.txt"]), repository.resolve("HEAD")
        mess(top)
        switch.to(top, earlier, ["lib/one.txt"])
        with pytest.raises(StrayEditError):
            switch.to(top, first, ["lib/one.txt", "price.py"])


def test_a_file_that_goes_takes_a_forced_checkout(shop, repository):
    before = repository.resolve("HEAD")
    (shop / "new.py").touch()
    commit_all(shop)
    with scratch(repository) as top:
        assert not NarrowSwitch(["new.py", "price.py"]).to(top, before, ["new.py"])


@pytest.mark.parametrize(
    "change",
    [
        lambda top: (top / "lib/deep/_version.py").touch(),
        lambda top: (top / "lib/built").mkdir(),
        lambda top: (top / "lib/mine.txt").rename(top / "mine.txt"),
        lambda top: shutil.rmtree(top / "lib"),
        lambda top: git(top, "add", "lib/mine.txt"),
        lambda top: git(top, "rm", "--cached", "lib/deep/two.txt"),
    ],
)
def test_the_list_of_what_git_lacks_follows_each_change(shop, repository, change):
    (shop / "lib/mine.txt").touch()
    # Past a tick of the file system's clock, so that the list is kept.
    time.sleep(0.15)
    before = git_listings.not_in_index(shop)
    change(shop)
    assert git_listings.not_in_index(shop) == git(shop, "ls-files", "--others", "--directory").splitlines()
    assert git_listings.not_in_index(shop) != before


def test_that_list_is_kept_only_once_the_folders_have_been_still_for_a_tick(shop, repository, monkeypatch):
    monkeypatch.setattr(git_listings, "_KEPT_FOR_S", 10**9)
    time.sleep(0.15)
    assert git_listings.not_in_index(shop) is git_listings.not_in_index(shop)
    monkeypatch.setattr(spare_files, "LONGEST_TICK_S", 3600)
    monkeypatch.setattr(git_listings, "_FINE_TICK_S", 3600)
    assert git_listings.not_in_index(shop) is not git_listings.not_in_index(shop)


@pytest.fixture
def landed(live, repository, run_loop):
    """A card in Done, and no spare files."""
    configure("loop.verify_cards", True)
    set_checks(repository.top, tests=[sys.executable, "-c", "import price"])
    card_id = add_for_ai(live)
    run_loop()
    assert titles(live, "done") == ["A card"]
    spare_files.clear(worktrees.spares_of(repository))
    return card_id


@pytest.mark.long
def test_a_further_card_costs_no_checkout(live, repository, agent, run_loop, writes):
    configure("loop.verify_cards", True)
    configure("loop.held_lines_minutes", 0)
    for number in range(2, 4):
        test = a_test(f"price.PRICE >= {number}")
        agent.does(f"write('price.py', 'PRICE = {number}'); write('test_{number}.py', {test!r}); report()")
        add_for_ai(live, f"Card {number}", waived=False)
        assert run_loop(rehearse=True).rehearsal.canary == "noticed"
    assert len(titles(live, "done")) == 2
    assert (writes("lib/still.txt"), writes("lib/deep/unused.py")) == (2, 2)
    worktree_admin.remove_landed(live)
    assert not list(worktrees.home_of(repository).rglob("still.txt"))


@pytest.mark.long
def test_the_canary_breaks_the_rest_if_what_the_tests_name_goes_unnoticed(live, shop, repository, run_loop):
    (shop / "hidden.py").write_text("VALUE = 1\n")
    test = a_test("__import__('hid' + 'den').VALUE").replace("import price", "# price")
    (shop / "test_price.py").write_text(test)
    commit_all(shop)
    add_for_ai(live)
    assert run_loop(rehearse=True).rehearsal.canary == "noticed"


@pytest.mark.long
def test_a_landed_worktree_stays_while_it_has_anything_of_a_persons(live, repository, landed):
    top = worktree_of(repository.top, landed)

    def stays():
        landed_worktrees.free_one(live, repository)
        return top.exists()

    for name in ("mine.txt", ".env"):
        (top / name).write_text("mine")
        assert stays(), name
        (top / name).unlink()
    (top / "notes.txt").write_text("edited")
    assert stays()
    git(top, "checkout", "notes.txt")
    git(top, "worktree", "lock", ".")
    assert stays()
    git(top, "worktree", "unlock", ".")
    with subprocess.Popen([sys.executable, "-c", "open(0).read()"], cwd=top / "lib", stdin=subprocess.PIPE):
        assert stays()
    assert not stays()
    rollback.revert(live, landed)
    assert not (repository.top / "A card.txt").exists()
    kanban(repository.top, "task", "accept", landed)
    assert (repository.top / "A card.txt").read_text() == "A card"


@pytest.mark.long
def test_a_landed_worktree_stays_while_a_copied_file_has_an_edit(live, shop, repository, run_loop):
    (shop / ".env").write_text("TOKEN=1\n")
    configure("worktrees.copy", [".env"])
    card_id = add_for_ai(live)
    run_loop()
    kanban(shop, "task", "accept", card_id)
    spare_files.clear(worktrees.spares_of(repository))
    copy = worktree_of(shop, card_id) / ".env"
    for text, stays in (("TOKEN=1\nNEW_KEY=2\n", True), ("TOKEN=1\n", False)):
        copy.write_text(text)
        landed_worktrees.free_one(live, repository)
        assert copy.exists() == stays


@pytest.mark.long
def test_a_kill_while_a_landed_worktree_is_passed_on_leaves_no_entry_in_git(live, repository, landed):
    with pytest.raises(GitError), holding(live.folder, landed):
        spare_files.keep(worktrees.spares_of(repository), worktree_of(repository.top, landed))
        raise GitError("git was killed")
    with holding(live.folder, "another"):
        assert len(git(repository.top, "worktree", "list").splitlines()) == 1


def test_after_a_cards_commit_its_index_knows_every_file_to_be_clean(live, repository, run_loop):
    card_id = add_for_ai(live, "Edit")
    run_loop()
    top = worktree_of(repository.top, card_id)
    assert git(top, "diff", "--name-only", "main", "HEAD")
    assert git(top, "diff-files", "--name-only") == ""
