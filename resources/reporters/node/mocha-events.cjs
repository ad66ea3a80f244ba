// Listens to Mocha's runner. It takes only one reporter, which is the project's.
'use strict';
const path = require('path');
const journal = require('./journal.cjs');
const { selection } = journal;

const attached = new WeakSet();
const titlesOf = (test) => test.titlePath().filter(Boolean);
const fileOf = (test) => test.file || (test.parent && fileOf(test.parent)) || '';
const testsIn = (suite) => [].concat(suite.tests || [], ...(suite.suites || []).map(testsIn));

// Every file is still loaded, since any may hold hooks for all tests.
function prepare(suite) {
  suite.bail(false);
  if (selection) suite.tests = suite.tests.filter((test) => selection.wants(fileOf(test), titlesOf(test)));
  suite.suites.forEach(prepare);
}

function listen(runner, run) {
  const reported = new Set();
  let isComplete = true;
  function report(test, outcome, error) {
    reported.add(test);
    run.result(fileOf(test), titlesOf(test), outcome, error === undefined ? '' : journal.describeError(error));
  }
  runner.on('pass', (test) => report(test, 'passed'));
  runner.on('pending', (test) => report(test, 'skipped'));
  runner.on('fail', (test, error) => {
    const keptBack = test.type === 'hook' ? testsIn(test.parent).filter((one) => !reported.has(one)) : [];
    // In parallel mode a hook arrives without its suite's tests.
    if (test.type === 'hook' && !test.parent.tests) isComplete = false;
    for (const one of keptBack.length ? keptBack : [test]) report(one, 'failed', error);
  });
  runner.on('end', () => run.end(isComplete && !runner._abort));
}

exports.attach = (Mocha) => {
  if (typeof Mocha !== 'function' || !Mocha.prototype || !Mocha.prototype.loadFiles || attached.has(Mocha)) return;
  attached.add(Mocha);
  const { loadFilesAsync, run } = Mocha.prototype;
  let first;
  function isFirst(mocha) {
    if (journal.claim()) first = mocha;
    return mocha === first;
  }
  if (loadFilesAsync) {
    Mocha.prototype.loadFilesAsync = async function () {
      if (!isFirst(this)) return loadFilesAsync.apply(this, arguments);
      let loading = '';
      this.suite.on('pre-require', (_context, file) => (loading = path.resolve(file)));
      try {
        return await loadFilesAsync.apply(this, arguments);
      } catch (error) {
        journal.open('mocha').loadError(loading, journal.describeError(error));
        throw error;
      }
    };
  }
  Mocha.prototype.run = function () {
    if (!isFirst(this)) return run.apply(this, arguments);
    this.options.bail = false;
    if (selection) this.options.failZero = false;
    prepare(this.suite);
    // A reporter is made just before the first test starts, and is given the runner.
    const Theirs = this._reporter;
    this._reporter = new Proxy(Theirs, {
      construct(target, [runner, ...rest]) {
        listen(runner, journal.open('mocha'));
        return new target(runner, ...rest);
      },
    });
    try {
      return run.apply(this, arguments);
    } finally {
      this._reporter = Theirs;
    }
  };
};
