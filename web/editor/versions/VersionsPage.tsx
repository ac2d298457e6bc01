import './versions.css';
import { Badge, Paper } from '@mantine/core';
import { Link, useParams } from '@tanstack/react-router';
import { Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { useAll } from '../../api/queries.ts';
import type { Card } from '../../api/types.ts';
import { useSearch } from '../../frame/search.ts';
import { ButtonLink, ofWorkflow, WorkflowLink } from '../../parts/links.tsx';
import { Loaded } from '../../parts/Loaded.tsx';
import { Page } from '../../parts/Page.tsx';
import { Time } from '../../parts/time.tsx';
import { Comparison } from './Comparison.tsx';

function History({ versions }: { versions: Card[] }): ReactNode {
  const [search, setSearch] = useSearch();
  const named = (number: string | undefined): number | undefined =>
    versions.find(({ version }) => `${version}` === number)?.version;
  const to = named(search.to) ?? versions[0]!.version;
  const from =
    search.from === undefined ? versions.find(({ version }) => version < to)?.version : named(search.from);
  return (
    <div className="versions">
      <Paper withBorder component="nav" aria-label="Versions">
        {versions.map(({ version, savedBy, savedAt }, index) => (
          <button
            key={version}
            type="button"
            aria-current={version === to}
            onClick={() => setSearch({ from: undefined, to: `${version}` })}
          >
            <b>Version {version}</b>{' '}
            {index === 0 && (
              <Badge component="span" size="sm">
                Current
              </Badge>
            )}{' '}
            <small>
              {savedBy} · <Time at={savedAt} />
            </small>
          </button>
        ))}
      </Paper>
      <Comparison versions={versions} from={from} to={to} />
    </div>
  );
}

export default function VersionsPage(): ReactNode {
  const me = useMe();
  const { name } = useParams({ from: '/workflows/$name/versions' });
  const [{ project }] = useSearch();
  const query = useAll('GET workflows/:name/versions', { params: { name }, query: { project } });
  const current = query.data?.[0];
  return (
    <Page
      title={`Versions of ${current?.title ?? name}`}
      above={
        <>
          <Link className="link" to="/workflows">
            Catalogue
          </Link>
          <WorkflowLink name={name} project={project} />
        </>
      }
      actions={
        current &&
        me.may('edit', current.project) && (
          <ButtonLink
            variant="default"
            leftSection={<Pencil />}
            to="/workflows/$name/edit"
            {...ofWorkflow(current)}
          >
            Edit
          </ButtonLink>
        )
      }
    >
      <Loaded query={query}>{(versions) => <History versions={versions} />}</Loaded>
    </Page>
  );
}
