import { sql } from 'kysely';
import { type Db, rowsOf } from '../../database/database.ts';
import { fitsFilter, type LogFilter } from './logs.ts';
import type { RunRow } from './run-rows.ts';

export type Descendant = Pick<RunRow, 'id' | 'project' | 'callers'> & { isLive: boolean; isAsking: boolean };

/** No index leads from a run to its children, but its attempts do. */
function readChildren(db: Db, runs: readonly string[], filter: LogFilter): Promise<Descendant[]> {
  return rowsOf(
    db,
    sql<Descendant>`
      select id, project, callers, finished_at is null as "isLive", is_asking as "isAsking"
      from signalbox.runs where id = any(array(
        select (tried ->> 'childRun')::uuid
        from signalbox.steps, json_array_elements(attempts) with ordinality as tries(tried, attempt)
        where run_id = any(${runs}::uuid[]) and attempts::text like '%childRun%' and ${fitsFilter(filter)}))`,
  );
}

/**
 * All the runs below a run, or below one of its steps, oldest first.
 * A level at a time: PostgreSQL takes a recursive query for costly, and spends longer compiling than running it.
 */
export async function readDescendants(db: Db, run: string, filter: LogFilter = {}): Promise<Descendant[]> {
  const found: Descendant[][] = [];
  for (let level = await readChildren(db, [run], filter); level.length > 0;) {
    found.push(level);
    level = await readChildren(
      db,
      level.map(({ id }) => id),
      {},
    );
  }
  return found.flat().sort((a, b) => (a.id < b.id ? -1 : 1));
}
