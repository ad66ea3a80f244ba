import base64
import hashlib
import os
import shutil

import pytest

from kanban_desktop.delivery.worktree_setup import SetupError
from kanban_desktop.projects import install_digest, virtualenvs
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import check_profile
from tests.helpers import add_for_ai, configure, git, read, set_checks
from tests.projects.helpers import (
    PYPROJECT,
    Worktree,
    commit,
    contents_of,
    need,
    python_project,
    sh,
    shop_code,
    write,
)

PRICE = ["-c", "import shop; print(shop.PRICE)"]
WITH_STAMPS = PYPROJECT.replace('["coins"]', '["coins", "stamps"]')


def install(folder, what="-e .", venv=".venv"):
    need("uv")
    sh(folder, f"uv venv -q '{venv}' && uv pip install -q -p '{venv}' coins==1 pytest {what}")


def site_of(venv):
    return next(venv.glob("lib/*/site-packages"))


def checks_of(project):
    return check_profile.read(BoardFolder(project)).to_run()


@pytest.fixture
def source(project):
    """With no .gitignore."""
    python_project(project)
    commit(project)
    set_checks(project, tests=[".venv/bin/python", "-m", "pytest"])
    return project


@pytest.fixture
def installed(source):
    install(source)
    return source


def changed(project, name="card", price=2):
    card = Worktree(project, name)
    write(card.folder, {"src/shop/__init__.py": shop_code(price)})
    return card


@pytest.mark.parametrize("is_huge", [False, True])
@pytest.mark.parametrize("what", ["-e .", "-e . -C shape=finder", "."])
def test_every_kind_of_install_imports_the_worktrees_code(source, monkeypatch, what, is_huge):
    install(source, what)
    if is_huge:
        monkeypatch.setattr(virtualenvs, "MOST_FILES", 1)
    before, card = contents_of(source), changed(source)
    assert card.check(".venv/bin/python", *PRICE) == "2"
    assert card.check(source / ".venv/bin/python", *PRICE) == "2"
    assert card.check("shop") == "2"
    assert card.check("pytest") == "2"
    assert card.changes() == ["src/shop/__init__.py"]
    assert card.commands == []
    assert contents_of(source) == before


def test_a_module_that_the_card_deleted_is_not_found_in_the_checkout(installed, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(installed / "src"))
    card = Worktree(installed)
    (card.folder / "src/old.py").unlink()
    assert "No module named 'old'" in card.check("python", "-c", "import old")


def test_the_version_module_of_a_plain_install_is_there(source):
    install(source, ".")
    card = Worktree(source)
    assert card.check("python", "-c", "from shop._version import VERSION; print(VERSION)") == "built"


def test_an_egg_link_and_its_egg_info_lead_into_the_worktree(source):
    install(source, "")
    write(
        site_of(source / ".venv"),
        {"shop.egg-link": f"{source}/src\n../", "easy-install.pth": f"{source}/src\n"},
    )
    write(source, {"src/shop.egg-info/PKG-INFO": "Name: shop\nVersion: 7\n"})
    card = changed(source)
    assert card.check("python", *PRICE) == "2"
    assert card.check("python", "-c", "from importlib.metadata import version; print(version('shop'))") == "7"
    assert card.changes() == ["src/shop/__init__.py"]


def test_a_package_that_is_linked_into_the_environment_leads_into_the_worktree(source):
    install(source, "")
    (site_of(source / ".venv") / "shop").symlink_to(source / "src/shop")
    assert changed(source).check("python", *PRICE) == "2"


@pytest.mark.parametrize("program", ["pytest", "{venv}/bin/pytest"])
def test_an_environment_outside_the_project_gets_a_stand_in(source, tmp_path, monkeypatch, program):
    install(source, venv=(venv := tmp_path / "envs" / "shöp"))
    if program == "pytest":
        monkeypatch.setenv("VIRTUAL_ENV", str(venv))
        monkeypatch.setenv("PATH", f"{venv}/bin:{os.environ['PATH']}")
    set_checks(source, tests=[program := program.format(venv=venv)])
    assert changed(source).check(program) == "2"


def test_poetrys_environment_is_found_in_its_cache(source, tmp_path):
    key = base64.urlsafe_b64encode(hashlib.sha256(bytes(source)).digest()).decode()[:8]
    install(source, venv=tmp_path / f"cache/pypoetry/virtualenvs/shop-{key}-py3.11")
    set_checks(source, tests=["poetry", "run", "pytest"])
    assert changed(source).agent('"$VIRTUAL_ENV/bin/pytest"') == "2"


def test_an_install_for_the_user_is_borrowed_and_never_changed(source, tmp_path):
    need("uv")
    sh(source, f"uv pip install -q -p python3 --prefix {tmp_path / 'user'} coins==1 pytest -e .")
    set_checks(source, tests=["pytest"])
    before, card = contents_of(tmp_path / "user"), changed(source)
    assert card.check("pytest") == "2"
    card.agent("uv pip install -q coins==2")
    assert card.check("python3", "-c", "import coins; print(coins.VERSION)") == "2"
    assert contents_of(tmp_path / "user") == before


def test_what_an_agent_installs_or_edits_stays_in_its_worktree(source, monkeypatch):
    need("uv")
    write(source, {"pyproject.toml": PYPROJECT + '[dependency-groups]\ndev = ["pytest"]\n'})
    sh(source, "uv sync -q")
    commit(source)
    set_checks(source, tests=["uv", "run", "pytest"])
    monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", str(source / ".venv"))
    before, card = contents_of(source), changed(source)
    assert card.check("uv", "run", "pytest") == "2"
    card.agent("uv sync -q --reinstall && uv add -q stamps && uv sync -q")
    card.agent("""echo 'VERSION = 9' >> "$(python -c 'import coins; print(coins.__file__)')" """)
    assert card.agent("command -v pip") == str(card.top / ".venv/bin/pip")
    assert contents_of(source) == before


def test_a_new_dependency_is_installed_once_for_all_worktrees(installed):
    card = Worktree(installed)
    write(card.folder, {"pyproject.toml": WITH_STAMPS})
    card.ensure()
    card.ensure()
    assert card.check("python", "-c", "import stamps") == ""
    assert len(card.commands) == 1
    # It lands, and the person has not installed it.
    write(installed, {"pyproject.toml": WITH_STAMPS})
    commit(installed)
    second, third = changed(installed, "second"), changed(installed, "third", 3)
    assert third.check("stamps") == "3"
    assert (len(second.commands), third.commands) == (1, [])
    assert not list(site_of(installed / ".venv").glob("stamps*"))


def test_a_new_version_that_landed_is_installed_though_the_checkout_has_the_same_files(installed):
    Worktree(installed)
    write(installed, {"pyproject.toml": PYPROJECT.replace('"coins"', '"coins>=2"')})
    commit(installed)
    assert Worktree(installed, "next").check("python", "-c", "import coins; print(coins.VERSION)") == "2"


def test_nothing_is_installed_until_the_checks_are_approved(installed):
    set_checks(installed, approved=False, tests=["python", "other.py"])
    card = Worktree(installed)
    write(card.folder, {"pyproject.toml": WITH_STAMPS})
    card.ensure()
    assert card.commands == []
    set_checks(installed, tests=["python", "other.py"])
    card.ensure()
    assert card.check("python", "-c", "import stamps") == ""


def test_a_dependency_that_cannot_be_installed_is_named(installed):
    card = Worktree(installed)
    write(card.folder, {"pyproject.toml": PYPROJECT.replace('"coins"', '"no-such-thing"')})
    with pytest.raises(SetupError, match="needs no-such-thing") as raised:
        card.ensure()
    assert raised.value.command_result.exit_code
    write(card.folder, {"pyproject.toml": PYPROJECT})
    card.ensure()
    assert card.check("shop") == "1"


def test_with_nothing_installed_uv_installs_for_the_worktree(source):
    need("uv")
    write(source, {"pyproject.toml": PYPROJECT + 'optional-dependencies = { test = ["pytest"] }\n'})
    sh(source, "uv lock -q")
    commit(source)
    set_checks(source, tests=["uv", "run", "pytest"])
    first, second = changed(source), changed(source, "second", 3)
    assert first.check("uv", "run", "pytest") == "2"
    assert second.check("uv", "run", "pytest") == "3"
    assert second.commands == []
    assert not (source / ".venv").exists()


def test_the_cards_scripts_and_version_are_followed(installed):
    card = changed(installed)
    write(card.folder, {"pyproject.toml": PYPROJECT.replace("{ shop =", "{ till =").replace('"1"', '"1.5"')})
    card.ensure()
    assert card.check("till") == "2"
    assert not (card.top / ".venv/bin/shop").exists()
    assert (
        card.check("python", "-c", "from importlib.metadata import version; print(version('shop'))") == "1.5"
    )


def test_each_folder_has_its_own_environment(project):
    for name, price in (("backend", 1), ("tools", 5)):
        python_project(project / name)
        write(project / name, {"src/shop/__init__.py": shop_code(price)})
        install(project / name)
    commit(project)
    card = Worktree(project)
    write(card.folder, {"backend/src/shop/__init__.py": shop_code(2)})
    assert card.check(".venv/bin/python", *PRICE, cwd="backend") == "2"
    assert card.check("pytest", cwd="tools") == "5"


def test_a_removed_worktrees_environment_serves_the_next_unless_it_was_changed(installed):
    first = changed(installed)
    inode = (site_of(first.top / ".venv") / "coins.py").stat().st_ino
    first.remove()
    second = changed(installed, "second", 3)
    assert (site_of(second.top / ".venv") / "coins.py").stat().st_ino == inode
    assert second.check("shop") == "3"
    second.agent(
        "echo 'VERSION = 9' >> .venv/lib/*/site-packages/coins.py".replace(
            "*", site_of(second.top / ".venv").parent.name
        )
    )
    second.remove()
    assert not second.top.exists()
    assert Worktree(installed, "third").check("python", "-c", "import coins; print(coins.VERSION)") == "1"


def test_what_the_person_installs_reaches_a_card_and_changes_the_state(installed):
    card, before = Worktree(installed), install_digest.of_checkout(installed)
    sh(installed, ".venv/bin/pytest")
    assert install_digest.of_checkout(installed) == before
    sh(installed, "uv pip install -q stamps")
    assert install_digest.of_checkout(installed) != before
    card.ensure()
    assert card.check("python", "-c", "import stamps") == ""


@pytest.mark.parametrize("where", ["../elsewhere", ".venv"])
def test_an_install_changes_the_state_of_a_check_that_names_its_python(installed, where):
    install(installed, "", venv := installed.parent / "elsewhere")
    set_checks(installed, tests=[str(venv / "bin" / "python"), "-m", "pytest"])
    before = install_digest.of_checkout(installed, checks_of(installed))
    sh(installed, f"uv pip install -q -p {where} stamps")
    assert install_digest.of_checkout(installed, checks_of(installed)) != before


@pytest.mark.parametrize("approved", [False, True])
def test_a_checks_python_is_started_for_the_state_only_once_it_is_approved(source, approved):
    write(source, {"tools/bin/python": "#!/bin/sh\ntouch started\n"})
    (source / "tools" / "bin" / "python").chmod(0o755)
    set_checks(source, approved=approved, tests=["tools/bin/python", "-m", "pytest"])
    install_digest.of_checkout(source, checks_of(source))
    assert (source / "started").exists() == approved


def test_an_environment_that_was_deleted_is_made_again(installed):
    card = changed(installed)
    shutil.rmtree(card.top / ".venv")
    card.ensure()
    assert card.check("shop") == "2"


def test_an_edit_in_the_same_second_is_not_hidden_by_bytecode(installed):
    card = changed(installed)
    times = (path := card.folder / "src/shop/__init__.py").stat()
    assert card.agent("shop") == "2"
    path.write_text(shop_code(3))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert card.check("shop") == "3"


def test_a_plain_install_by_the_setup_command_does_not_hide_later_changes(source):
    need("uv")
    configure(
        "worktrees.setup", ["sh", "-c", "[ -d .venv ] || (uv venv -q && uv pip install -q -p .venv . pytest)"]
    )
    card = changed(source)
    assert card.check("pytest") == "2"
    assert card.changes() == ["src/shop/__init__.py"]


@pytest.mark.parametrize("is_huge", [False, True])
def test_an_uninstall_does_not_follow_poetrys_absolute_paths(installed, monkeypatch, is_huge):
    site = site_of(installed / ".venv")
    listed = [site / "_shop.pth", installed / ".venv/bin/shop", *site.glob("shop-1.dist-info/*")]
    write(site, {"shop-1.dist-info/RECORD": "".join(f"{path},,\n" for path in listed)})
    if is_huge:
        monkeypatch.setattr(virtualenvs, "MOST_FILES", 1)
    before, card = contents_of(installed), Worktree(installed)
    card.agent("uv pip uninstall -q shop")
    assert not (card.top / ".venv/bin/shop").exists()
    assert contents_of(installed) == before


@pytest.mark.long
def test_the_loop_judges_the_cards_code_under_a_profile_of_the_last_release(installed, agent, live, run_loop):
    check = "import shop; assert shop.PRICE in (1, 2)"
    set_checks(installed, tests=[str(installed / ".venv/bin/python"), "-c", check])
    configure("loop.fix_attempts", 0)
    agent.does("""
        import subprocess
        if stage == 'implementation':
            write('src/shop/__init__.py', f'PRICE = {title}\\ndef main(): print(PRICE)\\n')
            write('seen.txt', subprocess.check_output('shop', text=True))
            subprocess.run(['git', 'add', '-A'], check=True)
        report()
    """)
    right, wrong = add_for_ai(live, "2"), add_for_ai(live, "3")
    run_loop()
    assert read(live, right).proof_kind.state != "failed"
    assert read(live, wrong).proof_kind.state == "failed"
    assert git(installed, "show", f"kanban/{right}:seen.txt") == "2\n"
    assert git(installed, "diff", "--name-only", "main", f"kanban/{right}").split() == [
        "seen.txt",
        "src/shop/__init__.py",
    ]
