// deflake's plugin for Mocha 8.2 and later: a root hook selects tests, and a global fixture records them. Mocha's own
// filter takes a title in any file, and it has room for only one reporter.
'use strict';
const path = require('path');
const { request, restoreEnvironment, Selection, Launch, slashed } = require('./deflake_node.cjs');

restoreEnvironment();
const cwd = process.cwd();
const selection = new Selection(cwd);
const titleOf = (test) => test.fullTitle().trim();
const fileOf = (test) => test.file || (test.parent ? fileOf(test.parent) : '');
const order = request.tests.map(({ file, suite, name }) => `${path.resolve(cwd, file || suite)} ${name}`);

// A suite goes where the last of its tests is wanted, and returns that place.
function select(suite) {
  suite.tests = suite.tests.filter((test) => selection.titlesIn(fileOf(test)).includes(titleOf(test)) === selection.isOnly);
  if (selection.isOnly) suite.bail(false);
  const places = new Map([...suite.suites.map((inner) => [inner, select(inner)]), ...suite.tests.map((test) => [test, order.lastIndexOf(`${fileOf(test)} ${titleOf(test)}`)])]);
  if (request.in_order) for (const list of [suite.tests, suite.suites]) list.sort((a, b) => places.get(a) - places.get(b));
  return [...places.values()].reduce((a, b) => Math.max(a, b), -1);
}

if (request.mode !== 'all') {
  exports.mochaHooks = {
    beforeAll() {
      select(this.test.parent);
    },
  };
}

class Recorder {
  constructor() {
    this.results = [];
    this.last = new Map();
    this.launch = new Launch(() => this.settle());
    this.launch.watchOutputs(); // A reporter may open its file before the tests.
    process.on('exit', () => this.launch.account.halted && process.exit(1)); // Before Mocha sets its own code.
    this.listenersAtStart = process.listenerCount('exit');
  }

  add(test, status, error) {
    const file = slashed(path.relative(cwd, fileOf(test)));
    const name = titleOf(test);
    const id = test.__mocha_id__ || test.id;
    const earlier = this.last.get(`${file} ${name}`);
    const result = { suite: file, name, file, status, definition: String(this.results.length), duration: (test.duration || 0) / 1000 };
    if (error) Object.assign(result, { message: `${error.name || 'Error'}: ${error.message}`, trace: error.stack });
    if (earlier && earlier.isRetried) result.definition = earlier.result.definition;
    // A test can fail after its end, as by calling done() twice.
    if (earlier && !earlier.isRetried && earlier.id === id && earlier.result.status === 'passed') return Object.assign(earlier.result, result);
    this.last.set(`${file} ${name}`, { id, result, isRetried: false });
    this.results.push(result);
    return result;
  }

  retry(test, error) {
    const { file, name } = this.add(test, 'failed', error);
    this.last.get(`${file} ${name}`).isRetried = true;
  }

  // One that has a body was skipped as the tests ran, and perhaps for an earlier failure.
  skip(test) {
    const { file } = this.add(test, 'skipped');
    this.hasLeftOut ||= Boolean(test.body) && this.results.some((result) => result.file === file && result.status === 'failed');
  }

  // After a failed hook, Mocha leaves out the rest of its suite.
  fail(runnable, error) {
    if (runnable.type === 'test') return this.add(runnable, 'failed', error);
    this.hasLeftOut = true;
    const test = /^"\w+ each"/.test(runnable.title) && runnable.ctx && runnable.ctx.currentTest;
    if (test && test.fullTitle) return this.add(test, 'failed', error);
    return this.launch.problem(`Mocha failed outside any test, in ${runnable.title}`, error);
  }

  listenTo(runner) {
    this.runner = runner;
    runner.on('start', () => (this.launch.isWatching = false));
    runner.on('pass', (test) => this.add(test, 'passed'));
    runner.on('suite', (suite) => (this.bails ||= suite._bail));
    runner.on('pending', (test) => this.skip(test));
    runner.on('retry', (test, error) => this.retry(test, error));
    runner.on('fail', (runnable, error) => this.fail(runnable, error));
    runner.prependListener('end', () => {
      this.hasEnded = true;
      this.hasChecksAtExit = process.listenerCount('exit') > this.listenersAtStart;
      this.launch.watchOutputs();
      process.on('uncaughtExceptionMonitor', (error) => this.launch.problem('An error was thrown after the tests', error));
    });
  }

  settle() {
    const { launch, runner } = this;
    if (!this.hasEnded) return launch.problem('Mocha ended before its last test');
    launch.isWatching = false;
    launch.writeResults(this.results);
    launch.halts = this.results.length > 0;
    if (runner.failures > 0) process.exitCode = 1; // It sets its own code only after we have looked.
    launch.account.finished = !(this.hasLeftOut && runner.failures > 0) && !runner._abort && !(runner.failures > 0 && (this.bails || runner.suite._bail));
    launch.account.failure_codes = [1, runner.failures]; // The first is that of --posix-exit-codes.
    launch.account.other_checks = !this.isTornDown || this.hasChecksAtExit || Boolean(runner.forbidPending);
    return undefined;
  }
}

if (!process.env.MOCHA_WORKER_ID) {
  const recorder = new Recorder();
  exports.mochaGlobalSetup = function () {
    recorder.listenTo(this);
  };
  exports.mochaGlobalTeardown = () => {
    recorder.isTornDown = true;
  };
}
