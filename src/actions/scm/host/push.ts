import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Git } from '../../../workspaces/git.ts';
import { remoteOf } from '../../../workspaces/remote.ts';
import { removeFolder } from '../../../workspaces/scratch.ts';
import { HostError } from './errors.ts';
import type { HostContext, NewCommit } from './host.ts';

const COMMITTER = 'Signalbox <signalbox@noreply.invalid>';
const REF = 'refs/heads/new';

/** The commit as `git fast-import` reads it, which applies no filter and no attribute to the files. */
function streamOf({ message, parent, changes }: NewCommit): (string | Buffer)[] {
  const data = (bytes: Buffer): (string | Buffer)[] => [`data ${bytes.length}\n`, bytes, '\n'];
  return [
    `commit ${REF}\ncommitter ${COMMITTER} ${Math.floor(Date.now() / 1000)} +0000\n`,
    ...data(Buffer.from(`${message}\n`)),
    parent === undefined ? '' : `from ${parent}\n`,
    ...changes.flatMap(({ path, mode, bytes }) => [
      `M ${mode} inline ${JSON.stringify(path)}\n`,
      ...data(bytes),
    ]),
  ];
}

class Pusher extends Git {
  async push(commit: NewCommit): Promise<string> {
    const inRepository = ['-C', await this.newRepository(commit.parent)];
    this.input = join(this.scratch, 'stream');
    await writeFile(this.input, streamOf(commit));
    await this.run(...inRepository, 'fast-import', '--quiet');
    await this.run(
      ...inRepository,
      'push',
      '--quiet',
      '--',
      this.remote.url,
      `${REF}:refs/heads/${commit.branch}`,
    );
    return /^[\da-f]{40,}$/m.exec(await this.run(...inRepository, 'rev-parse', REF))![0];
  }

  protected override failure(cause: string): Error {
    const status = /returned error: (\d+)/.exec(cause)?.[1] ?? (/rejected|credentials/.test(cause) ? 403 : 0);
    return new HostError(`Cannot push to ${this.remote.url}: ${cause}`, Number(status));
  }
}

/** Writes a commit with the system's git, for what a host's API cannot do. */
export async function pushCommit(
  context: HostContext,
  source: { connection: string; repo: string },
  commit: NewCommit,
): Promise<string> {
  const remote = await remoteOf(source, context);
  const scratch = await mkdtemp(join(tmpdir(), 'signalbox-push-'));
  return new Pusher(remote, scratch, context.signal).push(commit).finally(() => removeFolder(scratch));
}
