import { type Kysely, type RawBuilder, sql } from 'kysely';

/** The pool, or an open transaction. Inside a transaction use only its handle: the embedded database has one session. */
export type Db = Kysely<object>;

export interface Database {
  db: Db;
  /** The same, for statements that may rightly take many minutes. */
  patient: Db;
  /** No other process can be using it. */
  isExclusive: boolean;
  /** Calls back for each notification on the channel. Some may be lost, so poll behind it. */
  listen(channel: string, onPayload: (payload: string) => void): Promise<void>;
  close(): Promise<void>;
}

export async function rowsOf<Row>(db: Db, query: RawBuilder<Row>): Promise<Row[]> {
  return (await query.execute(db)).rows;
}

/**
 * A process that is paused inside the transaction must not hold its rows for long.
 * Rows are found by their keys here. Left to statistics that lag behind a busy table, PostgreSQL would read all of it,
 * or compile the query.
 */
export function inTransaction<Value>(db: Db, work: (tx: Db) => Promise<Value>): Promise<Value> {
  return db.transaction().execute(async (tx) => {
    await sql`
      set local idle_in_transaction_session_timeout = '15s'; set local enable_seqscan = off; set local jit = off`.execute(
      tx,
    );
    return work(tx);
  });
}

/** Joins the conditions that apply with `and`. */
export function allOf(...conditions: (RawBuilder<unknown> | false | undefined)[]): RawBuilder<unknown> {
  return sql.join([sql`true`, ...conditions.filter(Boolean)], sql` and `);
}

/** PostgreSQL text cannot hold NUL or half a surrogate pair. */
export function storableText(text: string): string {
  return text.toWellFormed().replaceAll('\0', '\uFFFD');
}

/** The first halves of advisory lock keys, kept together so that none is used twice. */
export const LOCK_SPACE = { schema: 74_200, worker: 74_201, concurrencyKey: 74_202, slot: 74_207 } as const;
