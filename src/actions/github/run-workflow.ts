import { z } from 'zod';
import { defineAction } from '../../engine/action.ts';
import { Failure } from '../../engine/outcome.ts';
import { name } from '../../workflow/format/fields.ts';
import { unknownOutcome } from '../channels/exchange.ts';
import { connectionField, filled, textual, textValues } from '../channels/fields.ts';
import { follow, followFields, type Progress } from '../channels/follow.ts';
import { EFFECT, Runs } from './runs.ts';

/** How far from its dispatch a run may be dated, through delays and clocks that differ. */
const LEEWAY_MS = 600_000;
/** Someone stopped the run, or it waits for someone, and another would run as well. */
const NOT_RETRIED = ['cancelled', 'action_required'];

const input = z.strictObject({
  connection: connectionField('github'),
  repo: z
    .string()
    .trim()
    .regex(/^([\w-]+\/)?[\w.-]+$/, 'must be OWNER/NAME or NAME')
    .describe("`OWNER/NAME`, or a name under the connection's `owner`"),
  workflow: textual(
    z
      .string()
      .trim()
      .regex(/^[^/]+$/, 'must be the name of its file, such as deploy.yml, or its id'),
  ).describe('The name of its file, or its id'),
  ref: textual(filled.trim()).describe('A branch or a tag'),
  inputs: textValues,
  idInput: name
    .optional()
    .describe(
      'An input that gets a unique value, by which the run is found if it uploads the artifact `inputs-VALUE.properties`',
    ),
  ...followFields,
});
const output = z.object({
  id: z.int().nullable().describe("The run's. Null if an old Enterprise Server did not tell it, as is `url`"),
  url: z.string().nullable().describe("The run's page"),
  conclusion: z.string().nullable().describe('Such as `success`. Null without `wait`'),
});
type Outputs = z.output<typeof output>;

const UNNAMED = { id: null, url: null, conclusion: null };

function progressOf(runs: Runs, id: number, conclusion: string | null, wait: boolean): Progress<Outputs> {
  const outputs = { id, url: runs.pageOf(id), conclusion };
  if (!wait || conclusion === 'success') return { outputs };
  if (conclusion === null) return { outputs, pending: outputs.url };
  return {
    outputs,
    error: `The run ended as ${conclusion}: ${outputs.url}`,
    retryable: !NOT_RETRIED.includes(conclusion),
  };
}

export const githubRunWorkflow = defineAction({
  id: 'github.runWorkflow',
  description: 'Starts a GitHub Actions workflow, and waits for its result without holding a worker slot.',
  input,
  output,
  sendsOnce: true,
  handler({ connection, repo, workflow, ref, inputs, idInput, wait, ...timing }, context) {
    // An attempt after a failed run starts another, which needs a mark of its own.
    const mark = `${context.key}-${context.attempt}`;
    const artifact = `inputs-${mark}.properties`;
    const searching = { outputs: UNNAMED, pending: `the run that uploads ${artifact}` };
    return follow<Outputs>(timing, context, {
      async start() {
        const runs = await Runs.open(context, connection, repo);
        const marked = idInput === undefined ? inputs : { ...inputs, [idInput]: mark };
        const id = await runs.dispatch(workflow, { ref, inputs: marked }).catch((error: unknown) => {
          if (idInput === undefined || !(error instanceof Failure && error.options.isFinal)) throw error;
          context.log.line(error.message);
          return null;
        });
        if (id !== null) return progressOf(runs, id, null, wait);
        if (idInput !== undefined) return searching;
        const error =
          'The workflow was started, but this server does not tell its run; give idInput, or wait: false';
        return { outputs: UNNAMED, error: wait ? error : undefined };
      },
      async look(earlier, elapsed) {
        const runs = await Runs.open(context, connection, repo);
        const began = context.now() - elapsed;
        // Enterprise Server lists an artifact only once its run is over. Asked first, since a run may end in between.
        const isLastLook =
          earlier.id === null &&
          elapsed >= LEEWAY_MS &&
          !(await runs.hasUnfinished(workflow, began - LEEWAY_MS, began + LEEWAY_MS));
        const id = earlier.id ?? (await runs.uploaderOf(artifact));
        if (id !== null) return progressOf(runs, id, wait ? await runs.conclusionOf(id) : null, wait);
        if (!isLastLook) return searching;
        throw unknownOutcome(`No run uploaded ${artifact}`, EFFECT);
      },
    });
  },
});
