import { z } from 'zod';
import { type ActionContext, defineAction } from '../../engine/action.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { keyword } from '../../workflow/format/fields.ts';
import { flattened, nameOf, previewOf, repositoryOf } from './action.ts';
import { commitFiles, readmeOf } from './commit.ts';
import { inRepository, linksOutput } from './fields.ts';
import { HostError } from './host/errors.ts';
import { type GitRepository, type RepositoryInfo, VISIBILITIES } from './host/host.ts';
import { isOwn, noteAsOwn } from './made-repositories.ts';

const input = inRepository({
  visibility: keyword(...VISIBILITIES)
    .default('private')
    .describe('Where there is no `internal`, that is private'),
  description: z.string().default(''),
  initWithReadme: z.boolean().default(false),
  ifExists: keyword('fail', 'reuse')
    .default('fail')
    .describe('For one that has commits, and that this run did not make'),
});
type Input = z.output<typeof input>;

async function findOrCreate(
  repository: GitRepository,
  { visibility, description }: Input,
): Promise<RepositoryInfo & { isNew?: true }> {
  const found = await repository.find();
  if (found) return found;
  try {
    return { ...(await repository.create({ visibility, description })), isNew: true };
  } catch (error) {
    // Each host has its own status for a name that has just been taken.
    const other = error instanceof HostError && !error.isTransient && (await repository.find());
    if (other) return other;
    throw error;
  }
}

/** Makes an empty repository this run's. What was meant to be private must not go into a public one. */
async function adopt(
  repository: GitRepository,
  info: RepositoryInfo,
  { visibility }: Input,
  context: ActionContext,
): Promise<void> {
  if (VISIBILITIES.indexOf(info.visibility) > VISIBILITIES.indexOf(visibility)) {
    await repository.setVisibility(visibility);
  }
  await noteAsOwn(repository, info, context);
}

export const createRepo = defineAction({
  id: 'scm.createRepo',
  description:
    'Creates a repository. One that exists is refused, unless it is still empty or this run made it.',
  input,
  output: z.object({ repoUrl: z.string(), defaultBranch: z.string(), links: linksOutput }),
  preview: (given) => previewOf(given.initWithReadme ? readmeOf(nameOf(given)).files : []),
  repeatable: true,
  async handler(given, context) {
    const repository = await repositoryOf(given, context);
    const info = await findOrCreate(repository, given);
    let { defaultBranch } = info;
    if (info.isNew ?? (await repository.isEmpty())) {
      await adopt(repository, info, given, context);
      defaultBranch = flattened(given).defaultBranch ?? defaultBranch;
      if (given.initWithReadme) {
        await commitFiles(repository, { ...readmeOf(repository.path), branch: defaultBranch });
      }
    } else if (given.ifExists === 'fail' && !(await isOwn(repository, info, context))) {
      throw new SignalboxError(
        'conflict',
        `The repository ${repository.url} exists already. Choose another name, or let the step say "ifExists: reuse"`,
      );
    }
    context.log.line(`${info.isNew ? 'Created' : 'Found'} ${repository.url}`);
    return { repoUrl: repository.url, defaultBranch, links: [{ title: 'Repository', url: info.webUrl }] };
  },
});
