import type { Completion } from '@codemirror/autocomplete';
import { asText, type JsonObject, type Path, valueAt } from '../../../src/workflow/json.ts';
import { findAction } from '../../api/actions.ts';
import { choicesOf } from '../../forms/schema.ts';
import type { Format } from '../context.ts';
import { listOf, SECTIONS, textOf } from '../model/outline.ts';
import type { Cursor } from './cursor.ts';
import { schemasAt } from './schema-at.ts';

const idsIn = (data: JsonObject, lists: readonly string[]): string[] =>
  lists.flatMap((key) => listOf(data[key])).flatMap((one) => textOf(valueAt(one, ['id'])) ?? []);

const asValues = (labels: string[]): Completion[] => labels.map((label) => ({ label }));

function keysAt({ schema }: Format, { data }: Cursor, path: Path): Completion[] {
  const entries = schemasAt(schema, data, path).flatMap(({ properties = {} }) => Object.entries(properties));
  return [...new Map(entries)]
    .filter(([key]) => valueAt(data, [...path, key]) === undefined)
    .map(([key, { description }]) => ({ label: key, apply: `${key}: `, info: description }));
}

function valuesAt(
  { schema, actions }: Format,
  { data }: Cursor,
  path: Path,
  workflow: JsonObject,
): Completion[] {
  const [section, index, ...inStep] = path;
  const field = SECTIONS.some((one) => one === section) ? inStep.join('.') : '';
  if (field === 'action') return actions.map(({ id, description }) => ({ label: id, info: description }));
  if (/^after\.\d+(\.step)?$/.test(field)) {
    const own = valueAt(data, [section!, index!, 'id']);
    return asValues(idsIn(workflow, [String(section)]).filter((id) => id !== own));
  }
  const values = schemasAt(schema, data, path).flatMap(
    (one) => choicesOf(one) ?? one.examples ?? (one.type === 'boolean' ? [true, false] : []),
  );
  return asValues([...new Set(values.map(asText))]);
}

/** What may stand at the cursor. `workflow` is the whole of it, as it could last be read. */
export function completionsAt(format: Format, cursor: Cursor, workflow: JsonObject): Completion[] {
  return [
    ...(cursor.keyOf ? keysAt(format, cursor, cursor.keyOf) : []),
    ...(cursor.valueAt ? valuesAt(format, cursor, cursor.valueAt, workflow) : []),
  ];
}

/** What may follow `steps.` or `inputs.` in an expression. */
export function namesUnder(root: string, workflow: JsonObject): Completion[] {
  return asValues(idsIn(workflow, root === 'steps' ? SECTIONS : [root]));
}

/** What a key or an action's name means. */
export function explain(
  { schema, actions }: Format,
  { data, keyOf, valueAt: path }: Cursor,
  word: string,
): string | undefined {
  if (!keyOf) {
    return path?.length === 3 && path[2] === 'action' ? findAction(actions, word)?.description : undefined;
  }
  const schemas = schemasAt(schema, data, [...keyOf, word]);
  const choices = schemas.flatMap((one) => one.enum ?? []).map(asText);
  const lines = [
    schemas.find((one) => one.description)?.description,
    choices.length > 1 && `One of: ${choices.join(', ')}`,
  ];
  return lines.filter(Boolean).join('\n') || undefined;
}
