// Adds a reporter to Jest's configuration once that is read, since --reporters would replace the project's.
'use strict';
const journal = require('./journal.cjs');
const { selection } = journal;

class Reporter {
  onRunStart() {
    this.run = journal.open('jest');
  }

  onTestResult(_test, { testFilePath: file, testResults: tests, testExecError: error, failureMessage }) {
    for (const test of tests) {
      const outcome = test.status === 'failed' || (test.status === 'passed' && !test.failing) ? test.status : 'skipped';
      this.run.result(file, [...test.ancestorTitles, test.title], outcome, (test.failureMessages || []).join('\n'));
    }
    if (!error) return;
    const message = failureMessage || journal.describeError(error);
    if (tests.length) this.run.result(file, [], 'failed', message);
    else this.run.loadError(file, message);
  }

  onRunComplete(_contexts, results) {
    this.run.end(!results.wasInterrupted && !results.runExecError);
  }
}

function adjusted(configs) {
  const global = configs.globalConfig;
  if (global.listTests || global.watch || global.watchAll || !journal.claim()) return configs;
  const reporters = [...(global.reporters || [['default', {}]]), [__filename, {}]];
  const changes = { reporters, bail: 0 };
  let projects = configs.configs;
  if (selection) {
    changes.passWithNoTests = true;
    changes.coverageThreshold = undefined;
    changes.testNamePattern = global.testNamePattern || selection.namePattern();
    const others = `^(?!${selection.files.source})`;
    projects = projects.map((project) =>
      Object.freeze({ ...project, testPathIgnorePatterns: [...project.testPathIgnorePatterns, others] }));
  }
  return { ...configs, configs: projects, globalConfig: Object.freeze({ ...global, ...changes }) };
}

// Jest loads this file as the reporter.
module.exports = Reporter;
Reporter.watched = (jestConfig) => {
  function readConfigs(...given) {
    const configs = jestConfig.readConfigs(...given);
    return typeof configs.then === 'function' ? configs.then(adjusted) : adjusted(configs);
  }
  return jestConfig.readConfigs ? Object.create(jestConfig, { readConfigs: { value: readConfigs } }) : jestConfig;
};
