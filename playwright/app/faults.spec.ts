import { alphaRows, calls, expect, expectUntouched, test } from './fixtures.ts';

test('a dropped reply to a send runs once', async ({ app, turns, agent, alpha }) => {
  await app.visit(alpha);
  await app.setFault('Sending', 'Drop the reply');
  await app.send('Only once');
  await turns.finish(await agent.nextRun(alpha), 'Heard you');
  await expect(app.rows).toHaveText([...alphaRows, 'Only once', 'Heard you']);
  await expect(app.notice('The connection was dropped')).toHaveCount(0);
  await app.button('Mend everything').click();
  await turns.expectOnly(alpha, ['Only once']);
});

test('a dropped send goes once the fault is removed', async ({ app, page, turns, agent, network, alpha }) => {
  await app.visit(alpha);
  await app.setFault('Sending', 'Drop the request');
  await app.send('Lost on the way');
  await expect(page.getByText('It is being sent again')).toBeVisible();
  expect(network.requests(calls.start(alpha))).toHaveLength(0);
  await app.button('Mend everything').click();
  await turns.finish(await agent.nextRun(alpha), 'Found');
  await turns.expectOnly(alpha, ['Lost on the way']);
});

test('a failed upload returns the draft, and is reported once', async ({ app, alpha }) => {
  await app.visit(alpha);
  await app.setFault('Uploads', 'Fail');
  await app.send('Read this', 'notes.txt');
  const notice = app.notice('You told this request to fail');
  await notice.waitFor();
  await app.submit();
  await app.expectDraft('Read this', 'notes.txt');
  await expect(notice).toHaveCount(1);
  await app.button('Dismiss').click();
  await expect(notice).toHaveCount(0);
});

for (const [fault, requestsMeanwhile] of [
  ['Delay the request', 0],
  ['Delay the reply', 1],
] as const) {
  test(`${fault}: the result stays out of the next conversation`, async ({
    app,
    page,
    network,
    alpha,
    beta,
  }) => {
    await page.clock.install();
    await app.visit(alpha);
    await app.setFault('Commands', fault);
    await page.clock.pauseAt(Date.now() + 60_000);
    await app.send('/title Renamed');
    await expect(app.outcome('accepted')).toHaveCount(1);
    await app.click(beta);
    await expect.poll(() => network.requests(calls.rename(alpha))).toHaveLength(requestsMeanwhile);
    await page.clock.resume();
    await page.clock.fastForward(4000);
    await expect(app.sidebarRow(alpha)).toHaveText('Renamed');
    await expectUntouched(app, beta);
  });
}

test('with everything dropped the page is offline, and a message waits', async ({
  app,
  page,
  agent,
  alpha,
}) => {
  await app.visit(alpha);
  await app.setFault('Everything', 'Drop the request');
  await app.type('From the tunnel');
  await expect(page.getByText('You are offline')).toBeVisible();
  await app.submit();
  await expect(app.queue).toHaveText(['From the tunnel']);
  await app.button('Mend everything').click();
  expect((await agent.nextRun(alpha)).prompt).toBe('From the tunnel');
  await expect(page.getByText('You are offline')).toBeHidden();
});

test('a failed edit keeps the turn and the new text', async ({ app, alpha }) => {
  await app.visit(alpha);
  await app.setFault('Edit, undo, fork, delete', 'Fail');
  await app.editLastPrompt('Hard to retype');
  await expect(app.notice('Edit failed')).toHaveCount(1);
  await app.expectDraft('Hard to retype');
  await expect(app.rows).toHaveText(alphaRows);
});

test('history that will not load says so, and can be tried again', async ({ app, network, alpha, beta }) => {
  await app.visit(beta);
  const refusal = network.refuse(calls.read(alpha), 403);
  await app.click(alpha);
  await expect(app.transcript.getByRole('alert')).toContainText('Refused with 403');
  refusal.lift();
  await app.button('Try again').click();
  await expect(app.rows).toHaveText(alphaRows);
});

test('Download is busy while it reads, and says when it fails', async ({ app, network, long }) => {
  await app.visit(long);
  const history = network.holdRequest(calls.fullRead(long));
  const button = await app.showDownload();
  await button.click();
  await history.reached();
  await expect(button).toHaveText('Downloading…');
  await history.refuse(403);
  await expect(app.notice('Refused with 403')).toHaveCount(1);
  await expect(button).toHaveText('Download');
});
