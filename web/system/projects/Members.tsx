import { Autocomplete, Radio, SegmentedControl, Stack } from '@mantine/core';
import { Plus, UserRound, UsersRound, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { api } from '../../api/client.ts';
import { useAll } from '../../api/queries.ts';
import { Entry, rowButton, Tag } from '../../parts/cells.tsx';
import { Confirm } from '../../parts/Confirm.tsx';
import { DialogButton } from '../../parts/DialogButton.tsx';
import { useForm } from '../../parts/form-state.ts';
import { Form } from '../../parts/Form.tsx';
import { Empty, Section } from '../../parts/Page.tsx';
import { Rows } from '../../parts/Rows.tsx';
import { type Grant, grantsOf, type Project, RoleCell, ROLES } from './roles.tsx';

const GROUP = 'group:';
const PREFIXES = [
  { value: '', label: 'A user' },
  { value: GROUP, label: 'A group' },
];

function GrantForm({ name, onDone }: { name: string; onDone: () => void }): ReactNode {
  const users = useAll('GET users', { enabled: useMe().isAdmin }).data ?? [];
  const form = useForm<Grant & { prefix: string }, Project>(
    { prefix: '', member: '', role: 'viewer' },
    ({ prefix, member, role }) =>
      api('PUT projects/:name/roles/:role/:member', {
        params: { name, role, member: prefix + member.trim() },
      }),
    onDone,
  );
  const isGroup = form.values.prefix === GROUP;
  const known = users.flatMap((user) => (isGroup ? [...user.groups, ...user.providerGroups] : [user.name]));
  return (
    <Form {...form.props} submit="Give the role">
      <SegmentedControl
        aria-label="To whom"
        data={PREFIXES}
        value={form.values.prefix}
        onChange={form.field('prefix').onChange}
      />
      <Autocomplete
        label={isGroup ? 'Group' : 'User name'}
        description="It need not exist yet, so check the spelling"
        required
        pattern=".*\S.*"
        data={[...new Set(known)]}
        limit={8}
        openOnFocus={false}
        data-autofocus
        {...form.field('member')}
      />
      <Radio.Group label="Role" {...form.field('role')}>
        <Stack gap="sm" mt={6}>
          {Object.entries(ROLES).map(([role, { title, allows }]) => (
            <Radio key={role} value={role} label={title} description={allows} />
          ))}
        </Stack>
      </Radio.Group>
    </Form>
  );
}

function Member({ member }: { member: string }): ReactNode {
  if (!member.startsWith(GROUP)) return <Entry icon={UserRound} title={member} />;
  return <Entry icon={UsersRound} title={member.slice(GROUP.length)} tags={<Tag>Group</Tag>} />;
}

function TakeButton({ name, role, member }: Grant & { name: string }): ReactNode {
  return (
    <Confirm
      {...rowButton(X, 'Remove', `${member} as ${role}`)}
      question={`Remove ${member} as ${role}?`}
      consequence={`What only this role allows in ${name} ends at once. Other roles stay.`}
      verb="Remove"
      action={() => api('DELETE projects/:name/roles/:role/:member', { params: { name, role, member } })}
    />
  );
}

export function Members({ project }: { project: Project }): ReactNode {
  const { name } = project;
  const give = (
    <DialogButton
      by="new"
      id="role"
      title={`Give a role in ${name}`}
      button={{ leftSection: <Plus />, children: 'Give a role' }}
    >
      {(close) => <GrantForm name={name} onDone={close} />}
    </DialogButton>
  );
  return (
    <Section title="Roles" actions={give}>
      <Rows
        label="Roles"
        query={{ data: grantsOf(project), error: null }}
        keyOf={({ role, member }) => `${role} ${member}`}
        columns={[
          { title: 'Member', cell: ({ member }) => <Member member={member} /> },
          { title: 'Role', cell: ({ role }) => <RoleCell role={role} /> },
          { title: 'Remove', actions: true, cell: (grant) => <TakeButton name={name} {...grant} /> },
        ]}
        empty={
          <Empty icon={UsersRound} title="Nobody has a role here">
            Only administrators see this project. Give a role to a user or to a group.
          </Empty>
        }
      />
    </Section>
  );
}
