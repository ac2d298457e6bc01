import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { openTestKit } from '../../src/app/testing/index.ts';
import { tempFolder } from '../support/folders.ts';
import { startServer } from '../support/http-servers.ts';
import { describeWith } from '../support/programs.ts';

const [api, other] = [await startServer(), await startServer()];
const secret = { secret: 'key' };
const kit = await openTestKit({
  secrets: { key: 'the-credential' },
  connections: [
    { name: 'bearer', type: 'http', url: `${api.url}/v1/`, bearer: secret },
    { name: 'basic', type: 'http', url: api.url, basic: { username: 'ada', password: secret } },
    { name: 'header', type: 'http', url: api.url, header: { name: 'X-Key', value: secret } },
    { name: 'tenant', type: 'http', url: `${api.url}/v1?tenant=7` },
  ],
});
afterAll(() => Promise.all([kit.close(), api.close(), other.close()]));
beforeEach(() => [api, other].forEach((server) => server.answer({})));

const call = (input, options?) => kit.runAction('http', input, options);
const get = (input = {}, options?) => call({ url: api.url, ...input }, options);
const redirect = (status, location) => ({ status, headers: { location } });

describe('a request', () => {
  it.each(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'])('can be a %s', async (method) => {
    expect((await get({ method, headers: { 'X-Count': 3 } })).status).toBe('succeeded');
    expect(api.requests).toMatchObject([{ method, headers: { 'x-count': '3' } }]);
  });

  it('encodes its query', async () => {
    await call({ url: `${api.url}/a b?z=0`, query: { q: 'a&b=é', list: [1, 2], none: null } });
    expect(api.requests[0].url).toBe('/a%20b?z=0&q=a%26b%3D%C3%A9&list=1&list=2');
  });

  const form = 'application/x-www-form-urlencoded';
  it.each([
    [{ a: [1] }, {}, 'application/json', '{"a":[1]}'],
    [false, {}, 'application/json', 'false'],
    ['é {', {}, 'text/plain; charset=utf-8', 'é {'],
    [{ a: 'b c' }, { 'Content-Type': form }, form, 'a=b+c'],
  ])('sends the body %j', async (body, headers, type, sent) => {
    await get({ method: 'POST', body, headers });
    expect(api.requests).toMatchObject([{ headers: { 'content-type': type }, body: sent }]);
  });

  it.each([
    [{}, /url: is required/],
    [{ url: 'ftp://127.0.0.1/' }, /must be an http or https URL/],
    [{ url: api.url.replace('//', '//ada:pw@') }, /use a connection/],
    [{ url: api.url, headers: { a: 'b\r\nc: d' } }, /must be one line/],
    [{ connection: 'bearer', path: '/a/%2e%2e/b' }, /"\.\." segment/],
  ])('is refused if it is not valid: %#', (input, error) => expect(call(input)).rejects.toThrow(error));
});

describe('a reply', () => {
  const typed = (type: string) => ({ 'content-type': type });
  const json = typed('application/problem+json');
  it.each([
    ['JSON', { body: '{"a":1}', headers: json }, { a: 1 }],
    ['broken JSON', { body: '{"a"', headers: json }, '{"a"'],
    ['text', { body: '{"a":1}' }, '{"a":1}'],
    ['gzip', { body: gzipSync('{"a":1}'), headers: { ...json, 'content-encoding': 'gzip' } }, { a: 1 }],
    ['x-gzip', { body: gzipSync('a'), headers: { 'content-encoding': 'x-gzip' } }, 'a'],
    ['Latin-1', { body: Buffer.from('é', 'latin1'), headers: typed('text/xml; charset="ISO-8859-1"') }, 'é'],
    ['an unknown charset', { body: 'é', headers: typed('text/plain; charset=none') }, 'é'],
    ['mislabelled JSON', { body: '"é"', headers: typed('application/json; charset=ISO-8859-1') }, 'é'],
  ])('in %s becomes the outputs', async (_, reply, body) => {
    api.answer(reply);
    expect((await get()).outputs).toMatchObject({ status: 200, headers: reply.headers ?? {}, body });
  });

  it('fails the step unless its status is accepted', async () => {
    api.answer({ status: 404, body: 'no such thing' });
    expect(await get()).toMatchObject({
      error: `GET ${api.url}/ answered 404: no such thing`,
      outputs: { status: 404 },
    });
    expect((await get({ accept: ['2xx', 404] })).status).toBe('succeeded');
  });

  it.each([
    ['as sent', { body: 'x'.repeat(2_000_000) }],
    ['once unpacked', { body: gzipSync('x'.repeat(2_000_000)), headers: { 'content-encoding': 'gzip' } }],
  ])('that is over the limit %s fails for good', async (_, reply) => {
    api.answer(reply);
    expect((await get({}, { retry: { max: 2 } })).error).toMatch(/too large.*1 MB/);
    expect(api.requests).toHaveLength(1);
  });

  it('that never comes runs into the timeout', async () => {
    api.answer('never answer');
    expect((await get({}, { timeout: '200ms' })).error).toMatch(/timed out/i);
  });

  it('delays the retry with Retry-After', async () => {
    api.answer({ status: 429, headers: { 'retry-after': '1800' } }, {});
    const { status, attempts } = await get({}, { retry: { max: 1, delay: '1s' } });
    expect(status).toBe('succeeded');
    // On the kit's clock, which skips.
    expect(Date.parse(attempts[1].startedAt) - Date.parse(attempts[0].finishedAt)).toBeGreaterThanOrEqual(
      1_800_000,
    );
  });
});

describe('a connection', () => {
  it.each([
    ['bearer', 'authorization', 'Bearer the-credential', 'Bearer ***'],
    ['basic', 'authorization', `Basic ${btoa('ada:the-credential')}`, 'Basic ***'],
    ['header', 'x-key', 'the-credential', '***'],
  ])('sends its %s credential, which is masked when echoed', async (connection, name, value, shown) => {
    api.answer({ status: 401, body: `bad ${value}` });
    const step = await call({ connection, path: 'me' });
    expect(api.requests[0].headers[name]).toBe(value);
    expect(step.outputs.body).toBe(`bad ${shown}`);
    expect(JSON.stringify(step)).not.toContain(value);
  });

  it.each([
    ['bearer', '/v1/items?a=1&b=2'],
    ['tenant', '/v1/items?tenant=7&a=1&b=2'],
  ])('%s has the path appended to its URL', async (connection, url) => {
    await call({ connection, path: '/items?a=1', query: { b: 2 } });
    expect(api.requests[0].url).toBe(url);
  });

  it.each([
    [{ connection: 'bearer', url: other.url }, /not at the origin of connection "bearer"/],
    [{ connection: 'baerer', path: '/' }, /did you mean "bearer"/],
    [{ path: '/' }, /connection/],
  ])('is not guessed or lent: %#', async (input, error) => {
    expect((await call(input)).error).toMatch(error);
    expect([...api.requests, ...other.requests]).toEqual([]);
  });
});

describe('a redirect', () => {
  it('carries credentials only within their origin', async () => {
    api.answer(redirect(302, '/next'), redirect(302, other.url));
    expect((await call({ connection: 'header', headers: { authorization: 'mine' } })).status).toBe(
      'succeeded',
    );
    const sent = [...api.requests, ...other.requests].map(({ headers }) => [
      headers['x-key'],
      headers.authorization,
    ]);
    expect(sent).toEqual([
      ['the-credential', 'mine'],
      ['the-credential', 'mine'],
      [undefined, undefined],
    ]);
  });

  it.each([
    [303, { method: 'GET', body: '' }],
    [307, { method: 'POST', body: 'data' }],
  ])('%i of a POST goes on as %j', async (status, next) => {
    api.answer(redirect(status, '/next'), {});
    await get({ method: 'POST', body: 'data' });
    expect(api.requests[1]).toMatchObject({ url: '/next', ...next });
  });

  it.each(['POST', 'PUT', 'PATCH', 'DELETE'])('301 or 302 fails a %s', async (method) => {
    for (const status of [301, 302]) {
      api.answer(redirect(307, '/next'), redirect(status, '/sign-in'), {});
      expect((await get({ method })).error).toContain(`answered ${status}: it redirects to /sign-in`);
      expect(api.requests).toHaveLength(2);
    }
  });

  it('is followed once a 303 has made a GET of the request', async () => {
    api.answer(redirect(303, '/result'), redirect(301, '/result/'), { body: 'done' });
    expect((await get({ method: 'POST' })).outputs.body).toBe('done');
  });

  it.each(['GET', 'POST'])('is the answer to a %s if its status is accepted', async (method) => {
    api.answer(redirect(302, '/next'));
    expect((await get({ method, accept: 302 })).outputs).toMatchObject({
      status: 302,
      headers: { location: '/next' },
    });
  });

  it('leads to an address that was not escaped', async () => {
    api.answer(redirect(302, Buffer.from('/café').toString('latin1')), {});
    await get();
    expect(api.requests[1].url).toBe('/caf%C3%A9');
  });

  it('is not followed for ever', async () => {
    api.answer(redirect(302, '/again'));
    expect((await get()).error).toMatch(/more than 10 redirects/);
  });
});

describe('polling', () => {
  const until = { output: 'body.state', value: 'ready' };

  it('goes on through errors, within one attempt', async () => {
    api.answer('hang up', { status: 503 }, { body: { state: 'busy' } }, { body: { state: 'ready' } });
    const step = await get({ poll: { every: '10m', until } });
    expect(step).toMatchObject({
      status: 'succeeded',
      outputs: { body: { state: 'ready' } },
      attempts: [{ number: 1 }],
    });
    expect(api.requests).toHaveLength(4);
  });

  it('can wait for a status that is not a success', async () => {
    api.answer({}, { status: 404 });
    const step = await get({ poll: { until: { output: 'status', value: 404 } } });
    expect(step).toMatchObject({ status: 'succeeded', outputs: { status: 404 } });
  });

  it('says what it last saw when it times out', async () => {
    api.answer({ body: { state: 'busy' } });
    const step = await get({ poll: { every: '20m', timeout: '1h', until } });
    expect(step.error).toMatch(/^Polling timed out after 1h: .*body\.state.* does not hold/);
    expect(step.outputs.body).toEqual({ state: 'busy' });
    expect(api.requests).toHaveLength(4);
  });
});

describeWith('openssl', 'a private CA', () => {
  it('is trusted by its connection alone', async () => {
    const cwd = tempFolder();
    const args =
      'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', args.split(' '), { cwd, stdio: 'ignore' });
    const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(cwd, name), 'utf8'));
    const server = await startServer({ key, cert });
    const ca = { file: join(cwd, 'cert') };
    const own = await openTestKit({ connections: [{ name: 'private', type: 'http', url: server.url, ca }] });
    onTestFinished(() => own.close().finally(server.close));

    expect((await own.runAction('http', { path: '/' })).status).toBe('succeeded');
    expect((await own.runAction('http', { url: server.url })).error).toMatch(/self.signed certificate/);
  });
});
