import type { Problem } from '../../workflow/problems.ts';
import { identityOf, type Key, keyOf, projectOfObject } from './keys.ts';
import type { Export } from './objects.ts';
import type { Place, Reading } from './place.ts';
import { NAME_SUFFIXES, projectOfTemplate } from './templates.ts';

/** Knows what an export holds, and reports each thing that it only names, once. */
export class FileReading implements Reading {
  readonly problems: Problem[] = [];
  readonly notes: Problem[] = [];
  /** Each credential that is used, with the places of its uses. */
  readonly credentials = new Map<string, { key: Key; places: Place[] }>();
  private readonly present: Set<string>;
  private readonly reported = new Set<string>();

  constructor(file: Export) {
    const inventories = file.inventory ?? [];
    const owned = (type: string, list: Export['projects' | 'inventory']): Key[] =>
      (list ?? []).map((one) => keyOf(type, one.name, projectOfObject(one)));
    const keys = [
      ...owned('project', file.projects),
      ...owned('inventory', inventories),
      ...(file.inventory_sources ?? []).map((one): Key => ({ ...one, type: 'inventory_source' })),
      ...(file.job_templates ?? []).map((one) => keyOf('job_template', one.name, projectOfTemplate(one))),
      ...(file.workflow_job_templates ?? []).map((one) =>
        keyOf('workflow_job_template', one.name, projectOfTemplate(one)),
      ),
    ];
    this.present = new Set(keys.map((key) => identityOf(key.type!, key)));
  }

  nameOf(key: Key): string {
    const isTaken = key.type === 'job_template' && this.present.has(identityOf('workflow_job_template', key));
    return isTaken ? key.name + NAME_SUFFIXES.job_template : key.name;
  }

  refer(type: string, key: Key, place: Place): void {
    const identity = identityOf(type, key);
    if (type === 'credential') {
      if (!this.credentials.has(identity)) this.credentials.set(identity, { key, places: [] });
      this.credentials.get(identity)!.places.push(place);
    } else if (!this.present.has(identity) && !this.reported.has(identity)) {
      this.reported.add(identity);
      place.note(
        `${type.replaceAll('_', ' ')} "${key.name}" is not in the file; it is looked up when a step needs it`,
      );
    }
  }
}
