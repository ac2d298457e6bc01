import { z } from 'zod';
import { digestOf } from '../../access/accounts/tokens.ts';
import type { Snapshot } from '../../access/configuration.ts';
import type { Principal } from '../../access/rights.ts';
import type { Answers } from '../../actions/http/choices.ts';
import { type Launched, launchOnce } from '../../engine/launches.ts';
import type { Seed } from '../../engine/seeds.ts';
import { findLaunches } from '../../engine/store/runs.ts';
import type { StoredWorkflow } from '../../engine/store/workflows.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { jsonObject, name } from '../../workflow/format/fields.ts';
import { resolveInputs } from '../../workflow/inputs.ts';
import { jsonEqual } from '../../workflow/json.ts';
import { InvalidError, under } from '../../workflow/problems.ts';
import { cardFor } from '../workflow-cards.ts';
import { guardCode } from '../changes/code.ts';
import type { Service } from './service.ts';

export const launchSchema = z.strictObject({
  workflow: name,
  project: name.optional().describe('Needed only where several have a workflow of this name'),
  inputs: jsonObject.optional(),
  idempotencyKey: name.optional().describe('The same account, sending the same key again, gets the same run'),
  version: z.int32().min(1).optional().describe('Default: the current one. Another needs the role editor'),
  event: jsonObject.optional().describe('What expressions read as `event`. It needs the role editor'),
});
export type LaunchRequest = z.output<typeof launchSchema>;

/** An older version or a made-up event could get around what the workflow's editors intend. */
export async function workflowToLaunch(
  { engine }: Service,
  snapshot: Snapshot,
  principal: Principal,
  { workflow, project, version, event }: LaunchRequest,
): Promise<StoredWorkflow> {
  const card = await cardFor(snapshot, principal, 'launch', { name: workflow, project });
  const isCurrent = (version ?? card.version) === card.version;
  if (!isCurrent || event) principal.require('edit', card.project);
  if (isCurrent) return engine.workflows.byId(card.id);
  const older = await engine.workflows.find(workflow, card.project ?? '', version);
  await guardCode(snapshot, principal, older.plan);
  return older;
}

/** A key that comes back with another request is a mistake, and answering with the old run would hide it. */
async function checkIsRepeat(
  { engine }: Service,
  id: string,
  { workflow, project, inputs = {} }: LaunchRequest,
): Promise<void> {
  const earlier = await engine.seeds.load(id).catch((error: unknown) => {
    if (!(error instanceof SignalboxError && error.code === 'not-found')) throw error;
    throw new SignalboxError('conflict', `idempotencyKey: was used for run ${id}, which is purged by now`);
  });
  const { plan, facts } = earlier.state;
  const { values } = resolveInputs(plan.workflow, inputs, plan.language);
  const isSameWorkflow =
    plan.workflow.name === workflow && (project ?? plan.workflow.project) === plan.workflow.project;
  if (isSameWorkflow && jsonEqual(values, facts.inputs)) return;
  throw new SignalboxError(
    'conflict',
    `idempotencyKey: was used for run ${id}, which has another workflow or other inputs`,
  );
}

function atIndex(error: unknown, index: number): unknown {
  if (error instanceof InvalidError) return new InvalidError(under([index], error.problems));
  return error instanceof SignalboxError
    ? new SignalboxError(error.code, `[${index}]: ${error.message}`)
    : error;
}

/** If one is refused, none starts. */
export async function launch(
  service: Service,
  snapshot: Snapshot,
  principal: Principal,
  given: LaunchRequest | LaunchRequest[],
): Promise<Launched[]> {
  const { db, engine } = service;
  const requests = [given].flat();
  const keys = requests.map(
    ({ idempotencyKey: key }) => key && digestOf(`request ${principal.name}\n${key}`),
  );
  const earlier = keys.some(Boolean)
    ? await findLaunches(
        db,
        keys.flatMap((key) => key ?? []),
      )
    : undefined;
  const origin = { server: await service.publicUrl(snapshot) };
  const answers: Answers = new Map();
  const seen = new Set<string | undefined>();

  const prepared: (Seed | Launched)[] = [];
  for (const [index, request] of requests.entries()) {
    try {
      const launchKey = keys[index];
      if (launchKey && seen.has(launchKey)) {
        throw new InvalidError([{ path: ['idempotencyKey'], message: 'stands twice in the list' }]);
      }
      seen.add(launchKey);
      const workflow = await workflowToLaunch(service, snapshot, principal, request);
      const id = launchKey && earlier?.get(launchKey);
      if (id) await checkIsRepeat(service, id, request);
      const { inputs = {}, event = null } = request;
      const facts = { trigger: 'manual', actor: principal.name, inputs, event, workspace: null, origin };
      prepared.push(id ? { id } : { ...(await engine.seeds.checked(workflow, facts, answers)), launchKey });
    } catch (error) {
      throw Array.isArray(given) ? atIndex(error, index) : error;
    }
  }
  return Promise.all(
    prepared.map(async (one, index) => {
      if ('id' in one) return one;
      const launched = await launchOnce(db, engine.scheduler, one);
      if (!launched.run) await checkIsRepeat(service, launched.id, requests[index]!);
      return launched;
    }),
  );
}
