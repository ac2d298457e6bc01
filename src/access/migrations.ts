import type { Migrations } from '../database/migrate.ts';

// An empty `project` stands for none.
export const accessMigrations: Migrations = {
  '0001_access': `
    -- Entries outlive the runs that they name.
    -- Nothing here dies. A vacuum would only offer the gaps in old pages to new entries, and so scatter those.
    create table signalbox.audit (
      id bigint generated always as identity,
      at timestamptz(3) not null default clock_timestamp(),
      run_id uuid,
      actor text not null,
      action text not null,
      target text not null,
      project text,
      status text,
      outputs json,
      error text,
      primary key (at, id) -- the log's order, so that a page of any period is found at once
    ) with (autovacuum_vacuum_insert_threshold = -1);
    create index audit_by_run on signalbox.audit (run_id);
    create index audit_outside_runs on signalbox.audit (at, id) where run_id is null;
    create index audit_unsuccessful on signalbox.audit (at, id) where status <> 'succeeded';
    -- Every step adds an entry, so its other columns get no B-tree. This is filled in the background, and costs a commit nothing.
    create index audit_by_range on signalbox.audit using brin (
      actor text_bloom_ops(n_distinct_per_range = 40), action text_bloom_ops(n_distinct_per_range = 40),
      target text_bloom_ops(n_distinct_per_range = 200), project text_bloom_ops(n_distinct_per_range = 40),
      status text_bloom_ops(n_distinct_per_range = 16)
    ) with (pages_per_range = 1024, autosummarize = on);

    create function signalbox.refuse_audit_change() returns trigger language plpgsql as $$
      begin raise exception 'the audit log is append-only'; end $$;
    create trigger append_only before update or delete or truncate on signalbox.audit
      for each statement execute function signalbox.refuse_audit_change();

    create table signalbox.secret_key (
      is_the_only boolean primary key default true constraint one_secret_key check (is_the_only),
      key_id text not null,
      retiring_key_id text -- some data may still be sealed with it
    );

    -- Counts changes to workflows, documents, users and tokens, so that one read validates a cache of them all.
    create table signalbox.configuration (revision integer primary key);
    insert into signalbox.configuration values (0);

    -- Projects, connections, secrets and the settings.
    create table signalbox.documents (
      kind text not null,
      project text not null,
      name text not null,
      definition json not null,
      sealed text, -- a secret's value
      is_trusted boolean not null, -- an administrator chose its address
      saved_by text not null,
      saved_at timestamptz not null default now(),
      primary key (kind, project, name)
    );

    -- Never deleted: a name in the audit log or in a role means one account for ever.
    create table signalbox.users (
      name text collate "C" primary key,
      kind text not null constraint known_kind check (kind in ('local', 'oidc', 'service')),
      title text,
      email text,
      is_admin boolean not null,
      is_disabled boolean not null default false,
      groups text[] not null,
      password_hash text constraint password_when_local check ((password_hash is not null) = (kind = 'local')),
      subject text unique, -- the OIDC issuer, and its id for the person
      provider_groups text[] not null default '{}',
      created_at timestamptz not null default now()
    );

    create table signalbox.tokens (
      id uuid primary key,
      hash text not null unique,
      kind text not null constraint known_kind check (kind in ('api', 'session', 'setup')),
      user_name text collate "C" references signalbox.users,
      name text not null,
      created_at timestamptz not null default now(),
      expires_at timestamptz not null,
      last_used_at timestamptz
    );
    create index tokens_by_user on signalbox.tokens (user_name);

    create table signalbox.throttles (
      key text primary key,
      count integer not null,
      resets_at timestamptz not null
    );`,
};
