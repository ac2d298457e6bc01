import { z } from 'zod';
import { dryRunSchema } from '../../app/rehearsal/writes.ts';
import { dryRun } from '../../app/service/dry-run.ts';
import { launch, launchSchema } from '../../app/service/launching.ts';
import { withQueueReasons } from '../../app/service/queue-reasons.ts';
import {
  runContext,
  runContextSchema,
  stepDetails,
  stepDetailsSchema,
} from '../../app/service/run-details.ts';
import { viewOf } from '../../engine/events.ts';
import { resumeRun } from '../../engine/launches.ts';
import { cancelRequest, cancelStepRequest } from '../../engine/requests.ts';
import { runSchema, runSummarySchema } from '../../engine/views.ts';
import { milliseconds } from '../../workflow/duration.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { duration, keyword, name } from '../../workflow/format/fields.ts';
import { RUN_STATUSES } from '../../workflow/status.ts';
import { flag, id, inProject, instant, pageSchema, paging } from '../parameters.ts';
import { MB, route } from '../route.ts';
import { censored, ofRun, ofStep, runFor } from '../run-access.ts';
import { projectsFor } from '../visibility.ts';

const MOST_LAUNCHES = 1000;
const LONGEST_WAIT = milliseconds('10m');

const statuses = z.preprocess(
  (given) => [given].flat().flatMap((text) => String(text).split(',')),
  z.array(keyword(...RUN_STATUSES)),
);

export const runRoutes = [
  route({
    at: 'POST /api/v1/runs',
    summary: 'Launch a run, or a list of up to 1,000',
    access: 'launch',
    body: z.union([
      launchSchema,
      z.array(launchSchema).max(MOST_LAUNCHES, 'is over the limit of 1,000 launches'),
    ]),
    bodyLimit: 10 * MB,
    status: 201,
    reply: z.union([runSchema, z.array(z.object({ id: z.string() }))]),
    async handle({ service, snapshot, principal, body, reply }) {
      const launched = await launch(service, snapshot, principal, body);
      if (Array.isArray(body)) return launched.map((one) => ({ id: one.id }));
      const [{ id: runId, run }] = launched as [(typeof launched)[number]];
      reply.header('location', `/api/v1/runs/${runId}`);
      if (run) return viewOf(run);
      reply.header('idempotent-replayed', 'true');
      return (await service.engine.reader.details(runId)).run;
    },
  }),
  route({
    at: 'POST /api/v1/dry-runs',
    summary: 'Show what a launch would do. Nothing outside is changed, and nothing is stored',
    access: 'launch',
    body: launchSchema.omit({ idempotencyKey: true }),
    bodyLimit: 10 * MB,
    reply: dryRunSchema,
    handle: ({ service, snapshot, principal, body }) => dryRun(service, snapshot, principal, body),
  }),
  route({
    at: 'GET /api/v1/runs',
    summary: 'List runs, newest first',
    access: 'signed-in',
    query: inProject.extend({
      status: statuses.optional().describe('Several are separated by commas'),
      workflow: name.optional(),
      workflowProject: name
        .optional()
        .describe("With `workflow`: its project, which need not be the run's; * for none"),
      actor: name.optional(),
      trigger: name.optional(),
      parent: z
        .union([z.literal('none'), id], "must be a run's id, or none")
        .optional()
        .describe('The run that called them, or none'),
      unresumed: flag.describe('Only those that no run resumes'),
      since: instant.optional(),
      until: instant.optional(),
      ...paging(id),
    }),
    reply: pageSchema(runSummarySchema),
    async handle({ service: { engine }, principal, query }) {
      const { items, next } = await engine.reader.list({
        ...query,
        projects: projectsFor(principal, 'view', query.project),
      });
      return { items: censored(principal, items), next };
    },
  }),
  route({
    at: 'GET /api/v1/runs/:id',
    summary: 'A run with its steps',
    access: 'view',
    params: ofRun,
    query: z.strictObject({
      wait: duration.optional().describe('Answer as soon as it ends, or after this long; at most 10m'),
    }),
    reply: runSchema,
    async handle(call) {
      const { waiters, reader } = call.service.engine;
      const row = await runFor(call, 'view');
      if (call.query.wait !== undefined && row.finished_at === null) {
        const over = new AbortController();
        const timer = setTimeout(() => over.abort(), Math.min(milliseconds(call.query.wait), LONGEST_WAIT));
        const closed = call.closed();
        closed.addEventListener('abort', () => over.abort());
        if (!closed.aborted) await waiters.wait(row.id, over.signal).catch(() => undefined);
        clearTimeout(timer);
      }
      const { run, definition } = await reader.details(row.id);
      return { ...run, steps: await withQueueReasons(call.service.db, definition, run.steps) };
    },
  }),
  route({
    at: 'GET /api/v1/runs/:id/context',
    summary: "A run's definition, event and commit, the runs around it, and which links fired",
    access: 'view',
    params: ofRun,
    reply: runContextSchema,
    async handle(call) {
      const { db, engine } = call.service;
      return runContext(db, await engine.reader.state((await runFor(call, 'view')).id));
    },
  }),
  route({
    at: 'GET /api/v1/runs/:id/steps/:step',
    summary: 'A step with its items, files and inherited artifacts',
    access: 'view',
    params: ofStep,
    reply: stepDetailsSchema,
    async handle(call) {
      const { db, engine } = call.service;
      return stepDetails(db, await engine.reader.state((await runFor(call, 'view')).id), call.params.step);
    },
  }),
  route({
    at: 'POST /api/v1/runs/:id/cancel',
    summary: 'Cancel a run. A second cancel aborts its `finally` steps',
    access: 'launch',
    params: ofRun,
    reply: runSchema,
    async handle(call) {
      const { scheduler, reader } = call.service.engine;
      const row = await runFor(call, 'launch');
      if (row.finished_at && row.status !== 'canceled') {
        throw new SignalboxError('conflict', `The run has ended already; it ${row.status}`);
      }
      await scheduler.request(row.id, cancelRequest(call.principal.name));
      return (await reader.details(row.id)).run;
    },
  }),
  route({
    at: 'POST /api/v1/runs/:id/steps/:step/cancel',
    summary: 'Cancel one step or item, which counts as its failure',
    access: 'edit',
    params: ofStep,
    reply: runSchema,
    async handle(call) {
      const { scheduler, reader } = call.service.engine;
      // More than a launcher's right: behind an `always` link, this would get around an approval.
      const row = await runFor(call, 'edit');
      await scheduler.request(row.id, cancelStepRequest(call.params.step, call.principal.name));
      return (await reader.details(row.id)).run;
    },
  }),
  route({
    at: 'POST /api/v1/runs/:id/resume',
    summary: 'Start a run that goes on from where a failed or canceled one stopped',
    access: 'launch',
    params: ofRun,
    status: 201,
    reply: runSchema,
    handle: async (call) =>
      viewOf(await resumeRun(call.service.engine, (await runFor(call, 'launch')).id, call.principal.name)),
  }),
];
