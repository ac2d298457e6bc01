import { sql } from 'kysely';
import { principalOf } from '../../access/accounts/users.ts';
import { findProject, noSuchProject } from '../../access/documents.ts';
import type { Right } from '../../access/rights.ts';
import { rowsOf } from '../../database/database.ts';
import type { ActionContext } from '../../engine/action.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { name } from '../../workflow/format/fields.ts';
import { type Author, type Change, changeDelivery } from '../change.ts';
import { subjectIn } from '../event-reading.ts';
import { pageOfSubject, type Subject } from '../events.ts';
import { type BuildKey, entityName } from '../names.ts';

/**
 * A workflow reaches its own project, and another only as far as whoever saved it may. Its launcher's rights do not
 * count: they would lend an administrator's to any workflow that one happens to set off.
 */
export async function requireReach(
  { store, facts, run }: ActionContext,
  right: Right,
  project: string,
): Promise<void> {
  if (facts.origin.server === undefined) return;
  if (project === run.project) return;
  const snapshot = await store.configuration.current();
  const [row] = await rowsOf(
    store.db,
    sql<{ saved_by: string }>`
      select saved_by from signalbox.workflows where id = (select workflow_id from signalbox.runs where id = ${run.id})`,
  );
  const saver = row && (await principalOf(snapshot, row.saved_by));
  if (run.project !== null && !saver?.may(right, project)) {
    const why = `${row?.saved_by}, who saved it, may not ${right} there`;
    throw new SignalboxError('forbidden', `The workflow cannot reach project "${project}": ${why}`);
  }
  if (!(await findProject(snapshot, project))) throw noSuchProject(project);
}

export const authorOf = ({ run, facts }: ActionContext): Author => ({
  actor: run.actor,
  origin: facts.origin,
  run: run.id,
});

/** A step's change to a project. */
export async function changeIn<Value>(
  context: ActionContext,
  project: string,
  work: (change: Change) => Promise<Value>,
): Promise<Value> {
  await requireReach(context, 'launch', project);
  return changeDelivery(context.store, authorOf(context), work);
}

export const buildInput = {
  project: name.optional().describe("Default: the event's, else the workflow's"),
  branch: entityName.optional().describe("Default: the event's"),
  build: name.optional().describe("Its name or its release label. Default: the event's"),
};

/** The build that a step names, or else its run's event does. */
export function buildMeant(given: Partial<BuildKey>, { facts, run }: ActionContext): BuildKey {
  const event = subjectIn(facts.event);
  const {
    project = event.project ?? run.project ?? undefined,
    branch = event.branch,
    build = event.build,
  } = given;
  if (project !== undefined && branch !== undefined && build !== undefined) return { project, branch, build };
  const key = project === undefined ? 'project' : branch === undefined ? 'branch' : 'build';
  throw new SignalboxError('invalid', `The step names no ${key}, and neither does the run's event`);
}

export const pageUrl = ({ facts: { origin } }: ActionContext, subject: Subject): string | null =>
  origin.server === undefined ? null : origin.server + pageOfSubject(subject);
