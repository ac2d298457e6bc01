import { randomBytes } from 'node:crypto';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { checkPassword, recordSignIn } from '../../access/accounts/sign-in.ts';
import { createApiToken, isSameSecret } from '../../access/accounts/tokens.ts';
import { principalOf } from '../../access/accounts/users.ts';
import type { Service } from '../../app/service/service.ts';
import { milliseconds } from '../../workflow/duration.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { asText, type JsonObject } from '../../workflow/json.ts';
import { identify, setCookie, signIn, visitorWith } from '../gate.ts';
import type { Visitor } from '../route.ts';
import { Refusal } from './collection.ts';

const [SESSION_COOKIE, CSRF_COOKIE] = ['awx_sessionid', 'csrftoken'];
const TOKEN_LIFETIME = '90d';

async function byPassword(
  request: FastifyRequest,
  service: Service,
  name: string,
  password: string,
): Promise<Visitor> {
  const snapshot = await service.configuration.current();
  const user = name.toLowerCase().slice(0, 200);
  await checkPassword(snapshot, user, password.slice(0, 1000), request.ip);
  return { snapshot, principal: (await principalOf(snapshot, user))! };
}

function basicOf({ headers }: FastifyRequest): [user: string, password: string] | undefined {
  const encoded = /^basic +(\S+)/i.exec(headers.authorization ?? '')?.[1];
  const [user = '', ...rest] = Buffer.from(encoded ?? '', 'base64')
    .toString()
    .split(':');
  return encoded ? [user, rest.join(':')] : undefined;
}

/** These clients send no Origin, so a change proves itself with a header that another site's page cannot set. */
export async function visitorOf(request: FastifyRequest, service: Service): Promise<Visitor> {
  const { cookies, headers, method } = request;
  const [basic, session] = [basicOf(request), cookies[SESSION_COOKIE]];
  if (basic) return byPassword(request, service, ...basic);
  if (!session || headers.authorization !== undefined) return identify(request, service);
  const visitor = await visitorWith(service, 'session', session);
  const proof = cookies[CSRF_COOKIE];
  if (
    !['GET', 'HEAD', 'OPTIONS'].includes(method) &&
    !(proof && isSameSecret(proof, String(headers['x-csrftoken'])))
  ) {
    throw new SignalboxError('forbidden', 'With a cookie, a change needs the header X-CSRFToken');
  }
  return visitor;
}

export async function signInByForm(
  request: FastifyRequest,
  reply: FastifyReply,
  service: Service,
  form: URLSearchParams,
): Promise<void> {
  const { principal } = await byPassword(
    request,
    service,
    form.get('username') ?? '',
    form.get('password') ?? '',
  );
  const { expiresAt } = await signIn(service, reply, principal.name, 'password', SESSION_COOKIE);
  await setCookie(service, reply, CSRF_COOKIE, randomBytes(24).toString('base64url'), expiresAt);
  reply.header('x-api-session-cookie-name', SESSION_COOKIE);
}

/** Only a password gets one, so that no token renews itself for ever. */
export async function issuePersonalToken(
  request: FastifyRequest,
  service: Service,
  { description, scope }: JsonObject,
): Promise<{ id: string; token: string }> {
  const basic = basicOf(request);
  if (!basic) throw new SignalboxError('unauthenticated', 'Send a user name and a password');
  const { name: user } = (await byPassword(request, service, ...basic)).principal;
  if ((scope ?? 'write') !== 'write') {
    throw new Refusal({
      scope: ["A token has all of its account's rights; use an account that is a viewer"],
    });
  }
  const name =
    asText(description ?? '')
      .replace(/\p{Cc}/gu, ' ')
      .slice(0, 200) || 'Ascender';
  return service.configuration.change(async (tx) => {
    await recordSignIn(tx, user, { address: request.ip, method: 'password' });
    return createApiToken(tx, user, { user, name, lifetime: milliseconds(TOKEN_LIFETIME) });
  });
}
