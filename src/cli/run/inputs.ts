import {
  diagnose,
  type Diagnostic,
  FileError,
  type Found,
  type Origin,
  pathInFile,
} from '../../app/files/diagnostics.ts';
import { readDocuments } from '../../app/files/read.ts';
import { checkSpelling } from '../../workflow/check/spelling.ts';
import type { ExpressionLanguage } from '../../workflow/expressions/language.ts';
import type { Input } from '../../workflow/format/workflow.ts';
import { resolveInputs, type ResolvedInputs, valueFromText } from '../../workflow/inputs.ts';
import { isObject, type Json, type JsonObject } from '../../workflow/json.ts';
import { usageError } from '../exit.ts';
import type { InputOptions } from '../options.ts';
import { nameAndValue } from '../parsers.ts';
import type { Output } from '../text.ts';

/** The inputs that a workflow declares. */
export interface Form {
  inputs: readonly Input[];
  additionalInputs?: boolean;
  language: ExpressionLanguage;
  /** Where the workflow is, if it is in a file. */
  origin?: Origin;
  /** What an input's `options` offer, given the inputs before it. */
  choicesOf?: (input: Input, given: JsonObject) => Promise<Json[]>;
}

async function readMapping(
  file: string,
  what: string,
  inputs: readonly Input[] = [],
): Promise<Found<JsonObject> | undefined> {
  const {
    origins: [origin, second],
    diagnostics,
  } = await readDocuments(file);
  if (diagnostics.length > 0) throw new FileError(diagnostics);
  if (!origin) return undefined;
  const { data: value, respelled } = origin.document;
  if (!isObject(value) || second) {
    throw new FileError(
      diagnose(second ?? origin, [{ path: [], message: `${what} must be one mapping of names to values` }]),
    );
  }
  const mayBeText = respelled.filter(
    ({ path }) => !inputs.some(({ id, type }) => id === path[0] && type === 'number'),
  );
  const doubts = checkSpelling(value, mayBeText);
  if (doubts.length > 0) throw new FileError(diagnose(origin, doubts));
  return { value, origin };
}

export async function readEvent(file: string | undefined): Promise<JsonObject | undefined> {
  return file === undefined ? undefined : ((await readMapping(file, 'an event'))?.value ?? {});
}

/** Each `name=value`, read as the type of that input. */
export function fromFlags(
  inputs: readonly Input[],
  flags: readonly string[] = [],
  option = '--input',
): JsonObject {
  const pairs = flags.map((flag): [string, Json] => {
    const [id, text] = nameAndValue(flag, option);
    return [id, valueFromText(inputs.find((input) => input.id === id) ?? { id }, text)];
  });
  return Object.fromEntries(pairs);
}

/** The file's values, then the flags'. `fileOf` tells which came from the file. */
export async function givenInputs(
  inputs: readonly Input[],
  { input, inputsFile }: InputOptions,
): Promise<{ values: JsonObject; fileOf: (id: string) => Origin | undefined }> {
  const file = inputsFile === undefined ? undefined : await readMapping(inputsFile, 'inputs', inputs);
  const flags = fromFlags(inputs, input);
  return {
    values: { ...file?.value, ...flags },
    fileOf: (id) =>
      file && Object.hasOwn(file.value, id) && !Object.hasOwn(flags, id) ? file.origin : undefined,
  };
}

/** Points at the value if it is in a file, else at what the workflow declares, if that is. */
function inputsError(
  { inputs, origin }: Form,
  { problems, missing }: ResolvedInputs,
  fileOf: (id: string) => Origin | undefined,
): Error {
  const unplaced: string[] = [];
  const diagnostics = problems.flatMap((problem): Diagnostic[] => {
    const id = String(problem.path[0]);
    const file = fileOf(id);
    if (file) return diagnose(file, [problem]);
    const advice = missing.some((input) => input.id === id) ? `; give it with --input ${id}=VALUE` : '';
    const message = problem.atKey
      ? `--input: ${problem.message}`
      : `input "${id}" ${problem.message}${advice}`;
    if (!origin) {
      unplaced.push(message);
      return [];
    }
    const position = inputs.findIndex((input) => input.id === id);
    return [
      { file: origin.file, ...origin.document.locate(pathInFile(origin, ['inputs', position])), message },
    ];
  });
  const placed = new FileError(diagnostics);
  return unplaced.length === 0 ? placed : usageError([placed.message, ...unplaced].join('\n').trim());
}

/** What was given, then on a terminal the answers for what is still missing. */
export async function gatherInputs(
  form: Form,
  options: InputOptions,
  terminal: Output | undefined,
): Promise<JsonObject> {
  const { values, fileOf } = await givenInputs(form.inputs, options);
  let given = values;
  for (;;) {
    const resolved = resolveInputs(form, given, form.language);
    const { problems, missing } = resolved;
    if (problems.length === 0) return given;
    if (!terminal || problems.length > missing.length) throw inputsError(form, resolved, fileOf);
    // One at a time, because an answer may show or hide the inputs after it.
    const input = missing[0]!;
    const choices = input.options && (await form.choicesOf?.(input, given));
    const { askFor } = await import('./prompts.ts');
    const answer = await askFor(choices?.length ? { ...input, enum: choices } : input, { output: terminal });
    given = { ...given, [input.id]: answer };
  }
}
