import { sql } from 'kysely';
import { stringify } from 'yaml';
import { z } from 'zod';
import type { Snapshot } from '../access/configuration.ts';
import type { DocumentKey } from '../access/documents.ts';
import type { Principal, Right } from '../access/rights.ts';
import { type Db, rowsOf } from '../database/database.ts';
import { SignalboxError } from '../workflow/errors.ts';
import { rewrite } from '../workflow/format/rewrite/rewrite.ts';
import { isFault, readSource } from '../workflow/format/rewrite/source.ts';
import type { Workflow } from '../workflow/format/workflow.ts';
import { isObject, jsonEqual, type JsonObject, valueAt } from '../workflow/json.ts';
import { unknown } from '../workflow/problems.ts';

/** Before an action's id, it names the unlisted workflow that runs the action by itself. */
export const ONE_OFF_PREFIX = 'action:';

export const cardSchema = z.object({
  name: z.string(),
  project: z.string().nullable(),
  version: z.int(),
  title: z.string().nullable(),
  description: z.string().nullable(),
  tags: z.array(z.string()),
  savedBy: z.string(),
  savedAt: z.date(),
});

/** A version of a workflow, without its steps. */
export type Card = z.output<typeof cardSchema> & { id: number };

type CardRow = Omit<Card, 'title' | 'description' | 'tags'> & {
  card: Pick<Card, 'title' | 'description' | 'tags'>;
};

async function readCards(db: Db, condition: ReturnType<typeof sql>): Promise<Card[]> {
  const rows = await rowsOf(
    db,
    sql<CardRow>`
      select id, name, nullif(project, '') as project, version, card, saved_by as "savedBy", created_at as "savedAt"
      from signalbox.workflows where ${condition}`,
  );
  return rows.map(({ card, ...row }) => ({ ...row, ...card }));
}

/** The current version of every workflow. */
export function catalogueOf(snapshot: Snapshot): Promise<Card[]> {
  return snapshot.remember('catalogue', (db) => readCards(db, sql`is_current order by project, name`));
}

/** Newest first, below a version. */
export function versionsOf(db: Db, { name, project }: Card, below: number, limit: number): Promise<Card[]> {
  return readCards(
    db,
    sql`name = ${name} and project = ${project ?? ''} and version < ${below} order by version desc limit ${limit}`,
  );
}

function cardsNamed(snapshot: Snapshot, name: string): Promise<Card[]> {
  return snapshot.remember(`workflows ${name}`, (db) => readCards(db, sql`is_current and name = ${name}`));
}

export async function findCard(
  snapshot: Snapshot,
  { name, project }: DocumentKey,
): Promise<Card | undefined> {
  return (await cardsNamed(snapshot, name)).find((card) => card.project === (project ?? null));
}

/** Without a project: the workflow that has none, else the only one of that name that the person can see. */
export async function cardFor(
  snapshot: Snapshot,
  principal: Principal,
  right: Right,
  { name, project }: DocumentKey,
): Promise<Card> {
  const isCandidate = (card: Card): boolean =>
    principal.may('view', card.project) && (project ?? card.project) === card.project;
  const candidates = (await cardsNamed(snapshot, name)).filter(isCandidate);
  const card = candidates.length === 1 ? candidates[0] : candidates.find((one) => one.project === null);
  if (card) {
    principal.require(right, card.project);
    return card;
  }
  if (candidates.length > 1) {
    const projects = candidates.map((one) => one.project).join(', ');
    throw new SignalboxError(
      'invalid',
      `project: is required, since each of these has a workflow "${name}": ${projects}`,
    );
  }
  const names = (await catalogueOf(snapshot)).filter(isCandidate).map((one) => one.name);
  throw new SignalboxError('not-found', unknown('workflow', name, names));
}

/** With what the file left to where it was applied: its project, and where its paths lead. */
function settled(written: JsonObject, { project, triggers = [] }: Workflow): JsonObject {
  const entries = Object.entries(JSON.parse(JSON.stringify(written)) as JsonObject).filter(
    ([key, value]) => key !== 'project' || value !== null,
  );
  if (project !== undefined && typeof written.project !== 'string') {
    entries.splice(entries.findIndex(([key]) => key === 'name') + 1, 0, ['project', project]);
  }
  const data = Object.fromEntries(entries);
  for (const [position, { webhook }] of triggers.entries()) {
    const secret = valueAt(data, ['triggers', position, 'webhook', 'secret']);
    if (isObject(secret) && 'file' in secret) Object.assign(secret, webhook?.secret);
  }
  return data;
}

/** As it was written, with its comments, but meaning the same wherever it is applied. */
export async function sourceOf(db: Db, id: number, workflow: Workflow): Promise<string> {
  const [row] = await rowsOf(
    db,
    sql<{ source: string | null }>`select source from signalbox.workflows where id = ${id}`,
  );
  const { source } = row!;
  const plain = (): string => stringify(workflow, { aliasDuplicateObjects: false });
  if (source === null) return plain();
  const written = readSource(source);
  if (isFault(written)) return source;
  const data = settled(written.data, workflow);
  return jsonEqual(data, written.data) ? source : (rewrite(written, data)?.text ?? plain());
}
