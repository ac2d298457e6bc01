import { STATUS_CODES } from 'node:http';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Throttled } from '../access/accounts/throttle.ts';
import { FileError } from '../app/files/diagnostics.ts';
import { isRefusal } from '../database/errors.ts';
import { isOutage } from '../database/outages.ts';
import { type ErrorCode, messageOf, SignalboxError } from '../workflow/errors.ts';
import { formatPath } from '../workflow/json.ts';
import { InvalidError } from '../workflow/problems.ts';
import { MB } from './route.ts';

export const PROBLEM_TYPE = 'application/problem+json';
export const MOST_ERRORS = 1000;

/** RFC 9457. */
export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  errors: z
    .array(
      z.object({
        message: z.string(),
        field: z.string().optional(),
        file: z.string().optional(),
        line: z.int().optional(),
        column: z.int().optional(),
      }),
    )
    .optional(),
});
export type Problem = z.output<typeof problemSchema>;

const STATUS_OF: Record<ErrorCode, number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  unavailable: 503,
};

export const noSuchRoute = (method: string): SignalboxError =>
  new SignalboxError('not-found', `There is no such route for ${method}; see /api/v1/openapi.json`);

function explain(
  error: unknown,
  bodyLimit: number | undefined,
): Pick<Problem, 'status' | 'detail' | 'errors'> | undefined {
  if (error instanceof SignalboxError) {
    const errors =
      error instanceof InvalidError
        ? error.problems.map(({ path, message }) => ({ field: formatPath(path), message }))
        : error instanceof FileError
          ? error.diagnostics
          : undefined;
    const detail = error.message.split('\n', MOST_ERRORS).join('\n');
    return {
      status: error instanceof Throttled ? 429 : STATUS_OF[error.code],
      detail,
      errors: errors?.slice(0, MOST_ERRORS),
    };
  }
  // Fastify's own, about a request that it could not read.
  const { statusCode: status = 500 } = error as { statusCode?: number };
  if (status === 413) {
    return { status, detail: `body: is over the limit of ${Math.floor(bodyLimit! / MB)} MB` };
  }
  if (status < 500) return { status, detail: messageOf(error) };
  if (isOutage(error)) return { status: 503, detail: 'The database cannot be reached; try again shortly' };
  return isRefusal(error)
    ? { status: 400, detail: `The request holds a value that cannot be stored: ${messageOf(error)}` }
    : undefined;
}

export function sendProblem(reply: FastifyReply, error: unknown): FastifyReply {
  const { request } = reply;
  const explained = explain(error, request.routeOptions.bodyLimit);
  if (!explained) request.log.error({ err: error, route: request.routeOptions.url }, 'A request failed');
  const { status, ...rest } = explained ?? {
    status: 500,
    detail: `Something went wrong; see request ${request.id} in the server's log`,
  };
  if (error instanceof Throttled) reply.header('retry-after', error.retryAfterSeconds);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  const problem: Problem = { type: 'about:blank', title: STATUS_CODES[status]!, status, ...rest };
  return reply.status(status).type(PROBLEM_TYPE).send(JSON.stringify(problem));
}
