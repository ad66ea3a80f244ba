"""Secrets, in the system's keyring and nowhere else. These block, perhaps on a person's unlocking it."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

T = TypeVar("T")
SERVICE = "kanban-desktop"
# Others that `keyring` may be set up with keep a plain file, or nothing at all.
_TRUSTED = tuple(
    f"keyring.backends.{name}" for name in ("SecretService", "libsecret", "kwallet", "macOS", "Windows")
)
_UNLOCK_WAIT_S = 60


class LockedKeyringError(BoardError):
    def __init__(self) -> None:
        super().__init__(
            Message("Your keyring is locked. Unlock it, then try again."), reason="keyring_locked"
        )


class NoKeyringError(BoardError):
    def __init__(self) -> None:
        super().__init__(
            Message(
                "This computer has no keyring, and secrets are kept nowhere else. "
                "On Linux, set up GNOME Keyring or KWallet."
            ),
            reason="keyring_absent",
        )


def backend() -> "KeyringBackend":
    import keyring

    chosen = keyring.get_keyring()
    candidates: list[KeyringBackend] = getattr(chosen, "backends", [chosen])
    for candidate in candidates:
        if type(candidate).__module__.startswith(_TRUSTED):
            return candidate
    raise NoKeyringError


def _with_keyring(work: Callable[["KeyringBackend"], T]) -> T:
    from concurrent.futures import Future

    from keyring import errors

    answer: Future[T] = Future()

    def run() -> None:
        try:
            answer.set_result(work(backend()))
        except Exception as error:
            answer.set_exception(error)

    # A daemon, since an unlock prompt that nobody answers must not keep the program from ending.
    threading.Thread(target=run, name="keyring", daemon=True).start()
    try:
        return answer.result(_UNLOCK_WAIT_S)
    except (TimeoutError, errors.KeyringLocked):
        raise LockedKeyringError from None
    except (errors.NoKeyringError, errors.InitError):
        raise NoKeyringError from None
    except BoardError:
        raise
    except Exception as error:
        # Each backend has errors of its own, and their words may quote the secret.
        raise BoardError(
            Message("The keyring failed ({name}).", name=type(error).__name__), reason="keyring_failed"
        ) from None


def read(name: str, service: str = SERVICE) -> str:
    """Empty if there is none."""
    return _with_keyring(lambda keyring: keyring.get_password(service, name)) or ""


def write(name: str, secret: str) -> None:
    _with_keyring(lambda keyring: keyring.set_password(SERVICE, name, secret))
    if read(name) != secret:
        raise BoardError(Message("The keyring did not keep it."), reason="keyring_failed")


def delete(name: str) -> None:
    if read(name):
        _with_keyring(lambda keyring: keyring.delete_password(SERVICE, name))
