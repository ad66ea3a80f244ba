import json
import os

import pytest

from kanban_desktop.delivery.worktree_setup import SetupError
from tests.helpers import set_checks
from tests.projects.helpers import Worktree, commit, contents_of, need, npm_tarball, sh, write

PRICE = ["-p", "require('@shop/core')"]
BUILD = """
const fs = require('fs')
fs.mkdirSync('dist')
fs.writeFileSync('dist/index.js', 'module.exports = ' + eval(fs.readFileSync('price.txt', 'utf8')))
"""


def workspace(project, tmp_path, tool="npm", core=None):
    need("node", tool)
    needs = {
        "@shop/core": "workspace:*" if tool == "pnpm" else "1.0.0",
        "coins": npm_tarball(tmp_path, "coins"),
    }
    write(
        project,
        {
            "package.json": {"private": True, "workspaces": ["packages/*"]},
            "packages/core/package.json": {"name": "@shop/core", "version": "1.0.0", **(core or {})},
            "packages/core/index.js": "module.exports = 1",
            "packages/app/package.json": {"name": "app", "version": "1.0.0", "dependencies": needs},
            **({"pnpm-workspace.yaml": "packages: ['packages/*']\n"} if tool == "pnpm" else {}),
        },
    )
    sh(project, f"{tool} install --offline")
    commit(project, ".", ":!*node_modules*")
    set_checks(project, tests=[tool, "test"])


@pytest.mark.parametrize("tool", ["npm", "pnpm", "yarn"])
def test_a_workspace_uses_the_worktrees_packages_and_its_own_copy_of_the_rest(project, tmp_path, tool):
    workspace(project, tmp_path, tool)
    before, card = contents_of(project), Worktree(project)
    write(card.folder, {"packages/core/index.js": "module.exports = 2"})
    assert card.check("node", *PRICE, cwd="packages/app") == "2"
    card.agent("""cd packages/app && echo 'module.exports = 9' > "$(node -p 'require.resolve("coins")')" """)
    assert card.check("coins", cwd="packages/app") == "9"
    assert card.commands == []
    assert card.agent("git add -A && git diff --cached --name-only") == "packages/core/index.js"
    assert contents_of(project) == before
    card.remove()
    assert not card.top.exists()
    assert Worktree(project, "next").check("coins", cwd="packages/app") == "coins"


@pytest.mark.parametrize("tool", ["npm", "pnpm"])
@pytest.mark.long
def test_a_changed_lockfile_is_installed(project, tmp_path, tool):
    workspace(project, tmp_path, tool)
    before, card = contents_of(project), Worktree(project)
    card.agent(f"cd packages/app && {tool} add '{npm_tarball(tmp_path, 'stamps')}'")
    assert contents_of(project) == before
    commit_id = card.agent("git commit -qam Add && git rev-parse HEAD")
    sh(project, f"git merge -q {commit_id}")
    other = Worktree(project, "other")
    assert other.check("stamps", cwd="packages/app") == "stamps"
    assert other.changes() == []


def test_links_and_nested_packages_lead_nowhere_outside_the_worktree(project, tmp_path):
    need("node")
    write(tmp_path, {"linked/index.js": "module.exports = 'linked'"})
    write(project, {"web/package.json": {}, "web/lib/index.js": "module.exports = 1"})
    commit(project)
    write(
        project / "web/node_modules",
        {
            "a/index.js": "module.exports = require('b')",
            "a/node_modules/b/index.js": "module.exports = 'b'",
            ".cache/stale": "",
        },
    )
    (project / "web/node_modules/own").symlink_to(project / "web/lib")
    (project / "web/node_modules/linked").symlink_to("../../../linked")
    card = Worktree(project)
    write(card.folder, {"web/lib/index.js": "module.exports = 2"})
    assert card.check("node", "-p", "['own', 'a', 'linked'].map(require).join()", cwd="web") == "2,b,linked"
    assert all(path.resolve().is_relative_to(card.top) for path in card.top.rglob("*"))
    assert not (card.top / "web/node_modules/.cache").exists()


def test_a_copy_of_a_local_dependency_follows_the_card(project):
    need("node")
    write(
        project,
        {"package.json": {"dependencies": {"own": "file:./own"}}, "own/index.js": "module.exports = 1"},
    )
    commit(project)
    write(project, {"node_modules/own/index.js": "module.exports = 1"})
    card = Worktree(project)
    write(card.folder, {"own/index.js": "module.exports = 2"})
    card.ensure()
    assert card.check("node", "-p", "require('own')") == "2"


def test_built_output_is_copied_while_it_is_current_and_else_built(project, tmp_path):
    write(project, {".gitignore": "dist\n", "packages/core/price.txt": "1", "packages/core/build.js": BUILD})
    workspace(project, tmp_path, core={"main": "dist/index.js", "scripts": {"build": "node build.js"}})
    sh(project / "packages/core", "node build.js")
    card = Worktree(project)
    assert (card.check("node", *PRICE), card.commands) == ("1", [])
    write(card.folder, {"packages/core/price.txt": "2"})
    card.ensure()
    assert card.check("node", *PRICE) == "2"
    write(card.folder, {"packages/core/price.txt": "("})
    with pytest.raises(SetupError, match="SyntaxError"):
        card.ensure()
    # A landing leaves the checkout's output older than its sources.
    write(project, {"packages/core/price.txt": "3"})
    commit(project, "packages/core/price.txt")
    assert Worktree(project, "next").check("node", *PRICE) == "3"


def test_with_nothing_installed_only_what_the_checks_use_is_installed(project, tmp_path):
    need("npm")
    manifest = {"devDependencies": {"coins": npm_tarball(tmp_path, "coins")}}
    write(project, {"package.json": manifest, "site/package.json": manifest})
    commit(project)
    set_checks(project, tests=["npm", "test"])
    card = Worktree(project)
    assert card.check("coins") == "coins"
    assert card.changes() == []
    assert not (card.top / "site/node_modules").exists()
    assert not (project / "node_modules").exists()


def test_a_package_manager_that_is_missing_is_named(project, only_programs):
    write(project, {"package.json": {"dependencies": {"coins": "1"}}, "pnpm-lock.yaml": ""})
    commit(project)
    set_checks(project, tests=["pnpm", "test"])
    only_programs()
    with pytest.raises(SetupError, match="pnpm is not on your PATH"):
        Worktree(project)


def test_plug_n_play_still_finds_yarns_global_cache(project, tmp_path):
    write(project, {"package.json": {"packageManager": "yarn@4.1.0"}})
    commit(project)
    places = [
        "./packages/a/",
        "../cache/a.zip/node_modules/a/",
        "./.yarn/__virtual__/a-virtual-1/2/cache/a.zip/",
    ]
    write(project, {".pnp.data.json": json.dumps({"all": [{"packageLocation": one} for one in places]})})
    card = Worktree(project)
    own, cached, virtual = (
        one["packageLocation"] for one in json.loads((card.top / ".pnp.data.json").read_text())["all"]
    )
    assert own == "./packages/a/"
    assert os.path.normpath(card.top / cached) == str(tmp_path / "cache/a.zip/node_modules/a")
    steps, rest = virtual.removeprefix("./.yarn/__virtual__/a-virtual-1/").split("/", 1)
    assert os.path.normpath(card.top / ".yarn" / ("../" * int(steps)) / rest) == str(tmp_path / "cache/a.zip")


def test_a_project_inside_a_larger_workspace_has_its_packages(tmp_path):
    write(top := tmp_path / "repository", {"package.json": {"workspaces": ["app"]}, "app/package.json": {}})
    commit(top)
    write(top, {"node_modules/coins/index.js": "module.exports = 'coins'"})
    assert Worktree(top / "app").check("node", "-p", "require('coins')") == "coins"


@pytest.mark.parametrize(
    ("script", "is_needed"), [("vitest run", True), ("vitest run src", False), ("tsc && vitest", False)]
)
def test_built_output_is_there_only_for_tests_that_import_it_unbuilt(project, script, is_needed):
    tests = {"src/a.test.js": "import a from './a.js'", "test-lib/a.test.js": "import a from '../lib/a.js'"}
    write(
        project,
        {"package.json": {"main": "lib/a.js", "scripts": {"test": script}}, ".gitignore": "lib", **tests},
    )
    commit(project)
    write(project, {"lib/a.js": ""})
    set_checks(project, tests=["npm", "test"])
    assert (Worktree(project).top / "lib/a.js").exists() == is_needed
