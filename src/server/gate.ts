import type { FastifyReply, FastifyRequest } from 'fastify';
import { authenticate, openSession } from '../access/accounts/sign-in.ts';
import { lacking, type Principal } from '../access/rights.ts';
import type { Service } from '../app/service/service.ts';
import { SignalboxError } from '../workflow/errors.ts';
import type { Access, Visitor } from './route.ts';

export const SESSION_COOKIE = 'signalbox_session';

export async function setCookie(
  service: Service,
  reply: FastifyReply,
  name: string,
  value: string,
  expires: Date,
): Promise<void> {
  const secure = reply.request.protocol === 'https' || (await service.publicUrl()).startsWith('https:');
  reply.setCookie(name, value, { path: '/', httpOnly: true, sameSite: 'lax', secure, expires });
}

export async function signIn(
  service: Service,
  reply: FastifyReply,
  user: string,
  method: string,
  cookie = SESSION_COOKIE,
): Promise<{ user: string; expiresAt: Date }> {
  const { sessionLifetime } = await service.settings();
  const { token, expiresAt } = await openSession(service.db, user, sessionLifetime, {
    address: reply.request.ip,
    method,
  });
  await setCookie(service, reply, cookie, token, expiresAt);
  return { user, expiresAt };
}

/** Browsers say where a request comes from, and a page cannot change that. Undefined if this one does not say. */
async function isFromOwnPage(
  { headers, host }: FastifyRequest,
  service: Service,
): Promise<boolean | undefined> {
  const { origin, 'sec-fetch-site': site } = headers;
  if (site !== undefined) return site === 'same-origin';
  if (origin === undefined) return undefined;
  return origin.replace(/^https?:\/\//, '') === host || origin === (await service.publicUrl());
}

const crossSite = (): SignalboxError =>
  new SignalboxError(
    'forbidden',
    "With a cookie, a change must come from Signalbox's own pages, as its Origin header shows; programs use a token",
  );

const changesNothing = ({ method }: FastifyRequest): boolean => method === 'GET' || method === 'HEAD';

export async function visitorWith(service: Service, kind: 'api' | 'session', text: string): Promise<Visitor> {
  const snapshot = await service.configuration.current();
  const bearer = await authenticate(snapshot, kind, text);
  if (bearer) return { ...bearer, snapshot };
  throw new SignalboxError(
    'unauthenticated',
    `The ${kind === 'api' ? 'token' : 'session'} is wrong, has expired or was revoked`,
  );
}

export async function identify(request: FastifyRequest, service: Service): Promise<Visitor> {
  const { authorization } = request.headers;
  const [kind, text] =
    authorization === undefined
      ? (['session', request.cookies[SESSION_COOKIE]] as const)
      : (['api', /^bearer +(\S+)/i.exec(authorization)?.[1]] as const);
  if (!text) {
    throw new SignalboxError('unauthenticated', 'Sign in, or send a token as "Authorization: Bearer TOKEN"');
  }
  const visitor = await visitorWith(service, kind, text);
  if (kind === 'session' && !changesNothing(request) && !(await isFromOwnPage(request, service))) {
    throw crossSite();
  }
  return visitor;
}

function requireAccess(principal: Principal, access: Exclude<Access, 'public' | 'own-proof'>): void {
  if (access === 'signed-in' || principal.isAdmin) return;
  if (access === 'admin') return principal.requireAdmin('do this');
  if (access === 'monitor') {
    return principal.isService ? undefined : principal.requireAdmin('do this, besides service accounts');
  }
  if (principal.projectsWith(access)!.length === 0) throw lacking(access, ' in a project');
}

/** Runs before the body is read. */
export async function admit(
  request: FastifyRequest,
  service: Service,
  access: Access,
): Promise<Visitor | undefined> {
  if (access === 'own-proof') return undefined;
  if (access === 'public') {
    // Or another site could sign a person in as someone else.
    if (!changesNothing(request) && (await isFromOwnPage(request, service)) === false) throw crossSite();
    return undefined;
  }
  const visitor = await identify(request, service);
  requireAccess(visitor.principal, access);
  return visitor;
}
