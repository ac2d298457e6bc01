import { randomUUID } from 'node:crypto';
import { SignalboxError } from '../workflow/errors.ts';
import type { Json } from '../workflow/json.ts';
import { unknown } from '../workflow/problems.ts';
import { endAttempt, pauseAttempt, wake } from '../workflow/rules/attempts.ts';
import { cancelRun, cancelStep } from '../workflow/rules/cancel.ts';
import { type StepRecord, WHOLE } from '../workflow/rules/records.ts';
import { stepNameIn } from '../workflow/rules/step-path.ts';
import type { Action } from './action.ts';
import type { LiveRun } from './live-run.ts';
import { detailOf } from './outcome.ts';
import { accept, resultOf } from './results.ts';
import type { Effects, Request } from './scheduler/command.ts';
import { runInfo } from './worker/context.ts';

// What callers ask of a run. Each may be applied again after a lost reply, and then changes nothing more.

/** `name` is a step's id, or `id[3]` for an item. */
export function recordNamed({ state }: Pick<LiveRun, 'state'>, name: string): StepRecord {
  const { byId } = state.plan.graph;
  const { step: id, item = WHOLE } = stepNameIn(state.plan.graph, name);
  const node = byId.get(id);
  if (!node) throw new SignalboxError('not-found', unknown('step', id, byId.keys()));
  if (item >= (state.get(node).items?.length ?? 0)) {
    throw new SignalboxError('not-found', `Step "${id}" has no item ${item}`);
  }
  return state.get(node, item);
}

export function cancelRequest(actor: string): Request {
  let count: number | undefined;
  return ({ state }, now, { audit }) => {
    const before = state.run.cancels;
    count ??= before + 1;
    cancelRun(state, count, `Canceled by ${actor}`, now);
    if (state.run.cancels > before) audit({ actor, action: 'run.cancel', target: state.plan.workflow.name });
  };
}

export function cancelStepRequest(name: string, actor: string): Request {
  return (run, now, { audit }) => {
    const record = recordNamed(run, name);
    // Its children would otherwise go ahead of its parents.
    if (record.status === 'pending') {
      throw new SignalboxError('conflict', `Step "${name}" has not been reached yet`);
    }
    cancelStep(run.state, record, { status: 'canceled', message: `Canceled by ${actor}`, force: 1 }, now);
    if (recordNamed(run, name) !== record) audit({ actor, action: 'step.cancel', target: name });
  };
}

export interface SignalOptions {
  /** Only a step of this action takes the signal. */
  actionId?: string;
  /** Recorded if it is taken. */
  note?: Parameters<Effects['audit']>[0];
}

export function signalRequest(name: string, signal: Json, { actionId, note }: SignalOptions = {}): Request {
  const lastSignal = randomUUID();
  return (run, now, { audit }) => {
    const { state } = run;
    const found = recordNamed(run, name);
    if (found.lastSignal === lastSignal) return;
    const { pause, status, node } = found;
    const step = state.plan.step(node);
    if (actionId !== undefined && step.actionId !== actionId) {
      throw new SignalboxError('conflict', `Step "${name}" does not call ${actionId}`);
    }
    if (status !== 'waiting' || !pause || pause.childRun) {
      throw new SignalboxError('conflict', `Step "${name}" is not waiting for an answer; it is ${status}`);
    }
    const action = step.action as Action | undefined;
    if (!action) {
      throw new SignalboxError('conflict', `This process does not have the action ${step.actionId}`);
    }

    const record = { ...found, lastSignal };
    const outcome = action.receive?.(signal, { state: structuredClone(pause.state), run: runInfo(run), now });
    // What a signal brings may be among the secret outputs, which are not known yet.
    if (note) audit(node.step.secretOutputs?.length ? { ...note, outputs: undefined } : note);
    if (!outcome) return wake(state, record, signal);
    const report = accept(run, node, resultOf(action, detailOf(outcome)));
    if (report.status === 'waiting') pauseAttempt(state, record, report, now);
    else endAttempt(state, record, report, now);
  };
}
