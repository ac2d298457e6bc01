import { it } from 'vitest';
import { expectErrors, HEAD, withSteps } from './files.ts';

const SET = 'steps: [{ id: a, action: set }]\n';
const triggered = (trigger: string, rest = '') => `${HEAD}${rest}triggers: [${trigger}]\n${SET}`;

it.each([
  [triggered("{ cron: ▸'61 * * * *' }"), 'is not a cron pattern'],
  [triggered("{ cron: ▸'0 0 31 2 *' }"), 'never fires'],
  [triggered("{ cron: ▸'0 0 2 * * * 2020' }"), 'must have five fields'],
  [triggered("{ cron: ▸'02:30' }"), 'such as "30 2 * * *"'],
  [triggered("{ cron: '0 2 * * *', timezone: ▸Paris }"), 'must be a time zone'],
  [triggered("▸{ cron: '0 2 * * *', event: run.failed }"), 'needs one of'],
  [triggered('{ event: ▸run.faild }'), 'did you mean "run.failed"?'],
  [triggered("{ webhook: { type: token, secret: ▸'{{secrets.HOOK}}' } }"), 'without braces'],
  [
    triggered('{ event: run.failed, inputs: { ▸tga: v1 } }', 'inputs: [{ id: tag }]\n'),
    'did you mean "tag"?',
  ],
  [
    triggered('▸{ event: run.failed }', 'inputs: [{ id: tag, required: true }]\n'),
    'requires the input "tag"',
  ],
  [
    triggered('{ event: run.failed, inputs: { pin: ▸abc } }', 'inputs: [{ id: pin, secret: true }]\n'),
    'stored in the clear',
  ],
  [
    triggered("{ event: run.failed, inputs: { a: ▸'{{secrets.A}}' } }", 'inputs: [{ id: a }]\n'),
    "only in a step's input",
  ],
  [`${HEAD}source: ▸{ ref: main }\n${SET}`, 'needs one of "repo", "url" and "name"'],
  [`${HEAD}source: { url: ▸'https://token@example.test/r.git' }\n${SET}`, 'must not hold credentials'],
  [`${HEAD}source: { repo: a/b, ref: ▸'{{inputs.ref}}' }\n${SET}`, 'unknown input "ref"'],
  [
    `${HEAD}inputs: [{ id: a, options: { connection: c, path: ▸'/{{inputs.b}}' } }, { id: b }]\n${SET}`,
    'must be declared before',
  ],
  [
    withSteps('id: a, action: shell, input: { script: x }, files: [▸../up]'),
    'must stay inside the workspace',
  ],
  [withSteps('id: a, action: set, ▸files: [out]'), 'only a step that runs code'],
  [withSteps('id: a, action: callback, ▸each: [1]'), 'has one URL'],
  [
    withSteps("id: a, action: set, input: { outputs: { to: ▸'{{callbacks.a.url}}' } }"),
    'unknown callback step "a"',
  ],
  [
    withSteps('id: a, action: workflow, input: { name: other }, ▸secretOutputs: [token]'),
    'declare it on the step that makes the value',
  ],
])('refuses %s', (text, message) => expectErrors(text, [message]));
