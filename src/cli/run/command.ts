import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pickWorkflow } from '../../app/files/calls.ts';
import { localLoader } from '../../app/files/config.ts';
import { runnableIn } from '../../app/files/embedded.ts';
import { lacksProject } from '../../app/resource-kinds.ts';
import { subjectIn } from '../../delivery/event-reading.ts';
import { Plan } from '../../workflow/plan.ts';
import { EXIT, usageError } from '../exit.ts';
import { isCreated } from '../location.ts';
import { printNotes } from '../notes.ts';
import type { RunOptions } from '../options.ts';
import { summaryOf } from '../progress/summary.ts';
import { screenFor } from '../screen.ts';
import { printJson, shellQuoted } from '../text.ts';
import { dryRun } from './dry-run.ts';
import { gatherInputs, readEvent } from './inputs.ts';
import type { Job, Launch } from './job.ts';
import { realRun } from './real-run.ts';

const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

function checkUsage(file: string | undefined, options: RunOptions): void {
  const { resume, dataDir, workspace } = options;
  // An unset shell variable, which would make the current folder the data folder.
  if (dataDir === '') throw usageError('--data-dir must not be empty');
  if (workspace !== undefined && !isFolder(workspace)) {
    throw usageError(`--workspace: ${workspace} is not a folder`);
  }
  if (resume === undefined) {
    if (file === undefined) {
      throw usageError('Name the file to run, or a run to go on with: --resume ID --data-dir FOLDER');
    }
    return;
  }
  if (dataDir === undefined) throw usageError('--resume needs the --data-dir that the run was started with');
  if (!isCreated(resolve(dataDir))) throw usageError(`--data-dir: ${dataDir} holds no runs`);
  if (options.dryRun) throw usageError('--resume cannot go with --dry-run');
  if ((options.input ?? options.inputsFile ?? options.event ?? workspace) !== undefined) {
    throw usageError(
      'A resumed run keeps its inputs and its workspace; leave out --input, --inputs-file, --event and --workspace',
    );
  }
}

/** A run finds its own connections again. Only plugins must be loaded before it is known. */
function resumeCommand({ dataDir, config = [] }: RunOptions, hasPlugins: boolean, id: string): string {
  const words = [
    ...(hasPlugins ? config : []).flatMap((path) => ['--config', path]),
    '--data-dir',
    dataDir!,
    '--resume',
    id,
  ];
  return `signalbox run ${words.map(shellQuoted).join(' ')}`;
}

/** `project` is for the documents that name none. */
async function prepare(file: string | undefined, options: RunOptions, project?: string): Promise<Job> {
  const { loader, config, actions } = await localLoader(options.config, project);
  const files = [...(file === undefined ? [] : [file]), ...config];
  const documents = await loader.loadValid(files);
  if (project === undefined) printNotes(documents.notes);
  const job = {
    documents,
    ...screenFor(options.json),
    actions,
    origin: { folder: resolve(dirname(file ?? '.')), config: files.map((one) => resolve(one)) },
    resumeCommand: (id: string) => resumeCommand(options, actions.length > 0, id),
  };
  if (options.resume !== undefined) return { ...job, launch: { resume: options.resume } };

  const workflows = runnableIn(await loader.file(file!));
  const workflow = pickWorkflow(
    workflows.map(({ value }) => value),
    options.workflow,
  );
  if (typeof workflow === 'string') {
    throw usageError(
      `${file}: ${workflow}${workflows.length > 1 && !options.workflow ? ' with --workflow' : ''}`,
    );
  }
  const { origin } = workflows.find(({ value }) => value === workflow)!;
  const { language } = new Plan(workflow, loader.registry);
  const written = await readEvent(options.event);
  const event = written && (language.readEvent?.(written) ?? written);
  // A repository's own file names no project, so its slots and subscriptions are taken to be the event's.
  if (project === undefined && documents.resources.some(({ value }) => lacksProject(value))) {
    return prepare(file, options, subjectIn(event).project ?? 'local');
  }
  const inputs = await gatherInputs(
    { inputs: workflow.inputs ?? [], additionalInputs: workflow.additionalInputs, language, origin },
    options,
    job.terminal,
  );
  const launch: Launch = {
    workflow,
    inputs,
    event,
    workspace: options.workspace,
  };
  // One that is written inside another document is registered by itself, in place of any of its name.
  const others = documents.workflows.filter(
    ({ value }) => value.name !== workflow.name || value.project !== workflow.project,
  );
  return { ...job, documents: { ...documents, workflows: [...others, { value: workflow, origin }] }, launch };
}

export async function run(file: string | undefined, options: RunOptions): Promise<number> {
  checkUsage(file, options);
  const job = await prepare(file, options);
  const { launch, output } = job;
  const { run: result, steps } = await (options.dryRun && 'workflow' in launch
    ? dryRun(job, launch)
    : realRun(job, options));

  output.write(summaryOf(output, result, steps, options.dryRun === true));
  if (result.status !== 'succeeded' && options.dataDir !== undefined && !options.dryRun) {
    output.write(`\nGo on from here with: ${job.resumeCommand(result.id)}\n`);
  }
  if (options.json) printJson(result);
  return result.status === 'succeeded' ? EXIT.success : EXIT.failed;
}
