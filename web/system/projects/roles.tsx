import type { ReactNode } from 'react';
import type { Role } from '../../../src/access/rights.ts';
import type { Item } from '../../api/types.ts';
import { Entry } from '../../parts/cells.tsx';

export type Project = Item<'GET projects'>;

export const ROLES: Record<Role, { title: string; allows: string }> = {
  viewer: { title: 'Viewer', allows: 'Sees workflows, runs, logs and files' },
  launcher: { title: 'Launcher', allows: 'Views, and launches, cancels and resumes runs' },
  approver: { title: 'Approver', allows: 'Views, and approves or denies' },
  auditor: { title: 'Auditor', allows: 'Views, and reads the notification recordings' },
  editor: { title: 'Editor', allows: 'Launches, saves workflows and pauses triggers, but does not approve' },
  owner: {
    title: 'Owner',
    allows: 'Edits, approves, sets secrets, connections and roles, and reads the audit log',
  },
};

export interface Grant {
  role: Role;
  /** A user, or `group:NAME`. */
  member: string;
}

export function grantsOf({ roles }: Project): Grant[] {
  const strongestFirst = (Object.keys(ROLES) as Role[]).toReversed();
  return strongestFirst.flatMap((role) => roles?.[role]?.map((member) => ({ role, member })) ?? []);
}

export function RoleCell({ role }: { role: Role }): ReactNode {
  return <Entry title={ROLES[role].title} note={ROLES[role].allows} />;
}
