"""Check profiles as MWNN Kanban's validator sees them."""

import hashlib
import json

import pytest

from kanban_desktop.loop import project_setup
from kanban_desktop.model.errors import UsageError
from kanban_desktop.settings import files
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import approvals, check_profile
from kanban_desktop.workspace.check_profile import CheckCommand, CriterionMapping, Profile
from tests.doubles import mwnn

FOCUSED = ["dist-test/test/cart.test.js"]


def command(name, **more):
    return {"id": name, "command": "pytest", **more}


# Each as the first release wrote it, whose approvals are kept under the SHA-256 of this text.
RELEASED = {
    "no commands": {"commands": [], "criteria": [{"text": "It reads well", "checks": [], "human": True}]},
    "nothing at all": {"commands": [], "criteria": []},
    "a name with a space": {
        "commands": [command("unit tests"), command("unit-tests")],
        "defaultChecks": ["unit tests"],
        "criteria": [{"text": "It adds up", "checks": ["unit-tests", "unit tests"]}],
    },
    "names with no ASCII": {
        "commands": [command("单元测试"), command("集成测试"), command("-é"), command(".hidden")],
        "defaultChecks": ["集成测试"],
        "criteria": [],
    },
    "no default": {"commands": [command("tests", env={"A": "1"}, junit="out.xml")], "criteria": []},
    "focused beside commands": {
        "commands": [command("tests")],
        "defaultChecks": ["tests"],
        "focusedTests": FOCUSED,
        "criteria": [],
    },
    "focused elsewhere": {"defaultChecks": ["focused-tests"], "focusedTests": ["test/a.js"], "criteria": []},
}


@pytest.fixture
def folder(project):
    return BoardFolder.at(project)


def as_released(folder, values):
    text = json.dumps({"version": 1, **values}, indent=2, ensure_ascii=False) + "\n"
    folder.profile.write_text(text, encoding="utf-8")
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.parametrize("case", RELEASED)
def test_a_profile_that_it_refused_is_mended_and_stays_approved(folder, run, case):
    digest = as_released(folder, RELEASED[case])
    with pytest.raises(AssertionError):
        mwnn.read_profile(folder.project)
    before = check_profile.read(folder)
    assert before.digest() == digest
    approvals.grant(folder, approvals.ApprovalRequest(before.to_run(), before))

    assert [one["code"] for one in run("doctor", "--fix")["issues"]] == ["profile_unfit_for_mwnn"]
    assert mwnn.read_profile(folder.project)
    after = check_profile.read(folder)
    assert (after, after.digest()) == (before, digest)
    assert not approvals.wanted(folder, after, files.load(folder.settings))
    assert run("doctor")["issues"] == []


def test_a_name_becomes_an_id_that_no_other_check_has(folder):
    check_profile.write(folder, Profile.model_validate(RELEASED["a name with a space"]))
    theirs = mwnn.read_profile(folder.project)
    assert [one["id"] for one in theirs["commands"]] == ["unit-tests-2", "unit-tests"]
    assert theirs["criteria"][0]["checks"] == ["unit-tests", "unit-tests-2"]


def test_with_no_default_check_it_proves_no_criterion(folder):
    check_profile.write(folder, Profile(commands=[CheckCommand.of("lint", "ruff", "check")]))
    theirs = mwnn.read_profile(folder.project)
    assert "defaultChecks" not in theirs
    assert [one["human"] for one in theirs["criteria"]] == [True]


def test_a_command_added_by_hand_to_an_empty_profile_counts(folder):
    check_profile.write(folder, Profile(commands=[]))
    folder.profile.write_text(
        json.dumps(mwnn.read_profile(folder.project) | {"commands": [command("tests")]})
    )
    assert [one.id for one in check_profile.read(folder).to_run()] == ["tests"]


def test_a_check_typed_at_setup_takes_the_focused_tests_into_a_command(folder):
    as_released(folder, {"defaultChecks": ["focused-tests"], "criteria": [], "focusedTests": FOCUSED})
    plan = project_setup.with_lines(project_setup.survey(folder), {"unit tests": "pytest -q"})
    check_profile.write(folder, plan.profile)
    assert ["--test", *FOCUSED] in [one["args"] for one in mwnn.read_profile(folder.project)["commands"]]
    assert check_profile.read(folder).focused_tests == []


@pytest.mark.parametrize(
    ("profile", "words"),
    [
        (Profile(commands=[CheckCommand(id="a", command=" ")]), "“a” names no program"),
        (Profile(commands=[CheckCommand(id="a", command="b", cwd=" ")]), "folder of the check “a”"),
        (Profile(criteria=[CriterionMapping(text="\ufeff")]), "has no text"),
        (Profile(default_checks=["lint"], timeout=float("inf")), "a number that JSON does not allow"),
    ],
)
def test_what_has_no_form_that_it_accepts_is_not_saved(folder, profile, words):
    with pytest.raises(UsageError, match=words):
        check_profile.write(folder, profile)
    assert not folder.profile.exists()


@pytest.mark.parametrize("ours", [{"names": ["a"]}, {"names": {"a": "b"}}, {"focusedTests": 1}])
def test_a_damaged_key_of_ours_gets_a_message(ours):
    with pytest.raises(UsageError, match=r"kanban\.names|listed twice|focusedTests"):
        check_profile.parse(json.dumps({"commands": [command("a"), command("b")], "kanban": ours}))
