import { posix } from 'node:path';
import { Readable } from 'node:stream';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { filesOfStep } from '../../app/service/run-details.ts';
import { type LogFilter, logPages, readLogs, type StoredLogChunk } from '../../engine/store/logs.ts';
import type { RunRow } from '../../engine/store/run-rows.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { InvalidError, unknown } from '../../workflow/problems.ts';
import { WHOLE } from '../../workflow/rules/records.ts';
import { stepNameIn, stepPath } from '../../workflow/rules/step-path.ts';
import { BundleReader } from '../../workspaces/bundles.ts';
import { flag, paging, whole } from '../parameters.ts';
import { route } from '../route.ts';
import { censorFor, familyLogFor, ofRun, ofStep, type RunCall, runFor } from '../run-access.ts';
import { streamRun } from '../run-stream.ts';

const after = z.string().optional().describe('In place of the header Last-Event-ID');
const logQuery = z.strictObject({
  after,
  children: flag.describe('With the output of the child runs, as text or live'),
  ...paging(z.string().regex(/^\d{1,9}$/, 'is not a cursor of this list')),
});
const LOG_TYPES = { types: ['text/plain', 'application/json', 'text/event-stream'] };

/** Each line with its step's name, unless it is of the very step that was asked for. */
function prefixed({ step, item, text, path }: StoredLogChunk & { path?: string }, isOwn: boolean): string {
  const prefix = isOwn ? '' : `[${path ?? stepPath([], step, item ?? WHOLE)}] `;
  return text
    .split(/(?<=\n)/)
    .map((line) => prefix + line)
    .join('');
}

type LogCall = RunCall & {
  request: FastifyRequest;
  closed: () => AbortSignal;
  query: z.output<typeof logQuery>;
};

/** As text, unless the client accepts events or JSON by name. */
function sendLogs(call: LogCall, row: RunRow, filter: LogFilter): Promise<unknown> | Readable {
  const {
    service: { db },
    principal,
    request,
    reply,
    query,
  } = call;
  const accepted = request.headers.accept ?? '';
  const family = query.children ? familyLogFor(call, row, filter) : undefined;
  if (accepted.includes('text/event-stream')) {
    return streamRun(call, row, { changes: false, logs: filter, family }, query.after);
  }
  if (accepted.includes('application/json')) {
    if (family) throw new InvalidError([{ path: ['children'], message: 'is not offered in pages of JSON' }]);
    return readLogs(db, row.id, { ...filter, ...query });
  }
  const censor = censorFor(principal, row.project);
  reply.type('text/plain; charset=utf-8');
  const isOwn = ({ run }: StoredLogChunk): boolean => filter.step !== undefined && run === row.id;
  return Readable.from(family?.pages() ?? logPages(db, row.id, filter), { highWaterMark: 1 }).map(
    (chunks: StoredLogChunk[]) => censor(chunks.map((chunk) => prefixed(chunk, isOwn(chunk))).join('')),
  );
}

export const runOutputRoutes = [
  route({
    at: 'GET /api/v1/runs/:id/events',
    summary: 'Follow a run: the events `step`, `run`, `log` and `end`',
    access: 'view',
    params: ofRun,
    query: z.strictObject({ logs: flag.describe('With its output'), after }),
    reply: { types: ['text/event-stream'] },
    handle: async (call) =>
      streamRun(
        call,
        await runFor(call, 'view'),
        { changes: true, logs: call.query.logs ? {} : undefined },
        call.query.after,
      ),
  }),
  route({
    at: 'GET /api/v1/runs/:id/logs',
    summary: "All steps' output: as text, in pages of JSON, or live",
    access: 'view',
    params: ofRun,
    query: logQuery,
    reply: LOG_TYPES,
    handle: async (call) => sendLogs(call, await runFor(call, 'view'), {}),
  }),
  route({
    at: 'GET /api/v1/runs/:id/steps/:step/logs',
    summary: "A step's output: as text, in pages of JSON, or live",
    access: 'view',
    params: ofStep,
    query: logQuery.extend({ attempt: whole(1).optional() }),
    reply: LOG_TYPES,
    async handle(call) {
      const row = await runFor(call, 'view');
      const { graph } = (await call.service.engine.workflows.byId(row.workflow_id)).plan;
      const { step, item } = stepNameIn(graph, call.params.step);
      if (!graph.byId.has(step)) {
        throw new SignalboxError('not-found', unknown('step', step, graph.byId.keys()));
      }
      return sendLogs(call, row, { step, item, attempt: call.query.attempt });
    },
  }),
  route({
    at: 'GET /api/v1/runs/:id/steps/:step/file',
    summary: 'Download one of the `files` of a step',
    access: 'view',
    params: ofStep,
    query: z.strictObject({ path: z.string() }),
    reply: { types: ['application/octet-stream'] },
    async handle(call) {
      const { db, engine } = call.service;
      const state = await engine.reader.state((await runFor(call, 'view')).id);
      const files = await filesOfStep(db, state, call.params.step);
      const file = files.findLast(({ path }) => path === call.query.path);
      if (!file) {
        throw new SignalboxError(
          'not-found',
          unknown(
            'file',
            call.query.path,
            files.map(({ path }) => path),
          ),
        );
      }
      const name = encodeURIComponent(posix.basename(file.path)).replace(
        /['()*]/g,
        (mark) => `%${mark.charCodeAt(0).toString(16)}`,
      );
      call.reply.type('application/octet-stream').headers({
        'content-disposition': `attachment; filename*=UTF-8''${name}`,
        'repr-digest': `sha-256=:${Buffer.from(file.sha256, 'hex').toString('base64')}:`,
      });
      // Without a length, so that a failed checksum shows as a download that broke off.
      return Readable.from(new BundleReader(db).read(file), { highWaterMark: 1 });
    },
  }),
];
