import { type AnyKey, spelled } from '../../dialects/ascender/ids.ts';
import {
  type Answer,
  bare,
  type Call,
  type Collection,
  existing,
  type Item,
  listIn,
  Refusal,
  type Relation,
  withRelated,
} from './collection.ts';
import { fieldsIn, fieldTypes, keyIn, pathOf } from './wire.ts';

export const isSame = (a: AnyKey, b: AnyKey): boolean => spelled(a) === spelled(b);

export async function findIn(collection: Collection, call: Call, key: AnyKey): Promise<Item | undefined> {
  if (collection.find) return collection.find(call, key);
  return (await collection.all(call)).find(({ natural_key: own }) => isSame(own, key));
}

/** After a change, which the call's own snapshot does not show. */
export async function findAnew(collection: Collection, call: Call, key: AnyKey): Promise<Item | undefined> {
  return findIn(collection, { ...call, snapshot: await call.service.configuration.current() }, key);
}

export function keyOfNew(collection: Collection, fields: Item): AnyKey {
  const { name, organization = null } = fields as unknown as AnyKey;
  return collection.keyOf?.(fields) ?? { type: collection.type, name, organization };
}

export async function create(collection: Collection, call: Call, fixed: object = {}): Promise<Answer> {
  const fields = { ...(await fieldsIn(call, collection.schema!, fixed)), ...fixed };
  const key = keyOfNew(collection, fields);
  await collection.edit!(call, key, (old) => {
    if (old) {
      throw new Refusal({
        __all__: [
          `The ${collection.type.replaceAll('_', ' ')} "${key.identifier ?? key.name}" already exists`,
        ],
      });
    }
    return { ...fields, natural_key: key };
  });
  const item = await findAnew(collection, call, key);
  if (item) return { status: 201, item };
  throw new Refusal({ detail: `Signalbox has no place for this ${collection.type.replaceAll('_', ' ')}` });
}

export interface Membership extends Pick<Collection, 'type' | 'relations' | 'numbered'> {
  schema: NonNullable<Collection['schema']>;
  /** The field that names its owner, and the owner's list of such members. */
  owner: 'inventory' | 'workflow_job_template' | 'unified_job_template';
  list: string;
  owners: () => Collection[];
  /** Gives a key's `name` or `identifier`. */
  naming?: (fields: Item) => Partial<AnyKey>;
  /** For a member that goes: takes it out of wherever else the owner has it. */
  forget?: (owner: Item, key: AnyKey) => Item;
}

/** Objects that are a part of another's document, as the nodes of a workflow are. */
export function members({ owner, list, owners, naming, forget, ...own }: Membership): Collection {
  const ownerOf = (key: AnyKey): Collection => {
    const found = owners().find(({ type }) => type === key[owner]?.type);
    if (found) return found;
    throw new Refusal({
      [owner]: [
        `must be a ${owners()
          .map(({ type }) => type.replaceAll('_', ' '))
          .join(' or ')}`,
      ],
    });
  };
  const among = (parent: Item | undefined, key: AnyKey): Item | undefined =>
    listIn(parent, list).find(({ natural_key: other }) => isSame(other, key));
  return {
    ...own,
    path: pathOf(own.type),
    async all(call) {
      const parents = await Promise.all(owners().map(async (one) => one.all(call)));
      return parents.flat().flatMap((parent) => listIn(parent, list));
    },
    find: async (call, key) => among(await findIn(ownerOf(key), call, key[owner]!), key),
    keyOf: (fields) => ({
      type: own.type,
      [owner]: fields[owner],
      ...(naming?.(fields) ?? { name: fields.name as string }),
    }),
    edit: (call, key, change) =>
      ownerOf(key).edit!(call, key[owner]!, (parent) => {
        const old = among(existing(parent), key);
        const changed = change(old);
        const others = listIn(parent, list);
        const all = old
          ? others.flatMap((one) => (one === old ? (changed ?? []) : one))
          : [...others, changed];
        const result = withRelated(parent, { [list]: all });
        return changed || !forget ? result : forget(result, key);
      }),
  };
}

/** An owner's list of its members, to which a POST adds one. */
export function ownedList(collection: Collection, owner: Membership['owner'], list: string): Relation {
  return {
    takes: fieldTypes(collection.schema),
    get: (_call, parent) => ({ items: listIn(parent, list) }),
    post: (call, parent) => create(collection, call, { [owner]: parent.natural_key }),
  };
}

const keysIn = (parent: Item | undefined, list: string): AnyKey[] =>
  listIn(parent, list) as unknown as AnyKey[];

/** Puts a key into an object's list, or takes it out if the request says `disassociate`. */
export function attach(
  call: Call,
  holder: Collection,
  parent: AnyKey,
  list: string,
  key: AnyKey,
): Promise<void> {
  return holder.edit!(call, parent, (old) =>
    withRelated(old, {
      [list]: [
        ...keysIn(old, list).filter((other) => !isSame(other, key)),
        ...(call.body.disassociate ? [] : [key]),
      ],
    }),
  );
}

/** A list of other objects, to which a POST adds one by its id. */
export function attachedList(
  holder: () => Collection,
  list: string,
  target: () => Collection,
  onAttach?: (call: Call, parent: Item, key: AnyKey) => Promise<void>,
): Relation {
  return {
    takes: { id: 'integer' },
    get: (_call, parent) => ({ items: keysIn(parent, list).map(bare) }),
    async post(call, parent) {
      const key = await keyIn(call, 'id', call.body.id, [target().type]);
      const isAdded = !call.body.disassociate;
      if (isAdded) existing(await findIn(target(), call, key));
      await attach(call, holder(), parent.natural_key, list, key);
      if (isAdded) await onAttach?.(call, parent, key);
      return { status: 204 };
    },
  };
}

/** Lists that a client expects to find, and that are always empty here. */
export function emptyLists(...names: string[]): Record<string, Relation> {
  const relation = (name: string): Relation => ({
    takes: { id: 'integer' },
    get: () => ({ items: [] }),
    post: () => Promise.reject(new Refusal({ detail: `Signalbox has no ${name.replaceAll('_', ' ')} here` })),
  });
  return Object.fromEntries(names.map((name) => [name, relation(name)]));
}

export const NOTIFICATIONS = ['started', 'success', 'error'].map((when) => `notification_templates_${when}`);
