import './deployments.css';
import { Autocomplete, Paper, Select, Text, Title } from '@mantine/core';
import { useNavigate, useParams } from '@tanstack/react-router';
import { Rocket, ShieldCheck, Trash2, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { api, ApiError } from '../../api/client.ts';
import { LIVE, useAll, useApi, usePages } from '../../api/queries.ts';
import { Entry } from '../../parts/cells.tsx';
import { Confirm } from '../../parts/Confirm.tsx';
import type { FormState } from '../../parts/form-state.ts';
import { Empty, Page, Section } from '../../parts/Page.tsx';
import { EditDocument } from '../shared/documents.tsx';
import { FormButton, pageButton } from '../shared/FormButton.tsx';
import { EnvironmentCrumbs } from '../shared/links.tsx';
import { LoadedPage } from '../shared/LoadedPage.tsx';
import type { Slot } from '../shared/types.ts';
import { useDeploy } from './deploy.ts';
import { DeploymentRows } from './DeploymentRows.tsx';
import { SlotState } from './SlotState.tsx';
import { STAGE_TITLES } from './stages.ts';

function BuildField({
  project,
  form,
}: {
  project: string;
  form: FormState<{ branch: string; build: string }>;
}): ReactNode {
  const { branch, build: search } = form.values;
  const builds =
    usePages('GET projects/:project/branches/:branch/builds', {
      params: { project, branch },
      query: { search },
    }).data ?? [];
  return (
    <Autocomplete
      label="Build"
      description="Its name or its release label. A deployment that has not ended here is cancelled"
      required
      data={[...new Set(builds.map(({ name, release }) => release ?? name))]}
      {...form.field('build')}
    />
  );
}

function DeployButton({ slot: { project, name, current } }: { slot: Slot }): ReactNode {
  const deploy = useDeploy();
  const branches = useAll('GET branches', { query: { project } }).data?.map((one) => one.name) ?? [];
  return (
    branches.length > 0 && (
      <FormButton
        title={`Deploy to ${name}`}
        verb="Make it the candidate"
        button={pageButton(Rocket, 'Deploy a build', true)}
        initial={{ branch: current?.branch ?? branches[0]!, build: '' }}
        save={(chosen) => deploy({ project, ...chosen }, name)}
      >
        {(form) => (
          <>
            <Select label="Branch" searchable data={branches} {...form.choice('branch')} />
            <BuildField project={project} form={form} />
          </>
        )}
      </FormButton>
    )
  );
}

function EditButtons({ slot: { project, name } }: { slot: Slot }): ReactNode {
  const navigate = useNavigate();
  const saved = useAll('GET documents/:kind', { params: { kind: 'Slot' }, query: { project } }).data?.find(
    (one) => one.name === name,
  );
  return (
    <>
      <Confirm
        leftSection={<Trash2 />}
        question={`Delete the slot ${name} of ${project}?`}
        consequence="Its rules and workflows go with it, and a deployment that has not ended is cancelled."
        verb="Delete"
        action={async () => {
          await api('DELETE documents/:kind/:name', { params: { kind: 'Slot', name }, query: { project } });
          await navigate({ to: '/environments', search: { project } });
        }}
      >
        Delete
      </Confirm>
      {saved && <EditDocument kind="Slot" saved={saved} />}
    </>
  );
}

function Demands({ slot: { rules, workflows } }: { slot: Slot }): ReactNode {
  const stages = STAGE_TITLES.map(([stage, title]) => ({
    title,
    entries: [
      ...(stage === 'CANDIDATE' ? rules : []).map(({ name, description }) => ({
        icon: ShieldCheck,
        title: name,
        note: description,
      })),
      ...workflows
        .filter(({ on }) => on === stage)
        .map(({ name }) => ({ icon: Workflow, title: name, note: `A workflow on ${stage}` })),
    ],
  })).filter(({ entries }) => entries.length > 0);
  if (stages.length === 0) {
    return (
      <Text size="sm" c="dimmed">
        None: any build of the project may be deployed here.
      </Text>
    );
  }
  return (
    <div className="demands">
      {stages.map(({ title, entries }) => (
        <Paper withBorder key={title}>
          <Title order={3}>{title}</Title>
          {entries.map((entry) => (
            <Entry key={entry.title} {...entry} />
          ))}
        </Paper>
      ))}
    </div>
  );
}

function Details({ slot }: { slot: Slot }): ReactNode {
  const { project, name, description } = slot;
  const me = useMe();
  const deployments = usePages('GET deployments', { query: { project, slot: name }, ...LIVE });
  return (
    <Page
      title={`${project} in ${name}`}
      above={<EnvironmentCrumbs project={project} />}
      description={description}
      actions={
        <>
          {me.may('edit', project) && <EditButtons slot={slot} />}
          {me.may('launch', project) && <DeployButton slot={slot} />}
        </>
      }
    >
      <Paper withBorder p="md">
        <SlotState slot={slot} />
      </Paper>
      <Section title="Rules and workflows">
        <Demands slot={slot} />
      </Section>
      <Section title="Deployments">
        <DeploymentRows
          of="slot"
          query={deployments}
          empty={
            <Empty icon={Rocket} title="No deployments yet">
              A build becomes this slot's candidate, passes its gates, and is then done.
            </Empty>
          }
        />
      </Section>
    </Page>
  );
}

export default function SlotPage(): ReactNode {
  const { project, slot: name } = useParams({ from: '/environments/$project/$slot' });
  const { data, error } = useApi('GET environments', { query: { project }, ...LIVE });
  const slot = data?.items.flatMap(({ slots }) => slots).find((one) => one.name === name);
  const absent = data && !slot ? new ApiError(404, `Project "${project}" has no slot ${name}`) : null;
  return (
    <LoadedPage what="Slot" query={{ data: slot, error: error ?? absent }}>
      {(found) => <Details slot={found} />}
    </LoadedPage>
  );
}
