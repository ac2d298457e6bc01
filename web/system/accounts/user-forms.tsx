import { Checkbox, SegmentedControl, TagsInput, Text, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { api } from '../../api/client.ts';
import { useAll } from '../../api/queries.ts';
import type { Item } from '../../api/types.ts';
import { blameName, useForm } from '../../parts/form-state.ts';
import { Form } from '../../parts/Form.tsx';
import { NewPassword } from './NewPassword.tsx';

export type User = Item<'GET users'>;

const KINDS = [
  { value: 'local', label: 'Person' },
  { value: 'service', label: 'Service account' },
];

/** Creates an account, or changes `user`. */
export function UserForm({ user, onDone }: { user?: User; onDone: () => void }): ReactNode {
  const me = useMe();
  const knownGroups = new Set(useAll('GET users').data?.flatMap(({ groups }) => groups));
  const form = useForm(
    {
      kind: 'local',
      name: '',
      password: '',
      title: user?.title ?? '',
      email: user?.email ?? '',
      groups: user?.groups ?? [],
      admin: user?.admin ?? false,
    },
    ({ kind, name, password, title, email, ...rest }) => {
      const body = { ...rest, title: title || null, email: email || null };
      if (user) return api('PATCH users/:name', { params: { name: user.name }, body });
      const signIn = kind === 'service' ? ({ kind } as const) : { password };
      return api('POST users', { body: { ...body, ...signIn, name } }).catch(blameName);
    },
    onDone,
  );
  const isService = (user?.kind ?? form.values.kind) === 'service';
  return (
    <Form {...form.props} submit={user ? 'Save' : 'Create account'}>
      {!user && (
        <>
          <SegmentedControl
            aria-label="Kind"
            data={KINDS}
            value={form.values.kind}
            onChange={form.field('kind').onChange}
          />
          <TextInput
            label="User name"
            description="It can never be changed"
            autoComplete="off"
            required
            data-autofocus
            {...form.text('name')}
          />
          {isService ? (
            <Text size="sm" c="dimmed">
              A service account has no password. Make a token for it under Tokens.
            </Text>
          ) : (
            <NewPassword label="Password" {...form.text('password')} />
          )}
        </>
      )}
      <TextInput label={isService ? 'What it is for' : 'Full name'} data-autofocus {...form.text('title')} />
      <TextInput label="Email" autoComplete="off" {...form.text('email')} />
      <TagsInput
        label="Groups"
        description="A project can give a role to a whole group"
        placeholder="Type a name, then Enter"
        data={[...knownGroups]}
        {...form.field('groups')}
      />
      <Checkbox
        label="Administrator"
        description="May do everything, in every project"
        disabled={user?.name === me.name}
        checked={form.values.admin}
        onChange={({ currentTarget }) => form.field('admin').onChange(currentTarget.checked)}
      />
    </Form>
  );
}

export function SetPasswordForm({ user: { name }, onDone }: { user: User; onDone: () => void }): ReactNode {
  const form = useForm(
    { password: '' },
    (body) => api('PATCH users/:name', { params: { name }, body }),
    onDone,
  );
  return (
    <Form {...form.props} submit="Set password">
      <Text size="sm">This ends the account's sessions. Its tokens go on working.</Text>
      <NewPassword data-autofocus {...form.text('password')} />
    </Form>
  );
}
