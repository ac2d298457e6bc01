import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Place } from '../../../src/dialects/ascender/place.ts';
import { templatesAt, variablesAt } from '../../../src/dialects/ascender/variables.ts';
import { stringify } from 'yaml';
import { Loader } from '../../../src/app/files/loader.ts';
import { createRegistry } from '../../../src/app/registry.ts';
import { toAscender } from '../../../src/dialects/ascender/export.ts';
import { escaped, unescaped } from '../../../src/workflow/expressions/handlebars.ts';
import { fleet, jobTemplate, keyTo, node, ORGANIZATION, workflowTemplate } from '../../support/ascender.ts';
import { tempFolder } from '../../support/folders.ts';
import { cli } from '../../support/processes.ts';

async function load(file: object | string) {
  const text = typeof file === 'string' ? file : JSON.stringify(file, null, 1);
  const loader = new Loader(createRegistry(), {
    read: async () => Buffer.from(text),
    folderOf: () => '/files',
  });
  const { workflows, resources, notes } = await loader.loadValid(['export.json']);
  const ofKind = (kind: string) => resources.map(({ value }) => value).filter((one) => one.kind === kind);
  const native = {
    workflows: workflows.map(({ value }) => value),
    sources: ofKind('Source'),
    inventories: ofKind('Inventory'),
    connections: [],
  };
  return { native, notes, lineOf: ({ line }) => text.split('\n')[line - 1].trim() };
}
const only = (...nodes: object[]) => ({ workflow_job_templates: [workflowTemplate('Main', nodes)] });

const awkward = fc.string({
  unit: fc.constantFrom('{{', '}}', '{', '\\', '"', 'a', ' ', '\n', 'inputs.x', '#'),
  maxLength: 6,
});
const word = fc.constantFrom('', 'web', 'a,b', 'Zoë', '1.10');
const maybe = (value) => fc.option(value, { nil: null });
const variables = fc.dictionary(
  fc.constantFrom('a', 'b', 'port'),
  fc.oneof(awkward, fc.integer(), fc.boolean(), fc.array(awkward, { maxLength: 2 })),
  { noNullPrototype: true },
);
const prompts = {
  limit: maybe(word),
  job_tags: maybe(word),
  skip_tags: maybe(word),
  scm_branch: maybe(word),
  inventory: maybe(fc.constant(keyTo('inventory', 'Fleet'))),
};
const jobPrompts = {
  ...prompts,
  job_type: maybe(fc.constantFrom('run', 'check')),
  verbosity: maybe(fc.nat(5)),
  diff_mode: maybe(fc.boolean()),
  forks: maybe(fc.nat(9)),
  job_slice_count: maybe(fc.integer({ min: 1, max: 4 })),
};
const flags = (...names: string[]) => Object.fromEntries(names.map((name) => [name, fc.boolean()]));
const asks = (...names: string[]) => flags(...names.map((name) => `ask_${name}_on_launch`));
const QUESTIONS = [
  { type: 'text', variable: 'limit', min: 0, max: 20, default: 'x' },
  { type: 'textarea', variable: 'notes', min: '', max: null, default: '' },
  { type: 'password', variable: 'token', default: '$encrypted$' },
  { type: 'integer', variable: 'count', min: 1, max: 9, default: '3' },
  { type: 'float', variable: 'ratio', default: 0.5 },
  { type: 'multiplechoice', variable: 'tier', choices: 'test\nprod', default: 'test', required: true },
  { type: 'multiselect', variable: 'parts', choices: ['a', 'b', 'c'], default: 'a\nc' },
];
const schedule = fc.record({
  name: fc.constant('Nightly'),
  rrule: fc.constant('DTSTART;TZID=Europe/Paris:20260101T020000 RRULE:FREQ=DAILY;INTERVAL=1'),
  enabled: fc.boolean(),
  extra_data: variables,
  limit: maybe(word),
});
const relations = {
  survey_spec: fc.record({ spec: fc.subarray(QUESTIONS) }),
  schedules: fc.array(schedule, { maxLength: 1 }),
  labels: fc.subarray([{ name: 'prod' }, { name: 'nightly' }]),
};
const common = {
  description: awkward,
  extra_vars: variables.map((one) => stringify(one, { version: '1.1' })),
  ...flags('survey_enabled', 'allow_simultaneous'),
  ...asks('variables', 'limit', 'inventory', 'tags', 'skip_tags', 'scm_branch'),
};
const credential = (name: string, kind: string) => ({
  ...keyTo('credential', name),
  credential_type: { name: kind, kind },
});
const job = fc.record({
  ...{
    ...common,
    ...jobPrompts,
    ...flags('become_enabled', 'force_handlers'),
    ...asks('job_type', 'verbosity', 'diff_mode', 'forks', 'job_slice_count', 'credential'),
  },
  ...{
    timeout: fc.nat(90),
    job_slice_pinned_hosts: word,
    start_at_task: word,
    project: maybe(fc.constant(keyTo('project', 'Code'))),
  },
  related: fc.record({
    ...relations,
    credentials: fc.subarray([credential('Login', 'ssh'), credential('Safe', 'vault')]),
  }),
});
const target = fc.constantFrom(
  'Job',
  'Main',
  'Absent',
  null,
  keyTo('workflow_job_template', 'Elsewhere'),
  keyTo('project', 'Code'),
  { name: 'Other', organization: null, type: 'job_template' },
  { name: 'Feed', inventory: keyTo('inventory', 'Fleet'), type: 'inventory_source' },
  'approval',
);
const approval = fc.record({
  name: fc.constantFrom('Sign off', '{{ x }}'),
  description: awkward,
  timeout: fc.nat(99),
  required_approvals: fc.integer({ min: 1, max: 3 }),
  on_timeout: fc.constantFrom('deny', 'approve'),
  context_template: fc.constantFrom('', 'Ship {{ app.version }}?\n\nSure?', '{% if x %}y{% endif %}'),
});
const link = fc.oneof(
  fc.constantFrom(null, 'success', 'failure', 'always'),
  fc.record({
    trigger: fc.constantFrom('success', 'failure', 'always', ''),
    artifact_key: fc.constantFrom('a', 'x.y'),
    operator: fc.constantFrom('eq', 'ne', null),
    expected_value: fc.oneof(awkward, fc.boolean(), fc.constant([1, 2])),
  }),
);
const nodes = fc
  .array(
    fc.record({
      target,
      approval,
      links: fc.array(link, { minLength: 5, maxLength: 5 }),
      fields: fc.record({
        ...jobPrompts,
        extra_data: variables,
        max_retries: fc.nat(100),
        timeout: maybe(fc.nat(9)),
        ...flags('all_parents_must_converge'),
      }),
    }),
    { maxLength: 5 },
  )
  .map((all) =>
    all.map((one, index) => {
      const children = one.links
        .slice(0, all.length)
        .flatMap((kind, child) => (kind && child > index ? [{ kind, id: `n${child}` }] : []));
      const on = Object.fromEntries(
        ['success', 'failure', 'always'].map((kind) => [
          kind,
          children.filter((child) => child.kind === kind).map(({ id }) => id),
        ]),
      );
      on.condition = children
        .filter(({ kind }) => typeof kind === 'object')
        .map(({ kind, id }) => ({ id, ...kind }));
      const isApproval = one.target === 'approval';
      return node(`n${index}`, isApproval ? undefined : one.target, {
        ...one.fields,
        on,
        related: isApproval ? { create_approval_template: one.approval } : {},
      });
    }),
  );

it('gives the same documents after an export and another import', async () => {
  const rest = {
    projects: [
      {
        name: 'Code',
        organization: ORGANIZATION,
        scm_type: 'git',
        scm_url: 'https://example.com/code.git',
        scm_branch: 'main',
        credential: credential('Git', 'scm'),
      },
    ],
    inventory: [
      {
        ...fleet('a', 'off1'),
        related: {
          ...fleet('a', 'off1').related,
          groups: [
            {
              name: 'web',
              variables: 'port: 80',
              related: { hosts: [{ name: 'a' }], children: [{ name: 'edge' }] },
            },
            { name: 'edge' },
          ],
        },
      },
    ],
    inventory_sources: [
      {
        name: 'Feed',
        inventory: keyTo('inventory', 'Fleet'),
        source: 'scm',
        source_project: keyTo('project', 'Code'),
        source_path: 'hosts',
      },
      {
        name: 'Cloud',
        inventory: keyTo('inventory', 'Fleet'),
        source: 'ec2',
        source_vars: 'regions: [eu-west-1]',
      },
    ],
  };
  const property = fc.asyncProperty(
    job,
    fc.record({ ...common, ...prompts, related: fc.record(relations) }),
    nodes,
    async (jobFields, fields, graph) => {
      const file = {
        ...rest,
        job_templates: ['Job', 'Main'].map((name) => jobTemplate(name, 'site.yml', jobFields)),
        workflow_job_templates: [workflowTemplate('Main', graph, fields)],
      };
      const { native } = await load(file);
      const exported = toAscender(native);
      expect(exported.notes).toEqual([]);
      expect((await load(exported.file)).native).toEqual(native);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

it('escapes any text so that it renders as itself', () => {
  fc.assert(
    fc.property(awkward, (text) => unescaped(escaped(text)) === text),
    { seed: 1, numRuns: 3000 },
  );
});

it('translates the four kinds of link, convergence and retries', async () => {
  const condition = { id: 'd', trigger: 'failure', artifact_key: 'tier', operator: 'ne', expected_value: 3 };
  const { native } = await load(
    only(
      node('a', 'A', { max_retries: 2, on: { success: ['b'], always: ['c'], condition: [condition] } }),
      node('b', 'A', { on: { failure: ['d'] } }),
      node('c', 'A'),
      node('d', 'A', { all_parents_must_converge: true }),
    ),
  );
  const call = { action: 'workflow', input: { name: 'A', inherit: true } };
  expect(native.workflows[0].steps).toEqual([
    { id: 'a', ...call, join: 'any', retry: { max: 2, delay: '0s' } },
    { id: 'b', ...call, join: 'any', after: [{ step: 'a', handles: true }] },
    { id: 'c', ...call, join: 'any', after: [{ step: 'a', outcome: 'always', handles: true }] },
    {
      id: 'd',
      ...call,
      after: [
        {
          step: 'a',
          outcome: 'failure',
          when: { artifact: 'tier', operator: 'ne', value: '3' },
          handles: true,
        },
        { step: 'b', outcome: 'failure', handles: true },
      ],
    },
  ]);
});

it('reads extra variables as Python does', async () => {
  const text = '---\nwanted: yes\naxis: y\nn: 1\nmode: 0644\nday: 2027-01-05\nkey: $encrypted$\n';
  const { native, notes } = await load({
    workflow_job_templates: [workflowTemplate('Main', [], { extra_vars: text })],
  });
  expect(native.workflows[0].vars).toEqual({ wanted: true, axis: 'y', n: 1, mode: 420, day: '2027-01-05' });
  expect(notes[0].message).toContain('the secret "key" is not in the file');
});

it('reports, each at its line, what is missing and what did not translate', async () => {
  const { notes, lineOf } = await load({
    users: [{ username: 'admin' }],
    schedules: [
      { name: 'Cleanup', rrule: '', unified_job_template: { name: 'Cleanup', type: 'system_job_template' } },
    ],
    workflow_job_templates: [
      workflowTemplate(
        'Main',
        [
          { identifier: 'a', unified_job_template: keyTo('job_template', 'Gone') },
          { identifier: 'b', unified_job_template: keyTo('job_template', 'Gone') },
        ],
        { webhook_service: 'github' },
      ),
    ],
  });
  expect(notes.map((note) => [lineOf(note), note.message.replace(/^\S+ /, '')])).toEqual([
    [
      '"unified_job_template": {',
      'job template "Gone" is not in the file; it is looked up when a step needs it',
    ],
    ['"workflow_nodes": [', expect.stringContaining('no node has a list of links')],
    ['"webhook_service": "github"', expect.stringContaining('is not translated')],
    ['{', expect.stringContaining('"Cleanup" is left out')],
    ['"users": [', 'are not translated'],
  ]);
});

it.each([
  [
    only(node('a', 'A', { on: { success: ['bb'] } }), node('b', 'A')),
    /nodes\[0\]\.related\.success_nodes\[0\]: unknown node "bb"; did you mean "b"/,
  ],
  [
    only(node('a', 'A', { on: { success: ['b'] } }), node('b', 'A', { on: { always: ['a'] } })),
    /workflow_nodes\[\d\]: .*cycle/,
  ],
  [only(node('a', 'A'), node('a', 'A')), /workflow_nodes\[1\]: duplicate/],
  [only(node('a', 'A', { max_retries: 101 })), /max_retries: must be at most 100/],
  [
    { workflow_job_templates: [workflowTemplate('Main', [], { extra_vars: '- a' })] },
    /extra_vars: must be a mapping/,
  ],
  [
    {
      job_templates: [
        jobTemplate('A', 'a.yml', { related: { schedules: [{ name: 'S', rrule: 'RRULE:FREQ=DAILY' }] } }),
      ],
    },
    /schedules\[0\]: is not a schedule/,
  ],
])('refuses a faulty file, and names the place', async (file, message) => {
  await expect(load(file)).rejects.toThrow(message);
});

it('converts YAML and JSON alike, to a native file that is valid', async () => {
  const file = { ...only(node('a', 'A')), job_templates: [jobTemplate('A', 'a.yml')] };
  const cwd = tempFolder({
    'export.json': file,
    'export.yaml': `\uFEFF${stringify(file).replaceAll('\n', '\r\n')}`,
  });
  const [json, yaml] = await Promise.all(
    ['export.json', 'export.yaml'].map((name) => cli(['convert', name], { cwd })),
  );
  expect(yaml.stdout).toBe(json.stdout);
  expect(json.stderr).toMatch(/^1 note .*\nexport\.json:1:\d+: .*inventory "Fleet" is not in the file/);
  expect((await load(json.stdout)).native).toEqual((await load(file)).native);
});

it('reads variables as Python does, and keeps what Ansible is told about them', () => {
  const text =
    "{ acct: 012345678901, sha: 1234e56, big: 1.0e-3, mode: 0644, php: 8.0, on: yes, y: y, day: 2027-01-02, raw: !unsafe ['{{ 6*7 }}'], key: !vault abc }";
  const notes = [];
  const place = new Place({ problems: [], notes });
  const plain = {
    acct: '012345678901',
    sha: '1234e56',
    big: 0.001,
    mode: 420,
    php: '8.0',
    true: true,
    y: 'y',
    day: '2027-01-02',
  };
  expect(templatesAt(place, text)).toEqual({
    ...plain,
    raw: [{ __ansible_unsafe: '{{ 6*7 }}' }],
    key: { __ansible_vault: 'abc' },
  });
  expect(variablesAt(place, text)).toEqual({ ...plain, raw: ['{{ 6*7 }}'] });
  expect(notes.map(({ message }) => message).join()).toMatch(/8\.0 becomes text.*"key" is left out/);
});

it('gives its sources to an inventory that names its organization only in its natural key', async () => {
  const inventory = keyTo('inventory', 'Fleet');
  const { native, notes } = await load({
    inventory: [{ name: 'Fleet', natural_key: inventory }],
    inventory_sources: [{ name: 'Cloud', inventory, source: 'ec2' }],
  });
  expect(notes).toEqual([]);
  expect(native.inventories).toMatchObject([{ project: ORGANIZATION.name, feeds: { Cloud: {} } }]);
});
