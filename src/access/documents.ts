import { sql } from 'kysely';
import { type Db, rowsOf } from '../database/database.ts';
import { SignalboxError } from '../workflow/errors.ts';
import type { Cipher } from './cipher.ts';
import type { Snapshot } from './configuration.ts';
import type { ConnectionDefinition, SecretDefinition } from './connections.ts';
import type { ProjectDefinition } from './rights.ts';
import { DEFAULT_SETTINGS, type Settings, type SettingsDefinition } from './settings.ts';
import type { VaultContents } from './vault.ts';

export interface Definitions {
  Settings: SettingsDefinition;
  Project: ProjectDefinition;
  Secret: SecretDefinition;
  Connection: ConnectionDefinition;
}
export type DocumentKind = keyof Definitions;

/** No other document of its kind has the same. */
export interface DocumentKey {
  project?: string;
  name: string;
}

export const SETTINGS_KEY: DocumentKey = { name: 'settings' };

export interface StoredDocument<Definition> extends DocumentKey {
  definition: Definition;
  sealed: string | null;
  isTrusted: boolean;
  savedBy: string;
  savedAt: Date;
}

export function readDocuments<Definition>(
  snapshot: Snapshot,
  kind: string,
): Promise<StoredDocument<Definition>[]> {
  return snapshot.remember(`documents ${kind}`, async (db) => {
    const rows = await rowsOf(
      db,
      sql<StoredDocument<Definition>>`
        select project, name, definition, sealed, is_trusted as "isTrusted", saved_by as "savedBy", saved_at as "savedAt"
        from signalbox.documents where kind = ${kind} order by project, name`,
    );
    return rows.map((row) => ({ ...row, project: row.project || undefined }));
  });
}

export function documentsOf<Kind extends DocumentKind>(
  snapshot: Snapshot,
  kind: Kind,
): Promise<StoredDocument<Definitions[Kind]>[]> {
  return readDocuments(snapshot, kind);
}

export async function findDocument<Kind extends DocumentKind>(
  snapshot: Snapshot,
  kind: Kind,
  { project, name }: DocumentKey,
): Promise<StoredDocument<Definitions[Kind]> | undefined> {
  return (await documentsOf(snapshot, kind)).find((one) => one.name === name && one.project === project);
}

export async function writeDocument(
  tx: Db,
  kind: string,
  document: Omit<StoredDocument<object>, 'savedAt'>,
): Promise<void> {
  const { project = '', name, definition, sealed, isTrusted, savedBy } = document;
  await sql`
    insert into signalbox.documents (kind, project, name, definition, sealed, is_trusted, saved_by)
    values (${kind}, ${project}, ${name}, ${JSON.stringify(definition)}, ${sealed}, ${isTrusted}, ${savedBy})
    on conflict (kind, project, name) do update set (definition, sealed, is_trusted, saved_by, saved_at) =
      (excluded.definition, excluded.sealed, excluded.is_trusted, excluded.saved_by, now())`.execute(tx);
}

export async function deleteDocument(
  tx: Db,
  kind: string,
  { project = '', name }: DocumentKey,
): Promise<void> {
  await sql`delete from signalbox.documents where kind = ${kind} and project = ${project} and name = ${name}`.execute(
    tx,
  );
}

export async function projectsOf(snapshot: Snapshot): Promise<ProjectDefinition[]> {
  return (await documentsOf(snapshot, 'Project')).map(({ definition }) => definition);
}

export const noSuchProject = (name: string): SignalboxError =>
  new SignalboxError('not-found', `There is no project "${name}"`);

export async function findProject(snapshot: Snapshot, name: string): Promise<ProjectDefinition | undefined> {
  return (await findDocument(snapshot, 'Project', { name }))?.definition;
}

/** `pinned` are those that the process was started with. */
export async function settingsOf(snapshot: Snapshot, pinned: Partial<Settings>): Promise<Settings> {
  const {
    apiVersion: _version,
    kind: _kind,
    ...stored
  } = (await findDocument(snapshot, 'Settings', SETTINGS_KEY))?.definition ?? {};
  return { ...DEFAULT_SETTINGS, ...(stored as Partial<Settings>), ...pinned };
}

export function storedContents(
  snapshot: Snapshot,
  cipher: Cipher,
  pinned: Partial<Settings>,
): Promise<VaultContents> {
  return snapshot.remember('vault', async () => ({
    connections: (await documentsOf(snapshot, 'Connection')).map(({ definition, isTrusted }) => ({
      ...definition,
      isTrusted,
    })),
    secrets: (await documentsOf(snapshot, 'Secret')).map(({ definition, sealed }) =>
      sealed === null ? definition : { ...definition, value: () => cipher.unseal(sealed) as string },
    ),
    allowedHosts: (await settingsOf(snapshot, pinned)).allowedHosts,
  }));
}
