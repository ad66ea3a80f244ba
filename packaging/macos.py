"""The disk image, signed and notarised as far as the environment has the means."""

import base64
import json
import os
import re
import secrets
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from product import APP, BUILD, FOLDER, NOTICES, TITLE, package_file, run

# With this set, kanban.spec has PyInstaller sign every binary for the hardened runtime.
IDENTITY = "MACOS_SIGNING_IDENTITY"
_CERTIFICATE = "MACOS_CERTIFICATE"
_NOTARY = {"--apple-id": "APPLE_ID", "--team-id": "APPLE_TEAM_ID", "--password": "APPLE_APP_PASSWORD"}


def _import_certificate(keychain: Path) -> str:
    file, password = keychain.with_name("certificate.p12"), secrets.token_hex()
    file.write_bytes(base64.b64decode(os.environ[_CERTIFICATE]))
    run("security", "create-keychain", "-p", password, keychain)
    # It would lock itself after five minutes, in the middle of the build.
    run("security", "set-keychain-settings", keychain)
    run("security", "unlock-keychain", "-p", password, keychain)
    its_password = os.environ.get(f"{_CERTIFICATE}_PASSWORD", "")
    run("security", "import", file, "-k", keychain, "-P", its_password, "-T", "/usr/bin/codesign")
    run(
        "security",
        "set-key-partition-list",
        "-S",
        "apple-tool:,apple:",
        "-k",
        password,
        keychain,
        capture=True,
    )
    listed = run("security", "find-identity", "-v", "-p", "codesigning", keychain, capture=True)
    if not (found := re.search(r"\b[0-9A-F]{40}\b", listed)):
        sys.exit(f"{_CERTIFICATE} holds no valid identity for signing code.")
    return found[0]


@contextmanager
def signing_identity() -> Iterator[None]:
    """Puts the certificate in a keychain that lasts only for the build."""
    if not os.environ.get(_CERTIFICATE):
        yield
        return
    search_list = ("security", "list-keychains", "-d", "user")
    before = shlex.split(run(*search_list, capture=True))
    with tempfile.TemporaryDirectory() as folder:
        keychain = Path(folder, "build.keychain-db")
        try:
            os.environ[IDENTITY] = _import_certificate(keychain)
            run(*search_list, "-s", keychain, *before)
            yield
        finally:
            run(*search_list, "-s", *before)


def _notarise(image: Path) -> None:
    account = [word for flag, name in _NOTARY.items() for word in (flag, os.environ.get(name, ""))]
    if not all(account):
        print(f"Without {', '.join(_NOTARY.values())}, the image is not notarised.")
        return
    submit = ("xcrun", "notarytool", "submit", image, "--wait", "--output-format", "json")
    # It exits with 0 for a rejection too.
    if (answer := json.loads(run(*submit, *account, capture=True)))["status"] != "Accepted":
        run("xcrun", "notarytool", "log", answer["id"], *account)
        sys.exit("Apple did not accept the image.")
    run("xcrun", "stapler", "staple", image)


def disk_image() -> None:
    contents, image = BUILD / "dmg", package_file("dmg")
    shutil.rmtree(contents, ignore_errors=True)
    contents.mkdir()
    run("ditto", APP, contents / APP.name)
    run("codesign", "--verify", "--deep", "--strict", contents / APP.name)
    (contents / "Applications").symlink_to("/Applications")
    for file in (NOTICES, FOLDER / "LICENSE.txt"):
        shutil.copy(file, contents)
    run("hdiutil", "create", "-volname", TITLE, "-srcfolder", contents, "-format", "ULFO", "-ov", image)
    if identity := os.environ.get(IDENTITY):
        run("codesign", "--sign", identity, "--timestamp", image)
        _notarise(image)
    else:
        print(f"{_CERTIFICATE} is not set, so the app is signed only ad hoc.")
