import { z } from 'zod';
import { changing } from '../../app/changes/change-set.ts';
import type { Service } from '../../app/service/service.ts';
import { findTrigger, firingsOf, readTriggers, setPaused, type StoredTrigger } from '../../triggers/store.ts';
import { webhookSecret } from '../../triggers/webhooks.ts';
import { messageOf } from '../../workflow/errors.ts';
import { name } from '../../workflow/format/fields.ts';
import { TRIGGER_TYPES, triggerSchema } from '../../workflow/format/triggers.ts';
import { byKey, id, inProject, instant, pageByKey, pageSchema, whole } from '../parameters.ts';
import { route } from '../route.ts';
import { visible } from '../visibility.ts';

const triggerViewSchema = z.object({
  id: z.string(),
  project: z.string().nullable(),
  workflow: z.string(),
  type: z.enum(TRIGGER_TYPES),
  definition: triggerSchema,
  runAs: z.string(),
  paused: z.boolean(),
  url: z.string().nullable().describe("A webhook's address"),
  nextFirings: z.array(z.date()),
  lastFiredAt: z.date().nullable(),
  lastRun: z.string().nullable(),
  lastError: z
    .string()
    .nullable()
    .describe("Why it last started no run, or why its webhook's secret cannot be read"),
});
export type TriggerView = z.output<typeof triggerViewSchema>;

const firingsQuery = {
  firings: whole(0, 100).default(5).describe('How many next firings to give'),
  after: instant.optional().describe('From when. Default: now'),
};

async function secretProblem(
  service: Service,
  { definition: { webhook }, project }: StoredTrigger,
): Promise<string | undefined> {
  try {
    if (webhook) webhookSecret(webhook, await service.vaultOf(project ?? undefined));
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

async function view(
  service: Service,
  trigger: StoredTrigger,
  { firings = 5, after }: { firings?: number; after?: string } = {},
): Promise<TriggerView> {
  const { workflowId: _id, nextAt: _next, ...shown } = trigger;
  const {
    definition: { webhook },
    paused,
    workflow,
    project,
  } = trigger;
  const from = after === undefined ? service.now() : Date.parse(after);
  const query = project === null ? '' : `?project=${encodeURIComponent(project)}`;
  return {
    ...shown,
    url: webhook ? `${await service.publicUrl()}/api/v1/hooks/${encodeURIComponent(workflow)}${query}` : null,
    nextFirings: paused ? [] : firingsOf(trigger.definition, from, firings),
    lastError: (await secretProblem(service, trigger)) ?? trigger.lastError,
  };
}

const pauseRoutes = (['pause', 'unpause'] as const).map((verb) =>
  route({
    at: `POST /api/v1/triggers/:id/${verb}`,
    summary:
      verb === 'pause'
        ? 'Pause a trigger. It stays paused through new versions of its workflow'
        : 'Let a trigger fire again, from now on',
    access: 'edit',
    params: z.object({ id }),
    reply: triggerViewSchema,
    async handle({ service, principal, params }) {
      const paused = verb === 'pause';
      const trigger = await changing(service, principal, async (changes) => {
        const found = visible(
          principal,
          'edit',
          await findTrigger(changes.tx, params.id),
          `trigger ${params.id}`,
        );
        if (found.paused === paused) return found;
        await setPaused(changes.tx, found, paused, service.now());
        await changes.audit({
          action: `trigger.${verb}`,
          target: found.workflow,
          project: found.project,
          outputs: { trigger: found.id },
        });
        return { ...found, paused };
      });
      return view(service, trigger);
    },
  }),
);

export const triggerRoutes = [
  route({
    at: 'GET /api/v1/triggers',
    summary: 'List triggers, with their next firings',
    access: 'signed-in',
    query: inProject.extend({ workflow: name.optional(), ...firingsQuery, ...byKey }),
    reply: pageSchema(triggerViewSchema),
    async handle({ service, principal, query }) {
      const triggers = (await readTriggers(service.db)).filter(
        ({ project, workflow }) =>
          principal.may('view', project) &&
          (query.project ?? project) === project &&
          (query.workflow ?? workflow) === workflow,
      );
      const { items, next } = pageByKey(
        triggers,
        (trigger) => [trigger.project, trigger.workflow, trigger.id],
        query,
      );
      return { items: await Promise.all(items.map((trigger) => view(service, trigger, query))), next };
    },
  }),
  ...pauseRoutes,
];
