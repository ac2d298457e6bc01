import { Group, List, Paper, Stack, Text } from '@mantine/core';
import { RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../../api/client.ts';
import type { Reply } from '../../api/types.ts';
import { Done } from '../../parts/cells.tsx';
import { Confirm } from '../../parts/Confirm.tsx';

export function KeyRotation(): ReactNode {
  const [rotated, setRotated] = useState<Reply<'POST key/rotate'>>();
  return (
    <Paper withBorder p="lg">
      <Stack gap="sm">
        <Text size="sm">
          Rotating encrypts all stored secrets with a new key, while runs go on. A key in a data folder is
          replaced by that alone. For a key in the environment:
        </Text>
        <List type="ordered" size="sm" spacing={4}>
          <List.Item>
            Restart every process with <code className="value">SIGNALBOX_SECRET_KEY=NEW,OLD</code>.
          </List.Item>
          <List.Item>Rotate the key here.</List.Item>
          <List.Item>
            Drop <code className="value">OLD</code> from the variable.
          </List.Item>
        </List>
        <Group justify="flex-end" gap="sm">
          {rotated && (
            <Done>
              Rotated to the key {rotated.keyId}. Values encrypted anew: {rotated.resealed}.
            </Done>
          )}
          <Confirm
            leftSection={<RefreshCw />}
            question="Rotate the secret key?"
            consequence="Backups from before still need the old key, so keep a copy of it. Afterwards, back up the new one."
            verb="Rotate"
            action={() => api('POST key/rotate').then(setRotated)}
          >
            Rotate the key
          </Confirm>
        </Group>
      </Stack>
    </Paper>
  );
}
