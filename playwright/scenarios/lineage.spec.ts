import { alphaRows, expect, test } from '../support/fixtures.ts';

test('a fork nests under its parent and keeps its own turns', async ({
  chat,
  turns,
  server,
  backend,
  alpha,
}) => {
  await chat.visit(alpha);
  await chat.fork();
  const fork = await server.adopt(await chat.conversationId(alpha));
  await expect(chat.title).toHaveText(fork.title);
  // On the agent backend the server stops listing a fork as one after its first turn.
  await expect(await chat.showChildren(alpha)).toContainText([fork.title]);
  await turns.complete(fork, 'Another way', 'Forked answer');
  await expect(chat.rows).toHaveText([...alphaRows, 'Another way', 'Forked answer']);
  if (backend === 'gateway') await expect(await chat.showChildren(alpha)).toContainText([fork.title]);
  await chat.visit(alpha);
  await expect(chat.rows).toHaveText(alphaRows);
});

test('a fork of a long conversation holds all of it', async ({ chat, server, long }) => {
  await chat.visit(long);
  await chat.fork();
  const fork = await server.adopt(await chat.conversationId(long));
  expect(await server.transcript(fork)).toEqual(await server.transcript(long));
});
