import { sql } from 'kysely';
import { z } from 'zod';
import { findProject, noSuchProject } from '../../access/documents.ts';
import type { Principal } from '../../access/rights.ts';
import type { Db } from '../../database/database.ts';
import { viewOf } from '../../engine/events.ts';
import { saveVersion } from '../../engine/store/workflows.ts';
import type { Run } from '../../engine/views.ts';
import { checkWorkflow } from '../../workflow/check/workflow.ts';
import { API_VERSION, name } from '../../workflow/format/fields.ts';
import { stepSchema } from '../../workflow/format/workflow.ts';
import { InvalidError } from '../../workflow/problems.ts';
import { ONE_OFF_PREFIX } from '../workflow-cards.ts';
import { guardCode } from '../changes/code.ts';
import type { Installation } from '../installation.ts';

export const actionCallSchema = stepSchema
  .pick({ input: true, runsOn: true, timeout: true, retry: true, secretOutputs: true })
  .extend({ project: name.optional().describe('Whose secrets, connections and viewers it has') });

/** Runs one action as the only step of a workflow that is listed nowhere. It takes the rights that saving one would. */
export async function runAction(
  { configuration, registry, engine, publicUrl }: Installation & { publicUrl: () => Promise<string> },
  principal: Principal,
  action: string,
  { project, ...step }: z.output<typeof actionCallSchema>,
): Promise<Run> {
  principal.require('edit', project);
  const definition = {
    apiVersion: API_VERSION,
    kind: 'Workflow',
    name: ONE_OFF_PREFIX + action,
    project,
    steps: [{ id: 'action', action, ...step }],
  };
  const checked = checkWorkflow(JSON.parse(JSON.stringify(definition)), registry);
  if (checked.problems) {
    throw new InvalidError(checked.problems.map((problem) => ({ ...problem, path: problem.path.slice(2) })));
  }

  const saved = await configuration.change(async (tx, snapshot) => {
    if (project !== undefined && !(await findProject(snapshot, project))) throw noSuchProject(project);
    await guardCode(snapshot, principal, checked.plan);
    return saveVersion(tx, checked.plan, { savedBy: principal.name, isCurrent: false });
  });
  const launch = {
    trigger: 'action',
    actor: principal.name,
    inputs: {},
    event: null,
    workspace: null,
    origin: { server: await publicUrl() },
  };
  return viewOf(await engine.scheduler.start(engine.seeds.fresh(engine.workflows.remember(saved), launch)));
}

export async function purgeOneOffVersions(db: Db, before: number): Promise<void> {
  await sql`
    delete from signalbox.workflows w
    where starts_with(name, ${ONE_OFF_PREFIX}) and not is_current and created_at < ${new Date(before)}
      and created_at < now() - interval '1 hour'
      and not exists (select from signalbox.runs where finished_at is null and workflow_id = w.id)
      and not exists (select from signalbox.runs where finished_at is not null and workflow = w.name and workflow_id = w.id)`.execute(
    db,
  );
}
