// What the plugins for Node's runners share. Every Node process of the command loads it through
// NODE_OPTIONS, so it finds the runner wherever a script starts that, and does nothing in other programs.
'use strict';
const fs = require('fs');
const path = require('path');

const request = require('./request.json');

// A test has the same name on every system.
const slashed = (file) => file.split(path.sep).join('/');

// So that tests, and the programs that they start, see nothing of us.
function restoreEnvironment() {
  const options = (process.env.NODE_OPTIONS || '').replace(request.preload, '').trim();
  if (options) process.env.NODE_OPTIONS = options;
  else delete process.env.NODE_OPTIONS;
  if (slashed(process.env.PW_TEST_REPORTER || '').startsWith(slashed(__dirname))) delete process.env.PW_TEST_REPORTER;
  delete process.env.DEFLAKE_RESTARTED;
}

// The tests that the client named, as far as they are in this start's folder. Their files are relative to `root`.
class Selection {
  constructor(root, cwd = process.cwd()) {
    this.isOnly = request.mode === 'only';
    const isHere = ({ folder }) => (folder ? slashed(cwd).endsWith(`/${folder}`) : this.isOnly) || cwd === path.resolve(request.cwd || '.', folder);
    this.titles = new Map();
    for (const test of request.tests.filter(isHere)) {
      // A report of the user's may have no files, and then a title is all that tells tests apart.
      const named = test.file || (/\.[cm]?[jt]sx?$/.test(test.suite) ? test.suite : '');
      const file = /\.\w+$/.test(named) ? path.resolve(root, named) : '';
      const titles = this.titles.get(file) || [];
      titles.push(test.name.trim());
      this.titles.delete(file); // Files are in the order of their last tests.
      this.titles.set(file, titles);
    }
  }

  titlesIn(file) {
    return [...(this.titles.get(path.resolve(file)) || []), ...(this.titles.get('') || [])];
  }

  needs(file) {
    return !this.isOnly || this.titlesIn(file).length > 0;
  }
}

// Adds to `files` what this process writes from now on. Only a reporter's own code knows where its output goes.
function watchWrites(files, isWatching) {
  const watch = (owner, name, pathOf) => {
    const original = owner[name];
    const watched = function (...given) {
      const file = pathOf(...given);
      if (typeof file === 'string' && isWatching()) files.add(path.resolve(file));
      return original.apply(this, given);
    };
    owner[name] = Object.defineProperties(watched, Object.getOwnPropertyDescriptors(original));
  };
  for (const [owner, ending] of [[fs, ''], [fs, 'Sync'], [fs.promises, '']]) {
    watch(owner, `open${ending}`, (file, flags) => /^w/.test(flags) && file);
    watch(owner, `writeFile${ending}`, (file, data, options) => !/^a/.test(options && options.flag) && file);
    for (const name of ['copyFile', 'rename']) watch(owner, name + ending, (from, to) => to);
  }
  require('module').syncBuiltinESMExports();
}

function filesBelow(file) {
  const status = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!status || slashed(file).includes('/node_modules/') || file.startsWith(__dirname)) return [];
  if (status.isDirectory()) return fs.readdirSync(file).flatMap((name) => filesBelow(path.join(file, name)));
  return status.isFile() ? [file] : [];
}

// One start of the runner. `settle` completes its account as the process ends.
class Launch {
  constructor(settle = () => {}) {
    this.stem = path.join(request.folder, `${request.runner}-${process.pid}-${Date.now()}`);
    this.report = request.add_report ? `${this.stem}.xml` : undefined;
    this.account = { cwd: process.cwd(), finished: false, other_checks: false, problems: [] };
    this.outputs = new Set();
    this.halts = false;
    const { writeFileSync } = fs;
    writeFileSync(`${this.stem}.account`, ''); // It stays empty if the runner is killed.
    process.on('exit', (code) => {
      settle(code);
      this.account.outputs = [...this.outputs].flatMap(filesBelow);
      const halts = request.halts_anyway || (this.halts && request.halts_script);
      if (halts && !Number(process.exitCode)) this.account.halted = true;
      writeFileSync(`${this.stem}.account`, JSON.stringify(this.account));
      if (this.account.halted) process.exitCode = 1;
    });
  }

  problem(what, error) {
    this.account.problems.push(error ? `${what}: ${String(error.message || error.value || error).slice(0, 300)}` : what);
  }

  watchOutputs() {
    if (this.isWatching === undefined) watchWrites(this.outputs, () => this.isWatching);
    this.isWatching = true;
  }

  // In the native format, for a runner that has no JUnit XML to keep to.
  writeResults(results) {
    fs.writeFileSync(`${this.stem}.json`, JSON.stringify({ results }, (key, value) => (typeof value === 'string' ? Buffer.from(value).toString() : value)));
  }

  write(attributes, suites) {
    if (this.report) fs.writeFileSync(this.report, element('testsuites', attributes, suites));
  }
}

const escape = (text) => String(text).replace(/[<>&"\n\r\t]/g, (c) => `&#${c.charCodeAt(0)};`);

function element(name, attributes, inside = []) {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escape(value)}"`);
  return `<${name}${pairs.join('')}>${typeof inside === 'string' ? escape(inside) : inside.join('')}</${name}>\n`;
}

module.exports = { request, restoreEnvironment, Selection, Launch, element, slashed };

function isRunner() {
  if (request.runner === 'node') return process.execArgv.includes('--test') || Boolean(process.env.NODE_TEST_CONTEXT);
  const programs = {
    jest: /\/jest(\.js)?$/,
    vitest: /\/vitest(\.mjs)?$/,
    playwright: /\/playwright$|playwright(\/test)?\/cli\.js$/,
    mocha: /\/_?mocha(\.c?js)?$/,
  };
  const isProgram = programs[request.runner].test(slashed(process.argv[1] || ''));
  return process.env.DEFLAKE_RESTARTED || (isProgram && (request.runner !== 'playwright' || process.argv[2] === 'test'));
}

// A script need not have handed our arguments on.
function addArguments() {
  const end = process.argv.includes('--') ? process.argv.indexOf('--') : process.argv.length;
  process.argv.splice(end, 0, ...request.arguments.filter((word) => !process.argv.includes(word)));
}

if (!require.main && (process.env.NODE_OPTIONS || '').includes(request.preload) && isRunner()) {
  addArguments();
  if (request.runner === 'jest') require('./deflake_jest.cjs');
  if (request.runner === 'node') require('./deflake_node_test.cjs');
}
