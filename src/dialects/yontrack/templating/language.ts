import type { Asker } from '../../../engine/worker/look-ups.ts';
import { isLasting, messageOf } from '../../../workflow/errors.ts';
import {
  type Expression,
  ExpressionError,
  type ExpressionLanguage,
  type Scope,
} from '../../../workflow/expressions/language.ts';
import { asText, type Json, type JsonObject } from '../../../workflow/json.ts';
import { LIMITS } from '../../../workflow/limits.ts';
import { closest, unknown } from '../../../workflow/problems.ts';
import { placeholder } from '../../../workflow/rules/placeholder.ts';
import { nativeEvent, theirEvent } from '../events.ts';
import { sinceLastDeployment, sinceVersionInFile } from './changelogs.ts';
import { ENTITY_SOURCES } from './entities.ts';
import { deploymentId, eventValue, FUNCTIONS, nameOfDeployment } from './functions.ts';
import { nodeOutput } from './outputs.ts';
import { after, Lack, Reading, settled, type Source, type Value } from './reading.ts';
import { type Renderer, RENDERER_IDS, type RendererId, rendererOf } from './renderers.ts';
import { pick, refuse, split, Term } from './syntax.ts';

const withFields =
  (fields: Record<string, Source>, alone?: string): Source =>
  (reading) => {
    const { key, field = alone ?? refuse(`name one of its fields: ${Object.keys(fields).join(', ')}`) } =
      reading.term;
    return pick(key === '#' ? 'function' : `field of ${key}`, field, fields)(reading);
  };

const ofRun =
  (field: string): Source =>
  ({ scope, out }) =>
    out.text(
      asText(scope.read(['run', field], true) ?? refuse('it is not known before the run has started')),
    );

/** In the text of a version bump, what the node itself was given. */
const ofBump =
  (key: string): Source =>
  ({ out }) =>
  ({ input }) =>
    Promise.resolve(
      out.text(
        asText(input[key] ?? refuse('it is known only in the pull request of an auto-versioning node')),
      ),
    );

const KEYS: Record<string, Source> = {
  ...ENTITY_SOURCES,
  '#': withFields(FUNCTIONS),
  workflow: nodeOutput,
  workflowInfo: withFields({ start: ofRun('createdAt') }),
  workflowInstanceId: ofRun('id'),
  notificationRecordId:
    () =>
    ({ context }) =>
      Promise.resolve(context.facts.origin.dispatch ?? refuse('no notification set off the run')),
  slotPipelineId: (reading) => reading.out.text(deploymentId(reading)),
  slotWorkflowId: ofRun('workflow'),
  deployment: withFields(
    {
      link: (reading) => reading.link(nameOfDeployment(reading), { deployment: reading.need('deployment') }),
      name: (reading) => reading.out.text(nameOfDeployment(reading)),
      id: (reading) => reading.out.text(reading.need('deployment')),
      number: (reading) => String(reading.need('number')),
      changelog: sinceLastDeployment,
      semanticChangelog: sinceLastDeployment,
    },
    'link',
  ),
  sourceProject: ENTITY_SOURCES.project!,
  targetProject: ofBump('project'),
  targetBranch: ofBump('branch'),
  VERSION: ofBump('version'),
  av: withFields({ changelog: sinceVersionInFile, semanticChangelog: sinceVersionInFile }),
};

const plainValue: Source = (reading) => {
  const { key, field } = reading.term;
  const meant = closest(key, Object.keys(KEYS));
  const value = eventValue(reading, key === 'PROMOTION' ? 'PROMOTION_LEVEL' : key);
  if (value === undefined) {
    return meant === undefined ? reading.lack(`value ${key}`) : refuse(unknown('name', key, [meant]));
  }
  return field === undefined
    ? reading.out.text(value)
    : refuse(`${key} is a plain value, which has no fields`);
};

type Render = (renderer: Renderer) => Value;

const FILTERS: Record<string, (render: Render, id: RendererId) => Value> = {
  uppercase: (render, id) => render(rendererOf(id, (text) => text.toUpperCase())),
  lowercase: (render, id) => render(rendererOf(id, (text) => text.toLowerCase())),
  urlencode: (render) =>
    after([render(rendererOf('text'))], (text = '') => new URLSearchParams({ '': text }).toString().slice(1)),
  strong: (render, id) =>
    after([render(rendererOf(id))], (markup = '') => markup && rendererOf(id).strong(markup)),
};

function valueOf(source: string, scope: Scope, id: RendererId, depth = 0): Value {
  if (depth > LIMITS.dataDepth) refuse('it is nested too deeply');
  const term = new Term(source);
  const inner = (nested: string): Value => valueOf(nested, scope, 'text', depth + 1);
  const read = Object.hasOwn(KEYS, term.key) ? KEYS[term.key]! : plainValue;
  const render: Render = (out) => read(new Reading(scope, term, out, inner));
  return term.filter === undefined
    ? render(rendererOf(id))
    : pick('filter', term.filter, FILTERS)(render, id);
}

function blamed(source: string, error: unknown): Error {
  const message = `cannot render \${${source}}: ${messageOf(error)}`;
  const isFinal = error instanceof ExpressionError || isLasting(error);
  return isFinal ? new ExpressionError(message) : new Error(message);
}

function renderTerm(source: string, scope: Scope, id: RendererId): Value {
  try {
    const value = valueOf(source, scope, id);
    return typeof value === 'string'
      ? value
      : (asker) => settled(value, asker).catch((error: unknown) => Promise.reject(blamed(source, error)));
  } catch (error) {
    // A dry run that is given no event still shows all else.
    if (error instanceof Lack && scope.isRehearsal && !scope.read(['event'], true)) {
      return placeholder(['event', source]);
    }
    throw blamed(source, error);
  }
}

/** As a whole text, it is the event in Yontrack's shape. */
export const WHOLE_EVENT = '${#.event}';

function compile(text: string): Expression | undefined {
  if (!text.includes('${') && !text.includes('$$')) return undefined;
  if (text === WHOLE_EVENT) {
    const evaluate = (scope: Scope): Json =>
      theirEvent(nativeEvent((scope.read(['event'], true) ?? {}) as JsonObject));
    return { references: [], isLone: true, evaluate };
  }
  const id = RENDERER_IDS.find((one) => text.startsWith(`\${@${one}}`));
  const { literals, terms } = split(id === undefined ? text : text.slice(`\${@${id}}`.length));
  const valuesIn = (scope: Scope): Value[] => terms.map((source) => renderTerm(source, scope, id ?? 'text'));
  return {
    references: [],
    isLone: false,
    // What must be looked up stays as it was written, until then.
    evaluate: (scope) =>
      String.raw(
        { raw: literals },
        ...valuesIn(scope).map((value, index) => (typeof value === 'string' ? value : `\${${terms[index]}}`)),
      ),
    async lookUp(scope, asker) {
      const values = valuesIn(scope);
      if (values.every((value) => typeof value === 'string')) return undefined;
      return String.raw(
        { raw: literals },
        ...(await Promise.all(values.map((value) => settled(value, asker as Asker)))),
      );
    },
  };
}

export const yontrackTemplates: ExpressionLanguage = {
  compile,
  looksRendered: (text) => /(?<!\$)\$\{(workflow|build|project|branch)\b/.test(text),
  readEvent: nativeEvent,
};

/** The terms that cannot be rendered whatever the event, given the ids of the workflow's nodes. */
export function faultsIn(text: string, ids: ReadonlySet<string>): string[] {
  const scope: Scope = {
    isRehearsal: true,
    read: ([root, id = '', field, key]) => {
      if (root === 'run') return id === 'url' ? undefined : new Date(0).toISOString();
      if (root !== 'steps' || !ids.has(id)) return undefined;
      return field === 'status' ? 'succeeded' : key === undefined ? {} : placeholder([root, id]);
    },
  };
  return split(text).terms.flatMap((source) => {
    try {
      renderTerm(source, scope, 'text');
      return [];
    } catch (error) {
      return messageOf(error);
    }
  });
}
