import { expect, it } from 'vitest';
import { done, failed, waiting } from '../../../src/app/index.ts';
import { call, probe, stepOf } from '../../support/lab.ts';

const CANARY = /canary/i;

export default function secrets(lab) {
  /** All that can be read of a run and its children, and all that was told of them. */
  async function watching(work) {
    const events = [];
    const unsubscribe = lab.signalbox.subscribe((event) => events.push(event));
    const run = await work().finally(unsubscribe);
    const ids = [...new Set(events.map((event) => event.run))];
    const read = await Promise.all(
      ids.flatMap((id) => ['get', 'wait', 'logs', 'audit'].map((method) => lab.signalbox[method](id))),
    );
    return { run, shown: JSON.stringify([events, read, await lab.dump(ids)]) };
  }

  const leak = (seen) => (context, value) => {
    seen.push(value);
    context.log.line(`using ${value} as ${Buffer.from(value).toString('base64')}`);
    if (context.attempt === 1) throw new Error(`refused ${value}`);
    return context.wake
      ? done({ outputs: { echo: value }, artifacts: { [value]: [value] } })
      : waiting({ until: 0, state: value, reason: value });
  };
  const retry = { max: 1, delay: '0s' };

  it.each([
    ['a secret input', '{{inputs.token}}', 'input-canary-17'],
    ['a stored secret', '{{secrets.STORED}}', 'stored-canary-91'],
  ])('masks %s everywhere, while later steps and children get its value', async (_, value, secret) => {
    const seen = [];
    const child = await lab.define({
      inputs: [{ id: 'plain' }],
      steps: [probe('c', leak(seen), { value: '{{inputs.plain}}', retry })],
      outputs: { back: '{{steps.c.outputs.echo}}' },
    });
    const workflow = {
      inputs: [{ id: 'token', secret: true }],
      steps: [
        probe('a', leak(seen), { value, retry }),
        call('sub', child, { after: ['a'], inputs: { plain: '{{steps.a.outputs.echo}}' } }),
        probe('b', leak(seen), {
          after: ['sub'],
          each: ['{{steps.sub.outputs.back}}'],
          value: '{{item}}',
          retry,
          concurrency: { key: '{{item}}' },
        }),
      ],
      outputs: { echo: 'is {{steps.a.outputs.echo}}' },
    };
    const { run, shown } = await watching(() => lab.run(workflow, { inputs: { token: 'input-canary-17' } }));
    expect(seen).toEqual(Array(9).fill(secret));
    expect([run.status, run.inputs, run.outputs]).toEqual([
      'succeeded',
      { token: '***' },
      { echo: 'is ***' },
    ]);
    expect(shown).toContain('using *** as ***');
    expect(shown).not.toMatch(CANARY);
  });

  it('masks secret outputs, even in the log of the step that makes them, and after a resume', async () => {
    const seen = [];
    function mint({ log }) {
      log.line('minted output-canary-5');
      return done({
        outputs: { token: 'output-canary-5', id: 7 },
        artifacts: { key: { pem: 'artifact-canary-6' } },
      });
    }
    const use = (_, value) => (seen.push(value) === 1 ? failed(`refused ${value}`) : { value });
    const steps = [
      probe('mint', mint, { secretOutputs: ['token', 'key'] }),
      probe('use', use, { after: ['mint'], value: '{{steps.mint.outputs.token}} {{artifacts.key.pem}}' }),
    ];
    const { run, shown } = await watching(async () =>
      lab.ended(await lab.signalbox.resume((await lab.run(steps)).id)),
    );
    expect(seen).toEqual(Array(2).fill('output-canary-5 artifact-canary-6'));
    expect(stepOf(run, 'mint').outputs).toEqual({ token: '***', id: 7 });
    expect(shown).toContain('minted ***');
    expect(shown).not.toMatch(CANARY);
  });

  it('masks a secret that reaches the log in pieces, or at the cut of a long line', async () => {
    function dribble({ log }, value) {
      for (const letter of value) log.write(letter);
      for (let piece = 0; piece < 20_000; piece++) {
        log.write(`${value.slice(7)}-${value.slice(0, 7)}`.slice(piece === 0 ? 9 : 0));
      }
      log.write(value.slice(7));
    }
    const { shown } = await watching(() => lab.run([probe('a', dribble, { value: '{{secrets.STORED}}' })]));
    expect(shown).toContain('***-***-***');
    expect(/canary|stored-/.exec(shown)?.[0]).toBeUndefined();
  });

  it('finds a secret output by its dotted path, and keeps no outputs if a name finds nothing', async () => {
    const mint = ({ log }) => (
      log.line('output-canary-5'),
      { body: { token: 'output-canary-5', scope: 'all' } }
    );
    const run = await lab.run([probe('dotted', mint, { secretOutputs: ['body.token'] })]);
    expect(run.steps[0].outputs).toEqual({ body: { token: '***', scope: 'all' } });
    const mistyped = await lab.run([probe('a', mint, { secretOutputs: ['token'] })]);
    expect(mistyped.steps[0]).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('secretOutputs names "token"'),
    });
    expect(JSON.stringify(mistyped)).not.toMatch(CANARY);
    expect(await lab.signalbox.logs(mistyped.id)).toMatchObject([
      { text: expect.stringMatching(/^The output is left out[^\n]*\n$/) },
    ]);
  });

  it('masks what the case helpers and a URL make of a secret input', async () => {
    const show = (_, value) => ({ value, path: new URL(`https://example.test/${value[0]}`).pathname });
    const value = ['{{inputs.pin}}', '{{snake inputs.pin}}', '{{kebab inputs.pin}}', '{{camel inputs.pin}}'];
    const run = await lab.run(
      { inputs: [{ id: 'pin', secret: true }], steps: [probe('a', show, { value })] },
      { inputs: { pin: 'pässWord@Home#1' } },
    );
    expect(run.steps[0].outputs).toEqual({ value: Array(4).fill('***'), path: '/***' });
  });
}
