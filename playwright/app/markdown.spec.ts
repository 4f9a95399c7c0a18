import type { Locator } from '@playwright/test';
import { expect, test } from './fixtures.ts';

const DOCUMENT = `# Plan

Some **bold** text, \`code\` and a [link][docs].
A second line.

1. One

2. Two
   - Nested

Setext heading
---

\`\`\`js
const a = 1;

const b = a < 2;
\`\`\`

| Name | Value |
|---|--:|
| a | 1 |

> Quoted\r
> twice

- [x] Done

[docs]: https://example.com/docs

The end.`;

const createTurn = (prompt: string, answer: string) => [
  { role: 'user', content: prompt },
  { role: 'assistant', content: answer },
];

const getHtml = (element: Locator) => element.evaluate(({ innerHTML }) => innerHTML);

test('an answer is Markdown, and a prompt stays text', async ({ app, server }) => {
  const prompt = '**not bold** <b>nor this</b>';
  await app.visit(await server.seed('Markdown', createTurn(prompt, DOCUMENT)));
  await expect(app.rows.first()).toHaveText(prompt);
  const answer = app.rows.last();
  await expect(answer.getByRole('heading')).toHaveText(['Plan', 'Setext heading']);
  await expect(answer.locator('strong')).toHaveText('bold');
  await expect(answer.locator('ol > li')).toHaveCount(2);
  await expect(answer.locator('pre')).toHaveText('const a = 1; const b = a < 2;');
  await expect(answer.getByRole('cell')).toHaveText(['a', '1']);
  await expect(answer.getByRole('link')).toHaveAttribute('href', 'https://example.com/docs');
  await expect(answer.getByRole('link')).toHaveAttribute('rel', 'noopener noreferrer');
});

test('HTML in an answer is text, an image is a link, and a script URL is dropped', async ({
  app,
  page,
  server,
}) => {
  const html = '<img src="/api/pixel"> <script>document.title = "ran"</script> Array<string>';
  const imageRequests: string[] = [];
  page.on('request', (request) => request.url().includes('pixel') && imageRequests.push(request.url()));
  const answerText = `${html}\n\n![a <b>chart</b>](/api/pixel?secret) [run](javascript:void(0))`;
  await app.visit(await server.seed('Unsafe', createTurn('Go', answerText)));
  const answer = app.rows.last();
  await expect(answer.locator('p').first()).toHaveText(html);
  await expect(answer.locator('a')).toHaveText(['Image: a <b>chart</b>', 'run']);
  await expect(answer.locator('a[href]')).toHaveAttribute('href', '/api/pixel?secret');
  await expect(answer.locator('img, script, b')).toHaveCount(0);
  expect(imageRequests).toEqual([]);
});

for (const [name, text] of Object.entries({
  'is too long to parse': '**bold** '.repeat(25_000),
  "overflows the parser's stack": `${'>'.repeat(50_000)} **bold**`,
})) {
  test(`an answer that ${name} is plain text`, async ({ app, server }) => {
    await app.visit(await server.seed('Plain', createTurn('Go', text)));
    await expect(app.rows).toHaveCount(2);
    expect((await app.rows.last().textContent())?.trim()).toBe(text.trim());
  });
}

test('a streamed answer has the same HTML as a stored one', async ({ app, server, agent }) => {
  const conversation = await server.seed('Streamed', createTurn('First', DOCUMENT));
  await app.visit(conversation);
  const expectedHtml = await getHtml(app.rows.last());
  await app.send('Again');
  const run = await agent.nextRun(conversation);
  const answer = app.transcript.locator('[data-status="live"] .text');
  // Each piece ends where the meaning of the text so far is still open.
  for (const piece of DOCUMENT.split(/(?<=\*\*bo|\n2|Setext heading|a = 1;\n\nc|\| Value \|)/)) {
    const previousText = await answer.allTextContents();
    await run.say(piece);
    await expect.poll(() => answer.allTextContents(), { intervals: [20] }).not.toEqual(previousText);
  }
  await expect(answer).toContainText('The end.');
  // The link's definition came after its block was closed.
  expect(await getHtml(answer)).toBe(expectedHtml.replace(/<a .*?<\/a>/, '[link][docs]'));
  await run.finish();
  await expect.poll(() => getHtml(app.rows.last())).toBe(expectedHtml);
});

test('a token parses only the last blocks, and a selection lasts until after the end', async ({
  app,
  page,
  turns,
  alpha,
}) => {
  await app.visit(alpha);
  const run = await turns.start(alpha, 'Go', `Opening\n\n${'Middle\n\n'.repeat(20)}Selected words`);
  await app.rows
    .last()
    .getByText('Selected words')
    .evaluate(({ firstChild }) => {
      getSelection()?.setBaseAndExtent(firstChild as Node, 0, firstChild as Node, 'Selected'.length);
    });
  // DOMPurify parses all that it sanitizes with a DOMParser.
  const parsedHtml = await page.evaluateHandle(() => {
    const inputs: string[] = [];
    const { parseFromString } = DOMParser.prototype;
    DOMParser.prototype.parseFromString = function (html, type) {
      inputs.push(String(html));
      return parseFromString.call(this, html, type);
    };
    return inputs;
  });
  for (const text of ['grow', '\n\nNext']) await turns.stream(run, text);
  const inputs = (await parsedHtml.jsonValue()).join('');
  expect(inputs).toContain('grow');
  expect(inputs).not.toContain('Opening');

  await run.finish();
  await expect(app.transcript.locator('.row').last()).toHaveAttribute('data-status', 'stored');
  expect(await page.evaluate(() => getSelection()?.toString())).toBe('Selected');
});

test('nothing is animated while a turn is silent', async ({ app, page, turns, alpha }) => {
  await page.emulateMedia({ reducedMotion: 'no-preference' });
  await app.visit(alpha);
  await turns.start(alpha, 'Go', 'Working');
  await expect(app.transcript.getByRole('img', { name: 'Answering' })).toBeVisible();
  expect(await page.evaluate(() => document.getAnimations().length)).toBe(0);
});
