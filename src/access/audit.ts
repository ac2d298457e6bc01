import { type RawBuilder, sql } from 'kysely';
import { z } from 'zod';
import { allOf, type Db, rowsOf, storableText } from '../database/database.ts';
import { allPages, type Page, pageOf, type PageRequest } from '../database/page.ts';
import { json } from '../workflow/format/fields.ts';
import { isObject, type Json } from '../workflow/json.ts';

const linkSchema = z.object({ title: z.string(), url: z.url({ protocol: /^https?$/ }) });

export const auditEntrySchema = z.object({
  id: z.string(),
  at: z.string(),
  actor: z.string(),
  action: z.string().describe("For a step's result its action, such as shell@v1; else such as run.launch"),
  target: z.string().describe("For a step's result, the step's id"),
  project: z.string().nullable(),
  run: z.string().nullable(),
  status: z.string().nullable(),
  outputs: json.describe("A step's outputs, or the details of a change"),
  links: z.array(linkSchema),
  error: z.string().nullable(),
});
export type AuditEntry = z.output<typeof auditEntrySchema>;

export type AuditNote = Pick<AuditEntry, 'actor' | 'action' | 'target'> &
  Partial<Pick<AuditEntry, 'project' | 'run' | 'status' | 'outputs' | 'error'>>;

export interface AuditFilter {
  entry?: string;
  run?: string;
  actor?: string;
  action?: string;
  target?: string;
  status?: string;
  projects?: readonly string[];
  since?: string;
  until?: string;
  /** Only sign-ins and changes of configuration. */
  outsideRuns?: boolean;
  order?: 'newest' | 'oldest';
}

/** The `{ title, url }` entries of the output `links`, and every other output that is an http(s) URL. */
export function linksIn(outputs: Json): AuditEntry['links'] {
  if (Array.isArray(outputs)) return outputs.flatMap(linksIn);
  if (!isObject(outputs)) return [];
  const candidates = Object.entries(outputs).flatMap(([title, url]): Json[] => {
    if (title === 'links' && Array.isArray(url)) return url;
    return typeof url === 'string' && /^https?:\/\/\S+$/i.test(url) ? [{ title, url }] : [];
  });
  const links = candidates.flatMap((candidate) => linkSchema.safeParse(candidate).data ?? []);
  // A link that has a title stands for the output with the same address.
  const titled = new Set(links.filter(({ title, url }) => outputs[title] !== url).map(({ url }) => url));
  return links.filter(({ title, url }) => outputs[title] !== url || !titled.has(url));
}

/** Call it in the transaction of what it tells. */
export async function recordAudit(tx: Db, ...notes: AuditNote[]): Promise<void> {
  if (notes.length === 0) return;
  const rows = notes.map(({ outputs, error, ...note }) => ({
    ...note,
    outputs: JSON.stringify(outputs),
    error: error && storableText(error),
  }));
  await sql`
    insert into signalbox.audit (run_id, actor, action, target, project, status, outputs, error)
    select run, actor, action, target, project, coalesce(status, 'succeeded'), outputs::json, error
    from json_to_recordset(${JSON.stringify(rows)}) as n(
      run uuid, actor text, action text, target text, project text, status text, outputs text, error text)`.execute(
    tx,
  );
}

/** An entry's id is its place in the log: its time in milliseconds, and a serial number. */
export const AUDIT_ID = /^\d{1,14}-\d{1,15}$/;

function placeOf(id: string): RawBuilder<unknown> {
  const [time, serial] = id.split('-');
  return sql`(${new Date(Number(time))}, ${serial})`;
}

export async function readAudit(db: Db, filter: AuditFilter & PageRequest): Promise<Page<AuditEntry>> {
  const { entry, run, actor, action, target, status, projects, since, until, cursor, limit } = filter;
  const [beyond, direction] = filter.order === 'oldest' ? [sql`>`, sql`asc`] : [sql`<`, sql`desc`];
  const rows = await rowsOf(
    db,
    sql<Omit<AuditEntry, 'at' | 'links'> & { at: Date }>`
      select id, at, actor, action, target, project, run_id as run, status, outputs, error from signalbox.audit
      where ${allOf(
        entry !== undefined && sql`(at, id) = ${placeOf(entry)}`,
        run !== undefined && sql`run_id = ${run}`,
        actor !== undefined && sql`actor = ${actor}`,
        action !== undefined && sql`action in (${action}, ${`${action}@v1`})`,
        filter.outsideRuns && sql`run_id is null`,
        target !== undefined && sql`target = ${target}`,
        status !== undefined && sql`status = ${status}`,
        projects && sql`project = any(${projects}::text[])`,
        since !== undefined && sql`at >= ${since}`,
        until !== undefined && sql`at < ${until}`,
        cursor !== undefined && sql`(at, id) ${beyond} ${placeOf(cursor)}`,
      )}
      order by at ${direction}, id ${direction} limit ${limit + 1}`,
  );
  const entries = rows.map((row) => ({
    ...row,
    id: `${row.at.getTime()}-${row.id}`,
    at: row.at.toISOString(),
    links: linksIn(row.outputs),
  }));
  return pageOf(entries, limit, ({ id }) => id);
}

/** All that match, a page at a time. */
export function auditPages(db: Db, filter: AuditFilter): AsyncGenerator<AuditEntry[]> {
  return allPages((cursor) => readAudit(db, { ...filter, cursor, limit: 500 }));
}
