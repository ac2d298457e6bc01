import { Text } from '@mantine/core';
import { Link, useNavigate, useParams } from '@tanstack/react-router';
import { Pencil, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { api } from '../../api/client.ts';
import { useAll } from '../../api/queries.ts';
import { Forbidden, NotFound } from '../../frame/dead-ends.tsx';
import { Tags } from '../../parts/cells.tsx';
import { Confirm } from '../../parts/Confirm.tsx';
import { DialogButton } from '../../parts/DialogButton.tsx';
import { Loaded, Waiting } from '../../parts/Loaded.tsx';
import { Page, Section } from '../../parts/Page.tsx';
import { Members } from './Members.tsx';
import { ProjectForm } from './ProjectForm.tsx';
import type { Project } from './roles.tsx';

function DeleteButton({ name }: { name: string }): ReactNode {
  const navigate = useNavigate();
  return (
    <Confirm
      leftSection={<Trash2 />}
      question={`Delete ${name}?`}
      consequence="Its roles go with it. What it holds, such as workflows, secrets and entities, must be deleted first."
      verb="Delete project"
      action={() =>
        api('DELETE projects/:name', { params: { name } }).then(() => navigate({ to: '/system/projects' }))
      }
    >
      Delete
    </Confirm>
  );
}

function Details({ project }: { project: Project }): ReactNode {
  const { name, title, description, codeLabels = [] } = project;
  const actions = (
    <>
      <DialogButton
        by="edit"
        id="project"
        title={`Edit ${name}`}
        button={{ variant: 'default', leftSection: <Pencil />, children: 'Edit' }}
      >
        {(close) => <ProjectForm project={project} onDone={close} />}
      </DialogButton>
      {useMe().isAdmin && <DeleteButton name={name} />}
    </>
  );
  return (
    <Page
      title={name}
      above={
        <Link className="link" to="/system/projects">
          Projects and roles
        </Link>
      }
      description={[title, description].filter(Boolean).join(' · ')}
      actions={actions}
    >
      <Members project={project} />
      <Section title="Code labels">
        <Text size="sm" c="dimmed">
          The project's editors may run code on workers with these labels. Only an administrator sets them.
        </Text>
        <Tags of={codeLabels} none="None: only administrators save workflows that run code." />
      </Section>
    </Page>
  );
}

export default function ProjectPage(): ReactNode {
  const { name } = useParams({ from: '/system/projects/$name' });
  const query = useAll('GET projects');
  if (!useMe().may('manage', name)) return <Forbidden />;
  return (
    <Loaded query={query}>
      {(projects) => {
        const project = projects.find((one) => one.name === name);
        // One that was just created is not in the list that was read before.
        return project ? <Details project={project} /> : query.isFetching ? <Waiting /> : <NotFound />;
      }}
    </Loaded>
  );
}
