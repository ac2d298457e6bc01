// Usage: npm run bench -- [--quick] [--rounds N] [--plot FILE] [PART...]
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { parseArgs, promisify } from 'node:util';
import { startPostgres } from '../scripts/postgres.js';
import { isInstalled } from '../scripts/programs.js';
import { median, query, samples } from './part.js';
import { plot } from './plot.js';
import { heading, row, shown, verdict } from './report.js';
import { WORKLOADS } from './workloads.js';

const PEERS = { 'pg-boss': 'pg-boss', 'graphile-worker': 'Graphile Worker', dbos: 'DBOS' };
/** The scripts in parts/. Those that take minutes, or repeat themselves, run once. */
const PARTS = {
  costs: { title: 'Where the time goes' },
  growth: { title: 'The embedded database as it fills', once: true },
  steady: { title: 'Steady load, with the purge running', once: true },
  stored: { title: 'With many finished runs stored', once: true },
  waiting: { title: 'With many runs waiting', once: true },
  sizes: { title: 'Large workflows', once: true },
  workers: { title: 'Workers', once: true },
  neighbours: { title: 'Busy neighbours', once: true },
  server: { title: 'Server' },
  commands: { title: 'Command, from start to exit', once: true },
  loaders: { title: 'Loading a file', once: true },
  actions: { title: 'Actions', once: true },
  ansible: { title: 'Ansible', once: true, needs: 'ansible-playbook' },
  skeleton: { title: 'A new repository on Gitea', once: true, needs: 'gitea' },
  delivery: { title: 'Delivery', once: true },
  pages: { title: 'Web UI', once: true, needs: 'Chromium' },
};
const NAMES = [...Object.keys(WORKLOADS), 'delay', 'embedded', ...Object.keys(PARTS)];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: 'boolean' }, rounds: { type: 'string' }, plot: { type: 'string' } },
});
const rounds = Number(values.rounds ?? (values.quick ? 1 : 5));
const chosen = positionals.length > 0 ? positionals : NAMES;
if (!(rounds >= 1) || !chosen.every((name) => NAMES.includes(name))) {
  throw new Error(`Usage: npm run bench -- [--quick] [--rounds N] [--plot FILE] [${NAMES.join(' ')}]`);
}

const pathOf = (script) => fileURLToPath(new URL(script, import.meta.url));
const postgres = await startPostgres({ shared_buffers: '512MB', fsync: 'on', synchronous_commit: 'on' });
const trialUrl = new URL('trial', postgres.url);

/** Runs a script on a new database, and gives what it printed. */
async function trial(script, args = [], url = trialUrl) {
  for (const statement of [
    'drop database if exists trial with (force)',
    'create database trial',
    'checkpoint',
  ]) {
    await query(statement, [], postgres.url);
  }
  const all = [pathOf(script), url.href, ...args, ...(values.quick ? ['quick'] : [])];
  const { stdout } = await promisify(execFile)(process.execPath, all, { timeout: 1_800_000 });
  return stdout.trim().split('\n').map(JSON.parse);
}

/** Engines take turns within each round, so that a slow minute on the machine hits them alike. */
async function race(name, engines, url) {
  const turns = await samples(rounds, () =>
    samples(engines.length, async (index) => (await trial('trial.js', [engines[index], name], url))[0]),
  );
  return engines.map((_, index) => median(turns.map((turn) => turn[index])));
}

async function compare(title, names, { url, peers = PEERS } = {}) {
  if (names.length === 0) return [];
  const columns = ['Signalbox', ...Object.values(peers), 'Against the best peer'];
  heading(`ll${'r'.repeat(columns.length)}l`, title, 'Unit', ...columns, 'Target');
  return samples(names.length, async (index) => {
    const name = names[index];
    const { title: about, unit, moreIsBetter, target, httpTarget } = WORKLOADS[name];
    const overHttp = httpTarget !== undefined && !url;
    const [ours, ...others] = await race(
      name,
      ['signalbox', ...Object.keys(peers), ...(overHttp ? ['signalbox-http'] : [])],
      url,
    );
    const http = overHttp ? others.pop() : undefined;
    const report = (label, value, least) => {
      const ratio = moreIsBetter ? value / Math.max(...others) : Math.min(...others) / value;
      row(label, unit, ...[value, ...others].map(shown), `${ratio.toFixed(2)}x`, verdict(ratio, { least }));
    };
    report(`${name}: ${about}`, ours, target);
    if (overHttp) report(`${name} through HTTP`, http, httpTarget);
    const theirs = Object.fromEntries(Object.values(peers).map((peer, place) => [peer, others[place]]));
    const figures = { Signalbox: ours, ...(overHttp && { 'Signalbox through HTTP': http }), ...theirs };
    return { label: `${name}: ${about}`, unit, moreIsBetter, figures };
  });
}

async function compareWithDelay() {
  const proxy = spawn(process.execPath, [pathOf('delay-proxy.js'), trialUrl.port]);
  try {
    const url = Object.assign(new URL(trialUrl), { port: Number(String(await once(proxy.stdout, 'data'))) });
    // The others make a round trip for each step, and would take minutes.
    const peers = { 'pg-boss': PEERS['pg-boss'] };
    await compare('With 2 ms of delay to the database', ['A', 'B'], { url, peers });
  } finally {
    proxy.kill();
  }
}

async function measureEmbedded() {
  heading('llr', 'On the embedded database', 'Unit', 'Signalbox');
  for (const [name, { title, unit }] of Object.entries(WORKLOADS)) {
    row(`${name}: ${title}`, unit, ...(await race(name, ['signalbox-embedded'])).map(shown));
  }
}

async function measure(name, { title, once: isOnce, needs }) {
  if (needs && !isInstalled(needs)) return console.log(`\n${title}: skipped, as ${needs} is not installed`);
  const trials = await samples(isOnce ? 1 : rounds, () => trial(`parts/${name}.js`));
  heading('lrl', title, 'Figure', 'Target');
  for (const [index, one] of trials[0].entries()) {
    const value = median(trials.map((figures) => figures[index].value));
    row(one.title, shown(value), verdict(value, one));
  }
}

try {
  const { version, fsync } = await query(
    "select current_setting('server_version') as version, current_setting('fsync') as fsync",
    [],
    postgres.url,
  );
  const mode = values.quick ? 'quick mode, with smaller sizes' : `median of ${rounds}`;
  console.log(
    `${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}, PostgreSQL ${version}, fsync ${fsync}, ${mode}`,
  );
  const results = await compare(
    'Workload',
    chosen.filter((name) => name in WORKLOADS),
  );
  if (values.plot) writeFileSync(values.plot, plot(results));
  if (chosen.includes('delay')) await compareWithDelay();
  if (chosen.includes('embedded')) await measureEmbedded();
  for (const name of chosen.filter((one) => one in PARTS)) await measure(name, PARTS[name]);
} finally {
  await postgres.remove();
}
