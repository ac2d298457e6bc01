import { resolve } from 'node:path';
import { z } from 'zod';
import { type AuditEntry, auditPages } from '../access/audit.ts';
import { SYSTEM } from '../access/rights.ts';
import { type Ballot, voteRequest } from '../actions/core/approval.ts';
import type { Answers } from '../actions/http/choices.ts';
import { everything } from '../database/page.ts';
import type { Engine } from '../engine/engine.ts';
import type { RunEvent } from '../engine/events.ts';
import { resumeRun } from '../engine/launches.ts';
import { cancelRequest, cancelStepRequest, signalRequest } from '../engine/requests.ts';
import { runId, type Seed } from '../engine/seeds.ts';
import { type LogChunk, logPages } from '../engine/store/logs.ts';
import type { StoredWorkflow } from '../engine/store/workflows.ts';
import type { Run, RunSummary } from '../engine/views.ts';
import { checkWorkflow } from '../workflow/check/workflow.ts';
import { SignalboxError } from '../workflow/errors.ts';
import { API_VERSION, name } from '../workflow/format/fields.ts';
import type { Workflow } from '../workflow/format/workflow.ts';
import { isDeeperThan, isObject, type Json, type JsonObject } from '../workflow/json.ts';
import { LIMITS, OVER_LIMIT } from '../workflow/limits.ts';
import { InvalidError, parseOrThrow, under } from '../workflow/problems.ts';
import type { Origin } from '../workflow/rules/records.ts';
import { register } from './changes/apply.ts';
import { changing } from './changes/change-set.ts';
import { saveWorkflow } from './changes/workflows.ts';
import { Loader } from './files/loader.ts';
import type { Installation } from './installation.ts';
import type { Headless } from './options.ts';

export type WorkflowDefinition = Headless<Workflow>;

export interface WorkflowVersion {
  name: string;
  project: string | null;
  version: number;
}

export interface Actor {
  /** Who asks, for the audit log and for approvals. Default: `library`. */
  actor?: string;
}

export interface StartOptions extends Actor {
  inputs?: JsonObject;
  /** What expressions read as `event`. */
  event?: JsonObject;
  /** The workflow's project, if it has one. */
  project?: string;
  /** Default: the latest. */
  version?: number;
  /** Where steps work. Default: each worker's current folder. */
  workspace?: string;
}

export type StartRequest = StartOptions & { workflow: string };
export type Vote = Omit<Ballot, 'decision'>;

const DEFAULT_ACTOR = 'library';

const mapping = z.custom<JsonObject>(isObject, 'must be a mapping');
const requestSchema = z.strictObject({
  workflow: name,
  project: name.optional(),
  version: z.int32().min(1).optional(),
  actor: name.default(DEFAULT_ACTOR),
  inputs: mapping.optional(),
  event: mapping.optional(),
  workspace: z.string().optional(),
});

/** A copy that holds only what JSON can, and that its giver cannot change any more. */
function asData<Value>(value: Value): Value {
  if (isDeeperThan(value, LIMITS.dataDepth + 1)) throw new SignalboxError('invalid', OVER_LIMIT.dataDepth);
  return value === undefined ? value : (JSON.parse(JSON.stringify(value)) as Value);
}

const actorOf = ({ actor }: Actor): string =>
  parseOrThrow(requestSchema.pick({ actor: true }), { actor }).actor;

/** An open engine. Everything that it acknowledges is committed. */
export class Signalbox {
  private closing?: Promise<void>;
  private readonly hurry = new AbortController();

  /** @internal Use `open`. */
  constructor(
    private readonly installation: Installation,
    private readonly origin: Origin,
  ) {}

  /** Checks and stores workflows, all or none. One that differs from its latest version gets a new one. */
  async register(...definitions: WorkflowDefinition[]): Promise<WorkflowVersion[]> {
    const plans = definitions.map((definition) => {
      const checked = checkWorkflow(
        asData({ apiVersion: API_VERSION, kind: 'Workflow', ...definition }),
        this.installation.registry,
      );
      if (checked.problems) throw new InvalidError(checked.problems);
      return checked.plan;
    });
    const { workflows } = this.engine;
    const saved = await changing(this.installation, SYSTEM, async (changes) => {
      const stored: StoredWorkflow[] = [];
      for (const plan of plans) stored.push(await saveWorkflow(changes, plan));
      return stored;
    });
    return saved
      .map((one) => workflows.remember(one))
      .map(({ plan: { workflow }, version }) => {
        return { name: workflow.name, project: workflow.project ?? null, version };
      });
  }

  /** Registers the workflows in files, with the inventories and the like that stand beside them. */
  async load(...files: string[]): Promise<WorkflowVersion[]> {
    const changes = await register(
      this.installation,
      await new Loader(this.installation.registry).loadValid(files),
    );
    return changes.flatMap(({ name, project, version }) =>
      version === undefined ? [] : { name, project, version },
    );
  }

  /** Starts a run, and gives its id. */
  async start(workflow: string, options: StartOptions = {}): Promise<string> {
    return (
      await this.engine.scheduler.start(await this.seedOf({ ...options, workflow }, new Map(), new Map()))
    ).id;
  }

  /** Starts many runs in few commits, and gives their ids in order. If one is invalid, none starts. */
  async startMany(requests: readonly StartRequest[]): Promise<string[]> {
    const versions = new Map<string, StoredWorkflow>();
    const answers: Answers = new Map();
    const seeds: Seed[] = [];
    for (const [index, request] of requests.entries()) {
      try {
        seeds.push(await this.seedOf(request, versions, answers));
      } catch (error) {
        throw error instanceof InvalidError ? new InvalidError(under([index], error.problems)) : error;
      }
    }
    return (await Promise.all(seeds.map((seed) => this.engine.scheduler.start(seed)))).map(({ id }) => id);
  }

  /** Resolves when the run has ended, however it did. */
  async wait(id: string): Promise<RunSummary> {
    return this.engine.waiters.wait(runId(id));
  }

  waitAll(ids: readonly string[]): Promise<RunSummary[]> {
    return Promise.all(ids.map((id) => this.wait(id)));
  }

  /** Starts a run, waits for its end and gives it with its steps. */
  async run(workflow: string, options?: StartOptions): Promise<Run> {
    return this.get((await this.wait(await this.start(workflow, options))).id);
  }

  async get(id: string): Promise<Run> {
    return (await this.engine.reader.details(runId(id))).run;
  }

  async logs(id: string, step?: string): Promise<LogChunk[]> {
    return everything(logPages(this.installation.db, runId(id), { step }));
  }

  async audit(id: string): Promise<AuditEntry[]> {
    return everything(auditPages(this.installation.db, { run: runId(id), order: 'oldest' }));
  }

  /** Resolves once the cancel is stored; the run ends when its steps have stopped. A second cancel aborts `finally`. */
  async cancel(id: string, options: Actor = {}): Promise<void> {
    return this.engine.scheduler.request(runId(id), cancelRequest(actorOf(options)));
  }

  /** Cancels one step, or one item as `step[3]`. That counts as its failure. */
  async cancelStep(id: string, step: string, options: Actor = {}): Promise<void> {
    return this.engine.scheduler.request(runId(id), cancelStepRequest(step, actorOf(options)));
  }

  /** Starts a run that goes on from where a failed or canceled one stopped, and gives its id. */
  async resume(id: string, options: Actor = {}): Promise<string> {
    return (await resumeRun(this.engine, runId(id), actorOf(options))).id;
  }

  /** Wakes a step whose action is `waiting`. */
  async signal(id: string, step: string, signal: Json = null): Promise<void> {
    return this.engine.scheduler.request(runId(id), signalRequest(step, asData(signal)));
  }

  approve(id: string, step: string, vote: Vote): Promise<void> {
    return this.vote(id, step, { ...vote, decision: 'approve' });
  }

  deny(id: string, step: string, vote: Vote): Promise<void> {
    return this.vote(id, step, { ...vote, decision: 'deny' });
  }

  /** Hears of what this process commits and logs. Returns the function that unsubscribes. */
  subscribe(listener: (event: RunEvent) => void): () => void {
    return this.engine.events.subscribe(listener);
  }

  /** Starts no more attempts and gives running ones the shutdown grace. A second call ends the grace. */
  close(): Promise<void> {
    if (this.closing) this.hurry.abort();
    return (this.closing ??= this.installation.close(this.hurry.signal));
  }

  private get engine(): Engine {
    if (this.installation.engine.isClosed) throw new SignalboxError('unavailable', 'Signalbox is closed');
    return this.installation.engine;
  }

  private async vote(id: string, step: string, ballot: Ballot): Promise<void> {
    return this.engine.scheduler.request(runId(id), voteRequest(step, asData(ballot)));
  }

  /** The maps remember what was looked up for earlier requests of the same call. */
  private async seedOf(
    request: StartRequest,
    versions: Map<string, StoredWorkflow>,
    answers: Answers,
  ): Promise<Seed> {
    const { workflow, project, version, actor, inputs, event, workspace } = parseOrThrow(
      requestSchema,
      request,
    );
    const key = `${project ?? ''}\n${workflow}\n${version}`;
    if (!versions.has(key)) versions.set(key, await this.engine.workflows.find(workflow, project, version));
    return this.engine.seeds.checked(
      versions.get(key)!,
      {
        trigger: 'manual',
        actor,
        inputs: asData(inputs) ?? {},
        event: asData(event) ?? null,
        workspace: workspace === undefined ? null : resolve(workspace),
        origin: this.origin,
      },
      answers,
    );
  }
}
