import { type AnyKey, keyWithId } from '../../dialects/ascender/ids.ts';
import { type Key, projectOf } from '../../dialects/ascender/keys.ts';
import { credentials, credentialTypes, organizations } from './accounts.ts';
import { approvals } from './approvals.ts';
import {
  type Answer,
  bare,
  type Call,
  type Collection,
  existing,
  type Item,
  notFound,
  Refusal,
} from './collection.ts';
import { groups, hosts, inventories, inventorySources, projects } from './inventories.ts';
import { create, findAnew, findIn, isSame, keyOfNew } from './members.ts';
import { approvalTemplates, nodes } from './nodes.ts';
import { jobs, runNodes, unifiedJobs, workflowJobs } from './run-nodes.ts';
import { jobTemplates, labels, schedules, workflowTemplates } from './templates.ts';
import { fieldsIn, fieldTypes, pathOf, ROOT } from './wire.ts';

/** A client that imports or exports asks for these, of which Signalbox has none to give. */
const ABSENT = [
  'user',
  'team',
  'notification_template',
  'execution_environment',
  'application',
  'system_job_template',
];

const unifiedTemplates: Collection = {
  type: 'unified_job_template',
  path: 'unified_job_templates',
  async all(call) {
    return (
      await Promise.all(
        [jobTemplates, workflowTemplates, projects, inventorySources].map(async (one) => one.all(call)),
      )
    ).flat();
  },
};

const COLLECTIONS = [
  ...[organizations, credentialTypes, credentials, projects, inventories, hosts, groups, inventorySources],
  ...[jobTemplates, workflowTemplates, unifiedTemplates, nodes, approvalTemplates, schedules, labels],
  ...[jobs, workflowJobs, unifiedJobs, runNodes, approvals],
  ...ABSENT.map((type): Collection => ({ type, path: pathOf(type), all: () => [] })),
];
/** Files name these without holding them, and an export must be able to name them again. */
const MAY_BE_MISSING = [
  jobTemplates,
  workflowTemplates,
  projects,
  inventories,
  inventorySources,
  credentials,
];

export const INDEX = Object.fromEntries(
  COLLECTIONS.map(({ path }) => [path === 'inventories' ? 'inventory' : path, `${ROOT}${path}/`]),
);

export const collectionOf = (type: string): Collection | undefined =>
  COLLECTIONS.find((one) => one.type === type);

function targetOf([path, id, name, ...rest]: readonly string[]): {
  collection: Collection;
  id?: string;
  relation?: NonNullable<Collection['relations']>[string];
} {
  const collection = COLLECTIONS.find((one) => one.path === path);
  const relation =
    name !== undefined && Object.hasOwn(collection?.relations ?? {}, name)
      ? collection!.relations![name]
      : undefined;
  if (!collection || rest.length > 0 || (name !== undefined && !relation)) throw notFound();
  return { collection, id, relation };
}

const described = (types: Record<string, string>): object =>
  Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }]));

/** Clients build their options from this, and ask it of the id 1 whether there is one or not. */
export function describe(segments: readonly string[]): { allow: string; body: object } {
  const { collection, id, relation } = targetOf(segments);
  const fields = fieldTypes(collection.schema);
  const takes = relation ? relation.takes : id === undefined ? fields : undefined;
  const shown = { id: 'integer', name: 'string', status: 'string', ...fields };
  return {
    allow: `GET, ${takes ? 'POST, ' : !relation && collection.edit ? 'PUT, PATCH, DELETE, ' : ''}HEAD, OPTIONS`,
    body: {
      actions: { GET: described(shown), ...(takes && { POST: described(takes) }) },
      search_fields: ['name'],
    },
  };
}

async function itemAt(call: Call, collection: Collection, id: string): Promise<Item> {
  const key = await keyWithId(call.service.db, id);
  if (key?.type !== collection.type) throw notFound();
  const item = await findIn(collection, call, key);
  const isNamed =
    call.method === 'GET' &&
    MAY_BE_MISSING.includes(collection) &&
    call.principal.may('view', projectOf(key as Key));
  return existing(item ?? (isNamed ? { ...bare(key), missing: true } : undefined));
}

/** What a request leaves out stays as it is. */
async function update(call: Call, collection: Collection, item: Item): Promise<Answer> {
  const key: AnyKey = item.natural_key;
  const fields = await fieldsIn(call, collection.schema!, item);
  if (!isSame(keyOfNew(collection, fields), key)) {
    throw new Refusal({ name: ['Signalbox neither renames nor moves it; make a new one'] });
  }
  const given = Object.fromEntries(
    Object.entries(fields).filter(([name]) => name in call.body && name in fieldTypes(collection.schema)),
  );
  await collection.edit?.(call, key, (old) => ({ ...existing(old), ...given }));
  return { item: existing(await findAnew(collection, call, key)) };
}

export async function dispatch(call: Call, segments: readonly string[]): Promise<Answer> {
  const { collection, id, relation } = targetOf(segments);
  const { method } = call;
  if (id === undefined) {
    if (method === 'GET') return { items: await collection.all(call) };
    if (method === 'POST' && collection.edit) return create(collection, call);
    if (method === 'POST') {
      throw new Refusal({ detail: `Signalbox takes no ${collection.path.replaceAll('_', ' ')} here` });
    }
  } else {
    const item = await itemAt(call, collection, id);
    if (relation?.get && method === 'GET') return relation.get(call, item);
    if (relation?.post && method === 'POST') return relation.post(call, item);
    if (!relation && method === 'GET') return { item };
    if (!relation && collection.schema && (method === 'PUT' || method === 'PATCH')) {
      return update(call, collection, item);
    }
    if (!relation && collection.edit && method === 'DELETE') {
      await collection.edit(call, item.natural_key, () => undefined);
      return { status: 204 };
    }
  }
  throw new Refusal({ detail: `Method "${method}" not allowed.` }, 405);
}
