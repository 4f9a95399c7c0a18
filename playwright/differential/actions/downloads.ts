import { readFile } from 'node:fs/promises';
import type { Client } from '../client.ts';
import { describeStored } from '../snapshot.ts';

/** Runs `startDownload`, and adds the file's name and content to the snapshot. */
export async function recordDownload(client: Client, startDownload: () => Promise<void>): Promise<void> {
  const [download] = await Promise.all([client.page.waitForEvent('download'), startDownload()]);
  const name = download.suggestedFilename();
  const content = await readFile(await download.path(), 'utf8');
  // The stored draft is compared on its own.
  const lines = name.endsWith('.json')
    ? describeStored({ ...JSON.parse(content), composer_draft: {} })
    : content.split('\n');
  client.recordDownload([name, ...lines]);
}
