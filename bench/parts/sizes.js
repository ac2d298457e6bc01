// Each shape at its limit, beside a tenth of that.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { ordinaryOf } from '../definitions.js';
import { databaseUrl, figure, isQuick, range, scratchFolder } from '../part.js';
import { chain, fan, layers } from '../workloads.js';

const SCALE = isQuick ? 0.02 : 1;
const items = (size) => ({
  name: `each-${size}`,
  steps: [
    {
      id: 'all',
      action: 'work',
      each: range(size, (index) => `host-${index}`),
      parallel: 100,
      input: { note: '{{item}}', artifacts: { last: '{{item}}' } },
    },
  ],
});
const SHAPES = [
  ['steps as a chain', 20_000, (size) => ordinaryOf(chain(size))],
  ['steps as a fan', 20_000, (size) => ordinaryOf(fan(size - 2))],
  ['steps in layers of 40, with 10 links each', 20_000, (size) => ordinaryOf(layers(size, 40, 10))],
  ['`each` items', 10_000, items],
];

const file = join(scratchFolder(), 'large.yaml');
function measure(workflow) {
  writeFileSync(
    file,
    stringify(
      { apiVersion: 'signalbox/v1', kind: 'Workflow', ...workflow },
      { aliasDuplicateObjects: false },
    ),
  );
  return JSON.parse(
    execFileSync(process.execPath, [
      fileURLToPath(new URL('../large-run.js', import.meta.url)),
      databaseUrl,
      file,
    ]),
  );
}

for (const [title, limit, make] of SHAPES) {
  const size = limit * SCALE;
  const [small, large] = [size / 10, size].map((count) => measure(make(count)));
  const [phase, growth] = Object.keys(large)
    .map((key) => [key, large[key] / small[key]])
    .sort((a, b) => b[1] - a[1])[0];
  figure(`${size.toLocaleString('en')} ${title}: seconds to load and validate`, large.load / 1000);
  figure('Seconds to run', large.run / 1000);
  figure('Seconds to show', large.show / 1000);
  figure('MB of memory added', large.memory);
  figure(`Of those, the largest multiple of a tenth the size (${phase})`, growth, { most: 12 });
}
