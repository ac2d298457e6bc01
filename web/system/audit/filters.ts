import type { Request } from '../../api/types.ts';
import type { Search } from '../../frame/search.ts';
import { startOf } from '../../parts/time.tsx';

export const FILTERS = [
  'project',
  'run',
  'actor',
  'action',
  'target',
  'status',
  'from',
  'to',
  'outsideRuns',
] as const;

export type AuditQuery = Omit<NonNullable<Request<'GET audit'>['query']>, 'cursor' | 'limit'>;

export function auditQueryOf({
  project,
  run,
  actor,
  action,
  target,
  status,
  from,
  to,
  outsideRuns,
}: Search): AuditQuery {
  return {
    project,
    run,
    actor,
    action,
    target,
    status,
    outsideRuns,
    since: startOf(from),
    until: startOf(to, 1),
  };
}
