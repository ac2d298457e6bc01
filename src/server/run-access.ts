import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { Principal, Right } from '../access/rights.ts';
import type { Service } from '../app/service/service.ts';
import { withoutCallbackTokens } from '../engine/callback-tokens.ts';
import { noSuchRun, runId } from '../engine/seeds.ts';
import { FamilyLog } from '../engine/store/family-logs.ts';
import type { LogFilter } from '../engine/store/logs.ts';
import type { RunRow } from '../engine/store/run-rows.ts';
import { readRun } from '../engine/store/runs.ts';
import { name } from '../workflow/format/fields.ts';

export const ofRun = z.object({ id: name });
export const ofStep = ofRun.extend({ step: name.describe("A step's id, or id[3] for an item") });

export interface RunCall {
  service: Service;
  principal: Principal;
  params: { id: string };
  reply: FastifyReply;
}

/** Whoever has a callback's URL moves the run, so it is hidden from those who may only watch. */
export function censorFor(principal: Principal, project: string | null): (text: string) => string {
  return principal.may('launch', project) ? (text) => text : withoutCallbackTokens;
}

/** A run's output with its children's, as far as the person may read it. */
export function familyLogFor(
  { service, principal }: Pick<RunCall, 'service' | 'principal'>,
  row: RunRow,
  filter: LogFilter,
): FamilyLog {
  return new FamilyLog(service.db, row, filter, (project) =>
    principal.may('view', project) ? censorFor(principal, project) : undefined,
  );
}

/** For a list, whose items may be of several projects. */
export function censored<Item extends { project: string | null }>(
  principal: Principal,
  items: readonly Item[],
): Item[] {
  return items.map((item) =>
    principal.may('launch', item.project)
      ? item
      : (JSON.parse(withoutCallbackTokens(JSON.stringify(item))) as Item),
  );
}

/** A run that the person cannot see does not exist for them. */
export async function runFor({ service, principal, params, reply }: RunCall, right: Right): Promise<RunRow> {
  const row = await readRun(service.db, runId(params.id));
  if (!row || !principal.may('view', row.project)) throw noSuchRun(params.id);
  principal.require(right, row.project);
  const censor = censorFor(principal, row.project);
  reply
    .type('application/json; charset=utf-8')
    .serializer((value: unknown) => (typeof value === 'string' ? value : censor(JSON.stringify(value))));
  return row;
}
