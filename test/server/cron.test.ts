import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { ManualClock } from '../../dist/engine/clock.js';
import { start } from '../../dist/server/start.js';
import { nextFirings } from '../../src/workflow/cron.ts';
import { newDatabase, SECRET_KEY } from '../support/databases.ts';
import { workflow } from '../support/documents.ts';
import { describeWith } from '../support/programs.ts';
import { ADMIN_TOKEN, clientOf, openCluster } from '../support/servers.ts';
import { PATIENTLY, setStep } from '../support/team.ts';

const timed = (name: string, cron: string, timezone?: string, fields = {}) =>
  workflow([setStep('note')], {
    name,
    inputs: [{ id: 'at' }],
    triggers: [{ cron, timezone, inputs: { at: '{{event.scheduledAt}}' } }],
    ...fields,
  });

const firingsOf = async (admin, name: string) =>
  (await admin.get(`runs?workflow=${name}&limit=100`)).items.map(({ inputs }) => inputs.at).sort();

const on = (day: string, ...times: string[]) =>
  times.map((time) => new Date(`${day}T${time}Z`).toISOString());

// In Paris, clocks go from 02:00 to 03:00 on the first and from 03:00 to 02:00 on the second, at 01:00 UTC.
const [SPRING, AUTUMN, PARIS] = ['2031-03-30', '2031-10-26', 'Europe/Paris'];

describe('the firings of a day on which clocks change', () => {
  it.each([
    ['30 2 * * *', PARIS, SPRING, ['01:00']],
    ['*/20 2 * * *', PARIS, SPRING, ['01:00']],
    ['0,30 1-3 * * *', PARIS, SPRING, ['00:00', '00:30', '01:00', '01:30']],
    ['30 * * * *', PARIS, SPRING, ['00:30', '01:30', '02:30', '03:30']],
    ['30 2 * * *', PARIS, AUTUMN, ['00:30']],
    ['*/20 2 * * *', PARIS, AUTUMN, ['00:00', '00:20', '00:40']],
    ['15 30 2,3 * * *', PARIS, AUTUMN, ['00:30:15', '02:30:15']],
    ['30 * * * *', PARIS, AUTUMN, ['00:30', '01:30', '02:30', '03:30']],
    ['0 */2 * * *', PARIS, SPRING, ['01:00', '02:00']],
    ['0 */2 * * *', PARIS, AUTUMN, ['00:00', '03:00']],
    ['@hourly', PARIS, AUTUMN, ['00:00', '01:00', '02:00', '03:00']],
    ['0,30 23 * * *', 'America/Santiago', '2031-04-06', ['02:00', '02:30']],
    ['30 5 * * *', 'Asia/Kolkata', AUTUMN, ['00:00']],
  ])('%s in %s on %s', (pattern, zone, day, times) => {
    const [from, to] = on(day, '00:00', '04:00').map(Date.parse);
    const expected = on(day, ...times).map(Date.parse);
    // From wherever one asks, also from within the hour that repeats.
    for (let after = from - 1; after < to; after += 10 * 60_000) {
      const firings = nextFirings(pattern, zone, after, 6).filter((instant) => instant < to);
      expect(firings).toEqual(expected.filter((instant) => instant > after));
    }
  });
});

describeWith('PostgreSQL', 'a cron trigger with three servers on a moved clock', () => {
  const clock = new ManualClock(Date.parse('2031-03-29T23:50Z'));
  const [servers, errors] = [[], []];
  const admin = clientOf(() => servers[0].url, ADMIN_TOKEN);
  beforeAll(async () => {
    vi.stubEnv('SIGNALBOX_ADMIN_TOKEN', ADMIN_TOKEN).stubEnv('SIGNALBOX_SECRET_KEY', SECRET_KEY);
    const log = pino({ level: 'error' }, { write: (line) => errors.push(line) });
    const options = { location: await newDatabase(), role: 'server', host: '127.0.0.1', port: 0, clock, log };
    servers.push(...(await Promise.all([1, 2, 3].map(() => start(options)))));
    await admin.ok('PATCH', 'settings', { retention: '100w' });
  });
  afterAll(async () => {
    await Promise.all(servers.map(({ stop }) => stop()));
    vi.unstubAllEnvs();
    expect(errors).toEqual([]);
  });

  /** Resolves once nothing is due any more. */
  async function moveTo(...instants: string[]) {
    for (const instant of instants) {
      clock.advanceTo(Date.parse(instant));
      const due = () =>
        servers[0].service.db
          .selectFrom('signalbox.triggers')
          .select('id')
          .where('next_at', '<=', instant)
          .execute();
      await expect.poll(due, PATIENTLY).toEqual([]);
    }
  }

  it('fires after the gap for a time that is skipped', async () => {
    await admin.apply(
      timed('spring-fixed', '30 2 30 3 *', PARIS),
      timed('spring-hourly', '30 * 30 3 *', PARIS),
    );
    await moveTo(...on(SPRING, '00:30', '01:00', '01:30', '02:30'));
    expect(await firingsOf(admin, 'spring-fixed')).toEqual(on(SPRING, '01:00'));
    expect(await firingsOf(admin, 'spring-hourly')).toEqual(on(SPRING, '00:30', '01:30', '02:30'));
  });

  it('fires once for a time that is repeated', async () => {
    await moveTo(...on('2031-10-25', '23:50'));
    await admin.apply(
      timed('autumn-fixed', '0,30 2 * * *', PARIS),
      timed('autumn-hourly', '30 * * * *', PARIS),
    );
    await moveTo(...on(AUTUMN, '00:00', '00:30', '01:00', '01:30', '02:30'));
    expect(await firingsOf(admin, 'autumn-fixed')).toEqual(on(AUTUMN, '00:00', '00:30'));
    expect(await firingsOf(admin, 'autumn-hourly')).toEqual(on(AUTUMN, '00:30', '01:30', '02:30'));
  });

  it('collapses missed firings into one', async () => {
    await moveTo(...on('2031-11-01', '00:10'));
    await admin.apply(timed('hourly', '0 * * * *'));
    await moveTo(...on('2031-11-01', '05:10', '06:00'));
    expect(await firingsOf(admin, 'hourly')).toEqual(on('2031-11-01', '01:00', '06:00'));
  });

  it('stays paused through a new version, and makes up for nothing', async () => {
    const day = '2031-11-02';
    await moveTo(...on(day, '00:10'));
    await admin.apply(timed('paused', '0 * * * *'));
    const triggers = async () => (await admin.get('triggers?workflow=paused&firings=2')).items;
    const [{ id, nextFirings: next }] = await triggers();
    expect(next).toEqual(on(day, '01:00', '02:00'));
    await admin.post(`triggers/${id}/pause`);
    await admin.apply(timed('paused', '15 * * * *'));
    expect(await triggers()).toMatchObject([{ id, paused: true, nextFirings: [] }]);
    await moveTo(...on(day, '03:20'));
    expect((await admin.post(`triggers/${id}/unpause`)).nextFirings[0]).toBe(on(day, '04:15')[0]);
    await moveTo(...on(day, '04:15'));
    expect(await firingsOf(admin, 'paused')).toEqual(on(day, '04:15'));
    expect((await admin.get('runs?workflow=paused')).items).toMatchObject([{ version: 2, trigger: 'cron' }]);
  });
});

describeWith('PostgreSQL', 'a cron trigger with three server processes', () => {
  it('fires once per instant', async () => {
    const cluster = await openCluster();
    onTestFinished(cluster.close);
    await Promise.all([1, 2, 3].map(() => cluster.serve()));
    await cluster.admin.apply(timed('often', '* * * * * *'));
    const succeeded = async () => (await cluster.admin.get('runs?status=succeeded')).items.length;
    await expect.poll(succeeded, PATIENTLY).toBeGreaterThanOrEqual(4);
    const firings = await firingsOf(cluster.admin, 'often');
    expect(firings).toEqual([...new Set(firings)]);
    for (const instant of firings) expect(instant).toMatch(/\.000Z$/);
    expect(cluster.output()).not.toContain('"level":"error"');
  });
});
