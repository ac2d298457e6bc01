import { Button, MultiSelect } from '@mantine/core';
import { Activity, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { RUN_STATUSES } from '../../src/workflow/status.ts';
import { LIVE, useAll, usePages } from '../api/queries.ts';
import { useSearch } from '../frame/search.ts';
import { ChoiceFilter, ProjectFilter, TextFilter } from '../parts/address-filters.tsx';
import { Filters } from '../parts/Filters.tsx';
import { ButtonLink } from '../parts/links.tsx';
import { Empty } from '../parts/Page.tsx';
import { SearchBox } from '../parts/SearchBox.tsx';
import { startOf } from '../parts/time.tsx';
import { ORIGINS } from './origin.ts';
import { RunRows } from './RunRows.tsx';

/** Runs, with filters that are kept in the address. Child runs are left out unless asked for. */
export function RunList({ withChildren }: { withChildren?: boolean }): ReactNode {
  const [search, change] = useSearch();
  const { status, workflow, project, actor, trigger, from, to } = search;
  const filters = { status, workflow, project, actor, trigger, from, to };
  const count = Object.values(filters).filter(Boolean).length;
  const parent = withChildren || workflow || trigger ? undefined : 'none';
  const query = usePages('GET runs', {
    query: {
      status,
      workflow,
      project,
      actor,
      trigger,
      parent,
      since: startOf(from),
      until: startOf(to, 1),
      limit: 50,
    },
    ...LIVE,
  });
  const names = useAll('GET workflows', { query: { project } }).data?.map(({ name }) => name) ?? [];

  const clear = (
    <Button
      variant="default"
      onClick={() => change(Object.fromEntries(Object.keys(filters).map((key) => [key, undefined])))}
    >
      Clear the filters
    </Button>
  );
  const empty =
    count > 0 ? (
      <Empty icon={SearchX} title="No run fits" action={clear}>
        Finished runs are kept only as long as the retention setting says.
      </Empty>
    ) : (
      <Empty
        icon={Activity}
        title="No runs yet"
        action={<ButtonLink to="/workflows">Open the catalogue</ButtonLink>}
      >
        Launch a workflow, and follow it here.
      </Empty>
    );
  return (
    <>
      <Filters count={count}>
        <ChoiceFilter
          by="workflow"
          label="Workflow"
          placeholder="Any"
          searchable
          limit={100}
          data={[...new Set([...names, ...(workflow ? [workflow] : [])])]}
        />
        <MultiSelect
          label="Status"
          placeholder={status ? undefined : 'Any'}
          data={RUN_STATUSES as readonly string[]}
          value={status?.split(',') ?? []}
          onChange={(chosen) => change({ status: chosen.join() })}
        />
        <ProjectFilter label="Project" placeholder="Any" />
        <ChoiceFilter by="trigger" label="Trigger" placeholder="Any" data={[...ORIGINS.keys()]} />
        <SearchBox
          label="Launched by"
          placeholder="Anyone"
          value={actor}
          onChange={(name) => change({ actor: name.toLowerCase() })}
        />
        <TextFilter by="from" label="From" type="date" />
        <TextFilter by="to" label="To" type="date" />
      </Filters>
      <RunRows label="Runs" query={query} empty={empty} />
    </>
  );
}
