import { afterAll, beforeAll, expect, it } from 'vitest';
import { document, together, workflow } from '../support/documents.ts';
import { describeWith } from '../support/programs.ts';
import { openCluster } from '../support/servers.ts';

const named = (name, fields = {}) => workflow([{ id: 'a', action: 'set' }], { name, ...fields });
const summary = ({ changes }) => changes.map(({ change, kind, name }) => `${change} ${kind} ${name}`);

const COMMENTED = `# What it is for.
apiVersion: signalbox/v1
kind: Workflow
name: commented
steps:
  - { id: a, action: set } # the only step
`;

describeWith('PostgreSQL', 'apply', () => {
  let cluster, admin;
  beforeAll(async () => {
    cluster = await openCluster();
    await cluster.serve();
    ({ admin } = cluster);
  });
  afterAll(() => cluster.close());

  it('saves every kind, and the export applies again without a change', async () => {
    const documents = [
      named('one', { project: 'kinds', triggers: [{ cron: '0 2 * * *' }] }),
      document('Connection', {
        name: 'api',
        project: 'kinds',
        type: 'http',
        url: 'https://example.test',
        bearer: { secret: 'KEY' },
      }),
      document('Secret', { name: 'KEY', project: 'kinds' }),
      document('Project', { name: 'kinds', roles: { viewer: ['group:all'] } }),
      document('Settings', { retention: '30d' }),
    ];
    const kinds = ['Settings settings', 'Project kinds', 'Secret KEY', 'Connection api', 'Workflow one'];
    expect(summary(await admin.apply(...documents))).toEqual(kinds.map((one) => `created ${one}`));
    await admin.ok('PUT', 'secrets/KEY?project=kinds', { value: 'hidden-value' });
    const audit = await admin.get('audit');
    const exported = await admin.get('export');
    expect(exported).not.toContain('hidden-value');
    for (const text of [exported, together(...documents)]) {
      expect(summary(await admin.post('apply', text))).toEqual(kinds.map((one) => `unchanged ${one}`));
    }
    expect(await admin.get('audit')).toEqual(audit);
    expect((await admin.get('secrets')).items).toMatchObject([{ name: 'KEY', source: 'stored' }]);
  });

  it('keeps comments, and makes no version for how a file is saved', async () => {
    await admin.post(
      'apply?project=notes',
      `${together(named('before'))}\n---\n${COMMENTED}---\n${together(named('after'))}`,
    );
    const source = COMMENTED.replace('steps:', 'project: notes\nsteps:');
    expect((await admin.get('workflows/commented')).source).toBe(source);
    const saved = `\uFEFF---\n\n${source}`.replaceAll('\n', '\r\n');
    expect(summary(await admin.post('apply', saved))).toEqual(['unchanged Workflow commented']);
    expect(await admin.get('workflows/commented')).toMatchObject({ version: 1, source });
    expect(summary(await admin.post('apply', await admin.get('export?project=notes'))).join()).not.toMatch(
      /created|updated/,
    );
  });

  it('stores nothing of a file with an error, and gives all errors with their places', async () => {
    const broken = COMMENTED.replace('action: set', 'action: sett, after: [b]');
    const { status, body, headers } = await admin.send(
      'POST',
      'apply',
      `${together(named('innocent'))}\n---\n${broken}`,
    );
    expect([status, headers.get('content-type')]).toEqual([400, 'application/problem+json; charset=utf-8']);
    expect(body.errors.map(({ line, column }) => [line, column])).toEqual([
      [8, 22],
      [8, 36],
    ]);
    const late = named('late', { triggers: [{ cron: '0 2 * * *', runAs: 'nobody' }] });
    expect((await admin.send('POST', 'apply', together(named('innocent'), late))).body.detail).toMatch(
      /^body:3:\d+: triggers\[0\].runAs/,
    );
    expect((await admin.send('GET', 'workflows/innocent')).status).toBe(404);
  });

  it('prunes only in the projects of the file, and shows a diff without changing anything', async () => {
    await admin.apply(
      named('kept', { project: 'p' }),
      named('stale', { project: 'p' }),
      named('stale', { project: 'q' }),
    );
    const file = together(named('kept', { project: 'p', title: 'New' }));
    const planned = await admin.post('apply?prune=true&dryRun=true', file);
    expect(summary(planned)).toEqual(['updated Workflow kept', 'deleted Workflow stale']);
    expect(planned.changes[0].diff).toContain('\n+title: New\n');
    expect((await admin.send('GET', 'workflows/stale')).body.detail).toMatch(/^project: is required.*p, q$/);
    expect(summary(await admin.post('apply?prune=true', file))).toEqual(summary(planned));
    expect((await admin.get('workflows/stale')).project).toBe('q');
  });

  it("shows that an administrator's save vouches for an owner's connection", async () => {
    const owner = await cluster.account('owner', { vouched: 'owner' });
    await owner.ok('PUT', 'connections/api?project=vouched', { type: 'http', url: 'https://example.test' });
    const exported = await admin.get('export?project=vouched');
    expect((await admin.post('apply?dryRun=true', exported)).changes.at(-1).diff).toContain(
      '\n-trusted: false\n+trusted: true\n',
    );
    await admin.post('apply', exported);
    expect((await admin.get('audit?limit=1')).items[0].outputs).toMatchObject({
      before: { trusted: false },
      after: { trusted: true },
    });
  });

  it('keeps versions, and refuses a save that was made on an older one', async () => {
    for (const [base, title] of ['first', 'second'].entries()) {
      await admin.post(`apply?baseVersion=${base}`, together(named('edited', { title })));
    }
    const stale = await admin.send(
      'POST',
      'apply?baseVersion=1',
      together(named('edited', { title: 'third' })),
    );
    expect([stale.status, stale.body.detail]).toEqual([
      409,
      expect.stringContaining('admin-token has saved version 2'),
    ]);
    const { items, next } = await admin.get('workflows/edited/versions?limit=1');
    expect([...items, ...(await admin.get(`workflows/edited/versions?cursor=${next}`)).items]).toMatchObject([
      { title: 'second' },
      { title: 'first' },
    ]);
    expect((await admin.get('workflows/edited?version=1')).definition.title).toBe('first');
  });

  it('keeps a project while its catalogue holds an entity', async () => {
    await admin.apply(document('Project', { name: 'listed' }));
    const input = { entity: { kind: 'service', name: 'cart' } };
    const { id } = await admin.post('actions/catalog.registerEntity/runs', { project: 'listed', input });
    const { entityId } = (await admin.ended(id)).steps[0].outputs;
    expect(await admin.send('DELETE', 'projects/listed')).toMatchObject({
      status: 409,
      body: { detail: 'Project "listed" still holds "cart"' },
    });
    await admin.ok('DELETE', `entities/${entityId}`);
    await admin.ok('DELETE', 'projects/listed');
  });

  it('pages the workflows by cursor', async () => {
    const names = ['A', 'b', 'é', 'z/1', 'z/2'];
    await admin.apply(...names.map((name) => named(name, { project: 'paged' })));
    const seen = [];
    for (let cursor = ''; cursor !== null;) {
      const { items, next } = await admin.get(`workflows?project=paged&limit=2&cursor=${cursor}`);
      seen.push(...items.map(({ name }) => name));
      cursor = next;
    }
    expect(seen).toEqual(names.toSorted());
    expect((await admin.get('workflows/z%2F1')).name).toBe('z/1');
  });
});
