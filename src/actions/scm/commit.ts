import { createHash } from 'node:crypto';
import { SignalboxError } from '../../workflow/errors.ts';
import { LIMITS, OVER_LIMIT } from '../../workflow/limits.ts';
import { formatProblem, parseWith } from '../../workflow/problems.ts';
import { hashOf } from '../../workspaces/git.ts';
import { filePath } from './fields.ts';
import { HostError } from './host/errors.ts';
import { type Change, type Entry, type GitRepository, MODES, type RepositoryInfo } from './host/host.ts';
import { entriesAt, foldersAbove } from './tree.ts';

const MOST_TRIES = 10;

export interface FileToWrite {
  path: string;
  bytes: Buffer;
  /** Default: as the file that it replaces, else false. */
  isExecutable?: boolean;
  /** The id of the only blob that it may replace. */
  expectedId?: string;
  /** Why it may not replace a file that differs, if it may not. */
  refusal?: string;
}

export interface CommitRequest {
  /** Made if it is missing. Default: `base`. */
  branch?: string;
  /** Where a new branch starts. Default: the default branch. */
  base?: string;
  message: string;
  files: readonly FileToWrite[];
}

export interface Committed {
  branch: string;
  /** The new commit or, where nothing had to change, the branch's head. */
  commit: string;
  /** What the new commit follows, if there is one. */
  parent?: string;
  url: string;
  /** The repository's page. */
  webUrl: string;
  /** The paths that were written. */
  changed: string[];
}

const invalid = (message: string): SignalboxError => new SignalboxError('invalid', message);

/** Gives them with their paths tidied, or throws if they cannot be in one commit. */
export function checkedFiles(given: readonly FileToWrite[]): FileToWrite[] {
  if (given.length > LIMITS.commitFiles) throw invalid(OVER_LIMIT.commitFiles);
  if (given.reduce((sum, { bytes }) => sum + bytes.length, 0) > LIMITS.commitBytes) {
    throw invalid(OVER_LIMIT.commitBytes);
  }
  const files = new Map<string, FileToWrite>();
  for (const file of given) {
    const path = parseWith(filePath, file.path);
    if (path.problems) throw invalid(`The path "${file.path}" ${formatProblem(path.problems[0]!)}`);
    if (files.has(path.value)) throw invalid(`Two files have the path "${path.value}"`);
    files.set(path.value, { ...file, path: path.value });
  }
  const clash = [...files.keys()].flatMap(foldersAbove).find((folder) => files.has(folder));
  if (clash !== undefined) throw invalid(`"${clash}" would be both a file and a folder`);
  return [...files.values()];
}

export async function requireRepository(repository: GitRepository): Promise<RepositoryInfo> {
  const info = await repository.find();
  if (info) return info;
  throw new SignalboxError(
    'not-found',
    `There is no repository ${repository.url}, or the connection may not see it`,
  );
}

function hasContent({ id }: Entry, bytes: Buffer): boolean {
  const hash = createHash(hashOf(id));
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest('hex') === id;
}

function changesFor(file: FileToWrite, entries: ReadonlyMap<string, Entry>): Change[] {
  const { path, bytes, isExecutable, expectedId, refusal } = file;
  const before = entries.get(path);
  // Some hosts would replace a whole folder without a word.
  if (before && !before.mode.startsWith('100')) throw invalid(`"${path}" is there, and is not a plain file`);
  const blocked = foldersAbove(path).find(
    (folder) => (entries.get(folder)?.mode ?? MODES.folder) !== MODES.folder,
  );
  if (blocked !== undefined) throw invalid(`"${blocked}" is there, and is not a folder`);

  const mode = (isExecutable ?? before?.mode === MODES.executable) ? MODES.executable : MODES.file;
  if (before?.mode === mode && hasContent(before, bytes)) return [];
  if (before && refusal !== undefined) {
    throw new SignalboxError('conflict', `"${path}" is there already, and differs. ${refusal}`);
  }
  if (before && expectedId !== undefined && before.id !== expectedId.toLowerCase()) {
    throw new SignalboxError('conflict', `"${path}" has changed: it is ${before.id}, not ${expectedId}`);
  }
  return [{ path, bytes, mode, before, isGuarded: expectedId !== undefined }];
}

export function readmeOf(repository: string): { message: string; files: FileToWrite[] } {
  const bytes = Buffer.from(`# ${repository.split('/').at(-1)}\n`);
  return { message: 'Initial commit', files: [{ path: 'README.md', bytes }] };
}

/** Makes a missing branch. In an empty repository it is left to the first commit, unless it must have a base. */
async function startBranch(
  repository: GitRepository,
  branch: string,
  base: string | undefined,
  { defaultBranch }: RepositoryInfo,
): Promise<string | undefined> {
  let start = await repository.head(base ?? defaultBranch);
  if (start === undefined) {
    if (!(await repository.isEmpty())) {
      throw new HostError(`${repository.path} has no branch "${base ?? defaultBranch}"`, 404);
    }
    if (base === undefined) return undefined;
    start = (await commitFiles(repository, { ...readmeOf(repository.path), branch: base })).commit;
  }
  await repository.createBranch(branch, start);
  return start;
}

/** Writes, in one commit, those of the files that differ from the branch's. It is safe to repeat. */
export async function commitFiles(repository: GitRepository, request: CommitRequest): Promise<Committed> {
  const files = checkedFiles(request.files);
  const paths = files.map(({ path }) => path);
  const info = await requireRepository(repository);
  const branch = request.branch ?? request.base ?? info.defaultBranch;
  const base = request.base === branch ? undefined : request.base;
  let changed: string[] = [];
  let head = await repository.head(branch);

  for (let tries = 1; ; tries++) {
    try {
      head ??= await startBranch(repository, branch, base, info);
      const entries = head === undefined ? new Map() : await entriesAt(repository, head, paths);
      const changes = files.flatMap((file) => changesFor(file, entries));
      const parent = changes.length > 0 ? head : undefined;
      if (changes.length > 0) {
        changed = [...new Set([...changed, ...changes.map(({ path }) => path)])];
        head = await repository.write({ branch, message: request.message, parent, changes });
      }
      const { webUrl } = info;
      return { branch, commit: head!, parent, url: webUrl + repository.commitPath(head!), webUrl, changed };
    } catch (error) {
      // Each host has its own way to say that another write came first, and a write may take effect in spite of an error.
      if (!(error instanceof HostError) || error.retryAfter !== undefined) throw error;
      const now = await repository.head(branch).catch(() => head);
      if (now === head) throw error;
      if (tries === MOST_TRIES) throw new HostError(`Branch ${branch} keeps moving: ${error.message}`);
      head = now;
    }
  }
}
