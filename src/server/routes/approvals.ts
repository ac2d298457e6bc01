import { z } from 'zod';
import { voteRequest } from '../../actions/core/approval.ts';
import { type Approval, approvalSchema, approvalsIn } from '../../app/service/approvals.ts';
import { readDescendants } from '../../engine/store/descendants.ts';
import { runSchema } from '../../engine/views.ts';
import { jsonObject } from '../../workflow/format/fields.ts';
import { flag, id, inProject, pageSchema, paging } from '../parameters.ts';
import { route } from '../route.ts';
import { censored, ofRun, ofStep, runFor } from '../run-access.ts';
import { projectsFor } from '../visibility.ts';

const voteRoutes = (['approve', 'deny'] as const).map((decision) =>
  route({
    at: `POST /api/v1/runs/:id/steps/:step/${decision}`,
    summary: decision === 'approve' ? 'Approve' : 'Deny, which fails the step',
    access: 'approve',
    params: ofStep,
    body: z.strictObject({
      comment: z.string().max(10_000, 'must be at most 10,000 characters').optional(),
      answers: jsonObject.optional(),
    }),
    reply: runSchema,
    async handle(call) {
      const {
        service: { engine },
        principal: { name: by, groups },
        params,
        body,
      } = call;
      const row = await runFor(call, 'approve');
      await engine.scheduler.request(
        row.id,
        voteRequest(params.step, { ...body, decision, by, groups: [...groups] }),
      );
      return (await engine.reader.details(row.id)).run;
    },
  }),
);

export const approvalRoutes = [
  route({
    at: 'GET /api/v1/approvals',
    summary: 'The approvals that are open, newest run first. The limit counts runs',
    access: 'signed-in',
    query: inProject.extend({ mine: flag.describe('Only those that you can approve'), ...paging(id) }),
    reply: pageSchema(approvalSchema),
    async handle({ service: { db, engine }, principal, query }) {
      const projects = projectsFor(
        principal,
        query.mine && query.project === undefined ? 'approve' : 'view',
        query.project,
      );
      const { items: runs, next } = await engine.reader.list({ ...query, projects, isAsking: true });
      const items: Approval[] = [];
      for (const run of runs) {
        items.push(...(await approvalsIn(db, await engine.reader.state(run.id), principal)));
      }
      return {
        items: censored(
          principal,
          items.filter(({ refusal }) => !query.mine || refusal === null),
        ),
        next,
      };
    },
  }),
  route({
    at: 'GET /api/v1/runs/:id/approvals',
    summary: 'The approvals that a run and its child runs wait for',
    access: 'view',
    params: ofRun,
    reply: pageSchema(approvalSchema),
    async handle(call) {
      const { db, engine } = call.service;
      const { id } = await runFor(call, 'view');
      const asking = (await readDescendants(db, id)).filter(
        ({ isAsking, project }) => isAsking && call.principal.may('view', project),
      );
      const items = [];
      for (const run of [{ id }, ...asking]) {
        items.push(...(await approvalsIn(db, await engine.reader.state(run.id), call.principal)));
      }
      return { items: censored(call.principal, items), next: null };
    },
  }),
  ...voteRoutes,
];
