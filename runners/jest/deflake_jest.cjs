// deflake's plugin for Jest. Each option that takes a plugin would displace the user's own, so this one is loaded
// before Jest, and joins it once the user's settings have been read.
'use strict';
const Module = require('module');
const path = require('path');
const { request, restoreEnvironment, Selection, Launch, element, slashed } = require('./deflake_node.cjs');

const isOurs = (word) => request.arguments.includes(word);
const cwd = process.cwd();
const selection = new Selection(cwd);

function outcome(test) {
  if (test.status !== 'failed' && test.status !== 'passed') return [element('skipped', {})];
  const reruns = Array.from({ length: (test.invocations || 1) - 1 }, (_, index) => element('rerun', {}, (test.retryReasons || [])[index] || ''));
  return test.status === 'passed' ? reruns : [...reruns, element('failure', {}, test.failureMessages.join('\n'))];
}

// What jest-junit would write with file names and invocations.
function testsuite(result) {
  const file = slashed(path.relative(cwd, result.testFilePath));
  const cases = result.testResults.map((test) => element('testcase', { name: test.fullName, file, time: (test.duration || 0) / 1000 }, outcome(test)));
  if (result.testExecError) {
    const error = element('error', {}, String(result.failureMessage || result.testExecError.message));
    cases.push(element('testcase', { classname: 'Test suite failed to run', name: file }, [error]));
  }
  return element('testsuite', { name: file }, cases);
}

// A few tests cannot meet a coverage threshold, and their results must not replace the user's reports.
function settingsForFew(config) {
  const quiet = request.add_report ? { reporters: undefined, testResultsProcessor: undefined, json: false, outputFile: undefined } : {};
  const order = request.in_order ? { maxWorkers: 1, randomize: false } : {};
  return Object.freeze({ ...config, ...quiet, ...order, collectCoverage: false, bail: 0, testNamePattern: undefined, passWithNoTests: true });
}

// Only files with a named test get other settings, since those are part of the key of Jest's cache.
function select(tests) {
  const contexts = new Map();
  const selecting = ({ config, ...rest }) => ({
    ...rest,
    config: { ...config, testRunner: path.join(__dirname, 'deflake_jest_file.cjs'), deflake: { testRunner: config.testRunner, cwd } },
  });
  const needed = tests.filter((test) => selection.needs(test.path));
  const files = [...selection.titles.keys()];
  if (request.in_order) needed.sort((a, b) => files.indexOf(a.path) - files.indexOf(b.path));
  return needed.map((test) => {
    if (selection.titlesIn(test.path).length === 0) return test;
    if (!contexts.has(test.context)) contexts.set(test.context, selecting(test.context));
    return { ...test, context: contexts.get(test.context) };
  });
}

// One call of Jest's runCLI.
class Run {
  constructor() {
    this.reporters = [];
  }

  // Not before there are tests to run: a script may also ask Jest for its version, or a list.
  begin(scheduler, tests) {
    this.launch = new Launch(() => {
      if (!this.hasEnded && !this.hasBailed()) this.launch.problem('Jest ended in the middle of its run');
    });
    this.launch.halts = tests.length > 0;
    const nothing = () => {};
    const onRunComplete = (contexts, results) => {
      this.results = results;
      this.launch.write({ name: 'jest tests' }, results.testResults.map(testsuite));
    };
    scheduler.addReporter({ onRunStart: nothing, onTestStart: nothing, onTestResult: nothing, onRunComplete });
  }

  // Tests may run in this process too, so its writes are watched only from their end.
  add(reporter) {
    this.reporters.push(reporter);
    const { onRunComplete } = reporter;
    if (!onRunComplete) return;
    reporter.onRunComplete = (...given) => {
      this.launch.watchOutputs();
      return onRunComplete.apply(reporter, given);
    };
  }

  hasBailed() {
    return Boolean(this.results) && this.config.bail > 0 && this.results.numFailedTests >= this.config.bail;
  }

  end() {
    const { launch, results } = this;
    this.hasEnded = true;
    launch.account.finished = !results.wasInterrupted;
    if (this.config.randomize) launch.account.seeds = { order: this.config.seed };
    if (results.wasInterrupted) launch.problem('Jest was interrupted');
    // A failed test may itself be why coverage is short, or why an exit code was set, so these are left to be seen.
    const { testResultsProcessor: processor } = this.config;
    launch.account.other_checks = Boolean(
      this.reporters.some((reporter) => reporter.getLastError && reporter.getLastError()) ||
        (results.snapshot.failure && (results.snapshot.unchecked || results.snapshot.filesRemoved)) ||
        (processor && !slashed(processor).includes('/jest-junit/')) ||
        process.exitCode,
    );
    process.on('uncaughtExceptionMonitor', (error) => launch.problem('An error was thrown after the tests', error));
  }
}

let run = new Run();

function joinScheduler(scheduler) {
  const { addReporter, scheduleTests } = scheduler;
  scheduler.addReporter = function (reporter) {
    run.add(reporter);
    return addReporter.call(this, reporter);
  };
  scheduler.scheduleTests = function (tests, watcher) {
    const selected = select(tests);
    run.begin(this, selected);
    return scheduleTests.call(this, selected, watcher);
  };
}

// Before Jest 24, nothing that can be replaced spans the run, so what follows its tests goes unseen.
function joinOldScheduler(scheduler) {
  joinScheduler(scheduler);
  const { scheduleTests } = scheduler;
  scheduler.scheduleTests = async function (...given) {
    const results = await scheduleTests.apply(this, given);
    run.end();
    run.launch.account.other_checks = true;
    return results;
  };
}

function withSettings(read) {
  if (read.then) return read.then(withSettings);
  run.config = selection.isOnly ? settingsForFew(read.globalConfig) : read.globalConfig;
  return { ...read, globalConfig: run.config };
}

const joined = new Set();

function joinOnce(scheduler, join) {
  if (!joined.has(scheduler)) join(scheduler);
  joined.add(scheduler);
}

const replacements = {
  'jest-config': (original) => {
    const name = original.readConfigs ? 'readConfigs' : 'readConfig';
    return { [name]: (...given) => withSettings(original[name](...given)) };
  },
  '@jest/core': (original) => ({
    async runCLI(...given) {
      const sample = original.createTestScheduler && (await original.createTestScheduler({ reporters: [] }, {}, {}));
      joinOnce(sample ? Object.getPrototypeOf(sample) : original.TestScheduler.prototype, joinScheduler);
      run = new Run();
      try {
        const done = await original.runCLI(...given);
        if (run.results) run.end();
        return done;
      } catch (error) {
        run.hasEnded = true;
        if (run.launch) run.launch.problem('Jest failed outside its tests', error);
        throw error;
      }
    },
  }),
};

function attach() {
  restoreEnvironment();
  process.argv = process.argv.filter((word) => !isOurs(word));
  const load = Module._load;
  Module._load = function (name, parent, ...rest) {
    const loaded = load.call(this, name, parent, ...rest);
    if (/^\.\/test_?scheduler$/i.test(name) && slashed(parent.filename).includes('/jest-cli/')) joinOnce(loaded.default.prototype, joinOldScheduler);
    return Object.keys(replacements).includes(name) ? { __esModule: true, ...loaded, ...replacements[name](loaded) } : loaded;
  };
}

// A script replaced NODE_OPTIONS, or Jest goes by another name, so it has loaded us as its sequencer: too late.
function restart() {
  const env = { ...process.env, DEFLAKE_RESTARTED: '1', NODE_OPTIONS: `${(process.env.NODE_OPTIONS || '').replace(request.preload, '')} ${request.preload}` };
  const done = require('child_process').spawnSync(process.execPath, [...process.execArgv, ...process.argv.slice(1)], { env, stdio: 'inherit' });
  if (done.signal) process.kill(process.pid, done.signal);
  process.exit(done.status === null ? 1 : done.status);
}

if (require.main) restart();
else attach();
