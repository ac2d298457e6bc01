import { Pencil } from 'lucide-react';
import { type ComponentProps, lazy, type ReactNode, Suspense } from 'react';
import { useMe } from '../../access/me.ts';
import type { LabelledButton } from '../../parts/cells.tsx';
import { DialogButton, NewButton } from '../../parts/DialogButton.tsx';
import { Waiting } from '../../parts/Loaded.tsx';

// Most people only look, and the form brings a YAML parser along.
const DocumentForm = lazy(() => import('./DocumentForm.tsx'));

type FormProps = ComponentProps<typeof DocumentForm>;

const formOf = (props: FormProps): ReactNode => (
  <Suspense fallback={<Waiting />}>
    <DocumentForm {...props} />
  </Suspense>
);

export function NewDocument(form: Pick<FormProps, 'kind' | 'fields'>): ReactNode {
  const me = useMe();
  return (
    (form.kind === 'Environment' ? me.isAdmin : me.maySomewhere('edit')) && (
      <NewButton what={form.kind.toLowerCase()} wide>
        {(onDone) => formOf({ ...form, onDone })}
      </NewButton>
    )
  );
}

interface EditProps extends Pick<FormProps, 'kind' | 'fields'> {
  saved: { name: string; project?: string };
  button?: LabelledButton;
}

export function EditDocument({ button, ...form }: EditProps): ReactNode {
  const { name, project = '' } = form.saved;
  return (
    <DialogButton
      by="edit"
      id={`${project}/${name}`}
      title={`Edit ${name}`}
      button={button ?? { variant: 'default', leftSection: <Pencil />, children: 'Edit' }}
      wide
    >
      {(onDone) => formOf({ ...form, onDone })}
    </DialogButton>
  );
}
