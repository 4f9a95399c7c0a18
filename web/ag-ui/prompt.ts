// Maps a prompt's text and files to the content of an AG-UI user message, and back.
import { type AgUiMessage, getContentText } from 'turnkeep/formats/ag-ui';
import type { Prompt, UploadedFile } from '../thread/protocol.ts';

const DATA_URL_PREFIX = /^data:[^,]*;base64,/;

function createFilePart({ url, mediaType: mimeType, filename }: UploadedFile): object {
  const type = /^(image|audio|video)\//.exec(mimeType)?.[1] ?? 'document';
  const value = url.replace(DATA_URL_PREFIX, '');
  return {
    type,
    source: { type: value === url ? 'url' : 'data', value, mimeType },
    ...(filename && { metadata: { filename } }),
  };
}

export const createUserMessage = ({ id, text, files }: Prompt): AgUiMessage => ({
  id,
  role: 'user',
  content: files.length ? [...(text ? [{ type: 'text', text }] : []), ...files.map(createFilePart)] : text,
});

export function readUserMessage({ content }: AgUiMessage): { text: string; files: UploadedFile[] } {
  const files = (Array.isArray(content) ? content : []).flatMap(({ source, metadata }): UploadedFile[] => {
    if (source?.type !== 'data' && source?.type !== 'url') return [];
    const mediaType = source.mimeType ?? 'application/octet-stream';
    const url = source.type === 'data' ? `data:${mediaType};base64,${source.value}` : source.value;
    return [{ url, mediaType, filename: metadata?.filename }];
  });
  return { text: getContentText(content), files };
}
