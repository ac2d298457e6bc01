import type { AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import type { FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import { issueSetupToken, needsSetup } from '../access/accounts/sign-in.ts';
import { withoutRepeats } from '../app/open.ts';
import { openService, type ServiceOptions } from '../app/service/open-service.ts';
import type { Service } from '../app/service/service.ts';
import { isOutage } from '../database/outages.ts';
import { messageOf, SignalboxError } from '../workflow/errors.ts';
import { createHttpServer } from './http.ts';
import { ROUTES } from './routes/index.ts';
import { healthRoutes } from './routes/health.ts';

const LAST_REQUESTS_MS = 5000;

export interface StartOptions extends Omit<ServiceOptions, 'ownUrl' | 'onError'> {
  location: string;
  host: string;
  /** 0 for any free one. A worker listens only if it has one, and then only for health and metrics. */
  port?: number;
  /** Adds the demonstration project, unless it is there. */
  demo?: boolean;
  log: Logger;
}

export interface Started {
  service: Service;
  url: string;
  /** The API answers until the running attempts are over. `hurry` ends their grace. */
  stop: (hurry?: AbortSignal) => Promise<void>;
}

async function listen(app: FastifyInstance, host: string, port: number): Promise<string> {
  const name = host.includes(':') ? `[${host}]` : host;
  try {
    // Fastify would announce itself before start-up is through.
    const { level } = app.log;
    app.log.level = 'silent';
    await app.listen({ host, port }).finally(() => (app.log.level = level));
  } catch (cause) {
    const why =
      (cause as NodeJS.ErrnoException).code === 'EADDRINUSE'
        ? 'the port is in use; choose another with --port'
        : messageOf(cause);
    throw new SignalboxError('conflict', `Cannot listen on ${name}:${port}: ${why}`, { cause });
  }
  return `http://${['0.0.0.0', '::'].includes(host) ? hostname() : name}:${(app.server.address() as AddressInfo).port}`;
}

export async function start({ location, host, port, demo, log, ...options }: StartOptions): Promise<Started> {
  let url = '';
  const onError = withoutRepeats((message, error) =>
    log.error(isOutage(error) ? `Cannot reach the database: ${message}` : message),
  );
  const { applied, ...service } = await openService(location, { ...options, onError, ownUrl: () => url });
  let app: FastifyInstance | undefined;
  const stop = async (hurry?: AbortSignal): Promise<void> => {
    await Promise.all([service.duties.stop(), service.drain(hurry)]);
    const cutOff = setTimeout(() => app?.server.closeAllConnections(), LAST_REQUESTS_MS);
    await app?.close();
    clearTimeout(cutOff);
    await service.close(hurry);
  };
  try {
    if (port !== undefined) {
      app = await createHttpServer(service, options.role === 'server' ? ROUTES : healthRoutes, log);
      url = await listen(app, host, port);
    }
    for (const change of applied) if (change.change !== 'unchanged') log.info(change, 'Applied');
    if (demo) await (await import('../app/demo/install.ts')).installDemo(service);
    await service.duties.start();
    if (options.role === 'server' && (await needsSetup(service.db))) {
      log.warn(
        `Create the administrator at ${await service.publicUrl()}/setup?token=${await issueSetupToken(service.db)}`,
      );
    }
  } catch (error) {
    await stop(AbortSignal.abort());
    throw error;
  }
  const { slots, labels } = service.engine.profile;
  log.info(
    { slots, labels },
    options.role === 'server'
      ? `Signalbox is listening on ${url}`
      : `The worker is ready${url && ` on ${url}`}`,
  );
  return { service, url, stop };
}
