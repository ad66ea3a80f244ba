import io
import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from keyring import errors

from kanban_desktop.license import activation, license_status
from kanban_desktop.license.license_status import DAY_MS
from kanban_desktop.model.errors import BoardError
from kanban_desktop.settings import system_keyring
from tests.doubles.licensing import BUYER, KEY, error
from tests.doubles.translation import in_capitals
from tests.helpers import kanban

NOW = 1_800_000_000_000
GONE = "ResourceNotFound"


def after(days):
    activation.check(moment := NOW + round(days * DAY_MS))
    return license_status.of(license_status.read(), moment)


def actions(polar):
    return [action for action, _, _ in polar.requests]


@pytest.mark.parametrize("typed", [KEY, f" {KEY[:20]}\r\n{KEY[20:]} \n", f'"KD-{KEY[3:].lower()}"'])
def test_a_key_is_kept_only_in_the_keyring_and_nothing_else_is_sent(polar, keyring, typed):
    activation.enter(typed, NOW)
    assert after(0).state == "licensed"
    assert keyring == {"license": KEY}
    [(_, body, headers)] = polar.requests
    assert body.keys() == {"key", "organization_id", "benefit_id"}
    assert "Authorization" not in headers
    kept = "".join(path.read_text() for path in Path(os.environ["KANBAN_HOME"]).rglob("*.*"))
    assert KEY[3:] not in kept
    assert BUYER not in kept


def test_a_result_is_cached_for_a_day(polar):
    activation.enter(KEY, NOW)
    assert [(after(days).is_pro, len(polar.requests)) for days in (0.9, 1.1, 2)] == [
        (True, 1),
        (True, 2),
        (True, 2),
    ]


@pytest.mark.parametrize(
    "reply",
    [
        None,
        (404, {"detail": "Not Found"}),
        error(400, "BadRequest", "License key only has 0 more usages."),
        (422, {"error": "RequestValidationError", "detail": [{"loc": ["body", "key"], "input": KEY}]}),
        (429, b""),
        (500, b"Oops"),
        (200, b"<html>Sign in to the hotel's network"),
        (200, {"hello": 1}),
    ],
)
def test_no_answer_never_revokes_and_is_borne_for_fourteen_days(polar, keyring, reply):
    activation.enter(KEY, NOW)
    polar.replies["validate"] = reply
    assert [after(days).state for days in (2, 2.001, 13.9, 14.1)] == [
        "offline",
        "offline",
        "offline",
        "lapsed",
    ]
    assert len(polar.requests) == 4
    assert KEY not in license_status.file().read_text()
    polar.replies.clear()
    assert after(15).state == "licensed"


def test_a_pause_that_the_server_asks_for_is_kept(polar):
    activation.enter(KEY, NOW)
    polar.replies["validate"] = (429, b"")
    assert [(after(2 + minutes / 1440), len(polar.requests))[1] for minutes in (0, 29, 31)] == [2, 2, 3]


@pytest.mark.parametrize(
    ("detail", "state"),
    [
        ("Not found", "unknown"),
        ("License key is no longer active.", "revoked"),
        ("License key has expired.", "expired"),
        ("License key does not match required conditions", "unknown"),
        ("License key does not match given benefit.", "other_product"),
        ("License key does not match given user.", "unknown"),
    ],
)
def test_the_servers_own_no_ends_a_license_and_refuses_a_new_key(polar, detail, state):
    activation.enter(KEY, NOW)
    polar.replies["validate"] = error(404, GONE, detail)
    found = after(2)
    assert (found.state, found.is_pro, found.message) == (state, False, license_status.REFUSALS[state])
    with pytest.raises(BoardError) as refused:
        activation.enter(KEY, NOW)
    assert refused.value.details["reason"] == state


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (error(403, "NotPermitted", "License key activation limit already reached"), "device_limit"),
        (error(403, "NotPermitted", "License key has expired."), "expired"),
        (error(403, "NotPermitted", "License key is no longer active. Ask the seller."), "revoked"),
        (error(404, GONE, "Not found"), "unknown"),
        ((429, b""), "no_answer"),
    ],
)
def test_a_refused_activation_keeps_nothing(polar, keyring, reply, reason):
    polar.limit, polar.replies["activate"] = 1, reply
    with pytest.raises(BoardError) as refused:
        activation.enter(KEY, NOW)
    assert (refused.value.details["reason"], keyring, after(0).state) == (reason, {}, "free")


def test_a_key_that_takes_no_activations_needs_none(polar):
    polar.limit = 1
    polar.replies["activate"] = error(
        403, "NotPermitted", "This license key does not support activations. Use..."
    )
    activation.enter(KEY, NOW)
    assert after(0).is_pro


def test_a_device_takes_one_slot_through_reentry_and_rotation_and_frees_it(polar, keyring):
    polar.limit = 1
    activation.enter(KEY, NOW)
    activation.enter(KEY, NOW)
    polar.key = KEY.replace("1C", "2D")
    assert after(2).state == "unknown"
    activation.enter(polar.key, NOW + 2 * DAY_MS)
    assert after(4).is_pro
    assert actions(polar).count("activate") == 1
    assert {polar.requests[-1][1]["activation_id"]} == polar.activations
    polar.replies["deactivate"] = None
    with pytest.raises(BoardError, match="no answer"):
        activation.give_up()
    assert keyring
    polar.replies.clear()
    activation.give_up()
    assert (polar.activations, keyring, after(4).state) == (set(), {}, "free")


def test_a_slot_is_given_back_if_the_keyring_keeps_nothing(polar, keyring):
    polar.limit, keyring.set_password = 1, lambda *_: None
    with pytest.raises(BoardError, match="did not keep"):
        activation.enter(KEY, NOW)
    assert not polar.activations
    assert not after(0).is_pro


def test_a_key_ends_at_its_expiry_even_offline(polar):
    polar.expires_at = datetime.fromtimestamp(NOW / 1000 + 3600, UTC).isoformat().replace("+00:00", "Z")
    activation.enter(KEY, NOW)
    polar.replies["validate"] = None
    assert [after(days).state for days in (0.04, 0.05)] == ["licensed", "expired"]


def test_a_locked_keyring_revokes_nothing_and_an_emptied_one_does(polar, keyring):
    activation.enter(KEY, NOW)
    keyring.failure = errors.KeyringLocked()
    assert "keyring is locked" in after(2).message
    assert after(2).is_pro
    keyring.failure = None
    keyring.clear()
    assert after(3).state == "free"


def test_a_prompt_that_nobody_answers_counts_as_locked(keyring, monkeypatch):
    monkeypatch.setattr(system_keyring, "_UNLOCK_WAIT_S", 0.05)
    keyring.unlocked.clear()
    assert activation.keyring_state()[0] == "locked"


@pytest.mark.parametrize("backend", ["fail", "null"])
def test_a_keyring_that_is_none_is_absent(project, backend):
    env = os.environ | {"PYTHON_KEYRING_BACKEND": f"keyring.backends.{backend}.Keyring"}
    assert json.loads(kanban(project, "license", "--json", env=env).stdout)["keyring"] == "absent"


def test_a_build_without_ids_never_pretends(run, keyring, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(KEY))
    assert "cannot validate" in run("license", "activate", code=2)["error"]["message"]
    assert not keyring
    license_status.write(license_status.SavedLicense(granted_at=NOW))
    assert not after(0).is_pro


def test_the_trial_starts_when_asked_lasts_fourteen_days_and_only_once():
    assert after(-30).can_try
    activation.start_trial(NOW)
    assert [after(days).state for days in (0, 13.9, 14)] == ["trial", "trial", "trial_over"]
    with pytest.raises(BoardError, match="before"):
        activation.start_trial(NOW + 20 * DAY_MS)


def test_the_command_takes_the_key_from_its_input_and_never_as_an_argument(run, polar, monkeypatch):
    assert KEY not in json.dumps(run("license", "activate", KEY, code=1))
    assert not polar.requests
    assert KEY not in json.dumps(run("license", KEY, code=1))
    assert run("license")["keyring"] == "empty"
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{KEY}\n"))
    assert run("license", "activate")["pro"]
    assert run("license", "status", "--check")["keyring"] == "holds_key"
    assert actions(polar) == ["validate"] * 2
    assert not run("license", "deactivate")["pro"]


WITH_A_SECRET_SERVICE = """
import pathlib, subprocess, sys, secretstorage
from kanban_desktop.license import activation, polar
polar.RELEASE_FILE = pathlib.Path(sys.argv[1])
daemon = ["gnome-keyring-daemon", "--unlock", "--components=secrets"]
subprocess.run(daemon, input=b"pw", stdout=subprocess.DEVNULL)
print(activation.keyring_state()[0])
activation.enter(input(), 1)
print(activation.keyring_state()[0], flush=True)
subprocess.run(["secret-tool", "lookup", "service", "kanban-desktop", "username", "license"])
secretstorage.get_default_collection(secretstorage.dbus_init()).lock()
print("", activation.keyring_state()[0])
"""


def test_a_key_is_stored_in_and_read_from_a_real_secret_service(polar, tmp_path):
    if not all(map(shutil.which, ("dbus-run-session", "gnome-keyring-daemon", "secret-tool"))):
        pytest.skip("scripts/install-test-tools has not been run")
    (runtime := tmp_path / "run").mkdir(mode=0o700)
    env = {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(runtime), "PATH": "/usr/bin:/bin"}
    command = [
        "dbus-run-session",
        "--",
        sys.executable,
        "-c",
        WITH_A_SECRET_SERVICE,
        tmp_path / "release.json",
    ]
    done = subprocess.run(command, input=KEY, env=env, capture_output=True, text=True)
    assert done.stdout.split() == ["empty", "holds_key", KEY, "locked"], done.stderr
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_why_a_check_failed_can_be_translated_after_a_restart(polar):
    activation.enter(KEY, NOW)
    polar.replies["validate"] = (429, b"")
    assert "IT ASKS FOR A MINUTE'S PAUSE" in in_capitals(after(2).message)
