import type { Connection } from '../../access/connections.ts';
import { Masker } from '../../access/masker.ts';
import type { Vault } from '../../access/vault.ts';
import { messageOf } from '../../workflow/errors.ts';
import { isObject, parseJson } from '../../workflow/json.ts';
import { askerOf, PATIENCE_MS } from '../http/ask.ts';
import { labelOf } from '../http/client.ts';
import { appended } from '../http/request.ts';
import { inSession } from '../mail/session.ts';
import { inWords, slackApi, slackRefusal } from '../slack/api.ts';

interface Finding {
  ok: boolean;
  message: string;
}

/** Asks something that needs the credentials and changes nothing. */
async function probeApi(vault: Vault, name: string, url: URL): Promise<Finding> {
  const { status, text } = await askerOf(vault, name).get(url);
  const body = parseJson(text);
  const refusal = slackRefusal.safeParse(body).data;
  const problem =
    status === 401 || status === 403
      ? 'the credentials were refused'
      : refusal
        ? inWords(refusal.error)
        : status !== 200 || !isObject(body)
          ? 'check the URL'
          : undefined;
  const message = `${labelOf('GET', url)} answered ${status}${problem ? `: ${problem}` : ''}`;
  return { ok: problem === undefined, message };
}

/** Undefined for a connection that is no channel's. */
export async function probeChannel(vault: Vault, name: string): Promise<Finding | undefined> {
  const { connection, secrets } = vault.connection(name, []);
  if (connection.type !== 'smtp') {
    const url = addressToProbe(connection);
    return url && probeApi(vault, name, url);
  }
  const route = { connection, allowedHosts: vault.allowedHosts, signal: AbortSignal.timeout(PATIENCE_MS) };
  try {
    const isSignedIn = await inSession(route, ({ authenticated }) => Promise.resolve(authenticated));
    return {
      ok: true,
      message: `${connection.url} ${isSignedIn ? 'took the password' : 'answered, without a sign-in'}`,
    };
  } catch (error) {
    const masker = new Masker();
    masker.add(secrets);
    return { ok: false, message: masker.text(`Connection "${name}" failed: ${messageOf(error)}`) };
  }
}

function addressToProbe(connection: Connection): URL | undefined {
  if (connection.type === 'slack') return appended(slackApi(connection), 'auth.test');
  if (connection.type === 'jira') return appended(connection.url, 'rest/api/2/myself');
  return connection.type === 'jenkins' ? appended(connection.url, 'api/json?tree=mode') : undefined;
}
