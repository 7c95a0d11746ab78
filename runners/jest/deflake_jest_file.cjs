// Stands before Jest's `testRunner` for a file in which the client named tests. Jest's own filter ignores letter case.
'use strict';
const { request, Selection } = require('./deflake_node.cjs');

function skipWhere(isUnwanted, block, titles) {
  for (const child of block.children) {
    if (child.type === 'describeBlock') skipWhere(isUnwanted, child, [...titles, child.name]);
    else if (isUnwanted([...titles, child.name].join(' ').trim())) child.mode = 'skip';
  }
}

// A block goes where the last of its tests is wanted, and returns that place.
function putInOrder(order, block, titles) {
  const placeOf = (child) => (child.type === 'describeBlock' ? putInOrder(order, child, [...titles, child.name]) : order.indexOf([...titles, child.name].join(' ').trim()));
  const places = new Map(block.children.map((child) => [child, placeOf(child)]));
  block.children.sort((a, b) => places.get(a) - places.get(b));
  return block.children.length > 0 ? places.get(block.children[block.children.length - 1]) : -1;
}

// Jasmine, the default before Jest 27, has no events, and takes only a pattern.
function withPattern(globalConfig, titles, isOnly) {
  const named = ` ?(?:${[...titles].map((title) => title.replace(/[^\w ]/g, '\\$&')).join('|')})$`;
  return { ...globalConfig, testNamePattern: isOnly ? `^${named}` : `^(?!${named})(?=.*(?:${globalConfig.testNamePattern || ''}))` };
}

module.exports = (globalConfig, config, environment, runtime, file, ...rest) => {
  const { testRunner, cwd } = config.deflake;
  const selection = new Selection(cwd, cwd);
  const named = new Set(selection.titlesIn(file));
  const { handleTestEvent = () => {} } = environment;
  environment.handleTestEvent = (event, state) => {
    if (event.name === 'run_start') skipWhere((title) => named.has(title) !== selection.isOnly, state.rootDescribeBlock, []);
    if (event.name === 'run_start' && request.in_order) {
      state.randomize = false;
      putInOrder([...named], state.rootDescribeBlock, []);
    }
    return handleTestEvent.call(environment, event, state);
  };
  const loaded = require(testRunner);
  const settings = testRunner.includes('jasmine') ? withPattern(globalConfig, named, selection.isOnly) : globalConfig;
  return (loaded.default || loaded)(settings, config, environment, runtime, file, ...rest);
};
