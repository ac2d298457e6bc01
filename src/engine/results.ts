import { textsIn } from '../access/masker.ts';
import { isLasting, messageOf } from '../workflow/errors.ts';
import type { StepNode } from '../workflow/graph.ts';
import { isDeeperThan, isObject, type Json, valueAt } from '../workflow/json.ts';
import { LIMITS, OVER_LIMIT } from '../workflow/limits.ts';
import { formatProblem, parseWith, under } from '../workflow/problems.ts';
import { outputAt } from '../workflow/rules/condition.ts';
import type { Pause, Result } from '../workflow/rules/records.ts';
import type { Action } from './action.ts';
import type { LiveRun } from './live-run.ts';
import { detailOf, Failure, type FailureOptions, type OutcomeDetail } from './outcome.ts';

const LONGEST_ERROR = 4000;

export const finalFailure = (error: string): Result => ({
  status: 'failed',
  error,
  retryable: false,
  isFinal: true,
});

function failureOf(
  error: string,
  { outputs, artifacts, retryable, retryAfter, isFinal }: FailureOptions,
): Result {
  if (retryAfter && typeof retryAfter !== 'number') {
    return finalFailure(`${error} (and retryAfter must be a number of milliseconds)`);
  }
  return {
    status: 'failed',
    error,
    outputs: outputs as Result['outputs'],
    artifacts: artifacts as Result['artifacts'],
    retryable: isFinal ? false : retryable,
    retryAfter: retryAfter === 0 ? undefined : retryAfter,
    isFinal,
  };
}

export function resultOfThrow(error: unknown): Result {
  if (error instanceof Failure) return failureOf(error.message, error.options);
  return isLasting(error) ? finalFailure(error.message) : { status: 'failed', error: messageOf(error) };
}

/** Holds what an action gave against its output schema. */
export function resultOf(action: Action, detail: OutcomeDetail<unknown>): Result | Pause {
  switch (detail.kind) {
    case 'done': {
      const parsed = parseWith(action.output, detail.outputs ?? {});
      if (parsed.problems) {
        return finalFailure(
          `The action's ${under(['outputs'], parsed.problems).map(formatProblem).join('; ')}`,
        );
      }
      if (!isObject(parsed.value)) return finalFailure("The action's outputs must be a mapping");
      return {
        status: 'succeeded',
        outputs: parsed.value,
        artifacts: detail.artifacts as Result['artifacts'],
      };
    }
    case 'failed':
      return failureOf(messageOf(detail.error), detail);
    case 'waiting': {
      const { until, state, reason, request, ending } = detail;
      if (until !== undefined && Number.isNaN(new Date(until).getTime())) {
        return finalFailure('The action waits until a time that is not valid');
      }
      const result = ending && resultOf(action, detailOf(ending));
      if (result?.status === 'waiting') return finalFailure('The ending of a wait must be done or failed');
      return {
        status: 'waiting',
        until: until === undefined ? undefined : Math.max(Math.ceil(until), 0),
        state,
        reason,
        request,
        result,
      };
    }
    case 'child':
      return finalFailure('Only a handler can start a child run');
  }
}

/** A copy of each as it will read back from the database. Throws if they are over a limit. */
function storable<Value extends Json>(...values: (Value | undefined)[]): (Value | undefined)[] {
  let bytes = 0;
  return values.map((value) => {
    if (value === undefined) return undefined;
    if (isDeeperThan(value, LIMITS.dataDepth)) throw new RangeError(OVER_LIMIT.dataDepth);
    const text = JSON.stringify(value);
    if ((bytes += Buffer.byteLength(text)) > LIMITS.resultBytes) throw new RangeError(OVER_LIMIT.resultBytes);
    return JSON.parse(text) as Value;
  });
}

function shortened(text: string): string {
  return text.length <= LONGEST_ERROR
    ? text
    : `${text.slice(0, LONGEST_ERROR / 2)} … ${text.slice(-LONGEST_ERROR / 2)}`;
}

/** Throws for a name that finds nothing: what it was meant to hide would be in the clear. */
function learnSecretOutputs(
  run: LiveRun,
  { step }: StepNode,
  { status, outputs, artifacts }: Result,
): string[] {
  const found = step.secretOutputs!.map((name) =>
    [outputs, artifacts]
      .flatMap((values) => [valueAt(values, [name]), outputAt(values, name)])
      .filter((value) => value !== undefined),
  );
  const secrets = textsIn(found);
  run.masker.add(secrets);
  const absent = step.secretOutputs!.find((_, index) => found[index]!.length === 0);
  if (absent !== undefined && status === 'succeeded' && !run.state.plan.registry.isRehearsal) {
    throw new Error(`secretOutputs names "${absent}", which is neither an output nor an artifact`);
  }
  return secrets;
}

function acceptResult(run: LiveRun, node: StepNode, result: Result): Result {
  const { masker } = run;
  if (result.secrets) masker.add(result.secrets);
  const declared = node.step.secretOutputs ? learnSecretOutputs(run, node, result) : [];
  const [outputs, artifacts] = storable(result.outputs, result.artifacts);
  const secrets = masker.isEmpty ? [] : [...new Set([...declared, ...masker.foundIn([outputs, artifacts])])];
  const { status, retryable, retryAfter, isFinal, simulated, files } = result;
  return {
    status,
    retryable,
    retryAfter,
    isFinal,
    simulated,
    files,
    outputs,
    artifacts,
    // Masked before it is cut, or half a secret could remain.
    error: result.error && shortened(masker.text(result.error)),
    secrets: secrets.length > 0 ? secrets : undefined,
  };
}

/** Every result passes here on its way into a run: limits are enforced, and the run learns its secrets. */
export function accept<Report extends Result | Pause>(
  run: LiveRun,
  node: StepNode,
  report: Report,
): Report | Result {
  try {
    if (report.status !== 'waiting') return acceptResult(run, node, report);
    const [state] = storable(report.state);
    const result = report.result && acceptResult(run, node, report.result);
    const secrets = [...run.masker.foundIn([state, report.request]), ...(result?.secrets ?? [])];
    return {
      ...report,
      state,
      result,
      secrets,
      reason: report.reason && shortened(run.masker.text(report.reason)),
    };
  } catch (error) {
    return finalFailure(`The result cannot be stored: ${messageOf(error)}`);
  }
}
