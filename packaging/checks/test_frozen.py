"""What freezing can break: modules that are imported late or by name, their data, and Qt's plugins."""

import json
import subprocess
import urllib.request
from pathlib import Path


def test_all_that_is_loaded_late_is_there(machine):
    machine.kanban("init")
    machine.kanban("task", "add", "A card")
    probe = Path(__file__).with_name("probe.py")
    assert machine.run(machine.programs / "kanban", "--as-python", probe).strip() == "all there"


def test_a_card_command_loads_no_qt(machine):
    (script := machine.home / "loaded.py").write_text("import sys; print(*sys.modules)")
    assert "PySide6" not in machine.run(machine.programs / "kanban", "--as-python", script)


def test_the_board_is_drawn_in_any_script(machine):
    machine.kanban("init")
    machine.kanban("task", "add", "导出发票")
    machine.env |= {"COLUMNS": "160", "FORCE_COLOR": "1"}
    assert "导出发票" in machine.run(machine.programs / "kanban", "board")


def test_mcp(machine):
    machine.kanban("init")
    machine.kanban("task", "add", "Seen over MCP")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with machine.running(machine.programs / "kanban", "mcp", **pipes) as server:

        def send(method, **more):
            print(json.dumps({"jsonrpc": "2.0", "method": method} | more), file=server.stdin, flush=True)
            return "id" in more and json.loads(server.stdout.readline())["result"]

        hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
        send("initialize", id=1, params=hello | {"clientInfo": {"name": "check", "version": "1"}})
        send("notifications/initialized")
        answer = send("tools/call", id=2, params={"name": "kanban_task_list", "arguments": {}})
    assert "Seen over MCP" in json.dumps(answer)


def test_serve(machine):
    command = [machine.programs / "kanban", "serve", "--json", "--port", "0"]
    with machine.running(*command, stdout=subprocess.PIPE) as server:
        served = json.loads(server.stdout.readline())
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        direct.open(f"{served['url']}/api/health").close()
        token = served["admin_token"]
        machine.env |= {"KANBAN_SERVER": served["url"], "KANBAN_ADMIN_TOKEN": token, "KANBAN_KEY": token}
        machine.kanban("admin", "project", "add", "shop")
        machine.kanban("task", "add", "Served", "--project", "shop")
        assert [card["title"] for card in machine.kanban("task", "list", "--project", "shop")] == ["Served"]


def test_the_notices_name_what_is_inside(machine):
    folder = (machine.programs / "kanban").resolve().parent
    beside = folder.with_name("Resources") if folder.name == "MacOS" else folder
    text = (beside / "THIRD-PARTY-NOTICES.txt").read_text(encoding="utf-8")
    for words in ("GNU LESSER GENERAL PUBLIC LICENSE", "PYTHON SOFTWARE FOUNDATION", "\nnumpy ", "\nmcp "):
        assert words in text
