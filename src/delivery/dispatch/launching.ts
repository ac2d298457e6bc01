import { sql } from 'kysely';
import { uuidv7 } from 'uuidv7';
import { digestOf } from '../../access/accounts/tokens.ts';
import type { Snapshot } from '../../access/configuration.ts';
import { type Db, rowsOf, storableText } from '../../database/database.ts';
import type { Store } from '../../engine/action.ts';
import { findLaunches } from '../../engine/store/runs.ts';
import { isLasting, SignalboxError } from '../../workflow/errors.ts';
import type { JsonObject } from '../../workflow/json.ts';
import { LIMITS, OVER_LIMIT } from '../../workflow/limits.ts';
import type { Origin } from '../../workflow/rules/records.ts';
import type { WorkflowAddress } from '../documents/callee.ts';
import { type DeliveryEvent, namesOf } from '../events.ts';
import type { Stage } from '../names.ts';

/** A run that a subscription or a slot calls for. */
export interface Order {
  source: 'subscription' | 'slot';
  name: string;
  channel: string;
  workflow: WorkflowAddress;
  inputs?: JsonObject;
  stage?: Stage;
}

export interface Dispatch {
  id: string;
  source: Order['source'];
  event: DeliveryEvent;
  launch: Pick<Order, 'workflow' | 'inputs'> & {
    origin?: Origin;
    /** What it adds to the chain of events. */
    link: string;
  };
}

const BATCH = 200;

export async function writeDispatches(
  tx: Db,
  event: DeliveryEvent,
  orders: readonly Order[],
  origin: Origin | undefined,
): Promise<Dispatch[]> {
  const rows = orders.map(({ workflow, inputs, ...order }) => {
    const link = digestOf(JSON.stringify([order, workflow.project, event.type, namesOf(event)]));
    return { ...order, id: uuidv7(), launch: { workflow, inputs, origin, link } };
  });
  const texts = rows.map((row) => ({ ...row, launch: JSON.stringify(row.launch) }));
  await sql`
    insert into signalbox.dispatches (id, source, name, channel, stage, launch, project, event, promotion_id, deployment_id)
    select id, source, name, channel, stage, launch::json, ${event.project}, ${JSON.stringify(event)}::json,
      ${event.promotion}::integer, case when source = 'slot' then ${event.deployment}::uuid end
    from json_to_recordset(${JSON.stringify(texts)})
      as d(id uuid, source text, name text, channel text, stage text, launch text)`.execute(tx);
  return rows.map(({ id, source, launch }) => ({ id, source, event, launch }));
}

async function versionAt(snapshot: Snapshot, address: WorkflowAddress): Promise<number> {
  const { project = '', name: own, digest, savedBy } = address;
  const isMeant = digest === undefined ? sql`is_current` : sql`digest = ${digest} and saved_by = ${savedBy}`;
  const id = await snapshot.remember(`version ${JSON.stringify(address)}`, async (db) => {
    const [row] = await rowsOf(
      db,
      sql<{
        id: number;
      }>`select id from signalbox.workflows where project = ${project} and name = ${own} and ${isMeant}`,
    );
    return row?.id;
  });
  if (id !== undefined) return id;
  throw new SignalboxError(
    'not-found',
    `There is no workflow "${own}"${project && ` in project "${project}"`}`,
  );
}

async function start(store: Store, snapshot: Snapshot, dispatch: Dispatch, usual: Origin): Promise<string> {
  const { id, source, event, launch } = dispatch;
  const { server, folder, config, chain = [] } = launch.origin ?? usual;
  if (chain.includes(launch.link)) {
    throw new SignalboxError('invalid', 'Not started, since its own run led to this event, and would again');
  }
  if (chain.length >= LIMITS.eventDepth) throw new SignalboxError('invalid', OVER_LIMIT.eventDepth);
  return store.launch(await versionAt(snapshot, launch.workflow), `dispatch ${id}`, {
    trigger: source,
    actor: event.actor,
    inputs: launch.inputs ?? {},
    event: { ...event },
    workspace: null,
    origin: { server, folder, config, project: event.project, chain: [...chain, launch.link], dispatch: id },
  });
}

/** Safe to repeat, in any process: the run starts once, under the dispatch's id. */
export async function launchDispatch(
  store: Store,
  snapshot: Snapshot,
  dispatch: Dispatch,
  usual: Origin,
): Promise<void> {
  let run: string | undefined;
  let error: string | undefined;
  try {
    run = await start(store, snapshot, dispatch, usual);
  } catch (refusal) {
    if (!isLasting(refusal)) throw refusal;
    // An earlier try may have started it, before its workflow was changed.
    run = [...(await findLaunches(store.db, [`dispatch ${dispatch.id}`])).values()][0];
    if (run === undefined) error = storableText(refusal.message);
  }
  await sql`
    update signalbox.dispatches set launch = null, run_id = ${run}, error = ${error}
    where id = ${dispatch.id} and run_id is null`.execute(store.db);
}

/** Starts what the process that wrote it did not, such as when it was killed. */
export async function launchLeftovers(store: Store, usual: Origin): Promise<void> {
  for (let count = BATCH; count === BATCH;) {
    const dispatches = await rowsOf(
      store.db,
      sql<Dispatch>`
        select id, source, event, launch from signalbox.dispatches
        where launch is not null and (launch -> 'origin' is null or created_at < now() - interval '1 second')
        order by id limit ${BATCH}`,
    );
    count = dispatches.length;
    if (count === 0) return;
    const snapshot = await store.configuration.current();
    await Promise.all(dispatches.map((one) => launchDispatch(store, snapshot, one, usual)));
  }
}
