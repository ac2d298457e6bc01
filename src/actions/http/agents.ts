import type { LookupFunction } from 'node:net';
import { LRUCache } from 'lru-cache';
import type { buildConnector, Dispatcher } from 'undici';
import { destinationOf, reachableAddresses } from '../../access/addresses.ts';

// An agent keeps connections open, so each guard has its own.
const agents = new LRUCache<string, Dispatcher>({ max: 100, dispose: (agent) => void agent.close() });

const connectFailures = new WeakSet<Error>();

/** Whether a request failed before any of it was sent. */
export const failedToConnect = (error: unknown): boolean => connectFailures.has(error as Error);

/** Checks on each connect, and connects to the very addresses that it checked. */
function guardedConnector(
  build: typeof buildConnector,
  ca: string | undefined,
  allowedHosts: readonly string[],
): buildConnector.connector {
  return (options, callback) => {
    reachableAddresses(destinationOf(options), allowedHosts)
      .then((addresses) => {
        const lookup: LookupFunction = (_host, _options, answer) => answer(null, addresses);
        build({ ca, lookup, autoSelectFamily: true })(options, callback);
      })
      .catch((error: unknown) => callback(error as Error, null));
  };
}

export async function agentFor(
  ca: string | undefined,
  allowedHosts: readonly string[] | undefined,
): Promise<Dispatcher> {
  const { Agent, buildConnector: build } = await import('undici');
  const key = JSON.stringify([ca, allowedHosts]);
  if (!agents.has(key)) {
    const connector = allowedHosts ? guardedConnector(build, ca, allowedHosts) : build({ ca });
    const connect: buildConnector.connector = (options, callback) =>
      connector(options, (...result) => {
        if (result[0]) connectFailures.add(result[0]);
        callback(...result);
      });
    // Once connected, which undici gives ten seconds, the caller's timeout is the only one.
    agents.set(key, new Agent({ connect, headersTimeout: 0, bodyTimeout: 0 }));
  }
  return agents.get(key)!;
}
