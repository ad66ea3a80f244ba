"""Whether the sandbox is on, and whether it can work here. If it is on and cannot, nothing runs."""

import os
import sys
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.sandboxing import SandboxKind
from kanban_desktop.model.text import first_line
from kanban_desktop.process import bubblewrap, program_lookup, start
from kanban_desktop.process.bubblewrap import Mount, MountKind, Sandbox
from kanban_desktop.sandbox.system_folders import SYSTEM
from kanban_desktop.settings import declared, user_folders
from kanban_desktop.settings.files import Settings, SettingScope, key_of

PLATFORM: str = sys.platform
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR_ERRORS = ("setting up uid map: Permission denied", "Failed RTM_NEWADDR")
_INSTALL = Message("Install the package bubblewrap, as with `sudo apt install bubblewrap`.")
_APPARMOR = Message(
    "AppArmor keeps it from making a user namespace, as on Ubuntu 24.04. To allow that, run: {commands}",
    commands="sudo apt install apparmor-profiles && "
    "sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && "
    "sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict",
)
_NAMESPACES = Message(
    "It needs user namespaces. Set the sysctl `user.max_user_namespaces` above 0 and, where it exists, "
    "`kernel.unprivileged_userns_clone` to 1. A container must be started with the right to make them."
)
# Only a success is remembered, so that a remedy counts at once.
_WORKING: set[tuple[str, ...]] = set()


class SandboxError(BoardError):
    def __init__(self, message: str) -> None:
        super().__init__(message, reason="sandbox_unavailable")


def uses_bubblewrap() -> bool:
    return PLATFORM == "linux"


def is_chosen(settings: Settings) -> bool:
    """Whether the person has set it either way."""
    return key_of(declared.SANDBOX_MODE) in settings.user


def _may_be_mistyped(settings: Settings) -> bool:
    """Whether a part of the person's settings that cannot be read may have turned it on."""
    for key in (key for scope, key in settings.faults if scope == SettingScope.USER):
        if get_close_matches("sandbox", [part.lower() for part in key], cutoff=0.8):
            return True
        with suppress(OSError):
            # An editor may have saved it as UTF-16.
            if not key and b"sandbox" in user_folders.user_settings_file().read_bytes().replace(b"\0", b""):
                return True
    return False


def is_set_on(settings: Settings) -> bool:
    """For showing. Whatever starts a program asks `is_on`."""
    return settings.get(declared.SANDBOX_MODE) == declared.ON


def is_on(settings: Settings) -> bool:
    """Raises SandboxError where that cannot be told."""
    if not is_chosen(settings) and _may_be_mistyped(settings):
        advice = Message("Nothing runs until that is mended, since it may be meant to turn the sandbox on.")
        raise SandboxError(joined("\n", [*settings.problems, advice]))
    return is_set_on(settings)


def kind_for_commands(settings: Settings) -> SandboxKind:
    return SandboxKind.BUBBLEWRAP if is_on(settings) and uses_bubblewrap() else SandboxKind.NONE


def _failure_of(*words: str) -> str:
    """What bubblewrap says, if it cannot run that."""
    if (key := (program_lookup.find(bubblewrap.PROGRAM) or "", *words)) in _WORKING:
        return ""
    sandbox = Sandbox.of((Mount(MountKind.READ, folder) for folder in SYSTEM), has_network=False)
    try:
        done = start.run(words, cwd=Path("/"), sandbox=sandbox)
    except OSError as error:
        return str(error)
    if done.returncode:
        return first_line(os.fsdecode(done.stderr).strip()) or Message(
            "exit code {exit_code}", exit_code=done.returncode
        )
    _WORKING.add(key)
    return ""


def _is_restricted_by_apparmor(failure: str) -> bool:
    with suppress(OSError):
        if _APPARMOR_SWITCH.read_bytes().strip() == b"1":
            return True
    return any(error in failure for error in _APPARMOR_ERRORS)


def problem() -> str:
    """Why bubblewrap cannot work here, with the remedy. Empty if it can, or is not used on this system."""
    if not uses_bubblewrap():
        return ""
    if not program_lookup.find(bubblewrap.PROGRAM):
        return joined(" ", [Message("bubblewrap was not found."), _INSTALL])
    if not (failure := _failure_of("/bin/sh", "-c", ":")):
        return ""
    remedy = _APPARMOR if _is_restricted_by_apparmor(failure) else _NAMESPACES
    return joined(" ", [Message("bubblewrap fails: {error}.", error=failure.removesuffix(".")), remedy])


def can_nest() -> bool:
    """Whether a CLI's own sandbox works inside ours. Under Ubuntu's AppArmor profile it does not."""
    inner = (bubblewrap.PROGRAM, "--unshare-user", "--unshare-net", "--ro-bind", "/", "/")
    return not _failure_of(*inner, "/bin/sh", "-c", ":")


def refuse_if_broken(settings: Settings) -> None:
    if is_on(settings) and (cause := problem()):
        raise SandboxError(
            Message(
                "The sandbox is on and cannot work, so nothing was run. {cause}\n"
                "To run without it: `kanban config set sandbox.mode off`.",
                cause=cause,
            )
        )
