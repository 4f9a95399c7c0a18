// Tools that Hermes Agent really executes, and the approvals and questions that they raise.
import { alphaRows, expect, expectUntouched, test } from '../support/fixtures.ts';

const tag = '@agent-only';

test('written, patched and deleted files show as artifacts', { tag }, async ({
  hermes,
  turns,
  server,
  alpha,
}) => {
  const [notesPath, scratchPath] = [`${alpha.id}/notes.txt`, `${alpha.id}/scratch.txt`];
  const expectArtifactStatuses = async () => {
    await hermes.openArtifacts();
    await hermes.expectArtifacts('notes.txt', 'scratch.txt');
    await expect(hermes.artifacts.filter({ hasText: 'scratch.txt' })).toContainText(/deleted/i);
    await expect(hermes.artifacts.filter({ hasText: 'notes.txt' })).not.toContainText(
      /deleted|failed|pending/i,
    );
  };
  await hermes.visit(alpha);
  await hermes.openArtifacts();
  const run = await turns.start(alpha, 'Write the notes');
  await run.useTool('write_file', { path: notesPath, content: 'first draft' });
  await hermes.expectArtifacts('notes.txt');
  await run.useTool('write_file', { path: scratchPath, content: 'scratch' });
  await run.useTool('patch', { mode: 'replace', path: notesPath, old_string: 'first', new_string: 'final' });
  await run.useTool('patch', {
    mode: 'patch',
    patch: `*** Begin Patch\n*** Delete File: ${scratchPath}\n*** End Patch`,
  });
  await turns.finish(run, 'The notes are ready');
  expect(await server.readFile(alpha, notesPath)).toBe('final draft');
  expect(await server.readFile(alpha, scratchPath)).toBeUndefined();
  await expectArtifactStatuses();
  await hermes.reload();
  await expectArtifactStatuses();
  await hermes.artifacts.filter({ hasText: 'notes.txt' }).click();
  await expect(hermes.preview).toHaveText('final draft');
});

test('a patch that does not apply shows as failed', { tag }, async ({ chat, turns, alpha }) => {
  await chat.visit(alpha);
  await chat.openArtifacts();
  const run = await turns.start(alpha, 'Fix it');
  await run.useTool('patch', { mode: 'replace', path: 'absent.txt', old_string: 'a', new_string: 'b' });
  await turns.finish(run, 'There is no such file');
  await expect(chat.artifacts).toHaveText([/failed/i]);
});

test('each round of a turn shows once after a reload during a tool call', { tag }, async ({
  chat,
  turns,
  alpha,
}) => {
  const steps = [...alphaRows, 'Run the checks', 'First step.', /first-command/, 'Second step.', /curl/];
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Run the checks');
  await run.say('First step.');
  await run.useTool('terminal', { command: 'echo first-command' });
  await run.say('Second step.');
  const call = await run.startBlockingTool();
  await expect(chat.rowsAndTools).toHaveText(steps);
  await chat.reload();
  await expect(chat.rowsAndTools).toHaveText(steps);
  await run.completeTool(call);
  await turns.finish(run, 'All passed');
  await chat.expectUnfolded([
    'Run the checks',
    'First step',
    'first-command',
    'Second step',
    'curl',
    'All passed',
  ]);
  for (const text of ['Run the checks', 'First step.', 'Second step.', 'All passed']) {
    await expect(chat.rows.filter({ hasText: text })).toHaveCount(1);
  }
});

for (const [label, expectedContent] of [
  ['Allow once', undefined],
  ['Deny', 'text'],
] as const) {
  test(`"${label}" decides whether a command runs`, { tag }, async ({ hermes, turns, server, alpha }) => {
    const path = `${alpha.id}/old.txt`;
    await hermes.visit(alpha);
    const run = await turns.start(alpha, 'Clean up');
    await run.useTool('write_file', { path, content: 'text' });
    const call = await run.requestApproval(`rm -r ./${alpha.id}`);
    await expect(hermes.approvalCard).toContainText(`rm -r ./${alpha.id}`);
    await hermes.answerApproval(label);
    await run.completeTool(call);
    await turns.finish(run, 'Handled');
    expect(await server.readFile(alpha, path)).toBe(expectedContent);
    await expect(hermes.approvalCard).toBeHidden();
    await expect(hermes.rows).toHaveText([...alphaRows, 'Clean up', 'Handled']);
  });
}

test('an approval waits in its own conversation, also after a reload', { tag: '@hermes-only' }, async ({
  hermes,
  turns,
  alpha,
  beta,
}) => {
  await hermes.visit(alpha);
  const run = await turns.start(alpha, 'Clean up');
  const call = await run.requestApproval();
  await expect(hermes.approvalCard).toBeVisible();
  await hermes.open(beta);
  await expect(hermes.approvalCard).toBeHidden();
  await turns.complete(beta, 'Meanwhile', 'Not blocked');
  await hermes.open(alpha);
  await expect(hermes.approvalCard).toBeVisible();
  await hermes.reload();
  await hermes.answerApproval('Allow once');
  await run.completeTool(call);
  await turns.finish(run, 'Cleaned');
  await expect(hermes.approvalCard).toBeHidden();
});

test('Stop dismisses an approval, and its command never runs', { tag }, async ({
  hermes,
  turns,
  server,
  alpha,
}) => {
  const path = `${alpha.id}/old.txt`;
  await hermes.visit(alpha);
  const run = await turns.start(alpha, 'Clean up');
  await run.useTool('write_file', { path, content: 'text' });
  await run.requestApproval(`rm -r ./${alpha.id}`);
  await expect(hermes.approvalCard).toBeVisible();
  await hermes.stopButton.click();
  await expect(hermes.approvalCard).toBeHidden();
  await server.waitUntilIdle(alpha);
  await turns.complete(alpha, 'Leave it', 'Left as it was');
  expect(await server.readFile(alpha, path)).toBe('text');
});

test('a typed answer to a question reaches the tool, and the draft stays', { tag }, async ({
  hermes,
  turns,
  agent,
  alpha,
}) => {
  await hermes.visit(alpha);
  const run = await turns.start(alpha, 'Paint it');
  await hermes.type('Next thought');
  const call = await run.askQuestion('Which colour?', ['Red', 'Green']);
  await expect(hermes.questionCard).toContainText('Which colour?');
  await hermes.typeClarifyAnswer('Teal, please');
  expect(JSON.parse(await run.getToolResult(call)).user_response).toBe('Teal, please');
  await run.finish('Painted');
  await expect(hermes.rows).toHaveText([...alphaRows, 'Paint it', 'Painted']);
  await expect(hermes.questionCard).toBeHidden();
  await hermes.expectDraft('Next thought');
  expect(await agent.prompts(alpha)).toEqual(['Paint it']);
});

test('a question raised off screen waits in its own conversation', { tag }, async ({
  hermes,
  turns,
  server,
  alpha,
  beta,
}) => {
  await hermes.visit(alpha);
  const run = await turns.start(alpha, 'Paint it');
  await hermes.open(beta);
  const call = await run.askQuestion('Which colour?', ['Red', 'Green']);
  await expect
    .poll(() => server.get('clarify/pending', { session_id: alpha.id }))
    .toMatchObject({ pending: { question: 'Which colour?' } });
  await expectUntouched(hermes, beta);
  await expect(hermes.questionCard).toBeHidden();
  await hermes.open(alpha);
  await hermes.pickClarifyChoice('Green');
  expect(JSON.parse(await run.getToolResult(call)).user_response).toBe('Green');
  await turns.finish(run, 'Painted');
});
