import { LockKeyhole, Pencil, Share2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { useAll } from '../../api/queries.ts';
import type { Item } from '../../api/types.ts';
import { useSearch } from '../../frame/search.ts';
import { ProjectFilter } from '../../parts/address-filters.tsx';
import { Entry, rowButton, Tag } from '../../parts/cells.tsx';
import { DialogButton, NewButton } from '../../parts/DialogButton.tsx';
import { Empty, Page } from '../../parts/Page.tsx';
import { Rows } from '../../parts/Rows.tsx';
import { DeleteButton, keyOf, Owner, Saved, Sharing } from './owned.tsx';
import { NewSecretForm, ReplaceSecretForm, ShareSecretForm } from './secret-forms.tsx';

type Secret = Item<'GET secrets'>;

const SOURCES = { stored: undefined, env: 'Read from an environment variable', file: 'Read from a file' };

function Summary({ secret }: { secret: Secret }): ReactNode {
  const { name, source } = secret;
  return (
    <Entry
      icon={LockKeyhole}
      title={<code className="value">{name}</code>}
      tags={
        <>
          <Owner of={secret} />
          {source === null && <Tag tone="bad">No value yet</Tag>}
        </>
      }
      note={source && SOURCES[source]}
    />
  );
}

function Buttons({ secret }: { secret: Secret }): ReactNode {
  const { name, project } = secret;
  return (
    <>
      {project === null && (
        <DialogButton
          by="share"
          id={keyOf(secret)}
          title={`Share ${name}`}
          button={rowButton(Share2, 'Share', name)}
        >
          {(close) => <ShareSecretForm secret={secret} onDone={close} />}
        </DialogButton>
      )}
      <DialogButton
        by="replace"
        id={keyOf(secret)}
        title={`Replace ${name}`}
        button={rowButton(Pencil, 'Replace', name)}
      >
        {(close) => <ReplaceSecretForm secret={secret} onDone={close} />}
      </DialogButton>
      <DeleteButton kind="secret" of={secret} />
    </>
  );
}

export default function SecretsPage(): ReactNode {
  const me = useMe();
  const [{ project }] = useSearch();
  const mayCreate = me.maySomewhere('manage');
  return (
    <Page
      title="Secrets"
      description="Values that workflows use, and that nobody can read back."
      actions={
        <>
          <ProjectFilter right="edit" w={180} />
          {mayCreate && <NewButton what="secret">{(close) => <NewSecretForm onDone={close} />}</NewButton>}
        </>
      }
    >
      <Rows
        label="Secrets"
        query={useAll('GET secrets', { query: { project } })}
        keyOf={keyOf}
        columns={[
          { title: 'Secret', cell: (secret) => <Summary secret={secret} /> },
          { title: 'Shared with', minor: true, cell: (secret) => <Sharing of={secret} /> },
          { title: 'Saved', minor: true, cell: (secret) => <Saved of={secret} /> },
          mayCreate && {
            title: 'Change',
            actions: true,
            cell: (secret) => me.may('manage', secret.project) && <Buttons secret={secret} />,
          },
        ]}
        empty={
          <Empty icon={LockKeyhole} title="No secrets yet">
            {mayCreate ? 'Create one' : "Ask the project's owner for one"}, and use it in a step as{' '}
            <code className="value">{'{{secrets.NAME}}'}</code>.
          </Empty>
        }
      />
    </Page>
  );
}
