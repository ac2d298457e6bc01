import type { ActionContext } from '../../engine/action.ts';
import { Failure } from '../../engine/outcome.ts';
import { messageOf, SignalboxError } from '../../workflow/errors.ts';
import { type Json, parseJson } from '../../workflow/json.ts';
import { failedToConnect } from '../http/agents.ts';
import {
  callApi,
  type HttpRequest,
  type HttpResponse,
  isRead,
  labelOf,
  retryAfterOf,
} from '../http/client.ts';

const PATIENCE_MS = 60_000;
const LONGEST_QUOTE = 500;
/** These say that the request was not handled, and may be later. */
const BUSY = [408, 425, 429, 503];

export interface Reply extends HttpResponse {
  /** Undefined unless it is JSON. */
  body: Json | undefined;
}

export interface ExchangeOptions {
  /** What must not happen twice, such as "the issue was created". */
  effect?: string;
  /** Statuses besides 2xx that the caller deals with. */
  accept?: readonly number[];
  patience?: number;
  /** The cause of a refusal, in the service's words. */
  explain?: (reply: Reply) => string | undefined;
  /** How long a limit lasts that the service announces in a way of its own, in milliseconds. */
  limitedFor?: (reply: Reply, now: number) => number | undefined;
}

export const unknownOutcome = (cause: string, effect: string): Failure =>
  new Failure(`${cause}. It is not known whether ${effect}, so the step is not retried`, { isFinal: true });

function quoteOf({ text, headers }: Reply): string | undefined {
  if (headers.location) return `it redirects to ${headers.location}`;
  return text.length <= LONGEST_QUOTE && !headers['content-type']?.includes('html') ? text.trim() : undefined;
}

function refusal(
  label: string,
  reply: Reply,
  { effect, explain, limitedFor }: ExchangeOptions,
  now: number,
): Failure {
  const { status, headers } = reply;
  const detail = [explain?.(reply), quoteOf(reply)].find(Boolean);
  const cause = `${label} answered ${status}${detail ? `: ${detail.replace(/\.$/, '')}` : ''}`;
  const limit = limitedFor?.(reply, now);
  const isBusy = BUSY.includes(status) || limit !== undefined;
  if (!isBusy && status < 500) return new Failure(cause, { retryable: false });
  if (!isBusy && effect) return unknownOutcome(cause, effect);
  return new Failure(cause, { retryAfter: retryAfterOf(headers, now) || limit });
}

/** One request to a service. Throws a `Failure`, which is retryable only if a retry cannot repeat the `effect`. */
export async function exchange(
  request: Omit<HttpRequest, 'isWanted'>,
  { log, now }: ActionContext,
  options: ExchangeOptions = {},
): Promise<Reply> {
  const { effect, accept = [], patience = PATIENCE_MS } = options;
  const label = labelOf(request.method, request.url);
  const response = await callApi(patience, request).catch((error: unknown) => {
    if (error instanceof SignalboxError) throw error;
    const cause = `${label} failed: ${messageOf(error)}`;
    throw effect && !failedToConnect(error) ? unknownOutcome(cause, effect) : new Failure(cause);
  });
  const { status, text } = response;
  // The reads of a long wait would flood the log.
  if (!isRead(request.method)) log.line(`${label} answered ${status}`);
  const reply = { ...response, body: parseJson(text) };
  if ((status >= 200 && status < 300) || accept.includes(status)) return reply;
  throw refusal(label, reply, options, now());
}
