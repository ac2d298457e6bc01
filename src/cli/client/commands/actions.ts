import type { Run } from '../../../engine/views.ts';
import type { ActionView } from '../../../server/routes/actions.ts';
import { shortActionId } from '../../../workflow/action-id.ts';
import type { Input } from '../../../workflow/format/workflow.ts';
import { asText, type Json } from '../../../workflow/json.ts';
import { unknown } from '../../../workflow/problems.ts';
import { Failure } from '../../exit.ts';
import type { InputOptions } from '../../options.ts';
import { printable } from '../../text.ts';
import { type Api, at } from '../api.ts';
import type { Call, InProject, Result } from '../call.ts';
import { launched, type Waiting } from '../launched.ts';
import { listed, sections, table } from '../present.ts';

/** As much of JSON Schema as is shown. */
interface Schema {
  type?: string | string[];
  anyOf?: Schema[];
  enum?: Json[];
  default?: Json;
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
}

const INPUT_TYPES: Record<string, Input['type']> = {
  string: 'string',
  integer: 'number',
  number: 'number',
  boolean: 'boolean',
  array: 'array',
};

async function find(api: Api, id: string): Promise<ActionView> {
  const { items } = await api.list<ActionView>('actions');
  const action = items.find((one) => shortActionId(one.id) === shortActionId(id));
  if (action) return action;
  throw new Failure(
    'not-found',
    unknown(
      'action',
      id,
      items.map((one) => shortActionId(one.id)),
    ),
  );
}

function typeOf({ type = 'any', anyOf, enum: choices }: Schema): string {
  return [...new Set(choices?.map(asText) ?? anyOf?.map(typeOf) ?? [type].flat())].join(' | ');
}

function reference(heading: 'input' | 'output', { properties = {}, required = [] }: Schema): string[] {
  return table(Object.entries(properties), {
    [heading]: ([name]) => name,
    type: ([, field]) => typeOf(field),
    default: ([name, field]) =>
      heading === 'output'
        ? undefined
        : required.includes(name)
          ? '(required)'
          : JSON.stringify(field.default),
    meaning: ([, field]) => field.description,
  });
}

export async function list({ api }: Call, id: string | undefined): Promise<Result> {
  if (id === undefined) {
    return listed(await api.list<ActionView>('actions'), 'actions', {
      id: (action) => shortActionId(action.id),
      description: (action) => action.description,
    });
  }
  const action = await find(api, id);
  const about = [
    shortActionId(action.id),
    action.description,
    ...(action.runsCode ? ['It runs code on the worker.'] : []),
  ];
  return {
    json: action,
    lines: sections(
      about.map(printable),
      reference('input', action.input),
      reference('output', action.output),
    ),
  };
}

export async function run(
  call: Call<InProject & InputOptions & Waiting & { runsOn?: string; timeout?: string }>,
  id: string,
): Promise<Result> {
  const { api, options } = call;
  const [action, { givenInputs }] = await Promise.all([find(api, id), import('../../run/inputs.ts')]);
  // A field that takes several types is read as an object is: as JSON if it can be, else as text.
  const inputs = Object.entries((action.input as Schema).properties ?? {}).map(([name, { type }]): Input => ({
    id: name,
    type: INPUT_TYPES[String(type)] ?? 'object',
  }));
  const { values: input } = await givenInputs(inputs, options);
  const { project, runsOn, timeout } = options;
  return launched(call, await api.post<Run>(at`actions/${id}/runs`, { input, project, runsOn, timeout }));
}
