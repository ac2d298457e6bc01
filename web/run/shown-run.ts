import type { Graph, StepNode } from '../../src/workflow/graph.ts';
import { stepNameIn } from '../../src/workflow/rules/step-path.ts';
import type { RunContext, RunSummary } from '../api/types.ts';
import type { RunProgress } from './progress.ts';

/** All that the parts of a run's page share. */
export interface ShownRun {
  summary: RunSummary;
  progress: RunProgress;
  context: RunContext;
  graph: Graph;
  /** Opens a step, or `step[3]` for an item. */
  select: (name: string | undefined) => void;
}

export interface Selection {
  name: string;
  node: StepNode;
  item?: number;
}

export function selectionIn(graph: Graph, name = ''): Selection | undefined {
  const { step, item } = stepNameIn(graph, name);
  const node = graph.byId.get(step);
  return node && { name, node, item };
}
