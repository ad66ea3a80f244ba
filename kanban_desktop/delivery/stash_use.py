"""What an agent did to the stash that it shares with the person."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kanban_desktop.workspace import stash
from kanban_desktop.workspace.git_trace import TracedGitCommand
from kanban_desktop.workspace.repository import Repository
from kanban_desktop.workspace.stash import StashEntry

_APPLYING = ("pop", "apply", "branch")
_REMOVING = ("pop", "drop", "branch")
_MERGING = ("merge", "rebase", "pull", "cherry-pick", "reset", "checkout", "switch", "restore")
_SAME = 2
_PLACE = re.compile(r"(?:(?:refs/)?stash@\{)?(\d{1,4})\}?")


@dataclass
class StashUse:
    # Entries of others that it removed.
    removed: list[StashEntry] = field(default_factory=list)
    # Entries of others whose changes it brought into its folder.
    taken_in: list[StashEntry] = field(default_factory=list)
    # Its own, which are still in the stash.
    left: list[StashEntry] = field(default_factory=list)
    # All entries of others, the newest first.
    order: list[StashEntry] = field(default_factory=list)


def _verb(command: TracedGitCommand) -> str:
    first = command.arguments[0] if command.arguments else "-"
    return "push" if first.startswith("-") or first == "save" else first


def _takes(command: TracedGitCommand) -> bool:
    return command.name == "stash" and _verb(command) in (*_APPLYING, "drop", "clear")


def _adds(command: TracedGitCommand) -> bool:
    """With nothing to save, a push succeeds too, but starts no other command."""
    verb = _verb(command)
    may_push = bool(command.children) or command.ended == float("inf")
    return not command.failed and (verb == "store" or (verb == "push" and may_push))


def changes_stash(command: TracedGitCommand) -> bool:
    return _takes(command) or (command.name == "stash" and _adds(command))


def _removals(commands: Sequence[TracedGitCommand]) -> int:
    return sum(_verb(one) in _REMOVING and not one.failed for one in commands)


def _is_made_by(
    entry: StashEntry, pushes: Sequence[TracedGitCommand], persons_branches: Sequence[str]
) -> bool:
    during = any(int(one.started) <= entry.made_at <= one.ended for one in pushes)
    return during and not any(map(entry.is_from, persons_branches))


def _is_of_a_card(repository: Repository, entry: StashEntry) -> bool:
    name = entry.branch.removeprefix("kanban/")
    return bool(name and repository.resolve(f"refs/heads/kanban/{name}"))


def _place(command: TracedGitCommand) -> int | None:
    """In the stash, of the entry that it names. None if it names a commit."""
    named = command.operands[2 if _verb(command) == "branch" else 1 :]
    if not named or named[0] in ("stash", "refs/stash"):
        return 0
    return int(found[1]) if (found := _PLACE.fullmatch(named[0])) else None


def _applied_from_others(
    commands: Sequence[TracedGitCommand], others: Sequence[StashEntry]
) -> list[StashEntry]:
    """Plays its commands on a stash in which its own entries lie above the others."""
    own, below, applied = 0, list(others), []
    for command in commands:
        own += _adds(command)
        if _verb(command) == "clear":
            own, below = 0, []
        if not _takes(command):
            continue
        there = [entry for entry in below if entry.made_at <= command.ended]
        if (place := _place(command)) is None:
            named = [entry for entry in there if entry.commit.startswith(command.operands[-1])]
        else:
            named = there[place - own : place - own + 1] if place >= own else []
        if _verb(command) in _APPLYING:
            applied += named
        if _verb(command) in _REMOVING and not command.failed:
            below = [entry for entry in below if entry not in named]
            own = own if named else max(0, own - 1)
    return applied


@dataclass(frozen=True)
class StashContext:
    """Where and when the agent worked."""

    repository: Repository
    # The top of its checkout, and the commit that was checked out.
    top: Path
    commit: str
    # Its card's branch. Empty in the person's own checkout.
    branch: str
    # Those that are checked out elsewhere.
    other_branches: Sequence[str]
    # The stash at that moment, in seconds since the epoch.
    before: Sequence[StashEntry]
    since: float
    # The stash at the launch.
    at_launch: Sequence[StashEntry]


def _likeness(context: StashContext, entries: Sequence[StashEntry]) -> dict[StashEntry, int]:
    """_SAME if a file in the agent's folder is just as in the entry, 1 if it has changed there at all."""
    is_there = entries and context.repository.owns(context.top)
    changed = stash.changed_in(context.top, context.commit) if is_there else {}
    found = {}
    for entry in entries:
        files = stash.files(context.repository, entry).items() if changed else ()
        found[entry] = max(
            (1 + (changed[path] == blob) for path, blob in files if path in changed), default=0
        )
    return found


def _without_a_trace(context: StashContext, commands: Sequence[TracedGitCommand], use: StashUse) -> StashUse:
    """Git leaves no trace if its environment is cleared. An entry that has gone, and whose files are in the
    worktree, was still popped there, unless the person committed them and the agent merged that."""
    if context.branch and context.at_launch and not any(one.name in _MERGING for one in commands):
        there = {entry.commit for entry in stash.listed(context.repository)}
        likeness = _likeness(context, [entry for entry in context.at_launch if entry.commit not in there])
        use.removed = use.taken_in = [entry for entry, alike in likeness.items() if alike == _SAME]
        use.order = list(context.at_launch)
    return use


def assess(context: StashContext, all_commands: Sequence[TracedGitCommand]) -> StashUse:
    """By counting: if it removed more entries than it made, the rest were somebody else's."""
    commands = [one for one in all_commands if one.name == "stash"]
    at_home = [one for one in commands if one.folder == context.top]
    elsewhere = [one for one in commands if one.folder != context.top]
    pushes, now = list(filter(_adds, at_home)), stash.listed(context.repository) if commands else []

    def is_own(entry: StashEntry) -> bool:
        if _is_of_a_card(context.repository, entry):
            return entry.is_from(context.branch)
        return _is_made_by(entry, pushes, context.other_branches)

    def is_work(entry: StashEntry) -> bool:
        """One that it made in the person's checkout holds their work, and stays where they will look."""
        return bool(context.branch) and is_own(entry) and _is_made_by(entry, pushes, context.other_branches)

    known = {entry.commit for entry in context.before}
    use = StashUse(left=[entry for entry in now if entry.commit not in known and is_work(entry)])
    if not any(map(_takes, commands)):
        return _without_a_trace(context, all_commands, use)
    seen = {one.commit: one for one in (*stash.made_since(context.repository, context.since), *now)}
    new = sorted((one for one in seen.values() if one.commit not in known), key=lambda one: -one.made_at)
    # An entry from before the launch is not its own, even if a person made it in this worktree.
    use.order = [*(entry for entry in new if not is_own(entry)), *context.before]
    there = {entry.commit for entry in now}
    gone = [entry for entry in use.order if entry.commit not in there]
    done = [one for one in commands if not one.failed]
    own_gone = len(pushes) - sum(is_own(entry) for entry in now if entry.commit not in known)
    extra = max(0, _removals(at_home) - own_gone) + max(0, _removals(elsewhere) - sum(map(_adds, elsewhere)))
    last = max((one.ended for one in done if _verb(one) in (*_REMOVING, "clear")), default=0)
    gone = [entry for entry in gone if entry.made_at <= last]
    applied = _applied_from_others(at_home, use.order)
    likeness = _likeness(context, [*gone, *applied])
    if any(_verb(one) == "clear" for one in done):
        use.removed = gone
    elif extra > 0:
        # The person may have removed some as well. Where nothing tells whose was which, all come back.
        alike = sorted((entry for entry in gone if likeness[entry]), key=lambda entry: -likeness[entry])
        use.removed = alike[:extra] if len(alike) >= extra else gone
    if any(_verb(one) in _APPLYING for one in at_home):
        # Two cards' agents that stash at once can each pop the other's entry, and then the counts are even.
        swapped = [one for one in gone if likeness[one] == _SAME and _is_of_a_card(context.repository, one)]
        still_there = [entry for entry in applied if entry.commit in there]
        use.taken_in = [one for one in dict.fromkeys([*use.removed, *still_there, *swapped]) if likeness[one]]
    return use
