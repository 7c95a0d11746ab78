// deflake's plugin for `node --test`. It is loaded in the runner, and in the process of each test file. Node's filters
// match a title at any depth and in any file, and a reporter of ours would displace the usual one. So it joins the
// class of Node's tests, which it finds among the asynchronous resources.
'use strict';
const fs = require('fs');
const path = require('path');
const { createHook } = require('async_hooks');
const { fileURLToPath } = require('url');
const { request, restoreEnvironment, Selection, Launch, slashed } = require('./deflake_node.cjs');

const cwd = process.cwd();
const selection = new Selection(cwd);
const isOneFile = Boolean(process.env.NODE_TEST_CONTEXT);
const listenersAtStart = process.listenerCount('exit');
const notes = path.join(__dirname, 'files');
const pathOf = (file) => path.resolve(cwd, file.startsWith('file:') ? fileURLToPath(file) : file);
const kindOf = (test) => test.constructor.name;
const titlesOf = (test) => (test.parent ? [...titlesOf(test.parent), test.name] : []);

// A test with its subtests is one test, since those exist only once it runs.
function isUnwanted(test) {
  if (kindOf(test) === 'FileTest') return !selection.needs(pathOf(test.name));
  if (kindOf(test) !== 'Test' || !test.parent) return false;
  for (let around = test.parent; around.parent; around = around.parent) if (kindOf(around) !== 'Suite') return false;
  const file = isOneFile || !test.loc ? process.argv[1] : test.loc.file;
  return selection.titlesIn(pathOf(file)).includes(titlesOf(test).join(' ').trim()) !== selection.isOnly;
}

// The runner hides how a file's process ended once a test of that file has failed. So each leaves a note, and takes it
// back if it ends well.
function watchFile(root) {
  const note = path.join(notes, `${process.ppid}-${process.pid}`);
  const { writeFileSync, rmSync } = fs;
  writeFileSync(note, slashed(path.relative(cwd, process.argv[1])));
  let hasFailure = false;
  // Node sets its exit code at these events. That is put off, so that a code of the project's shows.
  for (const event of ['test:fail', 'test:summary']) {
    let own;
    root.reporter.prependListener(event, () => (own = process.exitCode));
    root.reporter.on(event, () => {
      hasFailure ||= Boolean(process.exitCode) && !own;
      process.exitCode = own;
    });
  }
  process.on('exit', (code) => {
    const hasEnded = root.subtests.every((test) => test.endTime !== null);
    if (hasFailure && !code) process.exitCode = 1;
    if (!hasEnded || (code && !(code === 1 && root.subtests.some((test) => !test.passed)))) return;
    // That code may come from the failed test alone. And a listener of the project's may fail the process too, or would
    // have, had the tests passed.
    if (code || (hasFailure && process.listenerCount('exit') > listenersAtStart + 1)) writeFileSync(note, '');
    else rmSync(note);
  });
}

const errorOf = ({ details: { error } }) => (error && error.cause instanceof Object ? error.cause : error) || {};
const failedIn = (entry) => {
  const inner = entry.children.flatMap(failedIn);
  return entry.failed && (inner.length === 0 || entry.details.error.failureType !== 'subtestsFailed') ? [...inner, entry] : inner;
};

class Recorder {
  constructor() {
    this.results = [];
    this.levels = [];
    this.launch = new Launch(() => this.settle());
    this.launch.account.finished = true;
    this.launch.watchOutputs();
  }

  listenTo(root) {
    root.reporter.on('test:pass', (event) => this.add(event, false));
    root.reporter.on('test:fail', (event) => this.add(event, !event.todo));
    root.reporter.on('test:diagnostic', ({ nesting, message }) => {
      if (nesting === 0 && /^(Error|Warning)\b/.test(message)) this.launch.account.other_checks = true;
      if (nesting === 0 && message.startsWith('duration_ms')) this.hasEnded = true;
    });
  }

  // An entry ends after those within it.
  add(event, failed) {
    const [children = []] = this.levels.splice(event.nesting + 1);
    const entry = { ...event, failed, children };
    if (event.nesting === 0) this.record(entry, []);
    else (this.levels[event.nesting] ||= []).push(entry);
  }

  record(entry, around) {
    const titles = [...around, entry.name];
    const file = slashed(path.relative(cwd, pathOf(entry.deflakeFile || entry.file || entry.name)));
    const isFile = around.length === 0 && pathOf(entry.name) === path.resolve(cwd, file);
    const failures = failedIn(entry);
    // A plain script that succeeds is one test.
    if (isFile && !entry.failed && !entry.skip && entry.children.length === 0) {
      this.results.push({ suite: file, name: file, file, status: 'passed', duration: entry.details.duration_ms / 1000 });
      return;
    }
    if (isFile || entry.details.type === 'suite') {
      if (failures.includes(entry)) this.launch.problem(`${isFile ? file : titles.join(' ')} failed outside any test`, errorOf(entry));
      for (const child of entry.children) this.record(child, titles);
      return;
    }
    const status = entry.failed ? 'failed' : entry.skip || entry.todo ? 'skipped' : 'passed';
    const message = failures.map((one) => `${one === entry ? '' : `${one.name}: `}${errorOf(one).name}: ${errorOf(one).message}`).join('\n');
    const trace = failures.map((one) => errorOf(one).stack).join('\n');
    const definition = String(this.results.length);
    this.results.push({ suite: file, name: titles.join(' ').trim(), file, status, message, trace, definition, duration: entry.details.duration_ms / 1000 });
  }

  settle() {
    const { launch } = this;
    launch.isWatching = false;
    if (!this.hasEnded) launch.problem('node --test ended in the middle of its run');
    for (const name of fs.readdirSync(notes).filter((each) => each.startsWith(`${process.pid}-`))) {
      const file = fs.readFileSync(path.join(notes, name), 'utf8');
      if (file) launch.problem(`The process of ${file} crashed, or failed outside its tests`);
      else launch.account.other_checks = true;
    }
    launch.halts = this.results.some(({ status }) => status !== 'skipped');
    launch.writeResults(this.results);
  }
}

const recorder = isOneFile ? undefined : new Recorder();

function join(Test) {
  const { createSubtest, run } = Test;
  let hasBegun = false;
  Test.createSubtest = function (...given) {
    if (!hasBegun && isOneFile) watchFile(this);
    else if (!hasBegun) recorder.listenTo(this);
    hasBegun = true;
    const test = createSubtest.apply(this, given);
    // Its place goes into its events. A test that a helper declares is one of each file that calls that.
    if (isOneFile && test.loc) test.loc.deflakeFile = process.argv[1];
    return test;
  };
  if (request.mode === 'all') return;
  Test.run = function (...given) {
    if (isUnwanted(this)) Object.assign(this, { fn() {}, skipped: true });
    return run.apply(this, given);
  };
}

if (isOneFile) restoreEnvironment();
const hook = createHook({
  init(id, type, trigger, resource) {
    if (type !== 'Test') return;
    hook.disable();
    join(Object.getPrototypeOf(resource));
  },
}).enable();
