import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { inheritedEnvironment, runInGroup } from '../engine/worker/process-group.ts';
import { type Remote, sourceError } from './remote.ts';

const COMMIT_ID = /^([\da-f]{40}|[\da-f]{64})$/i;
const NOT_FOUND = 127;

const SETTINGS = {
  // Every worker must get the same bytes.
  'core.autocrlf': 'false',
  // A hook would see the connection's token.
  'core.hooksPath': '/dev/null',
  // It would go on in the background, and change files while the checkout is copied.
  'maintenance.auto': 'false',
};

export const hashOf = (objectId = ''): 'sha1' | 'sha256' => (objectId.length > 40 ? 'sha256' : 'sha1');

function environmentFor(remote: Remote): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = { ...inheritedEnvironment(), GIT_TERMINAL_PROMPT: '0', ...remote.env };
  // After the settings that the worker's environment has.
  let count = Number(env.GIT_CONFIG_COUNT ?? 0);
  for (const [key, value] of Object.entries({ ...SETTINGS, ...remote.config })) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return { ...env, GIT_CONFIG_COUNT: String(count) };
}

const inWords = (output: string): string =>
  output
    .trim()
    .replace(/^fatal: /gm, '')
    .replace(/could not read Username.*/, 'the credentials are missing or were refused')
    .replace(
      /returned error: 30\d/,
      '$&, a redirect, which is not followed; give the address that it leads to',
    );

/** The system's git, for one remote. Credentials travel in the environment, never in arguments or files. */
export class Git {
  /** The file that Git reads as its standard input. */
  protected input = '/dev/null';

  constructor(
    protected readonly remote: Remote,
    /** An empty folder of its own. */
    protected readonly scratch: string,
    private readonly signal: AbortSignal,
  ) {}

  async commitOf(ref = 'HEAD'): Promise<string> {
    if (COMMIT_ID.test(ref)) return ref.toLowerCase();
    const names =
      ref === 'HEAD' || ref.startsWith('refs/') ? [ref] : [`refs/heads/${ref}`, `refs/tags/${ref}`];
    const listing = await this.run(
      'ls-remote',
      '--',
      this.remote.url,
      ...names.flatMap((name) => [name, `${name}^{}`]),
    );
    const commits = new Map([...listing.matchAll(/^([\da-f]+)\t(.+)$/gm)].map(([, id, name]) => [name, id]));
    const found = new Set(names.flatMap((name) => commits.get(`${name}^{}`) ?? commits.get(name) ?? []));
    if (found.size > 1) throw sourceError(`"${ref}" is both a branch and a tag; write ${names.join(' or ')}`);
    const [commit] = found;
    if (commit) return commit;
    throw sourceError(
      ref === 'HEAD'
        ? `${this.remote.url} has no commit`
        : `${this.remote.url} has no branch or tag "${ref}"`,
    );
  }

  /** Gives the folder, which has that commit and no history. */
  async checkOut(commit: string): Promise<string> {
    const folder = await this.newRepository(commit);
    await this.run('-C', folder, 'checkout', '--quiet', '--detach', commit);
    return folder;
  }

  /** Gives the folder of a repository that has fetched this commit alone, or is empty. */
  protected async newRepository(commit: string | undefined): Promise<string> {
    const folder = join(this.scratch, 'checkout');
    await this.run('init', '--quiet', '--template=', `--object-format=${hashOf(commit)}`, folder);
    if (commit !== undefined) {
      await this.run(
        '-C',
        folder,
        'fetch',
        '--quiet',
        '--depth=1',
        '--no-tags',
        '--',
        this.remote.url,
        commit,
      );
    }
    return folder;
  }

  protected failure(cause: string): Error {
    return new Error(`source: cannot read ${this.remote.url}: ${cause}`);
  }

  /** Gives what Git printed, with its warnings. */
  protected async run(...args: string[]): Promise<string> {
    const { remote, scratch, signal } = this;
    const env = environmentFor(remote);
    if (remote.ca !== undefined) await writeFile((env.GIT_SSL_CAINFO = join(scratch, 'ca.pem')), remote.ca);

    let output = '';
    const onOutput = (text: string): void => void (output += text);
    const code = await runInGroup({
      args: ['-c', 'exec git "$@" <"$0"', this.input, ...args],
      cwd: scratch,
      env,
      scratch,
      signal,
      onOutput,
    });
    if (code === NOT_FOUND) throw sourceError('git is not installed on this worker');
    if (code !== 0) throw this.failure(inWords(output));
    return output;
  }
}
