// Conversations and answers in Markdown. Each run has other ones, unless BENCH_SEED is set.
import { createRandom } from './inputs.mjs';

const random = createRandom(Number(process.env.BENCH_SEED ?? Date.now() % 1e6));
const WORDS =
  'the request fails when a cached token is reused so we should check whether its handler retries after each timeout and then log both values'.split(
    ' ',
  );

const repeatCall = (count, create) => Array.from({ length: count }, (_, index) => create(index));
const createWords = (count) => repeatCall(count, () => random.pickItem(WORDS)).join(' ');
function createSentence() {
  const mark = random.pickItem(['**', '`', '*', '']);
  return `${createWords(4 + random.nextInt(6))} ${mark}${createWords(2)}${mark} ${createWords(3 + random.nextInt(6))}.`;
}

const createParagraph = () => repeatCall(2 + random.nextInt(3), createSentence).join(' ');
const BLOCK_FACTORIES = [
  createParagraph,
  createParagraph,
  createParagraph,
  () => `## ${createWords(3)}`,
  () => repeatCall(2 + random.nextInt(4), () => `- ${createSentence()}`).join('\n'),
  () =>
    `\`\`\`js\n${repeatCall(3 + random.nextInt(6), (index) => `const row${index} = await load("${createWords(2)}");`).join('\n')}\n\`\`\``,
  () =>
    `| Name | Value |\n|---|---|\n${repeatCall(3, () => `| ${createWords(1)} | ${createWords(4)} |`).join('\n')}`,
];

/** Returns whole blocks, of at least `length` characters in all. */
export function createMarkdown(length) {
  let text = '';
  while (text.length < length) text += `${random.pickItem(BLOCK_FACTORIES)()}\n\n`;
  return text;
}

export const createMarkdownTurns = (turnCount) =>
  repeatCall(turnCount, () => [
    { role: 'user', content: createSentence() },
    { role: 'assistant', content: createMarkdown(400 + random.nextInt(1000)) },
  ]).flat();
