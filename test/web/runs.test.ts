import { readFileSync } from 'node:fs';
import { beforeAll, expect, it } from 'vitest';
import { expectAccessible, useBrowser } from '../support/browser.ts';
import { shellStep, workflow } from '../support/documents.ts';
import { describeWith } from '../support/programs.ts';
import { PATIENTLY, setStep } from '../support/team.ts';
import { factsIn, PHONE, stepIs } from './pages.ts';

const HOSTILE = '<img src=x onerror=alert(1)><script>alert(2)</script>';

describeWith('Chromium', "a run's page", () => {
  const ui = useBrowser();
  const flow = (name, steps, fields = {}) =>
    ui.admin.apply(workflow(steps, { name, project: 'shop', ...fields }));
  const gate = (id, input = {}, fields = {}) => ({ id, action: 'approval', input, ...fields });
  beforeAll(() => ui.person('owner', { shop: 'owner' }));

  it('calls a run by its own title, also in the list', async () => {
    await flow('titled', [setStep('one')], {
      inputs: [{ id: 'version', default: 'two' }],
      runTitle: 'Release {{inputs.version}}',
    });
    await ui.admin.launch('titled');
    const page = await ui.open('owner', '/runs?workflow=titled');
    await page.getByRole('link', { name: 'Release two' }).click();
    await page.getByRole('heading', { name: 'Release two' }).waitFor();
  });

  it('follows a run without moving its steps, and tells the links that fired from the others', async () => {
    await flow('branching', [
      gate('start'),
      { id: 'scan', action: 'set', after: ['start'], input: { artifacts: { drift: 3 } } },
      setStep(
        'mend',
        {},
        { after: [{ step: 'scan', when: { artifact: 'drift', operator: 'gt', value: 0 } }] },
      ),
      setStep('rest', {}, { after: [{ step: 'scan', when: { artifact: 'drift', value: 0 } }] }),
      setStep('alert', {}, { after: [{ step: 'scan', outcome: 'failure' }] }),
      setStep('extra', {}, { after: ['mend'], if: false }),
    ]);
    const page = await ui.open('owner', `/runs/${await ui.admin.launch('branching')}?step=mend`);
    const places = () =>
      page
        .locator('.react-flow__node, .react-flow__viewport')
        .evaluateAll((all) => all.map(({ style }) => style.transform));
    await stepIs(page, 'start', 'waiting');
    await page.getByText('Waiting for scan').waitFor();
    const before = await places();
    await page.getByRole('button', { name: 'Approve', exact: true }).click();

    await page.getByLabel('Run status').getByText('succeeded').waitFor();
    await page.getByRole('button', { name: /scan to mend.*drift is greater than 0\. It fired/ }).waitFor();
    await page.getByRole('button', { name: /scan to alert\. On Failure\. It did not fire/ }).waitFor();
    await page.getByRole('button', { name: /scan to rest.*It did not fire/ }).hover();
    expect(await page.getByRole('tooltip').innerText()).toContain('if artifact drift equals 0');
    expect(await places()).toEqual(before);
    await expect.poll(() => factsIn(page, 'Inherited artifacts'), PATIENTLY).toEqual({ drift: '3' });
    await page.locator('[data-step=rest]').click();
    await page.getByText('The condition on "scan" did not hold').waitFor();
    await page.locator('[data-step=extra]').press('Enter');
    await page.getByText('Its "if" was false').waitFor();
    expect(page.url()).toContain('step=extra');
    await expectAccessible(page);
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await page.getByRole('region', { name: 'Step extra' }).waitFor({ state: 'detached' });
    expect(await page.locator(':focus').getAttribute('data-step')).toBe('extra');
  });

  it("shows a failure's items, attempts, files and child run, and the timeline", async () => {
    await flow('child', [shellStep('inner', 'echo within; echo \'{"hosts": 2}\' > "$SIGNALBOX_OUTPUTS"')]);
    await flow('rollout', [
      shellStep('build', 'echo bytes > out.txt', { files: ['out.txt'] }),
      { id: 'call', action: 'workflow', input: { name: 'child' } },
      shellStep('roll', 'echo "to $HOST"; [ "$HOST" != b ]', {
        after: ['build'],
        each: ['a', 'b', 'c'],
        parallel: 1,
        retry: { max: 1, delay: '1ms' },
        env: { HOST: '{{item}}' },
      }),
    ]);
    const page = await ui.open('owner', `/runs/${(await ui.admin.run('rollout')).id}`);
    expect(await page.getByRole('alert').innerText()).toMatch(/Step roll failed\s+1 of 3 items failed/);
    await page.getByRole('link', { name: 'Show the step' }).click();
    const items = page.getByRole('list', { name: 'Items' });
    await items.getByRole('button', { name: /unreached 2 c/ }).waitFor();
    await expectAccessible(page);
    await items.getByRole('button', { name: /failed 1 b/ }).click();
    await expect
      .poll(() => page.locator('.log-text').allInnerTexts(), PATIENTLY)
      .toEqual(['to b', 'Attempt 2', 'to b']);
    expect(await page.getByRole('region', { name: 'Attempts' }).getByRole('listitem').count()).toBe(2);
    expect(await factsIn(page, 'Input')).toMatchObject({ 'env.HOST': 'b' });

    await page.getByRole('tab', { name: 'Timeline' }).click();
    const steps = page.getByRole('list', { name: 'Steps' });
    expect(await steps.getByRole('button', { name: /roll/ }).locator('.timeline-bar').count()).toBe(3);
    await steps.getByRole('button', { name: /build/ }).click();
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('link', { name: 'out.txt' }).click(),
    ]);
    expect(readFileSync(await download.path(), 'utf8')).toBe('bytes\n');
    await expectAccessible(page);
    await steps.getByRole('button', { name: /call/ }).click();
    await page.getByRole('region', { name: 'Log' }).getByText('within').waitFor();
    await page.getByRole('list', { name: 'Steps of child' }).getByRole('link', { name: /inner/ }).waitFor();
    expect(await factsIn(page, 'Outputs of inner')).toMatchObject({ hosts: '2' });
    await page.getByRole('link', { name: 'Open its run' }).click();
    await stepIs(page, 'inner', 'succeeded');
  });

  it('streams, colours, searches and downloads the output of all steps', async () => {
    await flow('talk', [
      shellStep('first', String.raw`printf '\e[31mred\nstill red\e[0m\n10%%\r100%%\n'`),
      gate('pause', {}, { after: ['first'] }),
      shellStep('second', 'seq 5000 | sed "s/^/line /"', { after: ['pause'] }),
    ]);
    const page = await ui.open('owner', `/runs/${await ui.admin.launch('talk')}?view=logs`);
    await expect
      .poll(() => page.locator('.log-text').allInnerTexts(), PATIENTLY)
      .toEqual(['red', 'still red', '100%']);
    expect(await page.getByText('still red').evaluate((text) => getComputedStyle(text).color)).toBe(
      'rgb(255, 143, 143)',
    );
    await page.getByRole('button', { name: 'Approve', exact: true }).click();
    await page.getByText('line 5000').waitFor();
    expect(await page.locator('.log-line').count()).toBeLessThan(200);

    await page.getByLabel('Search the log').fill('LINE 123');
    await page.getByText('1 of 11').waitFor();
    await page.getByLabel('Search the log').press('Enter');
    await expect
      .poll(() => page.locator('.log-line[aria-current=true] .log-text').innerText(), PATIENTLY)
      .toBe('line 1230');
    await expectAccessible(page);
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByLabel('Download the log').click(),
    ]);
    expect(readFileSync(await download.path(), 'utf8')).toContain('[second] line 2500\n');
  });

  it('keeps names, logs, outputs and errors as text, and links only to http(s)', async () => {
    const links = [
      { title: 'Trap', url: 'javascript:alert(3)' },
      { title: 'Report', url: 'https://example.com/report' },
    ];
    await flow(
      HOSTILE,
      [
        setStep(
          'out',
          { html: HOSTILE, url: 'javascript:alert(4)', data: 'data:text/html,x', links },
          { title: HOSTILE },
        ),
        shellStep('log', String.raw`echo "$TEXT"; printf '\e]8;;javascript:alert(5)\e\\trap\e]8;;\e\\\n'`, {
          env: { TEXT: HOSTILE },
        }),
        { id: 'fail', action: 'fail', input: { message: HOSTILE } },
      ],
      { description: HOSTILE, tags: [HOSTILE] },
    );
    const { id } = await ui.admin.run(HOSTILE);
    const page = await ui.open('owner', `/runs/${id}?step=out`);
    await page.getByRole('link', { name: 'Report', exact: true }).waitFor();
    expect(await factsIn(page, 'Outputs')).toMatchObject({ html: HOSTILE, url: 'javascript:alert(4)' });
    expect(await page.getByRole('alert').innerText()).toContain(HOSTILE);
    const expectOnlyText = async () => {
      expect(await page.locator('main img, main script').count()).toBe(0);
      const targets = await page.locator('main a').evaluateAll((all) => all.map(({ protocol }) => protocol));
      expect(targets.filter((protocol) => !/^https?:$/.test(protocol))).toEqual([]);
    };
    await expectOnlyText();
    await page.getByRole('tab', { name: 'Logs' }).click();
    await page.getByRole('region', { name: 'Log' }).getByText(HOSTILE).waitFor();
    await expectOnlyText();
    await page.getByRole('link', { name: HOSTILE }).click();
    await page.getByRole('heading', { name: 'History' }).waitFor();
    expect(await page.getByRole('heading', { level: 1 }).innerText()).toBe(HOSTILE);
    await expectOnlyText();
  });

  it('cancels a run after asking', async () => {
    await flow('endless', [{ id: 'nap', action: 'wait', input: { for: '1h' } }]);
    const page = await ui.open('owner', `/runs/${await ui.admin.launch('endless')}`);
    await page.getByRole('button', { name: 'Cancel', exact: true }).click();
    await page.getByRole('button', { name: 'Cancel the run' }).click();
    await stepIs(page, 'nap', 'canceled');
    await page.getByRole('button', { name: 'Resume' }).waitFor();
  });

  it('takes votes on a phone, with a form, and keeps the inbox still meanwhile', async () => {
    const form = [{ id: 'window', title: 'Window', type: 'number', required: true, max: 24 }];
    await flow('asking', [gate('ask', { message: 'Ship {{inputs.what}}?', form })], {
      inputs: [{ id: 'what' }],
    });
    const runs = {};
    for (const what of ['apples', 'pears']) {
      runs[what] = await ui.admin.launch('asking', { what });
      await ui.admin.untilStep(runs[what], 'ask', 'waiting');
    }
    const page = await ui.open('owner', '/', PHONE);
    await page.getByText('Ship apples?').waitFor();
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Menu' }).tap();
    await page.getByRole('link', { name: 'Approvals' }).tap();
    const [apples, pears] = ['apples', 'pears'].map((what) => page.locator('.approval', { hasText: what }));
    await pears.getByLabel('Window').fill('30');
    await pears.getByRole('button', { name: 'Approve' }).tap();
    await pears.getByText('Must be at most 24').waitFor();
    ui.expectRefusal(400);
    await expectAccessible(page);
    await pears.getByLabel('Window').fill('2');
    await pears.getByRole('button', { name: 'Approve' }).tap();
    await pears.getByText('You approved it').waitFor();
    await apples.getByLabel('Comment').fill('Not ripe');
    await apples.getByRole('button', { name: 'Deny' }).tap();
    expect((await ui.admin.ended(runs.apples)).error).toContain('Denied by owner: Not ripe');
    expect((await ui.admin.ended(runs.pears)).steps[0].outputs.answers).toEqual({ window: 2 });
    await apples.getByRole('link').tap();
    await page.getByRole('region', { name: 'Step ask' }).waitFor();
    await expectAccessible(page);
  });

  it("shows a lost connection, and catches up without repeating output, also a child run's", async () => {
    await flow('called', [shellStep('say', 'echo child'), gate('pause', {}, { after: ['say'] })]);
    await flow('patient', [
      shellStep('before', 'echo one'),
      { id: 'call', action: 'workflow', after: ['before'], input: { name: 'called' } },
      shellStep('after', 'echo two', { after: ['call'] }),
    ]);
    const id = await ui.admin.launch('patient');
    const page = await ui.open('owner', `/runs/${id}?view=logs`);
    await page.getByRole('button', { name: 'Approve', exact: true }).waitFor();
    ui.expectRefusal(/ERR_CONNECTION|ERR_INCOMPLETE|ERR_EMPTY|status of 503/);
    await ui.server.stop('SIGKILL');
    await page.getByText('The connection to Signalbox is lost').waitFor();
    await ui.start();
    await page.getByText('The connection to Signalbox is lost').waitFor({ state: 'detached' });
    await page.getByRole('button', { name: 'Approve', exact: true }).click();
    await page.getByLabel('Run status').getByText('succeeded').waitFor();
    await expect
      .poll(() => page.locator('.log-text').allInnerTexts(), PATIENTLY)
      .toEqual(['one', 'child', 'two']);
    expect(await page.locator('.log-source').allInnerTexts()).toEqual(['before', 'call/say', 'after']);
  });

  it('draws only the part of a large run that is in view, and finds any step', async () => {
    const leaves = Array.from({ length: 400 }, (_, index) =>
      setStep(`leaf-${index}`, { index }, { after: ['root'] }),
    );
    await flow('wide', [setStep('root'), ...leaves]);
    const page = await ui.open('owner', `/runs/${(await ui.admin.run('wide')).id}`);
    await stepIs(page, 'leaf-0', 'succeeded');
    expect(await page.locator('.step-card').count()).toBeLessThan(50);
    await page.getByRole('tab', { name: 'Timeline' }).click();
    await page.getByLabel('Find a step').fill('leaf-399');
    await page.getByRole('button', { name: /leaf-399/ }).click();
    await page.getByRole('tab', { name: 'Graph' }).click();
    await stepIs(page, 'leaf-399', 'succeeded');
    expect(await factsIn(page, 'Outputs')).toEqual({ index: '399' });
  });
});
