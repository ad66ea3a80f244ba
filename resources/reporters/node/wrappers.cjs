// The programs around a runner: package managers, cross-env, task runners and coverage tools.
'use strict';
const { ChildProcess } = require('child_process');
const path = require('path');
const journal = require('./journal.cjs');

// They set their children's variables, and Yarn puts a `node` of its own before our shim.
function keepChildrenWatched() {
  const { spawn } = ChildProcess.prototype;
  const names = ['NODE_OPTIONS', 'PYTHONPATH', 'PATH'].filter((name) => journal.added[name]);
  ChildProcess.prototype.spawn = function (options) {
    if (!journal.isClaimed() && options && Array.isArray(options.envPairs)) {
      for (const name of names) {
        const index = options.envPairs.findIndex((pair) => pair.startsWith(`${name}=`));
        if (index >= 0) {
          options.envPairs[index] = `${name}=${journal.inFront(name, options.envPairs[index].slice(name.length + 1))}`;
        } else if (name !== 'PATH') {
          options.envPairs.push(`${name}=${journal.added[name]}`);
        }
      }
    }
    return spawn.apply(this, arguments);
  };
}

// A part of the tests cannot be held to the coverage of all.
function liftCoverageThresholds(main) {
  const home = path.dirname(path.dirname(main));
  const pass = async () => {};
  if (main.endsWith('/c8/bin/c8.js')) require(path.join(home, 'lib/commands/check-coverage')).checkCoverages = pass;
  if (main.endsWith('/nyc/bin/nyc.js')) require(home).prototype.checkCoverage = pass;
}

exports.attach = (main) => {
  keepChildrenWatched();
  // pnpm 10 reads only this name, of which npm would warn.
  if (/\/pnpm\.[cm]?js$/.test(main) && journal.added.pnpm_config_bail) process.env.npm_config_bail = 'false';
  if (journal.selection) liftCoverageThresholds(main);
};
