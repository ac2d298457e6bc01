import { NativeSelect, SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { isObject, type Json, type JsonObject } from '../../../src/workflow/json.ts';
import { findAction } from '../../api/actions.ts';
import { NumberField, TextField } from '../../forms/controls.tsx';
import { Fold } from '../../forms/Fold.tsx';
import { withKey } from '../../forms/keys.ts';
import type { Schema } from '../../forms/schema.ts';
import { SchemaFields } from '../../forms/SchemaFields.tsx';
import { useSuggestions } from '../../forms/suggestions.ts';
import { useDraftState, useEditor } from '../context.ts';
import { textOf } from '../model/outline.ts';

const NOT_UNDER_MORE = ['id', 'title', 'action', 'input', 'after', 'join'];
const JOINS = [
  { value: 'all', label: 'All links fire' },
  { value: 'any', label: 'Any link fires' },
];

interface Props {
  step: JsonObject;
  onChange: (step: JsonObject) => void;
  errorAt: (path: string) => string | undefined;
  /** The field for the step's id, which is changed in its own way. */
  idField: ReactNode;
  /** Between the names and the action's input. */
  children?: ReactNode;
}

const objectOf = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
const unlessEmpty = (value: JsonObject): JsonObject | undefined =>
  Object.keys(value).length > 0 ? value : undefined;

export function StepFields({ step, onChange, errorAt, idField, children }: Props): ReactNode {
  const { schema: documents, actions } = useEditor();
  const schema = documents.definitions!.Step!;
  const keys = Object.keys(schema.properties!);
  const action = findAction(actions, textOf(step.action) ?? '');
  const data = useDraftState('data');
  const suggestions = useSuggestions(action, textOf(data.project), textOf(data.name));
  const retry = objectOf(step.retry);
  const set = (key: string, value: Json | undefined): void => onChange(withKey(step, key, value, keys));

  // Max retries has a place of its own.
  const { max: _, ...delays } = schema.properties!.retry!.properties!;
  const more: Schema = {
    properties: {
      ...schema.properties,
      retry: { type: 'object', title: 'Delays between retries', properties: delays },
    },
  };

  return (
    <>
      <SimpleGrid cols={2} spacing="sm">
        {idField}
        <TextField
          label="Title"
          error={errorAt('title')}
          value={step.title}
          onChange={(title) => set('title', title)}
        />
      </SimpleGrid>
      {children}
      {action && (
        <SchemaFields
          key={action.id}
          schema={action.input}
          allowsExpressions
          suggestions={suggestions}
          errorAt={(path) => errorAt(`input.${path}`)}
          value={objectOf(step.input)}
          onChange={(input) => set('input', unlessEmpty(input))}
        />
      )}
      <SimpleGrid cols={2} spacing="sm">
        <NumberField
          label="Max retries"
          placeholder="0"
          error={errorAt('retry.max')}
          value={retry.max}
          onChange={(max) => set('retry', unlessEmpty(withKey(retry, 'max', max, ['max'])))}
        />
        <NativeSelect
          label="Join"
          data={JOINS}
          error={errorAt('join')}
          value={textOf(step.join)?.toLowerCase() ?? 'all'}
          onChange={({ target }) => set('join', target.value === 'all' ? undefined : target.value)}
        />
      </SimpleGrid>
      <Fold
        title="More"
        hasError={keys.some((key) => !NOT_UNDER_MORE.includes(key) && errorAt(key) && !errorAt(`${key}.max`))}
      >
        <SchemaFields
          schema={more}
          omit={NOT_UNDER_MORE}
          errorAt={errorAt}
          value={step}
          onChange={onChange}
        />
      </Fold>
    </>
  );
}
