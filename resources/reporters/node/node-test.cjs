// Listens to the events of Node's own runner. With --test-reporter, the project's reporters would have to go,
// and a file that is run without --test, or by `run()`, would be missed.
'use strict';
const { ChildProcess } = require('child_process');
const EventEmitter = require('events');
const path = require('path');
const { Readable } = require('stream');
const { fileURLToPath } = require('url');
const journal = require('./journal.cjs');
const { selection } = journal;

const ERRORS_KEPT = 4000;
const asPath = (file) => (!file ? '' : file.startsWith('file:') ? fileURLToPath(file) : path.resolve(file));
const isWholeFile = (data) => data.nesting === 0 && Boolean(data.file) && asPath(data.name) === asPath(data.file);

function messageOf({ details }) {
  const error = details && details.error;
  return error ? journal.describeError(error.cause === undefined ? error.message : error.cause) : '';
}

class Listener {
  constructor() {
    this.run = journal.open('node:test');
    this.entryFiles = new Set();
    this.leftOut = new Set();
    this.filesWithTests = new Set();
    this.errorOutput = new Map();
    // Tests that have ended and whose parent has not, by their depth.
    this.ended = [];
    this.isComplete = true;
    this.hasPlan = false;
    process.on('exit', () => this.run.end(this.isComplete && this.hasPlan));
  }

  hear(type, data) {
    if (type === 'test:enqueue' && isWholeFile(data)) this.entryFiles.add(journal.real(asPath(data.file)));
    if (type === 'test:plan' && data.nesting === 0) this.hasPlan = true;
    if (type === 'test:stderr') {
      const file = asPath(data.file);
      this.errorOutput.set(file, ((this.errorOutput.get(file) || '') + data.message).slice(-ERRORS_KEPT));
    }
    if (type !== 'test:pass' && type !== 'test:fail') return;
    const test = { data, hasFailed: type === 'test:fail', children: this.ended.splice(data.nesting + 1).flat() };
    if (isWholeFile(data)) this.reportFile(test);
    else if (data.nesting === 0) this.reportTest(test, [], null);
    else (this.ended[data.nesting] = this.ended[data.nesting] || []).push(test);
  }

  // Node reports a file that has no tests of its own, or that ends badly.
  reportFile({ data, hasFailed, children }) {
    const file = asPath(data.file);
    const message = `${this.errorOutput.get(file) || ''}\n${messageOf(data)}`;
    // Node 18 nests a file's tests in it.
    if (children.length) children.forEach((child) => this.reportTest(child, [], null));
    else if (this.leftOut.has(file)) return;
    else if (!hasFailed) this.run.result(file, [], 'passed');
    else if (!this.filesWithTests.has(file)) this.run.loadError(file, message);
    else {
      this.run.result(file, [], 'failed', message);
      this.isComplete = false;
    }
  }

  reportTest({ data, hasFailed, children }, above, family, isInSkipped = false) {
    const [file, titles, { type, error }] = [asPath(data.file), [...above, data.name], data.details || {}];
    const isSkipped = isInSkipped || [data.skip, data.todo, data.expectFailure].some((mark) => mark || mark === '');
    const failsItself = hasFailed && !(error && error.failureType === 'subtestsFailed');
    const outcome = isSkipped ? 'skipped' : hasFailed ? 'failed' : 'passed';
    const isSuite = type === 'suite';
    this.filesWithTests.add(file);
    if (!isSuite || failsItself || (isSkipped && !children.length)) {
      this.run.result(file, titles, outcome, messageOf(data), family || []);
    }
    for (const child of children) this.reportTest(child, titles, family || (isSuite ? null : titles), isSkipped);
  }

  // The runner starts a Node for each file. One that is not wanted is given nothing to do.
  narrow() {
    const { spawn } = ChildProcess.prototype;
    const listener = this;
    ChildProcess.prototype.spawn = function (options) {
      const file = asPath(options.args[options.args.length - 1]);
      // A test that a helper defines is reported under the helper, and we do not know who calls that.
      const knowsAll = selection.filesOfTests.every((one) => [...listener.entryFiles].some((entry) => one.test(entry)));
      if (knowsAll && listener.entryFiles.has(journal.real(file)) && !selection.wantsFile(file)) {
        listener.leftOut.add(file);
        options.args = [options.args[0], '--eval', '0'];
      }
      return spawn.apply(this, arguments);
    };
  }
}

exports.attach = () => {
  let listener, stream;
  function start() {
    if (!journal.claim()) return;
    listener = new Listener();
    const options = [...process.execArgv, process.env.NODE_OPTIONS || ''].join(' ');
    if (selection && !/--test-coverage-(lines|branches|functions)/.test(options)) listener.narrow();
  }
  // Older ones have no runner.
  if (parseInt(process.versions.node, 10) < 18) return;
  if (process.execArgv.includes('--test')) start();
  Object.defineProperty(Readable.prototype, 'emit', {
    configurable: true,
    writable: true,
    value(type, data) {
      if (typeof type === 'string' && type.startsWith('test:') && this.constructor.name === 'TestsStream') {
        if (!listener) start();
        stream = stream || this;
        if (listener && this === stream) listener.hear(type, data);
      }
      return EventEmitter.prototype.emit.apply(this, arguments);
    },
  });
};
