"""What the experiments on a card found, and what that lacks for a proof. Pure."""

from collections.abc import Collection, Iterator

from pydantic import BaseModel

from kanban_desktop.model.message import Message
from kanban_desktop.model.text import some
from kanban_desktop.model.waivers import Waiver
from kanban_desktop.proof.command_results import Failure
from kanban_desktop.proof.lost_tests import LossKind, LostTest
from kanban_desktop.proof.shown_text import ShownText

NO_TEST = Message("No test fails without the change and passes with it.")
# Fewer may all be changes that no test could tell apart.
_ENOUGH_MUTATIONS = 3
_LOSSES = {
    LossKind.DELETED: Message("Tests were deleted: {names}."),
    LossKind.SKIPPED: Message("Tests are newly skipped: {names}."),
    LossKind.DESELECTED: Message("Tests no longer run: {names}."),
    LossKind.EMPTIED: Message("Tests were emptied: {names}."),
}


class FileLines(BaseModel):
    """Numbers from 1, in the card's version. Any other added line was not tried."""

    held: list[int] = []
    not_held: list[int] = []


class HeldLines(BaseModel):
    # By path from the repository's top.
    files: dict[str, FileLines] = {}
    # Of the undone hunks and flipped operators and constants that could run.
    tried: int = 0
    noticed: int = 0
    ran_out_of_time: bool = False


class ProofFindings(BaseModel):
    # They fail without the change and pass with it. A check with no report is one test, named by its id.
    newly_passing: list[str] = []
    # How many other tests pass.
    still_passing: int = 0
    # They fail without the change only for want of a name.
    only_importing: list[str] = []
    # The base's tests that fail on the card's code.
    changed_expectations: list[Failure] = []
    lost: list[LostTest] = []
    changed_sources: list[str] = []
    # Those that could be broken with no check failing. None if the canary was not needed.
    unnoticed: list[str] | None = None
    held: HeldLines | None = None
    # Experiments that could not be made.
    problems: list[ShownText] = []

    def is_unshown(self, waivers: Collection[Waiver]) -> bool:
        return not self.newly_passing and Waiver.BEHAVIOUR_STAYS not in waivers

    def doubts(self, waivers: Collection[Waiver]) -> Iterator[str]:
        """Apart from `is_unshown`, which by itself is no cause for alarm."""
        if Waiver.TESTS_MAY_CHANGE not in waivers:
            for loss, sentence in _LOSSES.items():
                if names := [test.name for test in self.lost if test.loss is loss]:
                    yield sentence.format(names=some(names, 3))
            lost = {test.name for test in self.lost}
            if names := [failure.name for failure in self.changed_expectations if failure.name not in lost]:
                yield Message("It changes what old tests expect: {names}.", names=some(names, 3))
        if self.unnoticed:
            yield Message(
                "No check fails when these are broken, so none tests them: {files}.",
                files=some(self.unnoticed, 3),
            )
        # That no test notices a refactoring being undone is no news.
        held = None if self.is_unshown(waivers) else self.held
        if held and held.tried >= _ENOUGH_MUTATIONS and not held.noticed:
            yield Message("Its tests noticed none of {count} small changes to its code.", count=held.tried)
        yield from self.problems
