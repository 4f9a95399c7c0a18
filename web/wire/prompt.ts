// How Hermes WebUI's prompts name their attached files, in both directions.
import type { Message } from 'turnkeep';

export interface Upload {
  name: string;
  path: string;
}

/** The server adds this to the prompt that it stores for a failed turn. */
const WORKSPACE_PREFIX = /^\[Workspace::v1: [^\n]*\]\n/;
const FILES_SUFFIX = /(?:\n\n\[Attached files: ([^\n]*)\]|^I've uploaded \d+ file\(s\): ([^\n]*))$/;

export function formatPrompt(text: string, uploads: Upload[]): string {
  const paths = uploads.map((upload) => upload.path).join(', ');
  if (!paths) return text.trim();
  return text.trim()
    ? `${text.trim()}\n\n[Attached files: ${paths}]`
    : `I've uploaded ${uploads.length} file(s): ${paths}`;
}

/** Undoes `formatPrompt`. If a file's path is not known, the text keeps the list of paths. */
export function parsePrompt({ content, attachments }: Message): {
  text: string;
  uploads: { name: string; receipt: Upload }[];
} {
  const parts: unknown[] = Array.isArray(content) ? content.map((part) => part?.text) : [content];
  const text = parts.join('').replace(WORKSPACE_PREFIX, '');
  const [, afterText, alone] = FILES_SUFFIX.exec(text) ?? [];
  const paths = (afterText ?? alone)?.split(', ') ?? [];
  // Some rows have only the files' names.
  const receipts: Upload[] = (Array.isArray(attachments) ? attachments : []).map((file, index) =>
    typeof file === 'string' ? { name: file, path: paths[index] } : Object(file),
  );
  if (!receipts.length || !receipts.every(({ path }) => path)) return { text, uploads: [] };
  return {
    text: text.replace(FILES_SUFFIX, ''),
    uploads: receipts.map((receipt) => ({ name: receipt.name, receipt })),
  };
}
