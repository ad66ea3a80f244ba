"""The user's own folders. `KANBAN_HOME` puts both under one folder."""

import os
from pathlib import Path

import platformdirs

_APP = "kanban-desktop"


def config_folder() -> Path:
    home = os.environ.get("KANBAN_HOME")
    return Path(home, "config") if home else platformdirs.user_config_path(_APP, appauthor=False)


def data_folder() -> Path:
    home = os.environ.get("KANBAN_HOME")
    return Path(home, "data") if home else platformdirs.user_data_path(_APP, appauthor=False)


def user_settings_file() -> Path:
    return config_folder() / "settings.toml"
