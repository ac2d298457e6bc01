import { KeyRound, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { api } from '../../api/client.ts';
import { useAll } from '../../api/queries.ts';
import type { Item } from '../../api/types.ts';
import { useSearch } from '../../frame/search.ts';
import { matches, SearchFilter } from '../../parts/address-filters.tsx';
import { Entry, Muted, rowButton } from '../../parts/cells.tsx';
import { Confirm } from '../../parts/Confirm.tsx';
import { NewButton } from '../../parts/DialogButton.tsx';
import { Empty, Page } from '../../parts/Page.tsx';
import { Rows } from '../../parts/Rows.tsx';
import { Time } from '../../parts/time.tsx';
import { TokenForm } from './TokenForm.tsx';

function RevokeButton({ token: { id, name, user } }: { token: Item<'GET tokens'> }): ReactNode {
  return (
    <Confirm
      {...rowButton(Trash2, 'Revoke', name)}
      question={`Revoke ${name}?`}
      consequence={`Whatever uses this token can no longer act as ${user}. This cannot be undone.`}
      verb="Revoke"
      action={() => api('DELETE tokens/:id', { params: { id } })}
    />
  );
}

export default function TokensPage(): ReactNode {
  const me = useMe();
  const [{ q }] = useSearch();
  const { data, error } = useAll('GET tokens');
  return (
    <Page
      title="Tokens"
      description={`${me.isAdmin ? "Everyone's" : 'Your'} API tokens, for the command line and for scripts. A token may do all that its account may.`}
      actions={
        <NewButton what="token" wide>
          {(close) => <TokenForm onDone={close} />}
        </NewButton>
      }
    >
      {me.isAdmin && data?.length !== 0 && (
        <SearchFilter aria-label="Search tokens" placeholder="Search names and accounts" maw={400} />
      )}
      <Rows
        label="Tokens"
        query={{ data: data?.filter(({ name, user }) => matches(q, [name, user])), error }}
        keyOf={({ id }) => id}
        columns={[
          {
            title: 'Token',
            cell: ({ name, user }) => (
              <Entry icon={KeyRound} title={name} note={me.isAdmin && `Acts as ${user}`} />
            ),
          },
          { title: 'Created', minor: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
          {
            title: 'Last used',
            minor: true,
            cell: ({ lastUsedAt }) => (lastUsedAt ? <Time at={lastUsedAt} /> : <Muted>Never</Muted>),
          },
          { title: 'Expires', cell: ({ expiresAt }) => <Time at={expiresAt} /> },
          { title: 'Revoke', actions: true, cell: (token) => <RevokeButton token={token} /> },
        ]}
        empty={
          <Empty icon={KeyRound} title={q ? 'No token matches' : 'No tokens yet'}>
            Create one, and give it to a script as <code className="value">SIGNALBOX_TOKEN</code>.
          </Empty>
        }
      />
    </Page>
  );
}
