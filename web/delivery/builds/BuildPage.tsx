import { Paper, Text } from '@mantine/core';
import { useParams } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { LIVE, useApi } from '../../api/queries.ts';
import { Muted } from '../../parts/cells.tsx';
import { Page, Section } from '../../parts/Page.tsx';
import { Rows } from '../../parts/Rows.tsx';
import { Time } from '../../parts/time.tsx';
import { Facts, Value } from '../../parts/Value.tsx';
import { DeploymentRows } from '../deployments/DeploymentRows.tsx';
import { BuildLink, Crumbs } from '../shared/links.tsx';
import { LoadedPage } from '../shared/LoadedPage.tsx';
import { PromotionToken } from '../shared/marks.tsx';
import type { Build, BuildKey } from '../shared/types.ts';
import { BuildButtons } from './BuildButtons.tsx';
import { ValidationRows } from './ValidationRows.tsx';

const none = (text: string): ReactNode => (
  <Text size="sm" c="dimmed">
    {text}
  </Text>
);

function About({ build: { name, commit, meta, links } }: { build: Build }): ReactNode {
  const me = useMe();
  const dependencies = links.map(({ qualifier, ...key }, index) => {
    const path = `${key.project} / ${key.branch} / ${key.build}`;
    return (
      <div key={index}>
        {me.may('view', key.project) ? <BuildLink of={key}>{path}</BuildLink> : path}{' '}
        <Muted>{qualifier}</Muted>
      </div>
    );
  });
  return (
    <Paper withBorder p="md">
      <Facts
        facts={[
          ['Name', name],
          ['Commit', commit && <Value value={commit} />],
          ['Depends on', links.length > 0 && dependencies],
          ...Object.entries(meta).map(([key, text]) => [key, <Value value={text} />] as const),
        ]}
      />
    </Paper>
  );
}

function Details({ build }: { build: Build }): ReactNode {
  const { project, branch, name, release, description, createdBy, createdAt } = build;
  const key: BuildKey = { project, branch, build: name };
  const newestFirst = <Row,>(rows: Row[]): { data: Row[]; error: null } => ({
    data: rows.toReversed(),
    error: null,
  });
  return (
    <Page
      title={`Build ${release ?? name}`}
      above={<Crumbs project={project} branch={branch} />}
      description={
        <div className="byline">
          {description && <span className="prose">{description}</span>}
          <span>
            Created by {createdBy} <Time at={createdAt} />
          </span>
        </div>
      }
      actions={<BuildButtons params={key} />}
    >
      <Section title="Promotions">
        <Rows
          label="Promotions"
          query={newestFirst(build.promotions)}
          keyOf={({ id }) => String(id)}
          columns={[
            { title: 'Level', width: '25%', cell: (one) => <PromotionToken of={one} /> },
            {
              title: 'Description',
              minor: true,
              cell: (one) => <span className="prose">{one.description}</span>,
            },
            { title: 'By', width: '15%', minor: true, cell: (one) => one.createdBy },
            { title: 'When', width: '15%', cell: (one) => <Time at={one.createdAt} /> },
          ]}
          empty={none('It has reached no level.')}
        />
      </Section>
      <Section title="Validations">
        <ValidationRows
          project={project}
          query={newestFirst(build.validations)}
          empty={none('It has not been validated.')}
        />
      </Section>
      <Section title="Deployments">
        <DeploymentRows
          of="build"
          query={newestFirst(build.deployments)}
          empty={none('It has not been deployed.')}
        />
      </Section>
      <Section title="About the build">
        <About build={build} />
      </Section>
    </Page>
  );
}

export default function BuildPage(): ReactNode {
  const params = useParams({ from: '/branches/$project/$branch/builds/$build' });
  const query = useApi('GET projects/:project/branches/:branch/builds/:build', { params, ...LIVE });
  return (
    <LoadedPage what="Build" query={query}>
      {(build) => <Details build={build} />}
    </LoadedPage>
  );
}
