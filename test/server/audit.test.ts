import { afterAll, beforeAll, expect, it } from 'vitest';
import { query } from '../support/databases.ts';
import { document, shellStep, workflow } from '../support/documents.ts';
import { describeWith } from '../support/programs.ts';
import { openCluster } from '../support/servers.ts';

const password = 'a-password-for-tests';
const REPORT = { title: 'Report', url: 'https://reports.example/1' };
const FORMULA = '=1+1, "quoted"\nnext line';

describeWith('PostgreSQL', 'the audit log', () => {
  let cluster, admin, launcher, run, all;
  const entries = async (filter: string) => (await admin.get(`audit?order=oldest&${filter}`)).items;
  const lines = (items) =>
    items.map(({ actor, action, target, status }) => `${actor} ${action} ${target} ${status}`);

  beforeAll(async () => {
    cluster = await openCluster();
    ({ admin } = cluster);
    await cluster.serve();
    launcher = await cluster.account('launcher', { ops: 'launcher' }, { password });
    const approver = await cluster.account('approver', { ops: 'approver' });
    const definitions = [
      document('Connection', { name: 'api', project: 'ops', type: 'http', url: 'https://api.example' }),
      workflow(
        [
          shellStep('flaky', '[ "$SIGNALBOX_ATTEMPT" = 3 ]', { retry: { max: 2, delay: '1ms' } }),
          {
            id: 'publish',
            action: 'set',
            after: ['flaky'],
            input: {
              outputs: {
                page: 'https://pages.example/1',
                links: [REPORT, { title: 'Bad', url: 'javascript:void(0)' }],
              },
            },
          },
          { id: 'gate', action: 'approval', after: ['publish'] },
          { id: 'break', action: 'fail', after: ['gate'], input: { message: FORMULA } },
        ],
        { project: 'ops' },
      ),
    ];
    // Each twice: what changes nothing is not recorded.
    for (let round = 0; round < 2; round++) {
      await admin.apply(...definitions);
      await admin.ok('PATCH', 'settings', { retention: '30d' });
      await admin.ok('PUT', 'projects/ops/roles/launcher/launcher');
    }
    await admin.ok('PUT', 'secrets/token?project=ops', { value: 'some-value' });
    await admin.ok('DELETE', 'secrets/token?project=ops');
    for (const [user, given] of [
      ['launcher', password],
      ['launcher', 'wrong'],
      [password, 'wrong'],
    ]) {
      await cluster.nobody.send('POST', 'session', { user, password: given });
    }

    const id = await launcher.launch('main');
    await admin.untilStep(id, 'gate', 'waiting');
    await approver.post(`runs/${id}/steps/gate/approve`, { comment: 'Fine' });
    run = await admin.ended(id);
    all = await entries('');
  });
  afterAll(() => cluster.close());

  it("has a run's launch, its votes, and each step's final result once", async () => {
    const items = await entries(`run=${run.id}`);
    expect(lines(items).sort()).toEqual([
      'approver step.approve gate succeeded',
      'launcher approval@v1 gate succeeded',
      'launcher fail@v1 break failed',
      'launcher run.launch main succeeded',
      'launcher set@v1 publish succeeded',
      'launcher shell@v1 flaky succeeded',
    ]);
    expect(run.steps[0].attempts).toHaveLength(3);
    const of = (action: string) => items.find((item) => item.action === action);
    expect(of('shell@v1')).toMatchObject({
      project: 'ops',
      run: run.id,
      outputs: { exitCode: 0 },
      error: null,
    });
    expect(of('set@v1').links).toEqual([{ title: 'page', url: 'https://pages.example/1' }, REPORT]);
    expect(of('step.approve').outputs.comment).toBe('Fine');
    expect(of('fail@v1').error).toBe(FORMULA);
  });

  it('has sign-ins, and each change to definitions, rights, secrets and settings once', async () => {
    const byAdmin = (changes: string[]) => changes.map((change) => `admin-token ${change} succeeded`);
    const items = await entries('outsideRuns=true');
    expect(lines(items)).toEqual([
      ...byAdmin([
        'user.create launcher',
        'project.create ops',
        'project.update ops',
        'token.create launcher',
      ]),
      ...byAdmin(['user.create approver', 'project.update ops', 'token.create approver']),
      ...byAdmin(['connection.create api', 'workflow.create main', 'settings.create settings']),
      ...byAdmin(['secret.create token', 'secret.delete token']),
      'launcher user.sign-in launcher succeeded',
      'launcher user.sign-in launcher failed',
      '(unknown) user.sign-in (unknown) failed',
    ]);
    expect(items[2].outputs.after.roles).toEqual({ launcher: ['launcher'] });
    expect(JSON.stringify(items)).not.toMatch(new RegExp(`${password}|some-value|${launcher.token}`));
  });

  it.each([
    ['actor=approver', ({ actor }) => actor === 'approver'],
    ['action=shell', ({ action }) => action === 'shell@v1'],
    ['target=gate', ({ target }) => target === 'gate'],
    ['status=failed&project=ops', ({ target }) => target === 'break'],
  ])('filters by %s', async (filter, holds) => {
    expect(all.some(holds)).toBe(true);
    expect(await entries(filter)).toEqual(all.filter(holds));
  });

  it('finds one entry by its id', async () => {
    expect(await entries(`entry=${all[3].id}`)).toEqual([all[3]]);
  });

  it('splits at an instant', async () => {
    const middle = all.findIndex(({ action }) => action === 'user.sign-in');
    expect(await entries(`until=${all[middle].at}`)).toEqual(all.slice(0, middle));
    expect(await entries(`since=${all[middle].at}`)).toEqual(all.slice(middle));
  });

  it.each(['oldest', 'newest'])('gives pages, %s first', async (order) => {
    const paged = [];
    for (let cursor = ''; cursor !== null;) {
      const { items, next } = await admin.get(`audit?order=${order}&limit=4&cursor=${cursor}`);
      paged.push(...items);
      cursor = next;
    }
    expect(paged).toEqual(order === 'oldest' ? all : all.toReversed());
  });

  it.each(['run=1', 'entry=1', 'cursor=x', 'since=yesterday', 'limit=0', 'actor=%00', 'order=random'])(
    'refuses %s',
    async (filter) => {
      expect((await admin.send('GET', `audit?${filter}`)).body).toMatchObject({
        status: 400,
        errors: [{ field: filter.split('=')[0] }],
      });
    },
  );

  it('exports JSON lines, and CSV in which no cell is a formula', async () => {
    const jsonl = await admin.get('audit/export?format=jsonl&order=oldest');
    expect(
      jsonl
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toEqual(all);

    const { text, headers } = await admin.send('GET', 'audit/export?target=break');
    const { id, at } = all.find(({ target }) => target === 'break');
    expect(headers.get('content-disposition')).toBe('attachment; filename="audit.csv"');
    expect(text.split('\r\n')).toEqual([
      'id,at,actor,action,target,project,run,status,outputs,links,error',
      expect.stringMatching(`^${id},${at},launcher,fail@v1,break,ops,${run.id},failed,`),
      '',
    ]);
    expect(text).toContain(`,"'=1+1, ""quoted""\nnext line"\r\n`);
  });

  it('has no answer that is declared secret', async () => {
    const input = { allowSelf: true, form: [{ id: 'code' }] };
    await admin.apply(
      workflow([{ id: 'gate', action: 'approval', input, secretOutputs: ['answers'] }], { name: 'asking' }),
    );
    const id = await admin.launch('asking');
    await admin.untilStep(id, 'gate', 'waiting');
    await admin.post(`runs/${id}/steps/gate/approve`, { answers: { code: 'the-one-time-code' } });
    const text = await admin.get(`audit/export?run=${id}`);
    expect(text).toContain('step.approve');
    expect(text).not.toContain('the-one-time-code');
  });

  it('is append-only in the database', async () => {
    for (const statement of [
      "update signalbox.audit set actor = 'x'",
      'delete from signalbox.audit',
      'truncate signalbox.audit',
    ]) {
      await expect(query(cluster.databaseUrl, statement)).rejects.toThrow('append-only');
    }
  });

  it('has a cancel and a resume once, and outlives the runs', async () => {
    const id = await launcher.launch('main');
    await admin.untilStep(id, 'gate', 'waiting');
    await launcher.post(`runs/${id}/cancel`);
    await admin.ended(id);
    await launcher.post(`runs/${id}/cancel`);
    const resumed = await launcher.post(`runs/${id}/resume`);
    await admin.untilStep(resumed.id, 'gate', 'waiting');
    expect(lines(await entries('action=run.cancel'))).toEqual(['launcher run.cancel main succeeded']);
    expect(await entries(`run=${resumed.id}`)).toMatchObject([
      { action: 'run.resume', outputs: { resumedFrom: id } },
    ]);

    await admin.ok('PATCH', 'settings', { retention: '1s' });
    await expect
      .poll(async () => (await admin.send('GET', `runs/${run.id}`)).status, { timeout: 15_000 })
      .toBe(404);
    expect((await launcher.get(`audit?run=${run.id}`)).items).toHaveLength(6);
  });
});
