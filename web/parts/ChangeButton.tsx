import { Button, Modal } from '@mantine/core';
import type { ReactNode } from 'react';
import { useChange } from '../api/queries.ts';
import type { LabelledButton } from './cells.tsx';
import { Problem } from './Loaded.tsx';

/** Does at once what is easily undone. It is never disabled meanwhile, which would cost it the focus. */
export function ChangeButton({
  action,
  ...button
}: LabelledButton & { action: () => Promise<unknown> }): ReactNode {
  const change = useChange(action);
  return (
    <>
      <Button {...button} aria-busy={change.isPending} onClick={() => change.isPending || change.mutate()} />
      <Modal opened={change.isError} onClose={change.reset} title="That did not work">
        <Problem error={change.error} />
      </Modal>
    </>
  );
}
