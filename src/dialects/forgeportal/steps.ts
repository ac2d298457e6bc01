import type { z } from 'zod';
import { BOOTSTRAP_ACTIONS } from '../../actions/bootstrap/index.ts';
import { SCM_ACTIONS } from '../../actions/scm/index.ts';
import { CATALOG_ACTIONS } from '../../catalog/actions.ts';
import { versionedActionId } from '../../workflow/action-id.ts';
import { isObject, type Json, type JsonObject, mapValues, type Path } from '../../workflow/json.ts';
import { fileOf, type FileSources } from './files.ts';
import type { Names } from './names.ts';
import { present, type Report } from './report.ts';
import { schemasAt } from './schemas.ts';
import { type Spec, stepSchema, type TemplateStep } from './template.ts';

/** After 2, 6 and 18 seconds, or when the host says. */
const RETRY = { max: 3, delay: '2s', factor: 3 };

/** They cannot tell whether a failure passes, nor whether it came after the effect. */
const NOT_RETRIED = ['shell@v1', 'http@v1'];

const INPUTS = new Map(
  [...SCM_ACTIONS, ...BOOTSTRAP_ACTIONS, ...CATALOG_ACTIONS].map(({ id, input }) => [
    versionedActionId(id),
    input,
  ]),
);

/** Without what ForgePortal's own actions would pass over: unknown keys, and empty values. */
function knownPart(input: z.ZodType, root: JsonObject, at: Path, report: Report): Json {
  function prune(value: Json, path: Path): Json {
    if (Array.isArray(value)) return value.map((element, index) => prune(element, [...path, index]));
    if (!isObject(value)) return value;
    const shape = schemasAt(input, path).find((one) => one.additionalProperties === false)?.properties;
    if (!shape) return value;
    const strays = report.noteUnknownKeys([...at, ...path], value, shape);
    return present(
      mapValues(value, (field, key) => (strays.includes(key) ? undefined : prune(field, [...path, key]))),
    );
  }
  return prune(root, []);
}

function inputOf({ action, input }: TemplateStep, index: number, sources: FileSources): Json {
  const at = ['steps', index, 'input'];
  const placeOf = (...path: Path): [Path, Path] => [
    [...at, ...path],
    ['spec', ...at, ...path],
  ];
  const id = versionedActionId(action);
  const given = id === 'scm.createOrUpdateFile@v1' ? fileOf(input ?? {}, placeOf(), sources) : { ...input };
  if (Array.isArray(given.files)) {
    given.files = given.files.map((file, number) =>
      isObject(file) && 'path' in file ? fileOf(file, placeOf('files', number), sources) : file,
    );
  }
  const schema = INPUTS.get(id);
  return schema ? knownPart(schema, given, ['spec', ...at], sources.report) : given;
}

function guardOf(guard: TemplateStep['if'], path: Path, names: Names, report: Report): Json | undefined {
  if (typeof guard !== 'string') return guard;
  const text = guard.trim();
  if (text === '') return undefined;
  const isFixed = !text.includes('{{');
  if (
    isFixed ? !['true', 'false'].includes(text) : names.isNoFlag(/^\{\{\s*([\w-]+)\s*\}\}$/.exec(text)?.[1])
  ) {
    report.note(
      path,
      'the step runs only if this renders as "true"; write {{eq NAME "x"}}, or {{#if NAME}}true{{/if}}',
    );
  }
  return isFixed ? text === 'true' : text;
}

/** Each follows the one before it, also if that was skipped. */
export function stepsOf({ steps, skeletonFiles }: Spec, names: Names, report: Report): JsonObject[] {
  return steps.map((step, index) => {
    const path = ['spec', 'steps', index];
    const sources = { skeletonFiles: skeletonFiles ?? {}, isKnown: names.knownAt(index), report };
    report.noteUnknownKeys(path, step, stepSchema.shape);
    names.check([...path, 'if'], step.if ?? null, index);
    names.check([...path, 'input'], step.input ?? null, index);
    return present({
      id: step.id,
      title: step.title,
      action: step.action,
      after: index > 0 ? [steps[index - 1]!.id] : undefined,
      if: guardOf(step.if, [...path, 'if'], names, report),
      input: inputOf(step, index, sources),
      retry: NOT_RETRIED.includes(versionedActionId(step.action)) ? undefined : { ...RETRY },
    });
  });
}
