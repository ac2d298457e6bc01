import { z } from 'zod';
import { secretSchema } from '../../access/connections.ts';
import { type DocumentKey, documentsOf, findDocument, type StoredDocument } from '../../access/documents.ts';
import type { Principal } from '../../access/rights.ts';
import { isUsableBy } from '../../access/vault.ts';
import { changeSchema, changing } from '../../app/changes/change-set.ts';
import { removeDocument, requireNew, saveSecret } from '../../app/changes/documents.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { API_VERSION } from '../../workflow/format/fields.ts';
import { byKey, byName, creating, inProject, named, pageByKey, pageSchema } from '../parameters.ts';
import { route } from '../route.ts';
import { projectsFor } from '../visibility.ts';

const LONGEST_SECRET = 100_000;

export const ownedSchema = z.object({
  name: z.string(),
  project: z.string().nullable(),
  sharedWith: z.array(z.string()).describe('Only the projects that you can see'),
  savedBy: z.string(),
  savedAt: z.date(),
});

type Owned = StoredDocument<DocumentKey & { sharedWith?: string[] }>;

export function ownedView(
  principal: Principal,
  { name, project, definition, savedBy, savedAt }: Owned,
): z.output<typeof ownedSchema> {
  const sharedWith = definition.sharedWith?.filter((one) => one === '*' || principal.may('view', one)) ?? [];
  return { name, project: project ?? null, sharedWith, savedBy, savedAt };
}

/** Editors see what their workflows can use. */
export function visibleTo<Document extends Owned>(
  principal: Principal,
  project: string | undefined,
  all: readonly Document[],
): Document[] {
  const projects = projectsFor(principal, 'edit', project);
  return all.filter(({ definition }) => projects?.some((one) => isUsableBy(one, definition)) ?? true);
}

const secretViewSchema = ownedSchema.extend({
  source: z.enum(['stored', 'env', 'file']).nullable().describe('Null while it has no value'),
});
export type SecretView = z.output<typeof secretViewSchema>;

export const secretRoutes = [
  route({
    at: 'GET /api/v1/secrets',
    summary: 'List secrets, without their values',
    access: 'edit',
    query: inProject.extend(byKey),
    reply: pageSchema(secretViewSchema),
    async handle({ snapshot, principal, query }) {
      const secrets = visibleTo(principal, query.project, await documentsOf(snapshot, 'Secret')).map(
        (secret): SecretView => {
          const {
            sealed,
            definition: { value },
          } = secret;
          return {
            ...ownedView(principal, secret),
            source: value ? ('env' in value ? 'env' : 'file') : sealed === null ? null : 'stored',
          };
        },
      );
      return pageByKey(secrets, byName, query);
    },
  }),
  route({
    at: 'PUT /api/v1/secrets/:name',
    summary: 'Store a secret. It can never be read back',
    access: 'manage',
    params: named,
    query: inProject.extend(creating),
    body: secretSchema.pick({ project: true, sharedWith: true }).extend({
      value: z
        .string()
        .max(LONGEST_SECRET, 'must be at most 100,000 characters')
        .regex(/\S/, 'must not be empty'),
    }),
    reply: changeSchema,
    handle: ({
      service,
      principal,
      params: { name },
      query,
      body: { value, project = query.project, ...given },
    }) =>
      changing(service, principal, async (changes) => {
        if (query.onlyNew) await requireNew(changes, 'Secret', { name, project });
        const {
          sharedWith = (await findDocument(changes.before, 'Secret', { name, project }))?.definition
            .sharedWith,
        } = given;
        await saveSecret(
          changes,
          { apiVersion: API_VERSION, kind: 'Secret', name, project, sharedWith },
          value,
        );
        return changes.changes.at(-1)!;
      }),
  }),
  route({
    at: 'PATCH /api/v1/secrets/:name',
    summary: 'Change which projects may use a global secret. Its value stays',
    access: 'admin',
    params: named,
    body: secretSchema.pick({ sharedWith: true }).required(),
    reply: changeSchema,
    handle: ({ service, principal, params, body }) =>
      changing(service, principal, async (changes) => {
        const old = await findDocument(changes.before, 'Secret', params);
        if (!old) throw new SignalboxError('not-found', `There is no global secret "${params.name}"`);
        await saveSecret(changes, { ...old.definition, ...body });
        return changes.changes.at(-1)!;
      }),
  }),
  route({
    at: 'DELETE /api/v1/secrets/:name',
    summary: 'Delete a secret',
    access: 'manage',
    params: named,
    query: inProject,
    handle: ({ service, principal, params, query }) =>
      changing(service, principal, (changes) => removeDocument(changes, 'Secret', { ...params, ...query })),
  }),
];
