import { MultiSelect, SegmentedControl, Select } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { isObject, type Json } from '../../../src/workflow/json.ts';
import { findAction } from '../../api/actions.ts';
import { useAll, useApi } from '../../api/queries.ts';
import { NameField, YamlField } from '../../forms/controls.tsx';
import { Fold } from '../../forms/Fold.tsx';
import { withKey } from '../../forms/keys.ts';
import { SchemaFields } from '../../forms/SchemaFields.tsx';
import { useSuggestions } from '../../forms/suggestions.ts';
import { Problem } from '../../parts/Loaded.tsx';
import type { Draft } from '../shared/DocumentForm.tsx';
import type { Subscription } from '../shared/types.ts';

const WORKFLOW = 'workflow';
const SCOPE = ['branch', 'branches', 'level', 'stamp'];
const OF_CHANNEL = ['workflow', 'inputs', 'action', 'input', 'expressions', 'timeout'];

const FIRST_WORKFLOW = {
  name: 'my-workflow',
  steps: [{ id: 'note', action: 'set', input: { outputs: { build: '{{event.build}}' } } }],
};

/** The props of the control for one key. */
function bind(
  { value, onChange, errorAt }: Draft,
  key: string,
): { value: Json | undefined; error: string | undefined; onChange: (next: Json | undefined) => void } {
  return {
    value: value[key],
    error: errorAt(key),
    onChange: (next) => onChange(withKey(value, key, next, [])),
  };
}

function Some({ keys, ...draft }: Draft & { keys: string[] }): ReactNode {
  const properties = Object.fromEntries(keys.map((key) => [key, draft.schema.properties![key]!]));
  return <SchemaFields {...draft} schema={{ properties }} />;
}

function WorkflowFields(draft: Draft): ReactNode {
  const { project = null } = draft.value;
  const field = bind(draft, 'workflow');
  const [isWritten, setWritten] = useState(isObject(field.value));
  // What was under the other choice comes back with it.
  const [other, setOther] = useState<Json | undefined>(isWritten ? undefined : FIRST_WORKFLOW);
  const names =
    useAll('GET workflows').data?.flatMap((one) => (one.project === project ? one.name : [])) ?? [];
  function swap(): void {
    setWritten(!isWritten);
    setOther(field.value);
    field.onChange(other);
  }
  return (
    <>
      <SegmentedControl
        aria-label="Which workflow"
        data={[
          { value: 'named', label: 'From the catalogue' },
          { value: 'written', label: 'Written here' },
        ]}
        value={isWritten ? 'written' : 'named'}
        onChange={swap}
      />
      {isWritten ? (
        <YamlField
          label="Workflow"
          description="Its steps read the event as {{event.build}}"
          withAsterisk
          {...field}
        />
      ) : (
        <NameField
          label="Workflow"
          description="One of the same project"
          withAsterisk
          names={names}
          {...field}
        />
      )}
      <Some {...draft} keys={['inputs']} />
    </>
  );
}

function ActionFields(draft: Draft): ReactNode {
  const { action: name, project, input } = draft.value as Partial<Subscription>;
  const action = findAction(useAll('GET actions').data ?? [], name!);
  const suggestions = useSuggestions(action, project);
  const field = bind(draft, 'input');
  const errorAt = (path: string): string | undefined => draft.errorAt(`input.${path}`);
  const isExplained = Object.keys(action?.input.properties ?? {}).some(errorAt);
  return (
    <>
      {action ? (
        <>
          <SchemaFields
            key={name}
            schema={action.input}
            allowsExpressions
            suggestions={suggestions}
            errorAt={errorAt}
            value={input ?? {}}
            onChange={field.onChange}
          />
          {!isExplained && <Problem error={field.error} />}
        </>
      ) : (
        <YamlField label="Input" {...field} />
      )}
      <Fold title="More" hasError={['expressions', 'timeout'].some(draft.errorAt)}>
        <Some {...draft} keys={['expressions', 'timeout']} />
      </Fold>
    </>
  );
}

export function SubscriptionFields(draft: Draft): ReactNode {
  const { value, onChange, errorAt } = draft;
  const { events = [], action } = value as Partial<Subscription>;
  const options = useApi('GET notification-options').data;
  function choose(channel: string | null): void {
    const rest = Object.fromEntries(Object.entries(value).filter(([key]) => !OF_CHANNEL.includes(key)));
    if (channel !== null) onChange(channel === WORKFLOW ? rest : { ...rest, action: channel });
  }
  return (
    <>
      <MultiSelect
        label="Events"
        withAsterisk
        searchable
        data={options?.events ?? events}
        {...bind(draft, 'events')}
        value={events}
      />
      <Some {...draft} keys={['keywords']} />
      <Fold
        title="Only for a branch, a level or a stamp"
        startsOpen={SCOPE.some((key) => key in value)}
        hasError={SCOPE.some(errorAt)}
      >
        <Some {...draft} keys={SCOPE} />
      </Fold>
      <Select
        label="Channel"
        description={action && 'Its fields may read the event, as in {{event.build}}'}
        data={[...new Set([WORKFLOW, ...(options?.channels ?? []), action ?? WORKFLOW])]}
        value={action ?? WORKFLOW}
        error={errorAt('action')}
        onChange={choose}
      />
      {action === undefined ? <WorkflowFields {...draft} /> : <ActionFields {...draft} />}
    </>
  );
}
