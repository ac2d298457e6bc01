// Changes to a workflow as it is written: each takes its data and gives new data.
import { type Graph, pathOf, type Section, type StepNode } from '../../../src/workflow/graph.ts';
import {
  isObject,
  type Json,
  type JsonObject,
  mapTexts,
  mapValues,
  valueAt,
} from '../../../src/workflow/json.ts';
import { withKey } from '../../forms/keys.ts';
import { listOf, parentOf, SECTIONS } from './outline.ts';

export function stepAt(data: JsonObject, graph: Graph, node: StepNode): JsonObject {
  const step = valueAt(data, pathOf(graph, node));
  return isObject(step) ? step : {};
}

export function setStep(data: JsonObject, graph: Graph, node: StepNode, step: JsonObject): JsonObject {
  const [section, index] = pathOf(graph, node);
  return { ...data, [section]: listOf(data[section]).with(index, step) };
}

function setSection(data: JsonObject, section: Section, steps: Json[]): JsonObject {
  const isLeftOut = section === 'finally' && steps.length === 0;
  return withKey(data, section, isLeftOut ? undefined : steps, ['name', ...SECTIONS]);
}

export function addStep(data: JsonObject, section: Section, step: JsonObject): JsonObject {
  return setSection(data, section, [...listOf(data[section]), step]);
}

export function withLinks(step: JsonObject, links: Json[]): JsonObject {
  return withKey(step, 'after', links.length > 0 ? links : undefined, ['id', 'title', 'action', 'after']);
}

/** Changes the `after` of each step that links to this id. */
function mapChildren(data: JsonObject, id: string, change: (links: Json[]) => Json[]): JsonObject {
  const isChild = (step: Json): step is JsonObject =>
    isObject(step) && listOf(step.after).some((link) => parentOf(link) === id);
  return mapValues(data, (value, key) =>
    SECTIONS.includes(key as Section) && Array.isArray(value)
      ? value.map((step) => (isChild(step) ? withLinks(step, change(listOf(step.after))) : step))
      : value,
  );
}

/** Its links go with it. */
export function removeStep(data: JsonObject, graph: Graph, node: StepNode): JsonObject {
  const [section, index] = pathOf(graph, node);
  const rest = setSection(data, section, listOf(data[section]).toSpliced(index, 1));
  return mapChildren(rest, node.id, (links) => links.filter((link) => parentOf(link) !== node.id));
}

const EXPRESSION = /\{\{.*?\}\}/gs;
/** Quoted text is matched only to be passed over. */
const REFERENCE =
  /"[^"]*"|'[^']*'|(?<=[\s({~]|@root\.|\.\.\/)(steps|callbacks)\.(?:\[([^\]]*)\]|([^\s.)}~]+))/g;

function renameInExpressions(value: Json, from: string, to: string): Json {
  const segment = /^[a-z_][\w-]*$/i.test(to) ? to : `[${to}]`;
  return mapTexts(value, (text) =>
    text.replace(EXPRESSION, (expression) =>
      expression.replace(REFERENCE, (whole, root: string, bracketed?: string, plain?: string) =>
        (bracketed ?? plain) === from ? `${root}.${segment}` : whole,
      ),
    ),
  );
}

/** Links and expressions follow. */
export function renameStep(data: JsonObject, graph: Graph, node: StepNode, id: string): JsonObject {
  const renamed = setStep(data, graph, node, withKey(stepAt(data, graph, node), 'id', id, ['id']));
  const linked = mapChildren(renamed, node.id, (links) =>
    links.map((link) => (parentOf(link) !== node.id ? link : isObject(link) ? { ...link, step: id } : id)),
  );
  return data.expressions === 'none' ? linked : (renameInExpressions(linked, node.id, id) as JsonObject);
}

export function idProblem({ byId }: Graph, id: string, own?: string): string | undefined {
  if (id.trim() === '') return 'A step needs an ID';
  return id !== own && byId.has(id) ? 'Another step has this ID' : undefined;
}

/** `http`, then `http-2`, and so on. */
export function freeId({ byId }: Graph, action: string): string {
  const stem = action.replace(/@.*/, '').replace(/\W+/g, '-');
  let id = stem;
  for (let count = 2; byId.has(id); count++) id = `${stem}-${count}`;
  return id;
}

/** Of the input, what the other action takes too is kept. */
export function withAction(step: JsonObject, action: { id: string; input: JsonObject }): JsonObject {
  const entries = Object.entries(isObject(step.input) ? step.input : {});
  const kept = entries.filter(([key]) => valueAt(action.input, ['properties', key]) !== undefined);
  const changed = withKey(step, 'action', action.id, ['id', 'title', 'action']);
  return withKey(changed, 'input', kept.length > 0 ? Object.fromEntries(kept) : undefined, []);
}
