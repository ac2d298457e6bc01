import { collect, wholeNumber } from '../parsers.ts';
import type { Handler } from './call.ts';

// Every client command's usage. Its code is loaded only when it is called.

type OptionSpec = [flags: string, about: string, parse?: (text: string, earlier: never) => unknown];

export interface CommandSpec {
  /** Its one or two words, then its arguments. */
  usage: string;
  about: string;
  load: () => Promise<Handler>;
  options?: OptionSpec[];
}

const from =
  <Module extends Record<keyof Module, Handler>>(load: () => Promise<Module>) =>
  (handler: keyof Module, usage: string, about: string, ...options: OptionSpec[]): CommandSpec => ({
    usage,
    about,
    options,
    load: async () => (await load())[handler],
  });

const actions = from(() => import('./commands/actions.ts'));
const approvals = from(() => import('./commands/approvals.ts'));
const audit = from(() => import('./commands/audit.ts'));
const builds = from(() => import('./commands/builds.ts'));
const connections = from(() => import('./commands/connections.ts'));
const deployments = from(() => import('./commands/deployments.ts'));
const documents = from(() => import('./commands/documents.ts'));
const projects = from(() => import('./commands/projects.ts'));
const runOutput = from(() => import('./commands/run-output.ts'));
const runs = from(() => import('./commands/runs.ts'));
const secrets = from(() => import('./commands/secrets.ts'));
const session = from(() => import('./commands/session.ts'));
const start = from(() => import('./commands/start.ts'));
const system = from(() => import('./commands/system.ts'));
const tokens = from(() => import('./commands/tokens.ts'));
const triggers = from(() => import('./commands/triggers.ts'));
const users = from(() => import('./commands/users.ts'));
const workflows = from(() => import('./commands/workflows.ts'));

const PROJECT: OptionSpec = ['-p, --project <name>', 'in this project'];
const WAIT: OptionSpec = ['-w, --wait', 'watch the run until it ends, and exit with 1 unless it succeeds'];
const WORKFLOW: OptionSpec = ['--workflow <name>', 'only those of this workflow'];
const COMMENT: OptionSpec = ['-m, --comment <text>', 'say why'];
const PASSWORD: OptionSpec = ['--password-stdin', 'read the password from standard input'];
const EXPIRY: OptionSpec = ['--expires-in <duration>', 'how long the token lasts (default: 90d)'];
const LIMIT: OptionSpec = ['-n, --limit <count>', 'how many to list (default: 50)', wholeNumber(1)];
const CREATE: OptionSpec = ['--create', 'make the project, branch, stamp or level if it is missing'];
const DESCRIPTION: OptionSpec = ['--description <text>', 'a few words on it'];
const MESSAGE: OptionSpec = ['-m, --message <text>', 'for its history'];
const REASON: OptionSpec = ['--reason <text>', 'why, which the audit log keeps (required)'];
const BUILD_FACTS: OptionSpec[] = [
  DESCRIPTION,
  ['--release <label>', 'the label that people know it by'],
  ['--commit <id>', 'the commit that it was built from'],
  ['--meta <name=value>', 'a further fact (repeatable)', collect],
  ['--link <project/branch/build>', 'all the builds that it depends on (repeatable)', collect],
];
const INPUTS: OptionSpec[] = [
  ['-i, --input <name=value>', 'give an input (repeatable)', collect],
  ['--inputs-file <file>', 'read inputs from a YAML or JSON mapping'],
];
const HISTORY: OptionSpec[] = [
  ['--actor <user>', 'only those of this account'],
  ['--since <time>', 'from this date or time, or this long ago, such as 2h'],
  ['--until <time>', 'up to this date or time, or this long ago'],
  LIMIT,
  ['--cursor <next>', 'go on after an earlier list, from the `next` of its JSON'],
];
const ACCOUNT: OptionSpec[] = [
  ['--title <name>', 'the name to show'],
  ['--email <address>', 'the e-mail address'],
  ['--group <name>', 'all its groups (repeatable)', collect],
  PASSWORD,
  ['--admin', 'make it an administrator'],
];

/** The first words that are no command by themselves. */
export const FAMILIES: Record<string, string> = {
  branch: 'list and delete branches',
  build: 'create, validate and promote builds',
  deployment: 'take builds through the gates of an environment',
  workflow: 'show or delete a workflow, or list its versions',
  action: 'run one action by itself',
  trigger: 'list, pause and unpause triggers',
  secret: 'set, list and delete secrets',
  connection: 'list, test and delete connections',
  token: 'create, list and revoke API tokens',
  user: 'manage users and service accounts',
  project: 'manage projects and their roles',
  key: 'rotate the secret key',
};

/** By their heading in the help. */
export const COMMANDS: Record<string, CommandSpec[]> = {
  'Signing in to a server': [
    session(
      'login',
      'login [url]',
      'sign in, or create the administrator from the set-up link',
      ['-u, --user <name>', 'sign in as this user'],
      PASSWORD,
      ['--token-stdin', 'read an existing API token from standard input'],
      ['--sso', 'sign in with a browser, by single sign-on'],
      EXPIRY,
    ),
    session('logout', 'logout', 'revoke and forget the saved token'),
    session('whoami', 'whoami', 'show who you are, and your roles'),
    users('password', 'password', 'change your password', [
      '--password-stdin',
      'read the current and the new one from standard input, a line each',
    ]),
  ],
  Workflows: [
    documents(
      'apply',
      'apply <path...>',
      'save the documents of files and folders, all or nothing',
      ['-p, --project <name>', 'for the documents that name none'],
      ['--diff', 'only show what would change'],
      [
        '--prune',
        'delete the other workflows of each project that the files have one of, and likewise for each other kind but secrets and projects',
      ],
    ),
    documents('exportAll', 'export', 'print all documents, without the values of secrets', PROJECT, [
      '--format <name>',
      'signalbox (default), or ascender for a file that Ascender imports',
    ]),
    workflows(
      'list',
      'workflows',
      'list workflows',
      PROJECT,
      ['--tag <tag>', 'only those with this tag'],
      ['--search <words>', 'only those that mention these words'],
    ),
    workflows('show', 'workflow show <name> [version]', 'print a workflow as it was written', PROJECT),
    workflows('versions', 'workflow versions <name>', "list a workflow's versions", PROJECT),
    workflows(
      'remove',
      'workflow delete <name>',
      'delete a workflow and its triggers; its runs stay',
      PROJECT,
    ),
    actions('list', 'actions [id]', "list actions, or show one's inputs and outputs"),
    actions(
      'run',
      'action run <id>',
      'run one action by itself',
      PROJECT,
      ...INPUTS,
      ['--runs-on <label>', 'on a worker with this label'],
      ['--timeout <duration>', 'how long it may run'],
      WAIT,
    ),
    triggers('list', 'trigger list', 'list triggers, with their next firings', PROJECT, WORKFLOW),
    triggers('pause', 'trigger pause <id>', 'pause a trigger'),
    triggers('unpause', 'trigger unpause <id>', 'let a trigger fire again'),
  ],
  Runs: [
    start(
      'start',
      'start <workflow>',
      'launch a run, and print its id',
      PROJECT,
      ...INPUTS,
      ['--idempotency-key <key>', 'the same key gives the same run'],
      ['--workflow-version <number>', 'an earlier version', wholeNumber(1)],
      WAIT,
      ['--dry-run', 'show what would be done: touch nothing outside, and store nothing'],
    ),
    runs(
      'list',
      'runs',
      'list runs, newest first',
      PROJECT,
      WORKFLOW,
      ['--status <status>', 'only those with this status (repeatable, or a,b)', collect],
      ['--trigger <type>', 'only those that this kind of trigger started'],
      ['--parent <run>', 'only the children of this run; "none" leaves all child runs out'],
      ...HISTORY,
    ),
    runs('show', 'show <run>', 'show a run and its steps', WAIT),
    runOutput(
      'logs',
      'logs <run> [step]',
      'print the output of a run or a step',
      ['-f, --follow', 'go on until it ends'],
      ['--attempt <number>', "only this attempt's", wholeNumber(1)],
    ),
    runs('cancel', 'cancel <run> [step]', 'cancel a run or a step'),
    runs('resume', 'resume <run>', 'go on from where a failed or canceled run stopped', WAIT),
    runOutput('download', 'download <run> <step> <path>', "fetch one of a step's files", [
      '-o, --output <file>',
      'where to put it; - is standard output (default: its name)',
    ]),
    approvals('list', 'approvals', 'list the approvals that wait for you', PROJECT, [
      '--all',
      'also those that you cannot approve',
    ]),
    approvals('approve', 'approve <run> [step]', 'approve', COMMENT, [
      '--answer <name=value>',
      'fill in a field of its form (repeatable)',
      collect,
    ]),
    approvals('deny', 'deny <run> [step]', 'deny, which fails the step', COMMENT),
  ],
  Delivery: [
    builds('create', 'build create <project/branch/build>', 'add a build', CREATE, ...BUILD_FACTS),
    builds('update', 'build update <project/branch/build>', 'change these facts of a build', ...BUILD_FACTS),
    builds(
      'validate',
      'build validate <project/branch/build> <stamp>',
      'record how a build did',
      [
        '-s, --status <status>',
        'PASSED, FAILED, WARNING, INTERRUPTED, FIXED, INVESTIGATING, EXPLAINED or DEFECTIVE',
      ],
      DESCRIPTION,
      ['--run-time <seconds>', 'how long it took', wholeNumber(0)],
      CREATE,
    ),
    builds(
      'promote',
      'build promote <project/branch/build> <level>',
      'promote a build',
      DESCRIPTION,
      ['--field <name=value>', 'a further fact (repeatable)', collect],
      CREATE,
    ),
    builds('show', 'build show <project/branch/build>', 'show a build and what it has been through'),
    builds(
      'list',
      'build list <project/branch>',
      'list builds, newest first',
      ['--level <level>', 'only those that have reached it'],
      LIMIT,
    ),
    builds('listBranches', 'branch list', 'list branches', PROJECT),
    builds('removeBranch', 'branch delete <project/branch>', 'delete a branch with all its builds'),
    deployments(
      'create',
      'deployment create <project/branch/build> <environment>',
      "make a build an environment's candidate, and print the deployment's id",
    ),
    deployments('show', 'deployment show <id>', 'show a deployment with its gates'),
    deployments(
      'list',
      'deployment list',
      'list deployments, newest first',
      PROJECT,
      ['--slot <environment>', "only this slot's"],
      LIMIT,
    ),
    deployments('start', 'deployment start <id>', 'move it to RUNNING, if its gates have passed', MESSAGE),
    deployments('finish', 'deployment finish <id>', 'move it to DONE, if its gates have passed', MESSAGE),
    deployments('fail', 'deployment fail <id>', 'move it from RUNNING to FAILED', MESSAGE),
    deployments('cancel', 'deployment cancel <id>', 'cancel it', MESSAGE),
    deployments(
      'approve',
      'deployment approve <id> [gate]',
      'give the approval that a rule asks for',
      MESSAGE,
    ),
    deployments('rerun', 'deployment rerun <id> [gate]', "run a gate's workflow anew"),
    deployments('override', 'deployment override <id> <gate>', 'let it past one gate', REASON),
    deployments('force', 'deployment force <id>', 'mark it as done, whatever its gates say', REASON),
  ],
  Administration: [
    secrets('set', 'secret set <name>', 'store a secret, from standard input or a hidden prompt', PROJECT, [
      '--share <project>',
      'all the projects that may use this global secret (repeatable)',
      collect,
    ]),
    secrets('list', 'secret list', 'list secrets, without their values', PROJECT),
    secrets('remove', 'secret delete <name>', 'delete a secret', PROJECT),
    connections('list', 'connection list', 'list connections', PROJECT),
    connections('test', 'connection test <name>', 'have the server call the service', PROJECT),
    connections('remove', 'connection delete <name>', 'delete a connection', PROJECT),
    tokens(
      'create',
      'token create <name>',
      'create an API token, and print it this once',
      ['-u, --user <name>', 'for another account'],
      EXPIRY,
    ),
    tokens('list', 'token list', 'list API tokens', ['-u, --user <name>', "only this account's"]),
    tokens('revoke', 'token revoke <id>', 'revoke an API token'),
    users(
      'create',
      'user create <name>',
      'create a user or a service account',
      ['--service', 'an account with tokens and no password'],
      ...ACCOUNT,
    ),
    users('list', 'user list', 'list accounts'),
    users(
      'update',
      'user update <name>',
      'change an account',
      ...ACCOUNT,
      ['--no-admin', 'make it an administrator no longer'],
      ['--clear-groups', 'take it out of all groups'],
      ['--ask-password', 'ask for a new password'],
    ),
    users('disable', 'user disable <name>', 'shut an account out'),
    users('enable', 'user enable <name>', 'let an account in again'),
    projects('list', 'project list', 'list your projects'),
    projects('show', 'project show <name>', 'show a project and its roles'),
    projects(
      'create',
      'project create <name>',
      'create a project, or change these fields of one',
      ['--title <title>', 'the name to show'],
      ['--description <text>', 'what it is for'],
      ['--code-label <label>', 'its editors may run code on workers with this label (repeatable)', collect],
    ),
    projects('remove', 'project delete <name>', 'delete a project that holds nothing'),
    projects(
      'grant',
      'project grant <name> <role> <member>',
      'make a user or group:NAME a viewer, launcher, approver, auditor, editor or owner',
    ),
    projects('revoke', 'project revoke <name> <role> <member>', 'take a role away'),
    audit(
      'audit',
      'audit',
      'read or export the audit log',
      PROJECT,
      ['--run <id>', "only this run's entries"],
      ['--action <action>', 'such as run.launch or shell@v1'],
      ['--target <name>', 'the step, workflow or account acted on'],
      ['--status <status>', 'only results with this status'],
      ['--outside-runs', 'only sign-ins and changes of configuration'],
      ['--order <order>', 'newest (default) or oldest first'],
      ...HISTORY,
      ['--format <format>', 'export all that match, as csv or jsonl'],
    ),
    system('settings', 'settings', 'show or change the settings'),
    system('setSetting', 'settings set <key> <value>', 'change a setting; a list is a,b,c or JSON'),
    system('resetSetting', 'settings reset <key>', 'bring back its default'),
    system('workers', 'workers', 'list or drain the live processes'),
    system('drain', 'workers drain <id>', 'have a process start no more attempts'),
    system('undrain', 'workers undrain <id>', 'let it work again'),
    system('rotateKey', 'key rotate', 'encrypt all secrets anew, with the new key'),
  ],
};
