import './deployments.css';
import { Group, Paper, Text, Title } from '@mantine/core';
import { Pencil, Server, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { api } from '../../api/client.ts';
import { LIVE, useApi } from '../../api/queries.ts';
import { useSearch } from '../../frame/search.ts';
import { ProjectFilter } from '../../parts/address-filters.tsx';
import { rowButton, Tags } from '../../parts/cells.tsx';
import { Confirm } from '../../parts/Confirm.tsx';
import { Loaded } from '../../parts/Loaded.tsx';
import { Empty, Page } from '../../parts/Page.tsx';
import { EditDocument, NewDocument } from '../shared/documents.tsx';
import { SlotLink } from '../shared/links.tsx';
import type { Environment } from '../shared/types.ts';
import { SlotState } from './SlotState.tsx';

function Buttons({ environment: { slots, ...saved } }: { environment: Environment }): ReactNode {
  const { name } = saved;
  return (
    <Group gap={0} ml="auto" wrap="nowrap">
      <EditDocument kind="Environment" saved={saved} button={rowButton(Pencil, 'Edit', name)} />
      {slots.length === 0 && (
        <Confirm
          {...rowButton(Trash2, 'Delete', name)}
          question={`Delete the environment ${name}?`}
          consequence="No project may have a slot in it."
          verb="Delete"
          action={() => api('DELETE documents/:kind/:name', { params: { kind: 'Environment', name } })}
        />
      )}
    </Group>
  );
}

function Column({ environment }: { environment: Environment }): ReactNode {
  const { name, description, tags = [], slots } = environment;
  return (
    <Paper withBorder component="section" aria-label={name} className="environment">
      <header>
        <Group gap="xs">
          <Server className="muted" />
          <Title order={2}>{name}</Title>
          {tags.length > 0 && <Tags of={tags} />}
          {useMe().isAdmin && <Buttons environment={environment} />}
        </Group>
        {description && <div className="note prose">{description}</div>}
      </header>
      <ul className="divided">
        {slots.map((slot) => (
          <li key={`${slot.project} ${slot.name}`}>
            <Title order={3} mb={6}>
              <SlotLink project={slot.project} slot={slot.name}>
                {slot.name.replace(/^[^/]+/, () => slot.project)}
              </SlotLink>
            </Title>
            <SlotState slot={slot} />
          </li>
        ))}
      </ul>
      {slots.length === 0 && (
        <Text size="sm" c="dimmed" p="md">
          No slots
        </Text>
      )}
    </Paper>
  );
}

export default function EnvironmentsPage(): ReactNode {
  const [{ project }] = useSearch();
  const query = useApi('GET environments', { query: { project }, ...LIVE });
  return (
    <Page
      title="Environments"
      description="Where builds are deployed. A project has a slot in each environment that it runs in."
      actions={
        <>
          <ProjectFilter w={180} />
          <NewDocument kind="Environment" />
          {Boolean(query.data?.items.length) && <NewDocument kind="Slot" />}
        </>
      }
    >
      <Loaded query={query}>
        {({ items: environments }) =>
          environments.length === 0 ? (
            <Empty icon={Server} title="No environments yet">
              An administrator creates them, such as staging and production. Then each project adds its slots.
            </Empty>
          ) : (
            <div className="environments">
              {environments.map((one) => (
                <Column key={one.name} environment={one} />
              ))}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
