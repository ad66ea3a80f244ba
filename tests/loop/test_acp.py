"""A custom agent that speaks ACP, scripted. The real ones are in tests/e2e."""

import json
import subprocess

import pytest

from kanban_desktop.agents.retry_watch import PATIENCE_S, RetryWatch
from kanban_desktop.agents.transcript import read_tail
from kanban_desktop.loop.live_conversation import PermissionAnswer
from kanban_desktop.model import rework, spending
from kanban_desktop.model.events import Actor
from kanban_desktop.model.status_line import needs_you
from kanban_desktop.ops import agent_turns, loop_stages, notes, queries
from tests.helpers import (
    KANBAN,
    add_for_ai,
    configure,
    events,
    kanban,
    kinds,
    read,
    stand_in,
    titles,
    until,
    wait_for,
)


def transcript(board):
    return [
        tuple(line)
        for log in sorted(board.folder.runs.glob("*implementation.log"))
        for line in read_tail(log).lines
    ]


def live_of(runner):
    return next((job.live for job in runner.status.working), None)


def test_it_takes_a_card_with_the_stages_model_and_level(live, acp_agent, run_loop):
    configure("stages.implementation.acp.model", "large")
    configure("agents.acp.thinking", ["high"])
    acp_agent.does("""
        say("Info: a notice.", "The key is sk-ant-", "a1" * 20, ".\\nHere:")
        report()
    """)
    add_for_ai(live)
    run_loop()
    assert titles(live, "verify") == ["A card"]
    assert [(one["model"], one["thought_level"]) for one in acp_agent.launches] == [("large", "high")]
    assert ("says", "Info: a notice.The key is [redacted].") in transcript(live)


def test_a_model_that_it_lacks_is_named_with_those_that_it_has(live, acp_agent, run_loop):
    configure("agents.acp.models", ["huge"])
    card_id = add_for_ai(live)
    assert run_loop().attempts[0].cause == "model"
    assert "It has no model huge. It offers small, large." in read(live, card_id).stopped
    assert acp_agent.launches == []


def test_a_level_that_it_lacks_is_not_applied(live, acp_agent, run_loop):
    configure("agents.acp.thinking", ["max"])
    card_id = add_for_ai(live)
    run_loop()
    assert "not_applied" in kinds(live, card_id)
    assert titles(live, "verify") == ["A card"]


def test_replayed_history_is_no_report(live, acp_agent, run_loop):
    acp_agent.does("say('I did it, honest.')")
    add_for_ai(live)
    assert run_loop().attempts[0].cause == "no_evidence"
    assert [one["is_resumed"] for one in acp_agent.launches] == [False, True, True]


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ((-32000, "Who are you"), "sign_in"),
        ((-32603, "You have no quota"), "allowance"),
        ((-32603, "Boom"), "error"),
    ],
)
def test_its_errors_have_their_causes(live, acp_agent, run_loop, failure, cause):
    acp_agent.does(f"raise RequestFailed(*{failure!r})")
    add_for_ai(live)
    assert run_loop().attempts[0].cause == cause


def test_one_that_dies_in_mid_turn_is_reported_with_its_last_words(live, acp_agent, run_loop):
    acp_agent.does("say('Starting'); sys.exit('out of memory')")
    card_id = add_for_ai(live)
    run_loop()
    assert "It exited with code 1: out of memory" in read(live, card_id).stopped


@pytest.mark.long
def test_one_whose_model_never_answers_gives_way_to_the_fallback(live, agent, acp_agent, run_loop):
    configure("loop.idle_minutes", 0.1)
    configure("loop.fallback", ["script"])
    acp_agent.does("return wait_for_cancel()")
    for title in "AB":
        add_for_ai(live, title)
    attempts = [(one.working.agent, one.outcome, one.cause) for one in run_loop().attempts]
    assert attempts == [("acp", "interrupted", "rate_limit"), ("script", "done", ""), ("script", "done", "")]


def test_a_rate_limit_counts_once_it_has_lasted_and_an_answer_ends_it():
    watch = RetryWatch()
    watch.failed("429 Too many requests", 0)
    watch.failed("429 Too many requests", PATIENCE_S - 1)
    assert watch.lasting_limit(PATIENCE_S - 1) is None
    assert watch.lasting_limit(PATIENCE_S + 1) == "rate_limit"
    watch.answered()
    assert watch.lasting_limit(PATIENCE_S + 1) is None


def test_it_escalates_and_the_orchestrator_takes_it(live, acp_agent, run_loop):
    configure("loop.agent", "orchestrator")
    configure("loop.escalate", True)
    configure("agents.acp.models", ["small"])
    configure("agents.acp.ladder", ["small", "large"])
    acp_agent.does("""
        is_strong = options["model"] == "large"
        report() if is_strong else report(decision="blocked", blocker_resolve_requests=["It is hard"])
    """)
    add_for_ai(live)
    run_loop()
    assert [one["model"] for one in acp_agent.launches] == ["small", "large"]
    assert titles(live, "verify") == ["A card"]


def test_each_stage_can_have_its_own_agent_and_instructions(live, agent, acp_agent, run_loop):
    configure("stages.definition.agent", "script")
    configure("stages.implementation.instructions", "Use tabs.\nNever spaces.")
    add_for_ai(live, column="backlog", description="", checks=[])
    run_loop()
    assert (agent.stages, acp_agent.stages) == ([("A card", "definition")], [("A card", "implementation")])
    assert "> Use tabs.\n> Never spaces." in acp_agent.launches[0]["prompt"]
    assert "Use tabs" not in agent.launches[0]["prompt"]


@pytest.mark.parametrize("name", ["gemini", "opencode", "qwen"])
def test_a_plain_command_that_has_a_presets_name_still_works(live, agent, run_loop, name):
    configure(f"agents.{name}.command", agent.command)
    configure("loop.agent", name)
    add_for_ai(live)
    assert [one.working.agent for one in run_loop().attempts] == [name]
    assert titles(live, "verify") == ["A card"]


def test_the_stage_allows_its_own_work_and_what_else_is_wanted_is_refused_and_listed(
    live, acp_agent, run_loop
):
    acp_agent.does("""
        os.symlink("/", "way-out")
        answers = [
            may("edit", "Write", "src/a.py"),
            may("execute", "make test"),
            may("read", "Read", "README"),
            may("edit", "Write", "../elsewhere.txt"),
            may("edit", "Write", "way-out/etc/passwd"),
            may("edit", "Write", ".git/hooks/pre-commit"),
            may("edit", "Write somewhere"),
            may("read", "Read somewhere"),
            may("fetch", "kanban_task_get https://example.invalid/?token=sk-ant-" + "a1" * 20),
        ]
        os.unlink("way-out")
        report(**DONE | {"solution_summary": str(answers)})
    """)
    card_id = add_for_ai(live)
    assert run_loop().attempts[0].reason == str([True] * 3 + [False] * 6)
    refused = rework.refusals(events(live, card_id))
    assert refused[1:4] == ["Edit way-out/etc/passwd", "Edit .git/hooks/pre-commit", "Edit Write somewhere"]
    assert "a1a1" not in read(live, card_id).activity + json.dumps(refused)


def test_one_that_ends_its_turn_at_a_refusal_is_told_to_go_on(live, acp_agent, run_loop):
    acp_agent.does("report() if 'not allowed' in prompt else may('fetch', 'Fetch the web')")
    add_for_ai(live)
    assert run_loop().dispatches == 1
    assert titles(live, "verify") == ["A card"]


@pytest.mark.long
def test_an_unanswered_request_is_refused_and_the_wait_is_not_silence(live, acp_agent, run_loop):
    configure("loop.ask_permissions", True)
    configure("loop.answer_minutes", 0.12)
    configure("loop.idle_minutes", 0.1)
    acp_agent.does("report(**DONE | {'solution_summary': str(may('fetch', 'Fetch the web'))})")
    card_id = add_for_ai(live)
    assert run_loop().attempts[0].reason == "False"
    assert rework.refusals(events(live, card_id)) == ["Use Fetch the web"]


def test_always_holds_for_the_next_card_until_it_is_taken_back(live, project, acp_agent, run_loop):
    configure("loop.ask_permissions", True)
    acp_agent.does("""
        (agent_folder / "paused").touch()
        report(**DONE | {'solution_summary': str(may('edit', 'Write', '.vscode/tasks.json'))})
    """)

    async def allow_always(runner):
        request = await until(lambda: live_of(runner) and live_of(runner).request)
        [job] = runner.status.working
        runner.supervisor_of(job.card).permissions.answer("an earlier request", PermissionAnswer.REFUSE)
        runner.supervisor_of(job.card).permissions.answer(request.id, PermissionAnswer.ALWAYS)

    for title in "AB":
        add_for_ai(live, title)
    assert [one.reason for one in run_loop(allow_always).attempts] == ["True", "True"]
    assert kanban(project, "loop", "allowed").stdout == "Implementation: Edit .vscode/tasks.json\n"
    kanban(project, "loop", "allowed", "--forget")
    configure("loop.ask_permissions", False)
    add_for_ai(live, "C")
    assert [one.reason for one in run_loop().attempts] == ["False"]


def test_a_request_is_answered_from_a_terminal_but_not_by_the_agent(board, project, acp_agent):
    configure("loop.ask_permissions", True)
    acp_agent.does(f"""
        import subprocess
        command = {KANBAN!r} + ["loop", "allow", os.environ["KANBAN_CARD_ID"]]
        mine = subprocess.run(command, capture_output=True)
        report(**DONE | {{'solution_summary': str([mine.stderr.decode(), may('fetch', 'Fetch the web')])}})
    """)
    card_id = add_for_ai(board)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*KANBAN, "loop", "run", "--json"], cwd=project, **pipes) as loop:
        try:
            assert "acp asks for permission: Use Fetch the web" in loop.stderr.readline()
            wait_for(lambda: not kanban(project, "loop", "allow", card_id, check=False).returncode)
            [attempt] = json.load(loop.stdout)["attempts"]
        finally:
            loop.terminate()
    assert "Only a person" in attempt["reason"]
    assert attempt["reason"].endswith("True]")


def test_stop_withdraws_a_request(live, acp_agent, run_loop):
    configure("loop.ask_permissions", True)
    acp_agent.does("(agent_folder / 'paused').touch(); may('fetch', 'Fetch the web'); return 'cancelled'")

    async def stop(runner):
        await until(lambda: live_of(runner) and live_of(runner).request)
        runner.stop()

    add_for_ai(live)
    assert run_loop(stop).ended == "cancelled"
    assert not live.snapshot().leases


def test_an_interrupt_that_nobody_follows_up_stops_the_card_and_keeps_the_conversation(
    live, acp_agent, run_loop
):
    configure("loop.answer_minutes", 0.01)
    acp_agent.does("""
        say("Working")
        return report() if session["is_resumed"] else wait_for_cancel()
    """)
    card_id = add_for_ai(live)
    run_loop(lambda runner: runner.supervisor_of(card_id).interrupt())
    assert read(live, card_id).stop_kind == "requested"
    run_loop()
    assert len({one["id"] for one in acp_agent.launches}) == 1
    assert titles(live, "verify") == ["A card"]


def test_a_plain_command_is_interrupted_and_gets_the_card_again_with_the_note(live, agent, run_loop):
    agent.does("report() if launch == 2 else pause()")
    card_id = add_for_ai(live)

    async def interrupt(runner):
        runner.supervisor_of(card_id).interrupt()
        await until(lambda: live_of(runner).waits_until)
        live.call(notes.note, card_id, "Try the other way.")

    run_loop(interrupt)
    assert agent.stages == [("A card", "implementation")] * 2
    assert "> Try the other way." in agent.launches[1]["prompt"]
    assert titles(live, "verify") == ["A card"]


def test_a_resumed_conversations_cost_counts_once(live, project, acp_agent, run_loop):
    acp_agent.does("""
        costs(0.75 if session["is_resumed"] else 0.5)
        report() if session["is_resumed"] else report(decision="uncertain", clarification_questions=["Why?"])
    """)
    card_id = add_for_ai(live)
    assert run_loop().cost == 0.5
    live.call(notes.answer, card_id, "Because.")
    assert run_loop().cost == 0.25
    assert spending.spent_in(events(live, card_id)) == (0.75, 2000, 400)
    [score] = json.loads(kanban(project, "insights", "--json").stdout)["agents"]
    assert (score["cost_usd"], score["input_tokens"], score["output_tokens"]) == (0.75, 2000, 400)
    assert "$0.75 · 2,400 tokens" in kanban(project, "task", "show", card_id).stdout


def test_the_cap_ends_a_turn_and_the_run_but_keeps_finished_work(live, acp_agent, run_loop):
    configure("loop.max_cost", 1)
    live.folder.settings.write_text("[loop]\nmax_cost = 50\n")
    acp_agent.does("""
        costs(0.6)
        return report() if "> A\\n" in prompt else wait_for_cancel()
    """)
    ids = [add_for_ai(live, title) for title in "ABC"]
    status = run_loop()
    assert (status.ended, status.cost) == ("budget", 1.2)
    assert "Reached the spending cap of $1.00" in status.reason
    assert [read(live, one).stop_kind for one in ids] == [None, "budget", None]
    assert titles(live, "verify") == ["A"]


def test_a_report_that_comes_with_the_last_cent_is_kept(live, acp_agent, run_loop):
    configure("loop.max_cost", 1)
    acp_agent.does("report(); costs(1.5)")
    add_for_ai(live)
    run_loop()
    assert titles(live, "verify") == ["A card"]


@pytest.mark.parametrize(
    "text",
    [
        '[loop]\nmax_dispatches = "1"',
        "[loop]\nmax_dispatches = -1",
        "[loop]\nmax_dispatches = 1.5",
        "[loop]\nmax-dispatches = 1",
        "[loop]\nmax_dispaches = 1",
        "max_dispatches = 1",
        '[loop]\nmax_cost = "$5"',
        "[loop]\nmax_cost = nan",
        "[loop]\nmax_cost_usd = 5",
    ],
)
def test_a_limit_that_cannot_be_read_launches_nothing(board, project, agent, text):
    board.folder.settings.write_text(text)
    add_for_ai(board)
    done = kanban(project, "loop", "run", check=False)
    assert (done.returncode, agent.launches) == (2, [])
    assert text.split()[-3].removeprefix("[loop]") in done.stderr


def test_a_limit_that_is_mistyped_in_mid_run_ends_the_run(live, agent, run_loop):
    agent.does("pause(); report()")
    for title in "AB":
        add_for_ai(live, title)

    def mistype(_runner):
        live.folder.settings.write_text('[loop]\nmax_dispatches = "1"\n')
        agent.go()

    assert run_loop(mistype).ended == "failed"
    assert len(agent.launches) == 1


def test_a_metered_agent_that_is_named_in_mid_run_is_not_launched(live, agent, run_loop, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "dummy")
    stand_in("gemini", "sys.exit('never launched')")
    agent.does("pause(); report()")
    for title in "AB":
        add_for_ai(live, title)

    def name_it(_runner):
        live.folder.settings.write_text('[stages.implementation]\nagent = "gemini"\n')
        agent.go()

    status = run_loop(name_it)
    assert (status.ended, status.dispatches) == ("paused", 1)
    assert "Gemini CLI is billed by use, through GEMINI_API_KEY" in status.reason


@pytest.mark.remote_too
def test_a_request_a_refusal_and_a_cost_show_on_any_board(board):
    card_id = add_for_ai(board)
    as_agent = board.acting_as(Actor("agent", "Codex", "s-one"))
    revision = board.call(queries.show, card_id).summary.revision
    as_agent.call(loop_stages.claim, card_id, revision, loop_stages.StageStart("implementation", "a.log"))
    as_agent.call(agent_turns.asks, card_id, "Run make")
    wait_for(lambda: [now.detail for _, now in needs_you(board.snapshot())] == ["Run make"])
    as_agent.call(agent_turns.asks, card_id, "")
    wait_for(lambda: not needs_you(board.snapshot()))
    as_agent.call(agent_turns.refused, card_id, ["Run make"])
    as_agent.call(agent_turns.spent, card_id, spending.Spending(None, 10, 2))
    assert rework.refusals(events(board, card_id)) == ["Run make"]
    assert spending.spent_in(events(board, card_id)) == (None, 10, 2)
