import asyncio
import io
import logging
import subprocess
import sys

import pytest

from kanban_desktop.loop.live_conversation import PermissionAnswer
from kanban_desktop.loop.run_options import RunOptions
from kanban_desktop.loop.status import RunEnding
from kanban_desktop.notices import addresses, apprise_client, outbox
from kanban_desktop.notices.phone_notice import NoticeKind, PhoneNotice, inert
from kanban_desktop.remote import connections
from kanban_desktop.runtime.project_runtime import ProjectRuntime
from kanban_desktop.store.folder import BoardFolder
from tests.doubles.phone import SECRET, Phone
from tests.helpers import add_for_ai, configure, until
from tests.remote.servers import ADMIN
from tests.unattended.nobody import Nobody


def test_an_address_is_added_tried_and_removed_and_is_only_ever_in_the_keyring(
    run, keyring, monkeypatch, tmp_path, caplog
):
    caplog.set_level(logging.DEBUG)
    with Phone() as phone:
        monkeypatch.setattr(sys, "stdin", io.StringIO(f"{phone.url}\n"))
        printed = [run("notices", "add", "--only", "brief"), run("notices", "test")]
        phone.status = 500
        printed += [run("notices", "test", code=2), listed := run("notices", "list")]
    assert len(phone.notices) == 2
    assert listed == [
        {
            "name": "json",
            "service": "JSON",
            "kinds": ["brief"],
            "problem": "JSON could not be reached, or refused it.",
        }
    ]
    assert list(keyring.values()) == [phone.url]
    assert SECRET not in str(printed) + caplog.text
    assert not [
        path for path in tmp_path.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()
    ]
    run("notices", "remove", "json")
    assert not keyring
    assert run("notices", "list") == []


@pytest.mark.parametrize(
    ("words", "typed"),
    [
        ([f"json://127.0.0.1/{SECRET}"], ""),
        (["--name", f"json://127.0.0.1/{SECRET}"], "json://127.0.0.1"),
        ([], f"nothing://{SECRET}"),
        ([], ""),
    ],
)
def test_a_refusal_does_not_repeat_the_address(run, keyring, monkeypatch, words, typed):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    assert SECRET not in str(run("notices", "add", *words, code=1))
    assert not keyring


def test_without_a_keyring_no_address_is_kept(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("json://127.0.0.1"))
    assert "no keyring" in run("notices", "add", code=2)["error"]["message"]
    assert run("notices", "list") == []


@pytest.mark.parametrize(
    "text", ["@everyone", "<!channel>", "!here>", "&lt;!here&gt;", "<@&12>", "&#64;all", "![](http://a/b)"]
)
def test_what_a_chat_would_obey_is_not_left_in_a_text(text):
    assert not [sign for sign in ("@", "<", ">", "&lt;", "&gt;", "&#", "](") if sign in inert(text)]


def test_a_long_text_is_cut_to_what_the_service_takes_and_a_key_is_left_out(phone):
    apprise_client.send(phone.url, PhoneNotice((), "Title", f"ghp_{'a' * 30} " + "字" * 40_000))
    [sent] = phone.notices
    assert sent["message"].startswith("[redacted] 字")
    assert len(sent["message"].encode()) <= 32_768


@pytest.mark.remote_too
def test_a_question_a_failure_and_the_brief_arrive(run, board, agent, phone, tmp_path, monkeypatch):
    agent.does("""
        if title.startswith('Asks'): ask('Tell @everyone?')
        elif title == 'Fails': say('Trying'); sys.exit('No luck')
        else: report()
    """)
    for title in ("Asks <!channel>", "Fails", "Works"):
        add_for_ai(board, title)
    if board.address:
        (clone := tmp_path / "clone").mkdir()
        connections.save(BoardFolder.at(clone), board.address)
        monkeypatch.setenv("KANBAN_KEY", ADMIN)
        monkeypatch.chdir(clone)
    run("loop", "run", "--skip-rehearsal")
    assert phone.titles == ["a card asks a question", "a card failed", "the brief"]
    question, _, brief = (one["message"] for one in phone.notices)
    assert "Asks ＜!channel＞" in question
    assert "Tell ＠everyone?" in question
    assert "Works" in brief.partition("Ready for review")[2]


def test_no_work_is_told_once_until_there_has_been_work(run, board, agent, phone):
    addresses.add(phone.url, "phone", [NoticeKind.NO_WORK])
    run("loop", "run")
    run("loop", "run")
    assert phone.titles == ["no work"]
    add_for_ai(board)
    run("loop", "run", "--skip-rehearsal")
    run("loop", "run")
    assert phone.titles == ["no work", "no work"]


@pytest.mark.long
def test_a_watching_run_tells_of_a_permission_request_and_then_of_having_no_work(live, acp_agent, phone):
    configure("loop.ask_permissions", True)
    acp_agent.does("may('fetch', 'Fetch the web'); report()")
    card = add_for_ai(live)

    async def night():
        runtime = ProjectRuntime(live, Nobody())
        try:
            await runtime.run.start(RunOptions(watch=True, skip_rehearsal=True))
            await until(lambda: phone.notices)
            runtime.run.answer(card, runtime.run.status.working[0].live.request.id, PermissionAnswer.ONCE)
            await until(lambda: len(phone.notices) == 2)
        finally:
            await runtime.close()

    asyncio.run(night())
    assert phone.titles[:2] == ["acp asks for permission", "no work"]
    assert "Fetch the web" in phone.notices[0]["message"]


@pytest.mark.parametrize("hanging", ["service", "keyring"])
def test_a_run_ends_while_its_notices_hang(live, agent, phone, keyring, hanging):
    (gate := phone.answers if hanging == "service" else keyring.unlocked).clear()
    agent.does("ask('Why?')")
    add_for_ai(live)

    async def night():
        runtime = ProjectRuntime(live, Nobody())
        await runtime.run.start(RunOptions(skip_rehearsal=True))
        status = await runtime.run.wait()
        await runtime.close()
        return status

    assert asyncio.run(night()).ended is RunEnding.FINISHED
    gate.set()
    assert not outbox.wait_before_exit()
    assert sorted(phone.titles) == ["a card asks a question", "the brief"]


@pytest.mark.long
def test_a_reply_that_never_ends_does_not_keep_the_program_from_ending(phone):
    phone.answers.clear()
    code = """if True:
        import sys
        from kanban_desktop.notices import outbox, phone_notice
        from kanban_desktop.settings import system_keyring
        url = input()
        system_keyring.read, outbox.AT_EXIT_S = lambda name: url, 5
        outbox.Outbox().post(phone_notice.PhoneNotice(("brief",), "Title", "Text"))
        print(*outbox.wait_before_exit())
    """
    done = subprocess.run(
        [sys.executable, "-c", code], input=phone.url, capture_output=True, text=True, timeout=40
    )
    assert done.stdout == "phone\n"
    assert len(phone.notices) == 1
