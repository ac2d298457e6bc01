import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Snapshot } from '../../access/configuration.ts';
import { requireResource } from '../../access/resources.ts';
import type { Principal } from '../../access/rights.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { versionedActionId } from '../../workflow/action-id.ts';
import type { Workflow } from '../../workflow/format/workflow.ts';
import { SOURCE } from '../../workspaces/stored-sources.ts';
import { findCard } from '../workflow-cards.ts';
import { projectCalledBy, workflowKey } from '../files/calls.ts';
import { SourceFolders } from '../rehearsal/folders.ts';
import type { Scenario } from '../rehearsal/rehearsal.ts';
import type { Played, Question } from '../rehearsal/thread.ts';
import { packageFile } from '../package.ts';
import type { DryRun } from '../rehearsal/writes.ts';
import { type LaunchRequest, workflowToLaunch } from './launching.ts';
import type { Service } from './service.ts';

const THREAD = packageFile('dist/app/rehearsal/thread.js');
const PATIENCE_MS = 60_000;
const MOST_WAITING = 8;

/** Each takes a core and a few hundred megabytes, so they take turns. */
const line = { last: Promise.resolve() as Promise<unknown>, length: 0 };

async function playOnThread(
  { plugins, vaultOf, onError }: Service,
  snapshot: Snapshot,
  scenario: Scenario,
): Promise<DryRun> {
  const folders = new SourceFolders({
    vaultOf,
    stored: (key) => requireResource(snapshot, SOURCE, key),
    onError,
  });
  const thread = new Worker(THREAD, { workerData: { scenario, plugins } });
  const signal = AbortSignal.timeout(PATIENCE_MS);
  try {
    const messages = on(thread, 'message', { signal });
    for (;;) {
      const [message] = (await messages.next()).value as [Played | Question];
      if ('run' in message) return message.run;
      if ('code' in message) throw new SignalboxError(message.code, message.message);
      void folders.find(message.request).then((found) => message.replyTo.postMessage(found));
    }
  } catch (error) {
    throw signal.aborted
      ? new SignalboxError('invalid', 'The dry run took over a minute; try it with `signalbox run --dry-run`')
      : error;
  } finally {
    await Promise.all([thread.terminate(), folders.close()]);
  }
}

/** Those that it calls by a literal name, and so on. */
async function calleesOf({ engine }: Service, snapshot: Snapshot, root: Workflow): Promise<Workflow[]> {
  const found = new Map([[workflowKey(root.project, root.name), root]]);
  for (const caller of found.values()) {
    for (const step of [...caller.steps, ...(caller.finally ?? [])]) {
      const [name, project] = [step.input?.name, projectCalledBy(caller, step)];
      const key = workflowKey(project, name);
      if (versionedActionId(step.action) !== 'workflow@v1' || typeof name !== 'string' || found.has(key)) {
        continue;
      }
      const card = await findCard(snapshot, { name, project });
      if (card) found.set(key, (await engine.workflows.byId(card.id)).plan.workflow);
    }
  }
  return [...found.values()].slice(1);
}

export async function dryRun(
  service: Service,
  snapshot: Snapshot,
  principal: Principal,
  request: LaunchRequest,
): Promise<DryRun> {
  const stored = await workflowToLaunch(service, snapshot, principal, request);
  const { inputs = {}, event } = request;
  // Refuses bad inputs at once, and by name.
  service.engine.seeds.fresh(stored, {
    trigger: 'manual',
    actor: principal.name,
    inputs,
    event: event ?? null,
    workspace: null,
    origin: {},
  });
  const { workflow } = stored.plan;
  const scenario = { workflow, others: await calleesOf(service, snapshot, workflow), inputs, event };

  if (line.length >= MOST_WAITING) {
    throw new SignalboxError('unavailable', 'Too many dry runs are waiting; try again shortly');
  }
  line.length++;
  const run = line.last.then(() => playOnThread(service, snapshot, scenario)).finally(() => line.length--);
  line.last = run.catch(() => undefined);
  return { ...(await run), version: stored.version, actor: principal.name };
}
