import { Link, useNavigate } from '@tanstack/react-router';
import { Boxes } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { useAll } from '../../api/queries.ts';
import { Entry, Muted, Tags } from '../../parts/cells.tsx';
import { NewButton } from '../../parts/DialogButton.tsx';
import { Empty, Page } from '../../parts/Page.tsx';
import { Rows } from '../../parts/Rows.tsx';
import { ProjectForm } from './ProjectForm.tsx';
import { grantsOf, type Project } from './roles.tsx';

function Summary({ project: { name, title, description } }: { project: Project }): ReactNode {
  const link = (
    <Link className="link" to="/system/projects/$name" params={{ name }}>
      {name}
    </Link>
  );
  return <Entry icon={Boxes} title={link} tags={title} note={description} />;
}

const countMembers = (project: Project): number =>
  new Set(grantsOf(project).map(({ member }) => member)).size;

export default function ProjectsPage(): ReactNode {
  const me = useMe();
  const navigate = useNavigate();
  const { data, error } = useAll('GET projects');
  const open = ({ name }: Project): void =>
    void navigate({ to: '/system/projects/$name', params: { name }, replace: true });
  return (
    <Page
      title="Projects and roles"
      description="A project holds workflows, secrets and connections, and says who may do what with them."
      actions={me.isAdmin && <NewButton what="project">{() => <ProjectForm onDone={open} />}</NewButton>}
    >
      <Rows
        label="Projects"
        query={{ data: data?.filter(({ name }) => me.may('manage', name)), error }}
        keyOf={({ name }) => name}
        columns={[
          { title: 'Project', cell: (project) => <Summary project={project} /> },
          { title: 'Owners', minor: true, cell: ({ roles }) => <Tags of={roles?.owner ?? []} /> },
          { title: 'Code labels', minor: true, cell: ({ codeLabels = [] }) => <Tags of={codeLabels} /> },
          { title: 'Members', cell: (project) => countMembers(project) || <Muted>None</Muted> },
        ]}
        empty={
          <Empty icon={Boxes} title="No projects yet">
            A workflow without a project is for administrators alone. Create one to let others in.
          </Empty>
        }
      />
    </Page>
  );
}
