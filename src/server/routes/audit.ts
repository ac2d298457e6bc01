import { Readable } from 'node:stream';
import { stringify } from 'csv-stringify/sync';
import { z } from 'zod';
import {
  AUDIT_ID,
  type AuditEntry,
  auditEntrySchema,
  type AuditFilter,
  auditPages,
  readAudit,
} from '../../access/audit.ts';
import { lacking, type Principal } from '../../access/rights.ts';
import { keyword, name } from '../../workflow/format/fields.ts';
import { byPattern, flag, id, inProject, instant, pageSchema } from '../parameters.ts';
import { route } from '../route.ts';
import { censored } from '../run-access.ts';
import { projectsFor } from '../visibility.ts';

const filterSchema = inProject.extend({
  entry: z.string().regex(AUDIT_ID, "must be an entry's id").optional(),
  run: id.optional(),
  actor: name.optional(),
  action: name.optional(),
  target: name.optional(),
  status: name.optional(),
  since: instant.optional(),
  until: instant.optional(),
  outsideRuns: flag.describe('Only sign-ins and changes of configuration'),
  order: keyword('newest', 'oldest').default('newest'),
});

/** A run's entries are for its viewers, a project's for its owners, and the rest for administrators. */
function allowed(principal: Principal, filter: z.output<typeof filterSchema>): AuditFilter {
  const right = filter.run === undefined ? 'manage' : 'view';
  const projects = projectsFor(principal, right, filter.project);
  if (projects?.length === 0) throw lacking(right, ' in a project');
  return { ...filter, projects };
}

const COLUMNS = Object.keys(auditEntrySchema.shape);

/** A cell that starts like a formula gets a quote in front, so that a spreadsheet shows it as text. */
const csvOf = (rows: AuditEntry[] | string[][]): string =>
  stringify(rows, {
    columns: COLUMNS,
    escape_formulas: true,
    record_delimiter: 'windows',
    quoted_match: /[\r\n]/,
  });

async function* exported(
  pages: AsyncIterable<AuditEntry[]>,
  principal: Principal,
  format: 'csv' | 'jsonl',
): AsyncGenerator<string> {
  if (format === 'csv') yield `\uFEFF${csvOf([COLUMNS])}`;
  for await (const page of pages) {
    const entries = censored(principal, page);
    yield format === 'csv' ? csvOf(entries) : entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');
  }
}

export const auditRoutes = [
  route({
    at: 'GET /api/v1/audit',
    summary: "Read the audit log. Without `run`, it needs a project's owner",
    access: 'view',
    query: filterSchema.extend(byPattern(AUDIT_ID)),
    reply: pageSchema(auditEntrySchema),
    async handle({ service, principal, query }) {
      const { items, next } = await readAudit(service.db, { ...query, ...allowed(principal, query) });
      return { items: censored(principal, items), next };
    },
  }),
  route({
    at: 'GET /api/v1/audit/export',
    summary: 'Download all entries that match',
    access: 'view',
    query: filterSchema.extend({ format: keyword('csv', 'jsonl').default('csv') }),
    reply: { types: ['text/csv', 'application/jsonl'] },
    handle({ service, principal, query, reply }) {
      const pages = auditPages(service.db, allowed(principal, query));
      reply.type(`${query.format === 'csv' ? 'text/csv' : 'application/jsonl'}; charset=utf-8`);
      reply.header('content-disposition', `attachment; filename="audit.${query.format}"`);
      return Readable.from(exported(pages, principal, query.format), { highWaterMark: 1 });
    },
  }),
];
