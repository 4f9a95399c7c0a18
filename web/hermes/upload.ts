// Uploads a file as the page does: with a progress bar, and with an archive unpacked into the workspace.
import type { Backend } from 'turnkeep';
import { call as requestJson } from '../wire/http.ts';
import type { Upload } from '../wire/prompt.ts';
import { callPage } from './page.ts';

async function extractArchive(id: string, file: File): Promise<Upload> {
  const form = new FormData();
  form.append('session_id', id);
  form.append('file', file, file.name);
  const { dest, ...fields } = await requestJson<{ dest: string }>('api/upload/extract', form);
  return { ...fields, name: dest, path: dest };
}

export const createPageUpload =
  (backend: Backend<Upload>) =>
  async (id: string, file: File): Promise<Upload> => {
    callPage('_uploadPendingFilesUpdateProgress', id, 0);
    try {
      return await (_ARCHIVE_EXTS.test(file.name)
        ? extractArchive(id, file)
        : (backend.upload?.(id, file) as Promise<Upload>));
    } finally {
      callPage('_uploadPendingFilesUpdateProgress', id, null);
    }
  };
