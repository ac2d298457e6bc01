import { sql } from 'kysely';
import { z } from 'zod';
import type { Right } from '../../../access/rights.ts';
import { allOf } from '../../../database/database.ts';
import { pageOf } from '../../../database/page.ts';
import type { Change } from '../../../delivery/change.ts';
import { approveGate, overrideGate, rerunGate } from '../../../delivery/deployments/interventions.ts';
import {
  type Deployment,
  deploymentSchema,
  readDeployments,
  requireDeployment,
} from '../../../delivery/deployments/store.ts';
import {
  forceDeployment,
  type Move,
  moveDeployment,
  MOVES,
} from '../../../delivery/deployments/transitions.ts';
import { environmentSchema, environmentsOf } from '../../../delivery/documents/environment.ts';
import { slotsOf } from '../../../delivery/documents/slot.ts';
import { DEPLOYMENT_STATUSES, environmentOf, remark, slotName } from '../../../delivery/names.ts';
import {
  type DeploymentDetails,
  deploymentDetailsSchema,
  slotViewSchema,
  viewOfSlot,
  withGates,
} from '../../../delivery/views/slots.ts';
import { keyword, name } from '../../../workflow/format/fields.ts';
import { id, inProject, pageSchema, paging } from '../../parameters.ts';
import { route } from '../../route.ts';
import { censored } from '../../run-access.ts';
import { projectsFor, visible } from '../../visibility.ts';
import { changeAs, type DeliveryCall } from './access.ts';

const ofDeployment = z.object({ id: name });
const reason = remark.regex(/\S/, 'must say why').describe('Why. It goes into the history and the audit log');

type DeploymentCall = DeliveryCall & { params: { id: string } };

/** The deployment, after a change if there is one to make. */
async function detailsOf(
  call: DeploymentCall,
  right: Right,
  work?: (change: Change, id: string) => Promise<Deployment>,
): Promise<DeploymentDetails> {
  const { service, snapshot, principal, params } = call;
  const found = visible(
    principal,
    right,
    await requireDeployment(service.db, params.id),
    `deployment ${params.id}`,
  );
  const deployment = work ? await changeAs(call, (change) => work(change, found.id)) : found;
  return censored(principal, [await withGates(service.db, snapshot, deployment)])[0]!;
}

const SUMMARIES: Record<Move, string> = {
  start: 'Move a deployment from CANDIDATE to RUNNING, if its gates have passed',
  finish: 'Move a deployment from RUNNING to DONE, if its gates have passed',
  fail: 'Move a deployment from RUNNING to FAILED',
  cancel: 'Cancel a deployment that has not ended',
};

const moveRoutes = (Object.keys(MOVES) as Move[]).map((move) =>
  route({
    at: `POST /api/v1/deployments/:id/${move}`,
    summary: SUMMARIES[move],
    access: 'launch',
    params: ofDeployment,
    body: z.strictObject({ message: remark.optional() }),
    reply: deploymentDetailsSchema,
    handle: (call) =>
      detailsOf(call, 'launch', (change, one) => moveDeployment(change, one, move, call.body.message)),
  }),
);

export const deploymentRoutes = [
  route({
    at: 'GET /api/v1/environments',
    summary: 'List the environments in their order, with the slots that you may see',
    access: 'view',
    query: inProject,
    reply: pageSchema(
      environmentSchema.omit({ apiVersion: true, kind: true }).extend({ slots: z.array(slotViewSchema) }),
    ),
    async handle({ service: { db }, snapshot, principal, query }) {
      const projects = projectsFor(principal, 'view', query.project);
      const slots = (await slotsOf(snapshot)).filter(({ project }) => projects?.includes(project!) ?? true);
      const views = await Promise.all(slots.map((slot) => viewOfSlot(db, slot)));
      const items = (await environmentsOf(snapshot)).map(
        ({ apiVersion: _version, kind: _kind, ...environment }) => ({
          ...environment,
          slots: views.filter((slot) => environmentOf(slot.name) === environment.name),
        }),
      );
      return { items, next: null };
    },
  }),
  route({
    at: 'GET /api/v1/deployments',
    summary: 'List deployments, newest first',
    access: 'signed-in',
    query: inProject.extend({
      slot: slotName.optional(),
      status: keyword(...DEPLOYMENT_STATUSES).optional(),
      ...paging(id),
    }),
    reply: pageSchema(deploymentSchema),
    async handle({ service: { db }, principal, query: { project, slot, status, cursor, limit } }) {
      const projects = projectsFor(principal, 'view', project);
      const condition = allOf(
        projects && sql`d.project = any(${projects}::text[])`,
        slot !== undefined && sql`d.slot = ${slot}`,
        status !== undefined && sql`d.status = ${status}`,
        cursor !== undefined && sql`d.id < ${cursor}`,
      );
      return pageOf(
        await readDeployments(db, sql`${condition} order by d.id desc limit ${limit + 1}`),
        limit,
        (one) => one.id,
      );
    },
  }),
  route({
    at: 'GET /api/v1/deployments/:id',
    summary: 'A deployment with its gates and its history',
    access: 'view',
    params: ofDeployment,
    reply: deploymentDetailsSchema,
    handle: (call) => detailsOf(call, 'view'),
  }),
  ...moveRoutes,
  route({
    at: 'POST /api/v1/deployments/:id/approve',
    summary: 'Give the approval that a rule asks for',
    access: 'approve',
    params: ofDeployment,
    body: z.strictObject({
      gate: name.optional().describe('Default: the only one'),
      message: remark.optional(),
    }),
    reply: deploymentDetailsSchema,
    handle: (call) =>
      detailsOf(call, 'approve', (change, one) =>
        approveGate(change, one, call.principal, call.body.gate, call.body.message),
      ),
  }),
  route({
    at: 'POST /api/v1/deployments/:id/rerun',
    summary: "Run a gate's workflow anew",
    access: 'launch',
    params: ofDeployment,
    body: z.strictObject({ gate: name.optional().describe('Default: the only one') }),
    reply: deploymentDetailsSchema,
    handle: (call) => detailsOf(call, 'launch', (change, one) => rerunGate(change, one, call.body.gate)),
  }),
  route({
    at: 'POST /api/v1/deployments/:id/override',
    summary: 'Let a deployment past one gate',
    access: 'manage',
    params: ofDeployment,
    body: z.strictObject({ gate: name, reason }),
    reply: deploymentDetailsSchema,
    handle: (call) =>
      detailsOf(call, 'manage', (change, one) => overrideGate(change, one, call.body.gate, call.body.reason)),
  }),
  route({
    at: 'POST /api/v1/deployments/:id/force',
    summary: 'Mark a deployment as done, whatever its gates say',
    access: 'manage',
    params: ofDeployment,
    body: z.strictObject({ reason }),
    reply: deploymentDetailsSchema,
    handle: (call) =>
      detailsOf(call, 'manage', (change, one) => forceDeployment(change, one, call.body.reason)),
  }),
];
