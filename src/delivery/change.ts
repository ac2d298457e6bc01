import { recordAudit } from '../access/audit.ts';
import type { Snapshot } from '../access/configuration.ts';
import type { StoredDocument } from '../access/documents.ts';
import type { Saver } from '../access/resources.ts';
import { type Db, inTransaction } from '../database/database.ts';
import type { Store } from '../engine/action.ts';
import { writeEvents } from '../engine/store/outbox.ts';
import { shortActionId } from '../workflow/action-id.ts';
import type { Origin } from '../workflow/rules/records.ts';
import { type Dispatch, launchDispatch, type Order, writeDispatches } from './dispatch/launching.ts';
import { addressOf } from './documents/callee.ts';
import { slotsOf, type StoredSlot } from './documents/slot.ts';
import { calleeOf, hears, type Subscription, subscriptionsOf } from './documents/subscription.ts';
import { type DeliveryEvent, type EventType, namesOf, type Subject } from './events.ts';

/** Who changes something, and through what. */
export interface Author {
  actor: string;
  /** Of the runs that the change sets off. Without one, a server starts them in a moment. */
  origin?: Origin;
  /** The run whose step it is. */
  run?: string;
  /** Nothing hears of it. */
  isQuiet?: boolean;
}

/** Read before the transaction, within which nothing else may use the embedded database. */
async function listenersOf(snapshot: Snapshot): Promise<[StoredDocument<Subscription>[], StoredSlot[]]> {
  return [await subscriptionsOf(snapshot), await slotsOf(snapshot)];
}

/** One transaction of the delivery model. Its events, and the runs that they call for, are written in it. */
export class Change {
  readonly dispatches: Dispatch[] = [];

  constructor(
    readonly tx: Db,
    readonly author: Author,
    private readonly subscriptions: readonly StoredDocument<Subscription>[],
    readonly slots: readonly StoredSlot[],
  ) {}

  static async ofConfiguration(tx: Db, { actor, before }: Saver): Promise<Change> {
    return new Change(tx, { actor }, ...(await listenersOf(before)));
  }

  eventOf(type: EventType, subject: Subject): DeliveryEvent {
    const event = { type, ...subject, actor: this.author.actor, at: new Date().toISOString() };
    return JSON.parse(JSON.stringify(event)) as DeliveryEvent;
  }

  /** For a change that the audit log has already. */
  async tell(type: EventType, subject: Subject): Promise<void> {
    const { isQuiet, origin } = this.author;
    if (isQuiet) return;
    const event = this.eventOf(type, subject);
    await writeEvents(this.tx, [
      { type, run: null, data: { event: { ...event }, chain: [...(origin?.chain ?? [])] } },
    ]);
    const hearing = this.subscriptions.filter(({ definition }) => hears(definition, event));
    await this.dispatch(
      event,
      hearing.map((stored) => ({
        source: 'subscription',
        name: stored.name,
        channel: shortActionId(stored.definition.action ?? 'workflow'),
        workflow: addressOf(calleeOf(stored.definition), stored),
        inputs: stored.definition.inputs,
      })),
    );
  }

  async announce(type: EventType, subject: Subject): Promise<void> {
    await this.audit(type, subject);
    await this.tell(type, subject);
  }

  audit(action: string, { project, ...details }: Subject): Promise<void> {
    const { actor, run } = this.author;
    return recordAudit(this.tx, {
      actor,
      run,
      project,
      action,
      target: namesOf(details).join('/'),
      outputs: details,
    });
  }

  async dispatch(event: DeliveryEvent, orders: readonly Order[]): Promise<void> {
    if (this.author.isQuiet || orders.length === 0) return;
    for (const one of await writeDispatches(this.tx, event, orders, this.author.origin)) {
      this.dispatches.push(one);
    }
  }
}

/** All or nothing. It resolves once the runs that the change calls for have started, or are left to a server. */
export async function changeDelivery<Value>(
  store: Store,
  author: Author,
  work: (change: Change) => Promise<Value>,
  snapshot?: Snapshot,
): Promise<Value> {
  const configuration = snapshot ?? (await store.configuration.current());
  const listeners = await listenersOf(configuration);
  const [value, { dispatches }] = await inTransaction(store.db, async (tx) => {
    const change = new Change(tx, author, ...listeners);
    return [await work(change), change] as const;
  });
  store.onEvents();
  await Promise.allSettled(
    dispatches.map((one) => launchDispatch(store, configuration, one, author.origin ?? {})),
  );
  return value;
}

export async function tellOfProject(
  tx: Db,
  saver: Saver,
  project: string,
  verb: 'created' | 'updated' | 'deleted',
): Promise<void> {
  await (await Change.ofConfiguration(tx, saver)).tell(`project.${verb}`, { project });
}
