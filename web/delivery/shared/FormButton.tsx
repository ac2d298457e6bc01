import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { LabelledButton } from '../../parts/cells.tsx';
import { DialogButton } from '../../parts/DialogButton.tsx';
import { type FormState, useForm } from '../../parts/form-state.ts';
import { Form } from '../../parts/Form.tsx';

interface Props<Values> {
  title: string;
  /** The text of the button that goes ahead. */
  verb: string;
  button: LabelledButton;
  /** Tells it from the page's other dialogs. Default: its title. */
  id?: string;
  danger?: boolean;
  initial: Values;
  save: (values: Values) => Promise<unknown>;
  children: (form: FormState<Values>) => ReactNode;
}

function Fields<Values extends object>({
  initial,
  save,
  verb,
  danger,
  children,
  onDone,
}: Props<Values> & { onDone: () => void }): ReactNode {
  const form = useForm(initial, save, onDone);
  return (
    <Form {...form.props} submit={verb} danger={danger}>
      {children(form)}
    </Form>
  );
}

/** A button for a request that needs a few words first. */
export function FormButton<Values extends object>(props: Props<Values>): ReactNode {
  const { title, id = title, button } = props;
  return (
    <DialogButton by="do" id={id} title={title} button={button}>
      {(close) => <Fields {...props} onDone={close} />}
    </DialogButton>
  );
}

export const pageButton = (Icon: LucideIcon, text: string, isMain = false): LabelledButton => ({
  variant: isMain ? 'filled' : 'default',
  leftSection: <Icon />,
  children: text,
});
