import json

import pytest

from tests.proof.watching import Project, files, needs

pytestmark = [pytest.mark.long, needs("node", "npm", "pnpm", "yarn", "vitest", "jest", "mocha")]

TESTS = """
    describe('cart', () => {
      it('fails', () => { throw new Error('bad sum'); });
      it('passes', () => {});
      it('passes', () => {});
      it.skip('is skipped', () => {});
      it('sees nothing of ours', () => {
        if (JSON.stringify(process.env).includes("app's scratch")) throw new Error('leaked');
      });
    });
    describe('database', () => {
      SET_UP(() => { throw new Error('no database'); });
      it('is kept back', () => {});
    });
    for (const row of [1]) it(`row ${row}`, () => {});
"""
EXPECTED = {
    "a.test.js::cart > fails": "failed",
    "a.test.js::cart > passes": "passed",
    "a.test.js::cart > passes #2": "passed",
    "a.test.js::cart > is skipped": "skipped",
    "a.test.js::cart > sees nothing of ours": "passed",
    "a.test.js::database > is kept back": "failed",
    "a.test.js::row 1": "passed",
}
BROKEN = {"broken.test.js": "require('no-such-module');"}
TABLE = "it.each([5])('case %# is %i', () => {}); it.todo('is to do');"
OF_THE_TABLE = {
    "a.test.js::case 0 is 5": "passed",
    "a.test.js::is to do": "skipped",
    "broken.test.js": "failed",
}
NODE_TEST = "const { describe, it, before } = require('node:test');"


def package(script, **more):
    return json.dumps({"name": "shop", "version": "1.0.0", "scripts": {"test": script}, **more})


def check_details(result):
    assert result.code != 0
    assert result.report.is_complete
    assert "bad sum" in result["a.test.js::cart > fails"].message
    assert "bad sum" in result.output
    assert result["a.test.js::row 1"].family == "a.test.js::row ${row}"


def test_vitest_behind_npm_keeps_the_projects_reporters(tmp_path):
    texts = {
        "package.json": package("vitest --bail 1"),
        "vitest.config.mjs": "export default {test: {globals: true, reporters: ['dot', ['junit', {outputFile: 'own.xml'}]]}}",  # noqa: E501
        "a.test.js": TESTS.replace("SET_UP", "beforeAll")
        + TABLE
        + "it.fails('is expected to', () => { throw 1; });",
    }
    project = Project(tmp_path, texts | BROKEN).with_node_modules()
    result = project.run("npm test")
    assert result.outcomes == EXPECTED | OF_THE_TABLE | {"a.test.js::is expected to": "skipped"}
    check_details(result)
    assert result["broken.test.js"].is_load_error
    assert result["a.test.js::case 0 is 5"].family == "a.test.js::case %# is %i"
    assert "bad sum" in (project.folder / "own.xml").read_text()
    narrowed = project.run("node_modules/.bin/vitest", result.only("a.test.js::row 1"))
    assert (narrowed.code, narrowed.outcomes) == (0, {"a.test.js::row 1": "passed"})


def test_jest_behind_yarn_with_its_own_node_options(tmp_path):
    settings = {
        "reporters": ["default", "./own.js"],
        "collectCoverage": True,
        "collectCoverageFrom": ["own.js"],
        "coverageThreshold": {"global": {"lines": 100}},
        "cacheDirectory": "<rootDir>/cache",
    }
    texts = {
        "package.json": package("NODE_OPTIONS=--no-warnings jest --bail --runInBand", jest=settings),
        "own.js": "module.exports = class { onRunComplete() { console.log('own reporter'); } };",
        "a.test.js": TESTS.replace("SET_UP", "beforeAll") + TABLE,
    }
    project = Project(tmp_path, texts | BROKEN).with_node_modules()
    result = project.run("yarn --offline test")
    assert result.outcomes == EXPECTED | OF_THE_TABLE
    check_details(result)
    assert result["broken.test.js"].is_load_error
    assert "own reporter" in result.output
    narrowed = project.run("node_modules/.bin/jest", result.only("a.test.js::row 1"))
    assert (narrowed.code, narrowed.outcomes) == (0, {"a.test.js::row 1": "passed"})


def test_mocha(tmp_path):
    project = Project(tmp_path, {"a.test.js": TESTS.replace("SET_UP", "before")} | BROKEN).with_node_modules()
    result = project.run("node_modules/.bin/mocha --bail a.test.js")
    assert result.outcomes == EXPECTED
    check_details(result)
    narrowed = project.run("node_modules/.bin/mocha a.test.js", result.only("a.test.js::row 1"))
    assert (narrowed.code, narrowed.outcomes) == (0, {"a.test.js::row 1": "passed"})
    broken = project.run("node_modules/.bin/mocha a.test.js broken.test.js")
    assert broken["broken.test.js"].is_load_error
    assert not broken.report.is_complete


@pytest.mark.parametrize("line", ["node --test --test-reporter=spec a.test.js", "node a.test.js"])
def test_nodes_own_runner(tmp_path, line):
    nested = """
        it('starts a runner', async (t) => {
          require('child_process').spawnSync('node', ['--test', 'broken.test.js']);
          await t.test('subtest', () => {});
        });
    """
    result = Project(
        tmp_path, {"a.test.js": NODE_TEST + TESTS.replace("SET_UP", "before") + nested} | BROKEN
    ).run(line)
    assert result.outcomes == EXPECTED | {
        "a.test.js::database": "failed",
        "a.test.js::starts a runner": "passed",
        "a.test.js::starts a runner > subtest": "passed",
    }
    check_details(result)
    assert result["a.test.js::starts a runner > subtest"].family == "a.test.js::starts a runner"


def test_compiled_tests_go_by_their_source(tmp_path):
    compiled = NODE_TEST + "it('adds', () => {});\n//# sourceMappingURL=a.test.js.map\n"
    texts = {
        "src/a.test.ts": "",
        "out/a.test.js": compiled,
        "out/a.test.js.map": json.dumps({"version": 3, "sources": ["../src/a.test.ts"], "mappings": ""}),
        "out/broken.test.js": BROKEN["broken.test.js"],
    }
    result = Project(tmp_path, texts).run("node --test out/*.js", files("src/a.test.ts"))
    assert (result.code, result.outcomes) == (0, {"src/a.test.ts::adds": "passed"})


def test_workspaces_with_different_runners_make_one_report(tmp_path):
    texts = {
        "package.json": "{}",
        "pnpm-workspace.yaml": "packages: [api, web]",
        "api/package.json": package("node --test", name="api"),
        "api/a.test.js": NODE_TEST + "it('serves', () => {});",
        "api/broken.test.js": BROKEN["broken.test.js"],
        "web/package.json": package("vitest --globals", name="web"),
        "web/a.test.js": "it('renders', () => {});",
    }
    project = Project(tmp_path, texts).with_node_modules()
    result = project.run("pnpm --recursive --workspace-concurrency=1 test")
    assert result.code == 1
    assert result.report.runners == ("node:test", "vitest")
    assert result.outcomes == {
        "api/a.test.js::serves": "passed",
        "api/broken.test.js": "failed",
        "web/a.test.js::renders": "passed",
    }
    assert "no-such-module" in result["api/broken.test.js"].message
    narrowed = project.run("pnpm --recursive test", files("api/a.test.js"))
    assert (narrowed.code, narrowed.outcomes) == (0, {"api/a.test.js::serves": "passed"})
