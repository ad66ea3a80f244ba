"""What an agent's prompt says of the project's checks, and what a verifier's says of the work."""

from string import Template

from kanban_desktop.bundled import resource_text
from kanban_desktop.delivery import card_checks, project_commands
from kanban_desktop.delivery.card_workspace import CardWorkspace
from kanban_desktop.delivery.check_runner import CheckRunner
from kanban_desktop.delivery.project_commands import JobContext
from kanban_desktop.delivery.receipts import CheckInputs, Receipt
from kanban_desktop.loop.prompts import quote
from kanban_desktop.model.text import printable, some
from kanban_desktop.workspace import diffs
from kanban_desktop.workspace.check_profile import CheckCommand
from kanban_desktop.workspace.diffs import FileChange, Span
from kanban_desktop.workspace.repository import Repository

_DIFF_SHOWN = 40_000
_FILES_SHOWN = 200


def _failing_on_base(workspace: CardWorkspace, checks: list[CheckCommand], job: JobContext) -> list[str]:
    if not workspace.branch:
        return []
    repository = workspace.branch.repository
    runner, tree = CheckRunner(repository, "", checks, job), repository.tree_of(workspace.branch.fork())
    runs = filter(None, (runner.saved(tree, check) for check in checks))
    return [
        name
        for run in runs
        if not run.command_result.passed
        for name in run.failed or [run.command_result.id]
    ]


def of_checks(workspace: CardWorkspace, inputs: CheckInputs, job: JobContext) -> str:
    profile = inputs.profile
    if not profile or not (checks := profile.to_run()) or card_checks.unapproved(job.folder, profile):
        return ""
    # A path into the person's checkout would have the agent test the wrong code.
    own = (project_commands.with_own_paths(check, job.folder.project, workspace.folder) for check in checks)
    listed = quote("\n".join(check.text for check in own))
    text = Template(resource_text("prompts/checks.md")).substitute(commands=listed).strip()
    if failing := _failing_on_base(workspace, checks, job):
        heading = "These failed before this card, and are not yours to mend unless it asks:"
        text += f"\n\n{heading}\n{quote(some(failing, 30))}"
    return text


def _diff(repository: Repository, span: Span, changes: list[FileChange]) -> str:
    """The smallest files first, so that a lockfile does not crowd out the code."""
    parts, room = [], _DIFF_SHOWN
    for change in sorted(changes, key=lambda one: one.added + one.removed)[:_FILES_SHOWN]:
        lines = diffs.lines(repository, span, change)
        text = "\n".join([f"--- {change.path}", *(one.kind + one.text for one in lines)])
        if len(text) > room:
            break
        parts.append(text)
        room -= len(text)
    if len(parts) < len(changes):
        parts.append("The other files are too long to show. Read them in the folder.")
    return printable("\n".join(parts))


def of_work(workspace: CardWorkspace, receipt: Receipt | None) -> str:
    if not (repository := workspace.repository) or not (span := workspace.span()):
        return ""
    changes = diffs.changes(repository, span)
    files = [f"{one.status} {one.path} (+{one.added} -{one.removed})" for one in changes[:_FILES_SHOWN]]
    base = f"{workspace.branch.base}, at commit {span.base}" if workspace.branch else f"commit {span.base}"
    is_current = receipt and receipt.tree == workspace.tree()
    return (
        Template(resource_text("prompts/work.md"))
        .substitute(
            base=base,
            files=quote("\n".join(files) or "None."),
            diff=quote(_diff(repository, span, changes)),
            evidence=quote(
                receipt.account() if receipt and is_current else "They have not run on this code."
            ),
        )
        .strip()
    )
