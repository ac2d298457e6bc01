import { z } from 'zod';
import { findProject, noSuchProject } from '../../../access/documents.ts';
import type { Right } from '../../../access/rights.ts';
import { changing } from '../../../app/changes/change-set.ts';
import { ensureProject } from '../../../app/changes/documents.ts';
import {
  buildFieldsSchema,
  buildSchema,
  createBuild,
  deleteBuild,
  requireBuild,
  updateBuild,
} from '../../../delivery/builds.ts';
import type { Change } from '../../../delivery/change.ts';
import { createDeployment } from '../../../delivery/deployments/transitions.ts';
import {
  type BranchKey,
  branchKeySchema,
  buildKeySchema,
  entityName,
  slotName,
} from '../../../delivery/names.ts';
import {
  deletePromotion,
  findPromotion,
  promote,
  type Promotion,
  promotionRequestSchema,
  promotionSchema,
} from '../../../delivery/promotions.ts';
import {
  addStatus,
  findValidation,
  statusRequestSchema,
  validate,
  validationRequestSchema,
  validationSchema,
} from '../../../delivery/validations.ts';
import { buildProgressSchema, withProgress } from '../../../delivery/views/builds.ts';
import { cardsOf, workflowCardSchema } from '../../../delivery/views/cards.ts';
import { deploymentDetailsSchema, withGates } from '../../../delivery/views/slots.ts';
import { whole } from '../../parameters.ts';
import { route } from '../../route.ts';
import { censored } from '../../run-access.ts';
import { visible } from '../../visibility.ts';
import { changeAs, creatingParts, type DeliveryCall, inVisibleProject } from './access.ts';

const BUILDS = '/api/v1/projects/:project/branches/:branch/builds';
const BUILD = `${BUILDS}/:build`;

const numbered = z.object({ id: whole(1) });

function changeBuild<Value>(
  call: DeliveryCall & { params: BranchKey },
  right: Right,
  work: (change: Change) => Promise<Value>,
): Promise<Value> {
  inVisibleProject(call, right);
  return changeAs(call, work);
}

async function promotionOf(
  call: DeliveryCall & { params: { id: number } },
  right: Right,
): Promise<Promotion> {
  return visible(
    call.principal,
    right,
    await findPromotion(call.service.db, call.params.id),
    `promotion ${call.params.id}`,
  );
}

export const buildRoutes = [
  route({
    at: `POST ${BUILDS}`,
    summary: 'Add a build',
    access: 'launch',
    params: branchKeySchema,
    query: z.strictObject(creatingParts),
    body: buildFieldsSchema.extend({ name: entityName }),
    status: 201,
    reply: buildSchema,
    async handle(call) {
      const { service, snapshot, principal, params, query, body } = call;
      inVisibleProject(call, 'launch');
      if (!(await findProject(snapshot, params.project))) {
        if (!query.create) throw noSuchProject(params.project);
        await changing(service, principal, (changes) => ensureProject(changes, params.project));
      }
      return changeAs(call, (change) =>
        createBuild(change, { ...params, build: body.name }, body, query.create),
      );
    },
  }),
  route({
    at: `GET ${BUILD}`,
    summary: 'A build with its validations, promotions and deployments',
    access: 'view',
    params: buildKeySchema,
    reply: buildProgressSchema,
    async handle(call) {
      const { db } = call.service;
      inVisibleProject(call, 'view');
      return (await withProgress(db, [await requireBuild(db, call.params)]))[0]!;
    },
  }),
  route({
    at: `PATCH ${BUILD}`,
    summary: 'Change the given fields of a build',
    access: 'launch',
    params: buildKeySchema,
    body: buildFieldsSchema,
    reply: buildSchema,
    handle: (call) => changeBuild(call, 'launch', (change) => updateBuild(change, call.params, call.body)),
  }),
  route({
    at: `DELETE ${BUILD}`,
    summary: 'Delete a build with its validations, promotions and deployments',
    access: 'manage',
    params: buildKeySchema,
    handle: (call) => changeBuild(call, 'manage', (change) => deleteBuild(change, call.params)),
  }),
  route({
    at: `POST ${BUILD}/validations`,
    summary: 'Record how a build did against a stamp',
    access: 'launch',
    params: buildKeySchema,
    query: z.strictObject(creatingParts),
    body: validationRequestSchema,
    status: 201,
    reply: validationSchema,
    handle: (call) =>
      changeBuild(call, 'launch', (change) => validate(change, call.params, call.body, call.query.create)),
  }),
  route({
    at: 'POST /api/v1/validations/:id/statuses',
    summary: 'Give a validation a new status',
    access: 'launch',
    params: numbered,
    body: statusRequestSchema,
    reply: validationSchema,
    async handle(call) {
      const { service, params, body } = call;
      const validation = visible(
        call.principal,
        'launch',
        await findValidation(service.db, params.id),
        `validation ${params.id}`,
      );
      return changeAs(call, (change) => addStatus(change, validation, body));
    },
  }),
  route({
    at: `POST ${BUILD}/promotions`,
    summary: 'Promote a build',
    access: 'launch',
    params: buildKeySchema,
    query: z.strictObject(creatingParts),
    body: promotionRequestSchema,
    status: 201,
    reply: promotionSchema,
    handle: (call) =>
      changeBuild(call, 'launch', (change) => promote(change, call.params, call.body, call.query.create)),
  }),
  route({
    at: 'GET /api/v1/promotions/:id',
    summary: 'A promotion with the workflows that it has set off, newest first',
    access: 'view',
    params: numbered,
    reply: promotionSchema.extend({ workflows: z.array(workflowCardSchema) }),
    async handle(call) {
      const { db, engine } = call.service;
      const promotion = await promotionOf(call, 'view');
      return censored(call.principal, [
        { ...promotion, workflows: await cardsOf(db, engine.reader, promotion.id) },
      ])[0]!;
    },
  }),
  route({
    at: 'DELETE /api/v1/promotions/:id',
    summary: 'Take a promotion back',
    access: 'edit',
    params: numbered,
    async handle(call) {
      const promotion = await promotionOf(call, 'edit');
      await changeAs(call, (change) => deletePromotion(change, promotion));
    },
  }),
  route({
    at: `POST ${BUILD}/deployments`,
    summary: "Make a build a slot's candidate, in place of any deployment that has not ended",
    access: 'launch',
    params: buildKeySchema,
    body: z.strictObject({ environment: slotName.describe('With /QUALIFIER if the slot has one') }),
    status: 201,
    reply: deploymentDetailsSchema,
    async handle(call) {
      const { service, snapshot, params, body } = call;
      const deployment = await changeBuild(call, 'launch', (change) =>
        createDeployment(change, params, body.environment),
      );
      return withGates(service.db, snapshot, deployment);
    },
  }),
];
