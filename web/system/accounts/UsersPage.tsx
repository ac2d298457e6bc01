import { Bot, LockKeyhole, Pencil, SearchX, UserRound, UserRoundCheck, UserRoundX } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '../../access/me.ts';
import { api } from '../../api/client.ts';
import { useAll } from '../../api/queries.ts';
import { useSearch } from '../../frame/search.ts';
import { matches, SearchFilter } from '../../parts/address-filters.tsx';
import { Entry, rowButton, Tag, Tags } from '../../parts/cells.tsx';
import { ChangeButton } from '../../parts/ChangeButton.tsx';
import { Confirm } from '../../parts/Confirm.tsx';
import { DialogButton, NewButton } from '../../parts/DialogButton.tsx';
import { Empty, Page } from '../../parts/Page.tsx';
import { Rows } from '../../parts/Rows.tsx';
import { SetPasswordForm, type User, UserForm } from './user-forms.tsx';

const SIGNS_IN = { local: 'Password', oidc: 'Single sign-on', service: 'Tokens only' };

const groupsOf = ({ groups, providerGroups }: User): string[] => [...groups, ...providerGroups];

function Account({ user: { name, kind, title, email, admin, disabled } }: { user: User }): ReactNode {
  return (
    <Entry
      icon={kind === 'service' ? Bot : UserRound}
      title={name}
      tags={
        <>
          {kind === 'service' && <Tag>Service account</Tag>}
          {admin && <Tag tone="notable">Administrator</Tag>}
          {disabled && <Tag tone="bad">Disabled</Tag>}
        </>
      }
      note={[title, email].filter(Boolean).join(' · ')}
    />
  );
}

function DisableButton({ user: { name, disabled } }: { user: User }): ReactNode {
  const toggle = (): Promise<User> =>
    api('PATCH users/:name', { params: { name }, body: { disabled: !disabled } });
  return disabled ? (
    <ChangeButton {...rowButton(UserRoundCheck, 'Enable', name)} action={toggle} />
  ) : (
    <Confirm
      {...rowButton(UserRoundX, 'Disable', name)}
      question={`Disable ${name}?`}
      consequence="Its sessions end. Its tokens, and the triggers that run as it, stop working until it is enabled again."
      verb="Disable"
      action={toggle}
    />
  );
}

function Buttons({ user }: { user: User }): ReactNode {
  const { name, kind } = user;
  const isOther = useMe().name !== name;
  return (
    <>
      {isOther && kind === 'local' && (
        <DialogButton
          by="password"
          id={name}
          title={`Set the password of ${name}`}
          button={rowButton(LockKeyhole, 'Set password', `of ${name}`)}
        >
          {(close) => <SetPasswordForm user={user} onDone={close} />}
        </DialogButton>
      )}
      {isOther && <DisableButton user={user} />}
      <DialogButton by="edit" id={name} title={`Edit ${name}`} button={rowButton(Pencil, 'Edit', name)}>
        {(close) => <UserForm user={user} onDone={close} />}
      </DialogButton>
    </>
  );
}

export default function UsersPage(): ReactNode {
  const [{ q }] = useSearch();
  const { data, error } = useAll('GET users');
  const found = data?.filter((user) => matches(q, [user.name, user.title, user.email, ...groupsOf(user)]));
  return (
    <Page
      title="Users"
      description="People and service accounts. None is ever deleted, so a name in the audit log always means the same account."
      actions={<NewButton what="account">{(close) => <UserForm onDone={close} />}</NewButton>}
    >
      <SearchFilter aria-label="Search users" placeholder="Search names and groups" maw={400} />
      <Rows
        label="Users"
        query={{ data: found, error }}
        keyOf={({ name }) => name}
        columns={[
          { title: 'Account', cell: (user) => <Account user={user} /> },
          { title: 'Signs in with', minor: true, cell: ({ kind }) => SIGNS_IN[kind] },
          { title: 'Groups', minor: true, cell: (user) => <Tags of={groupsOf(user)} /> },
          { title: 'Change', actions: true, cell: (user) => <Buttons user={user} /> },
        ]}
        empty={
          <Empty icon={SearchX} title="No account matches">
            Try other words, or create the account.
          </Empty>
        }
      />
    </Page>
  );
}
