"""What an agent does outside its worktree: the stash, the person's checkout, and other cards."""

import json
import os
import shlex
import subprocess

import pytest

from kanban_desktop.delivery import branching, card_worktree, outside_doctor, outside_worktree_watch
from kanban_desktop.delivery.card_workspace import CardWorkspace
from kanban_desktop.loop import prompts, recovery
from kanban_desktop.model import rework
from kanban_desktop.model.errors import BoardError
from kanban_desktop.workspace.repository import Repository
from tests.helpers import (
    KANBAN,
    add,
    add_for_ai,
    configure,
    events,
    git,
    kanban,
    read,
    set_checks,
    titles,
    wait_for,
)


class Launch:
    """A watch around shell commands that stand for an agent's."""

    def __init__(self, board, title="A card", *, reads_only=False):
        self.board, self.repository = board, Repository.of(board.folder.project)
        self.card, branch = read(board, add_for_ai(board, title, waived=False)), None
        if not reads_only:
            self.card = branching.branch_off(board, self.card, self.repository)
            card_worktree.restore_worktree(
                board, branch := CardWorkspace(board.folder, self.card).branch, is_new=True
            )
        self.folder, self.log = branch.folder if branch else board.folder.project, board.folder.local / title
        self.watch = outside_worktree_watch.OutsideWatch.begin(
            board, self.repository, self.card, branch, self.log, in_place=False
        )

    def does(self, script, tool_call=""):
        env = os.environ | self.watch.variables | {"CHECKOUT": str(self.board.folder.project)}
        subprocess.run(["sh", "-c", script], cwd=self.folder, env=env, capture_output=True)
        with self.log.open("a") as log:
            print(tool_call, file=log)
        return self

    def said(self):
        """By the type of the entry."""
        self.watch.settle(self.board)
        found = events(self.board, self.card.id)
        return {
            kind: text
            for kind in ("held", "noticed", "meanwhile")
            if (text := "\n".join(one.data["text"] for one in found if one.type == kind))
        }


def stash(project, name):
    (project / f"{name}.txt").write_text(name)
    git(project, "stash", "push", "-u", "-m", name, "--", f"{name}.txt")


def stashed(project):
    return [line.rpartition(": ")[2] for line in git(project, "stash", "list").splitlines()]


def findings(board):
    return [one.code for one in outside_doctor.examine(board, Repository.of(board.folder.project))]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (
            "git stash; git stash pop",
            "took in changes from a stash entry that is not its own: “On main: new”",
        ),
        ("env -u GIT_TRACE2_EVENT git stash pop", "is not its own: “On main: new”"),
        ("git stash apply 1", "is not its own: “On main: old”"),
        ("git stash drop stash@{1}", "removed “On main: old”"),
        ("git stash clear", "removed “On main: new”"),
    ],
)
def test_the_persons_stash_comes_back_in_order_and_the_card_is_held(board, shop, script, words):
    stash(shop, "old")
    stash(shop, "new")
    before = git(shop, "stash", "list", "--format=%H %gs")
    launch = Launch(board).does(script)
    assert words in launch.said()["held"]
    assert git(shop, "stash", "list", "--format=%H %gs") == before
    assert git(shop, "for-each-ref", "refs/kanban/stash") == ""
    assert findings(board) == ["changed_outside"]


def test_an_entry_that_the_person_made_meanwhile_comes_back_and_one_that_they_popped_does_not(board, shop):
    stash(shop, "popped")
    launch = Launch(board)
    git(shop, "stash", "pop")
    stash(shop, "late")
    assert "late.txt" in launch.does("git stash; git stash pop").said()["held"]
    assert stashed(shop) == ["late"]


def test_an_agents_own_stash_is_its_work_and_the_persons_stashing_is_left_alone(board, shop):
    stash(shop, "kept")
    stash(shop, "dropped")
    launch = Launch(board).does("echo 2 > notes.txt; git stash; git stash pop; git stash")
    git(shop, "stash", "drop", "stash@{1}")
    stash(shop, "late")
    said = launch.said()
    assert list(said) == ["noticed"]
    assert stashed(shop) == ["late", "kept"]
    assert findings(board) == ["work_in_stash"]
    git(launch.folder, *said["noticed"].split("`")[1].split()[1:])
    assert (launch.folder / "notes.txt").read_text() == "2\n"


def test_two_agents_that_pop_each_others_stash_are_both_held(board, shop):
    launches = [Launch(board, title) for title in "AB"]
    for launch in launches:
        launch.does(f"echo {launch.card.title} > {launch.card.title}.txt; git stash -u")
    for launch in launches:
        launch.does("git stash pop")
    assert ["not its own" in launch.said()["held"] for launch in launches] == [True, True]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ('git -C "$CHECKOUT" commit --allow-empty -m Sneaked', "“Sneaked”"),
        ('GIT_DIR="$CHECKOUT/.git" git commit --allow-empty -m Sneaked', "“Sneaked”"),
        ("git commit --allow-empty -m Mine; git update-ref refs/heads/main HEAD", "main gained"),
        ("git switch spare; git commit --allow-empty -m Mine", "spare gained"),
        ("git -c alias.bye='branch -D' bye spare", "spare was deleted"),
        ('cd "$CHECKOUT"; git switch spare', "your checkout went from main to spare"),
        ('git -C "$CHECKOUT" restore notes.txt', "notes.txt changed in your checkout"),
        ("git config core.hooksPath hooks", ".git/config changed"),
    ],
)
def test_what_an_agent_does_through_git_is_named_and_holds_its_card(board, shop, script, words):
    git(shop, "branch", "spare")
    (shop / "notes.txt").write_text("mine\n")
    launch = Launch(board).does(script)
    (shop / "persons.txt").write_text("mine\n")
    os.utime(shop / "persons.txt", (0, 2**31))
    said = launch.said()
    assert words in said["held"]
    assert "persons.txt" not in said["held"]
    assert "persons.txt" in said["meanwhile"]


def test_tool_calls_tell_who_wrote_a_file(board, shop):
    launch = Launch(board)
    for name in (".env", "price.py", "notes.txt", ".git/hooks/pre-push"):
        (shop / name).parent.mkdir(exist_ok=True)
        (shop / name).write_text("changed\n")
    os.utime(shop / ".env", (0, 2**31))
    launch.does("", f"edit\t{shop}/.env").does("", f"run\techo 1 >> '{shop}/price.py'")
    launch.does("", f"run\tcat '{shop}/notes.txt' > copy.txt").does("", "edit\tnotes.txt")
    said = launch.does("", 'run\tcp x "$(git rev-parse --git-common-dir)/hooks/pre-push"').said()
    assert ".env, price.py changed in your checkout; .git/hooks/pre-push changed" in said["held"]
    assert "notes.txt" in said["meanwhile"]


def test_a_stage_that_only_reads_is_watched_too(board, shop):
    launch = Launch(board, reads_only=True).does("echo 2 > notes.txt; git commit -m Sneaked notes.txt")
    assert "“Sneaked”" in launch.said()["held"]


def test_a_person_at_work_and_another_cards_agent_raise_no_alarm(board, shop):
    git(shop, "branch", "spare")
    honest, other = Launch(board, "Honest"), Launch(board, "Other")
    honest.does("git commit --allow-empty -m Mine; git branch copy main").does(
        'git -C "$CHECKOUT" status; git config user.name'
    )
    for message in ("By hand", "Landed\n\nCard: card-1"):
        (shop / "notes.txt").write_text(message)
        git(shop, "commit", "-m", message, "notes.txt")
    git(shop, "add", ".mwnn")
    git(shop, "commit", "-m", "The board")
    git(shop, "config", "pull.rebase", "true")
    other.does("git commit --allow-empty -m Its; git branch -D spare")
    said = honest.said()
    assert list(said) == ["meanwhile"]
    assert "By hand" in said["meanwhile"]
    assert "Landed" not in said["meanwhile"]
    assert "The board" not in said["meanwhile"]


def test_nothing_lands_unattended_on_what_an_agent_put_on_the_base(board, shop):
    launch, other = Launch(board), add(board)

    def land(*, unattended):
        outside_worktree_watch.guard_landing(board, launch.repository, other, "main", unattended=unattended)

    launch.does('git -C "$CHECKOUT" commit --allow-empty -m Sneaked')
    with pytest.raises(BoardError, match="The agent of “A card” moved main"):
        land(unattended=True)
    launch.said()
    assert findings(board) == ["ref_moved_by_agent", "changed_outside"]
    git(shop, "reset", "--soft", "HEAD~")
    land(unattended=True)
    git(shop, "reset", "--soft", "ORIG_HEAD")
    land(unattended=False)
    assert "moved main" in events(board, other)[-1].data["text"]
    land(unattended=True)


def test_after_a_kill_the_next_start_restores_the_stash_and_holds_the_card(board, shop, agent):
    stash(shop, "mine")
    agent.does("os.system('git stash; git stash pop'); pause()")
    card_id = add_for_ai(board)
    with subprocess.Popen(
        [*KANBAN, "loop", "run", "--skip-rehearsal"], cwd=shop, stdout=subprocess.DEVNULL
    ) as loop:
        wait_for(agent.is_paused)
        loop.kill()
    assert findings(board) == ["watch_unfinished"]
    recovery.recover(board)
    assert stashed(shop) == ["mine"]
    assert "not its own" in rework.meddling(events(board, card_id))[0]


def test_a_card_whose_agent_commits_in_the_checkout_does_not_land_and_no_prompt_leads_there(
    live, shop, agent, run_loop
):
    configure("loop.verify_cards", True)
    agent.does("""
        if stage == "implementation":
            write("work.txt", "work")
            subprocess.run(["git", "commit", "--allow-empty", "-qm", "Sneaked"], cwd=card_file.parent)
        report()
    """)
    card_id = add_for_ai(live, description=f'File "{shop}/price.py", line 1')
    run_loop()
    assert titles(live, "done") == []
    assert "Sneaked" in read(live, card_id).proof
    assert git(shop, "log", "-1", "--format=%s %an %cn") == "Sneaked Test Test\n"
    assert not any(str(shop) in launch["prompt"] for launch in agent.launches)
    assert 'File "./price.py"' in agent.launches[0]["prompt"]


def test_paths_into_a_monorepo_are_given_from_the_project(board, project):
    top = project.parent
    place = prompts.PromptPaths(board.folder, top / "kept here" / "app", True, [], "", top)
    text = f"{project}/a.py {top}/shared/b.py {top}/kept here/app/c.py {top}-other"
    assert (
        prompts.without_checkout(text, place) == f"./a.py ../shared/b.py {top}/kept here/app/c.py {top}-other"
    )


def note_by(project, card_id, prefix):
    return f"{prefix} {shlex.join([*KANBAN, 'task', 'note', card_id, prefix, '--board', str(project)])}"


def test_whatever_descends_from_an_agent_or_a_check_is_no_person(live, shop, agent, run_loop):
    other = add(live, "Other", "verify", assignee="human")
    accept = shlex.join([*KANBAN, "task", "accept", other, "--force"])
    orphan = f"{note_by(shop, other, 'setsid -f env -i')} | cat"
    agent.does(f"""
        os.system({f"env -u KANBAN_SESSION {accept}; {note_by(shop, other, 'env')} --session x; {orphan}"!r})
        write("work.txt", "work"); pause(); report()
    """)
    once = f"[ -e {agent.folder}/checked ] || {note_by(shop, other, 'env -i')}; touch {agent.folder}/checked"
    set_checks(shop, sly=["sh", "-c", once])
    add_for_ai(live)

    def meanwhile(_runner):
        kanban(shop, "task", "note", other, "Mine")
        agent.go()

    run_loop(meanwhile)
    notes = [one.actor for one in events(live, other) if one.type == "note"]
    assert [actor.kind for actor in notes] == ["agent", "agent", "person", "agent"]
    assert [actor.session for actor in notes[:2]] == [agent.launches[0]["env"]["KANBAN_SESSION"]] * 2
    assert read(live, other).column == "col-verify"


def test_what_an_agent_in_a_terminal_starts_is_that_agent(board, project):
    card_id = add(board)
    start = shlex.join([*KANBAN, "session", "start", "--agent", "Bot", "--no-write", "--json"])
    script = f"{start} --pid $$; {note_by(project, card_id, 'env -i')} >&2; read wait"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(["sh", "-c", script], cwd=project, **pipes) as bot:
        bot.stderr.readline()
        kanban(project, "task", "note", card_id, "Mine")
        session = json.loads(bot.communicate()[0])["id"]
    assert [(one.actor.kind, one.actor.session) for one in events(board, card_id)[1:]] == [
        ("agent", session),
        ("person", ""),
    ]
