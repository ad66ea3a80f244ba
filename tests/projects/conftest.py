import os
import re
from pathlib import Path

import pytest

from tests.projects import backend
from tests.projects.helpers import BASE_PYTHON

_TOOLS = Path(__file__).parents[2] / ".tools" / "bin"


@pytest.fixture(scope="session")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    for name, version in [("coins", "1"), ("coins", "2"), ("stamps", "1"), ("ruff", "1"), ("pytest", "9")]:
        code = f"VERSION = {version}\n\ndef main():\n    import shop\n    print(shop.PRICE)\n"
        backend.write_wheel(folder, name, version, {f"{name}.py": code}, scripts={name: f"{name}:main"})
    return folder


@pytest.fixture(autouse=True)
def offline_tools(tmp_path, monkeypatch, wheels):
    """The package managers have caches of their own, and no registry but a folder of wheels."""
    of_the_caller = r"PIP_|UV_|npm_|YARN_|POETRY_|CONDA_|CARGO_(?!HOME)|VIRTUAL_ENV|PYTHON(PATH|DONT)"
    for name in [name for name in os.environ if re.match(of_the_caller, name)]:
        monkeypatch.delenv(name)
    (programs := tmp_path / "programs").mkdir()
    (programs / "python3").symlink_to(BASE_PYTHON)
    inherited = [
        one for one in os.environ["PATH"].split(os.pathsep) if not Path(one, "../pyvenv.cfg").exists()
    ]
    values = {
        "PATH": os.pathsep.join([str(programs), str(_TOOLS), *inherited]),
        "PYTHONUSERBASE": tmp_path / "user",
        "XDG_CACHE_HOME": tmp_path / "cache",
        "XDG_DATA_HOME": tmp_path / "data",
        "XDG_CONFIG_HOME": tmp_path / "config",
        "UV_CONFIG_FILE": tmp_path / "uv.toml",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": wheels,
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "npm_config_cache": tmp_path / "npm",
        "npm_config_offline": "true",
        "npm_config_audit": "false",
        "npm_config_update_notifier": "false",
    }
    (tmp_path / "uv.toml").write_text(f"offline = true\nno-index = true\nfind-links = ['{wheels}']\n")
    for name, value in values.items():
        monkeypatch.setenv(name, str(value))


@pytest.fixture
def only_programs(tmp_path, monkeypatch):
    """Leaves git and Python on the PATH, and an empty program for each name."""

    def leave(*names):
        for name in names:
            (tmp_path / "programs" / name).touch(0o755)
        git = next(
            Path(one, "git") for one in os.environ["PATH"].split(os.pathsep) if Path(one, "git").exists()
        )
        if not (tmp_path / "programs/git").exists():
            (tmp_path / "programs/git").symlink_to(git)
        monkeypatch.setenv("PATH", str(tmp_path / "programs"))
        monkeypatch.setattr("kanban_desktop.process.environment._USUAL_FOLDERS", ())

    return leave
