import { Group, Text } from '@mantine/core';
import type { ComponentProps, ReactNode } from 'react';
import type { RunSummary } from '../api/types.ts';
import { RunLink, shortId } from '../parts/links.tsx';
import { Rows } from '../parts/Rows.tsx';
import { StatusIcon } from '../parts/Status.tsx';
import { Duration, Time } from '../parts/time.tsx';
import { originOf } from './origin.ts';

function Heading({ run: { id, title, workflow, status, error } }: { run: RunSummary }): ReactNode {
  return (
    <Group gap="xs" wrap="nowrap" align="flex-start">
      <StatusIcon status={status} size={20} />
      <div>
        <RunLink id={id}>
          {title ?? workflow}{' '}
          <Text span inherit c="dimmed" fw={400} className="figure">
            {shortId(id)}
          </Text>
        </RunLink>
        {status === 'failed' && (
          <Text size="xs" c="dimmed" lineClamp={2} className="prose">
            {error}
          </Text>
        )}
      </div>
    </Group>
  );
}

export function RunRows(
  props: Pick<ComponentProps<typeof Rows<RunSummary>>, 'label' | 'query' | 'empty'>,
): ReactNode {
  const hasProjects = props.query.data?.some(({ project }) => project !== null) === true;
  return (
    <Rows<RunSummary>
      {...props}
      keyOf={({ id }) => id}
      columns={[
        { title: 'Run', cell: (run) => <Heading run={run} /> },
        hasProjects && { title: 'Project', minor: true, width: '10%', cell: ({ project }) => project },
        { title: 'Origin', minor: true, width: '19%', cell: originOf },
        { title: 'When', width: '12%', cell: ({ createdAt }) => <Time at={createdAt} /> },
        {
          title: 'Duration',
          minor: true,
          width: '8%',
          cell: ({ startedAt, finishedAt }) => <Duration from={startedAt} to={finishedAt} />,
        },
      ]}
    />
  );
}
