import { Group, Stack, Title } from '@mantine/core';
import { Eye, MailCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { asText, type Json } from '../../../src/workflow/json.ts';
import { RUN_STATUSES } from '../../../src/workflow/status.ts';
import { LIVE, useApi, usePages } from '../../api/queries.ts';
import { useSearch } from '../../frame/search.ts';
import { ChoiceFilter, ProjectFilter } from '../../parts/address-filters.tsx';
import { Entry, Muted, rowButton } from '../../parts/cells.tsx';
import { DialogButton } from '../../parts/DialogButton.tsx';
import { RunLink } from '../../parts/links.tsx';
import { Problem } from '../../parts/Loaded.tsx';
import { Empty, Page } from '../../parts/Page.tsx';
import { Rows } from '../../parts/Rows.tsx';
import { StatusBadge } from '../../parts/Status.tsx';
import { exactly, Time } from '../../parts/time.tsx';
import { Facts, Values } from '../../parts/Value.tsx';
import { SubjectLink } from '../shared/links.tsx';
import type { Recording } from '../shared/types.ts';

interface Props {
  of: Recording;
}

const SOURCES = { subscription: 'Subscription', trigger: "A workflow's trigger", step: "A workflow's step" };

function Details({
  of: { at, source, channel, project, status, run, name, error, event, input, output },
}: Props): ReactNode {
  const parts = Object.entries<Json>({ Message: input, Result: output, Event: event }).filter(
    ([, data]) => data !== null,
  );
  return (
    <Stack>
      <Facts
        facts={[
          ['Status', <StatusBadge status={status} />],
          [
            'Run',
            run && (
              <RunLink id={run} step={source === 'step' ? name : undefined}>
                Open workflow
              </RunLink>
            ),
          ],
          ['Channel', channel],
          ['Source', SOURCES[source]],
          ['Project', project],
          ['Time', exactly(at)],
        ]}
      />
      <Problem error={error} />
      {parts.map(([title, data]) => (
        <section key={title} aria-label={title}>
          <Title order={3} mb={6}>
            {title}
          </Title>
          <Values values={data} />
        </section>
      ))}
    </Stack>
  );
}

function Cause({ of: { event } }: Props): ReactNode {
  if (event?.type === undefined) return <Muted>None</Muted>;
  return <Entry title={<SubjectLink event={event} />} note={asText(event.type)} />;
}

function Open({ of }: Props): ReactNode {
  return (
    <DialogButton by="recording" id={of.id} title={of.name} button={rowButton(Eye, 'Show', of.name)} wide>
      {() => <Details of={of} />}
    </DialogButton>
  );
}

export default function RecordingsPage(): ReactNode {
  const [{ project, channel, status }] = useSearch();
  const channels = useApi('GET notification-options').data?.channels ?? [];
  const query = usePages('GET notifications', { query: { project, channel, status }, ...LIVE });
  return (
    <Page
      title="Notification recordings"
      description="Every notification, with what came of it. A recording is kept as long as its run."
    >
      <Group gap="xs">
        <ProjectFilter right="review" />
        <ChoiceFilter
          by="channel"
          aria-label="Channel"
          placeholder="All channels"
          data={['workflow', ...channels]}
        />
        <ChoiceFilter by="status" aria-label="Status" placeholder="Any status" data={RUN_STATUSES} />
      </Group>
      <Rows
        label="Recordings"
        query={query}
        keyOf={({ id }) => id}
        columns={[
          { title: 'Notification', cell: (one) => <Entry title={one.name} note={one.channel} /> },
          { title: 'Status', cell: (one) => <StatusBadge status={one.status} /> },
          { title: 'Event', minor: true, cell: (one) => <Cause of={one} /> },
          { title: 'Run', minor: true, cell: ({ run }) => run && <RunLink id={run} /> },
          { title: 'When', minor: true, cell: ({ at }) => <Time at={at} /> },
          { title: 'Details', actions: true, cell: (one) => <Open of={one} /> },
        ]}
        empty={
          <Empty
            icon={MailCheck}
            title={project || channel || status ? 'No recording matches' : 'No notifications yet'}
          >
            What a subscription or a workflow sends is recorded here.
          </Empty>
        }
      />
    </Page>
  );
}
