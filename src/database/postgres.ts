import type { Socket } from 'node:net';
import pg from 'pg';
import { messageOf, SignalboxError } from '../workflow/errors.ts';
import type { Database } from './database.ts';
import { overPool } from './pool.ts';

const POOL_SIZE = 8;
const RECONNECT_MS = 1000;
/** A connection that is cut without a word would otherwise keep its statement waiting for ever. */
const SILENCE_MS = 60_000;

const ignore = (): void => undefined;
const socketOf = (client: pg.PoolClient): Pick<Socket, 'on' | 'destroy' | 'setTimeout'> =>
  client.connection.stream as never;

function openPool(config: pg.PoolConfig, silence: number): pg.Pool {
  const pool = new pg.Pool(config);
  // A broken connection fails its statement, if it has one, and the pool replaces it.
  pool.on('error', ignore);
  pool.on('connect', (client) => {
    client.on('error', ignore);
    socketOf(client).on('timeout', () => socketOf(client).destroy(new Error('the database did not answer')));
  });
  pool.on('acquire', (client) => socketOf(client).setTimeout(silence));
  pool.on('release', (_, client) => socketOf(client).setTimeout(0));
  return pool;
}

/** Holds a connection that listens on a channel, and opens another whenever it is lost. */
class Listener {
  private client?: pg.Client;
  private retry?: NodeJS.Timeout;
  private isClosed = false;

  constructor(
    private readonly config: pg.ClientConfig,
    private readonly channel: string,
    private readonly onPayload: (payload: string) => void,
  ) {}

  async connect(): Promise<void> {
    const client = (this.client = new pg.Client(this.config));
    client.on('error', ignore);
    client.on('notification', ({ payload = '' }) => this.onPayload(payload));
    client.once('end', () => {
      if (!this.isClosed) this.retry = setTimeout(() => void this.connect(), RECONNECT_MS);
    });
    try {
      await client.connect();
      await client.query(`listen ${client.escapeIdentifier(this.channel)}`);
    } catch {
      await client.end();
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.retry);
    await this.client?.end();
  }
}

export async function openPostgres(url: string): Promise<Database> {
  const config = {
    // The driver checks the certificate in these modes too, but then prints a page of warning.
    connectionString: /[?&]uselibpqcompat=true/.test(url)
      ? url
      : url.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)\b/, 'verify-full'),
    application_name: 'signalbox',
    keepAlive: true,
    keepAliveInitialDelayMillis: SILENCE_MS,
    connectionTimeoutMillis: 10_000,
  };
  const pool = openPool({ ...config, max: POOL_SIZE, idleTimeoutMillis: 60_000 }, SILENCE_MS);
  const patientPool = openPool({ ...config, max: 1, idleTimeoutMillis: 1000 }, 0);
  try {
    await pool.query('select');
  } catch (cause) {
    await pool.end();
    throw new SignalboxError('unavailable', `Cannot connect to the database: ${messageOf(cause)}`, { cause });
  }
  const listeners: Listener[] = [];
  return {
    db: overPool(pool),
    patient: overPool(patientPool),
    isExclusive: false,
    async listen(channel, onPayload) {
      listeners.push(new Listener(config, channel, onPayload));
      await listeners.at(-1)!.connect();
    },
    async close() {
      await Promise.all([pool.end(), patientPool.end(), ...listeners.map((listener) => listener.close())]);
    },
  };
}
