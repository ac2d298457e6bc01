import { Textarea, type TextareaProps, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { api } from '../../api/client.ts';
import { useLikelyProject } from '../../parts/address-filters.tsx';
import { blameName, useForm } from '../../parts/form-state.ts';
import { Form } from '../../parts/Form.tsx';
import { addressOf, type Owned, OwnerSelect, SharingSelect } from './owned.tsx';

/** Not a password field, which would drop the line breaks of a key. */
function ValueInput(input: TextareaProps): ReactNode {
  return (
    <Textarea
      label="Value"
      description="It is stored encrypted, and can never be read back"
      required
      rows={4}
      autoComplete="off"
      spellCheck={false}
      classNames={{ input: 'value' }}
      {...input}
    />
  );
}

export function NewSecretForm({ onDone }: { onDone: () => void }): ReactNode {
  const form = useForm(
    { name: '', value: '', project: useLikelyProject('manage'), sharedWith: [] as string[] },
    ({ name, value, project, sharedWith }) =>
      api('PUT secrets/:name', {
        params: { name },
        query: { onlyNew: true },
        body: project === undefined ? { value, sharedWith } : { value, project },
      }).catch(blameName),
    onDone,
  );
  const isGlobal = useMe().isAdmin && form.values.project === undefined;
  return (
    <Form {...form.props} submit="Create secret">
      <TextInput
        label="Name"
        description="A workflow reads it as {{secrets.NAME}}"
        autoComplete="off"
        required
        data-autofocus
        {...form.text('name')}
      />
      <ValueInput {...form.text('value')} />
      <OwnerSelect {...form.field('project')} />
      {isGlobal && <SharingSelect {...form.field('sharedWith')} />}
    </Form>
  );
}

interface Props {
  secret: Owned;
  onDone: () => void;
}

export function ReplaceSecretForm({ secret, onDone }: Props): ReactNode {
  const form = useForm(
    { value: '' },
    (body) => api('PUT secrets/:name', { ...addressOf(secret), body }),
    onDone,
  );
  return (
    <Form {...form.props} submit="Replace the value">
      <ValueInput
        label="New value"
        description="The old value is lost, and this one can never be read back"
        data-autofocus
        {...form.text('value')}
      />
    </Form>
  );
}

export function ShareSecretForm({ secret: { name, sharedWith }, onDone }: Props): ReactNode {
  const form = useForm(
    { sharedWith },
    (body) => api('PATCH secrets/:name', { params: { name }, body }),
    onDone,
  );
  return (
    <Form {...form.props} submit="Save">
      <SharingSelect
        description="Whoever edits these projects' workflows can have them send it anywhere"
        {...form.field('sharedWith')}
      />
    </Form>
  );
}
