// Workload A and every list, once the database holds a million finished runs.
import { ORDINARY, ordinaryLaunch, workflowOf } from '../definitions.js';
import { databaseUrl, figure, isQuick, median, percentile, query, range, samples, timed } from '../part.js';
import { startServer } from '../server.js';
import { chain } from '../workloads.js';

const [RUNS, BURST, WARM_UPS, ROUNDS, ASKS] = isQuick ? [5000, 100, 1, 1, 3] : [1_000_000, 1000, 2, 9, 40];
const [ORIGINALS, DAY_MS] = [100, 86_400_000];
const STEP_MS = Math.floor((10 * DAY_MS) / (RUNS / ORIGINALS));

const rare = { ...workflowOf(chain(1)), name: 'rare', project: 'quiet' };
const server = await startServer(databaseUrl, [ORDINARY, workflowOf(chain(10)), rare]);

/** It takes turns with a server on an empty database, so that a slow minute hits both. */
async function shareOfEmptyRate() {
  const emptyUrl = new URL('empty', databaseUrl).href;
  await query('create database empty');
  const servers = [await startServer(emptyUrl, [workflowOf(chain(10))]), server];
  const burst = async ({ call, allEnded }) => {
    await call(
      'POST',
      'runs',
      range(BURST, () => ({ workflow: 'chain-10' })),
    );
    await allEnded();
  };
  const shares = await samples(WARM_UPS + ROUNDS, async () => {
    const [empty, full] = await samples(2, (index) => timed(() => burst(servers[index])));
    return empty / full;
  });
  await servers[0].stop();
  await query('drop database empty with (force)');
  return median(shares.slice(WARM_UPS));
}

/** Copies real runs, with their steps, logs and audit entries, back over ten days. */
async function multiply(ids) {
  const shifted = (column) => `${column} - shift * interval '1 ms'`;
  const idOf = (column) =>
    `(lpad(to_hex(('x' || substr(replace(${column}::text, '-', ''), 1, 12))::bit(48)::bigint - shift), 12, '0') || substr(${column}::text, 15))::uuid`;
  const tables = {
    runs: {
      id: idOf('id'),
      created_at: shifted('created_at'),
      started_at: shifted('started_at'),
      finished_at: shifted('finished_at'),
    },
    steps: { run_id: idOf('run_id') },
    logs: { run_id: idOf('run_id') },
    audit: { run_id: idOf('run_id'), at: shifted('at') },
  };
  for (const [table, changed] of Object.entries(tables)) {
    const { columns } = await query(
      `select array_agg(column_name::text) as columns from information_schema.columns
      where table_schema = 'signalbox' and table_name = $1 and is_identity = 'NO'`,
      [table],
    );
    await query(
      `with originals as materialized (select * from signalbox.${table} where ${Object.keys(changed)[0]} = any($1))
      insert into signalbox.${table} (${columns})
      select copies.* from generate_series(${STEP_MS}::bigint * ${RUNS / ORIGINALS}, ${STEP_MS}, -${STEP_MS}) shift,
        lateral (select ${columns.map((column) => changed[column] ?? column)} from originals offset 0) copies`,
      [ids],
    );
  }
  // What autovacuum would have done over those days.
  await query('vacuum analyze signalbox.runs, signalbox.steps, signalbox.logs');
  await query("analyze signalbox.audit; select brin_summarize_new_values('signalbox.audit_by_range')");
  await query('checkpoint');
}

const needle = await server.run({ workflow: 'rare' });
const originals = await server.call('POST', 'runs', range(ORIGINALS, ordinaryLaunch));
await server.allEnded();
await multiply(originals.map(({ id }) => id));
figure('Finished runs stored', Number((await query('select count(*) from signalbox.runs')).count));
figure(
  'Size of the database, GB',
  Number((await query('select pg_database_size(current_database()) as size')).size) / 1e9,
);
figure(
  'Workload A through HTTP, as a percentage of its rate on an empty database',
  100 * (await shareOfEmptyRate()),
  {
    least: 80,
  },
);

const daysAgo = (days) => new Date(Date.now() - days * DAY_MS).toISOString();
const [middle] = (await server.admin('GET', `runs?until=${daysAgo(5)}&limit=1`)).items;
// Among them are filters that match nearly nothing, and so cannot stop early.
const ROUTES = {
  'Lists of runs': [
    '',
    'status=failed',
    'status=canceled',
    'status=running',
    'status=failed&unresumed=true',
    'workflow=release',
    'workflow=rare',
    'workflow=release&status=canceled',
    'project=quiet',
    'workflowProject=quiet',
    'actor=launcher',
    'actor=nobody',
    'trigger=cron',
    'parent=none',
    `parent=${needle.id}`,
    `since=${daysAgo(6)}&until=${daysAgo(5)}`,
    `cursor=${middle.id}`,
  ].map((filter) => `runs?${filter}`),
  'The audit log': [
    '',
    `run=${middle.id}`,
    'actor=nobody',
    'action=user.create',
    'action=shell',
    'target=rare',
    'status=failed',
    'status=canceled',
    'project=quiet',
    'outsideRuns=true',
    `since=${daysAgo(6)}&until=${daysAgo(5)}`,
  ].map((filter) => `audit?${filter}`),
  'A run, the catalogue and the approvals': [
    ...['', '/context', '/steps/build', '/approvals'].map((part) => `runs/${middle.id}${part}`),
    'workflows',
    'workflows/release',
    'approvals',
    'workers',
  ],
};
for (const [title, routes] of Object.entries(ROUTES)) {
  const times = [];
  for (const route of routes) {
    const callers = route.startsWith('runs') ? [server.admin, server.call] : [server.admin];
    for (const call of callers) {
      times.push([route, percentile(await samples(ASKS, () => timed(() => call('GET', route))), 0.95)]);
    }
  }
  const [[route, slowest]] = times.sort((a, b) => b[1] - a[1]);
  figure(
    `${title}: p95 in ms of the slowest of ${routes.length}, \`${route.replace(/=?[\da-f-]{36}|=\d{4}-[^&]+/g, '…')}\``,
    slowest,
    { most: 50 },
  );
}
await server.stop();
