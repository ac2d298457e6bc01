import { describe, expect, it } from 'vitest';
import { defineAction, z } from '../../src/app/index.ts';
import { newDatabase, SECRET_KEY } from '../support/databases.ts';
import { tempFolder } from '../support/folders.ts';
import { call, gate, labOn, probe, statuses, stepOf } from '../support/lab.ts';
import { startNode } from '../support/processes.ts';
import { describeWith } from '../support/programs.ts';

const INTERRUPTED = 'Interrupted: the Signalbox process running this step stopped';
const retry = { max: 1, delay: '0s' };
const onFailureOf = (step) => ({ id: 'alert', action: 'set', after: [{ step, outcome: 'failure' }] });

/** The doomed engine's actions, as a survivor has them: they end at once. */
const actions = ['hang', 'repeatable-hang'].map((id) =>
  defineAction({
    id,
    repeatable: id !== 'hang',
    description: 'Ends at once.',
    input: z.object({}),
    output: z.object({}),
    handler: () => ({}),
  }),
);

async function startDoomed(location, ...workflows) {
  const doomed = startNode(['test/support/doomed-engine.js', location, JSON.stringify(workflows)], {
    env: { SIGNALBOX_SECRET_KEY: SECRET_KEY },
  });
  const [, id] = await doomed.printed(/started (\S+)/);
  for (const step of workflows.flatMap(({ steps }) => steps)) {
    if (step.action.endsWith('hang')) await doomed.printed(new RegExp(`entered ${step.id}`));
  }
  return { ...doomed, id, kill: () => (doomed.child.kill('SIGKILL'), doomed.exited) };
}

function afterAKill(locate) {
  it('fails the executing steps, repeats only what is safe to, and goes on as the launcher', async () => {
    const location = await locate();
    const steps = [
      { id: 'before', action: 'set' },
      { id: 'unsafe', action: 'hang', after: ['before'], retry },
      { id: 'safe', action: 'repeatable-hang', after: ['before'], retry },
      { id: 'labelled', action: 'set', runsOn: 'elsewhere' },
      { id: 'asking', action: 'approval' },
      onFailureOf('unsafe'),
    ];
    const { id, kill } = await startDoomed(location, {
      name: 'doomed',
      steps,
      finally: [{ id: 'last', action: 'set' }],
    });
    await kill();

    const heir = await labOn(location, { actions, staleAfter: '500ms', labels: ['elsewhere'] });
    expect(stepOf(await heir.untilStep(id, 'alert', 'succeeded'), 'asking').status).toBe('waiting');
    await heir.signalbox.approve(id, 'asking', { by: 'ops' });
    const run = await heir.ended(id);
    expect(run.steps.map(({ attempts }) => attempts.map(({ error }) => error))).toEqual([
      [null],
      [INTERRUPTED],
      [INTERRUPTED, null],
      [null],
      [null],
      [null],
      [null],
    ]);
    expect(run.error).toBe(`Step "unsafe" failed: ${INTERRUPTED}`);
    expect((await heir.results(id)).map(({ actor }) => actor)).toEqual(Array(7).fill('launcher'));
    expect((await heir.ended(await heir.signalbox.resume(id))).status).toBe('succeeded');
  });

  it('fails the unstarted steps of a run that is older than `maxAge`', async () => {
    const location = await locate();
    const { id, kill } = await startDoomed(location, {
      name: 'old',
      steps: [{ id: 'a', action: 'repeatable-hang', retry }, onFailureOf('a')],
    });
    await kill();
    const run = await (await labOn(location, { actions, staleAfter: '500ms', maxAge: '1ms' })).ended(id);
    expect(run.steps.map(({ error }) => error)).toEqual([INTERRUPTED, expect.stringContaining('too old')]);
  });

  it('leaves a waiting step alone at any age', async () => {
    const location = await locate();
    const { id, kill } = await startDoomed(location, {
      name: 'old',
      steps: [
        { id: 'asking', action: 'approval' },
        { id: 'pause', action: 'wait', input: { for: '1ms' } },
        { id: 'a', action: 'hang', after: ['pause'] },
      ],
    });
    await kill();
    const heir = await labOn(location, { actions, staleAfter: '500ms', maxAge: '1ms' });
    expect(stepOf(await heir.untilStep(id, 'a', 'failed'), 'asking').status).toBe('waiting');
    await heir.signalbox.approve(id, 'asking', { by: 'ops' });
    expect(statuses(await heir.ended(id))).toEqual({ asking: 'succeeded', pause: 'succeeded', a: 'failed' });
  });

  it('does not retry a child run that was interrupted', async () => {
    const location = await locate();
    const child = { name: 'child', steps: [{ id: 'a', action: 'hang' }] };
    const { id, kill } = await startDoomed(location, child, {
      name: 'parent',
      steps: [call('sub', 'child', { retry })],
    });
    await kill();
    const [sub] = (await (await labOn(location, { actions, staleAfter: '500ms' })).ended(id)).steps;
    expect([sub.attempts.length, sub.error]).toEqual([1, expect.stringContaining(INTERRUPTED)]);
  });
}

describe('after kill -9, on the embedded database', () => afterAKill(tempFolder));

describeWith('PostgreSQL', 'on PostgreSQL', () => {
  describe('after kill -9', () => afterAKill(newDatabase));

  it('a paused process is fenced: it aborts its attempts, and its late results change nothing', async () => {
    const url = await newDatabase();
    const paused = await startDoomed(url, {
      name: 'paused',
      steps: [
        { id: 'a', action: 'hang' },
        { id: 'next', action: 'set', after: ['a'] },
      ],
    });
    paused.child.kill('SIGSTOP');
    const heir = await labOn(url, { actions, staleAfter: '500ms' });
    const recovered = await heir.ended(paused.id);
    expect(statuses(recovered)).toEqual({ a: 'failed', next: 'unreached' });

    paused.child.kill('SIGUSR2');
    paused.child.kill('SIGCONT');
    await paused.printed(/lost its lease/);
    expect(await heir.signalbox.get(paused.id)).toEqual(recovered);
    expect(await heir.results(paused.id)).toHaveLength(1);
  });

  it('a process that was declared dead can commit nothing, aborts its attempts and goes on under a new name', async () => {
    const lab = await labOn(await newDatabase());
    const [finishing, lingering] = [gate(), gate()];
    const id = await lab.start([
      probe('finishing', finishing),
      probe('lingering', lingering),
      probe('next', undefined, { after: ['finishing'] }),
    ]);
    await lingering.entered;
    await lab.query('update signalbox.workers set is_dead = true');
    finishing.open();
    expect(await lingering.aborted).toBe(INTERRUPTED);
    const [fenced, later] = [await lab.ended(id), await lab.run([probe('a')])];
    expect(statuses(fenced)).toEqual({ finishing: 'failed', lingering: 'failed', next: 'unreached' });
    expect(later.steps[0].attempts[0].worker).not.toBe(fenced.steps[0].attempts[0].worker);
  });

  it('a live process keeps its steps while a dead one beside it is recovered', async () => {
    const url = await newDatabase();
    const doomed = await startDoomed(url, { name: 'doomed', steps: [{ id: 'a', action: 'hang' }] });
    const living = await labOn(url, { staleAfter: '5s' });
    const hold = gate();
    const id = await living.start([probe('a', hold)]);
    await doomed.kill();
    await (await labOn(url, { slots: 0, staleAfter: '200ms' })).ended(doomed.id);
    hold.open();
    expect((await living.ended(id)).status).toBe('succeeded');
  });
});
