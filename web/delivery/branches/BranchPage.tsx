import { Tabs, TextInput } from '@mantine/core';
import { useNavigate, useParams } from '@tanstack/react-router';
import { Package, Plus, Trash2, Waypoints } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { useMe } from '../../access/me.ts';
import { api } from '../../api/client.ts';
import { useApi } from '../../api/queries.ts';
import { useSearch } from '../../frame/search.ts';
import { Tag } from '../../parts/cells.tsx';
import { Confirm } from '../../parts/Confirm.tsx';
import { blameName } from '../../parts/form-state.ts';
import { Waiting } from '../../parts/Loaded.tsx';
import { Page } from '../../parts/Page.tsx';
import { EditDocument } from '../shared/documents.tsx';
import { FormButton, pageButton } from '../shared/FormButton.tsx';
import { Crumbs } from '../shared/links.tsx';
import { LoadedPage } from '../shared/LoadedPage.tsx';
import type { Branch, BranchKey } from '../shared/types.ts';
import { BuildList } from './BuildList.tsx';

const DeliveryMap = lazy(() => import('../map/DeliveryMap.tsx'));

/** Also for a branch that has no document, or has gained stamps and levels since. */
function documentOf({ id: _id, stamps, levels, disabled, ...own }: Branch): { name: string } {
  const fields = {
    ...own,
    disabled: disabled || undefined,
    stamps: stamps.map(({ id: _, ...stamp }) => stamp),
    levels: levels.map(({ id: _, requires, ...level }) => ({
      ...level,
      requires: requires.length > 0 ? requires : undefined,
    })),
  };
  return JSON.parse(JSON.stringify(fields, (_, value: unknown) => value ?? undefined)) as { name: string };
}

function NewBuild({ params }: { params: BranchKey }): ReactNode {
  return (
    <FormButton
      title="New build"
      verb="Create build"
      button={pageButton(Plus, 'New build', true)}
      initial={{ name: '', release: '', description: '' }}
      save={({ name, release, description }) =>
        api('POST projects/:project/branches/:branch/builds', {
          params,
          body: { name, release: release || undefined, description: description || undefined },
        }).catch(blameName)
      }
    >
      {({ text }) => (
        <>
          <TextInput label="Name" required data-autofocus autoComplete="off" {...text('name')} />
          <TextInput
            label="Release"
            description="The label that people know it by, such as its version"
            {...text('release')}
          />
          <TextInput label="Description" {...text('description')} />
        </>
      )}
    </FormButton>
  );
}

function Buttons({ branch, params }: { branch: Branch; params: BranchKey }): ReactNode {
  const me = useMe();
  const navigate = useNavigate();
  const { project } = params;
  return (
    <>
      {me.may('manage', project) && (
        <Confirm
          leftSection={<Trash2 />}
          question={`Delete the branch ${branch.name}?`}
          consequence="Its builds go with it, and their validations, promotions and deployments. This cannot be undone."
          verb="Delete"
          action={async () => {
            await api('DELETE projects/:project/branches/:branch', { params });
            await navigate({ to: '/branches', search: { project } });
          }}
        >
          Delete
        </Confirm>
      )}
      {me.may('edit', project) && <EditDocument kind="Branch" saved={documentOf(branch)} />}
      {me.may('launch', project) && !branch.disabled && <NewBuild params={params} />}
    </>
  );
}

export default function BranchPage(): ReactNode {
  const params = useParams({ from: '/branches/$project/$branch' });
  const [{ view }, change] = useSearch();
  return (
    <LoadedPage what="Branch" query={useApi('GET projects/:project/branches/:branch', { params })}>
      {(branch) => (
        <Page
          title={branch.name}
          above={<Crumbs project={branch.project} />}
          badge={branch.disabled && <Tag tone="notable">Disabled</Tag>}
          description={branch.description}
          actions={<Buttons branch={branch} params={params} />}
        >
          <Tabs
            value={view === 'map' ? 'map' : 'builds'}
            onChange={(chosen) => change({ view: chosen === 'map' ? chosen : undefined })}
            keepMounted={false}
          >
            <Tabs.List aria-label="Views of the branch" mb="md">
              <Tabs.Tab value="builds" leftSection={<Package />}>
                Builds
              </Tabs.Tab>
              <Tabs.Tab value="map" leftSection={<Waypoints />}>
                Delivery map
              </Tabs.Tab>
            </Tabs.List>
            <Tabs.Panel value="builds">
              <BuildList branch={branch} />
            </Tabs.Panel>
            <Tabs.Panel value="map">
              <Suspense fallback={<Waiting />}>
                <DeliveryMap params={params} />
              </Suspense>
            </Tabs.Panel>
          </Tabs>
        </Page>
      )}
    </LoadedPage>
  );
}
