// Prints the reference of each kind of document, from its schema.
import { documentsJsonSchema } from '../dist/app/json-schema.js';
import { code, fieldTable } from './field-table.js';

/** With the keys of its mappings, and of those in its lists, under their paths. */
function flattened({ properties = {}, required = [] }, prefix = '') {
  const flat = { properties: {}, required: required.map((key) => prefix + key) };
  for (const [key, field] of Object.entries(properties)) {
    if (prefix === '' && ['apiVersion', 'kind'].includes(key)) continue;
    const inner = flattened(field.items ?? field, `${prefix}${key}${field.items ? '[]' : ''}.`);
    Object.assign(flat.properties, { [prefix + key]: field }, inner.properties);
    flat.required.push(...inner.required);
  }
  return flat;
}

function typeOf({ properties: { type } }) {
  return (type.enum ?? [type.const]).map(code).join(', ');
}

const sections = Object.entries(documentsJsonSchema([]).definitions).flatMap(([kind, schema]) => [
  `## ${kind}`,
  ...(schema.oneOf?.flatMap((one) => [`### Of type ${typeOf(one)}`, ...fieldTable('Key', flattened(one))]) ??
    fieldTable('Key', flattened(schema))),
]);

const INTRODUCTION =
  "Made from the documents' schemas by `npm run reference`. Each document starts with `apiVersion: signalbox/v1` and its `kind`. A workflow's `steps` and `finally` are lists of [steps](#step). [Workflows](workflows.md) explains the format.";
console.log(['# Documents', INTRODUCTION, ...sections].join('\n\n'));
