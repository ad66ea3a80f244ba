// What the app asks of a run, and the file in which the run answers.
'use strict';
// By name, since tests replace these in their modules.
const { openSync, readFileSync, realpathSync, writeSync } = require('fs');
const path = require('path');
const { stringify } = JSON;
const { now } = Date;

const scratch = path.dirname(__dirname);
const { added, only } = JSON.parse(readFileSync(path.join(scratch, 'request.json'), 'utf8'));
const separator = (name) => (name === 'NODE_OPTIONS' ? ' ' : path.delimiter);
const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
const BETWEEN_TITLES = ' > ';
let isClaimed = false;

function real(file) {
  try {
    return realpathSync(file);
  } catch (error) {
    return file;
  }
}

function without(name, value) {
  return value.split(added[name] + separator(name)).join('').split(separator(name) + added[name]).join('')
    .split(added[name]).join('');
}

function inFront(name, value) {
  return [added[name], without(name, value || '')].filter(Boolean).join(separator(name));
}

// True for the first runner in this process. Any other, here or in a child, is started by a test.
function claim() {
  if (isClaimed) return false;
  isClaimed = true;
  for (const name of Object.keys(added)) {
    if (!(process.env[name] || '').includes(added[name])) continue;
    const rest = without(name, process.env[name]);
    if (rest) process.env[name] = rest;
    else delete process.env[name];
  }
  return true;
}

function open(runner) {
  const name = `${(now() / 1000).toFixed(6).padStart(20, '0')}-${process.pid}.jsonl`;
  let file;
  function write(event, values) {
    try {
      if (file === undefined) file = openSync(path.join(scratch, 'runs', name), 'a');
      writeSync(file, stringify({ event, ...values }) + '\n');
    } catch (error) {
      // The app then finds the report incomplete. The tests go on.
    }
  }
  write('start', { runner });
  return {
    begin: (file, titles) => write('begin', { file, name: titles.join(BETWEEN_TITLES) }),
    result(file, titles, outcome, message = '', family = []) {
      const [name, group] = [titles.join(BETWEEN_TITLES), family.join(BETWEEN_TITLES)];
      write('result', { file, name, outcome, message, family: group });
    },
    loadError: (file, message) => write('result', { file, outcome: 'failed', message, is_load_error: true }),
    end: (isComplete) => write('end', { is_complete: Boolean(isComplete) }),
  };
}

function describeError(error) {
  if (error === null || typeof error !== 'object') return String(error);
  const [message, stack] = [String(error.message || ''), String(error.stack || '')];
  return stack.includes(message) ? stack : `${message}\n${stack}`;
}

// A project may compile its TypeScript tests and run the output, which has their name in another folder.
function patternOf(file) {
  const [, stem] = /([^\\/]+)\.([cm]?ts|tsx)$/.exec(file) || [];
  return stem ? `${escaped(file)}|.*[\\\\/]${escaped(stem)}\\.[cm]?js` : escaped(file);
}

const anyOf = (files) => new RegExp(`^(${files.map(patternOf).join('|')})$`);

const selection = only && {
  files: anyOf([...only.files, ...Object.keys(only.tests)]),
  wholeFiles: anyOf(only.files),
  filesOfTests: Object.keys(only.tests).map((file) => anyOf([file])),
  wantsFile: (file) => selection.files.test(real(file)),
  wants: (file, titles) =>
    selection.wholeFiles.test(real(file)) ||
    Object.values(only.tests).some(
      (names, index) => names.includes(titles.join(BETWEEN_TITLES)) && selection.filesOfTests[index].test(real(file))),
  // One pattern holds for every file, so there is none if a whole file is wanted.
  namePattern() {
    const names = [].concat(...Object.values(only.tests));
    if (only.files.length || !names.length) return undefined;
    return `^ ?(${names.map((name) => name.split(BETWEEN_TITLES).map(escaped).join('( | > )')).join('|')})$`;
  },
};

module.exports = { added, claim, describeError, inFront, isClaimed: () => isClaimed, open, real, selection };
