import { expect, it } from 'vitest';
import { holds, outputAt } from '../../../src/workflow/rules/condition.ts';

it.each([
  [true, 'true', true],
  [true, 'True', true],
  [true, true, true],
  ['true', true, true],
  ['True', 'true', false],
  [true, '1', false],
  [0, 'false', false],
  [null, 'None', true],
  [null, '', false],
  [3, ' 3.0 ', true],
  [3, '"3"', false],
  ['3', 3, true],
  ['1.1', '1.10', false],
  ['a', '"a"', true],
  ['Prod', 'prod', false],
  [{ a: 1, b: [2] }, '{"b": [2], "a": 1}', true],
  [[1], [true], false],
])('%j eq %j is %s, and ne the opposite', (actual, value, expected) => {
  expect([holds({ value }, actual), holds({ operator: 'ne', value }, actual)]).toEqual([expected, !expected]);
});

it.each([
  [10, 'gt', 9, true],
  ['10', 'gt', '9', true],
  [9, 'gt', 9, false],
  ['1.10.0', 'gt', '1.9.0', true],
  ['v2.0.0-rc.10', 'gt', '2.0.0-rc.9', true],
  ['2.0.0-rc.1', 'lt', '2.0.0', true],
  ['2.0.0+7', 'gt', '2.0.0', false],
  [-1, 'lt', 0, true],
  ['2027-01-02', 'lt', '2027-01-10', true],
  [true, 'gt', 0, false],
  [null, 'lt', 1, false],
  ['many', 'gt', 1, false],
  [['web1', 2], 'contains', 2, true],
  [['web10'], 'contains', 'web1', false],
  ['web10', 'contains', 'web1', true],
  [{ web1: 0 }, 'contains', 'web1', true],
  [{}, 'contains', 'constructor', false],
  ['v1.2.3', 'matches', '^v\\d+\\.', true],
  [503, 'matches', '^5', true],
  [`${'a'.repeat(5000)}!`, 'matches', '^(a+)+$', false],
])('case %#: %j %s %j is %s', (actual, operator, value, expected) => {
  expect(holds({ operator, value }, actual)).toBe(expected);
});

it.each(['eq', 'ne', 'gt', 'lt', 'contains', 'matches'])(
  'never matches a missing key with %s',
  (operator) => {
    expect(['', 'x', null].some((value) => holds({ operator, value }, undefined))).toBe(false);
  },
);

it('follows a dotted path through mappings and lists, and no further', () => {
  const outputs = { body: { pods: [{ ready: true }] } };
  expect(['body.pods.0.ready', 'body.none', 'body.toString'].map((path) => outputAt(outputs, path))).toEqual([
    true,
    undefined,
    undefined,
  ]);
});
