import { type ComponentType, type ReactNode, useState } from 'react';
import type { API_VERSION } from '../../../src/workflow/format/fields.ts';
import type { JsonObject } from '../../../src/workflow/json.ts';
import { useMe } from '../../access/me.ts';
import { api, ApiError, fieldError } from '../../api/client.ts';
import { useApi, useChange } from '../../api/queries.ts';
import { withKey } from '../../forms/keys.ts';
import type { Schema } from '../../forms/schema.ts';
import { SchemaFields } from '../../forms/SchemaFields.tsx';
import { useLikelyProject } from '../../parts/address-filters.tsx';
import { Form } from '../../parts/Form.tsx';
import { Loaded } from '../../parts/Loaded.tsx';
import { ProjectSelect } from '../../parts/ProjectSelect.tsx';

// Importing the value would bring the server's schemas along.
const apiVersion: typeof API_VERSION = 'signalbox/v1';

type Kind = 'Branch' | 'Environment' | 'Slot' | 'Subscription';

export interface Draft {
  schema: Schema;
  value: JsonObject;
  onChange: (value: JsonObject) => void;
  errorAt: (path: string) => string | undefined;
}

interface Props {
  kind: Kind;
  /** Without one, the form creates one. */
  saved?: object;
  onDone: () => void;
  /** In place of a field for each key. */
  fields?: ComponentType<Draft>;
}

/** The server names places in a file, and a form has fields. */
function blameFields(error: unknown): never {
  if (!(error instanceof ApiError) || error.errors.length === 0) throw error;
  const errors = error.errors.map((one) => {
    const [, field, message] = /^([\w.[\]-]+): (.*)/s.exec(one.message) ?? [];
    return message ? { field, message } : one;
  });
  throw new ApiError(error.status, error.errors.map(({ message }) => message).join('\n'), errors);
}

/** A new one never replaces another of its name. */
export async function saveDocument(kind: Kind, fields: object, isNew = false): Promise<void> {
  const body = JSON.stringify({ apiVersion, kind, ...fields });
  if (isNew) {
    const { changes } = await api('POST apply', { body, query: { dryRun: true } }).catch(blameFields);
    if (changes.some((one) => one.kind === kind && one.change !== 'created')) {
      const message = `There is already such a${kind === 'Environment' ? 'n' : ''} ${kind.toLowerCase()}`;
      throw new ApiError(409, message, [{ field: 'name', message }]);
    }
  }
  await api('POST apply', { body }).catch(blameFields);
}

function Fields({ kind, saved, onDone, fields: Own, schema }: Props & { schema: Schema }): ReactNode {
  const {
    apiVersion: _version,
    kind: _kind,
    name,
    project,
    managedBy: _manager,
    ...rest
  } = schema.properties!;
  const mayBeGlobal = useMe().isAdmin && kind === 'Subscription';
  const likely = useLikelyProject('edit');
  const [value, onChange] = useState((saved ?? (project && likely ? { project: likely } : {})) as JsonObject);
  const change = useChange(() => saveDocument(kind, value, !saved), onDone);
  const errorAt = (path: string): string | undefined => fieldError(change.error, path);
  const draft = { schema: { ...schema, properties: rest }, value, onChange, errorAt };
  return (
    <Form
      change={change}
      onSubmit={() => change.mutate()}
      fields={[...(saved ? [] : ['name', 'project']), ...Object.keys(rest)]}
      submit={saved ? 'Save' : `Create ${kind.toLowerCase()}`}
    >
      {!saved && <SchemaFields {...draft} schema={{ ...schema, properties: { name: name! } }} />}
      {!saved && project && (
        <ProjectSelect
          label="Project"
          right="edit"
          placeholder={mayBeGlobal ? 'All projects' : ''}
          required={!mayBeGlobal}
          clearable={mayBeGlobal}
          error={errorAt('project')}
          value={value.project as string | undefined}
          onChange={(chosen) => onChange(withKey(value, 'project', chosen, []))}
        />
      )}
      {Own ? <Own {...draft} /> : <SchemaFields {...draft} />}
    </Form>
  );
}

/** Saves what a file of that kind would. */
export default function DocumentForm(props: Props): ReactNode {
  return (
    <Loaded query={useApi('GET schema.json')}>
      {(all: Schema) => <Fields {...props} schema={all.definitions![props.kind]!} />}
    </Loaded>
  );
}
