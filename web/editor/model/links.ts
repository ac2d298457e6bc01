import { type Graph, type Link, reach, type StepNode } from '../../../src/workflow/graph.ts';
import type { Json, JsonObject } from '../../../src/workflow/json.ts';
import type { Rule } from '../../graph/link-kinds.ts';
import { listOf, parentOf } from './outline.ts';
import { setStep, stepAt, withLinks } from './steps.ts';

/** An entry of `after`, as short as it can be written. */
export function writeLink(parent: string, { outcome, when, handles }: Rule): Json {
  const { operator = 'eq', value = '', ...subject } = when ?? {};
  const rest = {
    ...(outcome !== 'success' && { outcome }),
    ...(when && { when: { ...subject, ...(operator !== 'eq' && { operator }), value } }),
    ...(handles && { handles }),
  };
  return Object.keys(rest).length === 0 ? parent : { step: parent, ...rest };
}

export function addLink(data: JsonObject, graph: Graph, child: StepNode, entry: Json): JsonObject {
  const step = stepAt(data, graph, child);
  return setStep(data, graph, child, withLinks(step, [...listOf(step.after), entry]));
}

/** Without an entry, the link is removed. */
export function replaceLink(data: JsonObject, graph: Graph, link: Link, entry?: Json): JsonObject {
  const step = stepAt(data, graph, link.child);
  const entries = listOf(step.after);
  // The graph leaves out links to unknown steps, so only those from the same parent can be counted.
  const places = entries.flatMap((one, index) => (parentOf(one) === link.parent.id ? index : []));
  const place = places[link.child.incoming.filter(({ parent }) => parent === link.parent).indexOf(link)]!;
  const links = entry === undefined ? entries.toSpliced(place, 1) : entries.with(place, entry);
  return setStep(data, graph, link.child, withLinks(step, links));
}

/** Why there can be no such link. */
export function linkProblem(parent: StepNode, child: StepNode): string | undefined {
  if (parent === child) return 'A step cannot run after itself';
  if (parent.section !== child.section) return 'Finally steps link only to each other';
  return reach([child], 'down').has(parent)
    ? `That would make a cycle: ${parent.id} already runs after ${child.id}`
    : undefined;
}

/** In Ascender every link handles a failure, and a workflow that came from there should stay consistent. */
export function defaultRule(data: JsonObject, { nodes }: Graph): Rule {
  const links = nodes.flatMap(({ incoming }) => incoming);
  const allHandle = links.length > 0 && links.every(({ handles }) => handles);
  return { outcome: 'success', handles: allHandle || listOf(data.tags).includes('ascender') };
}
