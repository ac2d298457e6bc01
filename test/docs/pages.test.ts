import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { ROOT, tempFolder } from '../support/folders.ts';
import { cli, startNode } from '../support/processes.ts';
import { ADMIN_TOKEN, openCluster } from '../support/servers.ts';

const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const blocksOf = (page, language) =>
  [...read(page).matchAll(/^```(\w+)\n(.*?)^```$/gms)]
    .filter((block) => block[1] === language)
    .map((block) => block[2]);
const succeeded = expect.objectContaining({ code: 0 });

describe.each(PAGES)('%s', (page) => {
  // A YAML block is a file, named by its first line. `sh` blocks and `js` blocks run beside those files,
  // and `bash` blocks too, against a server.
  const files = Object.fromEntries(blocksOf(page, 'yaml').map((text) => [/^# (\S+)\n/.exec(text)[1], text]));
  const needsServer = blocksOf(page, 'bash').length > 0;
  const commands = ['sh', 'bash']
    .flatMap((language) => blocksOf(page, language))
    .flatMap((text) => text.trim().split('\n'));
  const programs = blocksOf(page, 'js');

  async function runExamples() {
    const cwd = tempFolder(files);
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(ROOT, join(cwd, 'node_modules/signalbox'));
    const cluster = await openCluster({ embedded: true });
    onTestFinished(cluster.close);
    const server = needsServer ? await cluster.serve(['--data-dir', join(cwd, 'served')]) : undefined;
    const env = { SIGNALBOX_URL: server?.url, SIGNALBOX_TOKEN: ADMIN_TOKEN };
    for (const command of commands) {
      const [program, ...args] = command.replace(/\s+#.*/, '').split(' ');
      expect([program, await cli(args, { cwd, env })], command).toEqual(['signalbox', succeeded]);
    }
    for (const program of programs) {
      writeFileSync(join(cwd, 'example.mjs'), program);
      expect(await startNode(['example.mjs'], { cwd }).exited).toEqual(succeeded);
    }
  }
  if (commands.length + programs.length > 0) it('has examples that work', runExamples);

  it('links only to pages and headings that exist', () => {
    const anchorsOf = (path) =>
      [...read(path).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
    const broken = [...read(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)].filter(
      ([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      },
    );
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});

it.each([
  ['actions', 'reference'],
  ['documents', 'documents'],
  ['routes', 'routes'],
])('the reference of the %s is what the code says', async (page, script) => {
  expect((await startNode([`scripts/${script}.js`]).exited).stdout).toBe(read(`docs/${page}.md`));
});

it("the examples and the project's checks are valid, and the examples' tests pass", async () => {
  const examples = readdirSync(join(ROOT, 'examples'))
    .filter((name) => name.endsWith('.yaml'))
    .map((name) => `examples/${name}`);
  expect(await cli(['validate', 'checks.yaml', ...examples])).toEqual(succeeded);
  expect(await cli(['test', ...examples.filter((name) => name.endsWith('.test.yaml'))])).toEqual(succeeded);
});
