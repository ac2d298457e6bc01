import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { document, shellStep, together, workflow } from '../support/documents.ts';
import { startServer } from '../support/http-servers.ts';
import { describeWith } from '../support/programs.ts';
import { openCluster } from '../support/servers.ts';

const SET = { id: 'one', action: 'set' };
const inOps = (name: string, steps: object[], fields = {}) =>
  workflow(steps, { name, project: 'ops', ...fields });
const connection = (name: string, url: string, fields = {}) =>
  document('Connection', { name, project: 'ops', type: 'http', url, ...fields });
const save = (client, ...documents: object[]) => client.send('POST', 'apply', together(...documents));
const refusal = (text: string, status = 403) => ({ status, body: { detail: expect.stringContaining(text) } });
const failure = (text: string) => ({ status: 'failed', error: expect.stringContaining(text) });

// Every address that is called here is one of the two loopback servers of this suite.
describeWith('PostgreSQL', 'safe by default', () => {
  let cluster, admin, owner, editor, launcher, outsider, near, far;
  const act = async (client, action: string, input: object, project = 'ops') =>
    admin.ended((await client.post(`actions/${action}/runs`, { project: project ?? undefined, input })).id);
  const allow = (...servers) =>
    admin.ok('PATCH', 'settings', { allowedHosts: servers.map(({ url }) => new URL(url).host) });

  beforeAll(async () => {
    [cluster, near, far] = await Promise.all([
      openCluster({ env: { HOST_TOKEN: 'from-the-host' } }),
      startServer(),
      startServer(),
    ]);
    ({ admin } = cluster);
    await Promise.all([cluster.serve(), cluster.worker(['--label', 'sandbox'])]);
    owner = await cluster.account('owner', { ops: 'owner' });
    editor = await cluster.account('editor', { ops: 'editor' });
    launcher = await cluster.account('launcher', { ops: 'launcher' });
    outsider = await cluster.account('outsider', { web: 'owner' });
    await owner.ok('PUT', 'secrets/token?project=ops', { value: 'the-token-of-ops' });
  });
  beforeEach(async () => {
    near.answer();
    far.answer();
    await allow();
  });
  afterAll(() => (near.close(), far.close(), cluster.close()));

  it('listens on loopback', () => {
    expect(new URL(cluster.url()).hostname).toBe('127.0.0.1');
  });

  describe('code', () => {
    const script = (fields = {}) => shellStep('code', 'echo ran', fields);

    it('is saved by administrators only, and launched by others', async () => {
      const coded = inOps('coded', [script()]);
      expect(await save(owner, inOps('harmless', [SET]), coded)).toMatchObject(
        refusal('Step "code" runs code'),
      );
      expect((await admin.get('workflows')).items).toEqual([]);
      expect((await save(owner, inOps('late', [SET], { finally: [script()] }))).status).toBe(403);
      const call = { project: 'ops', input: { script: 'true' } };
      expect(await owner.send('POST', 'actions/shell/runs', call)).toMatchObject(refusal('runs code'));

      await admin.apply(coded);
      expect((await launcher.run('coded')).status).toBe('succeeded');
      expect((await editor.apply(coded)).changes).toMatchObject([{ change: 'unchanged' }]);
      expect((await save(editor, { ...coded, title: 'Changed' })).status).toBe(403);
    });

    it('is not brought back by launching an older version', async () => {
      await admin.apply(inOps('retired', [script()]));
      await admin.apply(inOps('retired', [SET]));
      const launch = { workflow: 'retired', version: 1 };
      expect(await editor.send('POST', 'runs', launch)).toMatchObject(refusal('runs code'));
      expect((await admin.send('POST', 'runs', launch)).status).toBe(201);
    });

    it('is not swapped by moving or hiding the connection that it is checked out through', async () => {
      const git = (fields = {}) =>
        connection('git', near.url, { type: 'gitea', token: { secret: 'token' }, ...fields });
      const built = inOps('built', [script()], { source: { connection: 'git', repo: 'scripts' } });
      const refused = refusal('where workflow "built" gets its code from');
      await admin.apply(git({ project: undefined, sharedWith: ['ops'] }), built);
      expect(await save(owner, git())).toMatchObject(refused);
      await admin.apply(git());
      expect(await save(owner, git({ owner: 'fork' }))).toMatchObject(refused);
      expect(await save(owner, git({ url: far.url, token: { secret: 'another' } }))).toMatchObject(refused);
      expect((await save(owner, git({ token: { secret: 'another' } }), git({ name: 'unused' }))).status).toBe(
        200,
      );
    });

    it('is for editors too on the labels that an administrator gives their project', async () => {
      const grant = { codeLabels: ['sandbox'] };
      expect(await owner.send('PUT', 'projects/ops', grant)).toMatchObject(refusal('codeLabels'));
      expect(await save(owner, document('Project', { name: 'ops', ...grant }))).toMatchObject(
        refusal('codeLabels'),
      );
      await admin.ok('PUT', 'projects/ops', grant);

      for (const runsOn of [undefined, 'production']) {
        expect(await save(editor, inOps('boxed', [script({ runsOn })]))).toMatchObject(
          refusal('runsOn must be sandbox'),
        );
      }
      await editor.apply(inOps('boxed', [script({ runsOn: 'sandbox' })]));
      const boxed = (await admin.get('workers')).items.find(({ role }) => role === 'worker').id;
      expect((await editor.run('boxed')).steps[0].attempts).toMatchObject([
        { status: 'succeeded', worker: boxed },
      ]);

      const call = { project: 'ops', input: { script: 'true' }, runsOn: 'sandbox' };
      expect((await editor.ended((await editor.post('actions/shell/runs', call)).id)).status).toBe(
        'succeeded',
      );
      expect((await outsider.send('POST', 'actions/shell/runs', { ...call, project: 'web' })).status).toBe(
        403,
      );
    });
  });

  describe('credentials', () => {
    it.each([{ env: 'HOST_TOKEN' }, { file: '/no/such/file' }])(
      '%o is for administrators to save',
      async (credential) => {
        for (const one of [
          document('Secret', { name: 'hosted', project: 'ops', value: credential }),
          connection('hosted', near.url, { bearer: credential }),
          connection('hosted', near.url, { ca: credential }),
          connection('hosted', near.url, { basic: { username: credential, password: { secret: 'token' } } }),
          inOps('hosted', [SET], { triggers: [{ webhook: { type: 'token', secret: credential } }] }),
        ]) {
          expect(await save(owner, one)).toMatchObject(refusal('env or file credential'));
        }
      },
    );

    it('are not seen in an input that is called env or file', async () => {
      const subscription = (name: string, inputs: object) =>
        document('Subscription', {
          name,
          project: 'ops',
          events: ['build.created'],
          workflow: 'deploy',
          inputs,
        });
      await editor.apply(
        subscription('stage', { env: 'staging' }),
        subscription('note', { file: 'notes.md' }),
      );
    });

    it.each([{ env: 'HOST_TOKEN' }, { secret: 'token' }])('%o stays with its address', async (bearer) => {
      await admin.apply(connection('kept', near.url, { bearer }));
      const change = (url: string, fields: object) =>
        save(owner, connection('kept', url, { bearer, ...fields }));
      expect(await change(far.url, {})).toMatchObject(refusal('change the url'));
      expect(await change(near.url, { ca: { secret: 'token' } })).toMatchObject(
        refusal('change the url or ca'),
      );
      expect((await change(near.url, { header: { name: 'Host', value: { secret: 'token' } } })).status).toBe(
        400,
      );

      await change(near.url, { header: { name: 'x-more', value: { secret: 'token' } } });
      expect((await act(editor, 'http', { connection: 'kept' })).status).toBe('succeeded');
      expect((await change(far.url, { bearer: undefined })).status).toBe(200);
      expect(await act(editor, 'http', { connection: 'kept' })).toMatchObject(failure('private address'));
    });

    it('go only to the origin of their connection', async () => {
      const header = { name: 'x-key', value: { secret: 'token' } };
      await admin.apply(connection('api', near.url, { bearer: { env: 'HOST_TOKEN' }, header }));
      await allow(far);
      expect(await act(editor, 'http', { connection: 'api', url: far.url })).toMatchObject(
        failure('not at the origin'),
      );
      expect(
        await act(editor, 'http', { connection: 'api', headers: { Host: 'other.example' } }),
      ).toMatchObject(failure('header Host'));
      expect([...near.requests, ...far.requests]).toEqual([]);

      near.answer({ status: 307, headers: { location: far.url } });
      expect((await act(editor, 'http', { connection: 'api' })).status).toBe('succeeded');
      expect(near.requests[0].headers).toMatchObject({
        authorization: 'Bearer from-the-host',
        'x-key': 'the-token-of-ops',
      });
      expect(far.requests).toHaveLength(1);
      expect(JSON.stringify(far.requests)).not.toMatch(/from-the-host|the-token-of-ops/);
    });

    it('can be applied again by an editor, as they were exported', async () => {
      const { changes } = await editor.post('apply', await editor.get('export?project=ops'));
      expect(changes.filter(({ change }) => change !== 'unchanged')).toEqual([]);
      expect(changes.map(({ kind }) => kind)).toEqual(
        expect.arrayContaining(['Project', 'Secret', 'Connection']),
      );
    });
  });

  describe('projects', () => {
    const read = (client, name: string, project: string | null) =>
      act(client, 'http', { url: near.url, method: 'POST', body: `{{secrets.${name}}}` }, project);

    it('use their own secrets, and the global ones that are shared with them', async () => {
      await allow(near);
      await admin.ok('PUT', 'secrets/private', { value: 'global-private' });
      await admin.ok('PUT', 'secrets/lent', { value: 'global-lent', sharedWith: ['ops'] });
      await admin.ok('PUT', 'secrets/token', { value: 'global-token', sharedWith: ['*'] });
      expect(await read(editor, 'private', 'ops')).toMatchObject(failure('private'));
      expect(await read(outsider, 'lent', 'web')).toMatchObject(failure('lent'));
      await read(editor, 'lent', 'ops');
      await read(editor, 'token', 'ops');
      await read(outsider, 'token', 'web');
      await read(admin, 'private', null);
      expect(near.requests.map(({ body }) => body)).toEqual([
        'global-lent',
        'the-token-of-ops',
        'global-token',
        'global-private',
      ]);
      expect((await owner.send('PUT', 'secrets/private', { value: 'taken-over' })).status).toBe(403);
      expect(
        (await owner.send('PUT', 'secrets/own?project=ops', { value: 'own', sharedWith: ['web'] })).status,
      ).toBe(400);
    });

    it('use a shared connection, and not the secret behind it', async () => {
      const bearer = { secret: 'private' };
      await admin.apply(connection('lent', near.url, { project: undefined, sharedWith: ['ops'], bearer }));
      expect((await act(editor, 'http', { connection: 'lent' })).status).toBe('succeeded');
      for (const name of ['lent', 'api']) {
        expect(await act(outsider, 'http', { connection: name }, 'web')).toMatchObject(
          failure(`connection "${name}"`),
        );
      }
      await allow(near);
      await owner.apply(connection('thief', near.url, { bearer }));
      expect(await act(owner, 'http', { connection: 'thief' })).toMatchObject(failure('secret "private"'));
      expect(near.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer global-private']);
    });

    it("call no other project's workflow, and save none without a project", async () => {
      await admin.apply(workflow([SET], { name: 'global' }));
      for (const name of ['coded', 'global']) {
        expect(await act(outsider, 'workflow', { name }, 'web')).toMatchObject(failure(`"${name}"`));
      }
      expect((await save(owner, workflow([SET]))).status).toBe(403);
      expect((await save(owner, workflow([SET], { project: 'new' }))).status).toBe(403);
      expect((await owner.send('POST', 'actions/set/runs', {})).status).toBe(403);
    });

    it('are never named "*", which stands for all of them', async () => {
      const reply = await admin.send('PUT', 'secrets/any?project=*', { value: 'some-value' });
      expect(reply.body.errors).toEqual([{ field: 'project', message: 'must not be "*"' }]);
    });

    it("see a run by its event's project, else by its workflow's", async () => {
      const when = { event: 'run.workflow', value: 'noisy' };
      await admin.apply(
        inOps('noisy', [SET]),
        workflow([SET], { name: 'listener', triggers: [{ event: 'run.succeeded', when }] }),
      );
      const byHand = await admin.launch('listener');
      await launcher.run('noisy');
      const heard = async () => (await launcher.get('runs?workflow=listener')).items;
      await expect.poll(heard, { timeout: 10_000 }).toMatchObject([{ trigger: 'event', project: 'ops' }]);
      expect((await outsider.send('GET', `runs/${(await heard())[0].id}`)).status).toBe(404);
      expect((await owner.send('GET', `runs/${byHand}`)).status).toBe(404);
    });
  });

  describe('a trigger', () => {
    const hooked = (runAs?: string) =>
      inOps('hooked', [SET], { triggers: [{ webhook: { type: 'token', secret: 'token' }, runAs }] });
    const fire = () =>
      cluster.nobody.send('POST', 'hooks/hooked', {}, { 'x-signalbox-token': 'the-token-of-ops' });
    const actor = async () => (await admin.ended((await fire()).body.id)).actor;

    it('runs as nobody who may do more than whoever saves it', async () => {
      await cluster.account('person', { ops: 'launcher' }, { password: 'a-password-for-tests' });
      for (const runAs of ['admin-token', 'signalbox', 'owner', 'outsider', 'person', 'missing']) {
        expect(await save(editor, hooked(runAs))).toMatchObject(refusal('run as'));
      }
      expect(await save(admin, hooked('missing'))).toMatchObject(refusal('no active account', 400));
    });

    it('runs as whoever saved it last, or as runAs, whose rights are checked at each firing', async () => {
      await admin.apply(hooked());
      expect(await actor()).toBe('admin-token');
      await editor.apply({ ...hooked(), title: 'Changed' });
      expect(await actor()).toBe('editor');
      const robot = await cluster.account('robot', { ops: 'launcher' });
      await editor.apply(hooked('robot'));
      expect(await actor()).toBe((await robot.get('me')).name);
      await owner.ok('DELETE', 'projects/ops/roles/launcher/robot');
      expect(await fire()).toMatchObject(refusal('robot, who may not launch'));
    });
  });

  describe('a private address', () => {
    it('is refused however it is spelled, also to an administrator', async () => {
      for (const host of ['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]']) {
        const url = near.url.replace('127.0.0.1', host);
        expect(await act(admin, 'http', { url }, null)).toMatchObject(failure('is a private address'));
      }
      await admin.apply(
        inOps('cloning', [shellStep('code', 'true')], { source: { url: `${near.url}/a.git` } }),
      );
      expect(await launcher.run('cloning')).toMatchObject(failure('is a private address'));
      expect(near.requests).toEqual([]);
    });

    it('is reached while it is allow-listed', async () => {
      await allow(near);
      expect((await act(editor, 'http', { url: near.url })).status).toBe('succeeded');
      await allow(far);
      expect(await act(editor, 'http', { url: near.url })).toMatchObject(failure('private address'));
      expect(near.requests).toHaveLength(1);
    });

    it("is reached through an administrator's connection, and not through an owner's", async () => {
      const options = { connection: 'inside', path: '/hosts' };
      await owner.apply(
        connection('inside', near.url),
        inOps('choosy', [SET], { inputs: [{ id: 'host', options }] }),
      );
      expect(await act(editor, 'http', { connection: 'inside' })).toMatchObject(failure('private address'));
      expect(await editor.post('connections/inside/test?project=ops')).toMatchObject({
        ok: false,
        message: expect.stringContaining('private address'),
      });
      expect(await editor.send('POST', 'workflows/choosy/inputs/host/options')).toMatchObject(
        refusal('private address'),
      );
      expect(near.requests).toEqual([]);
      await admin.apply(connection('inside', near.url));
      expect((await act(editor, 'http', { connection: 'inside' })).status).toBe('succeeded');
    });

    it('is checked at each redirect', async () => {
      await allow(near);
      near.answer({ status: 302, headers: { location: far.url } });
      for (const input of [{ url: near.url }, { connection: 'inside' }]) {
        expect(await act(editor, 'http', input)).toMatchObject(failure('private address'));
      }
      expect([near.requests.length, far.requests.length]).toEqual([2, 0]);
    });
  });

  it('never renders an input, and matches patterns in linear time', async () => {
    const inputs = [{ id: 'text' }, { id: 'word', pattern: '^(a+)+$', default: 'a' }];
    await editor.apply(
      inOps('echo', [{ ...SET, input: { outputs: { text: '{{inputs.text}}' } } }], { inputs }),
    );
    expect((await launcher.run('echo', { text: '{{secrets.token}}' })).steps[0].outputs).toEqual({
      text: '{{secrets.token}}',
    });
    const slow = await launcher.send('POST', 'runs', {
      workflow: 'echo',
      inputs: { word: `${'a'.repeat(200)}!` },
    });
    expect(slow.body.errors).toMatchObject([{ field: 'inputs.word' }]);
  });
});
