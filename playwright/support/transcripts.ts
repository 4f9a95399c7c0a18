import type { Message } from './server.ts';

/** The texts of turns `first` to `last`, as a page shows them. */
export function turnTexts(name: string, first: number, last = first): string[] {
  const numbers = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  return numbers.flatMap((number) => [`${name} question ${number}`, `${name} answer ${number}`]);
}

export function plainTurns(name: string, first: number, last = first): Message[] {
  return turnTexts(name, first, last).map((content, index) => ({
    role: index % 2 ? 'assistant' : 'user',
    content,
  }));
}

/** A call and its result, in the shape that Hermes Agent stores. */
export function toolRows(name: string, args: object, result: object): Message[] {
  const id = `call-${crypto.randomUUID()}`;
  const call = { id, type: 'function', function: { name, arguments: JSON.stringify(args) } };
  return [
    { role: 'assistant', content: '', tool_calls: [call] },
    { role: 'tool', tool_call_id: id, content: JSON.stringify(result) },
  ];
}

export function written(path: string): Message[] {
  return toolRows('write_file', { path, content: 'text' }, { bytes_written: 4 });
}

/** One turn with these rows between its prompt and its answer. */
export function turnWith(name: string, number: number, ...work: Message[][]): Message[] {
  return plainTurns(name, number).flatMap((row) => (row.role === 'user' ? [row, ...work.flat()] : [row]));
}

/** Numbered words in paragraphs of 1,000 characters, so that a gap or a duplicate is detectable. */
export function paragraphs(characters: number): string[] {
  const formatWord = (number: number): string => `w${String(number).padStart(8, '0')}`;
  return Array.from({ length: characters / 1_000 }, (_, paragraph) => {
    const words = Array.from({ length: 100 }, (_, index) => formatWord(paragraph * 100 + index));
    return `${words.join(' ')}\n\n`;
  });
}
