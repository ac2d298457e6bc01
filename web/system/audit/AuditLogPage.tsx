import { Button, Drawer, Group, Menu } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import { ChevronDown, Download, ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { urlOf } from '../../api/client.ts';
import { usePages } from '../../api/queries.ts';
import { useSearch } from '../../frame/search.ts';
import { Entry } from '../../parts/cells.tsx';
import { RunLink } from '../../parts/links.tsx';
import { Empty, Page } from '../../parts/Page.tsx';
import { Rows } from '../../parts/Rows.tsx';
import { StatusIcon } from '../../parts/Status.tsx';
import { Time } from '../../parts/time.tsx';
import { AuditFilters } from './AuditFilters.tsx';
import { type AuditEntry, EntryDetails, outcomeOf } from './EntryDetails.tsx';
import { type AuditQuery, auditQueryOf } from './filters.ts';

const FORMATS = { csv: 'CSV', jsonl: 'JSON lines' };

function ExportMenu({ query }: { query: AuditQuery }): ReactNode {
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button variant="default" leftSection={<Download />} rightSection={<ChevronDown />}>
          Export
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {Object.entries(FORMATS).map(([format, title]) => (
          <Menu.Item
            key={format}
            component="a"
            download
            href={urlOf('GET audit/export', { query: { ...query, format } })}
          >
            {title}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

function Summary({ entry }: { entry: AuditEntry }): ReactNode {
  const link = (
    <Link
      className="link"
      to="."
      search={(search) => ({ ...search, entry: entry.id })}
      replace
      resetScroll={false}
    >
      {entry.action}
    </Link>
  );
  return (
    <Group gap="sm" wrap="nowrap">
      <StatusIcon status={outcomeOf(entry)} size={16} />
      <Entry title={link} tags={entry.target} />
    </Group>
  );
}

export default function AuditLogPage(): ReactNode {
  const [search, setSearch] = useSearch();
  const query = auditQueryOf(search);
  return (
    <Page
      title="Audit log"
      description="Who did what, and what each step gave. No entry is ever changed or deleted."
      actions={<ExportMenu query={query} />}
    >
      <AuditFilters />
      <Rows
        label="Audit log"
        query={usePages('GET audit', { query: { ...query, limit: 50 } })}
        keyOf={({ id }) => id}
        columns={[
          { title: 'Action and target', cell: (entry) => <Summary entry={entry} /> },
          { title: 'Actor', width: '24%', cell: ({ actor }) => <span className="prose">{actor}</span> },
          { title: 'Project', minor: true, cell: ({ project }) => project },
          { title: 'Run', minor: true, cell: ({ run }) => run && <RunLink id={run} /> },
          { title: 'Time', cell: ({ at }) => <Time at={at} /> },
        ]}
        empty={
          <Empty icon={ScrollText} title="No entry matches">
            An action, an actor or a target matches only by its whole name. Check them, or clear the filters.
          </Empty>
        }
      />
      <Drawer
        opened={search.entry !== undefined}
        onClose={() => setSearch({ entry: undefined })}
        title={<b>Audit entry</b>}
        position="right"
        size="lg"
        closeButtonProps={{ 'aria-label': 'Close' }}
        transitionProps={{ duration: 0 }}
      >
        {search.entry && <EntryDetails id={search.entry} run={search.run} />}
      </Drawer>
    </Page>
  );
}
