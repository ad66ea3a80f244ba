"""Templates, and the cards that recur from them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date, datetime

import pytest

from kanban_desktop.loop import runner
from kanban_desktop.loop.run_options import RunOptions
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.model.recurrence import read_recurrence
from kanban_desktop.ops import cards, recurring, templates, transitions
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.ops.history import doctor
from kanban_desktop.runtime.project_runtime import ProjectRuntime
from kanban_desktop.store.folder import BoardFolder
from tests.doubles import mwnn
from tests.helpers import (
    KANBAN,
    add,
    add_for_ai,
    commit_all,
    events,
    file_of,
    git,
    read,
    titles,
    tracked_bytes,
    until,
    wait_for,
)
from tests.unattended.nobody import Nobody

WEEKLY = """---
title: Update the dependencies {date}
labels: [chore, café]
priority: 1
repeat: weekly on monday
---

## Description
Within their ranges.

## Acceptance criteria
- [ ] The tests pass
"""
DAILY = "---\ntitle: Triage {date}\nrepeat: daily\n---\n"


def write(project, text, file="deps.md"):
    (folder := project / ".mwnn" / "templates").mkdir(exist_ok=True)
    (folder / file).write_bytes(text if isinstance(text, bytes) else text.encode())


def made_on(board, day, hour=9):
    """The ids of the cards that are made on that day of March 2025, whose 3rd is a Monday."""
    board.clock = lambda: round(datetime(2025, 3, day, hour).timestamp() * 1000)
    return [one["id"] for one in board.call(recurring.make_due)["created"]]


@pytest.mark.parametrize(
    ("rule", "today", "latest"),
    [
        ("Every day", "2025-03-09", "2025-03-09"),
        ("on weekdays", "2025-03-09", "2025-03-07"),
        ("Tuesdays", "2025-03-09", "2025-03-04"),
        ("weekly, on Thu", "2025-03-09", "2025-03-06"),
        ("monthly on the 15th", "2025-01-09", "2024-12-15"),
        ("monthly on 30", "2024-03-09", "2024-02-29"),
        ("monthly on the last day", "2025-04-30", "2025-04-30"),
    ],
)
def test_a_rule_falls_on_its_days(rule, today, latest):
    found = read_recurrence(rule)
    assert found.last_until(date.fromisoformat(today)).isoformat() == latest
    assert read_recurrence(found.rule) == found


@pytest.mark.parametrize("rule", ["every", "every 2 weeks", "monthly on 32", "monday, friday", "0 9 * * 1"])
def test_a_rule_that_is_not_understood_is_refused(rule):
    with pytest.raises(UsageError, match="is not a rule such as"):
        read_recurrence(rule)


def test_a_built_in_form_is_held_until_it_is_filled_in(board, run):
    blank = run("template", "use", "bug", "Crash at start")["id"]
    filled = run("template", "use", "Bug", "Slow start", "-d", "Open it.", "--label", "ui")["id"]
    assert read(board, blank).on_hold
    assert not read(board, filled).on_hold
    assert read(board, filled).labels == ("bug", "ui")
    assert "Steps to reproduce" in mwnn.read(file_of(board, blank).read_text())["## Description"]
    assert "needs a title" in run("template", "use", "bug", code=1)["error"]["message"]
    assert "bug, feature, chore" in run("template", "use", "bgu", "A", code=1)["error"]["message"]


@pytest.mark.remote_too
def test_a_card_is_saved_used_and_removed_as_a_template(board, project):
    fields = {"description": "## Activity\n{x} <b>", "checks": ["Tagged"], "estimate": "1h30m", "priority": 0}
    card = add(board, 'Release: "no" #1', assignee="human:Sam", **fields)
    board.call(cards.change_criterion, card, 1, "Tagged", done=True)
    assert board.call(templates.save, card, "My Release")["name"] == "my-release"
    with pytest.raises(BoardError, match="already"):
        board.call(templates.save, card, "my release")
    copy, original = board.call(templates.use, "my-release").card, read(board, card)
    for name in ("title", "description", "assignee", "priority", "estimate_ms", "column"):
        assert getattr(copy, name) == getattr(original, name)
    assert copy.criteria == "- [ ] Tagged"
    kept = board.call(templates.remove, "my-release")["kept_as"]
    assert "Tagged" in (project / kept).read_text()
    assert [one["name"] for one in board.call(templates.listed)["templates"]] == ["bug", "feature", "chore"]


def test_changing_the_rule_leaves_the_rest_of_the_file(board, project):
    text = WEEKLY.replace("priority", "# Ours\npriority").replace("\n", "\r\n")
    write(project, text)
    board.call(templates.set_repeat, "deps", "monthly on 2", "2025-03-04")
    changed = text.replace("weekly on monday", "monthly on 2\r\nstarts: 2025-03-04")
    assert (project / ".mwnn/templates/deps.md").read_bytes() == changed.encode()
    assert made_on(board, 20) == []


def test_missed_weeks_make_one_card_and_none_while_it_is_open(board, project):
    write(project, WEEKLY)
    assert made_on(board, 4) == ["card-deps-20250303"]
    assert made_on(board, 18) == []
    assert board.call(templates.listed)["templates"][-1]["waits_for"] == "card-deps-20250303"
    board.call(cards.move, "deps-20250303", "done")
    assert made_on(board, 25) == ["card-deps-20250324"]
    assert titles(board, "ready") == ["Update the dependencies 2025-03-24"]
    assert mwnn.read(file_of(board, "card-deps-20250324").read_text())["column"] == "col-ready"
    assert "drift" not in [one["code"] for one in board.call(doctor.doctor, deep=True)["issues"]]


@pytest.mark.parametrize("how", ["deleted", "cancelled", "unlinked"])
def test_a_card_that_was_thrown_out_is_not_made_again(board, project, how):
    write(project, WEEKLY)
    [card] = made_on(board, 3)
    if how == "deleted":
        board.call(cards.delete, [card])
    elif how == "cancelled":
        board.call(transitions.cancel, card, reason="Not this week")
    else:
        file_of(board, card).unlink()
    assert made_on(board, 9) == []
    assert made_on(board, 10) == ["card-deps-20250310"]


@pytest.fixture
def clones(board, project, tmp_path):
    write(project, DAILY)
    commit_all(project)
    git(tmp_path, "clone", "-q", "-c", "core.autocrlf=true", str(project), "clone")
    with closing(LocalBoard(tmp_path / "clone")) as other:
        yield board, other


def pull(into, other):
    for board in (other, into):
        commit_all(board.folder.project)
    git(into.folder.project, "pull", "-q", "--no-rebase", "--no-edit", str(other.folder.project), check=False)
    return git(into.folder.project, "diff", "--name-only", "--diff-filter=U").split()


def test_two_clones_make_one_card(clones):
    ours, theirs = clones
    add(theirs, "Theirs", "ready")
    assert made_on(ours, 3, hour=1) == made_on(theirs, 3, hour=23)
    assert pull(ours, theirs) == []
    assert titles(ours, "ready") == ["Theirs", "Triage 2025-03-03"]
    assert len(events(ours, "card-deps-20250303")) == 1


def test_work_on_one_clones_card_survives_the_merge(clones):
    ours, theirs = clones
    [card] = made_on(theirs, 3)
    theirs.call(cards.move, card, "done")
    made_on(ours, 3, hour=23)
    pull(ours, theirs)
    assert ours.call(doctor.doctor, fix=True)["ok"]
    assert titles(ours, "done") == ["Triage 2025-03-03"]
    assert titles(ours, "ready") == []


@pytest.mark.parametrize("is_touched", [False, True])
def test_of_two_clones_cards_for_different_days_the_later_goes_unless_touched(clones, is_touched):
    ours, theirs = clones
    made_on(ours, 3)
    [later] = made_on(theirs, 4)
    if is_touched:
        theirs.call(cards.edit, later, priority=0)
    assert pull(ours, theirs) == []
    assert made_on(ours, 5) == []
    assert titles(ours, "ready") == ["Triage 2025-03-03", *(["Triage 2025-03-04"] if is_touched else [])]


def test_reopening_an_old_card_leaves_the_new_one(board, project):
    write(project, DAILY)
    [old] = made_on(board, 3)
    board.call(cards.move, old, "done")
    made_on(board, 4)
    board.call(cards.move, old, "ready")
    made_on(board, 4)
    assert len(titles(board, "ready")) == 2


def test_no_card_is_made_halfway_through_a_rebase(board, project):
    write(project, DAILY)
    commit_all(project)
    git(project, "commit", "--allow-empty", "-m", "Second")
    git(project, "rebase", "--exec", "false", "HEAD~1", check=False)
    assert made_on(board, 3) == []
    git(project, "rebase", "--abort")
    assert made_on(board, 3) == ["card-deps-20250303"]


def test_a_server_makes_it_once_with_or_without_clients(project, server):
    server.also_serve(project)
    write(project, "---\ntitle: Invoices\nrepeat: monthly\n---\n")
    with closing(server.board(project)) as board:
        wait_for(lambda: titles(board, "ready"))
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(lambda _: board.call(recurring.make_due)["created"], range(4))) == [[]] * 4
        [card] = board.snapshot()
        assert len(events(board, card.id)) == 1


def test_a_run_makes_the_card_first(board, project, run_loop):
    write(
        project,
        "---\ntitle: Invoices\nrepeat: monthly\nassignee: human\n---\nPay.\n## Acceptance criteria\n- Paid",
    )
    run_loop()
    assert [card.title for card in board.snapshot()] == ["Invoices"]


def test_a_watching_run_makes_a_card_that_falls_due(live, project, agent, monkeypatch):
    monkeypatch.setattr(runner, "RECURRING_EVERY_S", 0.05)

    async def night():
        runtime = ProjectRuntime(live, Nobody())
        try:
            await runtime.run.start(RunOptions(watch=True, skip_rehearsal=True))
            await until(lambda: runtime.run.status.idle_after is not None)
            write(project, "---\ntitle: Invoices\nrepeat: monthly\nassignee: human\n---\n")
            await until(lambda: titles(live, "ready") == ["Invoices"])
        finally:
            await runtime.close()

    asyncio.run(night())


def test_looking_changes_nothing_without_a_recurring_template(board, project, run):
    add(board)
    before = tracked_bytes(project)
    for command in (["template", "list"], ["template", "due"], ["graph"]):
        run(*command)
    assert tracked_bytes(project) == before
    assert not board.folder.templates.exists()


def test_a_template_cannot_mark_its_card_as_finished_or_choose_a_model(board, project):
    write(project, DAILY.replace("repeat", "finished: true\nlandsOn: main\npreferredModel: x\nrepeat"))
    card = read(board, *made_on(board, 3))
    assert (card.finished, card.lands_on, card.models) == (False, "", ())


def test_an_agent_that_the_loop_started_cannot_save_a_template(board, project, agent, run_loop):
    card = add_for_ai(board)
    save = [*KANBAN, "template", "save", card, "nightly", "--repeat", "daily"]
    said = f"subprocess.run({save!r}, capture_output=True, text=True).stderr"
    agent.does(f"import subprocess\nwrite('said.txt', {said})\nreport()")
    run_loop()
    assert "cannot change templates" in (project / "said.txt").read_text()
    assert not board.folder.templates.exists()


def test_a_linked_folder_is_neither_read_nor_written(board, project, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "deps.md").write_text(DAILY)
    board.folder.templates.symlink_to(outside)
    assert made_on(board, 3) == []
    with pytest.raises(BoardError, match="is a link"):
        board.call(templates.save, add(board), "mine")
    with pytest.raises(BoardError, match="is a link"):
        board.call(templates.remove, "templates")
    assert [path.name for path in outside.iterdir()] == ["deps.md"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + WEEKLY.replace("\n", "\r\n"),
        WEEKLY.replace("\n", "\r"),
        WEEKLY.replace("## Acceptance ", "##\xa0Acceptance\xa0").replace("- [ ] ", "-\xa0[\xa0]\xa0"),
        "\n\n" + WEEKLY.replace("\n", "  \n").replace("ranges.  ", "ranges.").replace("pass  ", "pass"),
        WEEKLY.replace("repeat: weekly on monday", 'Repeat: "Every Monday"  # early'),
        WEEKLY.replace(" [chore, café]", "\n  - chore\n  - café").replace("priority: 1", "priority: High"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(board, project, text):
    write(project, WEEKLY)
    expected = board.call(templates.listed)
    write(project, text)
    assert board.call(templates.listed) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (WEEKLY.encode("utf-16"), "save it again as UTF-8"),
        (WEEKLY.replace("repeat:", "repeats:"), "“repeats”"),
        (WEEKLY.replace("weekly on monday", "fortnightly"), "not a rule"),
        (WEEKLY.replace("priority: 1", "starts: 01/02/2025"), "not a date"),
        (WEEKLY.replace("priority: 1", "column: Done"), "not in Done"),
        ("# Notes\n" + WEEKLY, "does not start with a `---` line"),
        ("---\nrepeat: daily\n---\n", "no `title`"),
    ],
)
def test_a_broken_file_names_its_cause_and_stops_no_other(board, project, text, cause):
    write(project, text)
    write(project, DAILY, "triage.md")
    assert made_on(board, 3) == ["card-triage-20250303"]
    with pytest.raises(BoardError, match=cause):
        board.call(templates.use, "deps")
    assert [cause in one["message"] for one in board.call(doctor.doctor)["issues"]] == [True]


@pytest.mark.parametrize("with_a_card", [False, True])
def test_templates_travel_with_an_export(board, project, tmp_path, run, with_a_card):
    write(project, WEEKLY)
    write(project, "Ours", "note.md")
    if with_a_card:
        board.call(cards.delete, made_on(board, 3))
    assert run("export", "--out", str(out := tmp_path / "out"))["templates"] == ["deps", "note"]
    (folder := BoardFolder.at(tmp_path / "other")).create()
    write(folder.project, "Theirs", "note.md")
    assert run("import", str(out), "--board", str(folder.project))["templates_left_out"] == ["note.md"]
    assert (folder.templates / "deps.md").read_text(encoding="utf-8") == WEEKLY
    assert (folder.templates / "note.md").read_text() == "Theirs"
    with closing(LocalBoard(folder.project)) as other:
        assert made_on(other, 4) == ([] if with_a_card else ["card-deps-20250303"])


def test_templates_are_in_the_boards_commit(project, run):
    commit_all(project)
    write(project, WEEKLY)
    run("commit")
    assert git(project, "show", "--name-only", "--format=").split() == [".mwnn/templates/deps.md"]
