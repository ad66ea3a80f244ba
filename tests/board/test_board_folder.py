"""A board in the folder that MWNN Kanban's `boardFolder` setting names."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs
import pytest

from kanban_desktop.delivery import merge_driver
from kanban_desktop.model.errors import BoardError, NoBoardError
from kanban_desktop.projects.file_finder import FileFinder
from kanban_desktop.settings import files, vscode_import
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import check_profile
from kanban_desktop.workspace.repository import Repository
from tests.doubles import mwnn
from tests.helpers import KANBAN, add, add_for_ai, commit_all, file_of, git, kanban, kinds, read, wait_for
from tests.sandbox.conftest import inside  # noqa: F401

NAME = "docs/team board"
KEY = '"mwnn-kanban.boardFolder"'


def name_folder(project, value):
    (project / ".vscode").mkdir(parents=True, exist_ok=True)
    text = f"""\ufeff// Shared settings
    {{
        /* {KEY}: "old", */
        "files.exclude": {{"**/*.pyc": true, "a,]": true,}},
        "help": "https://example.org/\\"//", // why
        {KEY}: {json.dumps(value)},
    }}"""
    (project / ".vscode" / "settings.json").write_text(text.replace("\n", "\r\n"), encoding="utf-8")
    return project


def board_in(root):
    """As MWNN Kanban leaves one."""
    (root / "cards").mkdir(parents=True)
    (root / "columns.json").write_text('{"version": 2, "columns": [{"id": "c", "title": "Backlog"}]}')
    return root


@pytest.fixture
def project(tmp_path):
    """In place of the usual one, so that every other fixture has its board in `NAME`."""
    folder = BoardFolder.at(name_folder(tmp_path / "my project", NAME))
    folder.create()
    return folder.project


@pytest.mark.parametrize(
    ("value", "name"),
    [(".kanban", ".kanban"), ("./a/b/", "a/b"), ("a\\看板", "a/看板"), ("tools/.mwnn", "tools/.mwnn")],
)
def test_it_is_found_from_anywhere_in_the_project_and_by_its_own_path(tmp_path, value, name):
    root = board_in((project := name_folder(tmp_path / "p", value)) / name)
    for start in (project, project / ".vscode", root.parent, root, root / "cards"):
        assert (BoardFolder.find(start).project, BoardFolder.find(start).root) == (project, root)
    assert BoardFolder.at(root).project == project


@pytest.mark.parametrize(("where", "first"), [("p", "."), ("p/.vscode", ".."), (".", "p")])
def test_a_workspace_file_names_it_for_its_first_folder_only(tmp_path, where, first):
    project, other = board_in(tmp_path / "p" / "board").parent, board_in(tmp_path / "q" / "board").parent
    (tmp_path / where).mkdir(exist_ok=True)
    folders = json.dumps([{"path": first}, {"path": str(other)}])
    text = f'{{"folders": {folders}, // mine\n"settings": {{{KEY}: "board",}},}}'
    (tmp_path / where / "all.code-workspace").write_text(text)
    assert BoardFolder.find(project).root == project / "board"
    assert not BoardFolder(other).exists()


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        *(
            (value, "not a folder inside")
            for value in ("../out", "a/../../out", "..\\out", "/out", "C:/x", "", ".")
        ),
        *((value, "git's own") for value in (".git", ".GIT/hooks", "sub/.git./x")),
        *((value, "through a link") for value in ("link", "link/inner")),
        *((value, "not a folder's name") for value in (7, "a\nb", "a\0")),
    ],
)
def test_a_folder_that_is_not_the_projects_own_is_refused(tmp_path, value, cause):
    project, out = name_folder(tmp_path / "p", value), board_in(tmp_path / "out")
    board_in(out / "inner")
    (project / "link").symlink_to(out)
    before = sorted(tmp_path.rglob("*"))
    for attempt in (lambda: BoardFolder.find(project), BoardFolder.at(project).create):
        with pytest.raises(NoBoardError, match=f"boardFolder.*settings.json.*{cause}"):
            attempt()
    assert sorted(tmp_path.rglob("*")) == before


def name_for_every_project(value, editor="Code", profile=""):
    folder = platformdirs.user_config_path(editor, appauthor=False, roaming=True) / "User" / profile
    folder.mkdir(parents=True)
    (folder / "settings.json").write_text(f"// Mine\n{{{KEY}: {json.dumps(value)},}}")


@pytest.mark.skipif(sys.platform == "win32", reason="HOME does not move the user's settings there")
class TestTheUsersSettings:
    @pytest.mark.parametrize(("editor", "profile"), [("Code", ""), ("Code", "profiles/-1a"), ("Cursor", "")])
    def test_they_find_a_board(self, home, tmp_path, editor, profile):
        name_for_every_project(".kanban", editor, profile)
        root = board_in(tmp_path / "p" / ".kanban")
        for start in (root.parent, root / "cards"):
            assert (BoardFolder.find(start).project, BoardFolder.find(start).root) == (root.parent, root)

    @pytest.mark.parametrize("value", [".kanban", "../out", 7])
    def test_they_neither_place_nor_refuse_a_new_board(self, home, tmp_path, value):
        name_for_every_project(value)
        board_in(tmp_path / "out")
        BoardFolder.at(tmp_path / "p").create()
        assert BoardFolder.find(tmp_path / "p").name == ".mwnn"

    def test_a_board_that_ours_hides_is_named(self, home, tmp_path):
        BoardFolder.at(tmp_path / "p").create()
        name_for_every_project(".kanban")
        root = board_in(tmp_path / "p" / ".kanban")
        [problem] = BoardFolder.find(root.parent).setting_problems()
        assert problem.startswith(f"{root} has a board too")


def test_settings_that_cannot_be_read_are_named(tmp_path):
    (tmp_path / ".vscode").mkdir()
    (tmp_path / ".vscode" / "settings.json").write_text(f'{{{KEY}: "board" "x": 1}}')
    with pytest.raises(NoBoardError, match="not valid JSON"):
        BoardFolder.find(tmp_path)


def test_no_board_is_made_among_the_projects_files(tmp_path):
    (name_folder(tmp_path, "src") / "src").mkdir()
    (tmp_path / "src" / "main.py").touch()
    with pytest.raises(BoardError, match="a folder of its own"):
        BoardFolder.at(tmp_path).create()


@pytest.mark.long
@pytest.mark.parametrize(("value", "warning"), [("theirs", "has a board too"), ("../out", "is not used")])
def test_the_setting_does_not_hide_the_cards_that_we_have_kept(tmp_path, value, warning):
    BoardFolder.at(project := tmp_path / "p").create()
    kanban(project, "task", "add", "Ours")
    board_in(name_folder(project, value) / "theirs")
    assert "Ours" in kanban(project, "task", "list").stdout
    assert warning in kanban(project, "doctor", check=False).stdout


def test_an_open_board_stays_where_it_is_when_the_setting_goes(board, project):
    commit_all(project)
    shutil.rmtree(project / ".vscode")
    assert Repository.of(project).board == NAME


def test_a_card_command_imports_nothing_heavy_for_it(project):
    code = """if True:
        import sys
        from kanban_desktop.cli.main import main
        assert main(["task", "add", "x"]) == main(["task", "list"]) == 0
        assert not {"json5", "pydantic", "asyncio"} & sys.modules.keys()
    """
    subprocess.run([sys.executable, "-c", code], cwd=project, check=True, capture_output=True)
    assert len(list((project / NAME / "cards").iterdir())) == 1
    assert not (project / ".mwnn").exists()


def test_its_edits_there_are_watched(live):
    card_id = add(live)
    mwnn.save(file_of(live, card_id), title="Changed there")
    wait_for(lambda: live.snapshot().card(card_id).title == "Changed there")


def test_the_setting_is_not_reported_as_one_that_we_lack(board, project):
    assert vscode_import.offer(project, files.load(board.folder.settings)).left_out == []


def test_a_commit_takes_the_board_and_the_profile_and_nothing_beside_them(shop, board, run):
    (shop / "docs" / "guide.md").write_text("Mine\n")
    card_id = add(board)
    run("task", "attach", card_id, "notes.txt")
    board.folder.profile.write_text(board.folder.profile.read_text() + "\n")
    run("commit")
    assert git(shop, "status", "--porcelain") == "?? docs/guide.md\n"
    assert git(shop, "ls-files", f"{NAME}/attachments").count("\n") == 2
    assert mwnn.read_profile(shop)["defaultChecks"] == ["tests"]
    assert FileFinder.of(shop).matching("json", 9) == [".vscode/settings.json"]


def test_a_commit_needs_no_profile(board, project, run):
    commit_all(project)
    add(board)
    run("commit")
    assert git(project, "status", "--porcelain") == ""


def test_a_snapshot_has_the_cards_and_the_profile(shop, board, run, tmp_path):
    card_id = add(board)
    copy = BoardFolder.find(Path(run("snapshot", "--out", str(tmp_path / "kept"))["path"]))
    assert (copy.cards / f"{card_id}.md").exists()
    assert check_profile.read(copy) == check_profile.read(board.folder)


def test_git_merges_its_cards_by_field(shop):
    merge_driver.install(BoardFolder.at(shop))
    assert git(shop, "check-attr", "merge", f"{NAME}/cards/card-a.md").endswith("kanban-card\n")


@pytest.mark.long
def test_an_agent_reaches_the_board_and_cannot_land_a_change_to_it(shop, board, agent, run_loop):
    card_id = add_for_ai(board)
    agent.does(f"""
        import subprocess
        write("docs/guide.md", "Work")
        write("{NAME}/cards/card-mine.md", "---\\ntitle: Mine\\n---\\n")
        write(".mwnn/verification.json", "{{}}")
        subprocess.run({KANBAN!r} + ["task", "note", "{card_id}", "From inside"], check=True)
        report()
    """)
    run_loop()
    assert f"Edit no file in `{NAME}/`" in agent.launches[0]["prompt"]
    assert "From inside" in read(board, card_id).activity
    assert "meanwhile" not in kinds(board, card_id)
    kanban(shop, "task", "accept", card_id)
    assert git(shop, "show", "--format=", "--name-only") == "docs/guide.md\n"
    assert mwnn.read_profile(shop)["defaultChecks"] == ["tests"]


@pytest.mark.long
def test_the_sandbox_keeps_the_board_and_the_profile_as_they_are(inside, sandboxed):  # noqa: F811
    assert inside("touch docs/guide.md").passed
    for line in (f"touch '{NAME}/x'", "touch .mwnn/verification.json", "mv docs other"):
        assert not inside(line).passed, line
