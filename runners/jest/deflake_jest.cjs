// A Jest testResultsProcessor that writes what jest-junit would with file names and invocations, so that a project
// needs no package and keeps its own reporters.
'use strict';
const fs = require('fs');
const path = require('path');

const escape = (text) => String(text).replace(/[<>&"\n\r\t]/g, (c) => `&#${c.charCodeAt(0)};`);

function testcase(attributes, inside) {
  const pairs = Object.entries(attributes).map(([name, value]) => `${name}="${escape(value)}"`);
  return `<testcase ${pairs.join(' ')}>${inside}</testcase>\n`;
}

function outcome(test) {
  const errors = (element, texts) => texts.map((text) => `<${element}>${escape(text)}</${element}>`).join('');
  const retries = Array.from({ length: (test.invocations || 1) - 1 }, (_, index) => (test.retryReasons || [])[index] || '');
  if (test.status === 'failed') return errors('rerun', retries) + errors('failure', [test.failureMessages.join('\n')]);
  return test.status === 'passed' ? errors('rerun', retries) : '<skipped/>';
}

function testsuite(result) {
  const file = path.relative(process.cwd(), result.testFilePath).split(path.sep).join('/');
  const cases = result.testResults.map((test) =>
    testcase({ name: test.fullName, file, time: (test.duration || 0) / 1000 }, outcome(test)),
  );
  if (result.testExecError) {
    const error = `<error>${escape(result.failureMessage || result.testExecError.message)}</error>`;
    cases.push(testcase({ classname: 'Test suite failed to run', name: file }, error));
  }
  return `<testsuite name="${escape(file)}">\n${cases.join('')}</testsuite>\n`;
}

module.exports = (results) => {
  const stopped = results.wasInterrupted ? '<error message="Jest was interrupted"/>' : '';
  const suites = results.testResults.map(testsuite).join('');
  fs.writeFileSync(process.env.DEFLAKE_JEST_REPORT, `<testsuites name="jest tests">\n${suites}${stopped}</testsuites>\n`);
  return results;
};
