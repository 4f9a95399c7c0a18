// A token that follows another like it takes a fast path into the module. The result must be the same.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { trace } from 'turnkeep/inspect';
import { createRandom } from '../../bench/inputs.mjs';
import { matchError, openChat, startCore, startTurn } from './helpers.mjs';

async function pushRandomTokens(t, traced) {
  const core = await startCore(t);
  // A trace needs every event as a whole frame.
  if (traced) trace(core, () => {});
  const turns = ['a', 'b'].map((id) => {
    const chat = core.open(id);
    chat.ticket().commit({ rows: [] });
    return { chat, stream: startTurn(chat, 'q', 'same id'), seq: 0 };
  });
  const generator = createRandom(1);
  const verdicts = [];
  let [turn] = turns;
  let type = 'token';
  for (let i = 0; i < 5000; i++) {
    if (generator.nextBoolean(0.1)) turn = generator.pickItem(turns);
    if (generator.nextBoolean(0.1)) type = generator.pickItem(['token', 'token', 'reasoning']);
    if (generator.nextBoolean(0.03)) turn.stream.push({ type: 'interim' });
    if (generator.nextBoolean(0.03)) turn.chat.draft.edit(`${i}`);
    const seq = generator.pickItem(
      [1, 1, 1, 1, 1, 1, 0, 2].map((ahead) => turn.seq + ahead).concat(undefined),
    );
    const text = generator.nextBoolean(0.002)
      ? '語'.repeat(40_000)
      : generator.pickItem(['a ', '', 'é', '\ud83d', '\ude00']);
    const verdict = turn.stream.push({ type, seq, text });
    if (verdict === 'applied' && seq) turn.seq = seq;
    verdicts.push(verdict);
  }
  // After a restart the answers come from what the module stored, not from what the page was given.
  const segments = turns.map(({ chat }) => chat.view.live.segments);
  trace(core, () => {});
  assert.deepEqual(
    turns.map(({ chat }) => chat.view.live.segments),
    segments,
  );
  return { verdicts, segments };
}

test('tokens give the same verdicts and answers on either path', async (t) => {
  const fastPath = await pushRandomTokens(t, false);
  assert.deepEqual(fastPath, await pushRandomTokens(t, true));
  assert.deepEqual(new Set(fastPath.verdicts), new Set(['applied', 'stale', 'gap']));
});

test('an invalid token between valid ones is refused, and the stream continues', async (t) => {
  const { chat } = await openChat(t);
  const stream = startTurn(chat, 'q');
  let seq = 0;
  for (const invalidFields of [{ text: 1 }, { seq: '4' }, { seq: 9.5 }, { seq: 12n }, { seq: -1 }]) {
    for (let i = 0; i < 3; i++) stream.push({ type: 'token', seq: ++seq, text: 'a' });
    const pushInvalidToken = () => stream.push({ type: 'token', seq: seq + 1, text: 'b', ...invalidFields });
    assert.throws(pushInvalidToken, matchError('bad-input', /./));
  }
  assert.equal(chat.view.live.text, 'a'.repeat(seq));
});
