import type { Workflow } from '../../workflow/format/workflow.ts';
import { type JsonObject, type Path, valueAt } from '../../workflow/json.ts';
import { parseWith } from '../../workflow/problems.ts';
import type { Dialect, Translated, Translation } from '../dialect.ts';
import { readMachineCredential } from './credentials.ts';
import { readInventory } from './inventories.ts';
import { readJobTemplate } from './job-templates.ts';
import { identityOf, type Key, keyOf, projectOfObject } from './keys.ts';
import { type Export, exportSchema, type Template } from './objects.ts';
import { ENCRYPTED, Place } from './place.ts';
import { readProject } from './projects.ts';
import { FileReading } from './references.ts';
import { isJobTemplate, projectOfTemplate, type TemplateType } from './templates.ts';
import { readWorkflowTemplate } from './workflow-templates.ts';

const LEFT_OUT = [
  'users',
  'teams',
  'credential_types',
  'notification_templates',
  'execution_environments',
  'applications',
];
const LISTS = [...Object.keys(exportSchema.shape), 'organizations', ...LEFT_OUT];

function entriesOf<Name extends keyof typeof exportSchema.shape>(
  file: Export,
  list: Name,
  root: Place,
): [NonNullable<Export[Name]>[number], Place][] {
  return (file[list] ?? []).map((one, index) => [one, root.at(list, index)]);
}

/** Hands objects that stand in a list of their own to those that they belong to. */
function distribute<Item extends { name: string }>(
  entries: [Item, Place][],
  ownerOf: (item: Item) => Key | null | undefined,
): {
  take: (owner: Key) => [Item, Place][];
  noteLeft: (message: string) => void;
} {
  const byOwner = new Map<string, [Item, Place][]>();
  for (const entry of entries) {
    const owner = ownerOf(entry[0]);
    const identity = owner ? identityOf(owner.type ?? '', owner) : '';
    byOwner.set(identity, [...(byOwner.get(identity) ?? []), entry]);
  }
  return {
    take(owner) {
      const taken = byOwner.get(identityOf(owner.type!, owner)) ?? [];
      byOwner.delete(identityOf(owner.type!, owner));
      return taken;
    },
    noteLeft(message) {
      for (const [{ name }, place] of [...byOwner.values()].flat()) {
        place.note(`"${name}" is left out, as ${message}`);
      }
    },
  };
}

/** Steps and questions keep their order, so a fault in one is shown at what it came from. */
function traceIn(template: Template, { path }: Place, workflow: Workflow): Translated['trace'] {
  const listed = (index: unknown, ...list: string[]): Path =>
    typeof index === 'number' && valueAt(template, ['related', ...list, index])
      ? ['related', ...list, index]
      : [];
  return ([section, index]) => {
    const title = section === 'triggers' ? workflow.triggers?.[index as number]?.title : undefined;
    if (section === 'steps') return [...path, ...listed(index, 'workflow_nodes')];
    if (section === 'inputs') return [...path, ...listed(index, 'survey_spec', 'spec')];
    return [
      ...path,
      ...listed(
        template.related?.schedules?.findIndex(({ name }) => name === title),
        'schedules',
      ),
    ];
  };
}

function translated(workflow: Workflow, template: Template, place: Place): Translated {
  return {
    document: workflow,
    trace: traceIn(template, place, workflow),
    clash: (stored) =>
      isJobTemplate(stored) === isJobTemplate(workflow)
        ? undefined
        : `"${workflow.name}" would replace a ${isJobTemplate(stored) ? 'job template' : 'workflow'} of that name; delete that one, or apply one export that has both`,
  };
}

/** One without secrets is complete, and each project that uses it gets a connection. */
function readCredentials(
  file: Export,
  root: Place,
  reading: FileReading,
  projectAt: (place: Place) => string | undefined,
): Translated[] {
  const inFile = new Map(
    entriesOf(file, 'credentials', root).map((entry) => [identityOf('credential', entry[0]), entry]),
  );
  return [...reading.credentials].flatMap(([identity, { key, places }]) => {
    const [credential, place] = inFile.get(identity) ?? [];
    const kind = key.credential_type?.kind ?? 'ssh';
    if (credential && kind === 'ssh' && !JSON.stringify(credential.inputs ?? {}).includes(ENCRYPTED)) {
      return Array.from(new Set(places.map(projectAt)), (project) => ({
        document: readMachineCredential(credential, project),
        trace: () => place!.path,
      }));
    }
    const type =
      kind === 'scm' ? 'github, gitlab or gitea' : kind === 'vault' ? 'ssh with a vaultPassword' : 'ssh';
    places[0]!.note(
      `no export holds secrets, so "${key.name}" needs a connection of that name, of type ${type}`,
    );
    return [];
  });
}

function translate(data: JsonObject): Translation {
  const parsed = parseWith(exportSchema, data);
  if (parsed.problems) return { documents: [], problems: parsed.problems, notes: [] };
  const file = parsed.value;
  const reading = new FileReading(file);
  const root = new Place(reading);
  const schedules = distribute(entriesOf(file, 'schedules', root), (one) => one.unified_job_template);
  const feeds = distribute(
    entriesOf(file, 'inventory_sources', root),
    (one) => one.inventory && { ...one.inventory, type: 'inventory' },
  );
  const schedulesOf = (type: TemplateType, one: Template): ReturnType<typeof schedules.take> =>
    schedules.take(keyOf(type, one.name, projectOfTemplate(one)));
  const plain = (document: object | undefined, { path }: Place): Translated[] =>
    document ? [{ document: document as JsonObject, trace: () => path }] : [];

  const documents = [
    ...entriesOf(file, 'projects', root).flatMap(([one, place]) => plain(readProject(one, place), place)),
    ...entriesOf(file, 'inventory', root).flatMap(([one, place]) =>
      plain(readInventory(one, place, feeds.take(keyOf('inventory', one.name, projectOfObject(one)))), place),
    ),
    ...entriesOf(file, 'job_templates', root).map(([one, place]) =>
      translated(readJobTemplate(one, place, schedulesOf('job_template', one)), one, place),
    ),
    ...entriesOf(file, 'workflow_job_templates', root).map(([one, place]) =>
      translated(readWorkflowTemplate(one, place, schedulesOf('workflow_job_template', one)), one, place),
    ),
  ];
  const connections = readCredentials(file, root, reading, ({ path }) =>
    projectOfTemplate(valueAt(file, path.slice(0, 2)) as unknown as Template),
  );
  schedules.noteLeft('it is not the schedule of a job template or workflow in the file');
  feeds.noteLeft('its inventory is not in the file');
  for (const list of LEFT_OUT.filter((name) => valueAt(data, [name, 0]))) {
    root.at(list).note('are not translated');
  }
  return { documents: [...connections, ...documents], problems: reading.problems, notes: reading.notes };
}

/** What `ascender export` and `awx export` write. */
export const ascender: Dialect = {
  recognises: (data) =>
    !('kind' in data || 'apiVersion' in data) && LISTS.some((list) => Array.isArray(data[list])),
  translate,
};
