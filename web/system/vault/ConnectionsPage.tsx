import { Pencil, Plug } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { useAll } from '../../api/queries.ts';
import { useSearch } from '../../frame/search.ts';
import { ProjectFilter } from '../../parts/address-filters.tsx';
import { Entry, rowButton } from '../../parts/cells.tsx';
import { DialogButton, NewButton } from '../../parts/DialogButton.tsx';
import { Empty, Page } from '../../parts/Page.tsx';
import { Rows } from '../../parts/Rows.tsx';
import { titleOfType } from './connection-types.ts';
import { type Connection, ConnectionForm } from './ConnectionForm.tsx';
import { DeleteButton, keyOf, Owner, Saved, Sharing } from './owned.tsx';
import { TestButton } from './TestButton.tsx';

function Summary({ connection }: { connection: Connection }): ReactNode {
  const { name, type, url } = connection;
  return (
    <Entry
      icon={Plug}
      title={name}
      tags={<Owner of={connection} />}
      note={[titleOfType(type), url].filter(Boolean).join(' · ')}
    />
  );
}

function Buttons({ connection, all }: { connection: Connection; all: Connection[] }): ReactNode {
  const { name, project } = connection;
  return (
    <>
      <TestButton connection={connection} all={all} />
      {useMe().may('manage', project) && (
        <>
          <DialogButton
            by="edit"
            id={keyOf(connection)}
            title={`Edit ${name}`}
            button={rowButton(Pencil, 'Edit', name)}
            wide
          >
            {(close) => <ConnectionForm connection={connection} onDone={close} />}
          </DialogButton>
          <DeleteButton kind="connection" of={connection} />
        </>
      )}
    </>
  );
}

export default function ConnectionsPage(): ReactNode {
  const [{ project }] = useSearch();
  const mayCreate = useMe().maySomewhere('manage');
  const query = useAll('GET connections', { query: { project } });
  return (
    <Page
      title="Connections"
      description="The services that steps call, each with its address and where its credential is kept."
      actions={
        <>
          <ProjectFilter right="edit" w={180} />
          {mayCreate && (
            <NewButton what="connection" wide>
              {(close) => <ConnectionForm onDone={close} />}
            </NewButton>
          )}
        </>
      }
    >
      <Rows
        label="Connections"
        query={query}
        keyOf={keyOf}
        columns={[
          { title: 'Connection', cell: (connection) => <Summary connection={connection} /> },
          { title: 'Shared with', minor: true, cell: (connection) => <Sharing of={connection} /> },
          { title: 'Saved', minor: true, cell: (connection) => <Saved of={connection} /> },
          {
            title: 'Test or change',
            actions: true,
            cell: (connection) => <Buttons connection={connection} all={query.data!} />,
          },
        ]}
        empty={
          <Empty icon={Plug} title="No connections yet">
            {mayCreate
              ? 'Store its credential as a secret, then create one'
              : "Ask the project's owner for one"}{' '}
            for each API or Git host that your workflows call.
          </Empty>
        }
      />
    </Page>
  );
}
