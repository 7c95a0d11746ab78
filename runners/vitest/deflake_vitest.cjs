// deflake's reporter for Vitest. Naming it on the command line displaces the reporters of the user's configuration, so
// it brings them back. Vitest's own JUnit reporter writes our report.
'use strict';
const fs = require('fs');
const path = require('path');
const { pathToFileURL } = require('url');
const { request, restoreEnvironment, Selection, Launch, slashed } = require('./deflake_node.cjs');

// Stands in for the 1 of failed tests, which shows whether anything else sets the exit code after them.
const TESTS_FAILED = 111;

async function builtInReporters(vitest) {
  const load = (name) => import(pathToFileURL(path.join(vitest.distPath, name)).href);
  return (await load('node.js')).ReportersMap || (await load('reporters.js')).ReportersMap;
}

// Each is a name with options, or an object.
function configuredReporters(vitest) {
  const given = [].concat((vitest.vite || vitest.server).config.test.reporters || []);
  return given.map((entry) => (typeof entry === 'string' ? [entry, {}] : entry));
}

async function create(entry, vitest, builtIn) {
  if (!Array.isArray(entry)) return entry;
  const [name, options = {}] = entry;
  if (name in builtIn) return new builtIn[name](options);
  const id = name === 'html' ? '@vitest/ui/reporter' : name;
  return new (await (vitest.import ? vitest.import(id) : vitest.runner.executeId(id))).default(options);
}

// The JUnit reporter would write a test that was never reached as passed.
function skippingUnreached(task) {
  if (task.tasks) return { ...task, tasks: task.tasks.map(skippingUnreached) };
  return ['pass', 'fail'].includes(task.result && task.result.state) ? task : { ...task, mode: 'skip' };
}

// The JUnit reporter would keep to the order in which they are written down.
function inOrderOf(started, task) {
  if (!task.tasks) return task;
  const start = (each) => (each.tasks ? each.tasks.map(start).reduce((a, b) => Math.min(a, b), started.size) : started.get(each.id) ?? started.size);
  return { ...task, tasks: task.tasks.map((each) => inOrderOf(started, each)).sort((a, b) => start(a) - start(b)) };
}

const testsOf = (task) => (task.tasks ? task.tasks.flatMap(testsOf) : [task]);
const hasFailed = (test) => Boolean(test.result) && test.result.state === 'fail';

module.exports = class {
  async onInit(vitest) {
    restoreEnvironment();
    this.vitest = vitest;
    this.started = new Map();
    this.selection = new Selection(vitest.config.root);
    this.launch = new Launch(() => this.settle());
    this.launch.watchOutputs();
    if (request.mode !== 'all') this.select();
    this.watchTeardown();
    await this.setUpReporters();
  }

  async setUpReporters() {
    const { vitest, launch } = this;
    const builtIn = await builtInReporters(vitest);
    const configured = configuredReporters(vitest);
    const usual = [['default'], ...(process.env.GITHUB_ACTIONS === 'true' ? [['github-actions']] : [])];
    const named = vitest.reporters.filter((reporter) => reporter !== this);
    const isQuiet = this.selection.isOnly && request.add_report;
    const displaced = isQuiet ? [['default']] : named.length > 0 ? [] : configured.length > 0 ? configured : usual;
    const restored = await Promise.all(displaced.map((entry) => create(entry, vitest, builtIn)));
    vitest.reporters = [this, ...(isQuiet ? [] : named), ...restored];
    await Promise.all(restored.map((reporter) => reporter.onInit && reporter.onInit(vitest)));
    if (!launch.report) return;
    // Its options may change the names of tests.
    const [, options] = configured.find((entry) => entry[0] === 'junit') || [];
    this.junit = new builtIn.junit({ ...options, outputFile: launch.report });
    await this.junit.onInit(Object.create(vitest, { logger: { value: Object.create(vitest.logger, { log: { value() {} } }) } }));
  }

  select() {
    const { vitest, selection, launch } = this;
    const setUp = path.join(__dirname, `${path.basename(launch.stem)}.mjs`);
    const choice = { isOnly: selection.isOnly, titles: Object.fromEntries([...selection.titles].map(([file, titles]) => [slashed(file), titles])) };
    fs.writeFileSync(setUp, `${fs.readFileSync(path.join(__dirname, 'deflake_vitest_file.mjs'))}select(${JSON.stringify(choice)});\n`);
    for (const { config } of vitest.projects) {
      if (!config.browser.enabled) config.setupFiles = [...config.setupFiles, setUp];
      if (selection.isOnly) config.bail = 0;
    }
    if (!selection.isOnly) return;
    // It shuffles all of a file's tests, skipped ones too, so a seed keeps their order whichever are chosen.
    const order = { shuffle: request.order_seed !== null, seed: request.order_seed };
    for (const { config } of request.in_order ? [vitest, ...vitest.projects] : []) Object.assign(config.sequence, order);
    Object.assign(vitest.config, { passWithNoTests: true, bail: 0 });
    vitest.config.sequence.sequencer = class extends vitest.config.sequence.sequencer {
      async sort(files) {
        const needed = files.filter((file) => selection.needs(file.moduleId || file[1]));
        launch.halts = launch.halts || needed.length > 0;
        return super.sort(needed);
      }
    };
  }

  watchTeardown() {
    const { close } = this.vitest;
    this.vitest.close = (...given) =>
      close.apply(this.vitest, given).catch((error) => {
        this.launch.problem("Vitest's teardown failed", error);
        throw error;
      });
  }

  onTestCaseReady({ id }) {
    this.started.set(id, this.started.size);
  }

  onTestRunEnd(modules) {
    return this.onFinished(modules.map((module) => module.task));
  }

  // Vitest 3 calls both of these.
  async onFinished(files = this.vitest.state.getFiles()) {
    if (this.hasEnded) return;
    this.hasEnded = true;
    const { config } = this.vitest;
    const failures = files.flatMap(testsOf).filter(hasFailed).length;
    const bails = [config, ...this.vitest.projects.map((project) => project.config)].some(({ bail }) => bail > 0 && failures >= bail);
    this.launch.account.finished = !bails && !this.vitest.isCancelling;
    // Once a test has failed, Vitest may not even look at the thresholds.
    this.launch.account.other_checks = Boolean(config.coverage.enabled && config.coverage.thresholds);
    this.isMarked = failures > 0 && process.exitCode === 1;
    if (this.isMarked) process.exitCode = TESTS_FAILED;
    if (config.sequence.shuffle) this.launch.account.seeds = { order: config.sequence.seed };
    if (!this.junit) return;
    const ordered = config.sequence.shuffle ? files.map((file) => inOrderOf(this.started, file)) : files;
    const written = bails ? ordered.map(skippingUnreached) : ordered;
    await (this.junit.onTestRunEnd ? this.junit.onTestRunEnd(written.map((task) => ({ task }))) : this.junit.onFinished(written));
  }

  settle() {
    const { vitest, launch } = this;
    if (!this.hasEnded) launch.problem('Vitest ended in the middle of its run');
    const errors = vitest.config.dangerouslyIgnoreUnhandledErrors ? [] : vitest.state.getUnhandledErrors();
    for (const error of errors.slice(0, 5)) launch.problem('Vitest caught an error outside any test', error);
    if (!this.isMarked) return;
    if (process.exitCode === TESTS_FAILED) process.exitCode = 1;
    else launch.account.other_checks = true;
  }
};
