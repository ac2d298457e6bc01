import { z } from 'zod';
import { findProject } from '../../access/documents.ts';
import { textual } from '../../actions/channels/fields.ts';
import { type FileToWrite, requireRepository } from '../../actions/scm/commit.ts';
import type { GitRepository } from '../../actions/scm/host/host.ts';
import { openRepository } from '../../actions/scm/host/open.ts';
import { textOf } from '../../actions/scm/text.ts';
import type { ActionContext } from '../../engine/action.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { name } from '../../workflow/format/fields.ts';
import { findBranch } from '../branches.ts';
import { type VersionFile, versionFileSchema, withVersion } from './edit.ts';

/** The project's `repository`, else the one with its name. It is reached by the workflow's own connections. */
export async function repositoryOfProject(context: ActionContext, project: string): Promise<GitRepository> {
  const stored = await findProject(await context.store.configuration.current(), project);
  const { repo = project, connection } = stored?.repository ?? {};
  const parts = repo.split('/');
  return openRepository(context, {
    provider: connection,
    repo: parts.pop(),
    owner: parts.join('/') || undefined,
  });
}

export const targetSchema = z.object({
  project: name.describe(
    'The project whose repository holds the files. One that Signalbox does not know is taken as a repository',
  ),
  branch: name.describe("One of that project's branches, or one in Git"),
  version: textual(
    z
      .string()
      .trim()
      .regex(/^[^\s\p{Cc}"'\\]{1,500}$/u, 'must be one word, without quotes'),
  ),
  files: z.array(versionFileSchema).min(1),
});

export interface Bump {
  repository: GitRepository;
  /** The branch in Git, and the commit that it is at. */
  base: string;
  head: string;
  /** The version in the first file. */
  previous: string;
  /** Only those that differ. */
  files: FileToWrite[];
}

/** Reads the files, and works out what must change in them. */
export async function planBump(context: ActionContext, target: z.output<typeof targetSchema>): Promise<Bump> {
  const repository = await repositoryOfProject(context, target.project);
  const base = (await findBranch(context.store.db, target))?.scmBranch ?? target.branch;
  const head = await repository.head(base);
  if (head === undefined) {
    await requireRepository(repository);
    throw new SignalboxError('not-found', `${repository.path} has no branch "${base}"`);
  }
  const files: FileToWrite[] = [];
  const found = new Map<VersionFile, string>();
  for (const path of new Set(target.files.map((file) => file.path))) {
    const stored = await repository.readFile(path, head);
    const before = stored && textOf(stored.bytes);
    if (before === undefined) {
      throw new SignalboxError(
        'not-found',
        `Branch ${base} of ${repository.path} has no ${stored ? 'UTF-8 text in' : 'file'} ${path}`,
      );
    }
    let text = before;
    for (const file of target.files.filter((one) => one.path === path)) {
      const edited = withVersion(text, file, target.version);
      found.set(file, edited.previous);
      ({ text } = edited);
    }
    if (text !== before) files.push({ path, bytes: Buffer.from(text), expectedId: stored!.id });
  }
  return { repository, base, head, files, previous: found.get(target.files[0]!)! };
}
