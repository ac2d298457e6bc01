import type { ConnectionDefinition, Connection, ConnectionType } from '../../access/connections.ts';
import type { Vault } from '../../access/vault.ts';
import { throughOutages } from '../../database/outages.ts';
import type { Json } from '../../workflow/json.ts';
import { runUrl } from '../../workflow/rules/addresses.ts';
import { allArtifacts } from '../../workflow/rules/artifacts.ts';
import {
  launcherOf,
  type Origin,
  type RunFacts,
  type StepRecord,
  WHOLE,
} from '../../workflow/rules/records.ts';
import type { ActionContext, RunInfo, Store, Surroundings } from '../action.ts';
import type { Clock } from '../clock.ts';
import type { RunEvents } from '../events.ts';
import type { LiveRun } from '../live-run.ts';
import type { Seeds } from '../seeds.ts';
import type { LogWriter } from '../store/log-writer.ts';
import { AttemptLog } from './attempt-log.ts';

export type VaultOf = (origin: Origin, project: string | undefined) => Promise<Vault>;

export interface ContextServices {
  clock: Clock;
  vaultOf: VaultOf;
  store: Store;
  seeds: Seeds;
  logs: LogWriter;
  events: RunEvents;
}

export function runInfo({ id, state: { plan, facts } }: LiveRun): RunInfo {
  return {
    id,
    workflow: plan.workflow.name,
    project: plan.workflow.project ?? null,
    actor: facts.actor,
    launcher: launcherOf(facts),
    url: runUrl(facts),
  };
}

function surroundingsOf({ id, state }: LiveRun, step: string, item: number): Surroundings {
  const { plan, facts } = state;
  const node = plan.graph.byId.get(step)!;
  const { trigger, inputs } = facts;
  return {
    run: id,
    workflow: plan.workflow,
    step: node.step,
    input: state.get(node, item).input,
    trigger,
    inputs,
    artifacts: allArtifacts(state, node),
  };
}

/** What a handler gets. The costly parts are made on first use. */
export class Context implements ActionContext {
  readonly run: RunInfo;
  readonly step: string;
  readonly item: number | null;
  readonly attempt: number;
  readonly key: string;
  readonly wake: ActionContext['wake'];
  // Really private, so that a handler that prints its context prints no secret.
  readonly #services: ContextServices;
  readonly #live: LiveRun;
  readonly #record: StepRecord;
  #controller?: AbortController;
  #log?: AttemptLog;
  #vault?: Promise<Vault>;
  /** Where this call works, if not where its run does. */
  ownWorkspace?: string;

  constructor(services: ContextServices, live: LiveRun, record: StepRecord) {
    this.#services = services;
    this.#live = live;
    this.#record = record;
    this.run = runInfo(live);
    this.step = record.node.id;
    this.item = record.item === WHOLE ? null : record.item;
    this.attempt = record.attempts.length;
    this.key = `${live.id}-${record.node.index}-${record.item + 1}`;
    this.wake = record.pause && structuredClone({ state: record.pause.state, signal: record.pause.signal });
  }

  get workspace(): string {
    const { workspace, origin } = this.#live.state.facts;
    return this.ownWorkspace ?? workspace ?? origin.folder ?? process.cwd();
  }

  get vault(): Promise<Vault> {
    const { facts, plan } = this.#live.state;
    return (this.#vault ??= throughOutages(
      () => this.#services.vaultOf(facts.origin, plan.workflow.project),
      this,
    ));
  }

  get facts(): RunFacts {
    return this.#live.state.facts;
  }

  get store(): Store {
    return this.#services.store;
  }

  get signal(): AbortSignal {
    return (this.#controller ??= new AbortController()).signal;
  }

  get log(): AttemptLog {
    if (this.#log) return this.#log;
    const { logs, events } = this.#services;
    const source = { run: this.run.id, step: this.step, item: this.item, attempt: this.attempt };
    const sinks = {
      store: (text: string) => logs.append({ ...source, text }),
      show: (text: string) => events.logged({ ...source, text }),
    };
    return (this.#log = new AttemptLog(
      this.#live.masker,
      sinks,
      Boolean(this.#record.node.step.secretOutputs?.length),
    ));
  }

  readonly now = (): number => this.#services.clock.now();

  readonly mask = (secret: string): void => this.#live.masker.add([secret]);

  readonly masked = <Value>(value: Value): Value => this.#live.masker.value(value as Json) as Value;

  readonly connection = async (name: string | undefined, ...types: ConnectionType[]): Promise<Connection> => {
    const { connection, secrets } = (await this.vault).connection(name, types);
    this.#live.masker.add(secrets);
    return connection;
  };

  readonly connections = async (...types: ConnectionType[]): Promise<ConnectionDefinition[]> =>
    (await this.vault).connections(types);

  readonly allowedHosts = async (): Promise<readonly string[] | undefined> => (await this.vault).allowedHosts;

  readonly surroundings = async (): Promise<Surroundings[]> => {
    const found = [surroundingsOf(this.#live, this.step, this.#record.item)];
    for (const { run, step, item, isInherited } of this.#live.state.facts.callers.toReversed()) {
      if (!isInherited) break;
      const caller = await throughOutages(() => this.#services.seeds.load(run), this);
      const outer = surroundingsOf(caller, step, item);
      this.#live.masker.add(caller.masker.foundIn([outer.input ?? null, outer.inputs, outer.artifacts]));
      found.push(outer);
    }
    return found;
  };

  abort(reason: Error): void {
    (this.#controller ??= new AbortController()).abort(reason);
  }

  /** Undefined when nothing was logged, so that there is nothing to wait for. */
  closeLog(isResultRefused: boolean): Promise<void> | undefined {
    this.#log?.close(isResultRefused);
    return this.#log && this.#services.logs.flush(this.run.id);
  }
}
