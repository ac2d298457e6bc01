import { principalOf } from '../../access/accounts/users.ts';
import { SYSTEM } from '../../access/rights.ts';
import type { Translated } from '../../dialects/dialect.ts';
import { retireWorkflow, saveVersion, type StoredWorkflow } from '../../engine/store/workflows.ts';
import { dropTriggers, saveTriggers } from '../../triggers/store.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import type { Workflow } from '../../workflow/format/workflow.ts';
import type { Plan } from '../../workflow/plan.ts';
import { InvalidError } from '../../workflow/problems.ts';
import { type Card, findCard, ONE_OFF_PREFIX } from '../workflow-cards.ts';
import type { ChangeSet } from './change-set.ts';
import { guardCode } from './code.ts';
import { ensureProject, guardHostCredentials } from './documents.ts';

/** Nobody gets a run that acts as someone who may do more than they. */
async function guardRunAs(
  { principal, before }: ChangeSet,
  { triggers = [], project }: Workflow,
): Promise<void> {
  for (const [position, { runAs }] of triggers.entries()) {
    if (runAs === undefined || runAs.toLowerCase() === principal.name) continue;
    const other = await principalOf(before, runAs);
    const isProjectsOwn =
      other?.isService &&
      !other.isAdmin &&
      [...other.roles].every(([name, roles]) => name === project && !roles.includes('owner'));
    if (!isProjectsOwn) {
      principal.requireAdmin(
        "let a trigger run as anyone but themselves or a service account of the workflow's project",
      );
    }
    // The configuration is applied before any account exists, and `signalbox run` has none.
    if (!other && principal !== SYSTEM) {
      throw new InvalidError([
        { path: ['triggers', position, 'runAs'], message: `there is no active account "${runAs}"` },
      ]);
    }
  }
}

export interface WorkflowSaving {
  source?: string;
  /** The version that the change was made on, or 0 for none. It is refused if there is another by now. */
  baseVersion?: number;
  clash?: Translated['clash'];
}

export async function saveWorkflow(
  changes: ChangeSet,
  plan: Plan,
  { source, baseVersion, clash }: WorkflowSaving = {},
): Promise<StoredWorkflow> {
  const { principal, tx, before, installation } = changes;
  const { workflow } = plan;
  const { name, project } = workflow;
  principal.require('edit', project);
  if (name.startsWith(ONE_OFF_PREFIX)) {
    throw new InvalidError([{ path: ['name'], message: `must not start with "${ONE_OFF_PREFIX}"` }]);
  }
  const card = await findCard(before, workflow);
  if (baseVersion !== undefined && baseVersion !== (card?.version ?? 0)) {
    const since = card ? `${card.savedBy} has saved version ${card.version}` : 'it was deleted';
    throw new SignalboxError('conflict', `Workflow "${name}" has changed meanwhile: ${since}`);
  }
  const old = card && (await installation.engine.workflows.byId(card.id, tx)).plan.workflow;
  const refusal = old && clash?.(old);
  if (refusal) throw new SignalboxError('conflict', refusal);
  await ensureProject(changes, project);
  const { isNew, ...saved } = await saveVersion(tx, plan, { savedBy: principal.name, source });
  if (isNew) {
    await guardCode(before, principal, plan);
    await guardRunAs(changes, workflow);
    guardHostCredentials(
      changes,
      old?.triggers?.map(({ webhook }) => webhook),
      workflow.triggers?.map(({ webhook }) => webhook),
    );
    await saveTriggers(tx, saved, principal.name, installation.now());
  }
  await changes.record({
    kind: 'Workflow',
    name,
    project,
    before: old,
    after: workflow,
    isSame: !isNew,
    version: saved.version,
  });
  return saved;
}

export async function removeWorkflow(changes: ChangeSet, card: Card): Promise<void> {
  const { principal, tx, installation } = changes;
  const { name, id } = card;
  const project = card.project ?? undefined;
  principal.require('edit', project);
  const { plan } = await installation.engine.workflows.byId(id, tx);
  await retireWorkflow(tx, name, project);
  await dropTriggers(tx, name, project);
  await changes.record({ kind: 'Workflow', name, project, before: plan.workflow, after: undefined });
}
