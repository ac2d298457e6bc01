// Where the time of workloads A, C and E goes, and what no engine on this machine can undercut.
import { readdirSync, readFileSync } from 'node:fs';
import pg from 'pg';
import { setUp } from '../engines/signalbox.js';
import { databaseUrl, figure, isQuick, median, query, samples, timed } from '../part.js';
import { WORKLOADS } from '../workloads.js';

const [BURSTS, RUNS] = isQuick ? [2, 100] : [8, 1000];
const { A, C, E } = WORKLOADS;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const busyMsOf = (task) => Number(readFileSync(`/proc/${task}/schedstat`, 'utf8').split(' ')[0]) / 1e6;

async function busyMs() {
  const { pids } = await query(
    "select array_agg(pid) as pids from pg_stat_activity where application_name = 'signalbox'",
  );
  const main = busyMsOf(process.pid);
  const threads = readdirSync('/proc/self/task').map((thread) => busyMsOf(`self/task/${thread}`));
  return { main, others: sum(threads) - main, database: sum(pids.map(busyMsOf)) };
}

const engine = await setUp({
  url: databaseUrl,
  graphs: [A, C, E].flatMap(({ graphs }) => graphs),
  work: async (step) => ({ ok: true, step }),
});
const [chain] = A.graphs;
await engine.run(chain, RUNS / 5);
const bursts = await samples(BURSTS, async () => {
  const before = await busyMs();
  const elapsed = await timed(() => engine.run(chain, RUNS));
  const after = await busyMs();
  return { elapsed, spentBy: (part) => after[part] - before[part] };
});
const perStep = (ms) => (ms * 1000) / (RUNS * chain.parents.length);
for (const [title, { elapsed, spentBy }] of [
  ['A as it is timed', bursts[0]],
  [`A in its burst number ${BURSTS}`, bursts.at(-1)],
]) {
  figure(`${title}: µs a step`, perStep(elapsed));
  figure("Of a core in Node's main thread, µs", perStep(spentBy('main')));
  figure("In Node's other threads, which compile and collect garbage", perStep(spentBy('others')));
  figure('In PostgreSQL', perStep(spentBy('database')));
}

// A step needs a commit before it starts and one after it ends. In a chain, neighbours share one.
const client = new pg.Client(databaseUrl);
await client.connect();
await client.query('create table bare (id bigint generated always as identity primary key)');
const bareCommits = (graph) =>
  samples(graph.parents.length + 1, () => client.query('insert into bare default values'));
for (const [name, { measure, unit }] of Object.entries({ C, E })) {
  const turns = await samples(isQuick ? 1 : 3, async () => [
    await measure((graph) => timed(() => engine.run(graph, 1))),
    await measure((graph) => timed(() => bareCommits(graph))),
  ]);
  figure(`${name}, ${unit}`, median(turns.map(([ours]) => ours)));
  figure('As many commits of one empty row', median(turns.map(([, bare]) => bare)));
}
await client.end();
await engine.stop();
