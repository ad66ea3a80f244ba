"""The tests' own copies of the real CLIs, with an empty HOME, dummy keys and the mock model."""

import base64
import json
import os
import shutil
import socket
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pytest

from kanban_desktop.workspace import worktrees
from kanban_desktop.workspace.repository import Repository
from tests.helpers import ROOT, kanban

PROGRAMS = ROOT / ".tools" / "agents" / "node_modules" / ".bin"
# Copilot unpacks 235 MB on its first start, so one test process has all of its tests, and keeps that.
WITH_COPILOT = pytest.mark.xdist_group("copilot")
NAMES = ("claude-code", "codex", pytest.param("copilot", marks=WITH_COPILOT))
PRESETS = ("gemini", "opencode", "qwen")
ALL = (*NAMES, *PRESETS)
DEFINITION = {"description": "Write hello.txt.", "acceptance_criteria": ["It says hello"]}
TRIAGE = {"assignee": "ai", "reason": "It is one file."}
DONE = {
    "decision": "completed",
    "solution_summary": "Wrote hello.txt.",
    "completed_steps": ["Wrote it"],
    "evidence": ["cat shows it"],
    "criteria_met": [1],
}
_CODEX_CONFIG = """
model_provider = "mock"
check_for_update_on_startup = false
chatgpt_base_url = "{url}/backend-api"
analytics.enabled = false
features = {{ plugins = false, apps = false }}

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
"""


def _opencode_config(url):
    model = {"reasoning": True, "limit": {"context": 128_000, "output": 8000}}
    model["modalities"] = {"input": ["text", "image"], "output": ["text"]}
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"small": model, "large": model},
    }
    return {"model": "mock/small", "enabled_providers": ["mock"], "provider": {"mock": provider}}


def says(report, before=""):
    return {"text": f"{before}\n{json.dumps(report)}".strip(), "report": report}


def stage(name):
    return f"You are doing the {name} stage"


def place_of(project, card_id):
    """Where the card's worktree will be. The CLIs' tools for writing take a whole path."""
    return worktrees.home_of(Repository.of(project)) / card_id


def whole_card(folder):
    return {
        stage("definition"): [says(DEFINITION)],
        stage("triage"): [says(TRIAGE)],
        stage("implementation"): [
            {"write": str(folder / "hello.txt"), "content": "hello\n"},
            {"shell": "cat hello.txt > copy.txt"},
            says(DONE),
        ],
    }


def environment(tmp_path, url):
    if not (PROGRAMS / "claude").exists():
        pytest.skip("scripts/install-test-tools has not been run")
    if [name for name, state in psutil.net_if_stats().items() if state.isup] != [socket.if_indextoname(1)]:
        pytest.skip("needs a network namespace with only loopback, which scripts/test makes")
    home, runtime = tmp_path / "home", tmp_path / "runtime"
    (home / ".codex").mkdir(parents=True)
    (home / ".codex" / "config.toml").write_text(_CODEX_CONFIG.format(url=url))
    quiet = {"privacy": {"usageStatisticsEnabled": False}, "general": {"enableAutoUpdate": False}}
    by_key = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-pro"}}
    for folder, values in ((".gemini", quiet | by_key), (".qwen", quiet)):
        (home / folder).mkdir()
        (home / folder / "settings.json").write_text(json.dumps(values))
    # Node alone: the folder that it lives in may hold the machine's own agent CLIs.
    runtime.mkdir()
    (runtime / "node").symlink_to(Path(shutil.which("node")).resolve())
    return {
        "HOME": str(home),
        "PATH": f"{runtime}:/usr/bin:/bin",
        "KANBAN_HOME": os.environ["KANBAN_HOME"],
        "KANBAN_AGENT_PATH": str(PROGRAMS),
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "MOCK_KEY": "dummy",
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "mock",
        "COPILOT_CACHE_HOME": str(tmp_path.parent / "copilot-cache"),
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": url,
        **{
            f"OPENCODE_DISABLE_{part}": "1"
            for part in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        },
        "OPENCODE_CONFIG_CONTENT": json.dumps(_opencode_config(url)),
        "npm_config_offline": "true",
        "OPENAI_API_KEY": "dummy",
        "OPENAI_BASE_URL": f"{url}/v1",
        "OPENAI_MODEL": "qwen3-vl-plus",
    }


def subscribed(env):
    """As if each CLI were signed in to a plan, and so had an allowance to tell of or to run out of."""
    url = env["ANTHROPIC_BASE_URL"]
    claims = {
        "exp": 4102444800,
        "https://api.openai.com/auth": {"chatgpt_plan_type": "plus", "chatgpt_account_id": "acct"},
    }
    parts = (
        base64.urlsafe_b64encode(json.dumps(part).encode()) for part in ({"alg": "none"}, claims, "dummy")
    )
    token = b".".join(parts).decode().replace("=", "")
    tokens = {"id_token": token, "access_token": token, "refresh_token": "dummy", "account_id": "acct"}
    login = {"auth_mode": "chatgpt", "last_refresh": datetime.now(UTC).isoformat(), "tokens": tokens}
    Path(env["HOME"], ".codex", "auth.json").write_text(json.dumps(login))
    dropped = (
        "ANTHROPIC_API_KEY",
        "COPILOT_OFFLINE",
        "COPILOT_PROVIDER_BASE_URL",
        "COPILOT_PROVIDER_API_KEY",
    )
    return {name: value for name, value in env.items() if name not in dropped} | {
        "CLAUDE_CODE_OAUTH_TOKEN": "dummy",
        "COPILOT_GITHUB_TOKEN": "gho_dummy",
        "COPILOT_API_URL": url,
        "COPILOT_DEBUG_GITHUB_API_URL": url,
    }


def run_loop(project, env, *arguments):
    return json.loads(kanban(project, "loop", "run", "--json", *arguments, env=env, check=False).stdout)


def names_under(pid):
    """Of the processes that descend from it. One may end while it is asked."""
    names = []
    for child in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            names.append(child.name())
    return names
