import { z } from 'zod';
import { slotIn } from '../../delivery/names.ts';
import { unknown } from '../../workflow/problems.ts';
import type { Draft } from './draft.ts';
import { later, listOf, maybe, truth, whole, words } from './fields.ts';
import type { Place, Traced } from './place.ts';
import { slotWorkflowOf } from './workflow.ts';

const names = listOf(words).optional();

const rule = <Shape extends z.ZodRawShape>(
  shape: Shape,
  native: (config: z.output<z.ZodObject<Shape>>) => object,
): z.ZodType<object> => z.strictObject(shape).transform(native);

const RULES = new Map(
  Object.entries({
    promotion: rule({ promotion: words }, (config) => config),
    branchPattern: rule(
      { includes: names, excludes: names, lastBranchOnly: truth.optional() },
      ({ includes = [], excludes, lastBranchOnly }) => ({
        branches: { includes, excludes, lastOnly: lastBranchOnly },
      }),
    ),
    environment: rule({ environmentName: words, qualifier: maybe }, ({ environmentName, qualifier }) => ({
      deployedIn: slotIn(environmentName, qualifier),
    })),
    manual: rule({ message: words, users: names, groups: names }, (approval) => ({ approval })),
  }),
);

function ruleOf(place: Place): Traced[] {
  const given = place.read(
    z.strictObject({ name: maybe, description: maybe, ruleId: words, ruleConfig: later }),
  );
  if (!given) return [];
  const { ruleId, name: own = ruleId, description } = given;
  const schema = RULES.get(ruleId);
  if (!schema) place.at('ruleId').refuse(unknown('rule', ruleId, RULES.keys()));
  const config = schema && place.at('ruleConfig').read(schema);
  return config ? [place.as({ name: place.at('name').as(own), description, ...config })] : [];
}

function addSlots(place: Place, draft: Draft, source: string): void {
  const given = place.read(
    z.strictObject({ project: maybe, qualifier: maybe, description: maybe, environments: later }),
  );
  if (!given) return;
  const { project, qualifier } = given;
  const managedBy = qualifier === undefined ? source : `${source} ${qualifier}`;
  draft.replaces.push({ kind: 'Slot', project, managedBy });
  for (const slot of place.at('environments').items()) {
    const own = slot.read(
      z.strictObject({ name: words, description: maybe, admissionRules: later, workflows: later }),
    );
    const rules = slot.at('admissionRules').items().flatMap(ruleOf);
    const workflows = slot
      .at('workflows')
      .items()
      .flatMap((item) => {
        const translated = slotWorkflowOf(item, { draft, project });
        return translated ? item.as(translated) : [];
      });
    if (!own) continue;
    const { description = given.description } = own;
    draft.add('Slot', slot, {
      name: slot.at('name').as(slotIn(own.name, qualifier)),
      project,
      description,
      rules,
      workflows,
      managedBy,
    });
  }
}

/** `source` names the kind of file, whose next version replaces the slots of this one. */
export function addEnvironments(place: Place, draft: Draft, source: string): void {
  place.only('keepEnvironments', 'environments', 'slots');
  if (place.at('keepEnvironments').read(truth.optional()) === false) {
    draft.replaces.push({ kind: 'Environment' });
  }
  for (const item of place.at('environments').items()) {
    const given = item.read(
      z.strictObject({
        name: words,
        order: whole.optional(),
        description: maybe,
        tags: names,
        image: maybe,
      }),
    );
    if (!given) continue;
    const { image, ...fields } = given;
    if (image !== undefined) item.at('image').note('is left out');
    draft.add('Environment', item, { ...fields, name: item.at('name').as(fields.name) });
  }
  for (const item of place.at('slots').items()) addSlots(item, draft, source);
}
