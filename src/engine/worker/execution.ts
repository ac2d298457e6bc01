import { throughOutages } from '../../database/outages.ts';
import { milliseconds } from '../../workflow/duration.ts';
import { isLasting, messageOf } from '../../workflow/errors.ts';
import { namesIn } from '../../workflow/expressions/template.ts';
import type { StepNode } from '../../workflow/graph.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { formatProblem, parseWith, under } from '../../workflow/problems.ts';
import { timeoutOf, timeToRun } from '../../workflow/rules/attempts.ts';
import type { Pause, Result, StepRecord } from '../../workflow/rules/records.ts';
import type { RunState } from '../../workflow/rules/run-state.ts';
import { RunScope } from '../../workflow/rules/scope.ts';
import { stepPath } from '../../workflow/rules/step-path.ts';
import type { Action, ActionContext, Call } from '../action.ts';
import { LONGEST_TIMEOUT_MS } from '../cluster/alarm.ts';
import type { Lease } from '../cluster/lease.ts';
import type { LiveRun } from '../live-run.ts';
import { detailOf } from '../outcome.ts';
import { accept, finalFailure, resultOf, resultOfThrow } from '../results.ts';
import type { Seed } from '../seeds.ts';
import { Context, type ContextServices } from './context.ts';
import { completeInput } from './look-ups.ts';

/** Where an attempt that runs code works. */
export interface Workspace {
  /** Default: the run's. */
  folder?: string;
  /** Stores the files that the step declares. */
  keepFiles(result: Result): Promise<Result>;
  remove(): Promise<void>;
}

/** Called before each handler that works on files or whose workflow has a `source`. */
export type PrepareWorkspace = (
  state: RunState,
  node: StepNode,
  context: ActionContext,
  /** Whether this call works on files. */
  usesFiles: boolean,
) => Promise<Workspace | undefined>;

export interface ExecutionServices extends ContextServices {
  lease: Lease;
  prepareWorkspace: PrepareWorkspace;
  /** May answer for an action, which is then not called. */
  intercept?: (call: Call) => Promise<Result> | Result | undefined;
}

export type Report = Result | Pause | { status: 'calling'; child: Seed };

/** One call of a handler, from its launch until its report is committed. */
export class Execution {
  /** Until its report has been applied, so that the steps it releases can have the slot. */
  holdsSlot = true;
  /** Its input with what was looked up, which is stored with its report. */
  completedInput?: JsonObject;
  private readonly context: Context;
  private readonly action: Action;
  private abortedWith?: Result;
  private hasEnded = false;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly services: ExecutionServices,
    readonly run: LiveRun,
    readonly record: StepRecord,
    private readonly onReport: (execution: Execution, report: Report) => void,
  ) {
    this.context = new Context(services, run, record);
    this.action = run.state.plan.step(record.node).action as Action;
  }

  start(): void {
    if (timeToRun(this.record, this.services.clock.now()) <= 0) this.watchTime();
    this.perform().then(
      (report) => this.end(report),
      (error: unknown) => this.end(resultOfThrow(error)),
    );
  }

  /** The attempt ends with this result, once its handler has returned or its grace is over. */
  abort(result: Result): void {
    if (this.hasEnded || this.abortedWith) return;
    this.abortedWith = result;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.end(result), milliseconds(this.action.stopGrace ?? '1s'));
    this.context.abort(new Error(result.error));
  }

  /** Sets the timeout. */
  watchTime(): void {
    if (this.hasEnded || this.abortedWith) return;
    const left = timeToRun(this.record, this.services.clock.now());
    const timeOut = (): void => this.abort(timeoutOf(this.run.state, this.record));
    if (left <= 0) timeOut();
    else if (left <= LONGEST_TIMEOUT_MS) this.timer = setTimeout(timeOut, left);
    else this.timer = setTimeout(() => this.watchTime(), LONGEST_TIMEOUT_MS);
  }

  private async perform(): Promise<Report> {
    const { services, run, record, action, context } = this;
    const intercepted = services.intercept?.({
      run: context.run,
      state: run.state,
      path: stepPath(run.state.facts.callers, record.node.id, record.item),
      attempt: context.attempt,
      action,
      input: record.input as JsonObject,
      masked: context.masked,
    });
    if (intercepted) return intercepted;

    const { input: template } = run.state.plan.step(record.node);
    const secretNames = template.sites.length > 0 ? namesIn(template, 'secrets') : [];
    const input = secretNames.length > 0 ? await this.renderWithSecrets(secretNames) : record.input;
    // A copy, because the run keeps the original and a handler may change what it gets.
    const copy = JSON.parse(JSON.stringify(input)) as JsonObject;
    if (template.sites[0]?.expression.lookUp && !record.pause && !run.state.plan.registry.isRehearsal) {
      const scope = new RunScope(run.state, record.node, record.item);
      await throughOutages(() => completeInput(template, copy, scope, context), context);
      this.completedInput = structuredClone(copy);
    }
    const parsed = parseWith(action.input, copy);
    if (parsed.problems) return finalFailure(under(['input'], parsed.problems).map(formatProblem).join('; '));
    if (action.runsCode) run.masker.add((await context.vault).ambientSecrets());

    const usesFiles = action.runsCode === true || action.readsWorkspace?.(parsed.value) === true;
    const workspace =
      usesFiles || run.state.plan.source
        ? await throughOutages(
            () => services.prepareWorkspace(run.state, record.node, context, usesFiles),
            context,
          )
        : undefined;
    if (!workspace) return this.callHandler(parsed.value);
    try {
      context.ownWorkspace = workspace.folder;
      const report = await this.callHandler(parsed.value);
      return report.status === 'calling' || report.status === 'waiting'
        ? report
        : await workspace.keepFiles(report);
    } finally {
      await workspace.remove();
    }
  }

  private async callHandler(input: unknown): Promise<Report> {
    const { services, run, record, action, context } = this;
    while (!services.lease.isFresh && !this.abortedWith) await services.lease.nextRenewal();
    if (this.abortedWith) return this.abortedWith;
    const call = (): unknown => action.handler(input, context);
    const detail = detailOf(await (action.repeatable === true ? throughOutages(call, context) : call()));
    if (detail.kind !== 'child') return resultOf(action, detail);
    try {
      return {
        status: 'calling',
        child: await throughOutages(() => services.seeds.child(run, record, detail), context),
      };
    } catch (error) {
      if (!isLasting(error)) throw error;
      const cause = messageOf(error).replaceAll('\n', '; ');
      return finalFailure(`Cannot start workflow "${detail.name}": ${cause}`);
    }
  }

  private async renderWithSecrets(names: string[]): Promise<Json> {
    const { run, record } = this;
    const vault = await this.context.vault;
    const secrets = new Map(names.map((secret) => [secret, vault.read({ secret })]));
    run.masker.add(secrets.values());
    return run.state.plan
      .step(record.node)
      .input.render(new RunScope(run.state, record.node, record.item, secrets));
  }

  private end(given: Report): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    clearTimeout(this.timer);
    // Accepted even after an abort, so that its secret outputs are known before the log is let out.
    const accepted = given.status === 'calling' ? given : accept(this.run, this.record.node, given);
    // What an aborted handler made is kept, so that later steps can clean it up.
    const { outputs, artifacts, files, secrets } = accepted as Partial<Result>;
    const report = this.abortedWith ? { ...this.abortedWith, outputs, artifacts, files, secrets } : accepted;
    const logStored = this.context.closeLog(accepted.status !== given.status);
    if (logStored) void logStored.then(() => this.onReport(this, report));
    else this.onReport(this, report);
  }
}
