import { z } from 'zod';
import { choiceProblems, choiceSchema, choicesOf } from '../../actions/http/choices.ts';
import {
  type Card,
  cardFor,
  cardSchema,
  catalogueOf,
  sourceOf,
  versionsOf,
} from '../../app/workflow-cards.ts';
import { changing } from '../../app/changes/change-set.ts';
import { removeWorkflow } from '../../app/changes/workflows.ts';
import { pageOf } from '../../database/page.ts';
import { SignalboxError } from '../../workflow/errors.ts';
import { jsonObject, name } from '../../workflow/format/fields.ts';
import { workflowSchema } from '../../workflow/format/workflow.ts';
import { resolveInputs } from '../../workflow/inputs.ts';
import { InvalidError, under, unknown } from '../../workflow/problems.ts';
import { byKey, byName, byNumber, inProject, named, pageByKey, pageSchema, whole } from '../parameters.ts';
import { route } from '../route.ts';

const view = ({ id: _, ...card }: Card): z.output<typeof cardSchema> => card;

const mentions = ({ name: own, title, description, tags }: Card, words: string): boolean =>
  words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => [own, title, description, ...tags].join('\n').toLowerCase().includes(word));

export const workflowRoutes = [
  route({
    at: 'GET /api/v1/workflows',
    summary: 'List workflows',
    access: 'signed-in',
    query: inProject.extend({ tag: name.optional(), search: name.optional(), ...byKey }),
    reply: pageSchema(cardSchema),
    async handle({ snapshot, principal, query }) {
      const { project, tag, search = '' } = query;
      const cards = (await catalogueOf(snapshot)).filter(
        (card) =>
          principal.may('view', card.project) &&
          (project ?? card.project) === card.project &&
          (tag === undefined || card.tags.includes(tag)) &&
          mentions(card, search),
      );
      return pageByKey(cards.map(view), byName, query);
    },
  }),
  route({
    at: 'GET /api/v1/workflows/:name',
    summary: 'A workflow, parsed and as it was written',
    access: 'view',
    params: named,
    query: inProject.extend({ version: whole(1, 2 ** 31 - 2).optional() }),
    reply: cardSchema.extend({ definition: workflowSchema, source: z.string() }),
    async handle({ service: { db, engine }, snapshot, principal, params, query }) {
      const current = await cardFor(snapshot, principal, 'view', { ...params, ...query });
      const { version = current.version } = query;
      const [card] = await versionsOf(db, current, version + 1, 1);
      if (card?.version !== version) {
        throw new SignalboxError('not-found', `Workflow "${params.name}" has no version ${version}`);
      }
      const definition = (await engine.workflows.byId(card.id)).plan.workflow;
      return { ...view(card), definition, source: await sourceOf(db, card.id, definition) };
    },
  }),
  route({
    at: 'GET /api/v1/workflows/:name/versions',
    summary: "A workflow's versions, newest first",
    access: 'view',
    params: named,
    query: inProject.extend(byNumber),
    reply: pageSchema(cardSchema),
    async handle({
      service: { db },
      snapshot,
      principal,
      params,
      query: { project, limit, cursor = Infinity },
    }) {
      const card = await cardFor(snapshot, principal, 'view', { ...params, project });
      const versions = await versionsOf(db, card, Math.min(Number(cursor), card.version + 1), limit + 1);
      return pageOf(versions.map(view), limit, ({ version }) => String(version));
    },
  }),
  route({
    at: 'DELETE /api/v1/workflows/:name',
    summary: 'Delete a workflow and its triggers. Its runs stay, and go on',
    access: 'edit',
    params: named,
    query: inProject,
    handle: ({ service, principal, params, query }) =>
      changing(service, principal, async (changes) =>
        removeWorkflow(changes, await cardFor(changes.before, principal, 'edit', { ...params, ...query })),
      ),
  }),
  route({
    at: 'POST /api/v1/workflows/:name/inputs/:input/options',
    summary: "The choices that an input's API offers, given the inputs before it",
    access: 'launch',
    params: named.extend({ input: name }),
    query: inProject,
    body: z.strictObject({ inputs: jsonObject.default({}) }),
    reply: pageSchema(choiceSchema),
    async handle({ service, snapshot, principal, params, query, body }) {
      const card = await cardFor(snapshot, principal, 'launch', { name: params.name, ...query });
      const { plan } = await service.engine.workflows.byId(card.id);
      const inputs = plan.workflow.inputs ?? [];
      const input = inputs.find(({ id, options }) => id === params.input && options);
      if (!input) {
        throw new SignalboxError(
          'not-found',
          unknown(
            'input with options',
            params.input,
            inputs.flatMap(({ id, options }) => (options ? id : [])),
          ),
        );
      }

      // What goes into the path must be valid, or a launcher could have the connection fetch anything.
      const earlier = inputs.slice(0, inputs.indexOf(input));
      const { values, problems, missing } = resolveInputs({ inputs: earlier }, body.inputs, plan.language);
      const wrong = problems.filter(({ atKey, path }) => !atKey && !missing.some(({ id }) => id === path[0]));
      const vault = await service.vaultOf(plan.workflow.project);
      const refusals = wrong.length > 0 ? wrong : await choiceProblems(vault, plan, values, new Map());
      if (refusals.length > 0) throw new InvalidError(under(['inputs'], refusals));
      return { items: await choicesOf(vault, plan, input, values), next: null };
    },
  }),
];
