import hashlib
import json
import runpy
from importlib import metadata
from pathlib import Path

import pytest

from kanban_desktop import __version__
from kanban_desktop.cli.main import main
from kanban_desktop.model.errors import BoardError
from kanban_desktop.settings import user_folders
from kanban_desktop.updates import feed, fetching, installation, update
from kanban_desktop.updates.installation import Installation
from tests.doubles.releases import CONTENT, Releases, publish
from tests.helpers import ROOT


@pytest.fixture
def site(tmp_path, monkeypatch):
    with Releases(tmp_path, monkeypatch) as releases:
        yield releases


def kept():
    return list((user_folders.data_folder() / "updates").rglob("*"))


def refusal(run, code=2):
    error = run("update", code=code)["error"]
    assert not kept()
    return error["details"]["reason"]


def test_a_check_asks_only_for_the_feed(run, site):
    found = run("update", "--check")
    assert (found["state"], found["version"], found["latest"]) == ("available", __version__, "10.0.0")
    assert site.asked == ["/latest.json"]
    assert not kept()


def test_a_release_is_downloaded_through_a_redirect_and_replaces_the_last_download(run, site, capsys):
    run("update")
    site.offer("10.0.1")
    site.package.rename(site.folder / "stored")
    site.moved[f"/{site.package.name}"] = "/stored"
    assert main(["update"]) == 0
    [file] = kept()
    assert file.name == site.package.name
    assert file.read_bytes() == CONTENT
    assert "sudo apt install " in capsys.readouterr().out


@pytest.mark.parametrize("version", [__version__, "0.0.10"])
def test_the_same_or_an_older_release_is_no_update(run, site, version):
    site.offer(version)
    found = run("update")
    assert (found["state"], found["commands"]) == ("current", [])
    assert not kept()


@pytest.mark.parametrize(
    ("content", "reason"),
    [(CONTENT[:-1] + b"!", "checksum"), (CONTENT[:100], "checksum"), (CONTENT + b"!", "too_large")],
    ids=["changed", "short", "long"],
)
def test_a_download_that_is_not_as_the_feed_says_is_not_kept(run, site, content, reason):
    site.package.write_bytes(content)
    assert refusal(run) == reason


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ({"url": "kanban-desktop%2F..%2F..%2Fx.deb"}, "bad_feed"),
        ({"url": "kanban-desktop\\..\\x.deb"}, "bad_feed"),
        ({"url": "kanban-desktop;date.deb"}, "bad_feed"),
        ({"url": "settings.toml"}, "bad_feed"),
        ({"url": None}, "bad_feed"),
        ({"sha256": ""}, "bad_feed"),
        ({"size": "big"}, "bad_feed"),
        ({"size": 10**10}, "too_large"),
    ],
    ids=str,
)
def test_a_wrong_entry_is_refused_before_any_download(run, site, entry, reason):
    site.misstate(**entry)
    assert refusal(run) == reason
    assert site.asked == ["/latest.json"]


@pytest.mark.parametrize(
    "text", ["<html>", "[]", '{"version": "9\\u001b", "packages": {}}', "[" * 9999], ids=len
)
def test_a_feed_that_is_none_is_refused(run, site, text):
    (site.folder / "latest.json").write_text(text)
    assert refusal(run) == "bad_feed"


def test_a_feed_that_is_huge_or_missing_is_refused(run, site):
    (file := site.folder / "latest.json").write_text(" " * (feed.MOST_FEED_BYTES + 1))
    assert refusal(run) == "too_large"
    file.unlink()
    assert refusal(run, code=4) == "no_answer"


def test_only_https_is_allowed_beyond_this_machine():
    fetching.refuse_unless_safe("https://files.invalid/a", "https://feed.invalid/")
    for url in ("http://files.invalid/a", "file:///a", "https://localhost/a"):
        with pytest.raises(BoardError, match="HTTPS"):
            fetching.refuse_unless_safe(url, "https://feed.invalid/")


def test_every_hop_is_held_to_that(run, site):
    site.moved["/latest.json"] = site.url.replace("http", "ftp")
    assert refusal(run) == "insecure"
    with pytest.raises(BoardError, match="HTTPS"):
        next(fetching.chunks(site.url, 100, feed="https://feed.invalid/"))
    assert site.asked == ["/latest.json"]


def test_a_download_that_is_given_up_leaves_nothing(site):
    def give_up(_received):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        update.download(update.check(), give_up)
    assert not kept()


def test_what_cannot_be_downloaded_is_explained(site, capsys):
    site.installed = Installation("macos", "arm64.dmg")
    assert main(["update"]) == 0
    assert "no package for this kind of system" in capsys.readouterr().out
    feed.ADDRESS_FILE.unlink()
    assert main(["update"]) == 0
    assert "names no release feed" in capsys.readouterr().out
    assert site.asked == ["/latest.json"]


def installed_from(prefix, origin, mark=""):
    (info := prefix / "kanban_desktop-1.dist-info").mkdir()
    (info / "direct_url.json").write_text(json.dumps(origin))
    if mark:
        (prefix / mark).touch()
    return installation.of_distribution(prefix, metadata.PathDistribution(info))


@pytest.mark.parametrize(
    ("mark", "command"),
    [
        ("pipx_metadata.json", "pipx install --force"),
        ("uv-receipt.toml", "uv tool install --reinstall"),
        ("", "-m pip install --upgrade"),
    ],
)
def test_a_source_install_is_upgraded_from_where_it_came(run, site, tmp_path, mark, command):
    origin = {"url": "file:///source", "vcs_info": {"vcs": "git", "requested_revision": "main"}}
    site.installed = installed_from(tmp_path, origin, mark)
    [line] = run("update")["commands"]
    assert line.endswith(f"{command} git+file:///source@main")
    assert not kept()


def test_an_install_from_a_clone_pulls_first(tmp_path):
    (clone := tmp_path / "a clone").joinpath(".git").mkdir(parents=True)
    pull, install = installed_from(tmp_path, {"url": clone.as_uri(), "dir_info": {}}).commands()
    assert pull.startswith("git -C")
    assert str(clone) in pull
    assert str(clone) in install


def test_a_wheel_is_upgraded_by_the_releases_wheel(run, site, tmp_path):
    site.installed = installed_from(tmp_path, {"url": "file:///old.whl", "archive_info": {}})
    found = run("update")
    assert Path(found["file"]).read_bytes() == b"A wheel"
    assert found["file"] in found["commands"][0]


def test_publishing_lists_checksums_and_refuses_another_version(site):
    line = f"{hashlib.sha256(CONTENT).hexdigest()}  {site.package.name}\n"
    assert line in (site.folder / "SHA256SUMS").read_text()
    with pytest.raises(SystemExit, match="not a package of version"):
        publish(site.folder, "10.0.1", "")


@pytest.mark.parametrize("path", ["", "C:\\Tools", "%USERPROFILE%\\bin;" * 200], ids=len)
def test_the_windows_installer_adds_its_folder_once_and_leaves_path_as_it_was(path):
    changed = runpy.run_path(str(ROOT / "packaging" / "frozen" / "user_path.py"))["changed"]
    added = changed(path, "C:\\My App", wanted=True)
    assert added.split(";")[-1] == "C:\\My App"
    assert changed(added, "c:\\my app\\", wanted=True) == added
    assert changed(added, "C:\\My App", wanted=False) == path
