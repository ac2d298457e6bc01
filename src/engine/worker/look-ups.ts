import { isLasting, messageOf, SignalboxError } from '../../workflow/errors.ts';
import { ExpressionError, type Scope } from '../../workflow/expressions/language.ts';
import { scopeOf, type Template } from '../../workflow/expressions/template.ts';
import { formatPath, type JsonObject, valueAt } from '../../workflow/json.ts';
import type { ActionContext, Store } from '../action.ts';
import { asTitle, type Seed } from '../seeds.ts';

/** Puts into a rendered input what its expressions could not know without asking the database or a service. */
export async function completeInput(
  template: Template,
  input: JsonObject,
  scope: Scope,
  context: ActionContext,
): Promise<void> {
  for (const { path, expression } of template.sites) {
    const value = await expression.lookUp?.(scope, { context, input }).catch((error: unknown) => {
      const message = `${formatPath(path)}: ${messageOf(error)}`;
      const isFinal = error instanceof ExpressionError || isLasting(error);
      throw isFinal ? new SignalboxError('invalid', message) : new Error(message);
    });
    if (value !== undefined) (valueAt(input, path.slice(1, -1)) as JsonObject)[path.at(-1)!] = value;
  }
}

/** What `lookUp` is given: the attempt, and its input so far. */
export interface Asker {
  context: ActionContext;
  input: JsonObject;
}

/** For a run that an event sets off. Its title may ask the database, but has no connections. */
export async function completeTitle(seed: Seed, store: Store): Promise<Seed> {
  const {
    facts,
    workflow: { plan },
  } = seed;
  const context = { store, facts, run: { project: plan.workflow.project ?? null } };
  const title = await plan.runTitle?.sites[0]?.expression
    .lookUp?.(scopeOf({ inputs: facts.inputs, event: facts.event }), { context, input: {} })
    .catch(() => undefined);
  return title === undefined ? seed : { ...seed, facts: { ...facts, title: asTitle(title) } };
}
