"""Running a card's checks, and weighing what they prove."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from kanban_desktop.delivery import commands, preparing, receipts
from kanban_desktop.delivery.bench import Bench
from kanban_desktop.delivery.commands import Shift
from kanban_desktop.delivery.receipts import Evidence, Frozen, Ran, Receipt
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import counted, one_line, quoted, some
from kanban_desktop.ops import queries
from kanban_desktop.ops.board import Board, now_ms
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import approvals, merging, weakening, worktrees
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.git import git, literal
from kanban_desktop.workspace.profile import Command, Profile
from kanban_desktop.workspace.repository import Repository, ref_name

NO_PROFILE = "The project has no checks."
UNAPPROVED = "You have not approved these commands, so no check ran"
_CODE_CHANGED = "The code has changed since the checks began."
_INPUTS_CHANGED = "The card's text or the check profile has changed since the agent was given it."


def evidence_for(profile: Profile | None, criteria: Sequence[str]) -> list[Evidence]:
    proving = {one.id for one in profile.to_run() if one.proves} if profile else set()
    found = []
    for text in criteria:
        mapped = profile and profile.mapping(text)
        names = mapped.checks if mapped else profile.default_checks if profile else []
        checks = [name for name in names if name in proving]
        found.append(Evidence(criterion=text, checks=checks, human=bool(mapped and mapped.human)))
    return found


def unapproved(folder: BoardFolder, profile: Profile) -> str:
    return "; ".join(f"`{one.text}`" for one in profile.to_run() if not approvals.allows(folder, one))


def _gaps(folder: BoardFolder, frozen: Frozen, evidence: Sequence[Evidence]) -> Iterator[str]:
    if not (profile := frozen.profile):
        yield frozen.fault or NO_PROFILE
        return
    if waiting := unapproved(folder, profile):
        yield f"{UNAPPROVED}: {waiting}."
    elif not approvals.knows(folder, profile):
        yield "The check profile has changed since you approved it."
    if not evidence:
        yield "The card lists no criteria."
    for words, texts in (
        ("For a person to judge", [one.criterion for one in evidence if one.human]),
        ("No check proves", [one.criterion for one in evidence if not one.human and not one.checks]),
    ):
        if texts:
            yield f"{words}: {some([quoted(text) for text in texts], 3)}."


def run_all(checks: Sequence[Command], folder: Path, shift: Shift, words: str = "") -> list[Ran]:
    ran = []
    for number, command in enumerate(checks, 1):
        shift.doing(f"{words}{number} of {len(checks)}")
        ran.append(commands.run(command, folder, shift))
    return ran


def _on_base(
    repository: Repository, card: Card, span: Span, tests: list[str], checks: list[Command], shift: Shift
) -> list[Ran]:
    shift.write("note", f"Again on the base commit, with only the {counted(len(tests), 'new test file')}.")
    shift.write("note", "Here the checks should fail.")
    with worktrees.scratch(repository, ref_name(card.id), span.base) as top:
        pathspecs = b"\0".join(literal(path).encode("utf-8", "surrogateescape") for path in tests)
        git(top, "checkout", span.work, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=pathspecs)
        preparing.set_up(repository, top, shift)
        return run_all(checks, top / repository.prefix, shift, "New tests on the base, ")


def _weigh(receipt: Receipt, card: Card, bench: Bench, checks: list[Command], shift: Shift) -> None:
    if not (repository := bench.repository):
        receipt.doubts += ["Without git, nothing ties the checks to the code that they ran on."] * bool(
            checks
        )
        return
    if not (span := bench.span()):
        receipt.doubts.append("No agent has worked on it here, so its changes are not known.")
        return
    findings = weakening.look_at(repository, span, checks)
    receipt.doubts[:0] = findings.doubts
    receipt.new_tests = list(map(one_line, findings.new_tests))
    proving = [one for one in checks if any(one.id in evidence.checks for evidence in receipt.criteria)]
    if findings.new_tests and receipt.checks and proving and not receipt.failed:
        try:
            ran = _on_base(repository, card, span, findings.new_tests, proving, shift)
            if problems := [one.problem for one in ran if not one.started]:
                raise BoardError(problems[0])
        except BoardError as error:
            receipt.doubts.append(f"The new tests could not be run on the base commit. {error}")
            return
        receipt.on_base = ran
        # Tests for code that is there already are meant to pass.
        if all(one.passed for one in ran) and not findings.only_tests:
            receipt.doubts.append("The new tests also pass without the card's other changes.")


def why_stale(folder: BoardFolder, card: Card, receipt: Receipt, tree: str) -> str:
    if receipt.tree != tree:
        return _CODE_CHANGED
    return _INPUTS_CHANGED if receipts.freeze(folder, card).digest != receipt.inputs else ""


def check(board: Board, card: Card, frozen: Frozen, shift: Shift, doubts: Sequence[str]) -> Receipt:
    """The caller holds the card's lock and lease. Raises StoppedError."""
    folder, bench = board.folder, Bench(board.folder, card)
    if bench.branch:
        preparing.ensure_worktree(board, bench.branch, shift)
        preparing.keep(board, card, bench, "As it was checked")
    shift.transcript.works_in(bench.folder)
    evidence = evidence_for(frozen.profile, frozen.criteria)
    receipt = Receipt(
        card=card.id,
        tree=bench.tree(),
        inputs=frozen.digest,
        started_at=now_ms(),
        log=shift.transcript.path.name,
        criteria=evidence,
        doubts=list(doubts),
    )
    if frozen.tree and frozen.tree != receipt.tree:
        receipt.doubts.append("The code has changed since the verifier was given it.")
    checks = frozen.profile.to_run() if frozen.profile else []
    if bench.branch and (marked := merging.unresolved(bench.branch, receipt.tree)):
        problem = f"Conflict marks are left in {some(marked)}."
        receipt.checks.append(Ran(id="conflicts", command="git grep", problem=problem))
    elif frozen.profile and not unapproved(folder, frozen.profile):
        if checkout := bench.checkout():
            checkout.expect_litter(shift.session, receipt.tree)
        try:
            receipt.checks = run_all(checks, bench.folder, shift)
        finally:
            if checkout:
                receipt.litter = list(map(one_line, checkout.count_as_litter(receipt.tree, bench.tree())))
    _weigh(receipt, card, bench, checks, shift)
    now = board.call(queries.show, card.id)
    receipt.doubts += filter(None, [why_stale(folder, now.card, receipt, bench.tree())])
    receipt.weakened, receipt.finished_at = bool(receipt.doubts), now_ms()
    receipt.doubts += _gaps(folder, frozen, evidence)
    receipts.save(folder, card.id, "checks", receipt)
    return receipt
