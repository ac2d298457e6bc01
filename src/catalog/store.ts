import { type RawBuilder, sql } from 'kysely';
import { uuidv7 } from 'uuidv7';
import { z } from 'zod';
import { allOf, type Db, rowsOf, storableText } from '../database/database.ts';
import { type Page, pageOf, type PageRequest } from '../database/page.ts';
import type { RunInfo } from '../engine/action.ts';
import { SignalboxError } from '../workflow/errors.ts';
import type { Entity, EntityInput, EntitySource } from './entity.ts';

export interface EntityFilter {
  /** Undefined for all, and for those without a project. */
  projects?: readonly string[];
  kind?: string;
  /** Words that must all occur in it. */
  search?: string;
}

async function select(db: Db, where: RawBuilder<unknown>, limit = 1): Promise<Entity[]> {
  const rows = await rowsOf(
    db,
    sql<Entity & { details: EntityInput }>`
      select id, nullif(project, '') as project, kind, namespace, name, details, source, docs_url as "docsUrl",
        run_id as run, registered_by as "registeredBy", registered_at as "registeredAt",
        (select coalesce(json_agg(json_build_object('scorecard', scorecard, 'level', level) order by scorecard), '[]')
          from signalbox.evaluations where entity_id = entities.id) as levels
      from signalbox.entities where ${where} order by name, id limit ${limit}`,
  );
  return rows.map(({ details, ...row }) => ({ ...details, ...row }));
}

export async function findEntity(db: Db, id: string): Promise<Entity | undefined> {
  return (await select(db, sql`id = ${id}`))[0];
}

/** A run reaches only its own project's. */
export async function requireEntity(db: Db, project: string | null, reference: string): Promise<Entity> {
  const [, kind = '', namespace = 'default', name = ''] = /^(\w+):(?:([^/]+)\/)?(.+)$/.exec(reference) ?? [];
  const which = z.guid().safeParse(reference).success
    ? sql`id = ${reference}`
    : sql`(kind, namespace, name) = (${kind.toLowerCase()}, ${namespace}, ${name})`;
  const [entity] = await select(db, sql`project = ${project ?? ''} and ${which}`);
  if (entity) return entity;
  throw new SignalboxError(
    'not-found',
    `There is no entity "${reference}"${project ? ` in project "${project}"` : ''}`,
  );
}

/** By name. The cursor is an entity's id, followed by its name. */
export async function listEntities(db: Db, filter: EntityFilter & PageRequest): Promise<Page<Entity>> {
  const { projects, kind, search = '', cursor, limit } = filter;
  const [, id, name] =
    /^([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})([^\0]*)$/.exec(
      Buffer.from(cursor ?? '', 'base64url').toString(),
    ) ?? [];
  const where = allOf(
    projects && sql`project = any(${projects}::text[])`,
    kind !== undefined && sql`kind = ${kind}`,
    id !== undefined && sql`(name, id) > (${name}, ${id}::uuid)`,
    ...(search.match(/\S+/g) ?? []).map((word) => sql`strpos(lower(${SEARCHED}), lower(${word})) > 0`),
  );
  return pageOf(await select(db, where, limit + 1), limit, (last) =>
    Buffer.from(last.id + last.name).toString('base64url'),
  );
}

const SEARCHED = sql`concat_ws(' ', name, namespace, details ->> 'ownerRef', details ->> 'lifecycle',
  details ->> 'tags', details ->> 'description', details -> 'spec' ->> 'description')`;

export async function saveEntity(
  db: Db,
  run: RunInfo,
  { kind, namespace, name, ...details }: EntityInput,
  source: EntitySource | undefined,
): Promise<{ id: string; isNew: boolean }> {
  const id = uuidv7();
  const [saved] = await rowsOf(
    db,
    sql<{ id: string }>`
      insert into signalbox.entities as e (id, project, kind, namespace, name, details, source, run_id, registered_by)
      values (${id}, ${run.project ?? ''}, ${kind}, ${namespace}, ${name}, ${storable(details)},
        ${source ? storable(source) : null}, ${run.id}, ${run.actor})
      on conflict (project, kind, namespace, name) do update set (details, source, run_id, registered_by, registered_at) =
        (excluded.details, coalesce(excluded.source, e.source), excluded.run_id, excluded.registered_by, now())
      returning id`,
  );
  return { id: saved!.id, isNew: saved!.id === id };
}

/** PostgreSQL would store these, and then refuse to look into the value. */
const storable = (value: object): string =>
  JSON.stringify(value, (_, field: unknown) => (typeof field === 'string' ? storableText(field) : field));

export async function bindDocs(db: Db, id: string, url: string): Promise<void> {
  await sql`update signalbox.entities set docs_url = ${url} where id = ${id}`.execute(db);
}

export async function deleteEntity(db: Db, id: string): Promise<void> {
  await sql`delete from signalbox.entities where id = ${id}`.execute(db);
}
