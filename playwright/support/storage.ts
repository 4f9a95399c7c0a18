import type { Page } from '@playwright/test';

const databaseName = 'turnkeep';

/** Opens an empty page on the chat's origin, for work on its storage while no chat runs. */
export async function visitBlank(page: Page): Promise<void> {
  await page.route('**/blank', (route) => route.fulfill({ contentType: 'text/html', body: '' }));
  await page.goto('blank');
}

/** Writes a database of this version that holds one record in a store unknown to Turnkeep. */
export async function plantDatabase(page: Page, version: number, record: string): Promise<void> {
  await visitBlank(page);
  await page.evaluate(
    ({ name, version, record }) =>
      new Promise<void>((resolve, reject) => {
        const request = indexedDB.open(name, version);
        request.onupgradeneeded = () => request.result.createObjectStore('foreign').put(record, 'key');
        request.onsuccess = () => resolve(request.result.close());
        request.onerror = () => reject(request.error);
      }),
    { name: databaseName, version, record },
  );
}

/** All text and file bytes in Turnkeep's database, read without knowing its layout. */
export function databaseText(page: Page): Promise<string> {
  return page.evaluate(async (name) => {
    const awaitRequest = <T>(request: IDBRequest<T>): Promise<T> =>
      new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(request.error);
      });
    const extractText = async (value: unknown): Promise<string> => {
      if (value instanceof Blob || value instanceof ArrayBuffer || ArrayBuffer.isView(value)) {
        return new Blob([value as BlobPart]).text();
      }
      if (typeof value !== 'object' || value === null) return String(value);
      return (await Promise.all(Object.values(value).map(extractText))).join('\n');
    };

    const openRequest = indexedDB.open(name);
    // Reading must not create the database.
    openRequest.onupgradeneeded = () => openRequest.transaction?.abort();
    const database = await awaitRequest(openRequest).catch(() => undefined);
    if (!database) return '';
    const stores = [...database.objectStoreNames].map((store) =>
      database.transaction(store).objectStore(store),
    );
    const records = await Promise.all(stores.map((store) => awaitRequest(store.getAll())));
    database.close();
    return extractText(records);
  }, databaseName);
}

/** IndexedDB starts a read only after every earlier write transaction on its store has ended. */
export async function waitForDatabaseWrites(page: Page): Promise<void> {
  await databaseText(page);
}

/** Sets the origin's storage quota to one byte. */
export async function exhaustQuota(page: Page): Promise<void> {
  await visitBlank(page);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Storage.overrideQuotaForOrigin', { origin: new URL(page.url()).origin, quotaSize: 1 });
}

/** Refuses IndexedDB as a browser does when site data is blocked. */
export async function blockDatabase(page: Page): Promise<void> {
  await page.addInitScript(() => {
    IDBFactory.prototype.open = () => {
      throw new DOMException('The user denied permission to access the database.', 'SecurityError');
    };
  });
}

export function fillLocalStorage(page: Page): Promise<void> {
  return page.evaluate(() => {
    for (let size = 2 ** 22, key = 0; size >= 1; key++) {
      try {
        localStorage.setItem(`filler${key}`, 'x'.repeat(size));
      } catch {
        size /= 2;
      }
    }
  });
}

/** Delays this tab's BroadcastChannel messages until the returned function is called. */
export async function holdBroadcasts(page: Page): Promise<() => Promise<void>> {
  const release = await page.evaluateHandle(() => {
    const { postMessage } = BroadcastChannel.prototype;
    const heldPosts: (() => void)[] = [];
    BroadcastChannel.prototype.postMessage = function (message: unknown) {
      heldPosts.push(postMessage.bind(this, structuredClone(message)));
    };
    return () => {
      BroadcastChannel.prototype.postMessage = postMessage;
      for (const post of heldPosts) post();
    };
  });
  return () => release.evaluate((run) => run());
}
