import { describe, expect, it } from 'vitest';
import { failure, github, kit, RETRY } from './setup.ts';

const start = (input = {}) =>
  kit.runAction(
    'github.runWorkflow',
    { connection: 'github', repo: 'shop', workflow: 'deploy.yml', ref: 'main', ...input },
    RETRY,
  );
const id = 9_000_000_001;
const url = `${github.url}/acme/shop/actions/runs/${id}`;

describe('github.runWorkflow', () => {
  it('passes inputs as text, and waits for the run, also through a rate limit', async () => {
    github.slowness = 2;
    github.refuseNext({ status: 403, body: { message: 'You have exceeded a secondary rate limit' } }, /runs/);
    expect((await start({ inputs: { count: 2, dry: false } })).outputs).toEqual({
      id,
      url,
      conclusion: 'success',
    });
    expect(github.runs.map(({ repo, inputs }) => [repo, inputs])).toEqual([
      ['acme/shop', { count: '2', dry: 'false' }],
    ]);
  });

  it("signs in as an App, on the repository's owner", async () => {
    expect((await start({ connection: 'app', repo: 'acme/shop' })).outputs).toMatchObject({
      conclusion: 'success',
    });
    expect(await start({ connection: 'app', repo: 'other/shop' })).toMatchObject(
      failure('not installed on other'),
    );
    expect(await start({ connection: 'app' })).toMatchObject(failure('must be OWNER/shop'));
    expect(await start({ repo: 'acme/..' })).toMatchObject(failure('cannot be part of an address'));
  });

  it('only starts it without wait', async () => {
    expect((await start({ wait: false })).outputs).toEqual({ id, url, conclusion: null });
  });

  it.each([
    ['failure', 3],
    ['cancelled', 1],
    ['action_required', 1],
  ])('fails if the run ends as %s', async (conclusion, runs) => {
    github.conclusion = conclusion;
    expect(await start()).toMatchObject({ ...failure(`ended as ${conclusion}`), outputs: { conclusion } });
    expect(github.runs).toHaveLength(runs);
  });

  it("gives GitHub's reason for a refusal", async () => {
    expect(await start({ ref: 'missing' })).toMatchObject({
      ...failure('422: No ref found'),
      attempts: [{}],
    });
  });

  it.each(['ignored', 'refused'])('finds the run by its artifact where details are %s', async (details) => {
    github.details = details;
    expect(await start()).toMatchObject({ ...failure('give idInput'), attempts: [{}] });
    expect((await start({ idInput: 'id' })).outputs).toMatchObject({ id: id + 1, conclusion: 'success' });
  });

  it('finds a run that takes over ten minutes, whose artifact is listed only at its end', async () => {
    Object.assign(github, { details: 'ignored', slowness: 3 });
    expect((await start({ idInput: 'id', every: '5m' })).outputs).toEqual({ id, url, conclusion: 'success' });
  });

  it('spends no rate limit on a run that has not changed', async () => {
    github.slowness = 10;
    expect((await start({ repo: 'patient' })).status).toBe('succeeded');
    expect(github.counted).toBe(2);
  });

  it('finds the run after a lost reply, and starts no other if it finds none', async () => {
    github.spoilNext('hang up');
    expect((await start({ idInput: 'id' })).outputs).toEqual({ id, url, conclusion: 'success' });
    github.refuseNext('hang up');
    expect(await start({ idInput: 'id', every: '5m' })).toMatchObject({
      ...failure('It is not known'),
      attempts: [{}],
    });
    expect(github.runs).toHaveLength(1);
  });
});
