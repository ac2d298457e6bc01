import { MultiSelect, type MultiSelectProps, type SelectProps } from '@mantine/core';
import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { api } from '../../api/client.ts';
import { useAll } from '../../api/queries.ts';
import type { Item } from '../../api/types.ts';
import { Muted, rowButton, Tag, Tags } from '../../parts/cells.tsx';
import { Confirm } from '../../parts/Confirm.tsx';
import { ProjectSelect } from '../../parts/ProjectSelect.tsx';
import { Time } from '../../parts/time.tsx';

/** What secrets and connections have in common: each is a project's, or global and perhaps shared. */
export type Owned = Omit<Item<'GET secrets'>, 'source'>;

const EVERY_PROJECT = { value: '*', label: 'All projects' };

export const keyOf = ({ project, name }: Owned): string =>
  [...(project === null ? [] : [project]), name].map(encodeURIComponent).join('/');

export function addressOf({ name, project }: { name: string; project?: string | null }): {
  params: { name: string };
  query: { project?: string | null };
} {
  return { params: { name }, query: { project } };
}

export function Owner({ of: { project } }: { of: Owned }): ReactNode {
  return <Tag>{project ?? 'Global'}</Tag>;
}

export function Sharing({ of: { project, sharedWith } }: { of: Owned }): ReactNode {
  if (project !== null) return <Muted>Its project only</Muted>;
  return sharedWith.includes(EVERY_PROJECT.value) ? (
    EVERY_PROJECT.label
  ) : (
    <Tags of={sharedWith} none="No project" />
  );
}

export function Saved({ of: { savedAt, savedBy } }: { of: Owned }): ReactNode {
  return (
    <>
      <Time at={savedAt} />
      <div className="note">by {savedBy}</div>
    </>
  );
}

export function DeleteButton({ kind, of }: { kind: 'secret' | 'connection'; of: Owned }): ReactNode {
  return (
    <Confirm
      {...rowButton(Trash2, 'Delete', of.name)}
      question={`Delete the ${kind} ${of.name}?`}
      consequence="Whatever uses it fails from now on. This cannot be undone."
      verb="Delete"
      action={() => api(`DELETE ${kind}s/:name`, addressOf(of))}
    />
  );
}

export function OwnerSelect(
  select: Pick<SelectProps, 'error'> & {
    value: string | undefined;
    onChange: (project: string | undefined) => void;
  },
): ReactNode {
  const { isAdmin } = useMe();
  return (
    <ProjectSelect
      label="Project"
      right="manage"
      placeholder={isAdmin ? 'None: global' : ''}
      required={!isAdmin}
      clearable={isAdmin}
      {...select}
    />
  );
}

export function SharingSelect(select: MultiSelectProps & { value: string[] }): ReactNode {
  const projects = useAll('GET projects').data?.map(({ name }) => name) ?? [];
  const names = new Set([...projects, ...select.value].filter((name) => name !== EVERY_PROJECT.value));
  return (
    <MultiSelect
      label="Shared with"
      description="The projects whose workflows may use it"
      searchable
      data={[EVERY_PROJECT, ...names]}
      {...select}
    />
  );
}
