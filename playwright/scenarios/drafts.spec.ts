import { contentOf } from '../pages/chat.ts';
import { alphaRows, calls, expect, expectUntouched, test } from '../support/fixtures.ts';
import type { Hold } from '../support/network.ts';
import { withFiles } from '../support/turns.ts';

test('typing and switching at once', async ({ chat, server, alpha, beta }) => {
  const text = '  Two lines,\n\tkept exactly 🙂 ';
  await chat.visit(alpha);
  await chat.type(text);
  await chat.open(beta);
  await chat.expectDraft('');
  await chat.type('For Beta');
  await chat.open(alpha);
  await chat.expectDraft(text);
  await expect.poll(() => server.draft(alpha)).toEqual({ text, files: [] });
  await expect.poll(() => server.draft(beta)).toEqual({ text: 'For Beta', files: [] });
});

test('staged-file-stays-with-its-chat', async ({ chat, alpha, beta }) => {
  await chat.visit(alpha);
  await chat.attach('notes.txt');
  await chat.open(beta);
  await chat.expectDraft('');
  await chat.open(alpha);
  await chat.expectDraft('', 'notes.txt');
});

test('New chat leaves the draft with its conversation', async ({ chat, alpha }) => {
  await chat.visit(alpha);
  await chat.type('For Alpha');
  await chat.newChat();
  await expect(chat.rows).toHaveText([]);
  await chat.expectDraft('');
  await chat.open(alpha);
  await chat.expectDraft('For Alpha');
});

test('a refused send with no switch', async ({ chat, agent, network, alpha }) => {
  await chat.visit(alpha);
  const start = network.holdRequest(calls.start(alpha));
  await chat.send('Read this', 'notes.txt');
  await start.reached();
  await chat.expectDraft('');
  await start.refuse(503);
  await chat.expectDraft('Read this', 'notes.txt');
  await chat.submit();
  expect((await agent.nextRun(alpha)).prompt).toMatch(withFiles('Read this', 'notes.txt'));
});

test.describe(() => {
  // Each begins with a send in Alpha that the server has not heard, and Beta on screen.
  const sending = test.extend<{ start: Hold }>({
    start: async ({ chat, network, server, alpha, beta }, use) => {
      await chat.visit(alpha);
      const start = network.holdRequest(calls.start(alpha));
      await chat.attach('notes.txt');
      await chat.type('Read this');
      await expect.poll(async () => (await server.draft(alpha)).text).toBe('Read this');
      await chat.submit();
      await start.reached();
      await chat.open(beta);
      await use(start);
    },
  });

  sending('failed-send-after-switch', async ({ chat, start, alpha, beta }) => {
    await start.refuse(503);
    await expectUntouched(chat, beta);
    await chat.open(alpha);
    await chat.expectDraft('Read this', 'notes.txt');
  });

  sending('failed-send-newer-draft-in-second-tab', async ({ chat, start, openTab, server, alpha }) => {
    const storedText = async () => (await server.draft(alpha)).text;
    const second = await openTab(alpha);
    await second.type('Newer draft');
    await expect.poll(storedText).toBe('Newer draft');
    await start.refuse(503);
    await chat.open(alpha);
    await chat.expectDraft('Newer draft');
    expect(await storedText()).toBe('Newer draft');
    await expect(chat.unsent).toContainText(['Read this']);
  });

  sending('accepted-send-leaves-nothing', async ({ chat, start, agent, server, alpha }) => {
    await chat.open(alpha);
    await start.release();
    await (await agent.nextRun(alpha)).finish('Read it');
    await server.waitUntilIdle(alpha);
    await chat.reload();
    await expect(chat.rows).toHaveText([...alphaRows, /^Read this/, 'Read it']);
    await chat.expectDraft('');
    await expect(chat.unsent).toHaveCount(0);
    await expect.poll(() => server.draft(alpha)).toEqual({ text: '', files: [] });
  });
});

test('failed-upload', async ({ chat, agent, network, alpha }) => {
  await chat.visit(alpha);
  const upload = network.refuse(calls.upload, 503);
  await chat.send('Read this', 'notes.txt');
  await upload.reached();
  await network.settle();
  expect(network.requests(calls.start(alpha))).toHaveLength(0);
  await chat.expectDraft('Read this', 'notes.txt');
  upload.lift();
  await chat.submit();
  expect((await agent.nextRun(alpha)).prompt).toMatch(withFiles('Read this', 'notes.txt'));
});

test('a retry uploads only the file that did not arrive', async ({ chat, agent, network, alpha }) => {
  const names = ['one.txt', 'another.txt'];
  await chat.visit(alpha);
  const outage = network.refuse(calls.upload, 503);
  network.allowOnce(calls.upload);
  await chat.send('Read both', ...names);
  await outage.reached();
  await chat.expectDraft('Read both', ...names);
  outage.lift();
  await chat.submit();
  expect((await agent.nextRun(alpha)).prompt).toMatch(withFiles('Read both', ...names));
  expect((await network.uploadedSizes()).sort()).toEqual(names.map((name) => contentOf(name).length));
});

test('sent text does not come back from a slow draft clear', async ({
  chat,
  turns,
  network,
  server,
  alpha,
  beta,
}) => {
  await chat.visit(alpha);
  await chat.type('buy mi');
  await expect.poll(() => server.draft(alpha)).toEqual({ text: 'buy mi', files: [] });
  const saves = network.holdRequest(calls.saveDraft(alpha));
  await turns.complete(alpha, 'buy milk', 'Bought');
  await chat.click(beta);
  await network.settle();
  await chat.open(alpha);
  await network.settle();
  await chat.expectDraft('');
  await saves.release();
  await expect.poll(() => server.draft(alpha)).toEqual({ text: '', files: [] });
  await chat.open(beta);
  await network.settle();
  await server.post('session/draft', { session_id: alpha.id, text: 'and eggs' });
  await chat.open(alpha);
  await chat.expectDraft('and eggs');
});

test('a slow draft save does not overwrite a later one', async ({ chat, network, server, alpha }) => {
  await chat.visit(alpha);
  await network.settle();
  const first = network.holdRequest(calls.saveDraft(alpha));
  await chat.type('Early words');
  await first.reached();
  first.lift();
  await chat.type('Later words');
  await chat.newChat();
  await network.settle();
  await first.release();
  await expect.poll(() => server.draft(alpha)).toEqual({ text: 'Later words', files: [] });
});

test('text typed while a new chat gets its id stays with it', async ({
  chat,
  agent,
  network,
  server,
  alpha,
}) => {
  await chat.visit(alpha);
  const create = network.holdRequest(calls.create);
  await chat.newChat();
  await network.settle();
  await chat.type('A long idea');
  await create.release();
  await chat.expectDraft('A long idea');
  await chat.submit();
  const made = await server.adopt(await chat.conversationId(alpha));
  expect((await agent.nextRun(made)).prompt).toBe('A long idea');
  await chat.open(alpha);
  await network.settle();
  await chat.expectDraft('');
});
