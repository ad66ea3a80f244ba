"""Which of a card's lines its own tests hold: small changes to them are tried while time allows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from time import monotonic

from kanban_desktop.delivery import result_cache
from kanban_desktop.delivery.change_split import ChangeSplit
from kanban_desktop.delivery.check_runner import CheckRunner
from kanban_desktop.model.message import Message
from kanban_desktop.proof import mutations
from kanban_desktop.proof.command_results import CheckRun
from kanban_desktop.proof.findings import FileLines, HeldLines
from kanban_desktop.proof.mutations import Mutation, MutationKind
from kanban_desktop.proof.results import CaseResult, Selection
from kanban_desktop.settings import declared
from kanban_desktop.workspace.check_profile import CheckCommand
from kanban_desktop.workspace.narrow_switch import StrayEditError

# When the undoing of a longer hunk is noticed, that does not say which of its lines did it.
_SHORT_HUNK = 3
# A change may make a loop endless. Its run is ended after this many times the usual, and counts as noticed.
_SLOWER, _LEAST_LIMIT_S = 5, 10


def _in_turns(found: Sequence[Mutation]) -> list[Mutation]:
    """Every line gets its first change before any gets its second, in case the time runs out."""
    by_lines = defaultdict(list)
    for one in sorted(found, key=lambda one: one.kind):
        by_lines[one.kind is MutationKind.UNDO, one.path, one.lines].append(one)
    return [one for turn in zip_longest(*by_lines.values()) for one in turn if one]


def _noticed(
    runner: CheckRunner, tree: str, check: CheckCommand, only: Selection, usual: CheckRun
) -> bool | None:
    """None if the changed code does not even load, which tells nothing of the tests."""
    limit_s = max(_LEAST_LIMIT_S, _SLOWER * usual.command_result.duration_ms / 1000)
    run = runner.run(tree, check, only, limit_s=limit_s, quiet=True)
    if run.had_company and (run.failed or run.command_result.hung):
        run = runner.run(tree, check, only, limit_s=limit_s, quiet=True, alone=True)
    if run.command_result.hung or any(name in usual.passed for name in run.failed):
        return True
    return False if usual.passed.keys() <= run.passed.keys() else None


def _summed_up(tried: Mapping[Mutation, bool], *, ran_out_of_time: bool) -> HeldLines:
    held, loose = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for one, noticed in tried.items():
        if noticed and len(one.lines) <= _SHORT_HUNK:
            held[one.path].update(one.lines)
        elif not noticed:
            loose[one.path].update(one.lines)
    files = {
        path: FileLines(held=sorted(held[path] - loose[path]), not_held=sorted(loose[path]))
        for path in sorted({*held, *loose})
    }
    # The weakest test notices a `return` that is left out.
    counted = [noticed for one, noticed in tried.items() if one.kind is not MutationKind.DROP]
    return HeldLines(files=files, tried=len(counted), noticed=sum(counted), ran_out_of_time=ran_out_of_time)


def _try_each(
    runner: CheckRunner,
    split: ChangeSplit,
    found: Sequence[Mutation],
    selections: Mapping[str, Selection],
    budget_s: float,
) -> HeldLines:
    deadline = monotonic() + budget_s
    runner.context.note(Message("The card's own tests, with one small change to its code at a time."))
    checks = [check for check in runner.checks if check.id in selections]
    usual = {
        check.id: runner.run(split.span.work, check, selections[check.id], quiet=True, alone=True)
        for check in checks
    }
    checks = [check for check in checks if usual[check.id].passed]
    tried: dict[Mutation, bool] = {}
    for number, one in enumerate(found if checks else (), 1):
        if monotonic() >= deadline:
            return _summed_up(tried, ran_out_of_time=True)
        runner.announce(Message("Trying lines, {number} of {count}", number=number, count=len(found)))
        tree = split.work_with(one.path, one.applied_to(split.new_text(one.path)))
        answers = {_noticed(runner, tree, check, selections[check.id], usual[check.id]) for check in checks}
        if True in answers or None not in answers:
            tried[one] = True in answers
    return _summed_up(tried, ran_out_of_time=False)


def find(
    runner: CheckRunner, split: ChangeSplit, own_tests: Mapping[str, Sequence[CaseResult]]
) -> HeldLines | None:
    """`own_tests` has each check's new and changed tests. None if there is nothing to try."""
    budget_s = runner.context.settings.get(declared.HELD_LINES_MINUTES) * 60
    selections = {name: Selection(tests=tuple(tests)) for name, tests in own_tests.items() if tests}
    if not budget_s or not selections:
        return None
    folder, base = runner.context.folder, result_cache.code_in(split.repository, split.span.base)
    key = runner.key(split.span.work, runner.checks[-1], "held lines", base, budget_s)
    if kept := result_cache.load(folder, key, HeldLines):
        return kept
    found = [
        one
        for path in split.sources
        for one in mutations.of_file(
            path, split.old_text(path), split.new_text(path), split.hunks(path), split.test_lines(path)
        )
    ]
    if not found:
        return None
    try:
        with runner.changing_only({one.path for one in found}):
            held = _try_each(runner, split, _in_turns(found), selections, budget_s)
    except StrayEditError:
        # With all of its time again, since lines that go untried cannot hold a card back.
        held = _try_each(runner, split, _in_turns(found), selections, budget_s)
    result_cache.save(folder, key, held)
    return held
