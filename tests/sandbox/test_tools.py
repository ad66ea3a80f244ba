"""Toolchains, caches, tools' settings and variables in the sandbox."""

import json
import os
import shutil
import subprocess
import threading
import zipfile
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from kanban_desktop.sandbox import tool_settings, variables
from tests.helpers import ROOT, commit_all, configure, kanban
from tests.sandbox.stand_ins import TOKEN, put

CARGO, RUSTUP_HOME = shutil.which("cargo"), os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
# Where each manager keeps a program, and what stands for it on the PATH.
LAYOUTS = {
    "nvm": (".nvm/versions/node/v22.1.0", ".nvm/versions/node/v22.1.0/bin"),
    "pyenv": (".pyenv/versions/3.12.1", ".pyenv/shims"),
    "uv": (".local/share/uv/python/cpython-3.13", ".local/bin"),
    "rustup": (".rustup/toolchains/stable", ".cargo/bin"),
    "mise": (".local/share/mise/installs/go/1.24", ".local/share/mise/shims"),
    "conda": ("miniforge3/envs/work", "miniforge3/condabin"),
    "by hand": ("tools/jdk-21", "tools/jdk-21/bin"),
}


def tool_in(prefix):
    put(prefix / "lib" / "part", "found\n")
    return put(
        prefix / "bin" / "tool",
        '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/part"\n',
        is_program=True,
    )


@pytest.mark.parametrize("manager", LAYOUTS)
def test_a_toolchain_under_the_home_folder_is_found_and_cannot_be_changed(inside, home, monkeypatch, manager):
    prefix, on_path = (home / folder for folder in LAYOUTS[manager])
    program = tool_in(prefix)
    if on_path != program.parent:
        put(on_path / "tool", f'#!/bin/sh\nexec "{program}"\n', is_program=True)
    monkeypatch.setenv("PATH", f"{on_path}:/usr/bin:/bin")
    assert inside("tool").output == "found"
    assert not inside(f"touch '{prefix}/lib/part'").passed


def test_a_link_on_the_path_brings_its_installation_and_not_the_project_around_it(inside, home, monkeypatch):
    program = tool_in(home / "code" / "other" / ".venv")
    (home / "current").symlink_to("code/other")
    (home / "bin").mkdir()
    (home / "bin" / "tool").symlink_to(home / "current" / program.relative_to(home / "code" / "other"))
    monkeypatch.setenv("PATH", f"{home}/bin:{home}:/usr/bin:/bin")
    assert inside("tool").output == "found"
    assert not inside("cat ~/code/other/plans.txt").passed


def test_a_home_folder_that_is_a_link_works(inside, home, tmp_path, monkeypatch):
    (tmp_path / "linked").symlink_to(home)
    monkeypatch.setenv("HOME", str(tmp_path / "linked"))
    assert inside("touch ~/.cache/entry && ! cat ~/.ssh/id_stand_in").passed


def test_the_cache_is_the_projects_own_and_lasts_until_it_is_cleaned(
    inside, sandboxed, home, tmp_path, monkeypatch
):
    put(home / ".cache" / "browser" / "cookies", "theirs")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    assert inside("touch ~/.cache/a ~/.npm/b $UV_CACHE_DIR/c && ! cat ~/.cache/browser/cookies").passed
    assert inside("cat ~/.cache/a ~/.npm/b $UV_CACHE_DIR/c").passed
    assert [path.name for path in (home / ".cache").iterdir()] == ["browser"]
    kanban(sandboxed, "worktree", "clean", env=os.environ)
    assert not inside("cat ~/.cache/a").passed


def test_the_package_managers_settings_are_there_without_their_tokens(inside, home, tmp_path):
    put(home / ".npmrc", f"registry=https://mirror.invalid/\n//mirror.invalid/:_authToken={TOKEN}\n")
    put(
        home / "work.inc",
        f'[user]\nname = At work\n[url "https://me:{TOKEN}@host.invalid/"]\ninsteadOf = w:\n',
    )
    with (tmp_path / "gitconfig").open("a") as file:
        file.write("[include]\npath = ~/work.inc\n")
    output = inside("cat ~/.npmrc ~/work.inc; git config user.name").output
    assert output.startswith("registry=https://mirror.invalid/\n[user]")
    assert output.endswith("At work")
    assert "redacted" not in output


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("index-url = https://me:pw@host/simple\n", "index-url = https://host/simple\n"),
        ('npmAuthToken: "abc"\nnodeLinker: pnp\n', "nodeLinker: pnp\n"),
        ('"//host/:_authToken" "abc"\nregistry "x"\n', 'registry "x"\n'),
        ("<id>a</id><password>\n  pw\n</password>\n", "<id>a</id>\n"),
        ("//host/:_authToken=${NPM_TOKEN}\n", "//host/:_authToken=${NPM_TOKEN}\n"),
        ('[url "ssh://git@host/"]\n', '[url "ssh://git@host/"]\n'),
        ('[registries.x]\ntoken = "abc"\n', "[registries.x]\n"),
        ('[diff "git-secret"]\n\textraHeader = Authorization: x\n', '[diff "git-secret"]\n'),
        ("signing.password=pw\norg.gradle.jvmargs=-Xmx2g\n", "org.gradle.jvmargs=-Xmx2g\n"),
    ],
)
def test_secrets_are_taken_out_of_settings(given, kept):
    assert tool_settings.without_secrets(given.encode()).decode() == kept


def test_variables_that_look_like_secrets_are_withheld():
    secret = {
        **dict.fromkeys(
            ("GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "MYSQL_PWD", "STRIPE_KEY"), "x"
        ),
        **dict.fromkeys(
            ("npm_config__authToken", "SENTRY_DSN", "SSH_AUTH_SOCK", "BW_SESSION", "GH_PAT"), "x"
        ),
        "DATABASE_URL": "postgres://me:pw@localhost/shop",
        "HARMLESS_NAME": "ghp_" + "a" * 36,
    }
    plain = dict.fromkeys(("PATH", "PWD", "GIT_AUTHOR_NAME", "TOKENIZERS_PARALLELISM", "KEYMAP", "LANG"), "x")
    plain |= {"HTTPS_PROXY": "http://me:pw@proxy:3128", "TEST_DB": "postgres://localhost/test"}
    assert variables.withheld(secret | plain, []) == set(secret)
    assert variables.withheld(secret, ["AWS_*", "PGPASSWORD"]) == set(secret) - {
        "AWS_SECRET_ACCESS_KEY",
        "PGPASSWORD",
    }


def test_a_listed_variable_is_passed(inside):
    configure("sandbox.variables", ["DEPLOY_*"])
    assert inside(f'test "$DEPLOY_TOKEN" = {TOKEN}').passed


def test_a_worktrees_libraries_are_for_its_programs_and_not_for_bubblewrap(inside, sandboxed, monkeypatch):
    put(sandboxed / "libs" / "libcap.so.2", "no library, so that loading it fails" * 100)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(sandboxed / "libs"))
    assert inside('ls "$LD_LIBRARY_PATH"').output == "libcap.so.2"


@pytest.mark.long
def test_go_tests_offline_with_a_module_from_the_persons_cache(
    inside, sandboxed, home, tmp_path, monkeypatch
):
    if not (ROOT / ".tools" / "bin" / "go").exists():
        pytest.skip("scripts/install-test-tools has not been run")
    proxy = tmp_path / "proxy" / "example.invalid" / "lib" / "@v"
    put(proxy / "v1.0.0.mod", "module example.invalid/lib\n")
    put(proxy / "v1.0.0.info", '{"Version": "v1.0.0"}')
    with zipfile.ZipFile(proxy / "v1.0.0.zip", "w") as archive:
        archive.writestr("example.invalid/lib@v1.0.0/lib.go", "package lib\nconst Price = 7\n")
    put(sandboxed / "go.mod", "module shop\ngo 1.19\nrequire example.invalid/lib v1.0.0\n")
    put(
        sandboxed / "main.go",
        'package main\nimport "example.invalid/lib"\nfunc main() { println(lib.Price) }\n',
    )
    monkeypatch.setenv("PATH", f"{ROOT}/.tools/bin:/usr/bin:/bin")
    fetching = {"GOPROXY": f"file://{tmp_path}/proxy", "GONOSUMDB": "*", "GOFLAGS": "-modcacherw"}
    subprocess.run(["go", "mod", "tidy"], cwd=sandboxed, env=os.environ | fetching, check=True)
    commit_all(sandboxed)
    assert inside("go run .").output.endswith("7")
    assert not inside("echo x >> ~/go/pkg/mod/cache/download/example.invalid/lib/@v/v1.0.0.zip").passed


def crate_registry(folder, url):
    """With one crate, `price`."""
    sources = {
        "Cargo.toml": '[package]\nname = "price"\nversion = "1.0.0"\n',
        "src/lib.rs": "pub const N: u8 = 7;",
    }
    for name, text in sources.items():
        put(folder / "price-1.0.0" / name, text)
    crate = Path(shutil.make_archive(folder / "price", "gztar", folder, "price-1.0.0"))
    entry = {"name": "price", "vers": "1.0.0", "deps": [], "features": {}}
    put(folder / "pr" / "ic" / "price", json.dumps(entry | {"cksum": sha256(crate.read_bytes()).hexdigest()}))
    put(folder / "config.json", json.dumps({"dl": f"{url}/{{crate}}.tar.gz"}))


@pytest.mark.long
def test_cargo_builds_offline_with_a_crate_from_the_persons_cache(
    inside, sandboxed, home, tmp_path, monkeypatch
):
    if not CARGO:
        pytest.skip("scripts/install-test-tools has not been run")
    monkeypatch.setenv("RUSTUP_HOME", RUSTUP_HOME)
    monkeypatch.setenv("PATH", f"{Path(CARGO).parent}:/usr/bin:/bin")
    put(
        sandboxed / "Cargo.toml",
        '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\nprice = "1"\n',
    )
    put(sandboxed / "src" / "main.rs", 'fn main() { println!("{}", price::N) }')
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path / "registry")
    with HTTPServer(("127.0.0.1", 0), files) as server:
        crate_registry(tmp_path / "registry", url := f"http://127.0.0.1:{server.server_port}")
        mirror = f'[source.crates-io]\nreplace-with = "ours"\n[source.ours]\nregistry = "sparse+{url}/"\n'
        put(home / ".cargo" / "config.toml", mirror)
        threading.Thread(target=server.serve_forever).start()
        fetched = subprocess.run(["cargo", "fetch"], cwd=sandboxed, capture_output=True, text=True)
        server.shutdown()
    assert fetched.returncode == 0, fetched.stderr
    commit_all(sandboxed)
    assert inside("cargo run --quiet").output == "7"


def test_a_mirrors_address_is_passed_without_its_login(inside, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", "https://me:pw@mirror.invalid/simple")
    assert inside("echo $PIP_INDEX_URL").output == "https://mirror.invalid/simple"


@pytest.mark.parametrize("beside", ["pkg", "lib"])
def test_projects_beside_a_folder_of_programs_stay_hidden(inside, home, monkeypatch, beside):
    put(home / "work" / "bin" / "tool", "#!/bin/sh\necho found\n", is_program=True)
    put(home / "work" / beside / "part", "")
    put(home / "work" / "src" / "corp" / "other" / ".git" / "HEAD", "")
    monkeypatch.setenv("PATH", f"{home}/work/bin:/usr/bin:/bin")
    assert inside("tool && ! ls ~/work/src 2>/dev/null").output == "found"
