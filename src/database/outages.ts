import { setTimeout as sleep } from 'node:timers/promises';
import { sqlState } from './errors.ts';

const PAUSE_MS = 250;

// An error of the database's connection looks like one of any other.
const outages = new WeakSet<object>();

/** Whether an error of the driver says that the database is away, or was a moment ago. */
function saysItIsAway(error: unknown): boolean {
  const state = sqlState(error);
  if (state !== undefined) return /^(08|53|57)/.test(state);
  const { syscall, message = '' } = error as Partial<NodeJS.ErrnoException>;
  return (
    error instanceof AggregateError ||
    ['connect', 'read', 'write', 'getaddrinfo'].includes(syscall ?? '') ||
    /connection (terminated|error)|timeout exceeded|did not answer/i.test(message)
  );
}

export function noteOutage(error: unknown): Error {
  if (saysItIsAway(error)) outages.add(error as Error);
  return error as Error;
}

export const isOutage = (error: unknown): boolean => outages.has(error as Error);

/** Repeats work for as long as it fails because the database is away. */
export async function throughOutages<Value>(
  work: () => Value | Promise<Value>,
  until: { signal: AbortSignal },
): Promise<Value> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!isOutage(error)) throw error;
      await sleep(PAUSE_MS, undefined, { signal: until.signal });
    }
  }
}
