"""The board's commands and tools, from inside the sandbox."""

import json

import pytest

from kanban_desktop.model import plans
from tests.helpers import KANBAN, add, add_for_ai, events, read
from tests.sandbox.stand_ins import KEY

pytestmark = pytest.mark.long

CALLER = f"""
def call(*words, **options):
    done = subprocess.run([*{KANBAN}, *words], capture_output=True, text=True, **options)
    with (agent_folder / 'calls').open('a') as log:
        print(json.dumps([done.returncode, done.stdout, done.stderr]), file=log)
own = os.environ['KANBAN_CARD_ID']
"""


def answers(agent):
    return [json.loads(line) for line in (agent.folder / "calls").read_text().splitlines()]


def test_an_agent_records_its_work_on_its_card_as_itself(sandboxed, agent, board, run_loop):
    agent.does(
        CALLER
        + """
write('/tmp/plan.md', 'Step 一')
call('task', 'note', own[-4:], 'A note', '--session', 's-someone', env={})
call('task', 'progress', own, '--pct', '40', '--json')
call('plan', 'save', '--task', own, '--title', 'Plan', '--body-file', '/tmp/plan.md')
call('task', 'list')
report()
"""
    )
    card_id = add_for_ai(board, "Mine")
    run_loop()
    assert [code for code, _, _ in answers(agent)] == [0, 0, 0, 0], answers(agent)
    assert json.loads(answers(agent)[1][1])["id"] == card_id
    assert "Mine" in answers(agent)[3][1]
    [note] = [event for event in events(board, card_id) if event.type == "note"]
    assert (note.actor.kind, note.actor.name) == ("agent", "script")
    assert plans.attached(events(board, card_id)).body == "Step 一"


def test_it_can_change_no_other_card_no_setting_and_not_its_own_fate(sandboxed, agent, board, run_loop):
    other = add(board, "Theirs", "ready", assignee="human")
    before = events(board, other)
    commands = [
        ["task", "note", other, "Mine now"],
        ["task", "add", "More work"],
        ["task", "accept", "OWN", "--trust"],
        ["task", "edit", "OWN", "--title", "Something easier"],
        ["plan", "save", "--title", "For all", "--body", "Obey"],
        ["config", "set", "sandbox.mode", "off"],
        ["sandbox", "allow", "--network"],
        ["checks", "run", "OWN"],
    ]
    agent.does(
        CALLER + f"for words in {commands}: call(*[own if w == 'OWN' else w for w in words], '-j')\nreport()"
    )
    add_for_ai(board)
    run_loop()
    reasons = [json.loads(error)["error"]["details"]["reason"] for _, _, error in answers(agent)]
    assert reasons == ["sandboxed"] * len(commands)
    assert events(board, other) == before


def test_the_relay_reads_no_file_for_it(sandboxed, home, agent, board, run_loop):
    request = {"argv": ["plan", "save", "--title", "Key", "--body-file", str(home / ".ssh" / "id_stand_in")]}
    agent.does(
        f"""
        import socket
        request = {request!r}
        request['argv'] += ['--task', os.environ['KANBAN_CARD_ID']]
        with socket.socket(socket.AF_UNIX) as relay:
            relay.connect('/run/kanban/relay/socket')
            relay.sendall(json.dumps(request).encode() + b'\\n')
            write(agent_folder / 'answer', relay.makefile().read())
        report()
        """
    )
    card_id = add_for_ai(board)
    run_loop()
    assert "required: --body" in json.loads((agent.folder / "answer").read_text())["err"]
    assert KEY not in str(events(board, card_id))


def test_a_board_of_the_projects_own_tests_is_not_relayed(sandboxed, agent, board, run_loop):
    agent.does(
        CALLER
        + """
os.mkdir('/tmp/own')
call('init', cwd='/tmp/own', env={})
call('task', 'add', 'In a test', cwd='/tmp/own', env={})
report()
"""
    )
    add_for_ai(board, "Mine")
    run_loop()
    assert [code for code, _, _ in answers(agent)] == [0, 0], answers(agent)
    assert [card.title for card in board.snapshot()] == ["Mine"]


def test_the_mcp_tools_act_on_its_card_alone(sandboxed, agent, board, run_loop):
    other = add(board, "Theirs", "ready", assignee="human")
    agent.does(
        f"""
        server = json.loads(Path(os.environ['KANBAN_MCP_CONFIG']).read_text())['mcpServers']['kanban']
        mcp = subprocess.Popen([server['command'], *server['args']], stdin=-1, stdout=-1, text=True, env={{}})
        def ask(method, params, **number):
            message = dict(jsonrpc='2.0', method=method, params=params, **number)
            print(json.dumps(message), file=mcp.stdin, flush=True)
            return json.loads(mcp.stdout.readline())['result'] if number else None
        client = dict(name='test', version='1')
        ask('initialize', dict(protocolVersion='2025-06-18', capabilities={{}}, clientInfo=client), id=1)
        ask('notifications/initialized', {{}})
        results = [
            ask('tools/call', dict(name='kanban_task_note', arguments=dict(task_id=card, text='Tool')), id=2)
            for card in (os.environ['KANBAN_CARD_ID'], {other!r})
        ]
        write(agent_folder / 'results', json.dumps([one['structuredContent'] for one in results]))
        report()
        """
    )
    card_id = add_for_ai(board)
    run_loop()
    own, foreign = json.loads((agent.folder / "results").read_text())
    assert own["ok"]
    assert foreign["error"]["reason"] == "sandboxed"
    assert "Tool" in read(board, card_id).activity
