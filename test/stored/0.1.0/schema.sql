

SELECT pg_catalog.set_config('search_path', '', false);

CREATE SCHEMA signalbox;

CREATE TYPE signalbox.run_status AS ENUM (
    'queued',
    'running',
    'succeeded',
    'failed',
    'canceled'
);

CREATE TYPE signalbox.step_status AS ENUM (
    'pending',
    'queued',
    'running',
    'waiting',
    'succeeded',
    'failed',
    'canceled',
    'skipped',
    'unreached'
);

CREATE FUNCTION signalbox.commit_batch(committer text, new_runs jsonb, ids uuid[], changed_runs jsonb, changed_steps text) RETURNS uuid[]
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$
  declare
    ignored text;
    has_listeners boolean;
    written uuid[];
    ended uuid[];
    rejected uuid[] := '{}';
  begin
    -- Declaring a worker dead takes this lock too, so none of its commits is under way after that.
    ignored := pg_advisory_xact_lock_shared(74201, hashtext(committer));
    select exists (select from signalbox.event_interests) into has_listeners
    from signalbox.workers where id = committer and not is_dead;
    if not found then
      raise exception 'worker % has lost its lease', committer using errcode = 'SB001';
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
  end $_$;

CREATE FUNCTION signalbox.last_resumption(first uuid) RETURNS uuid
    LANGUAGE sql STABLE STRICT
    AS $$
  with recursive line (id, place) as (
    select first, 0
    union all
    select runs.id, place + 1 from line join signalbox.runs on runs.resumed_from = line.id)
  select id from line order by place desc limit 1
$$;

CREATE FUNCTION signalbox.refuse_audit_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
      begin raise exception 'the audit log is append-only'; end $$;

CREATE TABLE signalbox.ascender_ids (
    id integer NOT NULL,
    key text NOT NULL,
    run_id uuid
);

ALTER TABLE signalbox.ascender_ids ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME signalbox.ascender_ids_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE signalbox.audit (
    id bigint NOT NULL,
    at timestamp(3) with time zone DEFAULT clock_timestamp() NOT NULL,
    run_id uuid,
    actor text NOT NULL,
    action text NOT NULL,
    target text NOT NULL,
    project text,
    status text,
    outputs json,
    error text
)
WITH (autovacuum_vacuum_insert_threshold='-1');

ALTER TABLE signalbox.audit ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME signalbox.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE signalbox.branches (
    id integer NOT NULL,
    project text NOT NULL,
    name text NOT NULL,
    description text,
    scm_branch text,
    is_disabled boolean DEFAULT false NOT NULL
);

ALTER TABLE signalbox.branches ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME signalbox.branches_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE signalbox.builds (
    id integer NOT NULL,
    branch_id integer NOT NULL,
    name text NOT NULL,
    description text,
    release text,
    commit text,
    meta json NOT NULL,
    links json NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE signalbox.builds ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME signalbox.builds_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE signalbox.bundle_chunks (
    bundle_id uuid NOT NULL,
    "position" integer NOT NULL,
    bytes bytea NOT NULL
);
ALTER TABLE ONLY signalbox.bundle_chunks ALTER COLUMN bytes SET STORAGE EXTERNAL;

CREATE TABLE signalbox.bundles (
    id uuid NOT NULL,
    run_id uuid NOT NULL,
    manifest json
);

CREATE TABLE signalbox.checkouts (
    run_id uuid NOT NULL,
    commit text NOT NULL
);

CREATE TABLE signalbox.claims (
    id bigint NOT NULL,
    project text NOT NULL,
    key text NOT NULL,
    run_id uuid NOT NULL,
    step text NOT NULL,
    item integer NOT NULL,
    "limit" integer NOT NULL,
    granted boolean NOT NULL
);

ALTER TABLE signalbox.claims ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME signalbox.claims_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE signalbox.configuration (
    revision integer NOT NULL
);

CREATE TABLE signalbox.deployments (
    id uuid NOT NULL,
    project text NOT NULL,
    slot text NOT NULL,
    number integer NOT NULL,
    build_id integer NOT NULL,
    status text NOT NULL,
    history json NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone,
    CONSTRAINT deployment_finished_when_ended CHECK (((finished_at IS NULL) = (status = ANY (ARRAY['CANDIDATE'::text, 'RUNNING'::text]))))
);

CREATE TABLE signalbox.dispatches (
    id uuid NOT NULL,
    source text NOT NULL,
    name text NOT NULL,
    channel text NOT NULL,
    project text,
    event json,
    launch json,
    run_id uuid,
    item integer,
    error text,
    promotion_id integer,
    deployment_id uuid,
    stage text,
    outcome json,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT known_source CHECK ((source = ANY (ARRAY['subscription'::text, 'slot'::text, 'trigger'::text, 'step'::text]))),
    CONSTRAINT stage_when_of_a_slot CHECK (((stage IS NOT NULL) = (source = 'slot'::text)))
);

CREATE TABLE signalbox.documents (
    kind text NOT NULL,
    project text NOT NULL,
    name text NOT NULL,
    definition json NOT NULL,
    sealed text,
    is_trusted boolean NOT NULL,
    saved_by text NOT NULL,
    saved_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE signalbox.entities (
    id uuid NOT NULL,
    project text NOT NULL,
    kind text NOT NULL,
    namespace text NOT NULL,
    name text NOT NULL,
    details json NOT NULL,
    source json,
    docs_url text,
    run_id uuid NOT NULL,
    registered_by text NOT NULL,
    registered_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE signalbox.evaluations (
    entity_id uuid NOT NULL,
    scorecard text NOT NULL,
    id uuid NOT NULL,
    digest text NOT NULL,
    status text NOT NULL,
    level text,
    results json NOT NULL,
    evaluated_at timestamp with time zone NOT NULL
);

CREATE TABLE signalbox.event_interests (
    type text NOT NULL
);

CREATE TABLE signalbox.events (
    id bigint NOT NULL,
    type text NOT NULL,
    run_id uuid,
    data json,
    claimed_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL
);

ALTER TABLE signalbox.events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME signalbox.events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE signalbox.inventory_feeds (
    project text NOT NULL,
    inventory text NOT NULL,
    feed text NOT NULL,
    contents json NOT NULL
);

CREATE TABLE signalbox.launch_keys (
    key text NOT NULL,
    run_id uuid NOT NULL
);

CREATE TABLE signalbox.levels (
    id integer NOT NULL,
    branch_id integer NOT NULL,
    name text NOT NULL,
    description text,
    "position" integer NOT NULL,
    auto json,
    requires text[] DEFAULT '{}'::text[] NOT NULL
);

ALTER TABLE signalbox.levels ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME signalbox.levels_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE signalbox.log_ends (
    run_id uuid NOT NULL,
    "position" integer NOT NULL
);

CREATE TABLE signalbox.logs (
    run_id uuid NOT NULL,
    id uuid NOT NULL,
    "position" integer NOT NULL,
    step text NOT NULL,
    item integer NOT NULL,
    attempt integer NOT NULL,
    text text NOT NULL
)
WITH (autovacuum_vacuum_cost_delay='0');

CREATE TABLE signalbox.made_repositories (
    run_id uuid NOT NULL,
    repository text NOT NULL
);

CREATE TABLE signalbox.messages (
    run_id uuid NOT NULL,
    id bigint NOT NULL,
    body json,
    sealed text
);

ALTER TABLE signalbox.messages ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME signalbox.messages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE signalbox.migrations (
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE signalbox.promotions (
    id integer NOT NULL,
    build_id integer NOT NULL,
    level_id integer NOT NULL,
    description text,
    fields json NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE signalbox.promotions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME signalbox.promotions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE signalbox.runs (
    id uuid NOT NULL,
    workflow_id integer NOT NULL,
    revision integer NOT NULL,
    status signalbox.run_status NOT NULL,
    queued integer NOT NULL,
    created_at timestamp with time zone NOT NULL,
    started_at timestamp with time zone,
    finished_at timestamp with time zone,
    queued_at timestamp with time zone,
    wake_at timestamp with time zone,
    resumed_from uuid,
    is_asking boolean NOT NULL,
    workflow text NOT NULL,
    project text,
    trigger text NOT NULL,
    actor text NOT NULL,
    workspace text,
    callers json,
    background json,
    inputs json NOT NULL,
    event json,
    writer text NOT NULL,
    needs text[],
    progress json NOT NULL,
    outputs json,
    error text,
    sealed text,
    CONSTRAINT finished_when_ended CHECK (((finished_at IS NOT NULL) = (status > 'running'::signalbox.run_status)))
)
WITH (fillfactor='50', autovacuum_vacuum_cost_delay='0');

CREATE TABLE signalbox.secret_key (
    is_the_only boolean DEFAULT true NOT NULL,
    key_id text NOT NULL,
    retiring_key_id text,
    CONSTRAINT one_secret_key CHECK (is_the_only)
);

CREATE TABLE signalbox.stamps (
    id integer NOT NULL,
    branch_id integer NOT NULL,
    name text NOT NULL,
    description text,
    "position" integer NOT NULL
);

ALTER TABLE signalbox.stamps ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME signalbox.stamps_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE signalbox.steps (
    run_id uuid NOT NULL,
    item integer NOT NULL,
    revision integer NOT NULL,
    status signalbox.step_status NOT NULL,
    step text NOT NULL COLLATE pg_catalog."C",
    worker text,
    attempts json,
    input json,
    outputs json,
    artifacts json,
    error text,
    progress json,
    sealed text,
    CONSTRAINT worker_only_while_running CHECK (((worker IS NULL) OR (status = 'running'::signalbox.step_status)))
)
WITH (fillfactor='50', autovacuum_vacuum_cost_delay='0');

CREATE TABLE signalbox.throttles (
    key text NOT NULL,
    count integer NOT NULL,
    resets_at timestamp with time zone NOT NULL
);

CREATE TABLE signalbox.tokens (
    id uuid NOT NULL,
    hash text NOT NULL,
    kind text NOT NULL,
    user_name text COLLATE pg_catalog."C",
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    last_used_at timestamp with time zone,
    CONSTRAINT known_kind CHECK ((kind = ANY (ARRAY['api'::text, 'session'::text, 'setup'::text])))
);

CREATE TABLE signalbox.triggers (
    id uuid NOT NULL,
    project text NOT NULL,
    workflow text NOT NULL,
    workflow_id integer NOT NULL,
    "position" integer NOT NULL,
    type text NOT NULL,
    definition json NOT NULL,
    run_as text NOT NULL,
    is_paused boolean DEFAULT false NOT NULL,
    next_at timestamp with time zone,
    claimed_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    last_fired_at timestamp with time zone,
    last_run uuid,
    last_error text,
    CONSTRAINT only_cron_is_timed CHECK (((next_at IS NULL) OR (type = 'cron'::text)))
);

CREATE TABLE signalbox.users (
    name text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    title text,
    email text,
    is_admin boolean NOT NULL,
    is_disabled boolean DEFAULT false NOT NULL,
    groups text[] NOT NULL,
    password_hash text,
    subject text,
    provider_groups text[] DEFAULT '{}'::text[] NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT known_kind CHECK ((kind = ANY (ARRAY['local'::text, 'oidc'::text, 'service'::text]))),
    CONSTRAINT password_when_local CHECK (((password_hash IS NOT NULL) = (kind = 'local'::text)))
);

CREATE TABLE signalbox.validations (
    id integer NOT NULL,
    build_id integer NOT NULL,
    stamp_id integer NOT NULL,
    number integer NOT NULL,
    status text NOT NULL,
    history json NOT NULL,
    run_time integer
);

ALTER TABLE signalbox.validations ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME signalbox.validations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE signalbox.workers (
    id text NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    is_dead boolean DEFAULT false NOT NULL,
    is_draining boolean DEFAULT false NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL,
    profile json NOT NULL
);

CREATE TABLE signalbox.workflows (
    id integer NOT NULL,
    project text NOT NULL,
    name text NOT NULL,
    version integer NOT NULL,
    digest text NOT NULL,
    definition json NOT NULL,
    card json NOT NULL,
    source text,
    is_current boolean NOT NULL,
    saved_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE signalbox.workflows ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME signalbox.workflows_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

ALTER TABLE ONLY signalbox.ascender_ids
    ADD CONSTRAINT ascender_ids_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (at, id);

ALTER TABLE ONLY signalbox.branches
    ADD CONSTRAINT branches_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.builds
    ADD CONSTRAINT builds_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.bundle_chunks
    ADD CONSTRAINT bundle_chunks_pkey PRIMARY KEY (bundle_id, "position");

ALTER TABLE ONLY signalbox.bundles
    ADD CONSTRAINT bundles_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.checkouts
    ADD CONSTRAINT checkouts_pkey PRIMARY KEY (run_id);

ALTER TABLE ONLY signalbox.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.configuration
    ADD CONSTRAINT configuration_pkey PRIMARY KEY (revision);

ALTER TABLE ONLY signalbox.deployments
    ADD CONSTRAINT deployments_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.dispatches
    ADD CONSTRAINT dispatches_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.documents
    ADD CONSTRAINT documents_pkey PRIMARY KEY (kind, project, name);

ALTER TABLE ONLY signalbox.entities
    ADD CONSTRAINT entities_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.entities
    ADD CONSTRAINT entities_project_kind_namespace_name_key UNIQUE (project, kind, namespace, name);

ALTER TABLE ONLY signalbox.evaluations
    ADD CONSTRAINT evaluations_pkey PRIMARY KEY (entity_id, scorecard);

ALTER TABLE ONLY signalbox.event_interests
    ADD CONSTRAINT event_interests_pkey PRIMARY KEY (type);

ALTER TABLE ONLY signalbox.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.inventory_feeds
    ADD CONSTRAINT inventory_feeds_pkey PRIMARY KEY (project, inventory, feed);

ALTER TABLE ONLY signalbox.launch_keys
    ADD CONSTRAINT launch_keys_pkey PRIMARY KEY (key);

ALTER TABLE ONLY signalbox.levels
    ADD CONSTRAINT levels_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.log_ends
    ADD CONSTRAINT log_ends_pkey PRIMARY KEY (run_id);

ALTER TABLE ONLY signalbox.logs
    ADD CONSTRAINT logs_pkey PRIMARY KEY (run_id, id);

ALTER TABLE ONLY signalbox.made_repositories
    ADD CONSTRAINT made_repositories_pkey PRIMARY KEY (run_id, repository);

ALTER TABLE ONLY signalbox.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (run_id, id);

ALTER TABLE ONLY signalbox.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (name);

ALTER TABLE ONLY signalbox.branches
    ADD CONSTRAINT one_branch_per_name UNIQUE (project, name);

ALTER TABLE ONLY signalbox.builds
    ADD CONSTRAINT one_build_per_name UNIQUE (branch_id, name);

ALTER TABLE ONLY signalbox.claims
    ADD CONSTRAINT one_claim_each UNIQUE (run_id, step, item);

ALTER TABLE ONLY signalbox.workflows
    ADD CONSTRAINT one_definition_per_version UNIQUE (project, name, version);

ALTER TABLE ONLY signalbox.deployments
    ADD CONSTRAINT one_deployment_per_number UNIQUE (project, slot, number);

ALTER TABLE ONLY signalbox.levels
    ADD CONSTRAINT one_level_per_name UNIQUE (branch_id, name);

ALTER TABLE ONLY signalbox.stamps
    ADD CONSTRAINT one_stamp_per_name UNIQUE (branch_id, name);

ALTER TABLE ONLY signalbox.validations
    ADD CONSTRAINT one_validation_per_number UNIQUE (build_id, stamp_id, number);

ALTER TABLE ONLY signalbox.promotions
    ADD CONSTRAINT promotions_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.secret_key
    ADD CONSTRAINT secret_key_pkey PRIMARY KEY (is_the_only);

ALTER TABLE ONLY signalbox.stamps
    ADD CONSTRAINT stamps_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.steps
    ADD CONSTRAINT steps_pkey PRIMARY KEY (run_id, step, item);

ALTER TABLE ONLY signalbox.throttles
    ADD CONSTRAINT throttles_pkey PRIMARY KEY (key);

ALTER TABLE ONLY signalbox.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);

ALTER TABLE ONLY signalbox.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.triggers
    ADD CONSTRAINT triggers_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (name);

ALTER TABLE ONLY signalbox.users
    ADD CONSTRAINT users_subject_key UNIQUE (subject);

ALTER TABLE ONLY signalbox.validations
    ADD CONSTRAINT validations_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);

ALTER TABLE ONLY signalbox.workflows
    ADD CONSTRAINT workflows_pkey PRIMARY KEY (id);

CREATE UNIQUE INDEX ascender_ids_by_key ON signalbox.ascender_ids USING btree (md5(key));

CREATE INDEX audit_by_range ON signalbox.audit USING brin (actor text_bloom_ops (n_distinct_per_range='40'), action text_bloom_ops (n_distinct_per_range='40'), target text_bloom_ops (n_distinct_per_range='200'), project text_bloom_ops (n_distinct_per_range='40'), status text_bloom_ops (n_distinct_per_range='16')) WITH (pages_per_range='1024', autosummarize='on');

CREATE INDEX audit_by_run ON signalbox.audit USING btree (run_id);

CREATE INDEX audit_outside_runs ON signalbox.audit USING btree (at, id) WHERE (run_id IS NULL);

CREATE INDEX audit_unsuccessful ON signalbox.audit USING btree (at, id) WHERE (status <> 'succeeded'::text);

CREATE INDEX builds_by_release ON signalbox.builds USING btree (branch_id, release) WHERE (release IS NOT NULL);

CREATE INDEX builds_in_order ON signalbox.builds USING btree (branch_id, id);

CREATE INDEX bundles_by_run ON signalbox.bundles USING btree (run_id);

CREATE INDEX claims_in_line ON signalbox.claims USING btree (project, key, granted, id);

CREATE INDEX deployments_by_build ON signalbox.deployments USING btree (build_id);

CREATE INDEX deployments_done ON signalbox.deployments USING btree (project, slot, number) WHERE (status = 'DONE'::text);

CREATE INDEX dispatches_by_deployment ON signalbox.dispatches USING btree (deployment_id) WHERE (deployment_id IS NOT NULL);

CREATE INDEX dispatches_by_project ON signalbox.dispatches USING btree (project, id) WHERE (source <> 'slot'::text);

CREATE INDEX dispatches_by_promotion ON signalbox.dispatches USING btree (promotion_id) WHERE (promotion_id IS NOT NULL);

CREATE INDEX dispatches_by_run ON signalbox.dispatches USING btree (run_id);

CREATE INDEX dispatches_pending ON signalbox.dispatches USING btree (id) WHERE (launch IS NOT NULL);

CREATE INDEX entities_by_name ON signalbox.entities USING btree (name, id);

CREATE INDEX launch_keys_by_age ON signalbox.launch_keys USING btree (run_id);

CREATE INDEX logs_in_order ON signalbox.logs USING btree (run_id, "position");

CREATE UNIQUE INDEX one_dispatch_per_firing ON signalbox.dispatches USING btree (run_id) WHERE (source = 'trigger'::text);

CREATE UNIQUE INDEX one_dispatch_per_step ON signalbox.dispatches USING btree (run_id, name, item) WHERE (source = 'step'::text);

CREATE UNIQUE INDEX one_open_deployment_per_slot ON signalbox.deployments USING btree (project, slot) WHERE (finished_at IS NULL);

CREATE INDEX promotions_by_build ON signalbox.promotions USING btree (build_id);

CREATE INDEX promotions_by_level ON signalbox.promotions USING btree (level_id, build_id, id);

CREATE INDEX runs_asking ON signalbox.runs USING btree (id) WHERE is_asking;

CREATE INDEX runs_canceled ON signalbox.runs USING btree (id) WHERE (status = 'canceled'::signalbox.run_status);

CREATE INDEX runs_ended_by_actor ON signalbox.runs USING btree (actor, id) WHERE (finished_at IS NOT NULL);

CREATE INDEX runs_ended_by_parent ON signalbox.runs USING btree ((((callers -> '-1'::integer) ->> 'run'::text)), id) WHERE ((finished_at IS NOT NULL) AND (((callers -> '-1'::integer) ->> 'run'::text) IS NOT NULL));

CREATE INDEX runs_ended_by_project ON signalbox.runs USING btree (project, id) WHERE ((finished_at IS NOT NULL) AND (project IS NOT NULL));

CREATE INDEX runs_ended_by_trigger ON signalbox.runs USING btree (trigger, id) WHERE ((finished_at IS NOT NULL) AND (trigger <> 'manual'::text));

CREATE INDEX runs_ended_by_workflow ON signalbox.runs USING btree (workflow, id) WHERE (finished_at IS NOT NULL);

CREATE INDEX runs_live ON signalbox.runs USING btree (id) WHERE (finished_at IS NULL);

CREATE INDEX runs_queued ON signalbox.runs USING btree (COALESCE(project, ''::text), queued_at) WHERE (queued_at IS NOT NULL);

CREATE UNIQUE INDEX runs_resumed_once ON signalbox.runs USING btree (resumed_from) WHERE (resumed_from IS NOT NULL);

CREATE INDEX runs_timed ON signalbox.runs USING btree (wake_at) WHERE (wake_at IS NOT NULL);

CREATE INDEX runs_unsuccessful ON signalbox.runs USING btree (id) WHERE (status > 'succeeded'::signalbox.run_status);

CREATE INDEX tokens_by_user ON signalbox.tokens USING btree (user_name);

CREATE INDEX triggers_by_workflow ON signalbox.triggers USING btree (workflow, project);

CREATE INDEX triggers_timed ON signalbox.triggers USING btree (next_at) WHERE (next_at IS NOT NULL);

CREATE INDEX validations_by_stamp ON signalbox.validations USING btree (stamp_id, build_id, id);

CREATE UNIQUE INDEX workflows_current ON signalbox.workflows USING btree (name, project) WHERE is_current;

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON signalbox.audit FOR EACH STATEMENT EXECUTE FUNCTION signalbox.refuse_audit_change();

ALTER TABLE ONLY signalbox.builds
    ADD CONSTRAINT builds_branch_id_fkey FOREIGN KEY (branch_id) REFERENCES signalbox.branches(id) ON DELETE CASCADE;

ALTER TABLE ONLY signalbox.bundle_chunks
    ADD CONSTRAINT bundle_chunks_bundle_id_fkey FOREIGN KEY (bundle_id) REFERENCES signalbox.bundles(id) ON DELETE CASCADE;

ALTER TABLE ONLY signalbox.deployments
    ADD CONSTRAINT deployments_build_id_fkey FOREIGN KEY (build_id) REFERENCES signalbox.builds(id) ON DELETE CASCADE;

ALTER TABLE ONLY signalbox.dispatches
    ADD CONSTRAINT dispatches_deployment_id_fkey FOREIGN KEY (deployment_id) REFERENCES signalbox.deployments(id) ON DELETE CASCADE;

ALTER TABLE ONLY signalbox.evaluations
    ADD CONSTRAINT evaluations_entity_id_fkey FOREIGN KEY (entity_id) REFERENCES signalbox.entities(id) ON DELETE CASCADE;

ALTER TABLE ONLY signalbox.levels
    ADD CONSTRAINT levels_branch_id_fkey FOREIGN KEY (branch_id) REFERENCES signalbox.branches(id) ON DELETE CASCADE;

ALTER TABLE ONLY signalbox.promotions
    ADD CONSTRAINT promotions_build_id_fkey FOREIGN KEY (build_id) REFERENCES signalbox.builds(id) ON DELETE CASCADE;

ALTER TABLE ONLY signalbox.promotions
    ADD CONSTRAINT promotions_level_id_fkey FOREIGN KEY (level_id) REFERENCES signalbox.levels(id) ON DELETE CASCADE;

ALTER TABLE ONLY signalbox.stamps
    ADD CONSTRAINT stamps_branch_id_fkey FOREIGN KEY (branch_id) REFERENCES signalbox.branches(id) ON DELETE CASCADE;

ALTER TABLE ONLY signalbox.tokens
    ADD CONSTRAINT tokens_user_name_fkey FOREIGN KEY (user_name) REFERENCES signalbox.users(name);

ALTER TABLE ONLY signalbox.triggers
    ADD CONSTRAINT triggers_workflow_id_fkey FOREIGN KEY (workflow_id) REFERENCES signalbox.workflows(id) ON DELETE CASCADE;

ALTER TABLE ONLY signalbox.validations
    ADD CONSTRAINT validations_build_id_fkey FOREIGN KEY (build_id) REFERENCES signalbox.builds(id) ON DELETE CASCADE;

ALTER TABLE ONLY signalbox.validations
    ADD CONSTRAINT validations_stamp_id_fkey FOREIGN KEY (stamp_id) REFERENCES signalbox.stamps(id) ON DELETE CASCADE;

