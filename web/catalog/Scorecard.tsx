import { Button, Group, Text } from '@mantine/core';
import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../access/me.ts';
import { api } from '../api/client.ts';
import { useChange } from '../api/queries.ts';
import type { Reply } from '../api/types.ts';
import { Entry, Muted, Tag } from '../parts/cells.tsx';
import { Problem } from '../parts/Loaded.tsx';
import { Section } from '../parts/Page.tsx';
import { Rows } from '../parts/Rows.tsx';
import { Time } from '../parts/time.tsx';
import type { Entity } from './entity.ts';

type Score = Reply<'GET entities/:id'>['scorecards'][number];
type Result = NonNullable<Score['evaluation']>['results'][number];

function Verdict({ result: { pass, error } }: { result: Result }): ReactNode {
  if (error !== undefined) return <Tag tone="notable">Not checked</Tag>;
  return pass === null ? (
    <Tag>Does not apply</Tag>
  ) : (
    <Tag tone={pass ? 'good' : 'bad'}>{pass ? 'Met' : 'Not met'}</Tag>
  );
}

async function evaluate({ id, project }: Entity, scorecardId: string): Promise<void> {
  const body = { project: project ?? undefined, input: { entityId: id, scorecardId, force: true } };
  const run = await api('POST actions/:id/runs', { params: { id: 'scorecards.evaluate' }, body });
  const { error } = await api('GET runs/:id', { params: { id: run.id }, query: { wait: '50s' } });
  if (error !== null) throw new Error(error);
}

export function Scorecard({ entity, score }: { entity: Entity; score: Score }): ReactNode {
  const { name, description, levels, evaluation } = score;
  const change = useChange(() => evaluate(entity, name));
  const again = useMe().may('edit', entity.project) && (
    <Button
      variant="default"
      size="xs"
      leftSection={<RefreshCw size={14} />}
      aria-label={`Evaluate ${name}`}
      loading={change.isPending}
      onClick={() => change.mutate()}
    >
      Evaluate
    </Button>
  );
  const results = evaluation?.results.toSorted((a, b) => levels.indexOf(a.level) - levels.indexOf(b.level));
  return (
    <Section title={`Scorecard ${name}`} actions={again}>
      <Problem error={change.error} title="It could not be evaluated" />
      <Group gap="xs">
        {evaluation && (
          <Tag tone={evaluation.level ? 'good' : undefined}>{evaluation.level ?? 'No level'}</Tag>
        )}
        <Text size="sm" c="dimmed">
          {description && `${description} · `}
          {evaluation && (
            <>
              Evaluated <Time at={evaluation.evaluatedAt} />
            </>
          )}
        </Text>
      </Group>
      <Rows
        label={`Rules of ${name}`}
        query={{ data: results ?? [], error: null }}
        keyOf={({ ruleId }) => ruleId}
        columns={[
          {
            title: 'Rule',
            cell: ({ ruleTitle, details, error }) => <Entry title={ruleTitle} note={error ?? details} />,
          },
          { title: 'Level', width: '20%', cell: ({ level }) => level },
          { title: 'Result', width: '20%', cell: (result) => <Verdict result={result} /> },
        ]}
        empty={<Muted>It has not been evaluated yet.</Muted>}
      />
    </Section>
  );
}
