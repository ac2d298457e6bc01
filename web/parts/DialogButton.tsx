import { Button, Modal } from '@mantine/core';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSearch } from '../frame/search.ts';
import type { LabelledButton } from './cells.tsx';

interface Props {
  /** The dialog is open while the address holds `?by=id`. */
  by: string;
  id: string;
  title: string;
  button: LabelledButton;
  wide?: boolean;
  /** Made anew at each opening, so that a form starts clean. */
  children: (close: () => void) => ReactNode;
}

/** A button, and the dialog that it opens. Whoever is not shown the button cannot open the dialog by a link either. */
export function DialogButton({ by, id, title, button, wide, children }: Props): ReactNode {
  const [search, setSearch] = useSearch();
  const close = (): void => setSearch({ [by]: undefined });
  return (
    <>
      <Button {...button} onClick={() => setSearch({ [by]: id })} />
      <Modal
        opened={search[by] === id}
        onClose={close}
        title={title}
        size={wide ? 'lg' : 'md'}
        closeOnClickOutside={false}
      >
        {children(close)}
      </Modal>
    </>
  );
}

export function NewButton({
  what,
  ...dialog
}: { what: string } & Pick<Props, 'wide' | 'children'>): ReactNode {
  const title = `New ${what}`;
  return (
    <DialogButton
      by="new"
      id={what}
      title={title}
      button={{ leftSection: <Plus />, children: title }}
      {...dialog}
    />
  );
}
