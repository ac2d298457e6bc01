import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { PGlite } from '@electric-sql/pglite';
import { createPgConfig } from '@electric-sql/pglite/node-postgres';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import pg from 'pg';
import type { Database } from '../database.ts';
import { overPool } from '../pool.ts';
import { DURABLE_START, DurableFS } from './durable-fs.ts';
import { lockFolder, publish } from './folder.ts';
import { Maintenance, MAINTENANCE_INTERVAL_MS } from './maintenance.ts';

export interface EmbeddedOptions {
  /** Without one, the database lives in memory and is gone once closed. */
  folder?: string;
  /** What a new database starts as; see `makeSnapshot`. */
  snapshot: URL;
  onError: (error: unknown) => void;
}

export function singleSessionPool(pglite: PGlite): pg.Pool {
  return new pg.Pool(Object.assign(createPgConfig(pglite), { max: 1, idleTimeoutMillis: 0 }));
}

async function readSnapshot(snapshot: URL): Promise<Blob> {
  return new Blob([await promisify(gunzip)(await readFile(snapshot), { chunkSize: 16 * 1024 * 1024 })]);
}

async function openFolder(folder: string, snapshot: URL): Promise<PGlite> {
  const target = join(folder, 'database');
  if (!existsSync(target)) {
    const draft = `${target}.new`;
    await rm(draft, { recursive: true, force: true });
    await (await PGlite.create({ fs: new NodeFS(draft), loadDataDir: await readSnapshot(snapshot) })).close();
    await publish(draft, target, 'folder');
  }
  return PGlite.create({ fs: new DurableFS(target), startParams: DURABLE_START });
}

export async function openEmbedded({ folder, snapshot, onError }: EmbeddedOptions): Promise<Database> {
  const unlock = folder === undefined ? undefined : await lockFolder(resolve(folder));
  let pglite: PGlite;
  try {
    pglite = await (folder === undefined
      ? PGlite.create({ loadDataDir: await readSnapshot(snapshot) })
      : openFolder(resolve(folder), snapshot));
  } catch (error) {
    unlock?.();
    throw error;
  }
  const pool = singleSessionPool(pglite);
  const db = overPool(pool);
  const maintenance = new Maintenance(db);
  let lastTick = Promise.resolve();
  const timer = setInterval(() => {
    lastTick = maintenance.tick().catch(onError);
  }, MAINTENANCE_INTERVAL_MS).unref();
  return {
    db,
    patient: db,
    isExclusive: true,
    listen: () => Promise.resolve(),
    async close() {
      clearInterval(timer);
      await lastTick;
      await pool.end();
      await pglite.close();
      unlock?.();
    },
  };
}
