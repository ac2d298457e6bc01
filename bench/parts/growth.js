// The embedded database under ordinary runs, as it fills.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { ORDINARY, ordinaryLaunch } from '../definitions.js';
import { figure, isQuick, range, scratchFolder, timed } from '../part.js';
import { startServer } from '../server.js';

const MARKS = isQuick ? [200] : [2000, 10_000, 50_000];
const LIST = 20;

const folder = scratchFolder();
const server = await startServer(undefined, [ORDINARY], { args: ['--data-dir', folder] });

let launched = 0;
for (const mark of MARKS) {
  let longest = 0;
  const asking = (async () => {
    while (launched < mark) {
      longest = Math.max(longest, await timed(() => server.call('GET', 'runs?limit=1')));
      await sleep(50);
    }
  })();
  for (; launched < mark; launched += LIST) {
    await server.call(
      'POST',
      'runs',
      range(LIST, (index) => ordinaryLaunch(launched + index + 1)),
    );
    await server.allEnded();
  }
  await asking;
  figure(`Up to ${mark.toLocaleString('en')} stored runs: the longest wait for a request, ms`, longest);
  figure('MB on the disk', parseInt(execFileSync('du', ['-sm', folder], { encoding: 'utf8' })));
}
await server.stop();
