import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { expectAccessible, PASSWORD, useBrowser } from '../support/browser.ts';
import {
  button,
  buttonsOf,
  choose,
  confirm,
  expectRefused,
  field,
  fill,
  follow,
  openDialog,
  row,
  submit,
} from '../support/dialogs.ts';
import { workflow } from '../support/documents.ts';
import { ROOT } from '../support/folders.ts';
import { freePort, startServer } from '../support/http-servers.ts';
import { JENKINS_PASSWORD, JENKINS_USER, startJenkins } from '../support/jenkins.ts';
import { JIRA_TOKEN, JIRA_USER, startJira } from '../support/jira.ts';
import { describeWith } from '../support/programs.ts';
import { clientOf } from '../support/servers.ts';
import { SLACK_TOKEN, startSlack } from '../support/slack.ts';
import { PATIENTLY, setStep } from '../support/team.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const PLUGIN = join(ROOT, 'test/support/greeting-plugin.js');
const PHONE = { viewport: { width: 390, height: 800 } };

describeWith('Chromium', 'the administration and information pages', () => {
  const ui = useBrowser({ env: { SIGNALBOX_RECOVERY_MAX_AGE: '2d', SIGNALBOX_PLUGINS: PLUGIN } });
  const list = async (path: string) => (await ui.admin.get(path)).items;
  const find = async (path: string, name: string) => (await list(path)).find((one) => one.name === name);
  const signIn = async (user: string, password: string) =>
    (await ui.nobody.send('POST', 'session', { user, password })).status;
  let run: string;

  beforeAll(async () => {
    await ui.person('operator', {}, { admin: true });
    for (const role of ['viewer', 'editor', 'owner']) await ui.person(role, { shop: role });
    await ui.admin.ok('PUT', 'secrets/HOOK?project=shop', { value: 'the-hook-token' });
    const links = [
      { title: 'Report', url: 'https://ci.example/42' },
      { title: 'Script', url: 'javascript:alert(1)' },
    ];
    await ui.admin.apply(
      workflow(
        [
          setStep('note', { links, text: MARKUP }),
          { id: 'stop', action: 'fail', after: ['note'], input: { message: MARKUP } },
        ],
        {
          name: 'nightly',
          project: 'shop',
          triggers: [
            { cron: '30 2 29 2 *', timezone: 'Europe/Paris' },
            { webhook: { type: 'token', secret: 'HOOK' } },
            { webhook: { type: 'gitea', secret: 'MISSING' } },
          ],
        },
      ),
    );
    ({ id: run } = await clientOf(ui.url, 'the-hook-token').post('hooks/nightly?project=shop', {}));
    await ui.admin.ended(run);
  });

  describe('for an administrator', () => {
    it('show a long list in parts', async () => {
      const triggers = Array.from({ length: 51 }, (_, minute) => ({ cron: `${minute} 0 29 2 *` }));
      for (const name of ['many', 'more']) {
        await ui.admin.apply(workflow([setStep('a')], { name, triggers }));
        onTestFinished(() => ui.admin.ok('DELETE', `workflows/${name}`));
      }
      const page = await ui.open('operator', '/triggers');
      await button(page, 'Show more').waitFor();
      expect(await page.locator('tbody tr').count()).toBe(100);
      await button(page, 'Show more').click();
      await page.locator('tbody tr').nth(100).waitFor();
    });

    it('show triggers, and pause one by keyboard', async () => {
      const page = await ui.open('operator', '/triggers', {
        permissions: ['clipboard-read', 'clipboard-write'],
      });
      const isPaused = async () => (await list('triggers')).find(({ type }) => type === 'cron').paused;
      await page.getByText('unknown secret "MISSING"').waitFor();
      await page.locator(`a[href="/runs/${run}"]`).waitFor();
      await button(page, "Copy the webhook's URL").first().click();
      expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
        `${ui.url()}/api/v1/hooks/nightly?project=shop`,
      );
      await row(page, 'Europe/Paris').getByRole('button', { name: /^in / }).click();
      await page.getByRole('dialog').getByText('Feb 29').nth(4).waitFor();
      await page.keyboard.press('Escape');
      await page.getByRole('dialog').waitFor({ state: 'detached' });

      await button(page, 'Pause the schedule of nightly').press('Enter');
      await page.getByText('Paused', { exact: true }).waitFor();
      expect(await isPaused()).toBe(true);
      await expectAccessible(page);
      await page.keyboard.press('Enter');
      await button(page, 'Pause the schedule of nightly').waitFor();
      expect(await isPaused()).toBe(false);
    });

    it('filter the audit log, link to an entry, and export', async () => {
      const page = await ui.open('operator', `/information/audit-log?run=${run}`);
      await row(page, 'run.launch').waitFor();
      expect(await row(page, 'user.create').count()).toBe(0);
      await expectAccessible(page);
      await follow(page, 'fail@v1');
      await page.getByRole('dialog').getByRole('alert').getByText(MARKUP).waitFor();
      await page.keyboard.press('Escape');

      await field(page, 'Action').fill('set');
      await page.waitForURL(/action=set/);
      await follow(page, 'set@v1');
      await page.reload();
      const entry = page.getByRole('dialog');
      await entry.getByText(MARKUP).waitFor();
      const targets = await entry
        .getByRole('link')
        .evaluateAll((all) => all.map((one) => one.getAttribute('href')));
      expect([...new Set(targets)]).toEqual([`/runs/${run}`, 'https://ci.example/42']);
      await expectAccessible(page);
      await page.keyboard.press('Escape');

      for (const [format, lines] of [
        ['CSV', 2],
        ['JSON lines', 1],
      ] as const) {
        await button(page, 'Export').click();
        const [download] = await Promise.all([
          page.waitForEvent('download'),
          page.getByRole('menuitem', { name: format }).click(),
        ]);
        const text = await readFile(await download.path(), 'utf8');
        expect([text.trim().split('\n').length, text.includes('set@v1')]).toEqual([lines, true]);
        await page.getByRole('menu').waitFor({ state: 'detached' });
      }

      await field(page, 'To').fill('2020-01-01');
      await page.getByText('No entry matches').waitFor();
      for (let index = 0; index < 50; index++) {
        await ui.admin.ok('PUT', 'projects/shop', { title: `Shop ${index}` });
      }
      await button(page, 'Clear filters').click();
      await button(page, 'Show more').click();
      await row(page, 'user.create').first().waitFor();
    });

    it("search the actions, a plugin's too", async () => {
      const page = await ui.open('operator', '/information/actions');
      await follow(page, 'greet');
      await row(page, 'Whom to greet').getByText('Required').waitFor();
      await page.getByRole('region', { name: 'Outputs' }).getByText('greeting').waitFor();
      await expectAccessible(page);
      await page.goBack();
      await page.getByRole('searchbox').fill('SCRIPT bash');
      await page.waitForURL(/q=SCRIPT/);
      await row(page, 'greet').waitFor({ state: 'detached' });
      expect(await page.getByRole('table').getByRole('link').allTextContents()).toEqual(['shell']);
      await expectAccessible(page);
    });

    it('change and reset settings, and rotate the key', async () => {
      const page = await ui.open('operator', '/system/settings');
      const panel = page.getByRole('tabpanel');
      const values = async () => (await ui.admin.get('settings')).values;
      const save = async (outcome = 'Saved.') => {
        await button(panel, 'Save').click();
        await panel.getByText(outcome).waitFor();
      };
      await panel.getByText('SIGNALBOX_RECOVERY_MAX_AGE').waitFor();
      expect(await field(panel, 'Recovery: maximum age').isEditable()).toBe(false);
      ui.expectRefusal(400);
      await fill(panel, { Retention: 'long' });
      await expectRefused(panel, 'Retention', 'Must be a duration');
      await expectAccessible(page);
      await fill(panel, { Retention: '30d' });
      await ui.admin.ok('PATCH', 'settings', { recoveryStaleAfter: '4m' });
      await save();
      expect(await values()).toMatchObject({ retention: '30d', recoveryStaleAfter: '4m' });
      await button(panel, 'Reset to default: Retention').click();
      await save();
      expect((await values()).retention).toBe('14d');

      await page.getByRole('tab', { name: 'Network' }).click();
      await field(page.getByRole('tabpanel', { name: 'Network' }), 'Trusted proxies').fill('192.0.2.1');
      await page.keyboard.press('Enter');
      await save('Restart every server');
      expect((await values()).trustedProxies).toEqual(['192.0.2.1']);
      await expectAccessible(page);

      await page.goto('/system/settings?category=sign-in');
      await button(panel, 'OpenID Connect').click();
      await fill(panel, { Issuer: 'https://id.example' });
      await expectRefused(panel, 'Client ID', 'Is required');
      await fill(panel, { 'Client ID': 'signalbox', 'Client secret': 'OIDC', 'User claim': 'email' });
      await save();
      expect((await values()).oidc).toMatchObject({
        clientId: 'signalbox',
        clientSecret: { secret: 'OIDC' },
      });
      await button(panel, 'Reset to default: OpenID Connect').click();
      await save();
      expect((await values()).oidc).toBeNull();

      await page.getByRole('tab', { name: 'Secret key' }).click();
      await confirm(page, 'Rotate the key');
      await panel
        .getByText(`Rotated to the key ${(await list('audit?action=key.rotate'))[0].target}`)
        .waitFor();
    });

    it('create, change and disable accounts', async () => {
      const page = await ui.open('operator', '/system/users');
      const dialog = await openDialog(page, 'New account', {
        'User name': 'viewer',
        Password: 'short',
        'Full name': MARKUP,
      });
      [400, 409].forEach(ui.expectRefusal);
      await expectRefused(dialog, 'Password', 'Must');
      await fill(dialog, { Password: PASSWORD });
      await expectRefused(dialog, 'User name', 'is taken');
      await expectAccessible(page);
      await fill(dialog, { 'User name': 'tester' });
      await submit(dialog);
      await row(page, MARKUP).waitFor();

      await openDialog(page, 'Edit tester', { Groups: 'staff' });
      await page.keyboard.press('Enter');
      await dialog.getByLabel('Administrator').check();
      await submit(dialog);
      await submit(await openDialog(page, 'Set password of tester', { 'New password': 'another-password' }));
      expect(await signIn('tester', 'another-password')).toBe(201);
      await confirm(page, 'Disable tester');
      expect(await find('users', 'tester')).toMatchObject({ admin: true, groups: ['staff'], disabled: true });

      await openDialog(page, 'New account', { 'User name': 'robot' });
      await dialog.getByText('Service account').click();
      await submit(dialog);
      expect((await find('users', 'robot')).kind).toBe('service');
      expect(await button(page, 'Disable operator').count()).toBe(0);
      await expectAccessible(page);
      await button(page, 'Enable tester').click();
      await expect.poll(async () => (await find('users', 'tester')).disabled, PATIENTLY).toBe(false);
    });

    it('create a project, give and take roles, and delete it', async () => {
      const page = await ui.open('operator', '/system/projects');
      await expectAccessible(page);
      const dialog = await openDialog(page, 'New project', { Name: 'shop', Description: MARKUP });
      ui.expectRefusal(409);
      await expectRefused(dialog, 'Name', 'is taken');
      await fill(dialog, { Name: 'lab' });
      await submit(dialog);

      await openDialog(page, 'Give a role', { 'User name': 'viewer' });
      await dialog.getByRole('radio', { name: 'Launcher' }).check();
      await expectAccessible(page);
      await submit(dialog);
      await openDialog(page, 'Give a role');
      await dialog.getByText('A group').click();
      await fill(dialog, { Group: '/teams/qa' });
      await submit(dialog);
      await openDialog(page, 'Edit', { 'Code labels': 'linux' });
      await page.keyboard.press('Enter');
      await submit(dialog);
      expect(await ui.admin.get('projects/lab')).toMatchObject({
        description: MARKUP,
        codeLabels: ['linux'],
        roles: { launcher: ['viewer'], viewer: ['group:/teams/qa'] },
      });
      await expectAccessible(page);

      await confirm(page, 'Remove viewer as launcher');
      expect((await ui.admin.get('projects/lab')).roles.launcher).toEqual([]);
      await confirm(page, 'Delete');
      await row(page, 'shop').waitFor();
      expect(await find('projects', 'lab')).toBeUndefined();
    });

    it("make a service account's token, shown once, and revoke it", async () => {
      await ui.account('ci');
      const page = await ui.open('operator', '/system/tokens');
      const dialog = await openDialog(page, 'New token', { Name: 'pipeline' });
      await choose(page, 'Acts as', 'ci');
      await choose(page, 'Expires after', '7 days');
      await button(dialog, 'Create token').click();
      const client = clientOf(ui.url, await field(dialog, 'Your new token').inputValue());
      const { name, token } = await client.get('me');
      expect([name, Math.round((Date.parse(token.expiresAt) - Date.now()) / 86_400_000)]).toEqual(['ci', 7]);
      await button(dialog, 'Done').click();
      await row(page, 'pipeline').waitFor();
      await expectAccessible(page);
      expect(await page.content()).not.toContain(client.token);
      await confirm(page, 'Revoke pipeline');
      expect((await client.send('GET', 'me')).status).toBe(401);
    });

    it('keep a secret and a connection that uses it', async () => {
      const service = await startServer();
      onTestFinished(() => service.close());
      const page = await ui.open('operator', '/system/secrets');
      const dialog = await openDialog(page, 'New secret', { Name: 'TAKEN', Value: 'the-first-value' });
      // Somebody else is quicker.
      await ui.admin.ok('PUT', 'secrets/TAKEN', { value: 'another-value' });
      [400, 409].forEach(ui.expectRefusal);
      await expectRefused(dialog, 'Name', 'is taken');
      await expectAccessible(page);
      await fill(dialog, { Name: 'API' });
      await submit(dialog);
      await submit(await openDialog(page, 'Replace API', { 'New value': 'the-second-value' }));
      await openDialog(page, 'Share API');
      await choose(page, 'Shared with', 'shop');
      await page.keyboard.press('Tab');
      await submit(dialog);
      await confirm(page, 'Delete TAKEN');
      expect(await list('secrets')).toMatchObject([{ name: 'API', sharedWith: ['shop'] }, { name: 'HOOK' }]);
      await expectAccessible(page);

      await follow(page, 'Connections');
      await openDialog(page, 'New connection', { Name: 'api', URL: 'nowhere', Bearer: 'API' });
      await expectRefused(dialog, 'URL', 'Must be an http or https URL');
      await expectAccessible(page);
      await fill(dialog, { URL: service.url });
      await submit(dialog);
      await openDialog(page, 'Test api');
      await dialog.getByText('It works').waitFor();
      expect(service.requests.at(-1).headers.authorization).toBe('Bearer the-second-value');
      await page.keyboard.press('Escape');

      await openDialog(page, 'Edit api');
      await choose(page, 'Type', 'Gitea');
      await fill(dialog, { Token: 'MISSING' });
      await submit(dialog);
      expect((await find('connections', 'api')).definition).toMatchObject({
        type: 'gitea',
        url: service.url,
      });
      await expectAccessible(page);
      await openDialog(page, 'Test api');
      await dialog.getByRole('alert').getByText('MISSING').waitFor();
      await page.keyboard.press('Escape');
      await confirm(page, 'Delete api');
      expect(await find('connections', 'api')).toBeUndefined();
    });

    it('create a connection for each channel, and test it', async () => {
      const [slack, jira, jenkins] = await Promise.all([startSlack(), startJira('Cloud'), startJenkins()]);
      onTestFinished(() => [slack, jira, jenkins].forEach((service) => service.close()));
      const mail = { URL: `smtp://127.0.0.1:${await freePort()}`, From: 'releases@example.test' };
      const page = await ui.open('operator', '/system/connections');
      for (const [type, fields, token, finding] of [
        ['Slack', { URL: `${slack.url}/api` }, SLACK_TOKEN, 'It works'],
        ['Jira', { URL: jira.url, Username: JIRA_USER }, JIRA_TOKEN, 'It works'],
        ['Jenkins', { URL: jenkins.url, Username: JENKINS_USER }, JENKINS_PASSWORD, 'It works'],
        ['Mail (SMTP)', mail, undefined, 'ECONNREFUSED'],
      ]) {
        if (token) await ui.admin.ok('PUT', 'secrets/CHANNEL', { value: token });
        const dialog = await openDialog(page, 'New connection', { Name: 'channel' });
        await choose(page, 'Type', type);
        await fill(dialog, { ...fields, ...(token && { Token: 'CHANNEL' }) });
        await submit(dialog);
        await (await openDialog(page, 'Test channel')).getByText(finding).waitFor();
        await page.keyboard.press('Escape');
        await confirm(page, 'Delete channel');
      }
      await ui.admin.ok('DELETE', 'secrets/CHANNEL');
    });

    it('list a connection that has no URL by its type', async () => {
      await ui.admin.ok('PUT', 'connections/fleet', { type: 'ssh', user: 'deploy' });
      const page = await ui.open('operator', '/system/connections');
      await row(page, 'fleet').getByText('SSH', { exact: true }).waitFor();
      await confirm(page, 'Delete fleet');
    });

    it('drain and undrain a worker, on a phone', async () => {
      const page = await ui.open('operator', '/system/workers', PHONE);
      const [{ id }] = await list('workers');
      await confirm(page, `Drain ${id}`);
      await page.getByText('Drained').waitFor();
      expect(await list('workers')).toMatchObject([{ draining: true }]);
      await expectAccessible(page);
      await button(page, `Undrain ${id}`).click();
      await page.getByText('Live', { exact: true }).waitFor();
      expect(await list('workers')).toMatchObject([{ draining: false }]);
    });
  });

  // A request that their rights refuse would fail these tests.
  describe('for others', () => {
    it('let an owner change only what is in their project, and an editor only look and test', async () => {
      const service = await startServer();
      onTestFinished(() => service.close());
      await ui.admin.ok('PUT', 'secrets/SHARED', { value: 'some-value', sharedWith: ['*'] });
      await ui.admin.ok('PUT', 'connections/shared', { type: 'http', url: service.url, sharedWith: ['*'] });
      const page = await ui.open('owner', '/system/connections');
      const dialog = await openDialog(page, 'New connection', {
        Name: 'taken',
        URL: service.url,
        Bearer: 'HOOK',
      });
      expect(await dialog.getByLabel('Source of Bearer').locator('option').allTextContents()).toEqual([
        'Secret',
      ]);
      await ui.admin.ok('PUT', 'connections/taken?project=shop', { type: 'http', url: service.url });
      ui.expectRefusal(409);
      await expectRefused(dialog, 'Name', 'is taken');
      await ui.admin.ok('DELETE', 'connections/taken?project=shop');
      await fill(dialog, { Name: 'own' });
      await submit(dialog);
      await row(page, 'own').waitFor();
      expect(await buttonsOf(page)).toEqual(['Test shared', 'Test own', 'Edit own', 'Delete own']);
      await follow(page, 'Secrets');
      await row(page, 'HOOK').waitFor();
      expect(await buttonsOf(page)).toEqual(['Replace HOOK', 'Delete HOOK']);
      await follow(page, 'Audit log');
      await row(page, 'connection.create').first().waitFor();
      await follow(page, 'Projects and roles');
      await follow(page, 'shop');
      await submit(await openDialog(page, 'Give a role', { 'User name': 'editor' }));
      await submit(await openDialog(page, 'Edit', { Title: 'Web shop' }));
      expect(await ui.admin.get('projects/shop')).toMatchObject({
        title: 'Web shop',
        roles: { viewer: ['viewer', 'editor'] },
      });
      expect(await button(page, 'Delete').count()).toBe(0);

      const editor = await ui.open('editor', '/system/connections?new=connection', PHONE);
      await row(editor, 'own').waitFor();
      expect(await editor.getByRole('main').getByRole('button').count()).toBe(2);
      await expectAccessible(editor);
      await (await openDialog(editor, 'Test shared')).getByText('It works').waitFor();
    });

    it('let a viewer change nothing but their own tokens and password', async () => {
      const page = await ui.open('viewer', '/triggers', PHONE);
      await row(page, 'Europe/Paris').waitFor();
      expect(new Set(await buttonsOf(page))).toEqual(new Set(["Copy the webhook's URL"]));
      await expectAccessible(page);
      await button(page, 'Menu').click();
      expect(await page.getByRole('navigation', { name: 'Main' }).innerText()).toMatch(
        /Information\s+Actions\s+System\s+Tokens$/,
      );
      for (const path of ['/system/projects/shop?new=role', '/system/secrets?new=secret']) {
        await page.goto(path);
        await page.getByText('Your roles do not allow this').waitFor();
      }

      await page.goto('/account');
      await row(page, 'shop').getByText('Sees workflows').waitFor();
      const form = page.getByRole('region', { name: 'Password' });
      ui.expectRefusal(400);
      await fill(form, { 'Current password': 'not-the-password', 'New password': 'a-new-password' });
      await expectRefused(form, 'Current password', 'Is not your password');
      await expectAccessible(page);
      await fill(form, { 'Current password': PASSWORD });
      await button(form, 'Change password').click();
      await form.getByText('Your password is changed').waitFor();
      expect(await signIn('viewer', 'a-new-password')).toBe(201);

      await follow(page, 'Your tokens');
      const dialog = await openDialog(page, 'New token', { Name: 'laptop' });
      await button(dialog, 'Create token').click();
      await button(dialog, 'Done').click();
      await row(page, 'laptop').waitFor();
      expect(await buttonsOf(page)).toEqual(['Revoke test', 'Revoke laptop']);
      await confirm(page, 'Revoke test');
      expect(await list('tokens?user=viewer')).toMatchObject([{ name: 'laptop' }]);
    });
  });
});
