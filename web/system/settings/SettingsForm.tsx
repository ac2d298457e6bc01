import { Button, Group, Input, Paper, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { asText, type Json, jsonEqual, type JsonObject, mapValues } from '../../../src/workflow/json.ts';
import { api, fieldError } from '../../api/client.ts';
import { queryClient, useChange } from '../../api/queries.ts';
import type { Item } from '../../api/types.ts';
import type { Schema } from '../../forms/schema.ts';
import { SchemaFields } from '../../forms/SchemaFields.tsx';
import { Done, Tag } from '../../parts/cells.tsx';
import { Form } from '../../parts/Form.tsx';

export type Setting = Item<'GET settings/described'>;

const inWords = (value: Json): string => [value ?? []].flat().map(asText).join(', ');

function Pinned({ setting: { title, schema, value, pinnedBy } }: { setting: Setting }): ReactNode {
  return (
    <div className="setting">
      <Input.Wrapper label={title} description={(schema as Schema).description}>
        <Input readOnly variant="filled" value={inWords(value)} placeholder="None" />
      </Input.Wrapper>
      <div className="note">
        Set by <code className="value">{pinnedBy}</code> in this server's environment, so it cannot be changed
        here.
      </div>
    </div>
  );
}

interface EditableProps {
  setting: Setting;
  /** Null stands for the default. */
  value: Json;
  error: Error | null;
  onChange: (value: Json) => void;
}

function Editable({ setting, value, error, onChange }: EditableProps): ReactNode {
  const { key, title, schema, default: fallback, needsRestart } = setting;
  const isDefault = jsonEqual(value, fallback);
  return (
    <div className="setting">
      <SchemaFields
        schema={{ properties: { [key]: { ...schema, title, default: fallback ?? undefined } } }}
        value={{ [key]: value }}
        onChange={(next) => onChange(next[key] ?? null)}
        errorAt={(path) => fieldError(error, path)}
      />
      <Group gap="xs">
        {fallback !== null && <span className="note">Default: {inWords(fallback) || 'none'}</span>}
        {needsRestart && <Tag tone="notable">Needs a restart</Tag>}
        {!isDefault && (
          <Button
            variant="subtle"
            size="compact-xs"
            ml="auto"
            aria-label={`Reset to default: ${title}`}
            onClick={() => onChange(fallback)}
          >
            Reset to default
          </Button>
        )}
      </Group>
    </div>
  );
}

/** Only what was touched is sent, so that somebody else's change to another setting stays. */
export function SettingsForm({ settings }: { settings: Setting[] }): ReactNode {
  const [edits, setEdits] = useState<JsonObject>({});
  const edited = settings.filter(({ key }) => key in edits);
  const change = useChange(async () => {
    // Null, unlike the default's value, goes on following the default.
    const body = mapValues(edits, (value, key) =>
      jsonEqual(value, edited.find((one) => one.key === key)!.default) ? null : value,
    );
    await api('PATCH settings', { body });
    await queryClient.invalidateQueries({ queryKey: ['GET settings/described'] });
    setEdits({});
    return edited.some(({ needsRestart }) => needsRestart);
  });
  const outcome =
    edited.length > 0 ? (
      <Text size="sm" c="dimmed">
        Not saved yet
      </Text>
    ) : (
      change.isSuccess && (
        <Done>{change.data ? 'Saved. Restart every server and worker to use it.' : 'Saved.'}</Done>
      )
    );
  return (
    <Paper withBorder p="lg">
      <Form
        change={change}
        onSubmit={() => change.mutate()}
        submit="Save"
        fields={settings.map(({ key }) => key)}
        beside={outcome}
      >
        {settings.map((setting) =>
          setting.pinnedBy ? (
            <Pinned key={setting.key} setting={setting} />
          ) : (
            <Editable
              key={setting.key}
              setting={setting}
              value={edited.includes(setting) ? edits[setting.key]! : setting.value}
              error={change.error}
              onChange={(value) => setEdits({ ...edits, [setting.key]: value })}
            />
          ),
        )}
      </Form>
    </Paper>
  );
}
