import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { Loader } from '../../src/app/files/loader.ts';
import { createRegistry } from '../../src/app/registry.ts';
import { Rehearsal } from '../../src/app/rehearsal/rehearsal.ts';
import { renderOwn } from '../../src/workflow/expressions/own-tags.ts';
import { statusesOf } from '../support/documents.ts';
import { tempFolder } from '../support/folders.ts';
import { cli } from '../support/processes.ts';

let rehearsal: Rehearsal;
beforeAll(async () => void (rehearsal = await Rehearsal.open()));
afterAll(() => rehearsal.signalbox.close());

const template = (spec: object) =>
  stringify({ apiVersion: 'forgeportal/v1', kind: 'Template', metadata: { name: 'main' }, spec });
const base64 = (text: string | Buffer) => Buffer.from(text).toString('base64');
const step = (id: string, fields = {}) => ({ id, action: 'set@v1', ...fields });

async function load(spec: object) {
  const read = async () => Buffer.from(template({ steps: [step('one')], ...spec }));
  const { workflows, notes } = await new Loader(createRegistry(), { read }).loadValid(['t.yaml']);
  return { workflow: workflows[0].value, notes: notes.map(({ message }) => message) };
}
const play = async (spec: object, inputs = {}) =>
  rehearsal.dryRun({ workflow: (await load(spec)).workflow, inputs });

describe('expressions', () => {
  const inputs = {
    n: 1,
    m: 2,
    no: false,
    text: 'false',
    list: ['a', 'b'],
    none: [],
    json: 'j',
    eq: 'e',
    html: '<&>',
    nested: '{{n}}',
  };
  const RENDERED = {
    '{{n}}': '1',
    '{{n}}{{m}}': '12',
    '{{no}}|{{list}}|{{list.[1]}}|{{list.length}}': 'false|a,b|b|2',
    '{{absent}}{{absent.deep}}{{steps.nowhere.outputs.x}}{{run.id}}{{secrets.KEY}}{{inputs.n}}': '',
    '{{steps.step-1.outputs.x}}': 'made',
    '{{json}} {{eq}} {{eq eq "e"}} {{upper json}}': 'j e true J',
    '{{html}}{{{html}}} {{nested}} \\{{n}}': '<&><&> {{n}} {{n}}',
    '{{eq n "1"}} {{ne n 1}} {{gt "10" "9"}} {{lt n m}} {{lt absent m}}': 'false false false true false',
    '{{and n text}} {{or no absent}} {{not none}}': 'true false false',
    '{{#if text}}a{{/if}}{{#if none}}b{{else if n}}c{{/if}}{{#unless absent}}d{{/unless}}': 'acd',
    '{{#each list}}{{@index}}{{this}}{{../n}}{{/each}}{{#each n}}x{{/each}}': '0a11b1',
    '{{#n}}a{{/n}}{{^no}}b{{/no}}{{lookup list 5}}': 'ab',
    '{{#list}}{{@index}}{{.}}{{../n}}{{/list}}{{^none}}-{{/none}}{{#json}}{{.}}{{/json}}': '0a11b1-j',
    '{{text.length}} {{gt text.length 4}} {{#if n}}{{../n}}{{/if}}{{n.length}}': '5 true ',
  };

  it('render as they do in ForgePortal', async () => {
    const outputs = Object.fromEntries(Object.keys(RENDERED).map((text) => [text, text]));
    const run = await play(
      { steps: [step('step-1', { input: { outputs: { x: 'made' } } })], outputs },
      inputs,
    );
    expect(run.outputs).toEqual(RENDERED);
  });

  it('are converted to what the action wants, and left out where they are empty', async () => {
    const steps = [
      {
        id: 'k8s',
        action: 'k8s.bootstrap@v1',
        input: {
          repo: '{{m}}',
          mode: 'helm',
          name: 'x',
          replicas: '{{#if n}}3{{/if}}',
          servicePort: '{{absent}}',
          branch: '{{absent}}',
        },
      },
      {
        id: 'repo',
        action: 'scm.createRepo@v1',
        input: {
          repo: '{{target}}',
          initWithReadme: '{{text}}',
          description: '{{absent}}',
          visibility: '{{absent}}',
        },
      },
      {
        id: 'hook',
        action: 'scm.ensureWebhook@v1',
        input: { repo: 'x', callbackUrl: 'https://ci.example/', events: '{{list}}' },
      },
      {
        id: 'typed',
        action: 'scm.ensureWebhook@v1',
        input: { repo: 'x', callbackUrl: 'https://ci.example/', events: '{{list}}, c' },
      },
      {
        id: 'entity',
        action: 'catalog.registerEntity@v1',
        input: {
          entity: {
            kind: 'api',
            name: 'x',
            tags: ['{{absent}}', '{{n}}', '{{absent}}'],
            spec: { a: '{{n}}' },
          },
        },
      },
    ];
    const run = await play({ steps }, { ...inputs, target: { repo: 'x' } });
    expect(run.steps.map(({ attempts }) => attempts[0].input)).toEqual([
      { repo: '2', mode: 'helm', name: 'x', replicas: 3 },
      { repo: { repo: 'x' }, initWithReadme: false, description: '' },
      expect.objectContaining({ events: ['a', 'b'] }),
      expect.objectContaining({ events: ['a', 'b', 'c'] }),
      { entity: { kind: 'api', name: 'x', tags: ['1'], spec: { a: '1' } } },
    ]);
  });

  it('let a step run only if they give "true", from the first step on, and a skip does not spread', async () => {
    const guards = [
      '{{no}}',
      ' {{eq n 1}}\n',
      '{{json}}',
      '{{#if n}}true{{/if}}',
      false,
      true,
      '',
      '{{not steps.s0}}',
    ];
    const run = await play({ steps: guards.map((guard, n) => step(`s${n}`, { if: guard })) }, inputs);
    expect(Object.values(statusesOf(run)).map((status) => status === 'succeeded')).toEqual([
      false,
      true,
      false,
      true,
      false,
      true,
      true,
      true,
    ]);
  });

  it('stop at a failure', async () => {
    const run = await play({
      steps: [step('a', { action: 'fail@v1', input: { message: 'No' } }), step('b')],
    });
    expect([run.status, run.steps[1].status]).toEqual(['failed', 'unreached']);
  });
});

describe('parameters', () => {
  const parameters = [
    { id: 'size', type: 'number', default: '3', dependsOn: { where: 'cloud', backup: false } },
    { id: 'zone', required: true, dependsOn: { where: ['cloud', 'ed"ge'] } },
    { id: 'where', enum: ['local', 'cloud', 'ed"ge'] },
    { id: 'backup', type: 'boolean' },
    { id: 'host', default: '{{where}}.example', pattern: 'example' },
    { id: 'regions', type: 'array', enum: ['eu', 'us'] },
    { id: 'adminPassword' },
  ];
  const resolved = async (inputs) => (await play({ parameters }, inputs)).inputs;

  it('are secret if their id names a secret itself, and not where one is kept', async () => {
    const secret = `clientSecret webhook_secret SECRET secretKey awsSecretAccessKey apikey API_KEY signingKey
      secretValue privateKeyPem dbPasswd token2 credentials githubPat`.split(/\s+/);
    const plain = `secretName secret_ref existingSecret existingSecretKey imagePullSecret tlsSecret secretary
      tokenUrl passwordLength publicKey projectKey accessKeyId compat`.split(/\s+/);
    const { workflow } = await load({ parameters: [...secret, ...plain].map((id) => ({ id })) });
    expect(workflow.inputs.filter((input) => input.secret).map(({ id }) => id)).toEqual(secret);
  });

  it('get their defaults, also while they are hidden', async () => {
    expect(await resolved({ where: '', host: '', size: 9, zone: 'z', more: 1 })).toMatchObject({
      where: null,
      host: '{{where}}.example',
      size: 3,
      zone: null,
      more: 1,
    });
    expect(
      await resolved({
        where: 'cloud',
        size: 9,
        zone: 'z',
        regions: ['eu'],
        adminPassword: 'not-to-be-seen',
      }),
    ).toMatchObject({ size: 9, zone: 'z', adminPassword: '***' });
  });

  it('are refused all at once', async () => {
    await expect(
      resolved({ where: 'ed"ge', backup: 'yes', host: 'x', regions: ['mars'] }),
    ).rejects.toMatchObject({
      problems: ['backup', 'zone', 'host', 'regions'].map((id) => ({ path: ['inputs', id] })),
    });
  });
});

describe('files', () => {
  const parameters = [
    { id: 'name' },
    { id: 'env' },
    { id: 'on', type: 'boolean' },
    { id: 'list', type: 'array' },
  ];
  const inputs = { name: 'shop', env: 'prod', on: true, list: ['a', 'b'], undeclared: 'x' };
  const pushing = (files, more = {}) => ({
    parameters,
    steps: [
      step('first', { input: { outputs: { x: 1 } } }),
      { id: 'push', action: 'scm.pushSkeleton@v1', input: { repo: 'x', files } },
    ],
    ...more,
  });
  const same = (text) => [text, text];

  it('in base64 are filled in, except for what names anything else', async () => {
    const cases = [
      ['\ufeff{{name}}\r\n{{ name }}', '\ufeffshop\r\nshop'],
      [
        '{{name}} ${{ github.sha }} {{undeclared}} {{{raw}}}',
        'shop ${{ github.sha }} {{undeclared}} {{{raw}}}',
      ],
      [
        '{{steps.first.outputs.x}} ${{ steps.build.outputs.x }} ${{ env.HOME }} {{env}}',
        '1 ${{ steps.build.outputs.x }} ${{ env.HOME }} prod',
      ],
      ['{{#if on}}\n{{name}} ${{ matrix.os }}\n{{else}}\nno\n{{/if}}\n', 'shop ${{ matrix.os }}\n'],
      ['{{#each list}}{{this}}${{ github.ref }}{{/each}}', 'a${{ github.ref }}b${{ github.ref }}'],
      ['{{name}} {{#each rows}}{{name}}{{else}}-{{/each}}', 'shop {{#each rows}}{{name}}{{else}}-{{/each}}'],
      [
        '{{- include "x" . }} {{ . }} {{> part}} {{! note }} {{name}}',
        '{{- include "x" . }} {{ . }} {{> part}} {{! note }} shop',
      ],
      same('{{ .Values.name }} {{- end }}'),
      same('{{ .Values.name }} {{name}}'),
      same(''),
    ];
    const files = cases.map(([text], n) => ({ path: `{{name}}/${n}`, contentBase64: base64(text) }));
    const { writes } = await play(
      pushing([...files, { path: 'binary', contentBase64: base64('\0{{name}}') }]),
      inputs,
    );
    expect(writes[0].files).toMatchObject([
      ...cases.map(([, content], n) => ({ path: `shop/${n}`, content })),
      { content: null, size: 9 },
    ]);
  });

  it('come from skeletonFiles or inline, and an input stays data', async () => {
    const files = [
      { path: 'a', templatePath: 'readme', templateContent: 'unused' },
      { path: 'b', templateContent: '{{undeclared}}{{absent}}' },
      { path: 'c', contentBase64: '{{encoded}}' },
    ];
    const { writes } = await play(pushing(files, { skeletonFiles: { readme: '# {{name}}' } }), {
      ...inputs,
      encoded: base64('{{name}}'),
    });
    expect(writes[0].files.map(({ content }) => content)).toEqual(['# shop', 'x', '{{name}}']);
  });

  it('keep any text that is not theirs to fill in', () => {
    const pieces = fc.constantFrom(
      '{',
      '}',
      '{{',
      '}}',
      '\\',
      '$',
      ' ',
      '\n',
      '"',
      '~',
      '#if x',
      '/if',
      'else',
      'x',
      '.',
      '!',
      '--',
    );
    const text = fc.array(pieces, { maxLength: 14 }).map((parts) => parts.join(''));
    fc.assert(
      fc.property(text, text, (before, after) => {
        fc.pre(!before.includes('#if'));
        expect(renderOwn(`${before} {{name}} ${after}`, { name: 'shop' })).toBe(`${before} shop ${after}`);
      }),
      { seed: 6, numRuns: 2000 },
    );
    expect(renderOwn('{"a":{"b":{{n}}}}', { n: 1 })).toBe('{"a":{"b":1}}');
  });
});

describe('loading', () => {
  it('retries no script and no HTTP call, whose effect may have happened', async () => {
    const { workflow } = await load({
      steps: [
        step('script', { action: 'shell', input: { script: 'true' } }),
        step('call', { action: 'http@v1', input: { url: 'https://example.com', method: 'POST' } }),
        step('create', { action: 'scm.createRepo@v1', input: { repo: 'shop' } }),
      ],
    });
    expect(workflow.steps.map(({ retry }) => retry?.max)).toEqual([undefined, undefined, 3]);
  });

  it('notes what it leaves out, and what would render empty', async () => {
    const { notes } = await load({
      parameters: [{ id: 'name', requried: true, dependsOn: { nmae: 1 } }],
      steps: [
        {
          id: 'a',
          action: 'scm.createRepo@v1',
          if: '{{name}}',
          input: { repo: '{{nam}}{{steps.b.outputs.x}}', visiblity: 'public' },
        },
        {
          id: 'b',
          action: 'scm.pushSkeleton@v1',
          input: { repo: 'x', files: [{ path: 'a', contentBase64: base64('{{name}}{{ .x }}') }] },
        },
      ],
    });
    expect(notes).toEqual(
      [
        'spec.parameters[0].requried: left out: unknown key "requried"; did you mean "required"?',
        'spec.parameters[0].dependsOn.nmae: left out',
        'spec.steps[0].input.repo: renders empty: there is no step "b" before it',
        'spec.steps[0].if: the step runs only if this renders as "true"',
        'spec.steps[0].input.visiblity: left out: unknown key "visiblity"; did you mean "visibility"?',
        'spec.steps[1].input.files[0].contentBase64: names a parameter, but does not parse',
        'spec.steps[0].input.repo: not among the parameters, and so empty unless given at launch: nam',
      ].map((start) => expect.stringContaining(start)),
    );
  });

  it('places each error in the template', async () => {
    const files = [
      { path: 'a', templatePath: 'broken' },
      { path: 'b', templatePath: 'brokn' },
    ];
    const error = await load({
      parameters: [{ id: 'a', dependsOn: { b: 'x' }, pattern: '(' }, { id: 'b' }],
      steps: [
        { id: 'a', action: 'scm.creatRepo@v1' },
        { id: 'b', action: 'scm.pushSkeleton@v1', input: { repo: 'x', files } },
      ],
      skeletonFiles: { broken: '{{#if a}}' },
    }).catch((thrown) => thrown);
    expect(error.diagnostics.map(({ line, message }) => `${line} ${message.split(':')[0]}`)).toEqual([
      '8 spec.steps[0].action',
      '17 spec.steps[1].input.files[1].templatePath',
      '22 spec.parameters[0].pattern',
      '25 spec.skeletonFiles.broken',
    ]);
    await expect(load({ steps: [] })).rejects.toThrow('spec.steps: must not be empty');
  });

  it('converts to a workflow that shows the same files in a dry run', async () => {
    const files = [
      { path: '{{name}}.sh', contentBase64: base64('echo {{name}} {{token}}\n'), executable: true },
    ];
    const cwd = tempFolder({
      't.yaml': template({
        parameters: [{ id: 'name' }, { id: 'token' }],
        steps: [
          { id: 'create', action: 'scm.createRepo@v1', input: { repo: '{{name}}' } },
          {
            id: 'push',
            action: 'scm.pushSkeleton@v1',
            input: { repoUrl: '{{steps.create.outputs.repoUrl}}', files },
          },
        ],
      }),
    });
    const converted = tempFolder({ 'w.yaml': (await cli(['convert', 't.yaml'], { cwd })).stdout });
    const { stdout } = await cli([
      'run',
      join(converted, 'w.yaml'),
      '--dry-run',
      '--input',
      'name=shop',
      '--input',
      'token=hidden',
    ]);
    expect(stdout).toContain(
      'push would write 1 file\n  shop.sh (17 bytes, executable)\n    │ echo shop ***\n',
    );
  });
});
