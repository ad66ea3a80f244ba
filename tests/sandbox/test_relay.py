"""The board's commands and tools, from inside the sandbox."""

import json

import pytest

from kanban_desktop.model import plans
from kanban_desktop.ops import attachments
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


def test_it_reads_its_cards_files_and_attaches_only_what_it_can_read(sandboxed, home, agent, live, run_loop):
    key, outside = str(home / ".ssh" / "id_stand_in"), str(home / "saved.txt")
    other = add(live, "Theirs", "ready", assignee="human")
    agent.does(
        CALLER
        + f"""
write('/tmp/seen.txt', 'Seen: ' + Path(os.environ['KANBAN_ATTACHMENTS'], 'brief.txt').read_text())
call('task', 'attach', own, '/tmp/seen.txt')
call('task', 'attach', own, {key!r})
call('task', 'attach', {other!r}, '/tmp/seen.txt')
call('task', 'detach', own, 'brief.txt')
call('task', 'download', own, 'brief.txt', '--out', {outside!r})

import socket
with socket.socket(socket.AF_UNIX) as relay:
    relay.connect('/run/kanban/relay/socket')
    relay.sendall(json.dumps(dict(argv=['task', 'attach', own, {key!r}])).encode() + b'\\n')
    write(agent_folder / 'answer', relay.makefile().read())

def attach_by_tool(sink, source, path):
    client = dict(protocolVersion='2025-06-18', capabilities={{}}, clientInfo=dict(name='test', version='1'))
    tool = dict(name='kanban_task_attach', arguments=dict(task_id=own, path=path))
    for message in (
        dict(id=1, method='initialize', params=client),
        dict(method='notifications/initialized'),
        dict(id=2, method='tools/call', params=tool),
    ):
        print(json.dumps(dict(jsonrpc='2.0', **message)), file=sink, flush=True)
        reply = json.loads(source.readline()) if 'id' in message else None
    return reply['result']['structuredContent']

write('/tmp/by tool.txt', 'x' * 3_000_000)
results = []
for path in ('/tmp/by tool.txt', {key!r}):
    mcp = subprocess.Popen([*{KANBAN}, 'mcp'], stdin=-1, stdout=-1, text=True)
    results.append(attach_by_tool(mcp.stdin, mcp.stdout, path))
with socket.socket(socket.AF_UNIX) as relay:
    relay.connect('/run/kanban/relay/socket')
    relay.sendall(json.dumps(dict(argv=['mcp'])).encode() + b'\\n')
    results.append(attach_by_tool(relay.makefile('w'), relay.makefile(), {key!r}))
write(agent_folder / 'results', json.dumps(results))
report()
"""
    )
    card_id = add_for_ai(live)
    live.call(attachments.attach, card_id, "brief.txt", b"Blue")
    run_loop()
    assert [code for code, _, _ in answers(agent)] == [0, 1, 2, 2, 2], answers(agent)
    assert "Having a file read outside it" in json.loads((agent.folder / "answer").read_text())["err"]
    inside, hidden, past_the_client = json.loads((agent.folder / "results").read_text())
    assert inside["data"]["attached"][0]["size"] == 3_000_000
    assert "cannot be read" in hidden["error"]["message"]
    assert past_the_client["error"]["reason"] == "sandboxed"
    assert [one.name for one in read(live, card_id).attachments] == ["brief.txt", "seen.txt", "by tool.txt"]
    assert live.call(attachments.download, card_id, "seen.txt") == b"Seen: Blue"
    assert not (home / "saved.txt").exists()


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
