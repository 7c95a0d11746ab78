// deflake's reporter for Playwright, which adds the one that PW_TEST_REPORTER names to the user's. Playwright's own
// JUnit reporter cannot write to two places, so this writes the same.
'use strict';
const path = require('path');
const { request, restoreEnvironment, Selection, Launch, element } = require('./deflake_node.cjs');

const plain = (text) => String(text || '').replace(/\x1b\[[0-9;]*[A-Za-z]/g, '');
const namesProjects = !['', '0', 'false'].includes(process.env.PLAYWRIGHT_JUNIT_INCLUDE_PROJECT_IN_TEST_NAME || '');

function nameOf(test) {
  const [, project, , ...titles] = test.titlePath();
  return (namesProjects && project ? `[${project}] ` : '') + titles.join(' › ');
}

function traceOf(error) {
  const frames = plain(error.stack).split('\n').filter((line) => /^\s+at /.test(line));
  return [plain(error.message || error.value), plain(error.snippet), frames.join('\n')].filter(Boolean).join('\n\n');
}

// `kind` is "failure", or "rerunFailure" for any other failed attempt.
function failure(kind, test, result) {
  const errors = result.errors.length > 0 ? result.errors : [{ message: `Expected to be ${test.expectedStatus}, but ${result.status}` }];
  const text = plain(errors[0].message || errors[0].value);
  const [, name = 'Error', message] = /^(?:(\w+): )?(.*)/.exec(text);
  const matcher = /expect\(.*?\)\.((?:not\.)?\w+)/.exec(text);
  const attributes = { message: message.trim(), type: matcher ? `expect.${matcher[1]}` : name, time: result.duration / 1000 };
  return element(kind === 'failure' && !matcher ? 'error' : kind, attributes, errors.map(traceOf).join('\n\n'));
}

function testcase(test) {
  const attempts = test.results.filter(({ status }) => status !== 'skipped' && status !== 'interrupted');
  const failed = attempts.filter(({ status }) => status !== test.expectedStatus);
  const last = test.ok() ? undefined : failed.shift();
  const inside = failed.map((result) => failure('rerunFailure', test, result));
  if (last) inside.push(failure('failure', test, last));
  else if (attempts.length === 0 || test.expectedStatus === 'failed') inside.push(element('skipped', {}));
  const { duration = 0 } = last || attempts[attempts.length - 1] || {};
  return element('testcase', { name: nameOf(test), classname: test.titlePath()[2], time: duration / 1000 }, inside);
}

// Projects without a name would be taken for repeats of one.
function testsuites(project, index, all) {
  const before = all.slice(0, index).filter((other) => other.title === project.title).length;
  const hostname = before > 0 ? `${project.title} project ${before + 1}`.trim() : project.title;
  return project.suites.map((file) => element('testsuite', { name: file.title, hostname }, file.allTests().map(testcase)));
}

// After a failure in a serial group, or in a project that it depends on.
const wasNotReached = (test) => test.expectedStatus !== 'skipped' && test.results.every(({ status }) => status === 'skipped' || status === 'interrupted');

// Projects that set others up, or tear them down, always run in full.
const helpersIn = (config) => new Set(config.projects.flatMap((project) => [...project.dependencies, project.teardown]));

module.exports = class {
  constructor() {
    restoreEnvironment();
  }

  version() {
    return 'v2';
  }

  printsToStdio() {
    return false;
  }

  onConfigure(config) {
    this.config = config;
    this.selection = new Selection(config.rootDir);
    this.launch = new Launch(() => this.hasEnded || this.launch.problem('Playwright ended in the middle of its run'));
    this.launch.watchOutputs();
    for (const project of config.projects) this.launch.outputs.add(project.outputDir);
    if (this.selection.isOnly) Object.assign(config, { shard: null, maxFailures: 0 });
    const [major, minor] = config.version.split('.').map(Number);
    if (request.mode !== 'all' && major === 1 && minor < 62) this.selectByGrep();
  }

  isNamed(test) {
    return this.selection.titlesIn(path.resolve(this.config.rootDir, test.titlePath()[2])).includes(nameOf(test).trim());
  }

  // To skip a test, unlike excluding it, moves no other to another shard.
  preprocess({ suite, testRun }) {
    if (request.mode === 'all') return;
    for (const test of suite.allTests().filter((each) => this.isNamed(each) !== this.selection.isOnly)) {
      try {
        if (this.selection.isOnly) testRun.exclude(test);
        else testRun.skip(test, 'Disabled by deflake');
      } catch (error) {
        if (!helpersIn(this.config).has(test.titlePath()[1])) throw error;
      }
    }
  }

  // Older versions only show a text of the project, file, titles and tags. A test with tags is never left out by it.
  selectByGrep() {
    const { config, selection } = this;
    if (config.shard) return;
    const texts = [...selection.titles].flatMap(([file, titles]) => titles.map((title) => `${path.relative(config.rootDir, file)} ${title.split(' › ').join(' ')}`));
    const untagged = (text) => text.replace(/ @\S+/g, '');
    const named = new Set(selection.isOnly ? texts.map(untagged) : texts);
    for (const project of config.projects.filter(({ name }) => !helpersIn(config).has(name))) {
      const own = (text) => text.slice(project.name.length + 2);
      const test = (text) => (selection.isOnly ? !named.has(untagged(own(text))) : named.has(own(text)));
      project.grepInvert = [].concat(project.grepInvert || [], { test });
    }
  }

  onBegin(suite) {
    this.suite = suite;
  }

  onError(error) {
    if (/^Testing stopped early/.test(plain(error.message))) this.hasStopped = true;
    else if (this.selection.isOnly && /^(Error: )?No tests found/.test(plain(error.message))) this.launch.account.halted = true;
    else this.launch.problem('Playwright failed outside any test', plain(error.message || error.value));
  }

  onEnd({ status }) {
    const { config, launch } = this;
    const tests = this.suite.allTests();
    this.hasEnded = true;
    launch.halts = tests.some((test) => this.isNamed(test));
    launch.account.finished = !this.hasStopped && !tests.some(wasNotReached);
    // Any reporter may overrule the status, and those of the user's are named by their paths.
    launch.account.other_checks = config.reporter.some(([name]) => path.isAbsolute(name));
    if (status === 'timedout' || status === 'interrupted') launch.problem(`Playwright's run ended as ${status}`);
    const forbidsFlakes = config.failOnFlakyTests || process.argv.includes('--fail-on-flaky-tests');
    if (forbidsFlakes && tests.some((test) => test.outcome() === 'flaky')) launch.problem('A test was flaky, and Playwright is set to fail on that');
    const counts = { id: '', name: '', tests: tests.length, failures: 0, skipped: 0, errors: 0 };
    launch.write(counts, this.suite.suites.flatMap(testsuites));
  }

  onExit() {}
  onTestBegin() {}
  onTestEnd() {}
  onStepBegin() {}
  onStepEnd() {}
  onStdOut() {}
  onStdErr() {}
};
