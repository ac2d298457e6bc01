import { Paper } from '@mantine/core';
import { Link, useNavigate, useParams } from '@tanstack/react-router';
import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../access/me.ts';
import { api } from '../api/client.ts';
import { useApi } from '../api/queries.ts';
import { Tag, Tags } from '../parts/cells.tsx';
import { Confirm } from '../parts/Confirm.tsx';
import { OutsideLink, RunLink } from '../parts/links.tsx';
import { Loaded } from '../parts/Loaded.tsx';
import { Page, Section } from '../parts/Page.tsx';
import { Time } from '../parts/time.tsx';
import { Facts, Values } from '../parts/Value.tsx';
import { descriptionOf, type Entity, KIND_TITLES, titleOf } from './entity.ts';
import { Scorecard } from './Scorecard.tsx';

const RELATIONS: Record<Entity['relations'][number]['type'], string> = {
  dependsOn: 'Depends on',
  ownedBy: 'Owned by',
  partOf: 'Part of',
  providesApi: 'Provides',
  consumesApi: 'Consumes',
};

/** A target is an id, or a name that the list can find. */
function Target({ of }: { of: string }): ReactNode {
  return /^[\da-f-]{36}$/i.test(of) ? (
    <Link className="link" to="/catalog/$id" params={{ id: of }}>
      {of}
    </Link>
  ) : (
    <Link className="link" to="/catalog" search={{ q: of.split(/[:/]/).at(-1) }}>
      {of}
    </Link>
  );
}

function About({ entity }: { entity: Entity }): ReactNode {
  const { source, docsUrl, tags, links, relations } = entity;
  const lines = (items: ReactNode[]): ReactNode =>
    items.length > 0 && items.map((item, at) => <div key={at}>{item}</div>);
  const registered = (
    <>
      <Time at={entity.registeredAt} /> by {entity.registeredBy}, in run <RunLink id={entity.run} />
    </>
  );
  return (
    <Facts
      facts={[
        ['Owner', entity.ownerRef],
        ['Lifecycle', entity.lifecycle],
        ['Project', entity.project],
        ['Tags', tags.length > 0 && <Tags of={tags} />],
        ['Repository', source && <OutsideLink url={source.repoUrl} />],
        ['Folder', source?.path !== '/' && source?.path],
        ['Documentation', docsUrl && <OutsideLink url={docsUrl} />],
        ['Links', lines(links.map(({ title, url }) => <OutsideLink url={url}>{title}</OutsideLink>))],
        ...Object.entries(RELATIONS).map(([type, title]): [string, ReactNode] => [
          title,
          lines(
            relations.filter((one) => one.type === type).map((one) => <Target of={one.target_entity_id} />),
          ),
        ]),
        ['Registered', registered],
      ]}
    />
  );
}

function Remove({ entity }: { entity: Entity }): ReactNode {
  const navigate = useNavigate();
  return (
    <Confirm
      leftSection={<Trash2 />}
      question={`Remove ${titleOf(entity)}?`}
      verb="Remove the entity"
      consequence="It leaves the catalogue with its scorecards’ results. Its repository is not touched."
      action={() =>
        api('DELETE entities/:id', { params: { id: entity.id } }).then(() => navigate({ to: '/catalog' }))
      }
    >
      Remove
    </Confirm>
  );
}

export default function EntityPage(): ReactNode {
  const params = useParams({ from: '/catalog/$id' });
  const query = useApi('GET entities/:id', { params });
  const me = useMe();
  const { data } = query;
  const above = (
    <Link className="link" to="/catalog">
      Entities
    </Link>
  );
  return (
    <Page
      title={data ? titleOf(data) : 'Entity'}
      above={above}
      badge={data && <Tag>{KIND_TITLES[data.kind]}</Tag>}
      description={data && descriptionOf(data)}
      actions={data && me.may('edit', data.project) && <Remove entity={data} />}
    >
      <Loaded query={query}>
        {(entity) => {
          const { annotations, scm, spec } = entity;
          const details = Object.entries({ annotations, scm, spec }).filter(
            ([, map]) => Object.keys(map).length > 0,
          );
          return (
            <>
              <Paper withBorder p="md" component="section" aria-label="About the entity">
                <About entity={entity} />
              </Paper>
              {entity.scorecards.map((score) => (
                <Scorecard key={score.name} entity={entity} score={score} />
              ))}
              {details.length > 0 && (
                <Section title="Details">
                  <Paper withBorder p="md">
                    <Values values={Object.fromEntries(details)} />
                  </Paper>
                </Section>
              )}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
