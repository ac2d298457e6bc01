import type { Snapshot } from '../../access/configuration.ts';
import { documentsOf } from '../../access/documents.ts';
import { type Card, catalogueOf } from '../../app/workflow-cards.ts';
import { showingAmong } from '../../dialects/ascender/export.ts';
import { type Key, projectOf } from '../../dialects/ascender/keys.ts';
import { carryOver } from '../../dialects/ascender/merge.ts';
import { Place } from '../../dialects/ascender/place.ts';
import type { Showing } from '../../dialects/ascender/showing.ts';
import { isJobTemplate, NAME_SUFFIXES, type TemplateType } from '../../dialects/ascender/templates.ts';
import type { Json } from '../../workflow/json.ts';
import { InvalidError, type Problem } from '../../workflow/problems.ts';
import type { Item } from './collection.ts';

export function showingOf(snapshot: Snapshot): Promise<Showing> {
  return snapshot.remember('ascender', async () =>
    showingAmong(await catalogueOf(snapshot), await documentsOf(snapshot, 'Connection')),
  );
}

/** The workflow that a template is, or else the name that it would get. */
export function workflowFor(cards: readonly Card[], key: Key): { name: string; card?: Card } {
  const suffixed = key.name + NAME_SUFFIXES[key.type as TemplateType];
  const namesakes = cards.filter(
    ({ project, name }) => project === (projectOf(key) ?? null) && [key.name, suffixed].includes(name),
  );
  const card = namesakes.find((one) => isJobTemplate(one) === (key.type === 'job_template'));
  return {
    name: card?.name ?? (namesakes.some(({ name }) => name === key.name) ? suffixed : key.name),
    card,
  };
}

/** A native document with the change that was made to it as an object of Ascender's. */
export async function changedNative(
  snapshot: Snapshot,
  read: (item: never, place: Place) => object | undefined,
  { native, before, after }: { native?: object; before?: Item; after: Item },
): Promise<Json> {
  const cards = await catalogueOf(snapshot);
  const translate = (item: Item): { document?: Json; problems: Problem[]; notes: Problem[] } => {
    const [problems, notes]: [Problem[], Problem[]] = [[], []];
    const nameOf = (key: Key): string => workflowFor(cards, key).name;
    const document = read(item as never, new Place({ problems, notes, nameOf, refer: () => undefined }));
    return { document: document as Json | undefined, problems, notes };
  };
  const { document, problems, notes } = translate(after);
  if (problems.length > 0 || !document) throw new InvalidError(document ? problems : notes);
  return carryOver(native as Json | undefined, before && translate(before).document, document)!;
}
