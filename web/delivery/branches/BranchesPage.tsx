import { Code } from '@mantine/core';
import { GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { LIVE, usePages } from '../../api/queries.ts';
import type { Item } from '../../api/types.ts';
import { useSearch } from '../../frame/search.ts';
import { ProjectFilter } from '../../parts/address-filters.tsx';
import { Entry, Muted, Tag } from '../../parts/cells.tsx';
import { Empty, Page } from '../../parts/Page.tsx';
import { Rows } from '../../parts/Rows.tsx';
import { Time } from '../../parts/time.tsx';
import { NewDocument } from '../shared/documents.tsx';
import { BranchLink, BuildLink, labelOf } from '../shared/links.tsx';
import { PromotionToken } from '../shared/marks.tsx';

interface Props {
  of: Item<'GET branches'>;
}

function Summary({ of: { project, name, description, disabled } }: Props): ReactNode {
  return (
    <Entry
      icon={GitBranch}
      title={<BranchLink of={{ project, branch: name }}>{`${project} / ${name}`}</BranchLink>}
      tags={disabled && <Tag tone="notable">Disabled</Tag>}
      note={description}
    />
  );
}

function LatestBuild({ of: { latestBuild: build } }: Props): ReactNode {
  if (!build) return <Muted>None</Muted>;
  return (
    <Entry title={<BuildLink of={{ ...build, build: build.name }} />} note={<Time at={build.createdAt} />} />
  );
}

function Promotions({ of: { promotions } }: Props): ReactNode {
  return (
    <div className="tokens">
      {promotions.map((one) => (
        <PromotionToken key={one.id} of={one}>
          <Muted>{labelOf(one)}</Muted>
        </PromotionToken>
      ))}
    </div>
  );
}

export default function BranchesPage(): ReactNode {
  const [{ project }] = useSearch();
  const query = usePages('GET branches', { query: { project }, ...LIVE });
  return (
    <Page
      title="Branches"
      description="Each project's lines of builds, and how far the latest have come."
      actions={
        <>
          <ProjectFilter w={180} />
          <NewDocument kind="Branch" />
        </>
      }
    >
      <Rows
        label="Branches"
        query={query}
        keyOf={({ id }) => String(id)}
        columns={[
          { title: 'Branch', cell: (branch) => <Summary of={branch} /> },
          { title: 'Latest build', minor: true, cell: (branch) => <LatestBuild of={branch} /> },
          { title: 'Latest promotions', cell: (branch) => <Promotions of={branch} /> },
        ]}
        empty={
          <Empty icon={GitBranch} title="No branches yet">
            {useMe().maySomewhere('launch') ? (
              <>
                A branch comes with its first build: <Code>signalbox build create shop/main/1 --create</Code>
              </>
            ) : (
              'They appear once your projects report their builds.'
            )}
          </Empty>
        }
      />
    </Page>
  );
}
