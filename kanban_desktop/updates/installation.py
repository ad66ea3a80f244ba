"""How this copy was installed, and so how it is upgraded."""

import json
import platform
import shlex
import sys
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from kanban_desktop import bundled
from kanban_desktop.process import start

_PROJECT = "kanban-desktop"
# The .deb and the portable archive hold the same folder, but for this file.
DEB_MARK = "installed-by-dpkg"
_MACHINES = {"amd64": "x86_64", "aarch64": "arm64"}


def package_kind(suffix: str) -> str:
    """A package's key in the release feed."""
    machine = platform.machine().lower()
    return f"{_MACHINES.get(machine, machine)}.{suffix}"


def _line(*words: object) -> str:
    return (start.as_windows_line if sys.platform == "win32" else shlex.join)([str(one) for one in words])


class Installation(NamedTuple):
    # deb, portable, windows or macos; pipx, uv-tool, uv or pip; checkout; or copy, for a folder without git.
    way: str
    # The package that upgrades it. Empty if its own tool fetches the source.
    kind: str = ""
    # What that tool was given: a folder, a URL or a name.
    source: str = ""
    # The git clone that has to be brought up to date first.
    clone: Path | None = None

    def commands(self, file: Path | None = None) -> list[str]:
        """`file` is the downloaded package. Empty where no command does it."""
        if self.kind and not file:
            return []
        source = file or self.source
        installs: dict[str, tuple[object, ...]] = {
            "deb": ("sudo", "apt", "install", source),
            "pipx": ("pipx", "install", "--force", source),
            "uv-tool": ("uv", "tool", "install", "--reinstall", source),
            "uv": ("uv", "pip", "install", "--python", sys.executable, "--upgrade", source),
            "pip": (sys.executable, "-m", "pip", "install", "--upgrade", source),
        }
        pull = ("git", "-C", self.clone, "pull", "--ff-only") if self.clone else ()
        return [_line(*words) for words in (pull, installs.get(self.way)) if words]


def _frozen() -> Installation:
    if sys.platform == "win32":
        return Installation("windows", package_kind("exe"))
    if sys.platform == "darwin":
        return Installation("macos", package_kind("dmg"))
    if Path(sys.executable).with_name(DEB_MARK).exists():
        return Installation("deb", package_kind("deb"))
    return Installation("portable", package_kind("tar.gz"))


def _clone(folder: Path) -> Path | None:
    return folder if (folder / ".git").exists() else None


def of_distribution(prefix: Path, installed: metadata.Distribution) -> Installation:
    """It is upgraded from where it came: the project's bare name may be someone else's in an index."""
    if (prefix / "pipx_metadata.json").exists():
        way = "pipx"
    elif (prefix / "uv-receipt.toml").exists():
        way = "uv-tool"
    else:
        way = "uv" if (installed.read_text("INSTALLER") or "").strip() == "uv" else "pip"
    origin: dict[str, Any] = json.loads(installed.read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        revision = f"@{vcs['requested_revision']}" if vcs.get("requested_revision") else ""
        return Installation(way, source=f"{vcs['vcs']}+{origin['url']}{revision}")
    if "dir_info" in origin:
        folder = Path(url2pathname(urlsplit(origin["url"]).path))
        return Installation(way, source=str(folder), clone=_clone(folder))
    return Installation(way, kind="whl") if origin else Installation(way, source=_PROJECT)


def find() -> Installation:
    if bundled.IS_FROZEN:
        return _frozen()
    if bundled.CHECKOUT:
        clone = _clone(bundled.CHECKOUT)
        return Installation("checkout" if clone else "copy", clone=clone)
    return of_distribution(Path(sys.prefix), metadata.distribution(_PROJECT))
