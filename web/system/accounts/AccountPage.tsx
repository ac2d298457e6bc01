import { Paper, PasswordInput } from '@mantine/core';
import { Boxes } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useMe } from '../../access/me.ts';
import { api } from '../../api/client.ts';
import { Done, Entry, Tag, Tags } from '../../parts/cells.tsx';
import { useForm } from '../../parts/form-state.ts';
import { Form } from '../../parts/Form.tsx';
import { ButtonLink } from '../../parts/links.tsx';
import { Empty, Page, Section } from '../../parts/Page.tsx';
import { Rows } from '../../parts/Rows.tsx';
import { RoleCell } from '../projects/roles.tsx';
import { NewPassword } from './NewPassword.tsx';

function Roles(): ReactNode {
  const { account, isAdmin } = useMe();
  const held = Object.entries(account.roles).flatMap(([project, roles]) =>
    roles.map((role) => ({ project, role })),
  );
  return (
    <Rows
      label="Your roles"
      query={{ data: held, error: null }}
      keyOf={({ project, role }) => `${role} ${project}`}
      columns={[
        { title: 'Project', cell: ({ project }) => <Entry icon={Boxes} title={project} /> },
        { title: 'Role', cell: ({ role }) => <RoleCell role={role} /> },
      ]}
      empty={
        <Empty icon={Boxes} title={isAdmin ? 'You need no role' : 'You have no role yet'}>
          {isAdmin
            ? 'An administrator may do everything, in every project.'
            : "Ask a project's owner or an administrator for one."}
        </Empty>
      }
    />
  );
}

function PasswordForm({ wasChanged, onDone }: { wasChanged: boolean; onDone: () => void }): ReactNode {
  const { name: user } = useMe();
  const form = useForm(
    { current: '', password: '' },
    async (body) => {
      await api('PUT me/password', { body });
      // That ended every session, this one too.
      await api('POST session', { body: { user, password: body.password } });
    },
    onDone,
  );
  const outcome = wasChanged && !form.props.change.error && <Done>Your password is changed.</Done>;
  return (
    <Form {...form.props} submit="Change password" beside={outcome}>
      <input hidden readOnly autoComplete="username" value={user} />
      <PasswordInput
        label="Current password"
        autoComplete="current-password"
        required
        {...form.text('current')}
      />
      <NewPassword
        description="At least 10 characters. Your other sessions end; your tokens go on working"
        {...form.text('password')}
      />
    </Form>
  );
}

export default function AccountPage(): ReactNode {
  const { name, isAdmin, account } = useMe();
  const [changes, setChanges] = useState(0);
  return (
    <Page
      title="Your account"
      badge={isAdmin && <Tag tone="notable">Administrator</Tag>}
      description={`You are signed in as ${name}.`}
      actions={
        <ButtonLink to="/system/tokens" variant="default">
          Your tokens
        </ButtonLink>
      }
    >
      <Section title="Roles">
        <Roles />
      </Section>
      {account.groups.length > 0 && (
        <Section title="Groups">
          <Tags of={account.groups} />
        </Section>
      )}
      {account.hasPassword && (
        <Section title="Password">
          <Paper withBorder p="md" maw={560}>
            <PasswordForm key={changes} wasChanged={changes > 0} onDone={() => setChanges(changes + 1)} />
          </Paper>
        </Section>
      )}
    </Page>
  );
}
