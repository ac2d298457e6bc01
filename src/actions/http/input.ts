import { z } from 'zod';
import {
  condition,
  duration,
  json,
  keyword,
  looseText,
  name,
  urlPath,
} from '../../workflow/format/fields.ts';

const status = z.union([
  z.int().min(100).max(599),
  z.string().regex(/^[1-5](\d\d|xx)$/i, 'must be a status, or a class such as 2xx'),
]);
const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'is not a header name');
const headerValue = looseText.refine(
  (text) => /^[\t\x20-\x7e\x80-\xff]*$/.test(text),
  'must be one line of Latin-1 text',
);

const url = z
  .string()
  .refine((text) => /^https?:\/\//i.test(text) && URL.canParse(text), {
    error: 'must be an http or https URL',
    abort: true,
  })
  .refine(
    (text) => !new URL(text).username && !new URL(text).password,
    'must not hold a user or a password; use a connection',
  );

export const targetFields = {
  url: url.optional().describe('The address to call, without a connection'),
  connection: name.optional().describe('Default with `path`: the only `http` connection'),
  path: urlPath.optional().describe("Appended to the connection's URL"),
};

export function checkTarget(
  input: z.output<z.ZodObject<typeof targetFields>>,
  context: z.RefinementCtx,
): void {
  if ((input.url ?? input.connection ?? input.path) === undefined) {
    context.addIssue({ code: 'custom', path: ['url'], message: 'is required without "connection"' });
  } else if (input.url !== undefined && input.path !== undefined) {
    context.addIssue({ code: 'custom', path: ['path'], message: 'cannot go with "url"' });
  }
}

export const headers = z.record(headerName, headerValue).optional();

export const httpInput = z
  .strictObject({
    ...targetFields,
    method: keyword('GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS').default('GET'),
    headers,
    query: z
      .record(z.string(), json)
      .optional()
      .describe('Encoded for you. A list repeats its key; null leaves it out'),
    body: json
      .optional()
      .describe('Text is sent as it is, anything else as JSON, or as a form if `content-type` says so'),
    accept: z
      .union([z.array(status).min(1), status])
      .default('2xx')
      .describe(
        'The statuses that succeed, each like `404` or `2xx`. Other redirects are followed, but 301 and 302 fail a POST, PUT, PATCH or DELETE',
      ),
    poll: z
      .strictObject({
        every: duration.default('5s'),
        timeout: duration.optional(),
        until: condition
          .refine(({ output }) => output !== undefined, 'must test an "output", such as body.state')
          .optional(),
      })
      .optional()
      .describe(
        '`{ every, timeout, until }`: repeat, through errors, until the status is accepted and `until` holds. By default every 5s, with no timeout',
      ),
  })
  .superRefine(checkTarget);

export type HttpInput = z.output<typeof httpInput>;
