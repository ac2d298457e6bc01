import type { Snapshot } from '../../access/configuration.ts';
import { type Card, catalogueOf, sourceOf } from '../../app/workflow-cards.ts';
import { changing } from '../../app/changes/change-set.ts';
import { removeWorkflow, saveWorkflow } from '../../app/changes/workflows.ts';
import type { Db } from '../../database/database.ts';
import type { AnyKey } from '../../dialects/ascender/ids.ts';
import { readJobTemplate, showJobTemplate } from '../../dialects/ascender/job-templates.ts';
import { type Key, projectOf } from '../../dialects/ascender/keys.ts';
import { isJobTemplate, type TemplateType } from '../../dialects/ascender/templates.ts';
import { readWorkflowTemplate, showWorkflowTemplate } from '../../dialects/ascender/workflow-templates.ts';
import { checkWorkflow } from '../../workflow/check/workflow.ts';
import { rewrite } from '../../workflow/format/rewrite/rewrite.ts';
import { isFault, readSource } from '../../workflow/format/rewrite/source.ts';
import type { Workflow } from '../../workflow/format/workflow.ts';
import { InvalidError } from '../../workflow/problems.ts';
import { type Call, type Collection, type Item, notFound } from './collection.ts';
import { changedNative, showingOf, workflowFor } from './translating.ts';
import { pathOf } from './wire.ts';

export async function visibleWorkflow(
  { service, snapshot, principal }: Call,
  key: AnyKey,
): Promise<Workflow | undefined> {
  const { card } = workflowFor(await catalogueOf(snapshot), key as Key);
  return card && principal.may('view', card.project)
    ? (await service.engine.workflows.byId(card.id)).plan.workflow
    : undefined;
}

async function show(snapshot: Snapshot, workflow: Workflow): Promise<Item> {
  const showing = await showingOf(snapshot);
  return (
    isJobTemplate(workflow) ? showJobTemplate(workflow, showing) : showWorkflowTemplate(workflow, showing)
  ) as Item;
}

/** With its comments. Undefined where there are none to keep. */
async function rewritten(tx: Db, card: Card, old: Workflow, changed: Workflow): Promise<string | undefined> {
  const text = await sourceOf(tx, card.id, old);
  const source = text.includes('#') ? readSource(text) : undefined;
  return source && !isFault(source) ? rewrite(source, changed)?.text : undefined;
}

/** Every workflow is a template of one of the two types. */
export function workflows(type: TemplateType): Collection {
  const isJob = type === 'job_template';
  return {
    type,
    path: pathOf(type),
    async all({ service, snapshot, principal }) {
      const cards = (await catalogueOf(snapshot)).filter(
        (card) => isJobTemplate(card) === isJob && principal.may('view', card.project),
      );
      const items: Item[] = [];
      for (const { id } of cards) {
        items.push(await show(snapshot, (await service.engine.workflows.byId(id)).plan.workflow));
      }
      return items;
    },
    async find(call, key) {
      const workflow = await visibleWorkflow(call, key);
      return workflow && show(call.snapshot, workflow);
    },
    edit: ({ service, principal }, key, change) =>
      changing(service, principal, async (changes) => {
        const { before: snapshot, tx } = changes;
        principal.require('edit', projectOf(key as Key));
        const { card } = workflowFor(await catalogueOf(snapshot), key as Key);
        const native = card && (await service.engine.workflows.byId(card.id, tx)).plan.workflow;
        const before = native && (await show(snapshot, native));
        const after = change(before);
        if (!after) return card ? removeWorkflow(changes, card) : Promise.reject(notFound());
        const read = isJob ? readJobTemplate : readWorkflowTemplate;
        const checked = checkWorkflow(
          await changedNative(snapshot, read, { native, before, after }),
          service.registry,
        );
        if (checked.problems) throw new InvalidError(checked.problems);
        await saveWorkflow(changes, checked.plan, {
          source: native && (await rewritten(tx, card, native, checked.plan.workflow)),
        });
      }),
  };
}
