import { Kysely, PostgresDialect, type PostgresPool } from 'kysely';
import type { Db } from './database.ts';
import { noteOutage } from './outages.ts';

export function overPool(pool: PostgresPool): Db {
  const connect: PostgresPool['connect'] = () =>
    pool.connect().catch((error: unknown) => Promise.reject(noteOutage(error)));
  return new Kysely({
    dialect: new PostgresDialect({ pool: { connect, end: () => pool.end() } }),
    log(event) {
      if (event.level === 'error') noteOutage(event.error);
    },
  });
}
