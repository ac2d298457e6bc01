import { z } from 'zod';
import { type ActionContext, defineAction } from '../../engine/action.ts';
import { done, failed, type Outcome, waiting } from '../../engine/outcome.ts';
import { milliseconds } from '../../workflow/duration.ts';
import { messageOf, SignalboxError } from '../../workflow/errors.ts';
import { json } from '../../workflow/format/fields.ts';
import { parseJson } from '../../workflow/json.ts';
import { describeCondition, holds, outputAt } from '../../workflow/rules/condition.ts';
import { isJson } from './body.ts';
import {
  type HttpRequest,
  type HttpResponse,
  isRead,
  labelOf,
  MOVED,
  retryAfterOf,
  send,
  sendWithin,
} from './client.ts';
import { httpInput, type HttpInput } from './input.ts';
import { requestOf } from './request.ts';

const LONGEST_QUOTED_BODY = 500;
const POLL_REQUEST_MS = { least: 1000, most: 60_000 };

const outputSchema = z.object({
  status: z.int(),
  headers: z.record(z.string(), z.string()).describe('Names in lower case'),
  body: json.describe('Parsed if its content type is JSON, else text, in its charset'),
});
type Outputs = z.input<typeof outputSchema>;

/** `problem` is set unless the status was accepted. */
interface Reply {
  outputs?: Outputs;
  problem?: string;
}

function detailOf({ status, headers, text }: HttpResponse): string {
  if (MOVED.includes(status) && headers.location !== undefined) {
    return `: it redirects to ${headers.location}, where a write is not sent on. Call that address, or add ${status} to "accept"`;
  }
  return text.trim() !== '' && text.length <= LONGEST_QUOTED_BODY ? `: ${text.trim()}` : '';
}

async function call(request: HttpRequest, { log }: ActionContext, patience?: number): Promise<Reply> {
  const label = labelOf(request.method, request.url);
  try {
    const response = await (patience ? sendWithin(patience, request) : send(request));
    const { status, headers, text } = response;
    log.line(`${label} answered ${status}`);
    const parsed = isJson(headers['content-type']) ? parseJson(text) : undefined;
    const outputs = { status, headers, body: parsed === undefined ? text : parsed };
    return {
      outputs,
      problem: request.isWanted(status) ? undefined : `${label} answered ${status}${detailOf(response)}`,
    };
  } catch (error) {
    if (error instanceof SignalboxError) throw error;
    const problem = `${label} failed: ${messageOf(error)}`;
    log.line(problem);
    return { problem };
  }
}

async function pollOnce(
  request: HttpRequest,
  poll: NonNullable<HttpInput['poll']>,
  context: ActionContext,
): Promise<Outcome<Outputs>> {
  const { every, timeout, until } = poll;
  const began = (context.wake?.state as number | undefined) ?? context.now();
  const deadline = timeout === undefined ? Infinity : began + milliseconds(timeout);
  const patience = Math.min(Math.max(deadline - context.now(), POLL_REQUEST_MS.least), POLL_REQUEST_MS.most);
  const reply = await call(request, context, patience);

  const { outputs } = reply;
  // A condition on the status says itself which statuses will do.
  const problem = outputs && until?.output === 'status' ? undefined : reply.problem;
  const unmet =
    until && !holds(until, outputAt(outputs, until.output!))
      ? `${describeCondition(until)} does not hold`
      : undefined;
  const obstacle = problem ?? unmet;
  if (obstacle === undefined) return done({ outputs });

  const now = context.now();
  if (now >= deadline) return failed(`Polling timed out after ${timeout}: ${obstacle}`, { outputs });
  const next =
    now + Math.max(milliseconds(every), Math.min(retryAfterOf(outputs?.headers, now), milliseconds('1h')));
  return waiting({
    until: Math.min(next, deadline),
    state: began,
    reason: `Polling every ${every}: ${obstacle}`,
  });
}

export const http = defineAction({
  id: 'http',
  description:
    'Makes an HTTP request, once or until a condition holds. Between polls it holds no worker slot.',
  input: httpInput,
  output: outputSchema,
  repeatable: ({ method }) => isRead(method),
  async handler(input, context) {
    const request = await requestOf(input, context);
    if (input.poll) return pollOnce(request, input.poll, context);
    const { outputs, problem } = await call(request, context);
    return problem === undefined
      ? done({ outputs })
      : failed(problem, { outputs, retryAfter: retryAfterOf(outputs?.headers, context.now()) });
  },
});
