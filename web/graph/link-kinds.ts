import { Check, Diamond, Infinity as Endless, type LucideIcon, X } from 'lucide-react';
import type { Condition } from '../../src/workflow/format/fields.ts';
import type { Link } from '../../src/workflow/graph.ts';
import { asText } from '../../src/workflow/json.ts';
import type { LinkOutcome } from '../../src/workflow/status.ts';

export type LinkKind = LinkOutcome | 'condition';

/** Each has its own colour and dashes too, in `graph.css`. */
export const LINK_KINDS: Record<LinkKind, { title: string; icon: LucideIcon }> = {
  success: { title: 'On Success', icon: Check },
  failure: { title: 'On Failure', icon: X },
  always: { title: 'Always', icon: Endless },
  condition: { title: 'On Condition', icon: Diamond },
};

export const OPERATORS: Record<NonNullable<Condition['operator']>, string> = {
  eq: 'equals',
  ne: 'does not equal',
  gt: 'is greater than',
  lt: 'is less than',
  contains: 'contains',
  matches: 'matches',
};

const AFTER: Record<LinkOutcome, string> = { success: 'on success', failure: 'on failure', always: 'always' };

/** When a link fires, and what that means for a failure. */
export type Rule = Pick<Link, 'outcome' | 'when' | 'handles'>;

export const kindOfLink = ({ outcome, when }: Rule): LinkKind => (when ? 'condition' : outcome);

export function describeLink(link: Rule): string {
  const { outcome, when, handles } = link;
  const subject = when?.artifact === undefined ? `output ${when?.output}` : `artifact ${when.artifact}`;
  const condition = when
    ? `: ${AFTER[outcome]}, if ${subject} ${OPERATORS[when.operator ?? 'eq']} ${asText(when.value) || '""'}`
    : '';
  return `${LINK_KINDS[kindOfLink(link)].title}${condition}${handles && outcome !== 'success' ? '. Handles the failure' : ''}`;
}
