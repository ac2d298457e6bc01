// Organisations and credentials, which are projects and connections.
import { type ConnectionDefinition, connectionSchema, isGitHost } from '../../access/connections.ts';
import { documentsOf, findDocument, findProject, projectsOf } from '../../access/documents.ts';
import { changing } from '../../app/changes/change-set.ts';
import { removeDocument, saveConnection, saveProject } from '../../app/changes/documents.ts';
import { credentialKey, readMachineCredential } from '../../dialects/ascender/credentials.ts';
import type { AnyKey } from '../../dialects/ascender/ids.ts';
import {
  CREDENTIAL_TYPES,
  type CredentialKind,
  credentialTypeKey,
  type Key,
  projectOf,
} from '../../dialects/ascender/keys.ts';
import {
  type AscenderCredential,
  credentialSchema,
  organizationSchema,
} from '../../dialects/ascender/objects.ts';
import { compact, ENCRYPTED } from '../../dialects/ascender/place.ts';
import { API_VERSION } from '../../workflow/format/fields.ts';
import { parseOrThrow } from '../../workflow/problems.ts';
import { bare, type Call, type Collection, type Item, Refusal } from './collection.ts';
import { emptyLists, NOTIFICATIONS } from './members.ts';

const organizationOf = ({ name, description = '' }: { name: string; description?: string }): Item => ({
  name,
  description,
  natural_key: { type: 'organization', name },
});

export const organizations: Collection = {
  type: 'organization',
  path: 'organizations',
  schema: organizationSchema,
  relations: emptyLists(
    ...NOTIFICATIONS,
    'notification_templates',
    'notification_templates_approvals',
    'galaxy_credentials',
    'execution_environments',
  ),
  all: async ({ snapshot, principal }) =>
    (await projectsOf(snapshot)).filter(({ name }) => principal.may('view', name)).map(organizationOf),
  keyOf: ({ name }) => ({ type: 'organization', name: name as string }),
  edit: ({ service, principal }, { name = '' }, change) =>
    changing(service, principal, async (changes) => {
      const old = await findProject(changes.before, name);
      const changed = change(old && organizationOf(old));
      if (!changed) return removeDocument(changes, 'Project', { name });
      const { description: _, ...kept } = { apiVersion: API_VERSION, kind: 'Project', name, ...old } as const;
      await saveProject(changes, { ...kept, ...compact({ description: changed.description as string }) });
    }),
};

export const credentialTypes: Collection = {
  type: 'credential_type',
  path: 'credential_types',
  all: () =>
    (Object.keys(CREDENTIAL_TYPES) as CredentialKind[]).map((kind) => ({
      ...bare(credentialTypeKey(kind) as AnyKey),
      managed: true,
    })),
};

function credentialOf(connection: ConnectionDefinition): Item[] {
  const isSsh = connection.type === 'ssh';
  if (!isSsh && !isGitHost(connection)) return [];
  const isVault =
    isSsh && connection.vaultPassword && !(connection.user ?? connection.key ?? connection.password);
  const key = credentialKey(connection.name, !isSsh ? 'scm' : isVault ? 'vault' : 'ssh', connection.project);
  const inputs = isSsh && {
    username: connection.user,
    become_username: connection.becomeUser,
    become_method: connection.becomeMethod,
    ssh_key_data: connection.key && ENCRYPTED,
    password: connection.password && ENCRYPTED,
    vault_password: connection.vaultPassword && ENCRYPTED,
  };
  return [{ ...bare(key as AnyKey), description: '', inputs: compact(inputs || {}) }];
}

const PLAIN_INPUTS = ['username', 'become_username', 'become_method', 'vault_id'];

function connectionFor(
  given: AscenderCredential,
  old: ConnectionDefinition | undefined,
): ConnectionDefinition {
  const type: Key['credential_type'] = given.credential_type;
  const kind = type?.kind;
  if (old && kind === 'scm') return old;
  if (kind !== 'ssh' && kind !== 'vault') {
    throw new Refusal({
      credential_type: [
        'Only Machine and Vault credentials can be made here; for a Git host, save a connection of this name first',
      ],
    });
  }
  const [secret] =
    Object.entries(given.inputs ?? {}).find(
      ([name, value]) => value && value !== ENCRYPTED && !PLAIN_INPUTS.includes(name),
    ) ?? [];
  if (secret) {
    throw new Refusal({
      inputs: [
        `"${secret}" is a secret; store it with "signalbox secret set", and name it in the connection`,
      ],
    });
  }
  const vault = kind === 'vault' && { vaultPassword: { secret: given.name } };
  return parseOrThrow(connectionSchema, {
    ...vault,
    ...old,
    ...readMachineCredential(given, projectOf(given)),
  });
}

export const credentials: Collection = {
  type: 'credential',
  path: 'credentials',
  schema: credentialSchema,
  all: async ({ snapshot, principal }) =>
    (await documentsOf(snapshot, 'Connection')).flatMap(({ definition, project }) =>
      principal.may('edit', project) ? credentialOf(definition) : [],
    ),
  keyOf(fields) {
    const { name, organization = null, credential_type: type } = fields as unknown as AnyKey;
    return { type: 'credential', name, organization, credential_type: type };
  },
  edit: ({ service, principal }, key, change) =>
    changing(service, principal, async (changes) => {
      const own = { name: key.name!, project: projectOf(key as Key) };
      principal.require('edit', own.project);
      const old = (await findDocument(changes.before, 'Connection', own))?.definition;
      const changed = change(old && (credentialOf(old)[0] ?? bare(key)));
      await (changed
        ? saveConnection(changes, connectionFor(changed as AscenderCredential & Item, old))
        : removeDocument(changes, 'Connection', own));
    }),
};

/** In Ascender, whoever may launch a template may use its credentials. Only administrators can see a global one. */
export async function shareCredential(
  { service, principal }: Call,
  template: Item,
  key: AnyKey,
): Promise<void> {
  const project =
    projectOf(template.natural_key as Key) ??
    projectOf(template.natural_key.workflow_job_template as Key | undefined);
  if (key.organization || project === undefined) return;
  await changing(service, principal, async (changes) => {
    const { definition } = (await findDocument(changes.before, 'Connection', { name: key.name! }))!;
    await saveConnection(changes, {
      ...definition,
      sharedWith: [...new Set([...(definition.sharedWith ?? []), project])],
    });
  });
}
