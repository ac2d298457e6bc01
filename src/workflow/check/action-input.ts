import { shortActionId } from '../action-id.ts';
import type { StepNode } from '../graph.ts';
import { asText, type Path, startsWith, valueAt } from '../json.ts';
import type { Plan } from '../plan.ts';
import { parseWith, type Problem, type SchemaProblem, under, unknown } from '../problems.ts';
import { UNREADABLE } from './structure.ts';

/** A place in an input whose value is not known yet. */
export interface Unknown {
  path: Path;
  /** It will be text, whatever it says. */
  isText: boolean;
}

/** Whether a problem stands whatever the unknown values turn out to be. */
export function isCertain({ path, code, atKey }: SchemaProblem, unknowns: readonly Unknown[]): boolean {
  if (atKey) return true;
  return unknowns.every((value) => {
    if (startsWith(path, value.path)) return value.isText && code === 'invalid_type';
    return !startsWith(value.path, path) || (code !== 'custom' && code !== 'invalid_union');
  });
}

/** Checks a step's action and as much of its input as is written out. Paths start at the step. */
export function* checkActionInput(plan: Plan, node: StepNode): Generator<Problem> {
  const { step } = node;
  if (step.action === UNREADABLE) return;
  const { action, input } = plan.step(node);
  if (!action) {
    const known = [...plan.registry.actions.keys()].map((id) =>
      step.action.includes('@') ? id : shortActionId(id),
    );
    yield { path: ['action'], message: unknown('action', step.action, known) };
    return;
  }
  for (const [key, advice] of Object.entries(action.literal ?? {})) {
    if (advice === null || !plan.language.looksRendered(asText(valueAt(step.input, [key]) ?? ''))) continue;
    yield { path: ['input', key], message: `is never rendered, so that input cannot become code; ${advice}` };
  }
  const unknowns = [
    ...input.sites.map(({ path, expression }) => ({ path: path.slice(1), isText: !expression.isLone })),
    ...input.problems.map(({ path }) => ({ path: path.slice(1), isText: false })),
  ];
  const { problems = [] } = parseWith(action.input, step.input ?? {});
  yield* under(
    ['input'],
    problems.filter((problem) => isCertain(problem, unknowns)),
  );
}
