import { destinationOf, reachableAddresses } from '../access/addresses.ts';
import { GIT_HOSTS, gitAddresses, type GitConnection } from '../access/connections.ts';
import { isName } from '../actions/scm/fields.ts';
import { withToken } from '../actions/scm/host/github-app.ts';
import type { HostContext } from '../actions/scm/host/host.ts';
import { SignalboxError } from '../workflow/errors.ts';
import type { Repository } from '../workflow/format/source.ts';

/** A repository, and how Git is to reach it. */
export interface Remote {
  url: string;
  config: Record<string, string>;
  /** Over the worker's environment. Undefined takes a variable out. */
  env: NodeJS.ProcessEnv;
  /** A private certificate authority, in PEM. */
  ca?: string;
}

/** Each takes a token as the password of this user. */
const TOKEN_USERS = { github: 'x-access-token', gitlab: 'oauth2', gitea: 'oauth2' };

/** With no program to ask for a password. */
const OVER_HTTP = { GIT_ALLOW_PROTOCOL: 'http:https', GIT_ASKPASS: '' };

/** The worker's settings and its .netrc may hold credentials, other addresses, or Git LFS, which calls any host. */
const WITHOUT_OWN_SETTINGS = {
  HOME: '/dev/null',
  NETRC: undefined,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_COUNT: undefined,
};

export const sourceError = (cause: string): SignalboxError =>
  new SignalboxError('invalid', `source: ${cause}`);

/** The repository that an address names on a host, also one in the form `git@host:owner/name`. */
function repoAt(url: string, web: string): string {
  const [, host, path] = /^(?:ssh:\/\/)?[\w.-]+@([^:/]+)(?::\d+\/|[:/])(.+)$/.exec(url) ?? [];
  if (host === new URL(web).hostname) return path!;
  if (url.startsWith(`${web}/`)) return url.slice(web.length + 1).replace(/\/$/, '');
  throw sourceError(`${url} is not on ${web}, the host of its connection`);
}

async function throughConnection(
  { connection: name, repo: named, url }: Repository,
  context: HostContext,
): Promise<Remote & { isTrusted: boolean }> {
  const connection = (await context.connection(name, ...GIT_HOSTS)) as GitConnection;
  const repo = named ?? repoAt(url!, gitAddresses(connection).web);
  const path = repo.includes('/') ? repo : `${connection.owner ?? ''}/${repo}`;
  if (!path.split('/').every(isName)) {
    throw sourceError(`"${repo}" is not a repository's name, such as ops/playbooks`);
  }
  const { token } = await withToken(connection, context, path.split('/')[0]);
  const credentials = Buffer.from(`${TOKEN_USERS[connection.type]}:${token}`).toString('base64');
  context.mask(credentials);
  const address = `${gitAddresses(connection).web}/${path.replace(/\.git$/, '')}.git`;
  return {
    url: address,
    // A setting for the whole address outranks the worker's, and Git LFS takes it to no other host.
    config: {
      [`http.${address}.extraHeader`]: `Authorization: Basic ${credentials}`,
      // Git would send the header on to wherever it is redirected.
      [`http.${address}.followRedirects`]: 'false',
      [`url.${address}.insteadOf`]: address,
      [`url.${address}.pushInsteadOf`]: address,
      // When the token is refused, Git would try the user's stored password, and then erase it.
      'credential.helper': '',
    },
    env: OVER_HTTP,
    ca: connection.ca,
    isTrusted: connection.isTrusted,
  };
}

export async function remoteOf(repository: Repository, context: HostContext): Promise<Remote> {
  const { connection, url } = repository;
  const remote =
    url === undefined || connection !== undefined
      ? await throughConnection(repository, context)
      : { url, config: {}, env: { GIT_ALLOW_PROTOCOL: 'http:https:ssh:git:file' }, isTrusted: false };
  const allowedHosts = await context.allowedHosts();
  if (!allowedHosts || remote.isTrusted) return remote;

  if (!/^https?:\/\//i.test(remote.url) || !URL.canParse(remote.url)) {
    throw sourceError('a server checks out only over http and https');
  }
  const address = new URL(remote.url);
  const destination = destinationOf(address);
  const checked = (await reachableAddresses(destination, allowedHosts)).map((one) =>
    one.family === 6 ? `[${one.address}]` : one.address,
  );
  const pin = address.hostname.startsWith('[')
    ? {}
    : { 'http.curloptResolve': `${destination.host}:${destination.port}:${checked.join()}` };
  // Git has no credentials here but the connection's, and goes nowhere but to the addresses that were checked.
  const config = { ...remote.config, ...pin, 'http.followRedirects': 'false' } as Remote['config'];
  return { ...remote, url: address.href, config, env: { ...OVER_HTTP, ...WITHOUT_OWN_SETTINGS } };
}
