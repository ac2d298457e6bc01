import type { ReactNode } from 'react';
import { useSearch } from '../frame/search.ts';
import { ProjectFilter } from '../parts/address-filters.tsx';
import { Page } from '../parts/Page.tsx';
import { TriggerRows } from './TriggerRows.tsx';

export default function TriggersPage(): ReactNode {
  const [search] = useSearch();
  return (
    <Page
      title="Triggers"
      description="The schedules, webhooks and events that start workflows."
      actions={<ProjectFilter />}
    >
      <TriggerRows project={search.project} />
    </Page>
  );
}
