// Prints the reference of the built-in actions, from their schemas.
import { jsonSchemaOf } from '../dist/app/json-schema.js';
import { BUILT_IN_ACTIONS } from '../dist/app/registry.js';
import { fieldTable } from './field-table.js';

function traitsOf({ internal, repeatable }) {
  const inTests = internal ? 'Runs for real in tests and dry runs.' : 'Simulated in tests and dry runs.';
  const repetition =
    typeof repeatable === 'function'
      ? 'Safe to repeat for some inputs.'
      : repeatable
        ? 'Safe to repeat.'
        : 'Not safe to repeat.';
  return `${inTests} ${repetition}`;
}

const sections = BUILT_IN_ACTIONS.flatMap((action) => [
  `## ${action.id}`,
  action.description,
  ...fieldTable('Input', jsonSchemaOf(action.input)),
  ...fieldTable('Output', jsonSchemaOf(action.output, 'output')),
  traitsOf(action),
]);

const INTRODUCTION =
  'Made from the actions\' schemas by `npm run reference`. Any value may be an [expression](expressions.md). "Safe to repeat" decides whether an attempt is [retried after its process died](durability.md#promises).';
console.log(['# Actions', INTRODUCTION, ...sections].join('\n\n'));
