import assert from 'node:assert/strict';
import { test } from 'node:test';
import { channels, getStoredJson, withDatabase } from './fake-browser.mjs';
import { FakeServer } from './fake-server.mjs';
import { createFile, getRowTexts, startCore, submitDraft, waitUntil } from './helpers.mjs';
import { openTab, openTwoTabs } from './two-tabs.mjs';

test('a draft shows in another tab, and if both changed it both texts are kept', async (t) => {
  const [one, two] = [(await startCore(t)).open('a'), (await startCore(t)).open('a')];
  const attached = createFile();
  one.draft.edit('shared');
  one.draft.attach(attached);
  await waitUntil(() => two.view.draft.files.length);
  assert.equal(await two.view.draft.files[0].text(), 'bytes of a.txt');
  one.draft.edit('left');
  two.draft.edit('right');
  await waitUntil(() => one.view.draft.text === two.view.draft.text);
  assert.deepEqual(one.view.draft.text.split(/\s+/).sort(), ['left', 'right']);
  assert.equal(one.view.draft.files[0], attached);
});

test('exactly one tab sends a queued message', async (t) => {
  const { cores, chats, finishQueuedTurn } = await openTwoTabs(t);
  for (const core of cores) core.setOnline(true);
  await finishQueuedTurn(...chats);
});

test('the tab that loses a claim keeps the bytes of the files', async (t) => {
  const { server, cores, chats } = await openTwoTabs(t);
  server.failNext('upload', new Error('refused'));
  for (const core of cores) core.setOnline(true);
  await waitUntil(() => chats.every((chat) => chat.view.queue[0]?.paused));
  const reloaded = (await startCore(t)).chat('a');
  for (const chat of [...chats, reloaded])
    assert.equal(await chat.view.queue[0].files[0].text(), 'bytes of a.txt');
});

for (const request of ['upload', 'start']) {
  test(`a queued message goes once if its tab closes during ${request}`, async (t) => {
    const { server, cores, chats, finishQueuedTurn } = await openTwoTabs(t);
    const release = server.holdNext(request);
    cores[0].setOnline(true);
    await waitUntil(() => server.calls[request].length);
    await cores[0].close();
    release();
    cores[1].setOnline(true);
    await finishQueuedTurn(chats[1]);
  });
}

test("without Web Locks, a tab leaves an open tab's send alone", async (t) => {
  navigator.locks = undefined;
  const server = new FakeServer({ a: [] });
  const [sender, other] = [await openTab(t, server), await openTab(t, server)];
  const postMessage = t.mock.method(channels[1], 'postMessage');
  const releaseUpload = server.holdNext('upload');
  submitDraft(sender.chat, 'q', createFile());
  // A tab counts as closed after three unanswered pings.
  await waitUntil(() => postMessage.mock.calls.filter((call) => call.arguments[0].ping).length > 4);
  assert.deepEqual([other.chat.view.draft.text, other.chat.view.busy], ['', true]);
  releaseUpload();
  await waitUntil(() => other.chat.view.live);
  for (const { chat } of [sender, other]) {
    assert.deepEqual([getRowTexts(chat)[0], chat.view.draft.text, chat.view.unsent], ['q', '', []]);
  }
  assert.deepEqual(server.prompts, ['q']);
});

test("without Web Locks, a closed tab's custody is taken over", async (t) => {
  navigator.locks = undefined;
  const { server, cores, chats, finishQueuedTurn } = await openTwoTabs(t);
  server.holdNext('upload');
  cores[0].setOnline(true);
  await waitUntil(() => server.calls.upload.length);
  await cores[0].close();
  cores[1].setOnline(true);
  await finishQueuedTurn(chats[1]);
});

for (const isInformed of [true, false]) {
  test(`a frozen tab that resumes ${isInformed ? 'after' : 'before'} it receives the takeover does not send`, async (t) => {
    navigator.locks = undefined;
    const { server, cores, chats, finishQueuedTurn } = await openTwoTabs(t);
    const releaseUpload = server.holdNext('upload');
    const releaseMessages = channels[0].holdMessages();
    cores[0].setOnline(true);
    await waitUntil(() => server.calls.upload.length);
    cores[1].setOnline(true);
    await finishQueuedTurn(chats[1]);
    if (isInformed) releaseMessages();
    releaseUpload();
    await waitUntil(() => cores[0].problems.length || server.prompts.length > 1);
    assert.deepEqual([server.prompts, chats[0].view.draft.text, chats[0].view.queue], [['queued'], '', []]);
  });
}

test("a draft's record replaces those of the tabs that wrote it before", async (t) => {
  const [one, two] = [(await startCore(t)).open('a'), (await startCore(t)).open('a')];
  one.draft.edit('first');
  await waitUntil(() => two.view.draft.text);
  two.draft.edit('second');
  await waitUntil(() => one.view.draft.text === 'second');
  assert.doesNotMatch(await getStoredJson(), /first/);
});

test("a claim finds another tab's Stop in storage, and Resume deletes it", async (t) => {
  const { server, cores, chats, finishQueuedTurn } = await openTwoTabs(t);
  const path = ['default', 'a', `pause/${chats[0].view.queue[0].id}/`];
  await withDatabase((database) => database.put('records', { record: { pause: { revision: '1:x' } } }, path));
  cores[0].setOnline(true);
  await waitUntil(() => chats[0].view.queue[0]?.paused);
  assert.deepEqual(server.prompts, []);
  chats[0].outbox.resume();
  await finishQueuedTurn(chats[0]);
  assert.doesNotMatch(await getStoredJson(), /1:x/);
});
