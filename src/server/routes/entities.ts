import { z } from 'zod';
import { recordAudit } from '../../access/audit.ts';
import type { Principal } from '../../access/rights.ts';
import { type Entity, entityKind, entitySchema } from '../../catalog/entity.ts';
import { evaluationSchema, evaluationsOf } from '../../catalog/evaluations.ts';
import { appliesTo, scorecardsOf } from '../../catalog/scorecard.ts';
import { deleteEntity, findEntity, listEntities } from '../../catalog/store.ts';
import { type Db, inTransaction } from '../../database/database.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { name } from '../../workflow/format/fields.ts';
import { byKey, id, inProject, pageSchema } from '../parameters.ts';
import { route } from '../route.ts';
import { projectsFor } from '../visibility.ts';

const scoreSchema = z.object({
  name: z.string(),
  description: z.string().optional(),
  levels: z.array(z.string()),
  evaluation: evaluationSchema.extend({ evaluatedAt: z.date() }).nullable(),
});

async function visibleEntity(db: Db, principal: Principal, wanted: string): Promise<Entity> {
  const entity = await findEntity(db, wanted);
  if (!entity) throw new SignalboxError('not-found', `There is no entity ${wanted}`);
  principal.require('view', entity.project);
  return entity;
}

export const entityRoutes = [
  route({
    at: 'GET /api/v1/entities',
    summary: 'List the entities that workflows have registered, by name',
    access: 'signed-in',
    query: inProject.extend({ kind: entityKind.optional(), search: name.optional(), ...byKey }),
    reply: pageSchema(entitySchema),
    handle: ({ service: { db }, principal, query: { project, ...query } }) =>
      listEntities(db, { ...query, projects: projectsFor(principal, 'view', project) }),
  }),
  route({
    at: 'GET /api/v1/entities/:id',
    summary: 'An entity, with the latest result of each scorecard',
    access: 'view',
    params: z.object({ id }),
    reply: entitySchema.extend({ scorecards: z.array(scoreSchema) }),
    async handle({ service: { db }, snapshot, principal, params }) {
      const entity = await visibleEntity(db, principal, params.id);
      const evaluations = await evaluationsOf(db, entity.id);
      const scorecards = (await scorecardsOf(snapshot, entity.project)).flatMap((scorecard) => {
        const found = evaluations.find((one) => one.scorecard === scorecard.name);
        if (!found && !appliesTo(scorecard, entity.kind)) return [];
        const evaluation = found ? scoreSchema.shape.evaluation.parse(found) : null;
        return {
          name: scorecard.name,
          description: scorecard.description,
          levels: scorecard.levels,
          evaluation,
        };
      });
      return { ...entity, scorecards };
    },
  }),
  route({
    at: 'DELETE /api/v1/entities/:id',
    summary: 'Take an entity out of the catalogue',
    access: 'edit',
    params: z.object({ id }),
    handle: ({ service: { db }, principal, params }) =>
      inTransaction(db, async (tx) => {
        const { project, kind, namespace, name: own } = await visibleEntity(tx, principal, params.id);
        principal.require('edit', project);
        await deleteEntity(tx, params.id);
        const target = `${kind}:${namespace}/${own}`;
        await recordAudit(tx, { actor: principal.name, action: 'entity.delete', target, project });
      }),
  }),
];
