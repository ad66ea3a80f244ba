// Adds a reporter to Vitest's command line, and brings back the configured ones, which that replaces.
'use strict';
const path = require('path');
const { pathToFileURL } = require('url');
const journal = require('./journal.cjs');
const { selection } = journal;

const RUNS_NO_TESTS = ['bench', 'list', 'init', 'complete', '-h', '--help', '-v', '--version'];
const OURS = path.join(__dirname, 'vitest-reporter.mjs');
const manifest = path.join(journal.real(process.argv[1]).replace(/([\\/]dist)?[\\/][^\\/]+$/, ''), 'package.json');
let replacesReporters = false;

const messageOf = (task) => ((task.result && task.result.errors) || []).map(journal.describeError).join('\n');

async function builtInReporters() {
  const { exports } = require(manifest);
  for (const entry of [exports['./node'], exports['./reporters']].filter(Boolean)) {
    const loaded = await import(pathToFileURL(path.join(path.dirname(manifest), entry.default || entry.import)).href);
    if (loaded.ReportersMap) return loaded.ReportersMap;
  }
  return {};
}

async function configuredReporter(vitest, reference) {
  if (typeof reference !== 'string' && !Array.isArray(reference)) return reference;
  const [name, options = {}] = [].concat(reference);
  const builtIn = (await builtInReporters())[name];
  if (builtIn) return new builtIn(options);
  const id = name === 'html' ? '@vitest/ui/reporter' : name;
  const loaded = await (vitest.import ? vitest.import(id) : vitest.runner.executeId(id));
  return new loaded.default(options);
}

async function configuredReferences(vitest) {
  const listed = (config) => [].concat((config.test || {}).reporters || []);
  const { config } = vitest.vite || vitest.server;
  if (!listed(config).flat().includes(OURS)) return listed(config);
  // Vitest 5 has overwritten them with the command line's.
  if (!config.configFile) return [];
  const vite = await import(pathToFileURL(require.resolve('vite', { paths: [path.dirname(manifest)] })).href);
  const environment = { command: 'serve', mode: config.mode };
  const loaded = await vite.loadConfigFromFile(environment, config.configFile, config.root, 'silent').catch(() => null);
  return loaded ? listed(loaded.config) : [];
}

async function restoreReporters(vitest) {
  const references = await configuredReferences(vitest);
  if (!references.length) return;
  const restored = await Promise.all(references.map((reference) => configuredReporter(vitest, reference)));
  vitest.reporters.splice(0, 1, ...restored);
  await Promise.all(restored.map((reporter) => reporter.onInit && reporter.onInit(vitest)));
}

function narrow(vitest) {
  const { config, configOverride, runFiles } = vitest;
  config.passWithNoTests = true;
  for (const coverage of [config.coverage, vitest.coverageProvider && vitest.coverageProvider.options]) {
    if (coverage) coverage.thresholds = undefined;
  }
  const pattern = selection.namePattern();
  if (pattern && configOverride && !config.testNamePattern) configOverride.testNamePattern = new RegExp(pattern);
  vitest.runFiles = (specifications, ...rest) =>
    runFiles.call(vitest, specifications.filter((one) => selection.wantsFile(one.moduleId || one[1])), ...rest);
}

class Reporter {
  async onInit(vitest) {
    this.run = journal.open('vitest');
    this.isComplete = true;
    for (const { config } of [vitest, ...(vitest.projects || [])]) config.bail = 0;
    if (selection) narrow(vitest);
    if (replacesReporters) await restoreReporters(vitest);
  }

  // Before Vitest 4.
  onFinished(files = [], errors = []) {
    if (this.hasEnded) return;
    this.hasEnded = true;
    const byProject = (one, other) => String(one.projectName).localeCompare(String(other.projectName));
    for (const file of [...files].sort(byProject)) this.reportFile(file);
    if (errors.length) this.run.result('', ['Unhandled errors'], 'failed', errors.map(journal.describeError).join('\n'));
    this.run.end(this.isComplete);
  }

  onTestRunEnd(modules, errors, reason) {
    this.isComplete = reason !== 'interrupted';
    this.onFinished(modules.map((module) => module.task), errors);
  }

  reportFile(file) {
    if (!file.tasks.length && messageOf(file)) this.run.loadError(file.filepath, messageOf(file));
    else this.reportSuite(file.filepath, file, [], '');
  }

  reportSuite(file, suite, titles, inherited) {
    const own = messageOf(suite);
    const blamed = suite.tasks.map((task) => {
      const report = task.tasks ? this.reportSuite : this.reportTest;
      return report.call(this, file, task, [...titles, task.name], own || inherited);
    }).some(Boolean);
    if (own && !blamed) this.run.result(file, titles, 'failed', own);
    else if (titles.length && !suite.tasks.length) this.run.result(file, titles, 'skipped');
    return blamed;
  }

  // True if a failed hook kept it from running, which Vitest calls skipped.
  reportTest(file, test, titles, hookFailure) {
    const state = test.result && test.result.state;
    const isKeptBack = Boolean(hookFailure) && state !== 'pass' && state !== 'fail' && test.mode !== 'todo';
    if (state === 'fail' || isKeptBack) this.run.result(file, titles, 'failed', messageOf(test) || hookFailure);
    else if (state === 'pass') this.run.result(file, titles, test.fails ? 'skipped' : 'passed');
    else if (state === 'skip' || state === 'todo' || test.mode === 'skip' || test.mode === 'todo') {
      this.run.result(file, titles, 'skipped');
    } else this.isComplete = false;
    return isKeptBack;
  }
}

exports.attach = () => {
  const end = process.argv.includes('--') ? process.argv.indexOf('--') : process.argv.length;
  const given = process.argv.slice(2, end);
  const runsNoTests = given.some((word, index) => RUNS_NO_TESTS.includes(word) && (index === 0 || word[0] === '-'));
  if (runsNoTests || !journal.claim()) return;
  global[Symbol.for('kanban.vitest')] = Reporter;
  replacesReporters = !given.some((word) => /^--reporter(=|$)/.test(word));
  const ours = `--reporter=${OURS}`;
  process.argv.splice(end, 0, ...(replacesReporters ? ['--reporter=default', ours] : [ours]));
};
