import { type ChatPage, contentOf } from '../pages/chat.ts';
import { alphaRows, calls, directTest, expect, test } from '../support/fixtures.ts';
import { paragraphs } from '../support/transcripts.ts';
import { withFiles } from '../support/turns.ts';

test('reload-with-staged-file', async ({ chat, agent, network, server, alpha }) => {
  await chat.visit(alpha);
  await chat.attach('notes.txt');
  await chat.type('Read this');
  await expect.poll(async () => (await server.draft(alpha)).text).toBe('Read this');
  await chat.reload();
  await chat.expectDraft('Read this', 'notes.txt');
  await chat.submit();
  expect((await agent.nextRun(alpha)).prompt).toMatch(withFiles('Read this', 'notes.txt'));
  expect(await network.uploadedSizes()).toEqual([contentOf('notes.txt').length]);
});

test('the last words typed survive a reload', async ({ chat, network, alpha }) => {
  await chat.visit(alpha);
  network.refuse(calls.saveDraft(alpha), 503);
  await chat.composer.pressSequentially('Last words');
  await chat.reload();
  await chat.expectDraft('Last words');
});

test('the last words typed survive a closed tab', async ({ chat, openTab, network, alpha }) => {
  await chat.visit(alpha);
  network.refuse(calls.saveDraft(alpha), 503);
  await chat.composer.pressSequentially('Last words');
  await chat.close();
  await (await openTab(alpha)).expectDraft('Last words');
});

test('a draft over 50,000 characters comes back whole', async ({ chat, server, alpha }) => {
  const text = paragraphs(60_000).join('');
  await chat.visit(alpha);
  await chat.type(text);
  await expect.poll(async () => (await server.draft(alpha)).text.length).toBe(50_000);
  await chat.reload();
  await expect.poll(async () => (await chat.composer.inputValue()).length).toBe(text.length);
  expect(await chat.composer.inputValue()).toBe(text);
});

test('a new chat that holds only a draft survives a closed tab', async ({
  chat,
  openTab,
  network,
  alpha,
}) => {
  await chat.visit(alpha);
  await chat.newChat();
  await expect(chat.rows).toHaveText([]);
  await network.settle();
  await chat.type('An idea');
  const address = chat.page.url();
  await chat.close();
  const restored = await openTab();
  await restored.page.goto(address);
  await restored.expectDraft('An idea');
});

test('a reload during the upload keeps text and file', async ({ chat, agent, network, alpha }) => {
  await chat.visit(alpha);
  const upload = network.holdRequest(calls.upload);
  await chat.send('Read this', 'notes.txt');
  await upload.reached();
  await chat.reload();
  await chat.expectOffered('Read this', 'notes.txt');
  expect(await agent.prompts(alpha)).toEqual([]);
});

directTest(
  'a reload before the server hears the start leaves an unsent item',
  async ({ chat, turns, network, alpha }) => {
    await chat.visit(alpha);
    const start = network.holdRequest(calls.start(alpha));
    await chat.send('Read this', 'notes.txt');
    await start.reached();
    start.lift();
    await chat.reload();
    await expect(chat.unsent).toHaveText([/Read this.*notes\.txt/s]);
    await expect(chat.rows).toHaveText(alphaRows);
    await turns.expectOnly(alpha, []);
  },
);

test('a reload before the reply to the start sends nothing twice', async ({
  chat,
  turns,
  agent,
  network,
  alpha,
}) => {
  await chat.visit(alpha);
  const start = network.holdResponse(calls.start(alpha));
  await chat.send('Only once');
  await start.reached();
  start.lift();
  await chat.reload();
  await turns.finish(await agent.nextRun(alpha), 'Heard you');
  await expect(chat.rows).toHaveText([...alphaRows, 'Only once', 'Heard you']);
  await expect(chat.unsent).toHaveCount(0);
  await chat.expectDraft('');
  await turns.expectOnly(alpha, ['Only once']);
});

test('a reload just after the end shows the turn once', async ({ chat, turns, network, server, alpha }) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Only once', 'Heard');
  const reconnect = network.holdRequest(calls.turnStream);
  network.cutStreams();
  await run.finish('you');
  await server.waitUntilIdle(alpha);
  await chat.reload();
  await reconnect.release();
  await expect(chat.rows).toHaveText([...alphaRows, 'Only once', 'Heard you']);
  await expect(chat.stopButton).toBeHidden();
  await expect(chat.unsent).toHaveCount(0);
  await turns.expectOnly(alpha, ['Only once']);
});

/** Reports lengths and not texts, which would fill the log. */
async function expectAnswer(chat: ChatPage, text: string) {
  const expected = text.replace(/\s/g, '');
  const shown = async () => {
    const answer = (await chat.rows.allTextContents()).join('').split('Write a book').at(-1) ?? '';
    const letters = answer.replace(/[\s\u200b]/g, '');
    return { length: letters.length, same: letters === expected };
  };
  await expect.poll(shown, { timeout: 30_000 }).toEqual({ length: expected.length, same: true });
}

for (const length of [100_000, 500_000]) {
  test(`a reload ${length.toLocaleString('en')} characters into an answer`, async ({
    chat,
    turns,
    alpha,
  }) => {
    const text = paragraphs(length).join('');
    await chat.visit(alpha);
    const run = await turns.start(alpha, 'Write a book');
    await run.say(...(text.match(/.{1,50000}/gs) ?? []), '\u200b');
    await expectAnswer(chat, text);
    await chat.reload();
    await run.say('The end\u200b');
    await expectAnswer(chat, `${text}The end`);
  });
}

test('a conversation whose turn ended off screen opens after a reload', async ({
  chat,
  turns,
  alpha,
  beta,
}) => {
  await chat.visit(beta);
  const run = await turns.start(beta, 'Hello', 'Hi');
  await chat.open(alpha);
  await chat.reload();
  await run.finish('there');
  await chat.open(beta);
  await expect(chat.rows.last()).toHaveText('Hi there');
});
