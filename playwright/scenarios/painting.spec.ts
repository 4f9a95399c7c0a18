import { alphaRows, calls, expect, test } from '../support/fixtures.ts';

const HERMES_ONLY = { tag: '@hermes-only' };

test(
  'a selection in a running answer survives its next tokens',
  HERMES_ONLY,
  async ({ chat, turns, alpha }) => {
    await chat.visit(alpha);
    const run = await turns.start(alpha, 'Go on');
    await run.say('First paragraph.\n\n');
    await turns.stream(run, 'The second goes on');
    await chat.rows.last().getByText('First paragraph.').selectText();
    await turns.stream(run, 'and on');
    expect(await chat.page.evaluate(() => `${getSelection()}`.trim())).toBe('First paragraph.');
  },
);

test('a prompt shows once in every frame, and as text', HERMES_ONLY, async ({ chat, turns, alpha }) => {
  const prompt = '<img src=x onerror=alert(1)> & <b>go</b>';
  await chat.visit(alpha);
  const counts = await chat.transcript.evaluateHandle((transcript, text) => {
    const seen = [];
    new MutationObserver(() => {
      const count = transcript.querySelector('img, b') ? -1 : transcript.textContent.split(text).length - 1;
      if (count !== seen.at(-1) && (count || seen.length)) seen.push(count);
    }).observe(transcript, { childList: true, subtree: true });
    return seen;
  }, prompt);
  await turns.start(alpha, prompt, 'Working');
  await expect(chat.rows).toContainText([...alphaRows, prompt, 'Working']);
  await expect(chat.transcript.locator('[inert]')).toHaveCount(0);
  expect(await counts.jsonValue()).toEqual([1]);
});

test('the first reads do not wait for each other', HERMES_ONLY, async ({ chat, network, alpha }) => {
  const settings = network.holdRequest(calls.settings);
  await chat.page.goto(`session/${alpha.id}`);
  await expect.poll(() => network.requests(calls.sidebar)).toHaveLength(1);
  await settings.release();
  await expect(chat.rows).toHaveText(alphaRows);
  expect(network.requests(calls.profile)).toHaveLength(1);
});

test('a first read that fails is made again by the page', HERMES_ONLY, async ({ chat, network, alpha }) => {
  network.dropRequest(calls.sidebar);
  await chat.visit(alpha);
  await expect(chat.selected).toHaveText([alpha.title]);
});
