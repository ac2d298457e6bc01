import { z } from 'zod';
import { name } from '../../workflow/format/fields.ts';

/** A natural key: how an export names an object, in it or not. */
export interface Key {
  type?: string;
  name: string;
  organization?: Key | null;
  inventory?: Key | null;
  credential_type?: (Key & { kind?: string }) | null;
  /** Of an approval, in files that were edited by hand. */
  timeout?: number | null;
}

const plainKey = z.object({ type: z.string().optional(), name });
const ownedKey = plainKey.extend({ organization: plainKey.nullish() });
export const keySchema: z.ZodType<Key> = ownedKey.extend({
  inventory: ownedKey.nullish(),
  credential_type: plainKey.extend({ kind: z.string().optional() }).nullish(),
  timeout: z.int().min(0).nullish(),
});

/** An organisation is a project. */
export const projectOf = (
  key: Pick<Key, 'organization' | 'inventory'> | null | undefined,
): string | undefined => (key?.organization ?? key?.inventory?.organization)?.name;

/** An object in a file may name its organisation only in its natural key. */
export const projectOfObject = (
  object: Pick<Key, 'organization'> & { natural_key?: Key },
): string | undefined => projectOf(object) ?? projectOf(object.natural_key);

export const organizationKey = (project: string | undefined): Key | null =>
  project === undefined ? null : { name: project, type: 'organization' };

export const keyOf = (type: string, name: string, project: string | undefined): Key => ({
  organization: organizationKey(project),
  name,
  type,
});

export const CREDENTIAL_TYPES = { ssh: 'Machine', vault: 'Vault', scm: 'Source Control' };
export type CredentialKind = keyof typeof CREDENTIAL_TYPES;

export const credentialTypeKey = (kind: CredentialKind): Key & { kind: string } => ({
  name: CREDENTIAL_TYPES[kind],
  kind,
  type: 'credential_type',
});

/** The same for every spelling of one key. */
export const identityOf = (type: string, key: Key): string =>
  JSON.stringify([type, projectOf(key), key.inventory?.name, key.name]);
