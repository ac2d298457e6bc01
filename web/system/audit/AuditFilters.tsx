import { Button, Checkbox, Group, Pill } from '@mantine/core';
import type { ReactNode } from 'react';
import { useSearch } from '../../frame/search.ts';
import { ChoiceFilter, ProjectFilter, TextFilter } from '../../parts/address-filters.tsx';
import { Filters } from '../../parts/Filters.tsx';
import { shortId } from '../../parts/links.tsx';
import { FILTERS } from './filters.ts';

export function AuditFilters(): ReactNode {
  const [search, setSearch] = useSearch();
  const count = FILTERS.filter((filter) => search[filter]).length;
  const below = (
    <Group justify="space-between" mih={26}>
      {search.run ? (
        <Pill
          size="md"
          withRemoveButton
          onRemove={() => setSearch({ run: undefined })}
          removeButtonProps={{ 'aria-label': 'Show all runs', 'aria-hidden': false, tabIndex: 0 }}
        >
          Only run {shortId(search.run)}
        </Pill>
      ) : (
        <Checkbox
          label="Only sign-ins and changes of configuration"
          checked={search.outsideRuns === 'true'}
          onChange={({ currentTarget }) =>
            setSearch({ outsideRuns: currentTarget.checked ? 'true' : undefined })
          }
        />
      )}
      {count > 0 && (
        <Button
          variant="subtle"
          size="compact-sm"
          onClick={() => setSearch(Object.fromEntries(FILTERS.map((filter) => [filter, undefined])))}
        >
          Clear filters
        </Button>
      )}
    </Group>
  );
  return (
    <Filters count={count} below={below}>
      <TextFilter by="action" label="Action" placeholder="run.launch" />
      <TextFilter by="actor" label="Actor" placeholder="Anyone" />
      <TextFilter by="target" label="Target" placeholder="Anything" />
      <ProjectFilter label="Project" right="manage" />
      <ChoiceFilter
        by="status"
        label="Outcome"
        placeholder="Any"
        data={['succeeded', 'failed', 'canceled']}
      />
      <TextFilter by="from" label="From" type="date" />
      <TextFilter by="to" label="To" type="date" />
    </Filters>
  );
}
