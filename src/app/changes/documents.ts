import { sql } from 'kysely';
import { z } from 'zod';
import {
  addressOf,
  type ConnectionDefinition,
  credentialsIn,
  type SecretDefinition,
} from '../../access/connections.ts';
import {
  type Definitions,
  deleteDocument,
  type DocumentKey,
  type DocumentKind,
  documentsOf,
  findDocument,
  findProject,
  SETTINGS_KEY,
  type StoredDocument,
  writeDocument,
} from '../../access/documents.ts';
import { resourcesOf } from '../../access/resources.ts';
import { type ProjectDefinition, projectSchema } from '../../access/rights.ts';
import { type Settings, type SettingsDefinition, settingsDocumentSchema } from '../../access/settings.ts';
import { listEntities } from '../../catalog/store.ts';
import { readBranches } from '../../delivery/branches.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { API_VERSION, type Credential } from '../../workflow/format/fields.ts';
import { type Json, jsonEqual } from '../../workflow/json.ts';
import { InvalidError, parseOrThrow, unknown } from '../../workflow/problems.ts';
import { catalogueOf } from '../workflow-cards.ts';
import { loadPlugins } from '../plugins.ts';
import { createRegistry } from '../registry.ts';
import { RESOURCE_KINDS } from '../resource-kinds.ts';
import type { ChangeSet } from './change-set.ts';
import { guardSources } from './code.ts';

const same = (a: unknown, b: unknown): boolean => jsonEqual(a as Json, b as Json);

async function put<Kind extends DocumentKind>(
  changes: ChangeSet,
  kind: Kind,
  { name, project }: DocumentKey,
  definition: Definitions[Kind],
  { sealed = null, isTrusted = false }: Partial<Pick<StoredDocument<object>, 'sealed' | 'isTrusted'>> = {},
): Promise<void> {
  const old = await findDocument(changes.before, kind, { name, project });
  const isSame =
    same(old?.definition, JSON.parse(JSON.stringify(definition))) &&
    old?.sealed === sealed &&
    old.isTrusted === isTrusted;
  if (!isSame) {
    await writeDocument(changes.tx, kind, {
      name,
      project,
      definition,
      sealed,
      isTrusted,
      savedBy: changes.principal.name,
    });
  }
  // An administrator's save opens a private address, which the document alone would not show.
  const shown = (document: object, trusted: boolean): object =>
    old && old.isTrusted !== isTrusted ? { ...document, trusted } : document;
  await changes.record({
    kind,
    name,
    project,
    before: old && shown(old.definition, old.isTrusted),
    after: shown(definition, isTrusted),
    isSame,
  });
}

/** Such a credential reads any variable or file of the server. Those that were there may stay. */
export function guardHostCredentials({ principal }: ChangeSet, before: unknown, after: unknown): void {
  const isNew = (credential: Credential): boolean =>
    !credentialsIn(before).some((old) => same(old, credential));
  if (credentialsIn(after).some((credential) => !('secret' in credential) && isNew(credential))) {
    principal.requireAdmin('save an env or file credential');
  }
}

/** Only an administrator has a right in a project that does not exist, and so creates it by naming it. */
export async function ensureProject(changes: ChangeSet, name: string | undefined): Promise<void> {
  if (name === undefined || changes.newProjects.has(name) || (await findProject(changes.before, name))) {
    return;
  }
  parseOrThrow(z.object({ project: projectSchema.shape.name }), { project: name });
  await saveProject(changes, { apiVersion: API_VERSION, kind: 'Project', name });
}

/** For a form that creates, and so must not overwrite. */
export async function requireNew(
  changes: ChangeSet,
  kind: 'Secret' | 'Connection' | 'Project',
  key: DocumentKey,
): Promise<void> {
  changes.principal.require('manage', kind === 'Project' ? key.name : key.project);
  if (await findDocument(changes.before, kind, key)) {
    throw new SignalboxError('conflict', `The name "${key.name}" is taken`);
  }
}

export async function saveProject(changes: ChangeSet, definition: ProjectDefinition): Promise<void> {
  const { principal } = changes;
  const { name, codeLabels = [] } = definition;
  const old = await findProject(changes.before, name);
  principal.require(same(old, definition) ? 'edit' : 'manage', name);
  if (!same(old?.codeLabels ?? [], codeLabels)) principal.requireAdmin('change codeLabels');
  await put(changes, 'Project', { name }, definition);
  changes.newProjects.add(name);
}

async function guardOwned(
  changes: ChangeSet,
  old: object | undefined,
  definition: SecretDefinition | ConnectionDefinition,
  isSame: boolean,
): Promise<void> {
  const { project, sharedWith } = definition;
  changes.principal.require(isSame ? 'edit' : 'manage', project);
  if (project !== undefined && sharedWith) {
    throw new InvalidError([
      { path: ['sharedWith'], message: 'only what has no project can be shared', atKey: true },
    ]);
  }
  guardHostCredentials(changes, old, definition);
  await ensureProject(changes, project);
}

/** Without `value` and without a source in the definition, the stored value stays. */
export async function saveSecret(
  changes: ChangeSet,
  definition: SecretDefinition,
  value?: string,
): Promise<void> {
  const old = await findDocument(changes.before, 'Secret', definition);
  await guardOwned(
    changes,
    old?.definition,
    definition,
    value === undefined && same(old?.definition, definition),
  );
  const sealed =
    value === undefined ? (definition.value ? null : old?.sealed) : changes.installation.cipher.seal(value);
  await put(changes, 'Secret', definition, definition, { sealed });
}

/** From a file, which may hold its value. Applying that again changes nothing. */
export async function saveStatedSecret(
  changes: ChangeSet,
  definition: SecretDefinition,
  value?: string,
): Promise<void> {
  const { principal, before, installation } = changes;
  // Or an editor could tell a right guess from a wrong one.
  const sealed =
    value !== undefined &&
    principal.may('manage', definition.project) &&
    (await findDocument(before, 'Secret', definition))?.sealed;
  await saveSecret(
    changes,
    definition,
    sealed && installation.cipher.unseal(sealed) === value ? undefined : value,
  );
}

export async function saveConnection(changes: ChangeSet, definition: ConnectionDefinition): Promise<void> {
  const { principal } = changes;
  const old = await findDocument(changes.before, 'Connection', definition);
  await guardOwned(changes, old?.definition, definition, same(old?.definition, definition));
  const [was, is] = [old && addressOf(old.definition), addressOf(definition)];
  const staysPut = old !== undefined && was?.url === is.url && same(was?.ca, is.ca);
  const keepsCredential = credentialsIn(definition).some((one) =>
    credentialsIn(old?.definition).some((other) => same(one, other)),
  );
  if (keepsCredential && !staysPut) {
    principal.requireAdmin('change the url or ca of a connection that keeps its credential');
  }
  await guardSources(changes, old?.definition, definition);
  await put(changes, 'Connection', definition, definition, {
    isTrusted: principal.isAdmin || (staysPut && old.isTrusted),
  });
}

/** Later ones win. What none names stays as it is, and null brings back the default. */
export async function saveSettings(changes: ChangeSet, ...all: Partial<SettingsDefinition>[]): Promise<void> {
  changes.principal.requireAdmin('change the settings');
  const old = (await findDocument(changes.before, 'Settings', SETTINGS_KEY))?.definition;
  const merged = Object.entries(
    Object.assign({ apiVersion: API_VERSION, kind: 'Settings' }, old, ...all) as object,
  );
  const definition = settingsDocumentSchema.parse(
    Object.fromEntries(merged.filter(([, value]) => value !== null)),
  );
  // One that does not load would keep every process from starting.
  const { plugins = [] } = definition as Partial<Settings>;
  if (!same(old?.plugins ?? [], plugins)) createRegistry({ actions: await loadPlugins(plugins) });
  await put(changes, 'Settings', SETTINGS_KEY, definition);
}

export async function removeDocument(
  changes: ChangeSet,
  kind: 'Secret' | 'Connection' | 'Project',
  key: DocumentKey,
): Promise<void> {
  const { principal, before } = changes;
  if (kind === 'Project') principal.requireAdmin('delete a project');
  else principal.require('manage', key.project);
  const old = await findDocument(before, kind, key);
  if (!old) {
    const names = (await documentsOf(before, kind))
      .filter(({ project }) => project === key.project)
      .map(({ name }) => name);
    throw new SignalboxError('not-found', unknown(kind.toLowerCase(), key.name, names));
  }
  if (kind === 'Project') {
    const contents = [
      ...(await catalogueOf(before)),
      ...(await readBranches(changes.tx, sql`project = ${key.name}`)),
      ...(await listEntities(changes.tx, { projects: [key.name], limit: 1 })).items,
      ...(await documentsOf(before, 'Secret')),
      ...(await documentsOf(before, 'Connection')),
      ...(await Promise.all(RESOURCE_KINDS.map((one) => resourcesOf(before, one)))).flat(),
    ];
    const kept = contents.find(({ project }) => project === key.name);
    if (kept) throw new SignalboxError('conflict', `Project "${key.name}" still holds "${kept.name}"`);
  }
  await deleteDocument(changes.tx, kind, key);
  await changes.record({
    kind,
    name: key.name,
    project: key.project,
    before: old.definition,
    after: undefined,
  });
}
