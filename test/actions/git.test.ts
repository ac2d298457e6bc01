import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, expect, it, vi } from 'vitest';
import { pushCommit } from '../../src/actions/scm/host/push.ts';
import { Git } from '../../src/workspaces/git.ts';
import { remoteOf } from '../../src/workspaces/remote.ts';
import { tempFolder } from '../support/folders.ts';
import { localRepository, useGitea } from '../support/gitea.ts';
import { startServer } from '../support/http-servers.ts';
import { describeWith } from '../support/programs.ts';
import { basic } from '../support/stand-in.ts';

const host = await startServer();
afterAll(host.close);
afterEach(() => void vi.unstubAllEnvs());

const { signal } = new AbortController();
const contextOf = (allowedHosts?: string[], { url = host.url, token = 'the-token' } = {}) => ({
  connection: async () => ({ name: 'host', type: 'gitea', url, token, isTrusted: true }),
  allowedHosts: async () => allowedHosts,
  mask: () => undefined,
  signal,
});

async function checkOut(source: object, allowedHosts?: string[]) {
  const git = new Git(await remoteOf(source, contextOf(allowedHosts)), tempFolder(), signal);
  return git.checkOut(await git.commitOf());
}

/** Gives the worker's user a home with these files, all executable. */
function atHome(files: Record<string, string>) {
  const home = tempFolder(files);
  for (const name of Object.keys(files)) chmodSync(join(home, name), 0o700);
  vi.stubEnv('HOME', home);
  return home;
}

async function repositoryWith(files: Record<string, string>) {
  const url = tempFolder();
  const repository = await localRepository(url);
  await repository.commit(files);
  return { url, ...repository };
}

describeWith('git', 'a checkout', () => {
  it('leaves alone the repository whose hook started Signalbox', async () => {
    const [source, own] = [await repositoryWith({ a: 'source' }), await repositoryWith({ b: 'own' })];
    const index = readFileSync(join(own.url, '.git/index'));
    vi.stubEnv('GIT_DIR', join(own.url, '.git'));
    vi.stubEnv('GIT_INDEX_FILE', join(own.url, '.git/index'));
    const folder = await checkOut({ url: source.url });
    expect(await own.git('branch', '--show-current')).toBe('main');
    expect(readFileSync(join(own.url, '.git/index'))).toEqual(index);
    expect(readFileSync(join(folder, 'a'), 'utf8')).toBe('source');
  });

  it("has the line endings of the commit, not of the worker's user", async () => {
    const { url } = await repositoryWith({ a: 'one\n' });
    atHome({ '.gitconfig': '[core]\nautocrlf = true' });
    expect(readFileSync(join(await checkOut({ url }), 'a'), 'utf8')).toBe('one\n');
  });

  it('runs no hook, and no maintenance that would go on while it is copied', async () => {
    const { url } = await repositoryWith({ a: 'one' });
    const home = atHome({
      '.gitconfig': '[core]\nhooksPath = ~/hooks',
      'hooks/post-checkout': '#!/bin/sh\ntouch ~/ran',
    });
    vi.stubEnv('GIT_TRACE', join(home, 'trace'));
    await checkOut({ url });
    expect.soft(existsSync(join(home, 'ran'))).toBe(false);
    expect(readFileSync(join(home, 'trace'), 'utf8')).not.toContain('maintenance run');
  });

  it("keeps the settings in the worker's environment", async () => {
    host.answer({ status: 404 });
    vi.stubEnv('GIT_CONFIG_COUNT', '1');
    vi.stubEnv('GIT_CONFIG_KEY_0', 'http.userAgent');
    vi.stubEnv('GIT_CONFIG_VALUE_0', 'worker');
    await expect(checkOut({ repo: 'ops/app' })).rejects.toThrow('not found');
    expect(host.requests[0].headers['user-agent']).toBe('worker');
  });

  it('says that a redirect is not followed', async () => {
    host.answer({ status: 301, headers: { location: '/moved' } });
    await expect(checkOut({ repo: 'ops/app' })).rejects.toThrow(/301.*not followed/);
  });
});

describeWith('git', "the worker's own credentials", () => {
  const challenge = { status: 401, headers: { 'www-authenticate': 'Basic realm="git"' } };
  const sent = () => [...new Set(host.requests.map(({ headers }) => headers.authorization))];
  const stored = `${host.url.replace('//', '//worker:own@')}\n`;
  const header = `extraHeader = Authorization: ${basic('worker', 'own')}`;

  it.each([
    ['a helper', { '.gitconfig': '[credential]\nhelper = store', '.git-credentials': stored }],
    ['a prompt', { '.gitconfig': '', ask: '#!/bin/sh\necho own' }],
    ['.netrc', { '.netrc': 'machine 127.0.0.1 login worker password own' }],
    ['a header', { '.gitconfig': `[http]\n${header}` }],
  ])("in %s do not go to a server's `url`", async (_, files) => {
    vi.stubEnv('GIT_ASKPASS', join(atHome(files), 'ask'));
    host.answer(challenge);
    const failure = await checkOut({ url: `${host.url}/app.git` }, [new URL(host.url).host]).catch(String);
    expect(sent()).toEqual([undefined]);
    expect(failure).toContain('the credentials are missing');
  });

  it("are not erased when a connection's token is refused", async () => {
    const home = atHome({ '.gitconfig': '[credential]\nhelper = store', '.git-credentials': stored });
    host.answer(challenge);
    const failure = await checkOut({ repo: 'ops/app' }).catch(String);
    expect(readFileSync(join(home, '.git-credentials'), 'utf8')).toBe(stored);
    expect(failure).toContain('were refused');
  });

  it.each([
    ['a header for its host', `[http "${host.url}"]\nextraHeader = X-Team: ops`],
    ['redirects for its host', `[http "${host.url}"]\nfollowRedirects = true`],
    ['another address for its host', `[url "${host.url}/mirror/"]\ninsteadOf = ${host.url}/`],
  ])("and %s do not change where a connection's token goes", async (_, settings) => {
    atHome({ '.gitconfig': settings });
    host.answer({ status: 302, headers: { location: '/moved' } }, { status: 404 });
    await expect(checkOut({ repo: 'ops/app' })).rejects.toThrow();
    expect(host.requests).toMatchObject([
      {
        url: expect.stringMatching(/^\/ops\/app\.git\//),
        headers: { authorization: basic('oauth2', 'the-token') },
      },
    ]);
  });
});

describeWith('gitea', 'a push', () => {
  const gitea = useGitea();

  it("gives its commit's id alone, whatever else Git prints, and goes to its connection", async () => {
    const repository = await gitea.repository('app');
    const parent = await repository.commit({ a: 'one' });
    await repository.push('main');
    atHome({ '.gitconfig': `[url "${host.url}/"]\npushInsteadOf = ${gitea.url}/` });
    vi.stubEnv('GIT_TRACE', '1');
    const changes = [{ path: 'run', mode: '100755', bytes: Buffer.from('two') }];
    const commit = { branch: 'main', message: 'Add', parent, changes };
    const id = await pushCommit(contextOf(undefined, gitea), { connection: 'host', repo: 'ops/app' }, commit);
    expect(id).toMatch(/^[\da-f]{40}$/);
    expect((await gitea.look('ops/app')).executables).toEqual(['run']);
  });
});
