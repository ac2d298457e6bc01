import { Button, Modal, Stack } from '@mantine/core';
import { PlugZap } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { api } from '../../api/client.ts';
import { useChange } from '../../api/queries.ts';
import { Done, rowButton } from '../../parts/cells.tsx';
import { Problem, Waiting } from '../../parts/Loaded.tsx';
import { addressOf, type Owned } from './owned.tsx';

/** `all` are the connections in view, of which a project's own hides a global one of the same name. */
export function TestButton({ connection, all }: { connection: Owned; all: Owned[] }): ReactNode {
  const me = useMe();
  const { name, project, sharedWith } = connection;
  const sharers = sharedWith.includes('*') ? Object.keys(me.account.rights) : sharedWith;
  const unhidden = sharers.filter(
    (sharer) => !all.some((other) => other.name === name && other.project === sharer),
  );
  // Others than administrators reach a global one only through a project that it is shared with.
  const through = [project, ...unhidden].find((one) => me.may('edit', one));
  const test = useChange(() => api('POST connections/:name/test', addressOf({ name, project: through })));
  if (through === undefined) return null;
  return (
    <>
      <Button {...rowButton(PlugZap, 'Test', name)} onClick={() => test.mutate()} />
      <Modal opened={!test.isIdle} onClose={test.reset} title={`Test of ${name}`}>
        {test.isPending && <Waiting />}
        {test.data?.ok ? (
          <Stack gap={4}>
            <Done>It works.</Done>
            <span className="prose">{test.data.message}</span>
          </Stack>
        ) : (
          <Problem title="It does not work" error={test.data?.message ?? test.error} />
        )}
      </Modal>
    </>
  );
}
