import { z } from 'zod';
import { recordAudit } from '../../access/audit.ts';
import {
  DEFAULT_SETTINGS,
  type Settings,
  settingsChangeSchema,
  settingsSchema,
  shownAs,
  variableOf,
} from '../../access/settings.ts';
import { changing } from '../../app/changes/change-set.ts';
import { saveSettings } from '../../app/changes/documents.ts';
import { jsonSchemaOf } from '../../app/json-schema.ts';
import { locatePlugin } from '../../app/plugins.ts';
import { backupStream } from '../../app/backup/write.ts';
import { rotateSecretKey } from '../../app/service/key.ts';
import type { Service } from '../../app/service/service.ts';
import { inTransaction } from '../../database/database.ts';
import { liveWorkers, setDraining, workerSchema } from '../../engine/cluster/workers.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { json, jsonObject, name } from '../../workflow/format/fields.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { InvalidError } from '../../workflow/problems.ts';
import { byKey, pageByKey, pageSchema } from '../parameters.ts';
import { route } from '../route.ts';

const settingsViewSchema = z.object({
  values: settingsSchema,
  pinned: z.array(z.string()).describe("Those that this server's environment sets"),
});
export type SettingsView = z.output<typeof settingsViewSchema>;

const settingsView = async ({ settings, pinned }: Service): Promise<SettingsView> => ({
  values: await settings(),
  pinned: Object.keys(pinned),
});

const settingSchema = z.object({
  key: z.string(),
  title: z.string(),
  category: z.string(),
  schema: jsonObject.describe('A JSON Schema'),
  value: json,
  default: json,
  pinnedBy: z.string().nullable().describe("The variable of this server's environment that sets it"),
  needsRestart: z.boolean(),
});

async function describedSettings({ settings, pinned }: Service): Promise<z.output<typeof settingSchema>[]> {
  const values = await settings();
  return (Object.keys(settingsSchema.shape) as (keyof Settings)[]).map((key) => ({
    key,
    needsRestart: false,
    ...shownAs.get(settingsSchema.shape[key])!,
    schema: jsonSchemaOf(settingsSchema.shape[key]),
    value: values[key],
    default: DEFAULT_SETTINGS[key],
    pinnedBy: key in pinned ? variableOf(key) : null,
  }));
}

const drainRoutes = (['drain', 'undrain'] as const).map((verb) =>
  route({
    at: `POST /api/v1/workers/:id/${verb}`,
    summary: verb === 'drain' ? 'Have a process start no more attempts' : 'Let a drained process work again',
    access: 'admin',
    params: z.object({ id: name }),
    async handle({ service: { db, engine }, principal, params: { id } }) {
      await inTransaction(db, async (tx) => {
        if (!(await setDraining(tx, id, verb === 'drain'))) {
          throw new SignalboxError('not-found', `There is no worker ${id}`);
        }
        await recordAudit(tx, { actor: principal.name, action: `worker.${verb}`, target: id });
      });
      await engine.callRoll();
    },
  }),
);

export const systemRoutes = [
  route({
    at: 'GET /api/v1/settings',
    summary: 'The settings',
    access: 'admin',
    reply: settingsViewSchema,
    handle: ({ service }) => settingsView(service),
  }),
  route({
    at: 'GET /api/v1/settings/described',
    summary: 'Each setting with its category, schema and default',
    access: 'admin',
    reply: z.object({ items: z.array(settingSchema) }),
    handle: async ({ service }) => ({ items: await describedSettings(service) }),
  }),
  route({
    at: 'PATCH /api/v1/settings',
    summary: 'Change the given settings. Null brings back the default',
    access: 'admin',
    body: settingsChangeSchema,
    reply: settingsViewSchema,
    async handle({ service, principal, body }) {
      // A reset is how a stored value that keeps processes from starting is taken out.
      const pinned = Object.entries(body).flatMap(([key, value]) =>
        value !== null && key in service.pinned ? key : [],
      );
      if (pinned.length > 0) {
        throw new InvalidError(
          pinned.map((key) => ({ path: [key], message: `is set by ${variableOf(key)}, which wins` })),
        );
      }
      const plugins = body.plugins?.map((plugin) => locatePlugin(plugin, '.'));
      await changing(service, principal, (changes) =>
        saveSettings(changes, plugins ? { ...body, plugins } : body),
      );
      return settingsView(service);
    },
  }),
  route({
    at: 'GET /api/v1/workers',
    summary: 'List the live processes',
    access: 'monitor',
    query: z.strictObject(byKey),
    reply: pageSchema(workerSchema),
    handle: async ({ service, query }) => pageByKey(await liveWorkers(service.db), ({ id }) => [id], query),
  }),
  ...drainRoutes,
  route({
    at: 'POST /api/v1/key/rotate',
    summary: 'Encrypt all secrets anew, with the new key',
    access: 'admin',
    reply: z.object({ keyId: z.string(), resealed: z.int() }),
    handle: ({ service, principal }) => rotateSecretKey(service, principal.name),
  }),
  route({
    at: 'POST /api/v1/backup',
    summary: 'Download the whole database, as of one moment',
    access: 'admin',
    reply: { types: ['application/gzip'] },
    async handle({ service: { db }, principal, reply }) {
      await recordAudit(db, { actor: principal.name, action: 'backup.create', target: 'database' });
      const backup = await backupStream(db);
      reply.type('application/gzip');
      return backup;
    },
  }),
  route({
    at: 'GET /api/v1/openapi.json',
    summary: 'This API, described in OpenAPI',
    access: 'public',
    reply: jsonObject,
    handle: ({ request }) => request.server.swagger() as unknown as JsonObject,
  }),
];
