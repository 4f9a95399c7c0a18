import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { openDB } from 'idb';
import { statusOf } from 'turnkeep/inspect';
import { getStoredJson, getStoredKeys, page, withDatabase } from './fake-browser.mjs';
import {
  createAssistantRow,
  createFile,
  createHistory,
  createUserRow,
  getArtifactPaths,
  getRowTexts,
  getTexts,
  openChat,
  startCore,
  startTurn,
  waitUntil,
} from './helpers.mjs';

const SAMPLE_TIME = 1_800_000_000_000;

/** Stores a version 1 sample, after `damageEntries` has modified the records. */
async function storeSample(t, damageEntries = () => {}, fileName = 'storage-v1.json') {
  t.mock.timers.enable({ apis: ['Date'], now: SAMPLE_TIME });
  const entries = JSON.parse(await readFile(new URL(fileName, import.meta.url), 'utf8'));
  for (const { value } of entries) value.file &&= new File([value.file.text], value.file.name, value.file);
  damageEntries(entries);
  await withDatabase((db) => Promise.all(entries.map(({ key, value }) => db.put('records', value, key))));
}

async function openSample(t) {
  const core = await startCore(t);
  const chat = core.open('a');
  chat.ticket().commit({ rows: createHistory(2) });
  return { core, chat };
}

test('a version 1 sample opens whole', async (t) => {
  await storeSample(t);
  const { core, chat } = await openSample(t);
  assert.deepEqual(getRowTexts(chat), ['row 0', 'row 1', 'a note', '/cost', 'running', 'Let me check:half']);
  const { rows, live, draft, queue } = chat.view;
  assert.equal(rows[3].outcome, 'accepted');
  assert.deepEqual(
    live.segments.map((part) => part.kind),
    ['text', 'tool', 'text'],
  );
  assert.equal(chat.stream('r1').push({ type: 'token', seq: 4, text: '!' }), 'applied');
  assert.deepEqual([draft.text, await draft.files[0].text()], ['typed \ud83d', 'bytes of draft.txt']);
  assert.deepEqual(
    [queue[0].text, queue[0].options, queue[0].files[0].name],
    ['queued', { model: 'm' }, 'queued.txt'],
  );
  await waitUntil(() => core.chat('b').view.draft.text === 'in custody');
  assert.deepEqual([getTexts(core.chat('c').view.unsent), core.problems], [['unsent'], []]);
});

test('a version 1 sample with a posted message, a new id, tool detail and two profiles opens whole', async (t) => {
  await storeSample(t, undefined, 'storage-v1-states.json');
  const core = await startCore(t);
  assert.equal(core.chat().view.draft.text, 'new chat');

  const renamed = core.open('after');
  renamed.ticket().commit({ rows: [] });
  assert.deepEqual(
    [getRowTexts(renamed), renamed.view.rows[1].ending, renamed.view.draft.text],
    [['stopped', 'partial'], 'stopped', 'moved'],
  );
  assert.deepEqual(
    renamed.view.queue.map(({ text, paused }) => [text, paused]),
    [['paused', true]],
  );

  const detail = core.open('detail');
  detail.ticket().commit({ rows: [createUserRow('q'), createAssistantRow('a')] });
  assert.deepEqual(
    [detail.view.rows[1].message.segments[0].name, getArtifactPaths(detail)],
    ['write_file', ['a.md']],
  );

  const posted = core.open('posted');
  await waitUntil(() => posted.view.rows.length);
  posted.ticket().commit({ rows: [], running: null });
  posted.outbox.restore(posted.view.unsent[0].id);
  const send = posted.hold();
  assert.deepEqual(
    [send.text, await send.files[0].text(), await send.upload(assert.fail)],
    ['posted', 'bytes of uploaded.txt', ['/up/uploaded.txt']],
  );

  await core.switchProfile('work');
  assert.deepEqual([posted.view.draft.text, core.problems], ['at work', []]);
});

test('a damaged record is skipped, and the others load', async (t) => {
  await storeSample(t, (entries) => {
    const records = entries.map((entry) => entry.value.record);
    records.find(({ note }) => note?.json.includes('a note')).note.json = '{"cut';
    records.find(({ message }) => message?.text === 'unsent').message.stage = 'unheard of';
    entries.find(({ value }) => value.file?.name === 'queued.txt').value.file = 'no bytes';
    for (const value of [null, 'text', {}, { record: 7 }])
      entries.push({ key: ['default', 'a', `${entries.length}`], value });
  });
  const { core, chat } = await openSample(t);
  assert.deepEqual(getRowTexts(chat), ['row 0', 'row 1', '/cost', 'running', 'Let me check:half']);
  const { draft, queue } = chat.view;
  assert.deepEqual([draft.text, draft.files.length], ['typed \ud83d', 1]);
  assert.deepEqual([queue[0].text, queue[0].missing, core.problems], ['queued', ['queued.txt'], ['storage']]);
});

test('a newer format is left untouched, and chat still works', async (t) => {
  await withDatabase((db) => db.put('records', 'newer', ['default', 'a', 'draft/']), 2);
  const { core, chat } = await openChat(t);
  chat.draft.edit('q');
  await chat.hold().post();
  assert.deepEqual([getRowTexts(chat), core.problems], [['q'], ['storage']]);
  await core.signOut();
  assert.deepEqual(await withDatabase((db) => db.getAll('records'), 2), ['newer']);
});

test('what was typed just before the page unloads is stored', async (t) => {
  const { chat } = await openChat(t);
  t.mock.timers.enable({ apis: ['setTimeout'] });
  chat.draft.edit('last words');
  page.dispatchEvent(new Event('pagehide'));
  assert.equal((await startCore(t)).chat('a').view.draft.text, 'last words');
});

test('storage: false stores nothing', async (t) => {
  const core = await startCore(t, { storage: false });
  core.chat('a').draft.edit('private');
  await core.close();
  assert.deepEqual(await getStoredKeys(), []);
});

test('profiles are kept apart', async (t) => {
  const core = await startCore(t, { profile: Promise.resolve('work') });
  const chat = core.open('a');
  chat.draft.edit('at work');
  await core.switchProfile('home');
  assert.equal(chat.view.draft.text, '');
  chat.draft.edit('at home');
  await core.switchProfile('work');
  assert.equal(chat.view.draft.text, 'at work');
  assert.equal((await startCore(t, { profile: 'home' })).chat('a').view.draft.text, 'at home');
});

test('signing out deletes every profile, in every tab', async (t) => {
  await storeSample(t);
  const [core, other] = [await startCore(t, { profile: 'work' }), await startCore(t)];
  await waitUntil(() => other.chat('b').view.draft.text);
  core.chat('a').draft.edit('not yet stored');
  await core.signOut();
  await waitUntil(() => !statusOf(other).conversations);
  assert.deepEqual([other.chat('a').view.draft.text, statusOf(other).files], ['', 0]);
  await Promise.all([core.close(), other.close()]);
  assert.deepEqual(await getStoredKeys(), []);
});

test('deleting a conversation deletes its records and no others, in every tab', async (t) => {
  await storeSample(t);
  const [core, other] = [await startCore(t), await startCore(t)];
  core.chat('aa').draft.edit('neighbour');
  core.chat('a').delete();
  await waitUntil(() => !other.chat('a').view.queue.length);
  assert.equal(other.chat('a').view.draft.text, '');
  await Promise.all([core.close(), other.close()]);
  assert.deepEqual([...new Set((await getStoredKeys()).map(([, id]) => id))], ['aa', 'b', 'c']);
});

test('a settled turn leaves no record of its text or files', async (t) => {
  const { core, chat } = await openChat(t);
  chat.draft.attach(createFile());
  const stream = startTurn(chat, 'row 0');
  stream.push({ type: 'token', text: 'row 1' });
  await waitUntil(async () => (await getStoredKeys()).some(([, , key]) => key.startsWith('turn/')));
  stream.push({ type: 'done', rows: createHistory(2) });
  await core.close();
  assert.deepEqual(await getStoredKeys(), []);
});

test('a damaged record is reported once, and not again at the next load', async (t) => {
  await storeSample(t, (entries) => {
    entries.find(({ value }) => value.record.message?.text === 'unsent').value.record.message.stage =
      'invalid';
    entries.push({ key: ['default', 'd', 'draft/'], value: 'not an object' });
  });
  const first = await startCore(t);
  await first.close();
  assert.deepEqual(
    first.reports.map(({ code, scope }) => [code, scope]),
    [['storage', 'record']],
  );
  const second = await startCore(t);
  second.chat('d').draft.edit('typed over it');
  await second.close();
  const third = await startCore(t);
  assert.deepEqual(
    [second.problems, third.problems, third.chat('d').view.draft.text],
    [[], [], 'typed over it'],
  );
  assert.match(await getStoredJson(), /"stage":"invalid"/);
});

test('the record of an emptied draft is deleted', async (t) => {
  const { chat } = await openChat(t);
  chat.draft.edit('text');
  await waitUntil(async () => (await getStoredKeys()).length);
  chat.draft.edit('');
  await waitUntil(async () => !(await getStoredKeys()).length);
});

for (const storage of [true, false]) {
  test(`a new chat's draft survives a profile switch and back, with storage: ${storage}`, async (t) => {
    const core = await startCore(t, { storage });
    const attachment = createFile();
    core.open().draft.edit('new chat');
    core.chat().draft.attach(attachment);
    await core.switchProfile('other');
    assert.equal(core.open().view.draft.text, '');
    await core.switchProfile('default');
    assert.deepEqual(core.open().view.draft, { text: 'new chat', files: [attachment], missing: [] });
  });
}

test('calls that do not await switchProfile apply to the new profile, and lose nothing', async (t) => {
  const earlier = await startCore(t, { profile: 'other' });
  earlier.chat('a').draft.edit('stored');
  await earlier.close();
  const core = await startCore(t);
  core.open('a').draft.edit('in default');
  core.switchProfile('other');
  const chat = core.open('a');
  chat.draft.edit(`${chat.view.draft.text} and typed`);
  chat.hold({ text: 'queued' }).submit();
  core.switchProfile('default');
  assert.deepEqual([chat.view.draft.text, chat.view.queue], ['in default', []]);
  await core.close();
  const { view } = (await startCore(t, { profile: 'other' })).chat('a');
  assert.deepEqual([view.draft.text, getTexts(view.queue)], ['stored and typed', ['queued']]);
});

test('a profile switch shows what another tab has written to that profile', async (t) => {
  const [core, other] = [await startCore(t), await startCore(t, { profile: 'work' })];
  other.chat('a').draft.edit('at work');
  await other.switchProfile('default');
  other.chat('a').draft.edit('later');
  await waitUntil(() => core.chat('a').view.draft.text === 'later');
  await core.switchProfile('work');
  assert.equal(core.chat('a').view.draft.text, 'at work');
});

test('a sign-out deletes the transcripts of stateless backends, with none connected', async (t) => {
  (await openDB('turnkeep-transcripts')).close();
  await (await startCore(t)).signOut();
  const names = (await indexedDB.databases()).map(({ name }) => name);
  assert.deepEqual(names, ['turnkeep']);
});
