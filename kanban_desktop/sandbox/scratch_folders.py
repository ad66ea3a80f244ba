"""A private folder for what one launch is handed. Those of an app that was killed go with the next."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from kanban_desktop.settings import user_folders


@contextmanager
def made() -> Iterator[Path]:
    home = user_folders.data_folder().absolute() / "sandbox" / "launches"
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    for folder in home.iterdir():
        if (owner := folder.name.partition("-")[0]).isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=f"{os.getpid()}-", dir=home, ignore_cleanup_errors=True) as name:
        yield Path(name)
