// As many ordinary runs as a server can take, for ten periods, while it purges those that have ended.
import { ORDINARY, ordinaryLaunch } from '../definitions.js';
import { databaseUrl, figure, isQuick, megabytesOf, query, range, samples } from '../part.js';
import { startServer } from '../server.js';

const [PERIOD_MS, RETENTION] = isQuick ? [500, '1s'] : [60_000, '30s'];
const [CLIENTS, LIST] = [4, 100];
const PERIOD = isQuick ? 'half second' : 'minute';

const server = await startServer(databaseUrl, [ORDINARY], { env: { SIGNALBOX_RETENTION: RETENTION } });
let [launched, isOver] = [0, false];
const clients = range(CLIENTS, async () => {
  while (!isOver) {
    const runs = await server.call(
      'POST',
      'runs',
      range(LIST, () => ordinaryLaunch(launched++)),
    );
    await server.call('GET', `runs/${runs.at(-1).id}?wait=60s`);
  }
});

// Every step that ran has one audit entry, and those are never purged.
const SIZES = `
  select (select last_value from signalbox.audit_id_seq)::float8 as entries,
    pg_total_relation_size('signalbox.audit') / 1e6 as audit,
    (select sum(pg_total_relation_size('signalbox.' || name)) from unnest('{runs,steps,logs,log_ends}'::text[]) name) / 1e6 as tables`;
const start = performance.now();
const marks = await samples(11, async (index) => {
  await new Promise((resolve) => setTimeout(resolve, start + index * PERIOD_MS - performance.now()));
  const { entries, audit, tables } = await query(SIZES);
  return {
    steps: entries - launched,
    audit: Number(audit),
    tables: Number(tables),
    memory: megabytesOf(server.pid),
    at: performance.now(),
  };
});
isOver = true;
await Promise.all(clients);
await server.allEnded();
await server.stop();

const rateIn = (period) =>
  ((marks[period].steps - marks[period - 1].steps) * 1000) / (marks[period].at - marks[period - 1].at);
figure(`Steps a second in the first ${PERIOD}`, rateIn(1));
figure(`In the tenth, as a percentage of that`, (100 * rateIn(10)) / rateIn(1), { least: 70 });
for (const period of [2, 6, 10]) figure(`Resident MB after ${PERIOD} ${period}`, marks[period].memory);
for (const period of [2, 6, 10]) {
  figure(`MB of runs, steps and logs after ${PERIOD} ${period}`, marks[period].tables);
}
figure('Audit log, which is kept: kB a step', (marks[10].audit * 1000) / marks[10].steps);
