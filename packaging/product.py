"""The names and folders that every step of a build shares."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
NAME, TITLE = "kanban-desktop", "Kanban Desktop"
PROGRAMS = (NAME, "kanban")
# PyInstaller's output.
FOLDER, APP = BUILD / "frozen" / NAME, BUILD / "frozen" / f"{TITLE}.app"
NOTICES = BUILD / "THIRD-PARTY-NOTICES.txt"
PUBLISHER = os.environ.get("RELEASE_PUBLISHER") or "Kanban Desktop contributors"


def package_file(suffix: str) -> Path:
    """Its name ends with its key in the release feed."""
    from kanban_desktop import __version__
    from kanban_desktop.updates.installation import package_kind

    return DIST / f"{NAME}-{__version__}-{package_kind(suffix)}"


def run(*command: object, capture: bool = False) -> str:
    """A failure names only the program, since an argument may be a password."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, stdout=subprocess.PIPE if capture else None, text=True, check=False)
    except FileNotFoundError:
        sys.exit(f"The build needs {words[0]}, which was not found.")
    if done.returncode:
        sys.exit(f"{words[0]} failed with code {done.returncode}.")
    return done.stdout or ""
