import picomatch from 'picomatch';
import { z } from 'zod';
import type { Principal } from '../../access/rights.ts';
import { approvalInput, type Tally, voteSchema, whyNotEligible } from '../../actions/core/approval.ts';
import type { Db } from '../../database/database.ts';
import { jsonObject } from '../../workflow/format/fields.ts';
import { launcherOf, projectOfRun, type StepRecord } from '../../workflow/rules/records.ts';
import type { RunState } from '../../workflow/rules/run-state.ts';
import { stepPath } from '../../workflow/rules/step-path.ts';
import { inheritedFiles } from '../../workspaces/bundles.ts';
import { readGlobs } from '../../workspaces/globs.ts';
import { fileSchema, fileView } from './run-details.ts';

export const approvalSchema = z.object({
  run: z.string(),
  workflow: z.string(),
  project: z.string().nullable(),
  launchedBy: z.string(),
  step: z.string().describe('With its item, as in deploy[3]'),
  message: z.string().nullable(),
  approvers: z.array(z.string()).nullable(),
  required: z.int(),
  votes: z.array(voteSchema),
  form: approvalInput.shape.form,
  answers: jsonObject,
  attachments: z.array(fileSchema),
  missingAttachments: z.array(z.string()).describe('Globs of `attach` that no file fits'),
  requestedAt: z.date(),
  expiresAt: z.date().nullable(),
  refusal: z.string().nullable().describe('Why you cannot approve it; null if you can'),
});
export type Approval = z.output<typeof approvalSchema>;

async function approvalOf(
  db: Db,
  state: RunState,
  record: StepRecord,
  principal: Principal,
): Promise<Approval> {
  const { facts, plan } = state;
  const tally = record.pause!.state as unknown as Tally;
  const { message = null, approvers = null, required, form, attach } = tally.rules;
  const files = attach.length > 0 ? await inheritedFiles(db, state, record.node) : [];
  const { wanted, ignore } = readGlobs(attach);
  const found = wanted.map(({ patterns }) => {
    const fits = picomatch(patterns, { dot: true, ignore });
    return files.filter(({ path }) => fits(path));
  });
  const project = projectOfRun(plan.workflow, facts) ?? null;
  const { actor } = facts;
  return {
    run: facts.id,
    workflow: plan.workflow.name,
    project,
    launchedBy: actor,
    step: stepPath([], record.node.id, record.item),
    message,
    approvers,
    required,
    form,
    votes: tally.votes,
    answers: tally.answers,
    attachments: [...new Set(found.flat())].map((file) => fileView(facts.id, file)),
    missingAttachments: wanted.filter((_, index) => found[index]!.length === 0).map(({ glob }) => glob),
    requestedAt: new Date(record.attempts.at(-1)!.startedAt),
    expiresAt: record.wakeAt === undefined ? null : new Date(record.wakeAt),
    refusal: principal.may('approve', project)
      ? (whyNotEligible(tally, principal, 'approve', { actor, launcher: launcherOf(facts) }) ?? null)
      : `${principal.name} is not an approver of this project`,
  };
}

/** Those that a run waits for. */
export async function approvalsIn(db: Db, state: RunState, principal: Principal): Promise<Approval[]> {
  const approvals: Approval[] = [];
  for (const record of state.all()) {
    if (record.status === 'waiting' && record.pause?.request?.type === 'approval') {
      approvals.push(await approvalOf(db, state, record, principal));
    }
  }
  return approvals;
}
