import { Progress, Stack } from '@mantine/core';
import { Cpu, Pause, Play, Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.ts';
import { LIVE, useAll } from '../api/queries.ts';
import type { Item } from '../api/types.ts';
import { Marked } from '../forms/Marked.tsx';
import { Entry, Muted, rowButton, Tag, Tags } from '../parts/cells.tsx';
import { ChangeButton } from '../parts/ChangeButton.tsx';
import { Confirm } from '../parts/Confirm.tsx';
import { Empty, Page } from '../parts/Page.tsx';
import { Rows } from '../parts/Rows.tsx';
import { Time } from '../parts/time.tsx';

type Worker = Item<'GET workers'>;

const ROLES = { server: 'Server', worker: 'Worker', library: 'Library' };

function Process({ worker: { id, role, draining, busy, startedAt } }: { worker: Worker }): ReactNode {
  return (
    <Entry
      icon={role === 'server' ? Server : Cpu}
      title={id}
      tags={
        draining ? <Tag tone="notable">{busy > 0 ? 'Draining' : 'Drained'}</Tag> : <Tag tone="good">Live</Tag>
      }
      note={
        <>
          {ROLES[role]}, started <Time at={startedAt} />
        </>
      }
    />
  );
}

function Slots({ worker: { busy, slots } }: { worker: Worker }): ReactNode {
  if (slots === 0) return <Muted>Runs no steps</Muted>;
  return (
    <Stack gap={4} maw={140}>
      <span className="figure">
        {busy} of {slots} busy
      </span>
      <Progress size="sm" value={(100 * busy) / slots} aria-label="Busy slots" />
    </Stack>
  );
}

function DrainButton({ worker: { id, draining } }: { worker: Worker }): ReactNode {
  const params = { id };
  return draining ? (
    <ChangeButton
      {...rowButton(Play, 'Undrain', id)}
      action={() => api('POST workers/:id/undrain', { params })}
    />
  ) : (
    <Confirm
      {...rowButton(Pause, 'Drain', id)}
      question={`Drain ${id}?`}
      consequence="It finishes what it is running and starts nothing new, until it is undrained or restarted. Steps that no other process can take stay queued."
      verb="Drain"
      action={() => api('POST workers/:id/drain', { params })}
    />
  );
}

export default function WorkersPage(): ReactNode {
  return (
    <Page
      title="Workers"
      description={
        <Marked text="The live processes. Each takes the steps without `runsOn`, and those whose `runsOn` is one of its labels." />
      }
    >
      <Rows
        label="Workers"
        query={useAll('GET workers', LIVE)}
        keyOf={({ id }) => id}
        columns={[
          { title: 'Process', cell: (worker) => <Process worker={worker} /> },
          { title: 'Slots', cell: (worker) => <Slots worker={worker} /> },
          {
            title: 'Labels',
            minor: true,
            cell: ({ labels }) => (labels === 'all' ? 'Any label' : <Tags of={labels} />),
          },
          { title: 'Last heartbeat', minor: true, cell: ({ seenAt }) => <Time at={seenAt} /> },
          {
            title: 'Drain',
            actions: true,
            cell: (worker) => worker.slots > 0 && <DrainButton worker={worker} />,
          },
        ]}
        empty={
          <Empty icon={Cpu} title="No process is live">
            Start one with <code className="value">signalbox worker</code>.
          </Empty>
        }
      />
    </Page>
  );
}
