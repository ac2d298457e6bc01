import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { clientOf, openCluster } from '../support/servers.ts';

const CLIENT = { client_id: 'signalbox', client_secret: 'the-client-secret' };

/** A real provider on loopback, at which `state.person` is the one who signs in. */
async function startProvider(redirectUri: string) {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const state = { person: undefined, methods: undefined, usedBasic: undefined };
  const provider = new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: [redirectUri] }],
    claims: { profile: ['preferred_username', 'name', 'groups'], email: ['email', 'email_verified'] },
    cookies: { keys: ['a-key-for-tests'] },
    features: { devInteractions: { enabled: false } },
    ttl: { Interaction: 600, Session: 600, Grant: 600, AccessToken: 600, IdToken: 600 },
    conformIdTokenClaims: false,
    findAccount: (_context, accountId) => ({
      accountId,
      claims: (use) => (use === 'id_token' ? { sub: accountId, ...state.person.inIdToken } : state.person),
    }),
  });
  provider.use(async (context, next) => {
    await next();
    if (context.path === '/token') state.usedBasic = 'authorization' in context.headers;
    if (context.oidc?.route === 'discovery') {
      context.body.token_endpoint_auth_methods_supported = state.methods;
    }
  });
  const handle = provider.callback();
  server.on('request', async (request, response) => {
    if (!request.url.startsWith('/interaction/')) return handle(request, response);
    const accountId = state.person.sub;
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope('openid profile email');
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  });
  return { issuer, state, close: () => (server.close(), server.closeAllConnections()) };
}

/** Keeps cookies, and follows no redirect by itself. */
function newBrowser() {
  const cookies = new Map<string, string>();
  async function visit(url: string | URL) {
    const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(url, { redirect: 'manual', headers: { cookie } });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    return {
      status: response.status,
      location: response.headers.get('location'),
      text: await response.text(),
    };
  }
  return { cookies, visit };
}

describeWith('PostgreSQL', 'single sign-on', () => {
  let cluster, admin, provider, oidc;
  const person = (name: string, fields = {}) => ({
    sub: `id-of-${name}`,
    preferred_username: name,
    ...fields,
  });

  /** Goes as far as the address that the provider sends the browser back to. */
  async function begin(who: object, query = '') {
    provider.state.person = who;
    const browser = newBrowser();
    let url = new URL(`/api/v1/oidc/login${query}`, cluster.url());
    while (!url.pathname.endsWith('/oidc/callback')) {
      const { location, text } = await browser.visit(url);
      if (!location) throw new Error(`${url.pathname} gave ${text}`);
      url = new URL(location, url);
    }
    const me = async () => JSON.parse((await browser.visit(`${cluster.url()}/api/v1/me`)).text);
    return { ...browser, callback: url, me };
  }
  async function signIn(who: object, query?: string) {
    const browser = await begin(who, query);
    return { ...browser, ...(await browser.visit(browser.callback)) };
  }
  const lastSignIn = async () => (await admin.get('audit?action=user.sign-in&limit=1')).items[0];

  beforeAll(async () => {
    cluster = await openCluster();
    ({ admin } = cluster);
    await cluster.serve();
    provider = await startProvider(`${cluster.url()}/api/v1/oidc/callback`);
    await admin.ok('PUT', 'secrets/oidc', { value: CLIENT.client_secret });
    await admin.ok('PUT', 'projects/ops', {
      roles: { launcher: ['group:operators'], approver: ['group:leads'] },
    });
    oidc = {
      issuer: provider.issuer,
      clientId: CLIENT.client_id,
      clientSecret: { secret: 'oidc' },
      userClaim: 'preferred_username',
      adminGroups: ['platform'],
    };
    await admin.ok('PATCH', 'settings', { oidc, sessionLifetime: '2h' });
  });
  afterAll(() => (provider.close(), cluster.close()));

  it('maps groups to roles, anew at each sign-in', async () => {
    expect((await cluster.nobody.get('server')).oidc).toBe(true);
    const first = await signIn(person('Operator', { groups: ['operators', 'leads', ''] }), '?next=/runs');
    expect(first).toMatchObject({ status: 302, location: '/runs' });
    expect([...first.cookies.keys()].filter((name) => name.startsWith('signalbox'))).toEqual([
      'signalbox_session',
    ]);
    expect(await first.me()).toMatchObject({
      name: 'operator',
      admin: false,
      roles: { ops: ['launcher', 'approver'] },
    });
    expect(await lastSignIn()).toMatchObject({
      actor: 'operator',
      status: 'succeeded',
      outputs: { method: 'oidc' },
    });

    await signIn(person('Operator', { groups: 'operators' }));
    expect((await first.me()).roles).toEqual({ ops: ['launcher'] });
  });

  it('makes administrators of the members of adminGroups, while they are', async () => {
    expect((await (await signIn(person('engineer', { groups: ['platform'] }))).me()).admin).toBe(true);
    expect(await (await signIn(person('engineer'))).me()).toMatchObject({ admin: false, groups: [] });
  });

  it('prints no set-up link once the provider has given an administrator', async () => {
    const startsWithLink = async () => {
      const server = await cluster.serveAside({ SIGNALBOX_ADMIN_TOKEN: '' });
      await server.stop();
      return server.seen.stdout.includes('/setup?token=');
    };
    await signIn(person('chief', { groups: ['platform'] }));
    expect(await startsWithLink()).toBe(false);
    await signIn(person('chief'));
    expect(await startsWithLink()).toBe(true);
  });

  it('binds an account to the subject, never to a name', async () => {
    await cluster.account('local', {}, { password: 'a-password-for-tests', admin: true });
    await signIn(person('original'));
    for (const name of ['local', 'original', 'admin-token']) {
      const clash = await signIn(person(name, { sub: 'someone-else' }));
      expect([clash.status, (await clash.me()).status]).toEqual([409, 401]);
      expect(await lastSignIn()).toMatchObject({
        actor: '(unknown)',
        status: 'failed',
        error: `The name "${name}" is taken`,
      });
    }
    const renamed = await signIn(person('original', { preferred_username: 'local' }));
    expect(await renamed.me()).toMatchObject({ name: 'original', admin: false });
  });

  it('refuses a disabled account', async () => {
    await signIn(person('leaver'));
    await admin.ok('PATCH', 'users/leaver', { disabled: true });
    expect(await signIn(person('leaver'), '?cliPort=4000&cliState=random')).toMatchObject({
      status: 403,
      location: null,
    });
    expect(await lastSignIn()).toMatchObject({ actor: 'leaver', status: 'failed' });
  });

  it('refuses a wrong state, another browser and a code that was used', async () => {
    const tampered = await begin(person('visitor'));
    tampered.callback.searchParams.set('state', 'wrong');
    expect((await tampered.visit(tampered.callback)).status).toBe(401);
    expect((await tampered.me()).status).toBe(401);

    const { callback, cookies, visit } = await begin(person('visitor'));
    const flow = cookies.get('signalbox_oidc');
    expect((await newBrowser().visit(callback)).status).toBe(401);
    expect((await visit(callback)).status).toBe(302);
    cookies.set('signalbox_oidc', flow);
    expect((await visit(callback)).status).toBe(401);
  });

  it('gives the command line a token that lasts as long as a session, and sets none', async () => {
    const { status, location, cookies } = await signIn(
      person('scripter', { groups: ['operators'] }),
      '?cliPort=4000&cliState=a%26b',
    );
    expect(status).toBe(302);
    expect(location).toMatch(/^http:\/\/127\.0\.0\.1:4000\/\?state=a%26b&token=[\w-]+$/);
    expect(cookies.has('signalbox_session')).toBe(false);
    const me = await clientOf(cluster.url, new URL(location).searchParams.get('token')).get('me');
    expect(me).toMatchObject({ name: 'scripter', roles: { ops: ['launcher'] } });
    expect((Date.parse(me.token.expiresAt) - Date.now()) / 3_600_000).toBeCloseTo(2, 1);
    expect((await admin.get('audit?actor=scripter&limit=2')).items).toMatchObject([
      { action: 'token.create', outputs: { id: me.token.id } },
      { action: 'user.sign-in', status: 'succeeded' },
    ]);
  });

  it.each([
    ['next=//elsewhere.example', 'next'],
    ['next=/%5Celsewhere.example', 'next'],
    ['next=https://elsewhere.example', 'next'],
    ['cliPort=80@elsewhere.example&cliState=random', 'cliPort'],
    ['cliPort=65536&cliState=random', 'cliPort'],
    ['cliPort=4000', 'cliState'],
    ['cliState=random', 'cliState'],
  ])('refuses %s', async (query, field) => {
    expect((await cluster.nobody.send('GET', `oidc/login?${query}`)).body).toMatchObject({
      status: 400,
      errors: [{ field }],
    });
  });

  it('names no account after an address that is not verified', async () => {
    await admin.ok('PATCH', 'settings', { oidc: { ...oidc, userClaim: 'email' } });
    const mailer = (isVerified: unknown) =>
      person('mailer', { email: 'lead@example.com', email_verified: isVerified });
    for (const claim of [false, 'false', undefined]) expect((await signIn(mailer(claim))).status).toBe(401);
    expect((await (await signIn(mailer(true))).me()).name).toBe('lead@example.com');
    const posing = { ...mailer(true), inIdToken: { email: 'chief@example.com' } };
    expect((await (await signIn(posing)).me()).name).toBe('lead@example.com');
  });

  it('takes no claim for the name unless it is told which', async () => {
    const { body } = await admin.send('PATCH', 'settings', { oidc: { ...oidc, userClaim: undefined } });
    expect(body).toMatchObject({ status: 400, errors: [{ field: 'oidc.userClaim' }] });
  });

  it.each([
    [['client_secret_basic', 'client_secret_post'], false],
    [['client_secret_basic'], true],
    [undefined, true],
  ])('sends its secret as a provider that offers %j takes it', async (methods, usedBasic) => {
    provider.state.methods = methods;
    await admin.ok('PATCH', 'settings', { oidc });
    expect([(await signIn(person('engineer'))).status, provider.state.usedBasic]).toEqual([302, usedBasic]);
  });

  it('says so when the provider is away', async () => {
    await admin.ok('PATCH', 'settings', { oidc });
    provider.close();
    const { status, body } = await cluster.nobody.send('GET', 'oidc/login');
    expect([status, body.detail]).toEqual([503, expect.stringContaining('Cannot reach the OIDC provider')]);
  });
});
