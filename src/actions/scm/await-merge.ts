import { z } from 'zod';
import { defineAction } from '../../engine/action.ts';
import { failed } from '../../engine/outcome.ts';
import { milliseconds } from '../../workflow/duration.ts';
import { duration, keyword } from '../../workflow/format/fields.ts';
import { repositoryOf } from './action.ts';
import { inRepository } from './fields.ts';
import { settledPullRequest } from './pull-requests.ts';

export const awaitMerge = defineAction({
  id: 'scm.awaitMerge',
  description:
    "Waits until a pull request is merged or closed, without holding a worker slot. The step's `timeout` limits the wait.",
  input: inRepository({
    number: z.int().min(1),
    every: duration.default('30s').describe('How often to look'),
    ifClosed: keyword('fail', 'succeed').default('fail').describe('For one that is closed unmerged'),
  }),
  output: z.object({ merged: z.boolean(), mergeCommitSha: z.string().nullable(), url: z.string() }),
  repeatable: true,
  async handler(input, context) {
    const pace = { now: context.now(), every: milliseconds(input.every) };
    const pull = await settledPullRequest(() => repositoryOf(input, context), input.number, pace);
    if ('wait' in pull) return pull.wait;
    const outputs = { merged: pull.state === 'merged', mergeCommitSha: pull.mergeCommit, url: pull.url };
    return outputs.merged || input.ifClosed === 'succeed'
      ? outputs
      : failed(`${pull.url} was closed without being merged`, { outputs, retryable: false });
  },
});
