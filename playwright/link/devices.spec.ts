// Every device follows a conversation, at a cost that does not grow with its history.
import { plainTurns } from '../support/transcripts.ts';
import { alphaRows, expect, test } from './fixtures.ts';

test('a second device follows prompts, answers, approvals and rewrites', async ({ addDevice, alpha }) => {
  const laptop = await (await addDevice()).openWindow(alpha);
  const phone = await (await addDevice()).openWindow(alpha);
  const run = await laptop.turns.start(alpha, 'Clean up', 'Looking');
  await expect(phone.chat.rows).toHaveText([...alphaRows, 'Clean up', /^Looking/]);
  const call = await run.requestApproval();
  await expect(laptop.chat.approvalCard).toBeVisible();
  await phone.chat.answerApproval('Allow once');
  await expect(laptop.chat.approvalCard).toBeHidden();
  await run.completeTool(call);
  await phone.turns.finish(run, 'Cleaned');
  await expect(laptop.chat.stopButton).toBeHidden();
  await laptop.chat.editLastPrompt('Leave it');
  await expect(phone.chat.rows).toHaveText([...alphaRows, 'Leave it']);
});

test('a device catches up with a change that it missed while its link was dead', async ({
  addDevice,
  alpha,
}) => {
  const laptop = await (await addDevice()).openWindow(alpha);
  const device = await addDevice();
  const phone = await device.openWindow(alpha);
  device.link.silenceConnections();
  await laptop.chat.undo();
  await expect(phone.chat.rows).toHaveText([], { timeout: 30_000 });
});

test('the end of a turn costs the same after 40 and after 1,000 turns', async ({
  agent,
  server,
  proxyProcess,
  request,
}) => {
  const measureStream = async (turnCount: number) => {
    const rows = plainTurns('Long', 1, turnCount).map((row) => ({
      ...row,
      content: `${row.content} `.repeat(30),
    }));
    const conversation = await server.seed('Long', rows);
    const start = { session_id: conversation.id, message: 'Go on' };
    const { stream_id } = await server.post<{ stream_id: string }>('chat/start', start);
    await (await agent.nextRun(conversation)).finish('The end');
    await server.waitUntilIdle(conversation);
    const readEnding = async (headers: Record<string, string>): Promise<string> => {
      const response = await request.get(`${proxyProcess.url}/api/chat/stream`, {
        params: { stream_id, replay: 1 },
        headers,
      });
      return /^event: done\n.*/m.exec(await response.text())?.[0] ?? '';
    };
    const [trimmed, whole] = [await readEnding({ 'Turnkeep-Client': 'test' }), await readEnding({})];
    expect(trimmed).toContain('The end');
    return { trimmedBytes: trimmed.length, wholeBytes: whole.length };
  };
  const [short, long] = [await measureStream(40), await measureStream(1000)];
  test.info().annotations.push({ type: 'bytes', description: JSON.stringify({ short, long }) });
  expect(long.wholeBytes / long.trimmedBytes).toBeGreaterThan(20);
  expect(long.trimmedBytes / short.trimmedBytes).toBeLessThan(1.2);
});

test('a page gets a long conversation’s next turn without its history', async ({ addDevice, server }) => {
  const rows = plainTurns('Long', 1, 200).map((row, index) => ({
    ...row,
    content: index < 300 ? 'earlier '.repeat(1000) : row.content,
  }));
  const long = await server.seed('Long', rows);
  const device = await addDevice();
  const { chat, turns } = await device.openWindow(long);
  let earlierChunkCount = 0;
  device.link.chooseFault = (chunk) => {
    if (chunk.includes('earlier earlier')) earlierChunkCount++;
    return { type: 'forward' };
  };
  await turns.complete(long, 'Go on', 'The end');
  await chat.expectLastRows(['Long question 200', 'Long answer 200', 'Go on', 'The end']);
  expect(earlierChunkCount).toBe(0);
});
