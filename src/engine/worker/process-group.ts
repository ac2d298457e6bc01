import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

export interface GroupOptions {
  /** Arguments to bash. */
  args: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** A folder to remove if Signalbox dies before it can do so itself. */
  scratch: string;
  signal: AbortSignal;
  /** Standard output and standard error, in the order written. */
  onOutput: (text: string) => void;
}

/** From SIGTERM to SIGKILL: for an aborted command, and for what a finished one left running. */
export const GRACE_MS = { aborted: 5000, leftovers: 1000 };

// The watchdog ends the group when descriptor 3 closes, as it does when Signalbox dies, however it dies.
// `cat` puts a real pipe before Node's socket, which `> /dev/stderr` could not open.
// Both ignore signals from birth, since a quick script ends before they could set a trap of their own.
const LAUNCHER = `
  trap '' TERM INT HUP
  ( (read -r -u 3; /bin/rm -rf -- "$0"; kill -KILL 0) >/dev/null 2>&1 & )
  exec > >(exec /bin/cat) 2>&1
  trap - TERM INT HUP
  echo ready >&3
  exec "$BASH" "$@" 3<&-`;

export const OWN_PREFIX = 'SIGNALBOX_';

/** Git sets these for its hooks. Inherited, they would turn each command on the hook's repository. */
const REPOSITORY_VARIABLES = [
  'GIT_ALTERNATE_OBJECT_DIRECTORIES',
  'GIT_COMMON_DIR',
  'GIT_CONFIG_PARAMETERS',
  'GIT_DIR',
  'GIT_INDEX_FILE',
  'GIT_OBJECT_DIRECTORY',
  'GIT_QUARANTINE_PATH',
  'GIT_SHALLOW_FILE',
  'GIT_WORK_TREE',
];

/** Without those, and without Signalbox's own settings and keys. */
export function inheritedEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !name.startsWith(OWN_PREFIX) && !REPOSITORY_VARIABLES.includes(name),
    ),
  );
}

/** Runs bash in a process group of its own, of which nothing outlives this call or this process. */
export async function runInGroup({
  args,
  cwd,
  env,
  scratch,
  signal,
  onOutput,
}: GroupOptions): Promise<number> {
  signal.throwIfAborted();
  const child = spawn('bash', ['--norc', '-c', LAUNCHER, scratch, ...args], {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore', 'pipe'],
  });
  await once(child, 'spawn');
  const output = child.stdout!.setEncoding('utf8').on('data', onOutput);
  const exit = once(child, 'exit') as Promise<[number | null, NodeJS.Signals | null]>;
  const allWritersGone = once(output, 'close');
  const heedsSignals = new Promise((resolve) => child.stdio[3]!.once('data', resolve).on('error', resolve));
  const signalGroup = (name: NodeJS.Signals): void => {
    try {
      process.kill(-child.pid!, name);
    } catch {
      // The group is gone already.
    }
  };

  const over = new AbortController();
  try {
    if (!signal.aborted) await Promise.race([exit, once(signal, 'abort', over)]);
    void heedsSignals.then(() => signalGroup('SIGTERM'));
    const grace = sleep(signal.aborted ? GRACE_MS.aborted : GRACE_MS.leftovers, undefined, over);
    // The extra turn reads what arrived while this process was too busy to.
    await Promise.race([Promise.all([exit, allWritersGone]), grace.then(() => nextTurn())]);
  } finally {
    over.abort();
    signalGroup('SIGKILL');
    for (const stream of child.stdio) stream?.destroy();
  }
  const [code, killedBy] = await exit;
  return code ?? 128 + constants.signals[killedBy!];
}
