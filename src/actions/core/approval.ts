import { z } from 'zod';
import { GROUP_PREFIX, type Identity, isAmong } from '../../access/rights.ts';
import { defineAction, type RunInfo } from '../../engine/action.ts';
import { done, failed, type Outcome, waiting } from '../../engine/outcome.ts';
import { signalRequest } from '../../engine/requests.ts';
import type { Request } from '../../engine/scheduler/command.ts';
import { milliseconds } from '../../workflow/duration.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { noExpressions } from '../../workflow/expressions/language.ts';
import {
  duration,
  jsonObject,
  keyword,
  looseText,
  name,
  workspacePath,
} from '../../workflow/format/fields.ts';
import { versionedActionId } from '../../workflow/action-id.ts';
import { inputSchema } from '../../workflow/format/workflow.ts';
import { resolveInputs } from '../../workflow/inputs.ts';
import type { Json, JsonObject } from '../../workflow/json.ts';
import { InvalidError, parseOrThrow, under } from '../../workflow/problems.ts';

export const approvalInput = z.strictObject({
  message: looseText.optional().describe('What the approvers are asked'),
  approvers: z
    .array(name)
    .min(1)
    .optional()
    .describe("Users, or `group:NAME`. Default: the project's approvers"),
  required: z.int().min(1).default(1).describe('How many must approve. One denial fails the step'),
  allowSelf: z.boolean().default(false).describe('Whether the person who launched the run may approve it'),
  form: z
    .array(inputSchema.omit({ secret: true, if: true, options: true, prompt: true }))
    .default([])
    .describe('Fields that approvers fill in, declared like inputs'),
  attach: z
    .array(workspacePath)
    .default([])
    .describe('Globs: which of the `files` of the steps before it approvers are shown'),
  timeout: duration.optional().describe('Default: none'),
  onTimeout: keyword('deny', 'approve').default('deny').describe('What no answer in time means'),
});

export const voteSchema = z.object({
  by: z.string(),
  decision: z.enum(['approve', 'deny']),
  comment: z.string().nullable(),
  at: z.string(),
});

const outputSchema = z.object({
  votes: z.array(voteSchema).describe('Each as `{ by, decision, comment, at }`'),
  comments: z.array(z.string()).describe("The votes' comments"),
  answers: jsonObject.describe("The form's values. A later approver's win"),
  timedOut: z.boolean().describe('Whether `onTimeout` decided'),
});
type Outputs = z.input<typeof outputSchema>;

const ballotSchema = z.strictObject({
  decision: z.enum(['approve', 'deny']),
  by: name,
  groups: z.array(z.string()).default([]),
  comment: z.string().max(10_000).optional(),
  answers: jsonObject.default({}),
  /** Settles the approval alone, whoever the approvers are. */
  overrides: z.boolean().default(false),
});
export type Ballot = z.input<typeof ballotSchema>;

export interface Tally {
  rules: z.output<typeof approvalInput>;
  deadline?: number;
  votes: Outputs['votes'];
  answers: JsonObject;
}

function outputsOf({ votes, answers }: Tally, timedOut = false): Outputs {
  return { votes, comments: votes.flatMap(({ comment }) => comment ?? []), answers, timedOut };
}

function awaitVotes(tally: Tally): Outcome<Outputs> {
  const { rules, votes, deadline } = tally;
  const outputs = outputsOf(tally, true);
  return waiting({
    state: tally as unknown as Json,
    reason:
      rules.required > 1
        ? `Waiting for approval: ${votes.length} of ${rules.required}`
        : 'Waiting for approval',
    request: {
      type: 'approval',
      details: {
        message: rules.message ?? null,
        approvers: rules.approvers ?? null,
        required: rules.required,
      },
    },
    until: deadline,
    ending:
      rules.onTimeout === 'approve'
        ? done({ outputs })
        : failed(`Not approved within ${rules.timeout}`, { outputs }),
  });
}

export function whyNotEligible(
  { rules, votes }: Tally,
  voter: Identity,
  decision: Ballot['decision'],
  run: Pick<RunInfo, 'actor' | 'launcher'>,
): string | undefined {
  const by = voter.name;
  if (rules.approvers && !isAmong(rules.approvers, voter)) return `${by} is not among the approvers`;
  if ((by === run.actor || by === run.launcher) && decision === 'approve' && !rules.allowSelf) {
    return `${by} launched the run, and so cannot approve it`;
  }
  return votes.some((vote) => vote.by === by) ? `${by} has voted already` : undefined;
}

function answersOf({ rules, answers: earlier }: Tally, given: JsonObject): JsonObject {
  const { values, problems } = resolveInputs({ inputs: rules.form }, { ...earlier, ...given }, noExpressions);
  if (problems.length > 0) throw new InvalidError(under(['answers'], problems));
  return values;
}

export const approval = defineAction({
  id: 'approval',
  description: 'Waits for people to approve, without holding a worker slot. It is never retried.',
  input: approvalInput.refine(
    ({ approvers, required }) =>
      !approvers ||
      approvers.some((one) => one.startsWith(GROUP_PREFIX)) ||
      required <= new Set(approvers.map((one) => one.toLowerCase())).size,
    { path: ['required'], error: 'is more than there are approvers' },
  ),
  output: outputSchema,
  retryable: false,
  handler(rules, { now }) {
    const deadline = rules.timeout === undefined ? undefined : now() + milliseconds(rules.timeout);
    return awaitVotes({
      rules,
      deadline,
      votes: [],
      answers: resolveInputs({ inputs: rules.form }, {}, noExpressions).values,
    });
  },
  receive(signal, { state, run, now }) {
    const before = state as unknown as Tally;
    const ballot = parseOrThrow(ballotSchema, signal);
    const { by, groups, decision, comment, overrides } = ballot;
    const refusal = overrides ? undefined : whyNotEligible(before, { name: by, groups }, decision, run);
    if (refusal) throw new SignalboxError('forbidden', refusal);

    const votes = [
      ...before.votes,
      { by, decision, comment: comment || null, at: new Date(now).toISOString() },
    ];
    if (decision === 'deny') {
      return failed(`Denied by ${by}${comment ? `: ${comment}` : ''}`, {
        outputs: outputsOf({ ...before, votes }),
      });
    }
    const tally = { ...before, votes, answers: answersOf(before, ballot.answers) };
    return overrides || votes.length >= tally.rules.required
      ? done({ outputs: outputsOf(tally) })
      : awaitVotes(tally);
  },
});

/** The vote and its audit entry are one commit. */
export function voteRequest(step: string, ballot: Ballot): Request {
  const { by: actor, decision, comment = null, answers = {} } = ballot;
  const note = { actor, action: `step.${decision}`, target: step, outputs: { comment, answers } };
  return signalRequest(step, ballot, { actionId: versionedActionId(approval.id), note });
}
