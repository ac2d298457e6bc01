import { type Connection, gitAddresses, isGitHost } from '../../access/connections.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { agentFor } from './agents.ts';
import { readText } from './body.ts';

export interface HttpRequest {
  url: URL;
  method: string;
  /** Names in lower case. */
  headers: Record<string, string>;
  body?: string;
  connection?: Connection;
  /** Undefined where no address is guarded. */
  allowedHosts: readonly string[] | undefined;
  /** Whether a redirect with this status is itself the answer. */
  isWanted(status: number): boolean;
  signal: AbortSignal;
  /** The largest response. Default: what a step's outputs may hold. */
  mostBytes?: number;
}

export interface HttpResponse {
  status: number;
  headers: Record<string, string>;
  text: string;
}

const MOST_REDIRECTS = 10;
export const MOVED = [301, 302];
/** Only these ask for the same request again. */
const REPEATING = [307, 308];
const REDIRECTS = [...MOVED, 303, ...REPEATING];
/** Any other header may hold a credential, and stays behind when a redirect leaves the origin. */
const HARMLESS_HEADERS = ['accept', 'content-type', 'user-agent'];

export const isRead = (method: string): boolean => ['GET', 'HEAD', 'OPTIONS'].includes(method);

/** Without the query, which may hold a credential. */
export const labelOf = (method: string, { origin, pathname }: URL): string =>
  `${method} ${origin}${pathname}`;

const basicOf = (username: string, password: string): string =>
  `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;

function credentialHeaders(connection: Connection): Record<string, string> {
  if (connection.type === 'http') {
    const { bearer, basic, header } = connection;
    return {
      ...(bearer && { authorization: `Bearer ${bearer}` }),
      ...(basic && { authorization: basicOf(basic.username, basic.password) }),
      ...(header && { [header.name.toLowerCase()]: header.value }),
    };
  }
  if (!('token' in connection) || connection.token === undefined) return {};
  const username = 'username' in connection ? connection.username : undefined;
  return { authorization: username ? basicOf(username, connection.token) : `Bearer ${connection.token}` };
}

/** Basic authentication sends a text that is neither the user's name nor the password. */
export function derivedSecrets(connection: Connection): string[] {
  const { authorization } = credentialHeaders(connection);
  return authorization?.startsWith('Basic ') ? [authorization.slice('Basic '.length)] : [];
}

/** The address in `Link: rel="next"`, as Git hosts page their lists. */
export function nextPage(headers: HttpResponse['headers']): string | undefined {
  return /<([^>]*)>[^<]*\brel="?next\b/.exec(headers.link ?? '')?.[1];
}

/** github.com has its API on a host of its own. */
function isAt(connection: Connection, { origin }: URL): boolean {
  const addresses = isGitHost(connection) ? [connection.url, gitAddresses(connection).api] : [connection.url];
  return addresses.some((address) => new URL(address).origin === origin);
}

/** 301 and 302 do not say whether a write took place, and may lead to a sign-in page that answers 200. */
function isFollowed(request: HttpRequest, status: number): boolean {
  const isSafe = isRead(request.method) || !MOVED.includes(status);
  return REDIRECTS.includes(status) && isSafe && !request.isWanted(status);
}

function redirected(request: HttpRequest, status: number, location: string): HttpRequest {
  // undici reads a header as Latin-1, but a server that does not escape an address sends it in UTF-8.
  const escaped = location.replace(
    /[\x80-\xff]/g,
    (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  const url = new URL(escaped, request.url);
  const becomesGet = status === 303 && request.method !== 'HEAD';
  const stays = (name: string): boolean =>
    (url.origin === request.url.origin || HARMLESS_HEADERS.includes(name)) &&
    !(becomesGet && name === 'content-type');
  const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => stays(name)));
  return { ...request, url, headers, ...(becomesGet && { method: 'GET', body: undefined }) };
}

/** The one path for outside HTTP calls. A connection's credentials go only to its own origin. */
export async function send(first: HttpRequest): Promise<HttpResponse> {
  let request = first;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const { url, method, body, signal } = request;
    if (!/^https?:$/.test(url.protocol)) {
      throw new SignalboxError('invalid', `Only http and https can be called, not ${url.protocol}`);
    }
    const connection = request.connection && isAt(request.connection, url) ? request.connection : undefined;
    const headers = {
      'user-agent': 'signalbox',
      ...request.headers,
      ...(connection && credentialHeaders(connection)),
    };
    const agent = await agentFor(connection?.ca, connection?.isTrusted ? undefined : request.allowedHosts);
    const response = await agent.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method,
      headers,
      body,
      signal,
    });

    const { statusCode: status } = response;
    const received = Object.fromEntries(
      Object.entries(response.headers).map(([name, value = '']) => [name, [value].flat().join(', ')]),
    );
    if (received.location === undefined || !isFollowed(request, status)) {
      return {
        status,
        headers: received,
        text: await readText(response.body, received, request.mostBytes),
      };
    }
    await response.body.dump();
    request = redirected(request, status, received.location);
  }
  throw new Error(`more than ${MOST_REDIRECTS} redirects`);
}

/** As `send`, but gives up after this many milliseconds. */
export function sendWithin(patience: number, request: HttpRequest): Promise<HttpResponse> {
  const impatience = new AbortController();
  const timer = setTimeout(() => impatience.abort(new Error('no answer in time')), patience);
  const signal = AbortSignal.any([request.signal, impatience.signal]);
  return send({ ...request, signal }).finally(() => clearTimeout(timer));
}

/** As `sendWithin`, but a write is never redirected to a GET, whose answer would pass for the write's. */
export function callApi(patience: number, request: Omit<HttpRequest, 'isWanted'>): Promise<HttpResponse> {
  const isWanted = (status: number): boolean => !isRead(request.method) && !REPEATING.includes(status);
  return sendWithin(patience, { ...request, isWanted });
}

/** The delay that a server asked for, in milliseconds. */
export function retryAfterOf(headers: HttpResponse['headers'] | undefined, now: number): number {
  const header = headers?.['retry-after'] ?? '';
  return Math.max((/^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now) || 0, 0);
}
