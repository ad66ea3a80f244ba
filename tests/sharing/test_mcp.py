import asyncio
import json
import os
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters

from tests.doubles.pictures import png
from tests.helpers import KANBAN, add, add_for_ai, kanban, read


@asynccontextmanager
async def connected(project):
    server = StdioServerParameters(
        command=KANBAN[0], args=[*KANBAN[1:], "mcp"], cwd=project, env=os.environ | {"KANBAN_SESSION_KEY": ""}
    )
    async with Client(server) as client:

        async def call(name, ok=True, **arguments):
            result = await client.call_tool(f"kanban_{name}", arguments)
            answer = json.loads(result.content[0].text)
            assert (answer["ok"], result.is_error, result.structured_content) == (ok, not ok, answer), answer
            call.used.add(f"kanban_{name}")
            call.advice = answer.get("next_actions")
            return answer["data" if ok else "error"]

        call.used, call.client = set(), client
        yield call


def test_the_sdks_client_calls_all_31_tools(project):
    async def work():
        async with connected(project) as call:
            me = {"session_id": (await call("session_start", agent_name="Pi", harness="pi"))["session_id"]}
            first = (
                await call("task_create", title="First", checklist=["a, b", "c"], labels=["x"], priority=1)
            )["id"]
            second = (await call("task_create", title="Second", description="Text", blocked_by=[first]))["id"]
            one, two = me | {"task_id": first}, me | {"task_id": second}
            assert (await call("bootstrap", **me))["next_action_items"][0]["code"] == "claim_new"
            assert "kanban_task_claim" in call.advice[0]
            assert (await call("task_set_parent", **two, parent=first, ok=False))["details"][
                "reason"
            ] == "parent_cycle"
            assert (await call("task_set_parent", **one, parent=second))["parent_id"] == second
            assert [task["id"] for task in await call("task_list", parent=second)] == [first]
            assert (await call("task_set_parent", **one, parent="none"))["parent_id"] is None
            assert (await call("task_dep_list", **two))["unfinished_dependencies"] == [first]
            assert (await call("task_dep_remove", **two, depends_on=first))["depends_on"] == []
            assert (await call("task_dep_add", **two, depends_on=first))["depends_on"] == [first]
            assert [task["id"] for task in await call("task_list", **me, ready=True, label="x")] == [first]
            assert len(await call("task_list", status=["todo"], limit=1)) == 1
            assert "1 of 2" in call.advice[0]
            task = await call("task_claim", **one, ttl_ms=3_600_000)
            assert task["lease_expires_at"] - task["started_at"] == 3_600_000
            assert (await call("task_progress", **one, pct=50, check_done="a, b"))["checklist"][0]["done"]
            (shot := project / "shot.png").write_bytes(png())
            [attached] = (await call("task_attach", **one, path=str(shot)))["attached"]
            await call("task_note", **one, text=f"Half: {attached['reference']}")
            plans = [
                (await call("plan_save", title="T", markdown=text, task_id=first))["id"]
                for text in ("old", "new")
            ]
            assert (await call("plan_show", task_id=first, max_chars=2))["body"] == "ne"
            assert [plan["id"] for plan in await call("plan_list", **me, status="superseded")] == plans[:1]
            assert len(await call("plan_history", **me, plan_id=plans[0])) == 2
            assert (await call("plan_diff", from_plan_id=plans[0], to_plan_id=plans[1]))["added"] == 1
            shown = await call("task_get", task_id=first, timeline_tail=3, include_plan=True)
            assert ([event["type"] for event in shown["timeline"]], shown["plan"]["body"]) == (
                ["note", "plan", "plan"],
                "new",
            )
            assert (await call("handoff", **one, summary="Half", open_questions=["Why?"]))[
                "task_status"
            ] == "todo"
            assert (await call("resume", **one))["handoff"]["open_questions"] == ["Why?"]
            for name, more, status in [
                ("task_block", {"reason": "Key"}, "blocked"),
                ("task_unblock", {}, "todo"),
                ("task_claim", {}, "doing"),
                ("task_release", {"reason": "Later"}, "todo"),
                ("task_claim", {}, "doing"),
                ("task_review", {"note": "Ready"}, "review"),
                ("task_complete", {"force": True}, "done"),
                ("task_reopen", {"reason": "Bug"}, "todo"),
                ("task_cancel", {"reason": "No"}, "cancelled"),
            ]:
                assert (await call(name, **one, **more))["status"] == status
            assert (await call("task_remove", **one))["removed"]
            assert (await call("board", include_done=True))["ready"] == [second]
            assert (await call("doctor", deep=True))["ok"]
            assert (await call("session_end", **me))["status"] == "closed"
            offered = {tool.name for tool in (await call.client.list_tools()).tools}
            assert call.used == offered
            assert len(offered) == 31

    asyncio.run(work())


def test_the_errors_are_the_command_lines(run, project, board):
    run("task", "claim", card := add(board, column="ready"), by="a")
    expected = run("task", "claim", card, by="b", code=3)["error"]

    async def work():
        async with connected(project) as call:
            assert (await call("task_claim", False, task_id=card))["reason"] == "missing_session_id"
            assert len({(await call("session_start", agent_name="Pi"))["id"] for _ in range(2)}) == 1
            assert (await call("task_claim", False, task_id=card, ttl_ms=10**18))["name"] == "USAGE"
            error = await call("task_claim", False, task_id=card)
            assert (error["code"], error["name"], error["holder"]) == (
                3,
                expected["name"],
                expected["details"]["holder"],
            )
            assert "kanban_task_list" in error["hint"]
            assert (await call("task_reopen", False, task_id=card, reason="x"))["legal_transitions"]
            assert (await call("task_note", False, task_id=card, text="x", session_id="s-none"))[
                "reason"
            ] == "session_not_found"
            for name, arguments in [
                ("task_progress", {"task_id": card, "pct": "many"}),
                ("task_get", {}),
                ("board", {"x": 1}),
                ("nope", {}),
            ]:
                assert (await call(name, False, **arguments))["name"] == "USAGE"

    asyncio.run(work())


def test_the_loop_gives_a_custom_agent_the_server(board, project, agent):
    card = add_for_ai(board)
    agent.does("""
        import asyncio
        from mcp import Client, StdioServerParameters
        async def work():
            server = json.loads(Path(os.environ["KANBAN_MCP_CONFIG"]).read_text())["mcpServers"]["kanban"]
            async with Client(StdioServerParameters(**server)) as client:
                tick = {"task_id": os.environ["KANBAN_CARD_ID"], "check_done": 2}
                for name, more in [("session_start", {"agent_name": "x"}), ("task_progress", tick)]:
                    assert not (await client.call_tool("kanban_" + name, more)).is_error
        asyncio.run(work())
        report()
    """)
    kanban(project, "loop", "run")
    assert read(board, card).criteria == "- [x] One\n- [x] Two"


@pytest.mark.long
def test_criteria_with_odd_spaces_are_kept_and_found(project):
    async def work():
        async with connected(project) as call:
            me = {"session_id": (await call("session_start", agent_name="Pi", harness="pi"))["session_id"]}
            made = await call(
                "task_create", title="A", checklist=["\xa0Pay\xa0it", "Refund it\u200b", "\u3000"]
            )
            await call("task_claim", **me, task_id=made["id"])
            await call("task_progress", **me, task_id=made["id"], check_done="Pay it")
            return await call("task_progress", **me, task_id=made["id"], check_done="Refund\u202fit")

    listed = asyncio.run(work())["checklist"]
    assert [(one["text"], one["done"]) for one in listed] == [("Pay it", True), ("Refund it", True)]
