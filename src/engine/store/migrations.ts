import { LOCK_SPACE } from '../../database/database.ts';
import type { Migrations } from '../../database/migrate.ts';

export const FENCED = 'SB001';

/** At its default pace, vacuum frees room more slowly than a busy engine fills it. */
const EAGER_VACUUM = 'autovacuum_vacuum_cost_delay = 0';

// Data is `json`, which keeps key order and NUL where `jsonb` would not. Columns hold what may be shown;
// where that is masked, `sealed` holds the real values, encrypted.
// Rows that a commit writes have no foreign keys: each would add a query per row.
const TABLES = `
  create type signalbox.run_status as enum ('queued', 'running', 'succeeded', 'failed', 'canceled');
  create type signalbox.step_status as enum
    ('pending', 'queued', 'running', 'waiting', 'succeeded', 'failed', 'canceled', 'skipped', 'unreached');

  create table signalbox.workflows (
    id integer generated always as identity primary key,
    project text not null, -- empty for none
    name text not null,
    version integer not null,
    digest text not null,
    definition json not null,
    card json not null, -- its title, description and tags
    source text, -- as it was written, with its comments
    is_current boolean not null, -- the latest version, unless the workflow is deleted
    saved_by text not null,
    created_at timestamptz not null default now(),
    constraint one_definition_per_version unique (project, name, version)
  );
  create unique index workflows_current on signalbox.workflows (name, project) where is_current;

  create table signalbox.runs (
    id uuid primary key,
    workflow_id integer not null,
    revision integer not null, -- counts commits, and rejects a decision made on an older state
    status signalbox.run_status not null,
    queued integer not null, -- steps that wait for a worker
    created_at timestamptz not null,
    started_at timestamptz,
    finished_at timestamptz,
    queued_at timestamptz, -- its place in the queue
    wake_at timestamptz, -- its next timer
    resumed_from uuid,
    is_asking boolean not null, -- a step waits for people
    workflow text not null,
    project text, -- whose viewers see it: its event's, else its workflow's
    trigger text not null,
    actor text not null,
    workspace text,
    callers json,
    background json, -- its origin, lineage and callbacks
    inputs json not null,
    event json,
    writer text not null, -- the process that committed last
    needs text[], -- what its queued steps need of a worker
    progress json not null,
    outputs json,
    error text,
    sealed text,
    constraint finished_when_ended check ((finished_at is not null) = (status > 'running'))
  ) with (fillfactor = 50, ${EAGER_VACUUM});
  create index runs_queued on signalbox.runs ((coalesce(project, '')), queued_at) where queued_at is not null;
  create index runs_timed on signalbox.runs (wake_at) where wake_at is not null;
  create index runs_live on signalbox.runs (id) where finished_at is null;
  create index runs_asking on signalbox.runs (id) where is_asking;
  -- Lists read live runs through runs_live, so that each of these is written once per run.
  create index runs_ended_by_workflow on signalbox.runs (workflow, id) where finished_at is not null;
  create index runs_ended_by_project on signalbox.runs (project, id) where finished_at is not null and project is not null;
  create index runs_ended_by_actor on signalbox.runs (actor, id) where finished_at is not null;
  create index runs_ended_by_trigger on signalbox.runs (trigger, id) where finished_at is not null and trigger <> 'manual';
  create index runs_ended_by_parent on signalbox.runs ((callers -> -1 ->> 'run'), id)
    where finished_at is not null and callers -> -1 ->> 'run' is not null;
  create index runs_unsuccessful on signalbox.runs (id) where status > 'succeeded';
  create index runs_canceled on signalbox.runs (id) where status = 'canceled';
  create unique index runs_resumed_once on signalbox.runs (resumed_from) where resumed_from is not null;

  -- A row per item, and per step unless it is pending or has just been queued.
  -- No index covers what changes, and a page is left half empty, so updates stay in their page.
  create table signalbox.steps (
    run_id uuid not null,
    item integer not null, -- -1 for the step itself
    revision integer not null, -- of the commit that wrote it last
    status signalbox.step_status not null,
    step text collate "C" not null,
    worker text,
    attempts json,
    input json,
    outputs json,
    artifacts json,
    error text,
    progress json,
    sealed text,
    primary key (run_id, step, item),
    constraint worker_only_while_running check (worker is null or status = 'running')
  ) with (fillfactor = 50, ${EAGER_VACUUM});

  create table signalbox.logs (
    run_id uuid not null,
    id uuid not null,
    position integer not null, -- in order of commit, so that a reader can go on from one
    step text not null,
    item integer not null,
    attempt integer not null,
    text text not null, -- whole lines
    primary key (run_id, id)
  ) with (${EAGER_VACUUM});
  create index logs_in_order on signalbox.logs (run_id, position);
  create table signalbox.log_ends (run_id uuid primary key, position integer not null);

  -- A launch that is repeated under its key starts no second run.
  create table signalbox.launch_keys (key text primary key, run_id uuid not null);
  create index launch_keys_by_age on signalbox.launch_keys (run_id);

  -- Written by the commit that causes it, if anything listens for its type, and deleted once that has heard.
  create table signalbox.event_interests (type text primary key);
  create table signalbox.events (
    id bigint generated always as identity primary key,
    type text not null,
    run_id uuid,
    data json,
    claimed_until timestamptz not null default '-infinity'
  );

  -- From one run to another. Written by the commit that causes it, deleted by the one that acts on it.
  create table signalbox.messages (
    run_id uuid not null,
    id bigint generated always as identity,
    body json,
    sealed text,
    primary key (run_id, id)
  );

  -- Each concurrency key's queue, in order of id.
  create table signalbox.claims (
    id bigint generated always as identity primary key,
    project text not null,
    key text not null,
    run_id uuid not null,
    step text not null, -- empty for the run itself
    item integer not null,
    "limit" integer not null,
    granted boolean not null,
    constraint one_claim_each unique (run_id, step, item)
  );
  create index claims_in_line on signalbox.claims (project, key, granted, id);

  create table signalbox.workers (
    id text primary key,
    started_at timestamptz not null default now(),
    expires_at timestamptz not null,
    is_dead boolean not null default false,
    is_draining boolean not null default false,
    seen_at timestamptz not null default now(),
    profile json not null
  );`;

// A function, so that its plans are cached without prepared statements, which a connection pooler may lose.
// Nothing in it joins, and only index scans are allowed: a plan made on empty tables suits full ones,
// and runs are locked in order of id. It returns the runs that it rejected, of which it wrote nothing.
const COMMIT = `
  create function signalbox.commit_batch(
    committer text, new_runs jsonb, ids uuid[], changed_runs jsonb, changed_steps text)
  returns uuid[] language plpgsql
  set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan
  as $$
  declare
    ignored text;
    has_listeners boolean;
    written uuid[];
    ended uuid[];
    rejected uuid[] := '{}';
  begin
    -- Declaring a worker dead takes this lock too, so none of its commits is under way after that.
    ignored := pg_advisory_xact_lock_shared(${LOCK_SPACE.worker}, hashtext(committer));
    select exists (select from signalbox.event_interests) into has_listeners
    from signalbox.workers where id = committer and not is_dead;
    if not found then
      raise exception 'worker % has lost its lease', committer using errcode = '${FENCED}';
    end if;

    if changed_runs <> '{}' then
      with updated as (
        update signalbox.runs r
        set (revision, status, queued, started_at, finished_at, queued_at, wake_at, writer, needs, progress, outputs, error,
          is_asking) = (
          select c.revision, c.status, c.queued, to_timestamp(c.started / 1000), to_timestamp(c.finished / 1000),
            to_timestamp(c.since / 1000), to_timestamp(c.wake / 1000), committer, c.needs, c.progress::json,
            c.outputs::json, c.error, c.asking is not null
          from jsonb_to_record(changed_runs -> r.id::text) as c(
            revision integer, status signalbox.run_status, queued integer, started float8, finished float8,
            since float8, wake float8, needs text[], progress text, outputs text, error text, asking boolean)
          where changed_runs -> r.id::text ? 'status'
          union all
          select r.revision + 1, r.status, r.queued, r.started_at, r.finished_at, r.queued_at, r.wake_at, committer,
            r.needs, r.progress, r.outputs, r.error, r.is_asking
          limit 1)
        where r.id = any(ids) and r.revision + 1 = (changed_runs -> r.id::text -> 'revision')::integer
        returning r.id, r.finished_at)
      select coalesce(array_agg(id), '{}'), array_agg(id) filter (where finished_at is not null)
      into written, ended from updated;
      if cardinality(written) < cardinality(ids) then
        rejected := array(select unnest(ids) except select unnest(written));
      end if;
    end if;

    if new_runs <> '[]' then
      with inserted as (
        insert into signalbox.runs (
          id, workflow_id, workflow, project, revision, status, queued, is_asking, created_at, started_at, finished_at,
          queued_at, wake_at, resumed_from, trigger, actor, workspace, callers, background, inputs, event, writer,
          needs, progress, outputs, error, sealed)
        select n.id, n.workflow, n.name, n.project, n.revision, n.status, n.queued, false, to_timestamp(n.created / 1000),
          to_timestamp(n.started / 1000), to_timestamp(n.finished / 1000), to_timestamp(n.since / 1000),
          to_timestamp(n.wake / 1000), n.resumed, n.trigger, n.actor, n.workspace, n.callers::json, n.background::json,
          n.inputs::json, n.event::json, committer, n.needs, n.progress::json, n.outputs::json, n.error, n.sealed
        from jsonb_to_recordset(new_runs) as n(
          id uuid, workflow integer, name text, project text, revision integer, status signalbox.run_status,
          queued integer, created float8, started float8, finished float8, since float8, wake float8, resumed uuid,
          trigger text, actor text, workspace text, callers text, background text, inputs text, event text,
          needs text[], progress text, outputs text, error text, sealed text)
        on conflict (id) do nothing
        returning id, finished_at)
      select coalesce(array_agg(id), '{}'), ended || array_agg(id) filter (where finished_at is not null)
      into written, ended from inserted;
      if new_runs @? '$[*].key' then
        insert into signalbox.launch_keys (key, run_id)
        select key, id from jsonb_to_recordset(new_runs) as n(id uuid, key text)
        where key is not null and id = any(written);
      end if;
      if cardinality(written) < jsonb_array_length(new_runs) then
        rejected := rejected || array(
          select (jsonb_array_elements(new_runs) ->> 'id')::uuid except select unnest(written));
      end if;
    end if;

    if has_listeners and ended is not null then
      insert into signalbox.events (type, run_id)
      select 'run.' || status, id from signalbox.runs
      where id = any(ended) and 'run.' || status in (select type from signalbox.event_interests);
    end if;

    with fields as (
      select string_to_array(string_to_table(changed_steps, chr(30)), chr(31), '') as f
    ), accepted as (
      select f[1]::uuid as run, f[2] as step, f[3]::integer as item, f[4]::integer as revision,
        f[5]::signalbox.step_status as status, f[6] as worker, f[7]::json as attempts, f[8]::json as input,
        f[9]::json as outputs, f[10]::json as artifacts, f[11] as error, f[12]::json as progress, f[13] as sealed,
        f[14] as actor, f[15] as action, f[16] as project
      from fields where rejected = '{}' or f[1]::uuid <> all(rejected)
    ), audited as (
      insert into signalbox.audit (run_id, actor, action, target, project, status, outputs, error)
      select run, actor, action, step, project, status, outputs, error from accepted where action is not null
    )
    insert into signalbox.steps as stored (
      run_id, step, item, revision, status, worker, attempts, input, outputs, artifacts, error, progress, sealed)
    select run, step, item, revision, status, worker, attempts, input, outputs, artifacts, error, progress, sealed
    from accepted where item is not null -- a launch has only its audit entry
    on conflict (run_id, step, item) do update
    set (revision, status, worker, attempts, input, outputs, artifacts, error, progress, sealed) = (
      excluded.revision, excluded.status, excluded.worker, excluded.attempts, coalesce(excluded.input, stored.input),
      excluded.outputs, excluded.artifacts, excluded.error, excluded.progress, excluded.sealed);

    return rejected;
  end $$;`;

export const engineMigrations: Migrations = { '0002_engine': TABLES + COMMIT };
