import os
import shutil
import sys

import pytest

from kanban_desktop.delivery.worktree_setup import SetupError
from kanban_desktop.projects import worktree_variables
from tests.helpers import configure, git, set_checks
from tests.projects.helpers import Worktree, commit, need, sh, write

TAKEN = {
    "src/shop/_version.py": "VERSION = '1'",
    "src/shop/fast.cpython-311-x86_64-linux-gnu.so": "",
    "src/shop/tables/prices.json": "{}",
    "src/shop/login_pb2.py": "# Generated. DO NOT EDIT!\ntoken = 'token'",
    "src/shop.egg-info/PKG-INFO": "",
    "api/generated/client.ts": "",
    "Cargo.lock": "",
}
LEFT = {
    ".env": "KEY=1",
    "src/shop/.env.local": "KEY=1",
    "src/shop/local_settings.py": "DEBUG = True",
    "src/shop/mail.py": "PASSWORD = 'hunter2'",
    "src/shop/account.json": '{"private_key": "abcdef"}',
    "src/shop/server.pem": "",
    "api/generated/env.ts": "export const DB = 1",
    "src/shop/price.cpython-311-x86_64-linux-gnu.so": "",
    "src/shop/__pycache__/price.cpython-311.pyc": "",
    "api/index.js": "",
    "build/lib/shop/_version.py": "",
    "dist/index.js": "",
    "notes.py": "",
}


def test_generated_files_are_there_but_no_secret_and_no_stale_output(project):
    ignored = ["*.egg-info/", "tables/", "generated/", "build/", "dist/", "__pycache__/", *TAKEN, *LEFT]
    write(
        project,
        {
            "src/shop/__init__.py": "",
            "src/shop/price.py": "",
            "api/index.ts": "",
            ".gitignore": "\n".join(ignored),
        },
    )
    commit(project)
    write(project, TAKEN | LEFT | {"src/shop/uncommitted.py": ""})
    card = Worktree(project)
    assert {name for name in [*TAKEN, *LEFT, "src/shop/uncommitted.py"] if (card.top / name).exists()} == set(
        TAKEN
    )


def test_nothing_that_was_put_there_is_committed_even_with_no_gitignore(project, tmp_path):
    write(project, {"package.json": {}, "Cargo.toml": "", "shop/__init__.py": ""})
    commit(project)
    write(project, {"node_modules/a/index.js": "", "shop/_version.py": "", "my [keys].env": "KEY=1"})
    write(tmp_path, {"config/git/ignore": "*.swp\n"})
    configure("worktrees.copy", ["*.env"])
    configure("worktrees.setup", ["touch", "left-by-setup"])
    card = Worktree(project)
    assert (card.top / "shop/_version.py").exists()
    card.agent("rm node_modules/.gitignore && mkdir target && touch target/a work.txt work.swp")
    assert card.changes() == ["work.txt"]
    assert card.agent("git add -A && git diff --cached --name-only") == "work.txt"
    card.agent("git add -f node_modules shop")
    assert card.changes() == ["work.txt"]
    # Another repository, as a test of the project might make.
    assert "target" in card.agent(
        f"git init -q {tmp_path}/other && cd {tmp_path}/other && touch target && git status -s"
    )


def test_make_builds_a_generated_file_again_from_the_cards_source(project):
    need("make")
    rule = "test: version.txt\n\t@cat version.txt\nversion.txt: version.in\n\t@cp version.in version.txt\n"
    write(project, {"Makefile": rule, "version.in": "1", ".gitignore": "version.txt"})
    commit(project)
    sh(project, "make test")
    card = Worktree(project, ensure=False)
    write(card.top, {"version.in": "2"})
    card.ensure()
    assert card.check("make", "test") == "2"


def test_the_setup_runs_again_when_it_or_a_lockfile_changes(project, tmp_path):
    write(project, {"Gemfile.lock": "1", "code.rb": ""})
    commit(project)
    configure("worktrees.setup", ["true"])
    card = Worktree(project)
    write(card.top, {"code.rb": "changed"})
    card.ensure()
    assert card.commands == ["true"]
    write(card.top, {"Gemfile.lock": "2"})
    card.ensure()
    assert card.commands == ["true", "true"]
    configure("worktrees.setup", ["false"])
    for _ in range(2):
        with pytest.raises(SetupError, match="setup command failed"):
            card.ensure()


def test_the_setting_turns_it_off(project):
    write(project, {"package.json": {}, "pyproject.toml": "", ".gitignore": ".venv\n"})
    commit(project)
    write(project, {"node_modules/a/index.js": "", ".venv/bin/python": ""})
    configure("worktrees.environment", False)
    card = Worktree(project)
    assert not {"node_modules", ".venv"} & set(os.listdir(card.top))
    assert worktree_variables.program_in(project, card.folder, ".venv/bin/python") == str(
        project / ".venv/bin/python"
    )


def test_absolute_paths_into_the_checkout_lead_into_the_worktree(project):
    write(project, {"check.sh": "#!/bin/sh\necho old", "tests/a.txt": ""})
    (project / "check.sh").chmod(0o755)
    commit(project)
    card = Worktree(project)
    write(card.top, {"check.sh": "#!/bin/sh\necho new"})
    assert card.check(project / "check.sh") == "new"
    assert (
        worktree_variables.argument_in(project, card.folder, f"--root={project}/tests")
        == f"--root={card.top}/tests"
    )
    assert worktree_variables.argument_in(project, card.folder, "/etc") == "/etc"
    assert (
        card.check(
            "sh", "-c", worktree_variables.argument_in(project, card.folder, f"cd '{project}' && ./check.sh")
        )
        == "new"
    )
    assert worktree_variables.program_in(project, card.folder, sys.executable) == sys.executable


def test_work_in_place_has_the_persons_own_variables(project):
    assert worktree_variables.for_worktree(project, project, {"PATH": "/bin"}, for_agent=True) == {
        "PATH": "/bin"
    }


def test_a_submodule_has_the_files_of_the_commit_that_the_worktree_names(project, tmp_path):
    write(cases := tmp_path / "cases", {"case.txt": "1"})
    commit(cases)
    git(project, "init", "-q", "-b", "main")
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", str(cases), "tests/cases")
    commit(project)
    write(project, {"tests/cases/case.txt": "2"})
    commit(project / "tests/cases")
    card = Worktree(project)
    assert (card.top / "tests/cases/case.txt").read_text() == "1"
    assert card.changes() == []
    assert card.agent("git add -A && git status --short") == ""
    card.remove()
    assert not card.top.exists()


def test_a_shared_cargo_target_gives_no_other_trees_result(project, tmp_path, monkeypatch):
    need("cargo")
    main = 'fn main() {{ println!("{}"); }}'
    write(
        project,
        {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n', "src/main.rs": main.format(1)},
    )
    commit(project)
    monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "shared"))
    card = Worktree(project)
    write(card.top, {"src/main.rs": main.format(2)})
    sh(project, "cargo run -q --offline")
    assert card.check("cargo", "run", "-q", "--offline") == "2"
    assert sh(project, "cargo run -q --offline") == "1"


def test_an_extension_is_built_again_when_its_source_changes(project):
    setup = "import shutil; shutil.copy('shop/fast.c', 'shop/fast.so')"
    write(project, {"setup.py": setup, "shop/__init__.py": "", "shop/fast.c": "1", ".gitignore": "*.so\n"})
    commit(project)
    sh(project, "python3 setup.py && python3 -m venv --without-pip .venv")
    (next(project.glob(".venv/lib/*/site-packages")) / "setuptools-70.dist-info").mkdir()
    set_checks(project, tests=["python", "-m", "unittest"])
    card = Worktree(project)
    assert card.commands == []
    for source in "21":
        write(card.top, {"shop/fast.c": source})
        card.ensure()
        assert (card.top / "shop/fast.so").read_text() == source


def test_an_environment_that_came_with_the_clone_is_not_run(project, tmp_path):
    write(
        project,
        {
            "pyproject.toml": "",
            ".venv/pyvenv.cfg": "version = 3.11.0\n",
            ".venv/lib/python3.11/site-packages/a.py": "",
        },
    )
    write(project, {".venv/bin/python": f"#!/bin/sh\n{shutil.which('touch')} {tmp_path}/ran\n"})
    (project / ".venv/bin/python").chmod(0o755)
    commit(project)
    assert Worktree(project).changes() == []
    assert not (tmp_path / "ran").exists()


def test_compiled_dependencies_are_reused_and_the_projects_own_crate_is_not(project, tmp_path, monkeypatch):
    need("cargo")
    package = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
    write(coins := tmp_path / "coins", {"Cargo.toml": package.format("coins"), "src/lib.rs": ""})
    commit(coins)
    manifest = package.format("shop") + f'[dependencies]\ncoins = {{ git = "{coins.as_uri()}" }}\n'
    main = 'fn main() {{ println!("{}"); }}'
    write(
        project, {"Cargo.toml": manifest, "src/main.rs": main.format(1), ".gitignore": "target\nCargo.lock\n"}
    )
    commit(project)
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    card = Worktree(project, ensure=False)
    write(card.top, {"src/main.rs": main.format(2)})
    sh(project, "cargo build")
    card.ensure()
    output = card.agent("cargo run 2>&1")
    assert output.endswith("\n2")
    assert "Compiling coins" not in output
    card.remove()
    shutil.rmtree(project / "target")
    output = Worktree(project, "next").agent("cargo run 2>&1")
    assert output.endswith("\n1")
    assert "Compiling coins" not in output


def test_manifests_that_the_checks_do_not_use_install_nothing(project):
    write(
        project, {"package.json": {"devDependencies": {"prettier": "3"}}, "requirements.txt": "no-such-thing"}
    )
    write(project, {"Makefile": "test:\n\tgo test ./...\n"})
    commit(project)
    set_checks(project, tests=["make", "test"])
    assert Worktree(project).commands == []
