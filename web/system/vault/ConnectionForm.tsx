import { Select, SimpleGrid, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { JsonObject } from '../../../src/workflow/json.ts';
import { useMe } from '../../access/me.ts';
import { api, fieldError } from '../../api/client.ts';
import { useApi } from '../../api/queries.ts';
import type { Item } from '../../api/types.ts';
import type { Schema } from '../../forms/schema.ts';
import { SchemaFields } from '../../forms/SchemaFields.tsx';
import { useLikelyProject } from '../../parts/address-filters.tsx';
import { blameName, useForm } from '../../parts/form-state.ts';
import { Form } from '../../parts/Form.tsx';
import { Loaded } from '../../parts/Loaded.tsx';
import { connectionTypes, titleOfType, withoutHostCredentials } from './connection-types.ts';
import { OwnerSelect, SharingSelect } from './owned.tsx';

export type Connection = Item<'GET connections'>;

interface Props {
  /** Without one, the form creates one. */
  connection?: Connection;
  onDone: () => void;
}

function Fields({ connection, onDone, types }: Props & { types: Map<string, Schema> }): ReactNode {
  const { isAdmin } = useMe();
  const likelyProject = useLikelyProject('manage');
  const saved: JsonObject = connection?.definition ?? {};
  const [details, setDetails] = useState(saved);
  const keysOf = (type: string): string[] => Object.keys(types.get(type)!.properties!);
  const form = useForm(
    {
      name: connection?.name ?? '',
      type: connection?.type ?? 'http',
      project: connection ? (connection.project ?? undefined) : likelyProject,
      sharedWith: connection?.sharedWith ?? [],
    },
    ({ name, type, project, sharedWith }) => {
      // What was typed for another type is left behind.
      const own = Object.entries(details).filter(([key]) => keysOf(type).includes(key));
      const body = { ...Object.fromEntries(own), type, ...(project === undefined && { sharedWith }) };
      return api('PUT connections/:name', {
        params: { name },
        query: { project, onlyNew: !connection },
        body,
      }).catch(blameName);
    },
    onDone,
  );
  const { type, project } = form.values;
  const schema = types.get(type)!;
  return (
    <Form
      {...form.props}
      fields={[...form.props.fields, ...keysOf(type)]}
      submit={connection ? 'Save' : 'Create connection'}
    >
      {!connection && (
        <SimpleGrid cols={{ base: 1, xs: 2 }}>
          <TextInput
            label="Name"
            autoComplete="off"
            required
            autoFocus
            data-autofocus
            {...form.text('name')}
          />
          <OwnerSelect {...form.field('project')} />
        </SimpleGrid>
      )}
      <Select
        label="Type"
        data={[...types.keys()].map((value) => ({ value, label: titleOfType(value) }))}
        {...form.choice('type')}
      />
      <SchemaFields
        schema={isAdmin ? schema : withoutHostCredentials(schema, saved)}
        value={details}
        onChange={setDetails}
        errorAt={(path) => fieldError(form.props.change.error, path)}
      />
      {isAdmin && project === undefined && <SharingSelect {...form.field('sharedWith')} />}
    </Form>
  );
}

export function ConnectionForm(props: Props): ReactNode {
  return (
    <Loaded query={useApi('GET schema.json')}>
      {(schema) => <Fields {...props} types={connectionTypes(schema)} />}
    </Loaded>
  );
}
