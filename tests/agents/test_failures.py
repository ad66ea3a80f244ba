"""Failures told apart, by replaying each captured run through a real process."""

import asyncio
import sys
from datetime import UTC, datetime

import pytest

from kanban_desktop.agents import failures, probes
from kanban_desktop.agents.discovery import Agent
from kanban_desktop.loop.turn_failures import failure_in
from tests.agents.replay import CAPTURES, DRIVERS, replayed
from tests.helpers import is_alive

CAUSES = {
    "allowance": "usage_limit usage_limit_midrun credits byok_402 byok_quota_429",
    "rate_limit": "rate_limit overloaded byok_rate_limit byok_overloaded",
    "sign_in": "auth signed_out byok_auth",
    "network": "refused server_error byok_refused byok_server_error",
    "model": "bad_model byok_bad_model",
    "thinking": "bad_effort",
    "error": "root_bypass sigint sigterm",
    None: "success success_subscription byok_success structured denied",
}
CAUSE_OF = {case: cause for cause, cases in CAUSES.items() for case in cases.split()}
CASES = sorted(CAPTURES.glob("*/*.exit"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_each_captured_run_has_its_cause(path, tmp_path):
    failure = failure_in(replayed(path, tmp_path).ended)
    assert (failure and failure.cause) == CAUSE_OF[path.stem]
    assert bool(failure and failure.resets_at) == path.stem.startswith("usage_limit")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("You've hit your monthly spend limit", "allowance"),
        ("You have exceeded your premium request allowance", "allowance"),
        ("ActionRequiredError: You're out of usage. Switch to Auto, or ask your admin", "allowance"),
        ("Weekly usage limit reached. It resets in 5 days.", "allowance"),
        ("Sorry, you've hit a rate limit that restricts requests. Please try again in 2 hours", "rate_limit"),
        ("[resource_exhausted] Error", "rate_limit"),
        ("big-model is not included in your weekly usage", "model"),
        ("Cannot use this model: x. Available models: auto", "model"),
        ("Authentication required. Please run 'cursor-agent login' first", "sign_in"),
        ("Your workspace is out of credits.", "allowance"),
        ("You hit your spend cap set by the owner of your workspace.", "allowance"),
        ("Your access token could not be refreshed. Please log out and sign in again.", "sign_in"),
        ("OSError: Disk quota exceeded", "error"),
    ],
)
def test_wordings_that_users_have_reported(text, cause):
    assert failures.by_wording(text) == cause


@pytest.mark.parametrize(
    ("text", "reset"),
    [
        ("resets 6:03pm (UTC)", datetime(2026, 12, 25, 18, 4, tzinfo=UTC)),
        ("resets 5:10pm (Europe/Paris)", datetime(2026, 12, 26, 16, 11, tzinfo=UTC)),
        ("resets 12am (UTC)", datetime(2026, 12, 26, 0, 1, tzinfo=UTC)),
        ("try again at Apr 28th, 2027 4:13 PM.", datetime(2027, 4, 28, 16, 14)),
        ("reset on December 26, 2026 at 5:12 PM or", datetime(2026, 12, 26, 17, 13)),
        ("It resets in 5 days.", datetime(2026, 12, 30, 17, 0, tzinfo=UTC)),
        ("Credit balance is too low", None),
    ],
)
def test_reset_times(text, reset):
    now = int(datetime(2026, 12, 25, 17, tzinfo=UTC).timestamp() * 1000)
    assert failures.reset_time(text, now) == (reset and reset.timestamp() * 1000)


def test_claudes_own_figures_are_taken_in_their_units(tmp_path):
    state = replayed(CAPTURES / "claude" / "success_subscription.exit", tmp_path).ended.state
    assert state.usage == (40, 1798391104000)
    assert state.model == "claude-sonnet-5-6"


def stand_in(code):
    return Agent(DRIVERS["claude"], (sys.executable, "-c", code))


def test_claudes_usage_reply_as_its_schema_has_it():
    """The real CLI has not been seen to fill it in."""
    code = """if True:
        import json, sys
        limits = {"five_hour": {"utilization": 70, "resets_at": "2027-01-01T00:00:00Z"}, "seven_day": None}
        for line in sys.stdin:
            reply = {"subtype": "success", "request_id": json.loads(line)["request_id"]}
            print(json.dumps({"response": reply | {"response": {"rate_limits": limits}}}), flush=True)
    """
    assert asyncio.run(probes.usage(stand_in(code))) == (30, 1798761600000)


def test_a_probe_that_hangs_is_ended(monkeypatch, tmp_path):
    monkeypatch.setattr(probes, "TIMEOUT_S", 2)
    code = f"import os, time; open({str(tmp_path / 'pid')!r}, 'w').write(str(os.getpid())); time.sleep(300)"
    with pytest.raises(probes.ProbeError, match="did not answer"):
        asyncio.run(probes.usage(stand_in(code)))
    assert not is_alive(int((tmp_path / "pid").read_text()))


@pytest.mark.parametrize("code", ["print('[1]')", "import sys; sys.exit('no key sk-' + 'a1' * 20)"])
def test_a_probe_that_fails_says_so_without_secrets(code):
    with pytest.raises(probes.ProbeError) as error:
        asyncio.run(probes.usage(stand_in(code)))
    assert "a1a1" not in str(error.value)
