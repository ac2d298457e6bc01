import { PGlite } from '@electric-sql/pglite';
import { migrate, type Migrations } from '../migrate.ts';
import { overPool } from '../pool.ts';
import { singleSessionPool } from './open.ts';

/** A new, migrated database as a gzipped archive. Loading it takes a tenth of the time that creating one does. */
export async function makeSnapshot(migrations: Migrations): Promise<Uint8Array> {
  const pglite = await PGlite.create({ initDbStartParams: ['--wal-segsize=2'] });
  const pool = singleSessionPool(pglite);
  const db = overPool(pool);
  await migrate({ db, patient: db }, migrations);
  await pool.end();
  // The templates are two thirds of the files, and no other database is ever made from them.
  await pglite.exec('update pg_database set datistemplate = false');
  await pglite.exec('drop database template0');
  await pglite.exec('drop database template1');
  // Clearing the default 128 MB would slow every start, and the files behind the buffers are cached anyway.
  await pglite.exec("alter system set shared_buffers = '16MB'");
  await pglite.exec('checkpoint');
  const archive = await pglite.dumpDataDir('gzip', true);
  await pglite.close();
  return new Uint8Array(await archive.arrayBuffer());
}
