// Real `signalbox serve` and `signalbox worker` processes, and a client that signs in as a launcher.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Pool } from 'undici';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

export const CLI = path('../dist/cli/main.js');
export const ADMIN_TOKEN = randomBytes(24).toString('hex');
export const SECRET_KEY = randomBytes(32).toString('base64');

/** Resolves once it answers on its port. */
export async function startProcess(databaseUrl, args, env = {}) {
  const child = spawn(process.execPath, [CLI, ...args, '--port', '0'], {
    env: {
      ...process.env,
      SIGNALBOX_DATABASE_URL: databaseUrl,
      SIGNALBOX_SECRET_KEY: SECRET_KEY,
      SIGNALBOX_ADMIN_TOKEN: ADMIN_TOKEN,
      SIGNALBOX_PLUGINS: path('plugin.js'),
      ...env,
    },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const url = await new Promise((resolve, reject) => {
    child.once('exit', () => reject(new Error(`${args[0]} did not start`)));
    createInterface(child.stdout).on('line', (line) => {
      if (/"level":"(warn|error|fatal)"/.test(line)) console.error(line);
      if (/ on http/.test(line)) resolve(/http[^" ]+/.exec(line)[0]);
    });
  });
  async function stop() {
    child.kill();
    await once(child, 'exit');
    process.off('exit', kill);
  }
  return { pid: child.pid, url, stop };
}

/** A workflow without a `project` goes into `bench`. */
export async function startServer(databaseUrl, workflows, { slots = 1000, args = [], env } = {}) {
  const server = await startProcess(databaseUrl, ['serve', '--slots', String(slots), ...args], env);
  const pool = new Pool(server.url, { connections: 32 });
  const callAs = (token) => async (method, route, body) => {
    const isText = typeof body === 'string';
    const reply = await pool.request({
      method,
      path: `/api/v1/${route}`,
      headers: {
        authorization: `Bearer ${token}`,
        'content-type': `application/${isText ? 'yaml' : 'json'}`,
      },
      body: isText ? body : body && JSON.stringify(body),
    });
    const answer = JSON.parse((await reply.body.text()) || '{}');
    if (reply.statusCode >= 300) throw new Error(`${route}: ${answer.detail}`);
    return answer;
  };
  const admin = callAs(ADMIN_TOKEN);
  await admin('POST', 'users', { name: 'launcher', kind: 'service' });
  for (const project of new Set(['bench', ...workflows.flatMap((one) => one.project ?? [])])) {
    await admin('PUT', `projects/${project}`, { roles: { launcher: ['launcher'] } });
  }
  for (const workflow of workflows) {
    await admin('POST', 'apply', {
      apiVersion: 'signalbox/v1',
      kind: 'Workflow',
      project: 'bench',
      ...workflow,
    });
  }
  const { token } = await admin('POST', 'tokens', { name: 'bench', user: 'launcher' });

  const call = callAs(token);
  return {
    ...server,
    call,
    admin,
    /** Launches a run, and gives it once it has ended. */
    run: async (request) => call('GET', `runs/${(await call('POST', 'runs', request)).id}?wait=10m`),
    /** Waits for the newest run that is still going, until none is. */
    async allEnded() {
      for (;;) {
        const [live] = (await call('GET', 'runs?status=queued,running&limit=1')).items;
        if (!live) return;
        await call('GET', `runs/${live.id}?wait=60s`);
      }
    },
    async stop() {
      await pool.close();
      await server.stop();
    },
  };
}
