import { isLoopback } from '../../access/addresses.ts';
import type { WorkerView } from '../../engine/cluster/workers.ts';
import type { SettingsView } from '../../server/routes/system.ts';
import type { Wire } from '../client/api.ts';
import { connect, savedLogin, variable } from '../client/credentials.ts';
import { hasCode, Unreachable } from '../client/errors.ts';
import { counted } from '../text.ts';
import { type Finding, ok, problem, warning } from './finding.ts';

export async function* checkServer(): AsyncGenerator<Finding, void, void> {
  const api = connect();
  const hasToken = (variable('SIGNALBOX_TOKEN') ?? savedLogin(api.url)) !== undefined;
  let me: { name: string; admin: boolean };
  try {
    me = await api.get('me');
  } catch (error) {
    if (hasCode(error, 'unauthenticated')) {
      return yield (hasToken ? problem : warning)(`Not signed in at ${api.url}; run \`signalbox login\``);
    }
    if (!(error instanceof Unreachable) || hasToken || variable('SIGNALBOX_URL')) throw error;
    return yield ok(`No server runs at ${api.url}. \`validate\`, \`run\` and \`test\` need none`);
  }
  yield ok(`Signed in at ${api.url} as ${me.name}`);
  if (api.url.startsWith('http:') && !isLoopback(api.url)) {
    yield warning('Tokens travel to the server in the clear; put TLS in front of it');
  }
  if (!me.admin) return;
  const { items } = await api.list<Wire<WorkerView>>('workers');
  const slots = items.reduce((sum, worker) => sum + (worker.draining ? 0 : worker.slots), 0);
  yield slots > 0
    ? ok(`Its workers have ${counted(slots, 'slot')}`)
    : problem('No process takes steps; start `signalbox worker`, or undrain one');
  const { values } = await api.get<SettingsView>('settings');
  if (!values.publicUrl && !isLoopback(api.url)) {
    yield warning(`Links to runs may be wrong; try \`signalbox settings set publicUrl ${api.url}\``);
  }
}
