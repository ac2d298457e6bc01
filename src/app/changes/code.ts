import type { Snapshot } from '../../access/configuration.ts';
import { type ConnectionDefinition, isGitHost } from '../../access/connections.ts';
import { findProject } from '../../access/documents.ts';
import type { Resource } from '../../access/resources.ts';
import type { Principal } from '../../access/rights.ts';
import { steeringNamesOf } from '../../actions/ansible/variables.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import type { StepNode } from '../../workflow/graph.ts';
import type { Plan } from '../../workflow/plan.ts';
import { catalogueOf } from '../workflow-cards.ts';
import { projectCalledBy } from '../files/calls.ts';
import type { ChangeSet } from './change-set.ts';

async function codeLabelsOf(snapshot: Snapshot, project = ''): Promise<string[]> {
  return (await findProject(snapshot, project))?.codeLabels ?? [];
}

function codeOutside(labels: readonly string[], plan: Plan): StepNode | undefined {
  return plan.graph.nodes.find(
    (node) => plan.step(node).action?.runsCode && !labels.some((label) => label === node.step.runsOn),
  );
}

/** A caller gets its child's secret outputs, and with `inherit` it has a say in how the child's playbooks run. */
function guardCalls(principal: Principal, plan: Plan): void {
  for (const node of plan.graph.nodes.filter((one) => plan.step(one).actionId === 'workflow@v1')) {
    principal.require('edit', projectCalledBy(plan.workflow, node.step));
    const steering = node.step.input?.inherit ? steeringNamesOf(plan.workflow)[0] : undefined;
    if (steering) {
      principal.requireAdmin(`let step "${node.id}" pass "${steering}" on to another workflow's playbooks`);
    }
  }
}

/** Code on a worker can read whatever that worker can. */
export async function guardCode(snapshot: Snapshot, principal: Principal, plan: Plan): Promise<void> {
  if (principal.isAdmin) return;
  guardCalls(principal, plan);
  const { project = '' } = plan.workflow;
  const labels = await codeLabelsOf(snapshot, project);
  const stray = codeOutside(labels, plan);
  if (!stray) return;
  const way =
    labels.length > 0
      ? `its runsOn must be ${labels.join(' or ')}`
      : `only an administrator may save it, unless project "${project}" is given codeLabels`;
  throw new SignalboxError('forbidden', `Step "${stray.id}" runs code, so ${way}`);
}

const whereaboutsOf = (connection?: ConnectionDefinition): string | undefined =>
  connection && isGitHost(connection)
    ? JSON.stringify([connection.url, connection.ca, connection.owner])
    : undefined;

async function* plansIn(
  { before, tx, installation }: ChangeSet,
  project: string | undefined,
): AsyncGenerator<Plan> {
  for (const card of (await catalogueOf(before)).filter((one) => one.project === project)) {
    yield (await installation.engine.workflows.byId(card.id, tx)).plan;
  }
}

/** Whoever says where a workflow's `source` comes from chooses its code, also by hiding a global connection. */
export async function guardSources(
  changes: ChangeSet,
  old: ConnectionDefinition | undefined,
  connection: ConnectionDefinition,
): Promise<void> {
  const { principal, before } = changes;
  const { name, project } = connection;
  const whereabouts = whereaboutsOf(connection);
  if (principal.isAdmin || whereabouts === undefined || whereabouts === whereaboutsOf(old)) return;
  const labels = await codeLabelsOf(before, project);
  for await (const plan of plansIn(changes, project)) {
    const { repo, name: stored, connection: used = name } = plan.workflow.source ?? {};
    if ((repo ?? stored) !== undefined && used === name && codeOutside(labels, plan)) {
      principal.requireAdmin(`change where workflow "${plan.workflow.name}" gets its code from`);
    }
  }
}

/** Any of the project's workflows may use it, so all their code must be such that its editors may write. */
export async function guardCodeResource(changes: ChangeSet, { kind, project }: Resource): Promise<void> {
  const { principal, before } = changes;
  if (principal.isAdmin) return;
  const toDo = `save a document of kind ${kind}, which decides what code runs`;
  const labels = await codeLabelsOf(before, project);
  if (labels.length === 0) principal.requireAdmin(toDo);
  for await (const plan of plansIn(changes, project)) {
    if (codeOutside(labels, plan)) principal.requireAdmin(`${toDo} in workflow "${plan.workflow.name}"`);
  }
}
