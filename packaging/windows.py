"""The per-user installer. Run as a script, it signs the files that it is given: NSIS calls it so."""

import base64
import os
import shutil
import sys
import tempfile
from pathlib import Path

import icons
from product import FOLDER, HERE, PROGRAMS, PUBLISHER, package_file, run

from kanban_desktop import __version__

_CERTIFICATE = "WINDOWS_CERTIFICATE"


def _tool(name: str, usual_place: str) -> str:
    """Neither NSIS nor the Windows SDK puts itself on PATH."""
    installed = sorted(Path(os.environ.get("PROGRAMFILES(X86)", "/")).glob(f"{usual_place}/{name}.exe"))
    return shutil.which(name) or (str(installed[-1]) if installed else name)


def sign(*files: Path) -> None:
    clock = os.environ.get("WINDOWS_TIMESTAMP_URL") or "http://timestamp.digicert.com"
    password = os.environ.get(f"{_CERTIFICATE}_PASSWORD")
    with tempfile.TemporaryDirectory() as folder:
        (certificate := Path(folder, "certificate.pfx")).write_bytes(
            base64.b64decode(os.environ[_CERTIFICATE])
        )
        key = ("/f", certificate, *(("/p", password) if password else ()))
        digests = ("/fd", "sha256", "/tr", clock, "/td", "sha256")
        run(_tool("signtool", "Windows Kits/10/bin/*/x64"), "sign", *key, *digests, *files)


def compile_installer(folder: Path, output: Path, **more: object) -> None:
    values = {"VERSION": __version__, "PUBLISHER": PUBLISHER, "ICON": icons.ICO, "FOLDER": folder}
    defined = [f"-D{name}={value}" for name, value in (values | {"OUTPUT": output} | more).items()]
    run(_tool("makensis", "NSIS"), "-V2", "-WX", "-INPUTCHARSET", "UTF8", *defined, HERE / "installer.nsi")


def installer() -> None:
    if os.environ.get(_CERTIFICATE):
        sign(*(FOLDER / f"{program}.exe" for program in PROGRAMS))
        compile_installer(FOLDER, package_file("exe"), SIGN_WITH=sys.executable)
    else:
        print(f"{_CERTIFICATE} is not set, so the installer is not signed.")
        compile_installer(FOLDER, package_file("exe"))


if __name__ == "__main__":
    sign(*map(Path, sys.argv[1:]))
