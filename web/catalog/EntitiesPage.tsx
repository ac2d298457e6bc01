import { Group } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import { Component, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePages } from '../api/queries.ts';
import { useSearch } from '../frame/search.ts';
import { ChoiceFilter, ProjectFilter, SearchFilter } from '../parts/address-filters.tsx';
import { Entry, Muted, Tag, Tags } from '../parts/cells.tsx';
import { Empty, Page } from '../parts/Page.tsx';
import { Rows } from '../parts/Rows.tsx';
import { descriptionOf, type Entity, KIND_TITLES, titleOf } from './entity.ts';

const KINDS = Object.entries(KIND_TITLES).map(([value, label]) => ({ value, label }));

function Summary({ entity }: { entity: Entity }): ReactNode {
  const link = (
    <Link className="link" to="/catalog/$id" params={{ id: entity.id }}>
      {titleOf(entity)}
    </Link>
  );
  return <Entry title={link} tags={<Tag>{KIND_TITLES[entity.kind]}</Tag>} note={descriptionOf(entity)} />;
}

export default function EntitiesPage(): ReactNode {
  const [{ q: search, kind, project }] = useSearch();
  const query = usePages('GET entities', { query: { search, kind, project } });
  const empty =
    (search ?? kind ?? project) ? (
      <Empty icon={SearchX} title="No entity matches">
        Try other words, or clear a filter.
      </Empty>
    ) : (
      <Empty icon={Component} title="No entity yet">
        A workflow adds one with the action catalog.registerEntity.
      </Empty>
    );
  return (
    <Page
      title="Entities"
      description="The services, libraries and resources that workflows have registered."
    >
      <Group gap="xs">
        <SearchFilter aria-label="Search entities" placeholder="Search" flex="1 1 14rem" maw={400} />
        <ChoiceFilter by="kind" aria-label="Kind" placeholder="All kinds" data={KINDS} />
        <ProjectFilter />
      </Group>
      <Rows
        label="Entities"
        query={query}
        keyOf={({ id }) => id}
        columns={[
          { title: 'Entity', cell: (entity) => <Summary entity={entity} /> },
          { title: 'Owner', cell: ({ ownerRef }) => ownerRef ?? <Muted>None</Muted> },
          { title: 'Lifecycle', minor: true, cell: ({ lifecycle }) => lifecycle },
          { title: 'Project', minor: true, cell: (entity) => entity.project ?? <Muted>None</Muted> },
          {
            title: 'Scorecards',
            minor: true,
            cell: ({ levels }) => (
              <Tags of={levels.map(({ scorecard, level }) => `${scorecard}: ${level ?? 'no level'}`)} />
            ),
          },
        ]}
        empty={empty}
      />
    </Page>
  );
}
