import { Stack, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import type { StepStatus } from '../../../src/workflow/status.ts';
import { useApi } from '../../api/queries.ts';
import type { Item } from '../../api/types.ts';
import { OutsideLink, RunLink } from '../../parts/links.tsx';
import { Loaded, Problem } from '../../parts/Loaded.tsx';
import { StatusBadge } from '../../parts/Status.tsx';
import { exactly } from '../../parts/time.tsx';
import { Facts, Values } from '../../parts/Value.tsx';

export type AuditEntry = Item<'GET audit'>;

export const outcomeOf = ({ status }: AuditEntry): StepStatus => (status ?? 'succeeded') as StepStatus;

function Details({ entry }: { entry: AuditEntry }): ReactNode {
  const { at, action, actor, target, project, run, outputs, links, error } = entry;
  const linked = links.map(({ title, url }, index) => (
    <div key={index}>
      <OutsideLink url={url}>{title}</OutsideLink>
    </div>
  ));
  return (
    <Stack>
      <Problem error={error} />
      <Facts
        facts={[
          ['Action', <code className="value">{action}</code>],
          ['Target', target],
          ['Outcome', <StatusBadge status={outcomeOf(entry)} />],
          ['Actor', actor],
          ['Time', exactly(at)],
          ['Project', project],
          ['Run', run && <RunLink id={run} />],
          ['Links', links.length > 0 && linked],
        ]}
      />
      <Title order={3}>{action.includes('@') ? 'Outputs' : 'Details'}</Title>
      <Values values={outputs} />
    </Stack>
  );
}

/** It is read by itself, since a link may be to an entry far down the log. */
export function EntryDetails({ id, run }: { id: string; run: string | undefined }): ReactNode {
  const query = useApi('GET audit', { query: { run, entry: id } });
  return (
    <Loaded query={query}>
      {({ items: [entry] }) =>
        entry ? <Details entry={entry} /> : <Problem error="There is no such entry" />
      }
    </Loaded>
  );
}
