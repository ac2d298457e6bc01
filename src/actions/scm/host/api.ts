import { gitAddresses, type GitConnection } from '../../../access/connections.ts';
import { messageOf, SignalboxError } from '../../../workflow/errors.ts';
import { parseJson } from '../../../workflow/json.ts';
import { LIMITS } from '../../../workflow/limits.ts';
import { callApi, type HttpResponse, labelOf, nextPage } from '../../http/client.ts';
import { HostError, refusalOf } from './errors.ts';
import type { HostContext } from './host.ts';

const PATIENCE_MS = { read: 60_000, write: 300_000 };
const MOST_PAGES = 1000;
export const GITHUB_HEADERS = { accept: 'application/vnd.github+json', 'x-github-api-version': '2022-11-28' };

export type ApiContext = Pick<HostContext, 'allowedHosts' | 'signal'>;
type Query = Record<string, string | number>;

/** Parsers would resolve dots away, whatever their encoding. */
export function segment(text: string): string {
  if (/^\.{0,2}$/.test(text)) throw new SignalboxError('invalid', `"${text}" cannot be part of an address`);
  return encodeURIComponent(text.toWellFormed());
}

export const segments = (path: string): string => path.split('/').map(segment).join('/');

/** A Git host's REST API. Paths are below its root, with their names encoded by `segment`. */
export class Api {
  private readonly root: string;

  constructor(
    private readonly connection: GitConnection,
    private readonly context: ApiContext,
  ) {
    this.root = gitAddresses(connection).api;
  }

  async get<Reply>(path: string, query?: Query): Promise<Reply> {
    return (await this.exchange('GET', this.urlOf(path, query))).body as Reply;
  }

  /** Undefined for what is not there. GitHub says 409 of what an empty repository lacks. */
  async find<Reply>(path: string, query?: Query): Promise<Reply | undefined> {
    return this.get<Reply>(path, query).catch((error: unknown) => {
      if (error instanceof HostError && [404, 409].includes(error.status)) return undefined;
      throw error;
    });
  }

  /** All pages. Only the query is taken from a link, since a host behind a proxy may not know its own address. */
  async list<Item>(path: string, query: Query = {}): Promise<Item[]> {
    const size: Query = this.connection.type === 'gitea' ? { limit: 50 } : { per_page: 100 };
    const url = this.urlOf(path, { ...size, ...query });
    const pages: Item[][] = [];
    while (pages.length < MOST_PAGES) {
      const { body, headers } = await this.exchange('GET', url);
      pages.push((body ?? []) as Item[]);
      const [link, number] = [nextPage(headers), headers['x-next-page']];
      if (link !== undefined) url.search = new URL(link, url).search;
      else if (number) url.searchParams.set('page', number);
      else return pages.flat();
    }
    throw new SignalboxError('invalid', `${url.pathname} has more than ${MOST_PAGES} pages`);
  }

  async send<Reply>(
    method: 'POST' | 'PUT' | 'PATCH' | 'DELETE',
    path: string,
    body?: object,
  ): Promise<Reply> {
    return (await this.exchange(method, this.urlOf(path), body && JSON.stringify(body))).body as Reply;
  }

  get signal(): AbortSignal {
    return this.context.signal;
  }

  private urlOf(path: string, query: Query = {}): URL {
    const url = new URL(`${this.root}/${path}`);
    for (const [key, value] of Object.entries(query)) url.searchParams.set(key, String(value));
    return url;
  }

  private async exchange(method: string, url: URL, body?: string): Promise<HttpResponse & { body: unknown }> {
    const { connection, context } = this;
    const label = labelOf(method, url);
    const patience = method === 'GET' ? PATIENCE_MS.read : PATIENCE_MS.write;
    const response = await callApi(patience, {
      url,
      method,
      headers: {
        ...(connection.type === 'github' ? GITHUB_HEADERS : { accept: 'application/json' }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
      },
      body,
      connection,
      allowedHosts: await context.allowedHosts(),
      signal: context.signal,
      mostBytes: LIMITS.fileBytes,
    }).catch((error: unknown) => {
      if (error instanceof SignalboxError) throw error;
      throw new HostError(`${label} failed: ${messageOf(error)}`);
    });
    if (response.status >= 300) throw refusalOf(label, response);
    const parsed = response.text === '' && method !== 'GET' ? null : parseJson(response.text);
    if (parsed !== undefined) return { ...response, body: parsed };
    throw new SignalboxError(
      'invalid',
      `${label} did not answer with JSON; check the url and the type of connection "${connection.name}"`,
    );
  }
}
