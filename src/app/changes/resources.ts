import { deleteDocument, type DocumentKey, writeDocument } from '../../access/documents.ts';
import { findResource, requireResource, type Resource, type ResourceKind } from '../../access/resources.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { type Json, jsonEqual } from '../../workflow/json.ts';
import { lacksProject, resourceKind } from '../resource-kinds.ts';
import type { ChangeSet } from './change-set.ts';
import { guardCodeResource } from './code.ts';
import { ensureProject } from './documents.ts';
import { saveEmbedded } from './embedded.ts';

export async function saveResource(changes: ChangeSet, resource: Resource): Promise<void> {
  const { principal, before, tx } = changes;
  const { name, project } = resource;
  const kind = resourceKind(resource.kind)!;
  if (lacksProject(resource)) {
    throw new SignalboxError(
      'invalid',
      `${kind.kind} "${name}" needs a project; apply the file with --project`,
    );
  }
  const old = await findResource(before, kind, resource);
  const isSame = jsonEqual(old as Json | undefined, JSON.parse(JSON.stringify(resource)) as Json);
  // A project's file may repeat what is global, as long as it changes nothing.
  if (!isSame || !kind.isGlobal) principal.require('edit', project);
  if (!isSame) {
    if (kind.isCode) await guardCodeResource(changes, resource);

    await ensureProject(changes, project);
    const stored = { name, project, definition: resource, sealed: null, savedBy: principal.name };
    await writeDocument(tx, kind.kind, { ...stored, isTrusted: principal.isAdmin });
    await saveEmbedded(changes, kind, resource);
    await kind.onChange?.(tx, old, resource, changes.saver);
  }
  await changes.record({ kind: kind.kind, name, project, before: old, after: resource, isSame });
}

export async function removeResource(
  changes: ChangeSet,
  kind: ResourceKind,
  key: DocumentKey,
): Promise<void> {
  const { principal, before, tx } = changes;
  const { name, project } = key;
  principal.require('edit', project);
  const old = await requireResource(before, kind, key);
  await kind.onChange?.(tx, old, undefined, changes.saver);
  await deleteDocument(tx, kind.kind, key);
  await changes.record({ kind: kind.kind, name, project, before: old, after: undefined });
}
