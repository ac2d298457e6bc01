// A command would otherwise spend most of its time loading some 700 files.
import { cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';
import { root } from './stamps.js';

const PUBLIC = ['cli/main', 'app/index', 'app/testing/index', 'app/rehearsal/thread'];
const FOR_SCRIPTS = [
  'app/json-schema',
  'app/migrations',
  'app/registry',
  'database/embedded/snapshot',
  'engine/clock',
  'server/routes/index',
  'server/start',
  'workflow/format/type-words',
];
/** The libraries that most commands need. Those that face the network stay npm's to update. */
const INLINED =
  /^(commander|croner|diff|fdir|handlebars|js-yaml|kysely|leven|lru-cache|nodemailer\/lib\/addressparser|picomatch|re2js|tinyglobby|uuidv7|yaml|zod)(\/|$)/;

function licenceOf(folder) {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((one) => /^licen[cs]e/i.test(one));
  return `# ${name} ${version}\n\n${readFileSync(join(folder, file), 'utf8')}`;
}

export async function bundle(folder) {
  const { output } = await build({
    input: Object.fromEntries(
      [...PUBLIC, ...FOR_SCRIPTS].map((name) => [name, join(root, `src/${name}.ts`)]),
    ),
    platform: 'node',
    // Only its parser is used.
    resolve: { alias: { handlebars: 'handlebars/dist/cjs/handlebars/compiler/base.js' } },
    external: (id, importer) =>
      !/^[./]/.test(id) && !INLINED.test(id) && !importer?.includes('node_modules/handlebars'),
    output: { dir: folder, chunkFileNames: 'chunks/[name]-[hash].js', comments: false },
  });
  cpSync(join(root, 'src/actions/ansible/callbacks'), join(folder, 'chunks/callbacks'), { recursive: true });
  const packages = output.flatMap(({ moduleIds }) =>
    moduleIds.flatMap((id) => /^.*node_modules\/[^/]+/.exec(id) ?? []),
  );
  writeFileSync(join(folder, 'chunks/LICENSES.md'), [...new Set(packages)].sort().map(licenceOf).join('\n'));
}
