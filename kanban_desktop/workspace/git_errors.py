"""What git's complaints mean, and what to do about them."""

import re

from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import shortened

# (git's words in English, the error's `reason`, what to tell the person). The first that fits counts.
_KNOWN = (
    (
        re.compile(r"dubious ownership|unsafe repository"),
        "unsafe_repository",
        Message(
            "Git does not trust this repository, since another user owns it. If you do, add its "
            "folder to git's `safe.directory`."
        ),
    ),
    (
        re.compile(r"\.lock': File exists|could not lock|cannot lock ref"),
        "git_locked",
        Message(
            "Another git is at work in the repository, or one was killed and left its lock. Let it "
            "end, or remove the lock file, and try again."
        ),
    ),
    (
        re.compile(r"No space left|Disk quota"),
        "disk_full",
        Message("The disk is full. Free some space, and try again."),
    ),
    (
        re.compile(r"git-lfs|external filter|(smudge|clean) filter"),
        "filter_failed",
        Message(
            "One of the repository's content filters does not work. Install its program, such as "
            "git-lfs, or unlock it, and try again."
        ),
    ),
    (
        re.compile(r"failed to sign|gpg failed|[Cc]ouldn't (sign|load public key)"),
        "signing_failed",
        Message(
            "Git could not sign the commit. Unlock your signing key, or turn `commit.gpgSign` off, "
            "and try again."
        ),
    ),
    (
        re.compile(r"Permission denied|insufficient permission|Read-only file system"),
        "no_permission",
        Message("Git may not read or write some of the repository's files. Make them yours, and try again."),
    ),
    (
        re.compile(r"bad (numeric |boolean )?config"),
        "bad_git_config",
        Message("Git cannot read its configuration. Correct the line that it names, and try again."),
    ),
    (
        re.compile(r"unknown repository extension|Expected git repo version"),
        "git_too_old",
        Message("The repository was made by a newer git than this one. Update git."),
    ),
    (
        re.compile(r"not a git repository"),
        "broken_checkout",
        Message(
            "The checkout has lost its link to its repository. `git worktree repair` in the main "
            "checkout may mend that."
        ),
    ),
    (
        re.compile(r"promisor remote"),
        "missing_objects",
        Message("This is a partial clone, and git could not fetch what it lacks. Go online, and try again."),
    ),
    (
        re.compile(r"corrupt|bad object|unable to read|index file smaller|bad signature"),
        "damaged_repository",
        Message("The repository lacks something, or is damaged. `git fsck` says what."),
    ),
)
_UNKNOWN = Message(
    "Git refused a step of the work. Try it again; if that fails too, `kanban doctor` may say why."
)


class GitError(BoardError):
    pass


def explained(command: str, output: str) -> GitError:
    fitting = ((reason, explanation) for pattern, reason, explanation in _KNOWN if pattern.search(output))
    reason, explanation = next(fitting, ("git_failed", _UNKNOWN))
    return GitError(
        Message(
            "{explanation} git {command} said: {output}",
            explanation=explanation,
            command=command,
            output=shortened(output, 600),
        ),
        reason=reason,
    )
