import { createTwoFilesPatch } from 'diff';
import { stringify } from 'yaml';
import { documentsOf } from '../../access/documents.ts';
import { type Resource, resourcesOf } from '../../access/resources.ts';
import { type Principal, SYSTEM } from '../../access/rights.ts';
import type { Replacement } from '../../dialects/dialect.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { Plan } from '../../workflow/plan.ts';
import { InvalidError } from '../../workflow/problems.ts';
import { catalogueOf } from '../workflow-cards.ts';
import { workflowKey } from '../files/calls.ts';
import { diagnose, FileError, type Found } from '../files/diagnostics.ts';
import { combine, type Documents } from '../files/documents.ts';
import type { Installation } from '../installation.ts';
import { RESOURCE_KINDS } from '../resource-kinds.ts';
import { type Change, type ChangeSet, changing, type Transition } from './change-set.ts';
import { removeDocument, saveConnection, saveProject, saveSettings, saveStatedSecret } from './documents.ts';
import { removeResource, saveResource } from './resources.ts';
import { removeWorkflow, saveWorkflow } from './workflows.ts';

export interface ApplyOptions {
  /** Only tell what would change. */
  dryRun?: boolean;
  /** Delete the other workflows of each project that the files have one of, and likewise other kinds but secrets. */
  prune?: boolean;
  baseVersion?: number;
}

const DIFF_MS = 1000;

/** A refusal names the document that it is about. */
async function each<Value>(
  all: readonly Found<Value>[],
  save: (found: Found<Value>) => Promise<unknown>,
): Promise<void> {
  for (const found of all) {
    await save(found).catch((error: unknown) => {
      if (!(error instanceof SignalboxError)) throw error;
      const problems =
        error instanceof InvalidError ? error.problems : [{ path: [], message: error.message }];
      throw new FileError(diagnose(found.origin, problems), error.code);
    });
  }
}

interface Named {
  name: string;
  project?: string | null;
}

function missingFrom<Stored extends Named>(
  given: readonly Found<Named>[],
  stored: readonly Stored[],
): Stored[] {
  const byProject = new Map(given.map(({ value }) => [value.project ?? null, new Set<string>()]));
  for (const { value } of given) byProject.get(value.project ?? null)!.add(value.name);
  return stored.filter(({ project = null, name }) => byProject.get(project)?.has(name) === false);
}

/** The documents of features that pruning takes, or that a file with the whole list of them lacks. */
async function removeLeftOut(
  changes: ChangeSet,
  { resources, replaces }: Documents,
  prune = false,
): Promise<void> {
  for (const kind of RESOURCE_KINDS.toReversed()) {
    const lists = replaces.filter((list) => list.kind === kind.kind);
    if (!prune && lists.length === 0) continue;
    const given = resources.filter(({ value }) => value.kind === kind.kind);
    const keys = new Set(given.map(({ value }) => workflowKey(value.project, value.name)));
    const stored: (Resource & Replacement)[] = await resourcesOf(changes.before, kind);
    const replaced = stored.filter(
      (one) =>
        !keys.has(workflowKey(one.project, one.name)) &&
        lists.some(
          ({ project, managedBy = one.managedBy }) => project === one.project && managedBy === one.managedBy,
        ),
    );
    for (const one of new Set([...replaced, ...(prune ? missingFrom(given, stored) : [])])) {
      await removeResource(changes, kind, one);
    }
  }
}

async function save(
  changes: ChangeSet,
  documents: Documents,
  { prune, baseVersion }: ApplyOptions,
): Promise<void> {
  const { settings, projects, secrets, connections, resources, workflows } = documents;
  const ofKind = (kind: string): typeof resources => resources.filter(({ value }) => value.kind === kind);
  await each(settings.slice(-1), () => saveSettings(changes, ...settings.map(({ value }) => value)));
  await each(projects, ({ value }) => saveProject(changes, value));
  await each(secrets, ({ value, origin }) =>
    saveStatedSecret(changes, value, origin.translated?.secretValue),
  );
  await each(connections, ({ value }) => saveConnection(changes, value));
  for (const { kind } of RESOURCE_KINDS) {
    await each(ofKind(kind), ({ value }) => saveResource(changes, value));
  }
  await each(workflows, ({ value, origin }) =>
    saveWorkflow(changes, new Plan(value, changes.installation.registry), {
      source: origin.translated ? undefined : origin.document.text,
      baseVersion,
      clash: origin.translated?.clash,
    }),
  );
  await removeLeftOut(changes, documents, prune);
  if (!prune) return;
  for (const card of missingFrom(workflows, await catalogueOf(changes.before))) {
    await removeWorkflow(changes, card);
  }
  for (const stored of missingFrom(connections, await documentsOf(changes.before, 'Connection'))) {
    await removeDocument(changes, 'Connection', stored);
  }
}

function diffOf({ before, after }: Transition): string {
  const [old, now] = [before, after].map((document) =>
    document ? stringify(document, { aliasDuplicateObjects: false }) : '',
  );
  const patch = createTwoFilesPatch('', '', old!, now!, '', '', { context: 3, timeout: DIFF_MS });
  return patch === undefined
    ? '@@ too many changes to show @@\n'
    : patch.slice(Math.max(patch.indexOf('@@'), 0));
}

/** All or nothing. Applying the same documents again changes nothing. */
export async function apply(
  installation: Installation,
  principal: Principal,
  documents: Documents,
  options: ApplyOptions = {},
): Promise<Change[]> {
  let rehearsed: ChangeSet | undefined;
  try {
    return await changing(installation, principal, async (changes) => {
      await save(changes, documents, options);
      if (!options.dryRun) return changes.changes;
      rehearsed = changes;
      throw new Error('Rolled back');
    });
  } catch (error) {
    if (!rehearsed) throw error;
    return rehearsed.made.map(({ change, transition }) =>
      change.change === 'unchanged' ? change : { ...change, diff: diffOf(transition) },
    );
  }
}

/** For one person's own machine or program, whose connections, secrets and settings are not stored. */
export function register(installation: Installation, { workflows, resources }: Documents): Promise<Change[]> {
  return apply(installation, SYSTEM, { ...combine([]), workflows, resources });
}
