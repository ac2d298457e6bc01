import { Button, Group, Select, Stack, Text, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useMe } from '../../access/me.ts';
import { api } from '../../api/client.ts';
import { useAll } from '../../api/queries.ts';
import type { Reply } from '../../api/types.ts';
import { useForm } from '../../parts/form-state.ts';
import { Form } from '../../parts/Form.tsx';
import { exactly } from '../../parts/time.tsx';
import { CopyIcon } from '../../parts/Value.tsx';

type NewToken = Reply<'POST tokens'>;

const LIFETIMES = [
  { value: '1d', label: '1 day' },
  { value: '7d', label: '7 days' },
  { value: '30d', label: '30 days' },
  { value: '90d', label: '90 days' },
  { value: '365d', label: '1 year' },
];

function ShownOnce({
  made: { token, user, expiresAt },
  onDone,
}: {
  made: NewToken;
  onDone: () => void;
}): ReactNode {
  return (
    <Stack>
      <Text size="sm">
        <b>Copy it now: it is never shown again.</b> It acts as {user} until {exactly(expiresAt)}.
      </Text>
      <TextInput
        aria-label="Your new token"
        value={token}
        readOnly
        autoFocus
        onFocus={({ currentTarget }) => currentTarget.select()}
        classNames={{ input: 'value' }}
        rightSection={<CopyIcon text={token} label="Copy the token" />}
      />
      <Group justify="flex-end">
        <Button onClick={onDone}>Done</Button>
      </Group>
    </Stack>
  );
}

export function TokenForm({ onDone }: { onDone: () => void }): ReactNode {
  const me = useMe();
  const [made, setMade] = useState<NewToken>();
  const users = useAll('GET users', { enabled: me.isAdmin }).data ?? [];
  const services = users
    .filter(({ kind, disabled }) => kind === 'service' && !disabled)
    .map(({ name }) => name);
  const form = useForm(
    { name: '', user: me.name, expiresIn: '90d' },
    (body) => api('POST tokens', { body }),
    setMade,
  );
  if (made) return <ShownOnce made={made} onDone={onDone} />;
  return (
    <Form {...form.props} submit="Create token">
      <TextInput label="Name" description="What it is for" required data-autofocus {...form.text('name')} />
      {me.isAdmin && (
        <Select
          label="Acts as"
          description="You, or a service account"
          data={[me.name, ...services]}
          {...form.choice('user')}
        />
      )}
      <Select label="Expires after" data={LIFETIMES} {...form.choice('expiresIn')} />
    </Form>
  );
}
