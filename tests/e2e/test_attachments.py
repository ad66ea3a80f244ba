"""A card's attachments as the real CLIs get them, and as they attach their own."""

import base64
import json
import subprocess
from pathlib import Path

import pytest

from kanban_desktop.model.pictures import header_of
from kanban_desktop.ops import attachments, cards, notes
from tests.doubles.mock_model import walk
from tests.doubles.pictures import bomb, noisy_png, png
from tests.e2e import real_agents
from tests.e2e.real_agents import ALL, DONE, run_loop, says, stage
from tests.e2e.test_conversations import bodies, shown, transcript
from tests.helpers import KANBAN, add_for_ai, commit_all, configure, kanban, read, wait_for
from tests.sandbox import stand_ins

LOG = b"only-the-attached-log-says-this\n"


@pytest.fixture
def env(tmp_path, model, cli):
    configure("loop.agent", cli)
    return real_agents.environment(tmp_path, model.url)


def _base64_in(part):
    """Of a picture, in any of the four wire formats."""
    match part:
        case {"type": "image", "source": {"data": data}} | {"inlineData": {"data": data}}:
            return data
        case {"type": "input_image", "image_url": url} | {"type": "image_url", "image_url": {"url": url}}:
            return url.partition(",")[2]
    return None


def pictures_sent(model):
    """The width and height of each in the request that had the most. A CLI may encode a picture anew."""
    requests = [list(filter(None, map(_base64_in, walk(call["body"])))) for call in model.requests]
    return sorted(header_of(base64.b64decode(data))[1:] for data in max(requests, key=len))


@pytest.mark.parametrize("is_sandboxed", [False, True], ids=["plain", "sandboxed"])
@pytest.mark.parametrize("cli", ALL)
def test_a_picture_reaches_the_model_as_one_and_evidence_comes_back(board, project, model, env, is_sandboxed):
    if is_sandboxed:
        stand_ins.furnish(Path(env["HOME"]))
        stand_ins.turn_on()
    card_id = add_for_ai(board)
    files = {"the bug 一.png": png(64, 48), "-b.png": png(40, 56), "bomb.png": bomb(), "run.log": LOG}
    for name, content in (files | {"not one.png": b"text"}).items():
        board.call(attachments.attach, card_id, name, content)
    commit_all(project)
    evidence = str(real_agents.place_of(project, card_id) / "after.png")
    model.steps = {
        stage("implementation"): [
            {"shell": "printenv KANBAN_ATTACHMENTS | xargs -I @ cp @/_-b.png after.png"},
            {"shell": "printenv KANBAN_ATTACHMENTS | xargs -I @ cat @/run.log"},
            {"mcp": "kanban/kanban_task_attach", "args": {"task_id": card_id, "path": evidence}},
            says(DONE),
        ]
    }
    report = run_loop(project, env)
    assert (read(board, card_id).column, report["dispatches"]) == ("col-verify", 1), transcript(board)
    assert pictures_sent(model) == [(40, 56), (64, 48)]
    assert LOG.decode().strip() in bodies(model)[-1]
    assert board.call(attachments.download, card_id, "after.png") == files["-b.png"], transcript(board)
    assert shown(project, card_id)["refused"] == []


_READ_TOOLS = {
    "claude-code": ("Read", "file_path"),
    "copilot": ("view", "path"),
    "gemini": ("read_file", "file_path"),
    "opencode": ("read", "filePath"),
    "qwen": ("read_file", "file_path"),
}


class _ReadsTheLog(dict):
    """A step whose path is known only once the prompt has come."""

    def __init__(self, model, cli):
        super().__init__(tool=_READ_TOOLS[cli][0])
        self._model, self._key = model, _READ_TOOLS[cli][1]

    def get(self, name, default=None):
        if name != "args":
            return super().get(name, default)
        folder = bodies(self._model)[-1].partition("These are in the folder ")[2].partition(" ($")[0]
        return {self._key: f"{folder}/run.log"}


@pytest.mark.parametrize("cli", [one for one in ALL if one != "codex"])
def test_a_stage_that_only_reads_opens_a_file_with_its_own_tool(board, project, model, env, cli):
    card_id = add_for_ai(board, column="backlog", description="", checks=[])
    board.call(attachments.attach, card_id, "run.log", LOG)
    model.steps = {
        stage("definition"): [_ReadsTheLog(model, cli), says(real_agents.DEFINITION)],
    }
    run_loop(project, env, "--max-dispatches", "1")
    assert any(LOG.decode().strip() in body for body in bodies(model))
    assert shown(project, card_id)["refused"] == []


@pytest.mark.parametrize("cli", ["claude-code", "codex"])
def test_a_picture_goes_with_a_note_in_mid_turn_and_with_a_question_and_each_only_once(
    board, project, model, env, tmp_path
):
    card_id = add_for_ai(board)
    board.call(attachments.attach, card_id, "first.png", png(64, 48))
    commit_all(project)
    worktree = real_agents.place_of(project, card_id)
    wait = "touch waiting; until [ -e go ]; do sleep 0.1; done"
    model.steps = {stage("implementation"): [{"shell": wait}, {"shell": "true"}, says(DONE)]}
    with subprocess.Popen([*KANBAN, "loop", "run", "--json"], cwd=project, env=env, stdout=-1) as loop:
        wait_for((worktree / "waiting").exists)
        [_, second] = board.call(attachments.attach, card_id, "second.png", png(40, 56)).card.attachments
        board.call(notes.note, card_id, f"Like this {second.reference}")
        wait_for(lambda: any(kind == "person" for kind, _ in transcript(board)))
        (worktree / "go").touch()
        assert json.load(loop.stdout)["dispatches"] == 1
    assert pictures_sent(model) == [(40, 56), (64, 48)]

    board.call(attachments.attach, card_id, "third.png", png(80, 32))
    model.steps = {"Why so?": [says({"answer": "Because."})]}
    kanban(project, "task", "ask", card_id, "Why so?", env=env)
    assert pictures_sent(model) == [(40, 56), (64, 48), (80, 32)]

    board.call(cards.send_back, [card_id], "Once more")
    model.steps = {"Once more": [says(DONE)]}
    assert run_loop(project, env)["dispatches"] == 1
    assert pictures_sent(model) == [(40, 56), (64, 48), (80, 32)]


@pytest.mark.parametrize("cli", ALL)
def test_a_picture_near_the_limit_arrives(board, project, model, env):
    card_id = add_for_ai(board)
    board.call(attachments.attach, card_id, "large.png", noisy_png(3000, 1100))
    model.steps = {stage("implementation"): [says(DONE)]}
    assert run_loop(project, env)["dispatches"] == 1
    assert len(pictures_sent(model)) == 1
    assert read(board, card_id).column == "col-verify"


class _RefusesPictures(dict):
    """The steps of a model that takes only text."""

    def __init__(self, model):
        super().__init__({stage("implementation"): []})
        self._model = model

    def __getitem__(self, _key):
        if any(map(_base64_in, walk(self._model.requests[-1]["body"]))):
            error = {"type": "invalid_request_error", "message": "This endpoint takes only text."}
            return [{"status": 400, "body": {"type": "error", "error": error}}]
        return [says(DONE)]


@pytest.mark.parametrize("cli", ALL)
def test_a_model_that_refuses_pictures_does_the_card_without(board, project, model, env):
    card_id = add_for_ai(board)
    board.call(attachments.attach, card_id, "shot.png", png())
    model.steps = _RefusesPictures(model)
    report = run_loop(project, env)
    assert pictures_sent(model) == [(64, 48)]
    assert read(board, card_id).column == "col-verify", (report, transcript(board))
