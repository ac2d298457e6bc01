import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { databaseUrl, figure, isQuick, median, samples, scratchFolder, timed } from '../part.js';
import { ADMIN_TOKEN, CLI, startProcess, startServer } from '../server.js';

const ROUNDS = isQuick ? 1 : 9;
const ONE_STEP = `apiVersion: signalbox/v1
kind: Workflow
name: one
steps:
  - { id: greet, action: shell, input: { script: echo hello } }
`;

const cwd = scratchFolder();
writeFileSync(join(cwd, 'one.yaml'), ONE_STEP);
const report = async (title, most, measure) =>
  figure(`${title}, seconds`, median(await samples(ROUNDS, measure)) / 1000, { most });
const command = (args, env) =>
  timed(() => execFileSync(process.execPath, [CLI, ...args], { cwd, env: { ...process.env, ...env } }));

async function ready(url, ...args) {
  let server;
  const time = await timed(
    async () => (server = await startProcess(url, ['serve', ...args], { SIGNALBOX_PLUGINS: undefined })),
  );
  await server.stop();
  return time;
}

await report('Node itself, doing nothing', undefined, () =>
  timed(() => execFileSync(process.execPath, ['-e', '0'])),
);
await report('`--help`', 0.15, () => command(['--help']));
await report('`validate` of one step', 0.3, () => command(['validate', 'one.yaml']));
const server = await startServer(databaseUrl, []);
await report('`runs`, a client command', 0.3, () =>
  command(['runs'], { SIGNALBOX_URL: server.url, SIGNALBOX_TOKEN: ADMIN_TOKEN }),
);
await server.stop();
await report('`run` of one shell step', 1.2, () => command(['run', 'one.yaml']));
await report('The same with a new `--data-dir`', undefined, (round) =>
  command(['run', 'one.yaml', '--data-dir', `run-${round}`]),
);
await report('`serve` until ready, on PostgreSQL', 2, () => ready(databaseUrl));
await report('The same on a new data folder', 2, (round) =>
  ready(undefined, '--data-dir', join(cwd, `served-${round}`)),
);
