import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createUserRow, getRowTexts, openChat } from './helpers.mjs';

async function openChatWithClock(t) {
  const { core, chat } = await openChat(t);
  t.mock.timers.enable({ apis: ['setTimeout', 'Date'], now: 1_000_000 });
  const sendCommand = (command) => chat.note(createUserRow(command), command);
  return { core, chat, sendCommand, getOutcomes: () => chat.view.rows.map((row) => row.outcome) };
}

test('a command moves on evidence, or becomes unknown after ten minutes', async (t) => {
  const { chat, sendCommand, getOutcomes } = await openChatWithClock(t);
  const [asks, answers] = ['/login', '/model', '/quiet'].map(sendCommand);
  chat.answered(asks, 'interaction-required');
  chat.answered(answers, 'result-observed');
  t.mock.timers.tick(599_999);
  assert.deepEqual(getOutcomes(), ['interaction-required', 'result-observed', 'accepted']);
  t.mock.timers.tick(1);
  assert.deepEqual(getOutcomes(), ['interaction-required', 'result-observed', 'unknown']);
});

test('two identical commands never share a result', async (t) => {
  const { chat, sendCommand, getOutcomes } = await openChatWithClock(t);
  sendCommand('/cost');
  sendCommand('/cost');
  const records = [{ id: '1', text: '/cost', state: 'result-observed' }];
  chat.observe({ records });
  chat.observe({ records });
  assert.deepEqual(getOutcomes(), ['result-observed', 'accepted']);
});

for (const [seconds, shown] of [
  [59, ['/clear']],
  [61, []],
]) {
  test(`after a restart, a new session at ${seconds} s ${shown.length ? 'keeps' : 'hides'} the row`, async (t) => {
    const { chat, sendCommand } = await openChatWithClock(t);
    chat.observe({ session: 'old' });
    chat.observe({ restarted: true });
    sendCommand('/clear');
    t.mock.timers.tick(seconds * 1000);
    chat.observe({ session: 'new' });
    assert.deepEqual(getRowTexts(chat), shown);
  });
}

test('an answer that comes off screen stays with its conversation', async (t) => {
  const { core, chat, sendCommand, getOutcomes } = await openChatWithClock(t);
  const id = sendCommand('/background');
  const other = core.open('b');
  chat.answered(id, 'result-observed');
  assert.deepEqual([getOutcomes(), getRowTexts(other)], [['result-observed'], []]);
  chat.removeNote(id);
  assert.deepEqual(getRowTexts(chat), []);
});
