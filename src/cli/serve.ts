import { once } from 'node:events';
import { createLog } from '../server/log.ts';
import { start, type StartOptions } from '../server/start.ts';
import { EXIT, usageError } from './exit.ts';
import { locationOf } from './location.ts';
import type { ServeOptions } from './options.ts';
import { onStopSignals } from './signals.ts';

const asError = (thrown: unknown): Error => (thrown instanceof Error ? thrown : new Error(String(thrown)));

/** Runs until a signal. A second one ends the grace of the running attempts, and a third quits at once. */
export async function serve(
  role: StartOptions['role'],
  { dataDir, label: labels, ...options }: ServeOptions,
): Promise<number> {
  if (role === 'worker' && !process.env.SIGNALBOX_DATABASE_URL) {
    throw usageError("A worker needs PostgreSQL: set SIGNALBOX_DATABASE_URL to the server's");
  }
  const location = locationOf(dataDir);
  const log = createLog();
  // A promise that a plugin forgot is no reason to interrupt every attempt. After a throw, nothing is certain.
  process.on('unhandledRejection', (reason) =>
    log.error({ err: asError(reason) }, 'A promise was not handled'),
  );
  process.on('uncaughtException', (error) => {
    log.error({ err: asError(error) }, 'Stopping, since an error was not handled');
    process.exit(EXIT.failed);
  });
  const [stopping, hurry] = [new AbortController(), new AbortController()];
  const stopped = once(stopping.signal, 'abort');
  onStopSignals(() => {
    if (hurry.signal.aborted) process.exit(EXIT.failed);
    log.info(
      stopping.signal.aborted
        ? 'Interrupting the running attempts'
        : 'Stopping once the running attempts are over; signal again to interrupt them',
    );
    (stopping.signal.aborted ? hurry : stopping).abort();
  });
  const { stop } = await start({ ...options, role, location, labels, log });
  await stopped;
  await stop(hurry.signal);
  log.info('Stopped');
  // A plugin may have left a timer or a socket open.
  setTimeout(() => process.exit(), 1000).unref();
  return EXIT.success;
}
