import { Bell, BellOff, Pause, Pencil, Play, Send, Trash2, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { api } from '../../api/client.ts';
import { useAll } from '../../api/queries.ts';
import { useSearch } from '../../frame/search.ts';
import { matches, ProjectFilter, SearchFilter } from '../../parts/address-filters.tsx';
import { Entry, rowButton, Tag, Tags } from '../../parts/cells.tsx';
import { ChangeButton } from '../../parts/ChangeButton.tsx';
import { Confirm } from '../../parts/Confirm.tsx';
import { WorkflowLink } from '../../parts/links.tsx';
import { Empty, Page } from '../../parts/Page.tsx';
import { Rows } from '../../parts/Rows.tsx';
import { saveDocument } from '../shared/DocumentForm.tsx';
import { EditDocument, NewDocument } from '../shared/documents.tsx';
import type { Subscription } from '../shared/types.ts';
import { SubscriptionFields } from './SubscriptionFields.tsx';

interface Props {
  of: Subscription;
}

function scopeOf({ project, branch, branches, level, stamp, keywords }: Subscription): string {
  const pattern = branches && [branches.includes.join(' or '), ...(branches.excludes ?? [])].join(', not ');
  const scope = [project ?? 'All projects', branch, pattern, level, stamp].filter(Boolean).join(' / ');
  return keywords ? `${scope}, with “${keywords}”` : scope;
}

function Summary({ of }: Props): ReactNode {
  const { name, disabled, managedBy } = of;
  const tags = (
    <>
      {disabled && <Tag tone="notable">Disabled</Tag>}
      {managedBy && <Tag>From {managedBy}</Tag>}
    </>
  );
  return <Entry icon={disabled ? BellOff : Bell} title={name} tags={tags} note={scopeOf(of)} />;
}

function Channel({ of: { project, workflow, action } }: Props): ReactNode {
  if (workflow === undefined) return <Entry icon={Send} title={action} />;
  const title =
    typeof workflow === 'string' ? <WorkflowLink name={workflow} project={project} /> : workflow.name;
  return <Entry icon={Workflow} title={title} />;
}

function Buttons({ of }: Props): ReactNode {
  const { name, project, disabled } = of;
  return (
    useMe().may('edit', project) && (
      <>
        <ChangeButton
          {...(disabled ? rowButton(Play, 'Enable', name) : rowButton(Pause, 'Disable', name))}
          action={() => saveDocument('Subscription', { ...of, disabled: disabled ? undefined : true })}
        />
        <EditDocument
          kind="Subscription"
          saved={of}
          fields={SubscriptionFields}
          button={rowButton(Pencil, 'Edit', name)}
        />
        <Confirm
          {...rowButton(Trash2, 'Delete', name)}
          question={`Delete the subscription ${name}?`}
          consequence="Its runs and recordings stay."
          verb="Delete"
          action={() =>
            api('DELETE documents/:kind/:name', {
              params: { kind: 'Subscription', name },
              query: { project },
            })
          }
        />
      </>
    )
  );
}

export default function SubscriptionsPage(): ReactNode {
  const [{ project, q }] = useSearch();
  const mayEdit = useMe().maySomewhere('edit');
  const { data, error } = useAll('GET subscriptions', { query: { project } });
  const found = data?.filter((one) =>
    matches(q, [one.name, scopeOf(one), one.action ?? 'workflow', ...one.events]),
  );
  return (
    <Page
      title="Subscriptions"
      description="What is sent or started when a build, a promotion or a deployment changes."
      actions={
        <>
          <SearchFilter aria-label="Search subscriptions" placeholder="Search" w={170} />
          <ProjectFilter w={170} />
          <NewDocument kind="Subscription" fields={SubscriptionFields} />
        </>
      }
    >
      <Rows
        label="Subscriptions"
        query={{ data: found, error }}
        keyOf={(one) => JSON.stringify([one.project, one.name])}
        columns={[
          { title: 'Subscription', cell: (one) => <Summary of={one} /> },
          { title: 'Events', minor: true, cell: ({ events }) => <Tags of={events} /> },
          { title: 'Channel', minor: mayEdit || undefined, cell: (one) => <Channel of={one} /> },
          mayEdit && { title: 'Change', actions: true, cell: (one) => <Buttons of={one} /> },
        ]}
        empty={
          <Empty icon={Bell} title={q ? 'No subscription matches' : 'No subscriptions yet'}>
            A subscription answers events with a message, a ticket or a whole workflow.
          </Empty>
        }
      />
    </Page>
  );
}
