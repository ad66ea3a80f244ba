"""The server's systemd unit, against what the .deb installs."""

import configparser
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.helpers import ROOT


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="it builds a .deb")
def test_the_unit_starts_a_program_that_the_deb_installs(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    deb = runpy.run_path(str(ROOT / "packaging" / "linux.py"))["deb"]
    (frozen := tmp_path / "frozen").mkdir()
    for name in deb.__globals__["PROGRAMS"]:
        shutil.copy("/bin/true", frozen / name)
    (notices := tmp_path / "notices.txt").touch()
    package, root = tmp_path / "kanban.deb", tmp_path / "root"
    deb.__globals__.update(
        BUILD=tmp_path,
        FOLDER=frozen,
        NOTICES=notices,
        package_file=lambda _kind: package,
        _dependencies=lambda: ["git"],
    )
    deb()
    subprocess.run(["dpkg-deb", "--extract", package, root], check=True)

    unit = configparser.ConfigParser()
    unit.read_string((root / "usr/lib/systemd/system/kanban-server.service").read_text())
    program, command, *_ = shlex.split(unit["Service"]["ExecStart"])
    target = (root / Path(program).relative_to("/")).readlink()
    assert (root / target.relative_to("/")).stat().st_mode & 0o001
    assert (target.name, command) == ("kanban", "serve")
