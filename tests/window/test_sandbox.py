"""The sandbox in the window: the offer, a refusal on the card, and the settings."""

import pytest

from kanban_desktop.model.sandboxing import Opening
from kanban_desktop.sandbox import openings
from kanban_desktop.settings import declared, files
from kanban_desktop.ui.drawer.tab_names import DrawerTab
from kanban_desktop.ui.settings.pages import SettingsPage
from tests.helpers import a_test, add_for_ai, commit_all, configure, read, until
from tests.sandbox.stand_ins import put
from tests.window.test_first_run import press
from tests.window.test_loop import ended
from tests.window.test_review import shows

pytestmark = pytest.mark.long


async def test_the_guide_offers_it_once_the_checks_pass_in_it(sandboxable, home, user):
    put(sandboxable / "test_price.py", a_test(f"open({str(home / 'code/other/plans.txt')!r}).read()"))
    commit_all(sandboxable)
    await user.command("Set up the project")
    dialog = await user.dialog()
    await press(user, "Rehearse")
    await shows(dialog, "The sandbox refused reading")
    assert not user.button("Turn the sandbox on")
    await user.click("Allow that, and try again")
    await user.click("Turn the sandbox on")
    await until(lambda: files.load().get(declared.SANDBOX_MODE) == "on")
    await user.click("Close")
    await user.back()


async def test_a_refused_check_is_allowed_on_the_card_and_runs_again(sandboxed, home, agent, user, board):
    plans = home / "code" / "other" / "plans.txt"
    configure("loop.fix_attempts", 0)
    agent.does(f"write('test_plans.py', {a_test(f'open({str(plans)!r}).read()')!r}); report()")
    card_id = add_for_ai(board, "A")
    await user.find("A")
    await user.click("Start loop")
    await ended(user)
    await user.open("A")
    await shows(user.drawer.sandbox, f"The sandbox refused reading {plans}.")
    await user.click("Allow in this project, and go on")
    await until(lambda: read(board, card_id).proof == "1 check passed")
    await until(user.drawer.sandbox.isHidden)
    user.drawer.run(DrawerTab.CHECKS.action)
    await shows(user.drawer.checks, "Agents: sandboxed. Checks: sandboxed.")


async def test_an_agent_that_asked_goes_on_once_it_is_allowed(sandboxed, home, agent, user, board):
    agent.does(
        """
        try:
            write('copy.txt', (Path.home() / 'code/other/plans.txt').read_text())
            report()
        except OSError as error:
            ask(str(error))
        """
    )
    card_id = add_for_ai(board, "A")
    await user.find("A")
    await user.click("Start loop")
    await ended(user)
    await user.open("A")
    await user.click("Allow in this project, and go on")
    await until(lambda: read(board, card_id).column == "col-verify")
    assert "The sandbox now allows reading" in agent.launches[-1]["prompt"]


async def test_the_settings_turn_it_on_and_open_paths_in_this_project(sandboxable, home, user):
    dialog = await user.settings(SettingsPage.SANDBOX)
    user.fill("A path to open", str(sandboxable / ".git"))
    await user.click("Allow writing")
    await shows(dialog, "The sandbox never allows writing")
    user.fill("A path to open", "~/code")
    await user.click("Allow reading")
    await until(lambda: openings.of_project(sandboxable) == [Opening("read", str(home / "code"))])
    await user.click("Take it back")
    await until(lambda: openings.of_project(sandboxable) == [])
    user.field("Sandbox").click()
    await user.click("Save")
    await until(lambda: files.load().get(declared.SANDBOX_MODE) == "on")
    await user.back()
