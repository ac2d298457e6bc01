import { z } from 'zod';
import { type Action, type ActionContext, defineAction } from '../../engine/action.ts';
import { done } from '../../engine/outcome.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { name } from '../../workflow/format/fields.ts';
import { type Deployment, deploymentSchema, requireDeployment } from '../deployments/store.ts';
import { createDeployment, type Move, moveDeployment, MOVES } from '../deployments/transitions.ts';
import { subjectIn } from '../event-reading.ts';
import { entityName, qualifierOf, remark, slotIn } from '../names.ts';
import { buildInput, buildMeant, changeIn, pageUrl } from './authority.ts';

const output = deploymentSchema
  .pick({ id: true, slot: true, number: true, status: true })
  .extend({ url: z.string().nullable().describe('Its page') });

function outputsOf(
  context: ActionContext,
  { id, slot, number, status }: Deployment,
): z.output<typeof output> {
  return { id, slot, number, status, url: pageUrl(context, { deployment: id }) };
}

const create = defineAction({
  id: 'deployment.create',
  description:
    "Makes a build the candidate of its project's slot in an environment. It sets the artifact `deployment` to the id.",
  input: z.strictObject({
    ...buildInput,
    environment: entityName,
    qualifier: z
      .union([z.literal(''), entityName])
      .optional()
      .describe("Default: that of the event's slot, else none"),
  }),
  output,
  async handler(input, context) {
    const key = buildMeant(input, context);
    const { environment, qualifier = qualifierOf(subjectIn(context.facts.event).slot) } = input;
    const slot = slotIn(environment, qualifier);
    const deployment = await changeIn(context, key.project, (change) => createDeployment(change, key, slot));
    return done({ outputs: outputsOf(context, deployment), artifacts: { deployment: deployment.id } });
  },
});

const DESCRIPTIONS: Record<Move, string> = {
  start:
    'Moves a deployment from CANDIDATE to RUNNING. It fails if a gate other than its own workflow has not passed.',
  finish:
    'Moves a deployment from RUNNING to DONE. It fails if a gate other than its own workflow has not passed.',
  fail: 'Moves a deployment from RUNNING to FAILED.',
  cancel: 'Cancels a deployment that has not ended.',
};

const mover = (move: Move): Action =>
  defineAction({
    id: `deployment.${move}`,
    description: DESCRIPTIONS[move],
    input: z.strictObject({
      deployment: name.optional().describe("Its id. Default: the event's"),
      message: remark.optional().describe('For its history'),
    }),
    output,
    async handler(input, context) {
      const { deployment: id = subjectIn(context.facts.event).deployment, message } = input;
      if (id === undefined) {
        throw new SignalboxError('invalid', "The step names no deployment, and neither does the run's event");
      }
      const { project } = await requireDeployment(context.store.db, id);
      return outputsOf(
        context,
        await changeIn(context, project, (change) => moveDeployment(change, id, move, message)),
      );
    },
  });

export const DEPLOYMENT_ACTIONS = [create, ...(Object.keys(MOVES) as Move[]).map(mover)];
