import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { query, SECRET_KEY } from '../support/databases.ts';
import { document, shellStep, workflow } from '../support/documents.ts';
import { ROOT, tempFolder } from '../support/folders.ts';
import { cli } from '../support/processes.ts';
import { describeWith } from '../support/programs.ts';
import { clientOf, openCluster } from '../support/servers.ts';

async function clusterFor(options?) {
  const cluster = await openCluster(options);
  onTestFinished(cluster.close);
  return cluster;
}

async function failsWithOneLine(args, env, line) {
  expect(await cli(args, { env, cwd: tempFolder() })).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(new RegExp(`^${line}.*\\n$`)),
  });
}

const PLUGIN = `
  import { defineAction, z } from 'signalbox';
  export const twice = defineAction({
    id: 'acme.twice', description: 'Doubles.', internal: true,
    input: z.object({ n: z.number() }), output: z.object({ n: z.number() }), handler: ({ n }) => ({ n: 2 * n }),
  });`;
const doubling = (n) =>
  workflow([{ id: 'a', action: 'acme.twice', input: { n } }], { outputs: { n: '{{steps.a.outputs.n}}' } });

function folderWithPlugin(files) {
  const folder = tempFolder(files);
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  symlinkSync(ROOT, join(folder, 'node_modules/signalbox'));
  return folder;
}

describe('on the embedded database', () => {
  it('applies its configuration, keeps its folder to itself, and goes on after kill -9', async () => {
    const folder = folderWithPlugin({
      'config/settings.yaml': document('Settings', { plugins: ['../twice.mjs'] }),
      'config/more/main.yml': doubling(4),
      'config/more/waits.json': workflow([{ id: 'a', action: 'approval', input: { allowSelf: true } }], {
        name: 'waits',
      }),
      'twice.mjs': PLUGIN,
    });
    const cluster = await clusterFor({ embedded: true });
    const { admin } = cluster;
    const data = ['--data-dir', join(folder, 'data')];
    const first = await cluster.serve([...data, '--config', join(folder, 'config')]);
    expect((await admin.run('main')).outputs).toEqual({ n: 8 });
    await failsWithOneLine(['serve', ...data], {}, 'The data folder .* is in use');
    const waiting = await admin.launch('waits');
    await admin.untilStep(waiting, 'a', 'waiting');
    await first.stop('SIGKILL');

    const second = await cluster.serve([...data, '--config', join(folder, 'config')]);
    expect(second.seen.stdout).not.toContain('Applied');
    await admin.post(`runs/${waiting}/steps/a/approve`);
    expect((await admin.ended(waiting)).status).toBe('succeeded');
    expect((await second.stop()).code).toBe(0);
  });

  it('makes no new key for a folder whose key was given to it', async () => {
    const folder = tempFolder();
    const cluster = await clusterFor({ embedded: true });
    await (await cluster.serve(['--data-dir', folder], { SIGNALBOX_SECRET_KEY: SECRET_KEY })).stop();
    await failsWithOneLine(
      ['serve', '--data-dir', folder],
      {},
      'This database uses a secret key; .* restore',
    );
    expect(readdirSync(folder)).not.toContain('secret.key');
  });

  it('`validate`, `run` and `test` load a plugin that is an npm package', async () => {
    const cwd = folderWithPlugin({
      'node_modules/acme/package.json': { name: 'acme', type: 'module', exports: { import: './index.js' } },
      'node_modules/acme/index.js': PLUGIN,
      'settings.yaml': document('Settings', { plugins: ['acme'] }),
      'good.yaml': doubling(4),
      'bad.yaml': doubling('four'),
      'test.yaml': document('WorkflowTest', {
        cases: [{ name: 'doubles', workflow: 'good.yaml', expect: { outputs: { n: 8 } } }],
      }),
    });
    const withPlugin = (...args) => cli([...args, '--config', 'settings.yaml'], { cwd });
    expect((await withPlugin('validate', 'bad.yaml')).stderr).toContain('input.n: must be a number');
    expect(JSON.parse((await withPlugin('run', 'good.yaml', '--json')).stdout).outputs).toEqual({ n: 8 });
    expect((await withPlugin('test', 'test.yaml')).stdout).toContain('1 passed');
  });
});

describeWith('PostgreSQL', 'operations', () => {
  it('stops start-up with one clear line', async () => {
    const cluster = await clusterFor();
    const { url } = await cluster.serve();
    const unused = createServer().listen(0, '127.0.0.1');
    await once(unused, 'listening');
    const { port } = unused.address();
    await once(unused.close(), 'close');
    const env = { SIGNALBOX_DATABASE_URL: cluster.databaseUrl, SIGNALBOX_SECRET_KEY: SECRET_KEY };
    for (const [args, given, line] of [
      [['serve', '--port', new URL(url).port], {}, 'Cannot listen on 127.0.0.1:\\d+: the port is in use'],
      [
        ['serve'],
        { SIGNALBOX_SECRET_KEY: Buffer.alloc(32, 1).toString('base64') },
        'The secret key is not the one',
      ],
      [['worker'], { SIGNALBOX_SECRET_KEY: 'short' }, 'The secret key must be 32 bytes'],
      [['serve'], { SIGNALBOX_SECRET_KEY: '' }, 'Secrets need a key'],
      [
        ['serve'],
        { SIGNALBOX_DATABASE_URL: `postgres://u:hidden@127.0.0.1:${port}/x` },
        'Cannot connect to the database: connect ECONNREFUSED',
      ],
      [
        ['worker'],
        { SIGNALBOX_DATABASE_URL: `${cluster.databaseUrl}?sslmode=require` },
        'Cannot connect to the database: The server does not support SSL',
      ],
      [['worker'], { SIGNALBOX_DATABASE_URL: '' }, 'A worker needs PostgreSQL'],
      [['serve'], { SIGNALBOX_RETENTION: 'long' }, 'SIGNALBOX_RETENTION: must be a duration'],
      [['worker'], { SIGNALBOX_PLUGINS: 'no-such-package' }, 'Cannot load the plugin no-such-package'],
    ]) {
      await failsWithOneLine(args, { ...env, ...given }, line);
    }
    expect((await cluster.admin.get('workers')).items).toHaveLength(1);
  });

  it('gives steps to workers by label, drains one, and shows the queue in its metrics', async () => {
    const cluster = await clusterFor();
    const { admin, nobody } = cluster;
    const [, worker] = await Promise.all([
      cluster.serve(['--slots', '0']),
      cluster.worker(['--label', 'gpu', '--slots', '3', '--port', '0']),
      cluster.worker(),
    ]);
    await admin.apply(workflow([{ id: 'a', action: 'fail', runsOn: 'gpu' }]));
    const { items } = await admin.get('workers');
    const { id } = items.find(({ labels }) => labels.includes('gpu'));
    expect(items.map(({ role, slots }) => `${role} ${slots}`).sort()).toEqual([
      'server 0',
      'worker 100',
      'worker 3',
    ]);

    const seenAt = async () => (await admin.get('workers')).items.find((one) => one.id === id).seenAt;
    const before = await seenAt();
    await admin.post(`workers/${id}/drain`);
    await expect.poll(seenAt, { timeout: 20_000 }).not.toBe(before);
    const run = await admin.launch('main');
    const stuck = { status: 'queued', reason: 'No active worker has the label "gpu" and the action fail' };
    expect(await admin.get(`runs/${run}?wait=300ms`)).toMatchObject({ status: 'queued', steps: [stuck] });
    expect(await admin.get(`runs/${run}/steps/a`)).toMatchObject(stuck);
    expect(await admin.get('/metrics')).toMatch(/^signalbox_queue_depth 1\n[^]*^signalbox_workers 2\n/m);
    await admin.post(`workers/${id}/undrain`);
    expect((await admin.ended(run)).steps[0].attempts[0].worker).toBe(id);

    const metrics = await clientOf(() => worker.url, admin.token).get('/metrics');
    expect(metrics).toContain('signalbox_step_failures_total{action="fail@v1"} 1\n');
    expect(metrics).toContain('signalbox_run_duration_seconds_count{status="failed"} 1\n');
    expect([await nobody.get('/healthz'), await nobody.get('/readyz')]).toEqual([
      { status: 'ok' },
      { status: 'ok' },
    ]);
    for (const line of cluster.output().trim().split('\n')) {
      expect(JSON.parse(line)).toMatchObject({ level: 'info', msg: expect.any(String) });
    }
  });

  it('outlives a promise that a plugin forgot, and logs the exception that ends it', async () => {
    const folder = folderWithPlugin({
      'sloppy.mjs': `
        import { defineAction, z } from 'signalbox';
        const action = (id, slip) => defineAction({
          id, description: id, input: z.object({}), output: z.object({}), handler: () => (slip(), {}),
        });
        export default [
          action('forgets', () => Promise.reject('forgotten')),
          action('throws', () => setImmediate(() => { throw new Error('thrown'); })),
        ];`,
    });
    const cluster = await clusterFor();
    const { admin } = cluster;
    const server = await cluster.serve([], { SIGNALBOX_PLUGINS: join(folder, 'sloppy.mjs') });
    expect((await admin.ended((await admin.post('actions/forgets/runs', {})).id)).status).toBe('succeeded');
    await admin.send('POST', 'actions/throws/runs', {}).catch(() => undefined);
    expect((await server.exited).code).toBe(1);
    const lines = cluster.output().trim().split('\n');
    expect(lines.flatMap((line) => JSON.parse(line).err?.message ?? [])).toEqual(['forgotten', 'thrown']);
  });

  it('on SIGTERM lets a script finish and is no longer ready; a second signal interrupts it', async () => {
    const folder = tempFolder();
    const cluster = await clusterFor();
    const { admin } = cluster;
    const server = await cluster.serve();
    const waitsFor = (id) =>
      shellStep(id, `echo "${id} waits"; until [ -e "${folder}/${id}" ]; do sleep 0.05; done`);
    await admin.apply(workflow([waitsFor('a'), waitsFor('b'), { id: 'c', action: 'set', after: ['a'] }]));
    const id = await admin.launch('main');
    for (const step of 'ab') await admin.until(id, ({ text }) => text === `${step} waits\n`);
    server.child.kill();
    await server.printed(/Stopping/);
    expect((await admin.send('GET', '/readyz')).status).toBe(503);
    writeFileSync(join(folder, 'a'), '');
    await admin.untilStep(id, 'c', 'queued');
    expect((await server.stop()).code).toBe(0);

    await cluster.serve();
    expect((await admin.ended(id)).steps.map(({ status, error }) => error ?? status)).toEqual([
      'succeeded',
      expect.stringMatching(/^Interrupted/),
      'succeeded',
    ]);
  });

  it('takes over a killed worker after the time in the settings', async () => {
    const cluster = await clusterFor();
    const { admin } = cluster;
    await cluster.serve(['--slots', '0']);
    await admin.ok('PATCH', 'settings', { recoveryStaleAfter: '2s' });
    const worker = await cluster.worker();
    await admin.apply(workflow([shellStep('a', 'echo up; sleep 100')]));
    const id = await admin.launch('main');
    await admin.until(id, ({ type }) => type === 'log');
    await worker.stop('SIGKILL');
    expect((await admin.ended(id)).error).toContain('Interrupted');
  });

  it('purges finished runs with their logs and files, and keeps live ones, what they need, and the audit log', async () => {
    const cluster = await clusterFor();
    const { admin } = cluster;
    await cluster.serve();
    const build = shellStep('build', 'echo built | tee out', { files: ['out'] });
    await admin.apply(
      workflow([build], { name: 'short' }),
      workflow([
        build,
        { id: 'child', action: 'workflow', input: { name: 'short' } },
        { id: 'gate', action: 'approval', after: ['build', 'child'], input: { allowSelf: true } },
        shellStep('use', 'cat out', { after: ['gate'] }),
      ]),
    );
    const first = await admin.launch('main');
    await admin.untilStep(first, 'gate', 'waiting');
    await admin.post(`runs/${first}/steps/gate/deny`);
    const live = (await admin.post(`runs/${first}/resume`)).id;
    const short = await admin.run('short');

    await admin.ok('PATCH', 'settings', { retention: '2s' });
    await expect
      .poll(async () => (await admin.send('GET', `runs/${short.id}`)).status, { timeout: 30_000 })
      .toBe(404);
    expect((await admin.get('runs')).items).toHaveLength(3);
    await admin.post(`runs/${live}/steps/gate/approve`);
    expect((await admin.ended(live)).status).toBe('succeeded');

    const tables = ['runs', 'steps', 'logs', 'log_ends', 'bundles', 'bundle_chunks'].map(
      (table) => `(select count(*) from signalbox.${table})`,
    );
    await expect
      .poll(() => query(cluster.databaseUrl, `select ${tables.join(' + ')} as rows`), { timeout: 30_000 })
      .toEqual([{ rows: '0' }]);
    expect((await admin.get(`audit?run=${short.id}`)).items.map(({ action }) => action)).toEqual([
      'shell@v1',
      'run.launch',
    ]);
  });

  it('trusts no range of proxies that holds every address', async () => {
    const cluster = await clusterFor();
    await cluster.serve();
    for (const range of ['0.0.0.0/0', '::/0']) {
      const { body } = await cluster.admin.send('PATCH', 'settings', { trustedProxies: [range] });
      expect(body).toMatchObject({ status: 400, detail: expect.stringContaining('every address') });
    }
  });

  it('changes settings through the API, except those that the environment sets', async () => {
    const folder = folderWithPlugin({ 'twice.mjs': PLUGIN });
    const cluster = await clusterFor();
    const { admin } = cluster;
    await cluster.serve(['--slots', '0'], { SIGNALBOX_ALLOWED_HOSTS: 'a.test, 10.0.0.0/8' });
    expect(await admin.ok('PATCH', 'settings', { retention: '1w' })).toMatchObject({
      values: { retention: '1w', allowedHosts: ['a.test', '10.0.0.0/8'] },
      pinned: ['allowedHosts'],
    });
    expect((await admin.ok('PATCH', 'settings', { retention: null })).values.retention).toBe('14d');
    expect((await admin.send('PATCH', 'settings', { allowedHosts: [] })).body.detail).toContain(
      'SIGNALBOX_ALLOWED_HOSTS',
    );
    expect((await admin.send('PATCH', 'settings', { plugins: ['./absent.js'] })).body.detail).toContain(
      'Cannot load the plugin',
    );

    await admin.ok('PATCH', 'settings', { plugins: [join(folder, 'twice.mjs')] });
    await Promise.all([cluster.serve(['--slots', '0']), cluster.worker()]);
    expect((await admin.get('actions')).items[0]).toMatchObject({
      id: 'acme.twice',
      input: { properties: { n: { type: 'number' } } },
    });
    expect(JSON.stringify(await admin.get('schema.json'))).toContain('acme.twice');
    await admin.apply(doubling(2));
    expect((await admin.run('main')).outputs).toEqual({ n: 4 });
  });

  it('starts without a plugin that broke, says what lacks it, and lets it be taken out', async () => {
    const plugin = join(folderWithPlugin({ 'twice.mjs': PLUGIN }), 'twice.mjs');
    const cluster = await clusterFor();
    const { admin } = cluster;
    const config = tempFolder({
      'a.json': document('Settings', { plugins: [plugin] }),
      'b.json': doubling(2),
    });
    await (await cluster.serve(['--config', config])).stop();
    writeFileSync(plugin, 'broken');

    await cluster.serve([], { SIGNALBOX_PLUGINS: ',' });
    expect((await admin.get(`runs/${await admin.launch('main')}`)).steps).toMatchObject([
      { status: 'queued', reason: 'No active worker has the action acme.twice' },
    ]);
    expect((await admin.send('POST', 'dry-runs', { workflow: 'main' })).body).toMatchObject({
      status: 400,
      detail: expect.stringContaining('unknown action "acme.twice"'),
    });
    await admin.ok('PATCH', 'settings', { plugins: null });
    await cluster.serve();
    expect(await admin.get('settings')).toMatchObject({ values: { plugins: [] }, pinned: [] });
  });
});

it('`npm start` serves the examples, which run', async () => {
  const [, , command, ...args] = JSON.parse(
    readFileSync(join(ROOT, 'package.json'), 'utf8'),
  ).scripts.start.split(' ');
  const cluster = await clusterFor({ embedded: true });
  const { admin } = cluster;
  await cluster[command]([...args, '--data-dir', tempFolder()]);
  expect((await admin.run('release')).outputs).toEqual({ image: 'shop:1.4.0' });
  const id = await admin.launch('publish');
  await admin.untilStep(id, 'sign-off', 'waiting');
  await admin.post(`runs/${id}/steps/sign-off/approve`);
  await admin.ended(id);
  expect(await admin.get(`runs/${id}/steps/deploy/logs`)).toBe('Deploying: Hello\n');
});
