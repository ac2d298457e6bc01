import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Flow, OidcClient } from '../../access/accounts/oidc.ts';
import { recordSignIn } from '../../access/accounts/sign-in.ts';
import { createApiToken } from '../../access/accounts/tokens.ts';
import { admitVisitor, principalOf } from '../../access/accounts/users.ts';
import type { Service } from '../../app/service/service.ts';
import { inTransaction } from '../../database/database.ts';
import { milliseconds } from '../../workflow/duration.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { setCookie, signIn } from '../gate.ts';
import { whole } from '../parameters.ts';
import { route } from '../route.ts';

const FLOW_COOKIE = 'signalbox_oidc';
const FLOW_MS = 600_000;
const CALLBACK = '/api/v1/oidc/callback';

const loginSchema = z
  .strictObject({
    next: z
      .string()
      .max(1000)
      .regex(/^\/(?![/\\])[!-~]*$/, 'must be a path on this server')
      .default('/')
      .describe('Where to go afterwards'),
    cliPort: whole(1, 65_535)
      .optional()
      .describe('Where a command listens on 127.0.0.1, to get an API token in place of a session'),
    cliState: z
      .string()
      .regex(/^[!-~]{1,200}$/, 'must be up to 200 printable ASCII characters')
      .optional()
      .describe('Random; the command gets it back as `state`'),
  })
  .refine(({ cliPort, cliState }) => (cliPort === undefined) === (cliState === undefined), {
    path: ['cliState'],
    error: 'and "cliPort" go together',
  });

type Pending = Flow & z.output<typeof loginSchema> & { expiresAt: number };

async function clientOf(service: Service): Promise<OidcClient> {
  const snapshot = await service.configuration.current();
  return snapshot.remember('oidc', async () => {
    const { oidc } = await service.settings(snapshot);
    if (!oidc) throw new SignalboxError('not-found', 'Single sign-on is not set up');
    const secret = oidc.clientSecret && (await service.vaultOf(undefined)).read(oidc.clientSecret);
    return (await import('../../access/accounts/oidc.ts')).OidcClient.discover(oidc, secret);
  });
}

function pendingIn({ cipher }: Service, cookie = ''): Pending {
  try {
    const pending = cipher.unseal(cookie) as Pending;
    if (pending.expiresAt > Date.now()) return pending;
  } catch {
    // It is missing, or not ours.
  }
  throw new SignalboxError(
    'unauthenticated',
    'This sign-in has expired, or was begun in another browser or at another address than publicUrl',
  );
}

/** The account of the person who comes back from the provider. A refusal is audited. */
async function accountOf(service: Service, request: FastifyRequest, flow: Flow): Promise<string> {
  const { configuration, db } = service;
  const returnedTo = new URL(request.url, await service.publicUrl());
  const visitor = await (await clientOf(service)).finish(returnedTo, flow);
  let user: string | undefined;
  try {
    user = await configuration.change((tx) => admitVisitor(tx, visitor));
    if (await principalOf(await configuration.current(), user)) return user;
    throw new SignalboxError('forbidden', 'This account is disabled');
  } catch (error) {
    if (error instanceof SignalboxError) {
      await recordSignIn(db, user, { address: request.ip, method: 'oidc' }, error);
    }
    throw error;
  }
}

/** It lasts no longer than a session, so that a change of groups at the provider takes effect. */
async function tokenForCommand(service: Service, user: string, address: string): Promise<string> {
  const lifetime = milliseconds((await service.settings()).sessionLifetime);
  return inTransaction(service.db, async (tx) => {
    await recordSignIn(tx, user, { address, method: 'oidc' });
    return (await createApiToken(tx, user, { user, name: 'signalbox login', lifetime })).token;
  });
}

export const oidcRoutes = [
  route({
    at: 'GET /api/v1/oidc/login',
    summary: 'Go to the OIDC provider to sign in',
    access: 'public',
    query: loginSchema,
    status: 302,
    async handle({ service, query, reply }) {
      const { url, flow } = await (await clientOf(service)).begin((await service.publicUrl()) + CALLBACK);
      const pending: Pending = { ...flow, ...query, expiresAt: Date.now() + FLOW_MS };
      await setCookie(service, reply, FLOW_COOKIE, service.cipher.seal(pending), new Date(pending.expiresAt));
      reply.header('location', url.href);
    },
  }),
  route({
    at: `GET ${CALLBACK}`,
    summary: 'Where the OIDC provider sends a person back to',
    access: 'own-proof',
    status: 302,
    async handle({ service, request, reply }) {
      const { next, cliPort, cliState: state, ...flow } = pendingIn(service, request.cookies[FLOW_COOKIE]);
      reply.clearCookie(FLOW_COOKIE, { path: '/' });
      const user = await accountOf(service, request, flow);
      if (state === undefined) {
        await signIn(service, reply, user, 'oidc');
        reply.header('location', next);
      } else {
        const query = new URLSearchParams({ state, token: await tokenForCommand(service, user, request.ip) });
        reply.header('location', `http://127.0.0.1:${cliPort}/?${query.toString()}`);
      }
    },
  }),
];
