import type { Graph } from '../graph.ts';
import { type Caller, WHOLE } from './records.ts';

/** `deploy[3]/health`: a step or an item, after the steps that called its run. */
export function stepPath(callers: readonly Caller[], step: string, item: number): string {
  return [...callers, { step, item }]
    .map((part) => (part.item === WHOLE ? part.step : `${part.step}[${part.item}]`))
    .join('/');
}

export interface StepName {
  step: string;
  item?: number;
}

export function parseStepName(name: string): StepName {
  const [, step, item] = /^(.*)\[(\d{1,5})\]$/.exec(name) ?? [];
  return step === undefined ? { step: name } : { step, item: Number(item) };
}

/** An id that only looks like an item's name is still that step's. */
export function stepNameIn({ byId }: Graph, name: string): StepName {
  return byId.has(name) ? { step: name } : parseStepName(name);
}

export function parseStepPath(path: string): StepName[] {
  return path.split('/').map(parseStepName);
}
