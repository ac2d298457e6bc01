import type { StepNode } from '../graph.ts';
import type { Json, JsonObject } from '../json.ts';
import type { Ending, RunStatus, StepStatus } from '../status.ts';

// Times are milliseconds since the epoch. Records never change: a new one takes the place of the old.

/** The item number of a step's own record. */
export const WHOLE = -1;

/** A step of another run, which started this one as its child. */
export interface Caller {
  run: string;
  step: string;
  item: number;
  /** The run that it called sees its variables. */
  isInherited?: boolean;
}

/** Where a run comes from. A child run and a resumed one take it over. */
export interface Origin {
  /** The address of the server that launched it. Such a run gets stored secrets, guards and fresh workspaces. */
  server?: string;
  /** Where steps work if the workflow has no `source`. */
  folder?: string;
  /** The files that `signalbox run` read its connections and secrets from. */
  config?: readonly string[];
  /** The project of the event that set it off. */
  project?: string;
  /** The event triggers that led up to it, in order. */
  chain?: readonly string[];
  /** The record of the subscription or the gate that set it off. */
  dispatch?: string;
  /** Who launched the first run, if this one is resumed. */
  launcher?: string;
}

/** What is fixed when a run is started. */
export interface RunFacts {
  id: string;
  version: number;
  trigger: string;
  actor: string;
  inputs: JsonObject;
  event: JsonObject | null;
  /** Its workflow's `runTitle`, rendered. */
  title?: string;
  /** From the outermost run to the parent. */
  callers: readonly Caller[];
  resumedFrom: string | null;
  /** The first run, if this one is resumed. */
  lineage?: string;
  /** Where steps work, whatever the workflow says. */
  workspace: string | null;
  origin: Origin;
  /** Per callback step, the token in its URL. */
  callbacks?: Record<string, string>;
  createdAt: number;
}

export type Launch = Pick<RunFacts, 'trigger' | 'actor' | 'inputs' | 'event' | 'workspace' | 'origin'>;

export interface Verdict {
  status: Ending;
  error?: string;
  /** The step that decided it had bad input or no target, or its process died. No caller retries it. */
  isFinal?: boolean;
}

export interface RunRecord {
  readonly status: RunStatus;
  readonly phase: 'new' | 'key' | 'steps' | 'finally' | 'ended';
  /** How often it was canceled: the second time aborts `finally`. */
  readonly cancels: number;
  /** How it will end: known once its steps are settled, or earlier when it is stopped. */
  readonly verdict?: Verdict;
  /** The concurrency key that it holds or waits for. */
  readonly key?: string;
  readonly outputs?: JsonObject;
  readonly startedAt?: number;
  readonly finishedAt?: number;
}

export interface Attempt {
  readonly status: 'running' | 'waiting' | Ending;
  readonly worker?: string;
  readonly error?: string;
  readonly childRun?: string;
  readonly startedAt: number;
  readonly finishedAt?: number;
}

/** How an attempt ended. */
export interface Result {
  status: Ending;
  outputs?: JsonObject;
  artifacts?: JsonObject;
  error?: string;
  /** False when another attempt cannot change the answer. */
  retryable?: boolean;
  /** The least delay before a retry, in milliseconds. */
  retryAfter?: number;
  isFinal?: boolean;
  /** Nothing ran: what it would have given reads as placeholders. */
  simulated?: boolean;
  /** The id under which the files that it declared are stored. */
  files?: string;
  /** Secret texts that the result holds. */
  secrets?: string[];
}

/** Something that a waiting step asks of people. */
export interface Request {
  type: string;
  details: JsonObject;
}

/** An attempt that goes on later, and holds no worker slot meanwhile. */
export interface Pause {
  status: 'waiting';
  reason?: string;
  until?: number;
  state?: Json;
  /** Ends the attempt at `until`, without calling the action again. */
  result?: Result;
  childRun?: string;
  request?: Request;
  /** The signal that ended the pause. */
  signal?: Json;
  secrets?: string[];
}

/** Asks a step to end, which takes time while its attempt or its child run is still going. */
export interface Stop {
  status: 'canceled' | 'failed';
  message: string;
  /** 2 also aborts a child run's `finally`. */
  force: 1 | 2;
}

/** The state of a step, or of one item of an `each` step. A pending step has none. */
export interface StepRecord {
  readonly node: StepNode;
  readonly item: number;
  readonly status: StepStatus;
  readonly reason?: string;
  readonly error?: string;
  readonly input?: Json;
  readonly outputs?: Json;
  readonly artifacts?: JsonObject;
  readonly attempts: readonly Attempt[];
  /** Who is executing it now. */
  readonly worker?: string;
  readonly wakeAt?: number;
  /** Set from the moment an attempt pauses until it pauses again or ends. */
  readonly pause?: Pause;
  readonly stop?: Stop;
  /** The concurrency key that it holds or waits for. */
  readonly key?: string;
  /** On an `each` step's own record: what `item` is for each of its items. */
  readonly items?: readonly Json[];
  /** A child run that the first attempt resumes. */
  readonly resumes?: string;
  /** Taken over from the run that this one resumes. */
  readonly kept?: boolean;
  readonly isFinal?: boolean;
  readonly simulated?: boolean;
  readonly secrets?: readonly string[];
  /** Lets a signal be delivered again without effect. */
  readonly lastSignal?: string;
  readonly files?: string;
  /** What its callback brought, which may have come before the step waited for it. */
  readonly delivery?: Result;
}

/** Spelled out, because that gives all records one shape and is several times faster than a spread. */
function copyOf(record: StepRecord): StepRecord & Record<keyof StepRecord, unknown> {
  return {
    node: record.node,
    item: record.item,
    status: record.status,
    reason: record.reason,
    error: record.error,
    input: record.input,
    outputs: record.outputs,
    artifacts: record.artifacts,
    attempts: record.attempts,
    worker: record.worker,
    wakeAt: record.wakeAt,
    pause: record.pause,
    stop: record.stop,
    key: record.key,
    items: record.items,
    resumes: record.resumes,
    kept: record.kept,
    isFinal: record.isFinal,
    simulated: record.simulated,
    secrets: record.secrets,
    lastSignal: record.lastSignal,
    files: record.files,
    delivery: record.delivery,
  };
}

export function revised(record: StepRecord, fields: Partial<StepRecord>): StepRecord {
  return Object.assign(copyOf(record), fields);
}

const NO_ATTEMPTS: readonly Attempt[] = [];

export function pendingRecord(node: StepNode, item: number): StepRecord {
  return copyOf({ node, item, status: 'pending', attempts: NO_ATTEMPTS });
}

/** Why a failed or canceled step is so. */
export function failureMessage(record: StepRecord): string {
  return record.error ?? record.reason ?? record.status;
}

/** Whose viewers see a run. */
export function projectOfRun(workflow: { project?: string }, { origin }: RunFacts): string | undefined {
  return origin.project ?? workflow.project;
}

/** Who first launched it, where another has resumed it since. */
export const launcherOf = ({ actor, origin }: RunFacts): string => origin.launcher ?? actor;
