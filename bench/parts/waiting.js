// A server whose runs all wait, half on a timer and half on an approval, while a few timers fall due.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  cpuSecondsOf,
  databaseUrl,
  expectStatus,
  figure,
  isQuick,
  megabytesOf,
  query,
  range,
  samples,
} from '../part.js';
import { startServer } from '../server.js';

const [RUNS, SETTLE_SECONDS, IDLE_SECONDS, TIMERS] = isQuick ? [2000, 0.5, 1, 200] : [100_000, 60, 60, 1000];
const LIST = 1000;

const after = { id: 'then', action: 'work', after: ['first'], input: { note: '{{inputs.note}}' } };
const waitingOn = (name, first) => ({
  name,
  inputs: [{ id: 'note' }],
  steps: [{ id: 'first', ...first }, after],
});
const server = await startServer(databaseUrl, [
  waitingOn('timer', { action: 'wait', input: { until: '{{inputs.note}}' } }),
  waitingOn('approval', { action: 'approval', input: { message: 'Ship {{inputs.note}}?', timeout: '7d' } }),
]);
const inMs = (ms) => ({ note: new Date(Date.now() + ms).toISOString() });

await samples(RUNS / LIST, () =>
  server.call(
    'POST',
    'runs',
    range(LIST, (index) => ({ workflow: index % 2 ? 'timer' : 'approval', inputs: inMs(86_400_000) })),
  ),
);
while (Number((await query("select count(*) from signalbox.steps where status = 'waiting'")).count) < RUNS) {
  await sleep(200);
}
await sleep(SETTLE_SECONDS * 1000);
const before = cpuSecondsOf(server.pid);
await sleep(IDLE_SECONDS * 1000);
figure(
  `${RUNS.toLocaleString('en')} runs waiting: percent of a core`,
  ((cpuSecondsOf(server.pid) - before) / IDLE_SECONDS) * 100,
  { most: 2 },
);
figure('Resident MB', megabytesOf(server.pid), { most: 250 });

const due = inMs(isQuick ? 1000 : 3000);
const runs = await server.call(
  'POST',
  'runs',
  range(TIMERS, () => ({ workflow: 'timer', inputs: due })),
);
await server.call('GET', `runs/${runs.at(-1).id}?wait=60s`);
const delays = await samples(TIMERS, async (index) => {
  const run = await server.call('GET', `runs/${runs[index].id}?wait=60s`);
  expectStatus(run);
  return run.steps[1].outputs.now - Date.parse(due.note);
});
figure(
  `${TIMERS.toLocaleString('en')} more timers for one instant: ms until the last one's next step starts`,
  Math.max(...delays),
  { most: 1000 },
);
await server.stop();
