// Every Node that a check starts loads this first, and it waits for a test runner. Node 12 must parse this folder.
'use strict';

function install() {
  const Module = require('module');
  const journal = require('./journal.cjs');
  const main = journal.real(process.argv[1] || '').replace(/\\/g, '/');

  if (/\/vitest\/(vitest\.mjs|dist\/cli(-wrapper)?\.m?js)$/.test(main)) require('./vitest.cjs').attach();
  require('./node-test.cjs').attach();
  require('./wrappers.cjs').attach(main);

  const load = Module._load;
  Module._load = function (request) {
    const exported = load.apply(this, arguments);
    if (request === 'jest-config') return require('./jest.cjs').watched(exported);
    if (/(^|[\\/])mocha(\.c?js)?$/.test(request)) require('./mocha-events.cjs').attach(exported);
    return exported;
  };
}

try {
  // A worker that is made before the runner starts, such as a loader's, is no run of its own.
  if (require('worker_threads').isMainThread) install();
} catch (error) {
  // The check is over, or this Node is built otherwise. The program runs unwatched.
}
