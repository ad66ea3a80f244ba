"""Polar's public license endpoints. Their replies hold the key and the buyer's address, so none is kept."""

import json
import time
from contextlib import closing
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from kanban_desktop.bundled import RESOURCES
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message

RELEASE_FILE = RESOURCES / "release.json"
TIMEOUT_S = 15
# Over three requests a second, Polar blocks the address for a minute.
PAUSE_S = 0.4


class Refusal(StrEnum):
    """Why the server says no to a key."""

    REVOKED = "revoked"
    EXPIRED = "expired"
    DEVICE_LIMIT = "device_limit"
    NO_ACTIVATIONS = "no_activations"
    OTHER_PRODUCT = "other_product"
    UNKNOWN = "unknown"


# By words in the reply, which has no code for these.
_REFUSALS = {
    "no longer active": Refusal.REVOKED,
    "has expired": Refusal.EXPIRED,
    "activation limit": Refusal.DEVICE_LIMIT,
    "does not support activations": Refusal.NO_ACTIVATIONS,
    "given benefit": Refusal.OTHER_PRODUCT,
}


class LicenseRefusedError(Exception):
    """Polar's own no to the key."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


class LicenseServerError(BoardError):
    """Anything else, none of which says that the key is bad."""

    def __init__(self, cause: str, wait_s: int = 0) -> None:
        super().__init__(
            Message("The license server gave no answer: {cause}.", cause=cause), reason="no_answer"
        )
        self.wait_s = wait_s


class Grant(NamedTuple):
    expires_at: int | None
    limits_devices: bool


class Polar(NamedTuple):
    organization_id: str
    benefit_id: str
    url: str = "https://api.polar.sh"

    @classmethod
    def of_this_build(cls) -> "Polar | None":
        return cls(**json.loads(RELEASE_FILE.read_bytes())) if RELEASE_FILE.exists() else None

    def _post(self, action: str, key: str, **more: str) -> Any:
        from kanban_desktop.remote.http import Connection, NoReplyError

        given = {name: value for name, value in more.items() if value}
        body = json.dumps({"key": key, "organization_id": self.organization_id} | given)
        try:
            with closing(Connection(f"{self.url}/v1/customer-portal/license-keys/")) as connection:
                reply = connection.ask("POST", action, body, wait_s=TIMEOUT_S)
        except NoReplyError as cause:
            raise LicenseServerError(str(cause)) from None
        time.sleep(PAUSE_S)
        if reply.status == 429:
            wait_s = 60 if reply.retry_after is None else min(reply.retry_after, 3600)
            raise LicenseServerError(Message("it asks for a minute's pause"), wait_s)
        try:
            values = {} if reply.status == 204 else dict(reply.json())
        except (ValueError, TypeError):
            raise LicenseServerError(
                Message("its reply ({status}) is not Polar's", status=reply.status)
            ) from None
        # A 404 without `error` is about the route, and not about the key.
        if (reply.status, values.get("error")) in ((404, "ResourceNotFound"), (403, "NotPermitted")):
            detail = str(values.get("detail"))
            raise LicenseRefusedError(
                next((refusal for words, refusal in _REFUSALS.items() if words in detail), Refusal.UNKNOWN)
            )
        if not 200 <= reply.status < 300:
            raise LicenseServerError(Message("it replied with error {status}", status=reply.status))
        return values

    def validate(self, key: str, activation: str = "") -> Grant:
        values = self._post("validate", key, benefit_id=self.benefit_id, activation_id=activation)
        try:
            if values["status"] == "granted":
                expiry = values["expires_at"]
                ends = round(datetime.fromisoformat(expiry).timestamp() * 1000) if expiry else None
                return Grant(ends, values["limit_activations"] is not None)
        except (KeyError, ValueError, TypeError):
            pass
        raise LicenseServerError(Message("its reply (200) is not Polar's"))

    def activate(self, key: str, label: str) -> str:
        """Takes one of the key's device slots, and gives its id."""
        if not isinstance(activation := self._post("activate", key, label=label).get("id"), str):
            raise LicenseServerError(Message("its reply (200) is not Polar's"))
        return activation

    def deactivate(self, key: str, activation: str) -> None:
        self._post("deactivate", key, activation_id=activation)
