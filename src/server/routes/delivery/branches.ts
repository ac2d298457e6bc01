import { sql } from 'kysely';
import { z } from 'zod';
import { findResource } from '../../../access/resources.ts';
import type { Right } from '../../../access/rights.ts';
import { changing } from '../../../app/changes/change-set.ts';
import { removeResource } from '../../../app/changes/resources.ts';
import { resourceKind } from '../../../app/resource-kinds.ts';
import { allOf } from '../../../database/database.ts';
import {
  type Branch,
  branchViewSchema,
  deleteBranch,
  readBranches,
  requireBranch,
} from '../../../delivery/branches.ts';
import { Change } from '../../../delivery/change.ts';
import { type BranchKey, branchKeySchema, entityName } from '../../../delivery/names.ts';
import {
  branchSummarySchema,
  buildProgressSchema,
  listBuilds,
  summarize,
} from '../../../delivery/views/builds.ts';
import { mapOf, mapSchema } from '../../../delivery/views/map.ts';
import { name } from '../../../workflow/format/fields.ts';
import { byKey, byName, byNumber, inProject, pageByKey, pageSchema } from '../../parameters.ts';
import { route } from '../../route.ts';
import { censored } from '../../run-access.ts';
import { projectsFor } from '../../visibility.ts';
import { type DeliveryCall, inVisibleProject } from './access.ts';

const BRANCH = '/api/v1/projects/:project/branches/:branch';

function branchOf(call: DeliveryCall & { params: BranchKey }, right: Right = 'view'): Promise<Branch> {
  inVisibleProject(call, right);
  return requireBranch(call.service.db, call.params);
}

export const branchRoutes = [
  route({
    at: 'GET /api/v1/branches',
    summary: 'List branches, with their latest builds and promotions',
    access: 'signed-in',
    query: inProject.extend(byKey),
    reply: pageSchema(branchSummarySchema),
    async handle({ service: { db }, principal, query }) {
      const projects = projectsFor(principal, 'view', query.project);
      const all = await readBranches(db, allOf(projects && sql`project = any(${projects}::text[])`));
      const { items, next } = pageByKey(all, byName, query);
      return { items: await summarize(db, items), next };
    },
  }),
  route({
    at: `GET ${BRANCH}`,
    summary: 'A branch with its validation stamps and promotion levels',
    access: 'view',
    params: branchKeySchema,
    reply: branchViewSchema,
    handle: (call) => branchOf(call),
  }),
  route({
    at: `DELETE ${BRANCH}`,
    summary: 'Delete a branch with all its builds',
    access: 'manage',
    params: branchKeySchema,
    async handle(call) {
      const { service, principal } = call;
      const branch = await branchOf(call, 'manage');
      await changing(service, principal, async (changes) => {
        const { tx, before } = changes;
        await deleteBranch(await Change.ofConfiguration(tx, changes.saver), branch);
        const kind = resourceKind('Branch')!;
        if (await findResource(before, kind, branch)) await removeResource(changes, kind, branch);
      });
    },
  }),
  route({
    at: `GET ${BRANCH}/map`,
    summary: "A branch's delivery map",
    access: 'view',
    params: branchKeySchema,
    reply: mapSchema.extend(branchKeySchema.shape),
    async handle(call) {
      const map = await mapOf(call.service.db, call.snapshot, await branchOf(call));
      return censored(call.principal, [{ ...call.params, ...map }])[0]!;
    },
  }),
  route({
    at: `GET ${BRANCH}/builds`,
    summary: "List a branch's builds, newest first",
    access: 'view',
    params: branchKeySchema,
    query: z.strictObject({
      level: entityName.optional().describe('Only those that have reached it'),
      search: name.optional().describe('A part of the name or the release label'),
      ...byNumber,
    }),
    reply: pageSchema(buildProgressSchema),
    handle: async (call) => listBuilds(call.service.db, await branchOf(call), call.query),
  }),
];
