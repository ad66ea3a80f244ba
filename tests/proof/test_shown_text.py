import json

import pytest

from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message, templates_of, with_templates
from kanban_desktop.proof.command_results import CommandResult, Excuse, Failure
from kanban_desktop.workspace import check_profile
from tests.doubles.translation import in_capitals

HUNG = CommandResult(
    id="tests",
    command="make test",
    problem=Message("It hung."),
    failures=[Failure(name="test_sum", message="bad sum")],
)


def test_an_account_is_translated_but_for_what_the_tests_printed():
    assert in_capitals(HUNG.account()) == "- tests (`make test`): IT HUNG.\n  - test_sum: bad sum"


def test_a_result_that_was_stored_with_its_templates_is_still_translated():
    stored = json.dumps([HUNG.model_dump(mode="json"), templates_of(HUNG.model_dump())])
    loaded = CommandResult.model_validate(with_templates(*json.loads(stored)))
    assert in_capitals(loaded.verdict) == "IT HUNG."


def test_a_verdict_with_no_problem_before_it_is_translated():
    result = CommandResult(id="tests", command="make", exit_code=1, excuse=Excuse.NOTHING_TO_COMPARE)
    assert in_capitals(result.verdict) == "IT FAILS ON THE BASE TOO."


def test_what_is_wrong_with_a_profile_is_translated():
    with pytest.raises(UsageError) as refused:
        check_profile.parse('{"commands": [], "defaultChecks": ["lint"]}')
    assert in_capitals(str(refused.value)) == "NO COMMAND HAS THE ID “lint”"
