import type { Snapshot } from '../../access/configuration.ts';
import { documentsOf } from '../../access/documents.ts';
import { resourcesOf } from '../../access/resources.ts';
import type { Principal, Right } from '../../access/rights.ts';
import { INVENTORY } from '../../actions/ansible/inventory-document.ts';
import { toAscender } from '../../dialects/ascender/export.ts';
import type { Workflow } from '../../workflow/format/workflow.ts';
import { asDocument } from '../../workflow/format/yaml.ts';
import { SOURCE } from '../../workspaces/stored-sources.ts';
import { catalogueOf, sourceOf } from '../workflow-cards.ts';
import type { Installation } from '../installation.ts';
import { RESOURCE_KINDS } from '../resource-kinds.ts';

/** All that the person may edit or see, as documents that `apply` takes back. No secret's value is among them. */
export async function* exportDocuments(
  { db, engine }: Installation,
  snapshot: Snapshot,
  principal: Principal,
  only?: string,
): AsyncGenerator<string> {
  const isWanted = (project: string | null | undefined): boolean => only === undefined || project === only;
  for (const kind of ['Settings', 'Project', 'Secret', 'Connection'] as const) {
    for (const { definition, name, project } of await documentsOf(snapshot, kind)) {
      const owner = kind === 'Project' ? name : project;
      if (isWanted(owner) && principal.may('edit', owner)) {
        yield asDocument(definition);
      }
    }
  }
  for (const kind of RESOURCE_KINDS) {
    for (const resource of await resourcesOf(snapshot, kind)) {
      if (isWanted(resource.project) && principal.may('edit', resource.project)) yield asDocument(resource);
    }
  }
  for (const { id, project } of await catalogueOf(snapshot)) {
    if (!isWanted(project) || !principal.may('view', project)) continue;
    yield `---\n${await sourceOf(db, id, (await engine.workflows.byId(id)).plan.workflow)}`;
  }
}

/** The workflows, sources and inventories among them, in Ascender's format. */
export async function exportForAscender(
  { engine }: Installation,
  snapshot: Snapshot,
  principal: Principal,
  only?: string,
): Promise<ReturnType<typeof toAscender>> {
  const allowed = <One extends { project?: string | null }>(right: Right, all: readonly One[]): One[] =>
    all.filter(({ project }) => (only === undefined || project === only) && principal.may(right, project));
  const workflows: Workflow[] = [];
  for (const { id } of allowed('view', await catalogueOf(snapshot))) {
    workflows.push((await engine.workflows.byId(id)).plan.workflow);
  }
  return toAscender({
    workflows,
    sources: allowed('edit', await resourcesOf(snapshot, SOURCE)),
    inventories: allowed('edit', await resourcesOf(snapshot, INVENTORY)),
    connections: (await documentsOf(snapshot, 'Connection')).map(({ definition }) => definition),
  });
}
