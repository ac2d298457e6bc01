import { Link } from '@tanstack/react-router';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Action } from '../../api/actions.ts';
import { useAll } from '../../api/queries.ts';
import { Marked } from '../../forms/Marked.tsx';
import { useSearch } from '../../frame/search.ts';
import { matches, SearchFilter } from '../../parts/address-filters.tsx';
import { Entry, Tag } from '../../parts/cells.tsx';
import { Empty, Page } from '../../parts/Page.tsx';
import { Rows } from '../../parts/Rows.tsx';
import { fieldsOf } from './fields.ts';

function textsOf({ id, description, input, output }: Action): string[] {
  return [id, description, ...[input, output].flatMap((schema) => fieldsOf(schema).map(({ name }) => name))];
}

function Summary({ action: { id, description, runsCode } }: { action: Action }): ReactNode {
  const link = (
    <Link className="link" to="/information/actions/$id" params={{ id }}>
      {id}
    </Link>
  );
  return (
    <Entry
      title={link}
      tags={runsCode && <Tag tone="notable">Runs code</Tag>}
      note={<Marked text={description} />}
    />
  );
}

export default function ActionsPage(): ReactNode {
  const [{ q }] = useSearch();
  const { data, error } = useAll('GET actions');
  return (
    <Page title="Actions" description="What a step can do on this server, built in or from a plugin.">
      <SearchFilter aria-label="Search actions" placeholder="Search actions and their fields" maw={400} />
      <Rows
        label="Actions"
        query={{ data: data?.filter((action) => matches(q, textsOf(action))), error }}
        keyOf={({ id }) => id}
        columns={[{ title: 'Action', cell: (action) => <Summary action={action} /> }]}
        empty={
          <Empty icon={SearchX} title="No action matches">
            Try other words. An administrator can add actions with a plugin.
          </Empty>
        }
      />
    </Page>
  );
}
