import { Code, Group, Stack } from '@mantine/core';
import { Package, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { LIVE, usePages } from '../../api/queries.ts';
import { useSearch } from '../../frame/search.ts';
import { ChoiceFilter, SearchFilter } from '../../parts/address-filters.tsx';
import { Entry, Muted } from '../../parts/cells.tsx';
import { Empty } from '../../parts/Page.tsx';
import { Rows } from '../../parts/Rows.tsx';
import { Time } from '../../parts/time.tsx';
import { clamp } from '../shared/clamp.ts';
import { BuildLink } from '../shared/links.tsx';
import { DeploymentToken, PromotionToken, VALIDATION_LOOKS, ValidationToken } from '../shared/marks.tsx';
import type { Branch, Build } from '../shared/types.ts';

const MOST_STAMPS = 6;

interface Props {
  build: Build;
  branch: Branch;
}

function Summary({ build }: Pick<Props, 'build'>): ReactNode {
  const { name, release, description } = build;
  return (
    <Entry
      title={<BuildLink of={{ ...build, build: name }} />}
      tags={release && <span className="note">{name}</span>}
      note={description}
    />
  );
}

function Validations({ build, branch }: Props): ReactNode {
  const latest = branch.stamps.flatMap(
    ({ name }) => build.validations.findLast(({ stamp }) => stamp === name) ?? [],
  );
  const { shown, hidden } = clamp(latest, MOST_STAMPS, ({ status }) => VALIDATION_LOOKS[status].status);
  return (
    <div className="tokens">
      {shown.map((one) => (
        <ValidationToken key={one.id} of={one} />
      ))}
      {hidden.length > 0 && <Muted>+{hidden.length} more</Muted>}
    </div>
  );
}

function Promotions({ build, branch }: Props): ReactNode {
  const latest = branch.levels.flatMap(
    ({ name }) => build.promotions.findLast(({ level }) => level === name) ?? [],
  );
  return (
    <div className="tokens">
      {latest.map((one) => (
        <PromotionToken key={one.id} of={one} />
      ))}
    </div>
  );
}

function Deployments({ build }: Pick<Props, 'build'>): ReactNode {
  return (
    <div className="tokens">
      {[...new Map(build.deployments.map((one) => [one.slot, one]))].map(([slot, one]) => (
        <DeploymentToken key={slot} of={one}>
          {slot}
        </DeploymentToken>
      ))}
    </div>
  );
}

export function BuildList({ branch }: Pick<Props, 'branch'>): ReactNode {
  const [{ q: search, level }] = useSearch();
  const { project, name, levels } = branch;
  const query = usePages('GET projects/:project/branches/:branch/builds', {
    params: { project, branch: name },
    query: { search, level },
    ...LIVE,
  });
  const empty =
    search || level ? (
      <Empty icon={SearchX} title="No build matches">
        Try other words, or clear a filter.
      </Empty>
    ) : (
      <Empty icon={Package} title="No builds yet">
        CI adds one with <Code>{`signalbox build create ${project}/${name}/NAME`}</Code>
      </Empty>
    );
  return (
    <Stack>
      <Group gap="xs">
        <SearchFilter aria-label="Search builds" placeholder="Name or release" flex="1 1 9rem" maw={320} />
        <ChoiceFilter
          by="level"
          aria-label="Level"
          placeholder="Any level"
          w={170}
          data={levels.map((one) => one.name)}
        />
      </Group>
      <Rows
        label="Builds"
        query={query}
        keyOf={({ id }) => String(id)}
        columns={[
          { title: 'Build', cell: (build) => <Summary build={build} /> },
          { title: 'Validations', minor: true, cell: (build) => <Validations {...{ build, branch }} /> },
          { title: 'Promotions', cell: (build) => <Promotions {...{ build, branch }} /> },
          { title: 'Deployments', minor: true, cell: (build) => <Deployments build={build} /> },
          { title: 'Created', minor: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
        ]}
        empty={empty}
      />
    </Stack>
  );
}
