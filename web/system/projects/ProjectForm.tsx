import { TagsInput, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { api } from '../../api/client.ts';
import { blameName, useForm } from '../../parts/form-state.ts';
import { Form } from '../../parts/Form.tsx';
import type { Project } from './roles.tsx';

/** Creates a project, or changes `project`. */
export function ProjectForm({
  project,
  onDone,
}: {
  project?: Project;
  onDone: (saved: Project) => void;
}): ReactNode {
  const me = useMe();
  const { name = '', title = '', description = '', codeLabels = [] } = project ?? {};
  const form = useForm(
    { name, title, description, codeLabels },
    ({ name: chosen, ...body }) =>
      api('PUT projects/:name', { params: { name: chosen }, query: { onlyNew: !project }, body }).catch(
        blameName,
      ),
    onDone,
  );
  return (
    <Form {...form.props} submit={project ? 'Save' : 'Create project'}>
      {!project && (
        <TextInput
          label="Name"
          description="As workflows name it. It can never be changed"
          required
          data-autofocus
          {...form.text('name')}
        />
      )}
      <TextInput label="Title" data-autofocus {...form.text('title')} />
      <Textarea label="Description" rows={3} {...form.text('description')} />
      {me.isAdmin && (
        <TagsInput
          label="Code labels"
          description="Its editors may run code on workers with these labels. Such code can read every secret"
          placeholder="Type a label, then Enter"
          {...form.field('codeLabels')}
        />
      )}
    </Form>
  );
}
